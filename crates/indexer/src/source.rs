//! Says what to index: a project's name, its directory and which files count.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use bytesize::ByteSize;
use refscope_store::Store;
use rustc_hash::FxHashMap;

use crate::{Error, LanguageRule, SourceError};

/// Which files of a directory belong to its project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether to take in the files that git ignores.
    pub no_ignore: bool,
    /// Patterns of files to leave out, tracked or not, written as in `.gitignore`.
    pub exclude: Vec<String>,
    /// A larger file is listed, but not read.
    pub max_file_size: ByteSize,
    /// Patterns of the branches and tags to index beside the default revision.
    pub refs: Vec<String>,
    /// What to read files as, whatever is detected or declared: their languages and encodings. The last that matches wins.
    pub languages: Vec<LanguageRule>,
}

impl Options {
    /// The most that [`Self::max_file_size`] can be: offsets into a decoded text have 32 bits.
    pub const FILE_SIZE_LIMIT: ByteSize = ByteSize::mib(512);
}

impl Default for Options {
    fn default() -> Self {
        Self {
            no_ignore: false,
            exclude: Vec::new(),
            max_file_size: ByteSize::mib(64),
            refs: Vec::new(),
            languages: Vec::new(),
        }
    }
}

/// One project to index. Its directory is first looked at by a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The project's name, which is the first segment of its paths.
    pub name: String,
    /// Where its files are.
    pub directory: PathBuf,
    /// Which of them count.
    pub options: Options,
    /// How it is kept current.
    pub updates: Updates,
    /// It was found rather than named, so holding no files is no error until it has had some.
    pub(crate) may_be_empty: bool,
    /// The code host that it was found at.
    pub(crate) forge: Option<String>,
}

/// When a project is brought up to date, beside the start and a request.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Updates {
    /// Where to fetch it from first. Its directory is then the mirror.
    pub remote: Option<refscope_vcs::Remote>,
    /// The time from one update to the next.
    pub every: Option<std::time::Duration>,
    /// Whether to follow changes to its files.
    pub watch: bool,
    /// What a webhook must be signed with.
    pub webhook_secret: Option<String>,
}

impl std::fmt::Debug for Updates {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Updates");
        fields
            .field("remote", &self.remote)
            .field("every", &self.every)
            .field("watch", &self.watch)
            .finish_non_exhaustive()
    }
}

impl Source {
    /// A project with the default options.
    pub fn new(name: impl Into<String>, directory: impl Into<PathBuf>) -> Result<Self, Error> {
        let name = name.into();
        if matches!(name.as_str(), "" | "." | "..") || name.contains(|c: char| c == '/' || c.is_control()) {
            return Err(Error::BadName(name));
        }
        Ok(Self {
            name,
            directory: directory.into(),
            options: Options::default(),
            updates: Updates::default(),
            may_be_empty: false,
            forge: None,
        })
    }

    /// A project named by the last component of `directory`. A symlink gives its own name.
    pub fn from_directory(directory: &Path) -> Result<Self, Error> {
        let named = match directory.components().next_back() {
            Some(Component::Normal(_)) => directory.to_owned(),
            _ => directory.canonicalize().map_err(|cause| SourceError::unreadable(directory, cause))?,
        };
        let name = named.file_name().unwrap_or_default().to_string_lossy();
        Self::new(name.replace(char::is_control, "\u{fffd}"), directory)
    }

    /// A project for each directory in `root`, in order of name, less dot directories and the data directory.
    ///
    /// A project that `store` holds from there is listed even if its directory has gone, so that the run says so.
    pub fn children_of(root: &Path, store: &Store) -> Result<Vec<Self>, Error> {
        let unreadable = |cause| SourceError::unreadable(root, cause);
        let (mut names, canonical) = (BTreeSet::new(), root.canonicalize().map_err(unreadable)?);
        for entry in root.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name();
            let is_project = !name.as_encoded_bytes().starts_with(b".") && name != "lost+found";
            let (kind, path) = (entry.file_type().map_err(unreadable)?, canonical.join(&name));
            // A dangling link stays in, so that the run names it.
            let is_wanted = match kind.is_symlink() {
                true => path.canonicalize().map_or(true, |target| target.is_dir() && target != store.directory()),
                false => kind.is_dir() && path != store.directory(),
            };
            // A bare git repository is a project, which is read through git.
            let is_metadata =
                crate::vcs_metadata::owner_on_disk(&path).is_some() && refscope_vcs::Repository::at(&path).is_none();
            if is_project && is_wanted && !is_metadata {
                names.insert(name);
            }
        }
        for snapshot in store.live_publications()? {
            if snapshot.source.is_some_and(|source| Path::new(&source) == canonical.join(&snapshot.project)) {
                names.insert(snapshot.project.into());
            }
        }
        if names.is_empty() {
            return Err(Error::NoProjects(root.to_owned()));
        }
        names.iter().map(|name| Ok(Self { may_be_empty: true, ..Self::from_directory(&root.join(name))? })).collect()
    }

    /// Refuses a list in which two projects have one name.
    pub(crate) fn check_names(sources: &[Self]) -> Result<(), Error> {
        let mut seen = FxHashMap::default();
        for source in sources {
            if let Some(first) = seen.insert(&source.name, &source.directory) {
                let (name, first, second) = (source.name.clone(), first.clone(), source.directory.clone());
                return Err(Error::SameName { name, first, second });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_named_by_its_last_component() {
        for (directory, name) in [
            ("a/b", "b"),
            ("a/b/", "b"),
            ("a/b/.", "b"),
            ("Old Tools", "Old Tools"),
            ("a\r", "a\u{fffd}"),
            ("src/..", "indexer"),
        ] {
            assert_eq!(Source::from_directory(Path::new(directory)).unwrap().name, name);
        }
        assert!(matches!(Source::from_directory(Path::new("/")), Err(Error::BadName(_))));
    }
}
