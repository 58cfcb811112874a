//! Recognises what version control keeps for itself. It is not source, and can hold a password in a remote's URL.
//!
//! Most of these directories are known by what they hold, since a source directory may be called `CVS` or `hooks.git`.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use refscope_vcs::{Entry, ObjectId, Repository};

/// Nothing but version control uses these names.
const RESERVED_NAMES: &[&str] = &[".git", ".hg", ".svn", ".bzr", ".jj", ".fslckout", "_FOSSIL_"];
/// The most that is read of git's `HEAD` and `config`.
const MOST_BYTES: u64 = 1 << 20;

/// One kind of directory, other than git's.
struct Layout {
    tool: &'static str,
    /// `None` if it can have any name.
    name: Option<&'static str>,
    /// It holds at least one path of each list.
    holds: &'static [&'static [&'static str]],
}

const LAYOUTS: &[Layout] = &[
    Layout { tool: "repo", name: Some(".repo"), holds: &[&["manifest.xml", "manifests.git", "manifests", "repo"]] },
    Layout { tool: "CVS", name: Some("CVS"), holds: &[&["Root", "Repository"], &["Entries", "Repository"]] },
    Layout { tool: "CVS", name: Some("CVSROOT"), holds: &[&["loginfo", "loginfo,v"], &["modules", "modules,v"]] },
    Layout { tool: "Subversion", name: None, holds: &[&["db/fs-type"], &["format"]] },
    Layout { tool: "Darcs", name: Some("_darcs"), holds: &[&["format", "prefs"]] },
    Layout { tool: "Monotone", name: Some("_MTN"), holds: &[&["options", "revision"]] },
    Layout { tool: "Pijul", name: Some(".pijul"), holds: &[&["pristine", "config"]] },
    Layout { tool: "Sapling", name: Some(".sl"), holds: &[&["requires", "store"]] },
];

/// A directory that a version control tool owns.
pub(crate) struct MetadataDirectory {
    /// Relative to the project, with no slash at either end.
    pub(crate) path: String,
    pub(crate) tool: &'static str,
}

impl MetadataDirectory {
    /// The `.gitignore` pattern for just this directory. A stored pattern is one line, so `?` stands for a control.
    pub(crate) fn pattern(&self) -> String {
        let literal = |character: char| match character {
            '*' | '?' | '[' | ']' | '{' | '}' | '\\' => format!("\\{character}"),
            _ if character.is_control() => "?".to_owned(),
            _ => character.to_string(),
        };
        format!("/{}/", self.path.chars().map(literal).collect::<String>())
    }
}

pub(crate) fn is_reserved_name(name: &str) -> bool {
    RESERVED_NAMES.contains(&name)
}

/// The tool that owns a directory on the disk, if any does.
pub(crate) fn owner_on_disk(directory: &Path) -> Option<&'static str> {
    let read = |name: &str| {
        // Opening a pipe would block.
        let path = Some(directory.join(name)).filter(|path| path.is_file())?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let name = directory.file_name().unwrap_or_default().to_string_lossy();
    owner(&name, |path| directory.join(path).symlink_metadata().is_ok(), read)
}

/// The directories that a tool owns among the files of a commit, as when a repository was committed into another.
pub(crate) fn directories_in(repository: &Repository, files: &[Entry]) -> Vec<MetadataDirectory> {
    let parents = files.iter().flat_map(|file| file.path.match_indices('/').map(|(slash, _)| &file.path[..slash]));
    let directories: BTreeSet<&str> = parents.collect();
    let files: rustc_hash::FxHashMap<&str, &Entry> = files.iter().map(|file| (&*file.path, file)).collect();
    let owned = |&directory: &&str| {
        let holds = |name: &str| {
            let path = format!("{directory}/{name}");
            files.contains_key(&*path) || directories.contains(&*path)
        };
        let read = |name: &str| {
            let file = files.get(&*format!("{directory}/{name}")).filter(|file| file.size <= MOST_BYTES)?;
            repository.blob(&file.id).ok()
        };
        let tool = owner(directory.rsplit('/').next()?, holds, read)?;
        Some(MetadataDirectory { path: directory.to_owned(), tool })
    };
    directories.iter().filter_map(owned).collect()
}

/// Whether a file at `path` could help to show that a tool owns some directory.
pub(crate) fn may_be_evidence(path: &str) -> bool {
    let layouts = LAYOUTS.iter().flat_map(|layout| layout.holds.iter().copied().flatten().copied());
    let mut names = layouts.flat_map(|held| held.split('/')).chain(["HEAD", "config", "objects", "refs"]);
    names.any(|name| path.split('/').any(|own| own == name)) || path.split('/').any(is_reserved_name)
}

fn owner(name: &str, holds: impl Fn(&str) -> bool, read: impl Fn(&str) -> Option<Vec<u8>>) -> Option<&'static str> {
    let fits = |layout: &Layout| {
        layout.name.is_none_or(|own| own == name) && layout.holds.iter().all(|any| any.iter().any(|path| holds(path)))
    };
    let text = |name| read(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let has_head = text("HEAD").is_some_and(|head| head.starts_with("ref:") || ObjectId::parse(head.trim()).is_some());
    // A copy of a repository loses `objects` and `refs` if they are empty, and keeps its `config`.
    let has_config = || text("config").is_some_and(|config| config.contains("repositoryformatversion"));
    if has_head && ((holds("objects") && holds("refs")) || has_config()) {
        return Some("git");
    }
    LAYOUTS.iter().find(|layout| fits(layout)).map(|layout| layout.tool)
}
