//! The directory from which a repository is seen. No path outside it is named or read.

use std::path::{Path, PathBuf};

use crate::process::Lane;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Directory {
    /// The top of the checkout, or the bare repository.
    pub(crate) root: PathBuf,
    /// The directory below `root`: empty, or ending in a slash.
    pub(crate) prefix: String,
    pub(crate) lane: Lane,
}

impl Directory {
    /// `dir` is `root` or lies below it.
    pub(crate) fn new(root: &Path, dir: &Path) -> Self {
        let below = dir.components().skip(root.components().count());
        let prefix = below.map(|name| format!("{}/", name.as_os_str().to_string_lossy())).collect();
        Self { root: root.to_owned(), prefix, lane: Lane::REQUEST }
    }

    pub(crate) fn on_disk(&self) -> PathBuf {
        self.root.join(&self.prefix)
    }

    /// `path` from the top of the repository, or `None` for the top itself.
    pub(crate) fn path_from_top(&self, path: &str) -> Result<Option<String>> {
        let full = format!("{}{}", self.prefix, checked(path)?);
        Ok((!full.is_empty()).then(|| full.trim_end_matches('/').to_owned()))
    }

    /// A path from the top, if it lies in this directory.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        path.strip_prefix(&self.prefix).map(str::to_owned)
    }
}

/// A path that cannot lead out of a directory, without its closing slash.
pub(crate) fn checked(path: &str) -> Result<&str> {
    let trimmed = path.strip_suffix('/').unwrap_or(path);
    if !path.is_empty() && (path.contains('\0') || trimmed.split('/').any(|name| matches!(name, "" | "." | ".."))) {
        return Err(Error::BadPath(path.to_owned()));
    }
    Ok(trimmed)
}
