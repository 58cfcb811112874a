//! The files that a project leaves out, for paths that come from git rather than from a walk.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use refscope_store::{Snapshot, Store};

use crate::{Error, SourceError, vcs_metadata};

/// A project's [`crate::Options::exclude`], compiled.
pub struct Exclusions(Gitignore);

impl Exclusions {
    pub(crate) fn new(patterns: &[String]) -> Result<Self, SourceError> {
        compile(Path::new("."), patterns).map(Self)
    }

    /// Those that the project of `snapshot` was last indexed with.
    pub fn of(store: &Store, snapshot: &Snapshot) -> Result<Self, Error> {
        Ok(Self::new(&store.exclusions(snapshot)?)?)
    }

    /// Whether `path`, which is relative to the project, or a directory above it is left out.
    pub fn hides(&self, path: &str, is_directory: bool) -> bool {
        let path = path.trim_end_matches('/');
        let mut above = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        !path.is_empty()
            && (path.split('/').any(vcs_metadata::is_reserved_name)
                || self.0.matched(path, is_directory).is_ignore()
                || above.any(|path| self.0.matched(path, true).is_ignore()))
    }
}

/// Compiles [`crate::Options::exclude`] for paths below `root`.
pub(crate) fn compile(root: &Path, patterns: &[String]) -> Result<Gitignore, SourceError> {
    let bad_pattern = |cause: ignore::Error| SourceError::BadPattern(cause.to_string());
    let mut builder = GitignoreBuilder::new(root);
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        // A shell completes a path as `./build/`, which a `.gitignore` writes `/build/`.
        let pattern = if pattern.starts_with("./") { &pattern[1..] } else { pattern };
        builder.add_line(None, pattern).map_err(bad_pattern)?;
    }
    builder.build().map_err(bad_pattern)
}
