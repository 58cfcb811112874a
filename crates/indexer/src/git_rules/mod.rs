//! Follows a checkout's rules about paths as git does: which files it ignores, and where else it has attributes.

#[cfg(test)]
mod tests;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use refscope_syntax::CheckoutAttributes;
use refscope_vcs::{PathRules, Repository};

const LARGEST_FILE_BYTES: u64 = 1 << 20;

/// Empty for a file that is missing or is no regular one. Git follows no link to a file of rules in the tree.
fn read_rules(path: &Path, follows_link: bool) -> Result<Vec<u8>, String> {
    match if follows_link { path.metadata() } else { path.symlink_metadata() } {
        Ok(file) if file.is_file() && file.len() > LARGEST_FILE_BYTES => {
            Err(format!("it is larger than {} MiB", LARGEST_FILE_BYTES >> 20))
        }
        Ok(file) if file.is_file() => std::fs::read(path).map_err(|cause| cause.to_string()),
        _ => Ok(Vec::new()),
    }
}

/// The attributes that reach a repository's directory from outside it. That lies at `mount` in its project.
pub(crate) fn attributes(repository: &Repository, rules: &PathRules, mount: &str) -> CheckoutAttributes {
    let mut own = CheckoutAttributes::default();
    (own.mount, own.prefix, own.ignores_case) = (mount.to_owned(), repository.prefix().to_owned(), rules.ignores_case);
    [own.global, own.info] = rules.attributes.each_ref().map(|file| read_rules(file, true).unwrap_or_default());
    let ends = [0].into_iter().chain(own.prefix.match_indices('/').map(|(slash, _)| slash + 1));
    for directory in ends.filter(|&end| end < own.prefix.len()).map(|end| &own.prefix[..end]) {
        let bytes = read_rules(&rules.top.join(directory).join(".gitattributes"), false);
        own.above.push((directory.to_owned(), bytes.unwrap_or_default()));
    }
    own
}

/// As [`attributes`], for the checkout that a project is in and those on the way to some of its paths.
pub(crate) fn attributes_towards<'a>(root: &Path, paths: impl Iterator<Item = &'a String>) -> Vec<CheckoutAttributes> {
    let mounts = paths.flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[..=slash]));
    let nested = std::collections::BTreeSet::from_iter(mounts).into_iter();
    let nested = nested.filter_map(|mount| Some((Repository::at(&root.join(mount))?, mount)));
    let checkouts = Repository::around(root).map(|repository| (repository, "")).into_iter().chain(nested);
    checkouts.filter_map(|(own, mount)| Some(attributes(&own, &own.path_rules().ok()?, mount))).collect()
}

/// The ignore rules at one point of a depth-first walk.
pub(crate) struct Ignores {
    case: Case,
    /// Lists of patterns, each with the directory that it counts from. A later list overrules an earlier one.
    lists: Vec<(PathBuf, Vec<Pattern>)>,
    /// Whether the walk starts in a directory that is ignored.
    is_all_ignored: bool,
    /// The files that are not followed, each with the reason.
    pub(crate) faults: Vec<(PathBuf, String)>,
}

impl Ignores {
    /// For a walk that starts at `start`, which is `rules.top` or lies below it.
    pub(crate) fn new(rules: &PathRules, start: &Path) -> Self {
        let case = if rules.ignores_case { Case::Fold } else { Case::Sensitive };
        let mut ignores = Self { case, lists: Vec::new(), is_all_ignored: false, faults: Vec::new() };
        rules.excludes.iter().for_each(|file| ignores.add(&rules.top, file, true));
        let inside = Vec::from_iter(start.ancestors().take_while(|directory| directory.starts_with(&rules.top)));
        for directory in inside.into_iter().rev() {
            ignores.is_all_ignored = directory != rules.top && ignores.is_ignored(directory, true);
            ignores.enter(directory);
        }
        ignores
    }

    pub(crate) fn enter(&mut self, directory: &Path) {
        self.add(directory, &directory.join(".gitignore"), false);
    }

    fn add(&mut self, directory: &Path, file: &Path, follows_link: bool) {
        match read_rules(file, follows_link) {
            Ok(bytes) if bytes.is_empty() => {}
            Ok(bytes) if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
                self.faults.push((file.to_owned(), "it is UTF-16, which git does not read either".into()));
            }
            Ok(bytes) => {
                self.lists.push((directory.to_owned(), gix_ignore::parse(&bytes, false).map(|line| line.0).collect()))
            }
            Err(cause) => self.faults.push((file.to_owned(), cause)),
        }
    }

    /// The directories on the way to `path` must have been entered.
    pub(crate) fn is_ignored(&mut self, path: &Path, is_directory: bool) -> bool {
        fn below<'p>(path: &'p Path, directory: &Path) -> Option<&'p [u8]> {
            let directory = directory.as_os_str().as_bytes();
            path.as_os_str()
                .as_bytes()
                .strip_prefix(directory.strip_suffix(b"/").unwrap_or(directory))?
                .strip_prefix(b"/")
        }
        while self.lists.pop_if(|(directory, _)| below(path, directory).is_none()).is_some() {}
        let verdict = |(directory, patterns): &(PathBuf, Vec<Pattern>)| {
            let path = below(path, directory)?;
            let (name, mode) = (
                path.iter().rposition(|&byte| byte == b'/').map(|slash| slash + 1),
                wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
            );
            let matches = |pattern: &&Pattern| {
                pattern.matches_repo_relative_path(path.into(), name, Some(is_directory), self.case, mode)
            };
            patterns.iter().rfind(matches).map(|pattern| !pattern.is_negative())
        };
        self.is_all_ignored || self.lists.iter().rev().find_map(verdict).unwrap_or(false)
    }
}
