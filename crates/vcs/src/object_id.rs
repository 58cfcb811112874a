//! The name of a commit, tree or blob.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A full SHA-1 or SHA-256 name, a revision's number in Subversion, or a file's place in a system that names no blobs.
/// It holds only hex digits, so no program can take it for an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ObjectId(Box<str>);

impl ObjectId {
    /// Accepts 40 or 64 hex digits.
    pub fn parse(text: &str) -> Option<Self> {
        let is_id = matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self(text.to_ascii_lowercase().into()))
    }

    /// Reads back any id that [`Self::as_str`] gave, of any system.
    pub fn restore(text: &str) -> Option<Self> {
        (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| Self(text.into()))
    }

    pub(crate) fn of_number(revision: u64) -> Self {
        Self(revision.to_string().into())
    }

    pub(crate) fn number(&self) -> Result<u64> {
        self.0.parse().map_err(|_| Error::UnknownRevision(self.to_string()))
    }

    /// Stands for the content of a file in a commit.
    pub(crate) fn of_file(commit: &Self, path: &str) -> Self {
        Self(format!("{commit}:{path}").bytes().map(|byte| format!("{byte:02x}")).collect())
    }

    /// What [`Self::of_file`] was given.
    pub(crate) fn file(&self) -> Result<(Self, String)> {
        let byte = |at| u8::from_str_radix(self.0.get(at..at + 2)?, 16).ok();
        let bytes: Option<Vec<u8>> = (0..self.0.len()).step_by(2).map(byte).collect();
        let place = bytes.and_then(|bytes| {
            let (commit, path) = str::from_utf8(&bytes).ok()?.split_once(':')?;
            Some((Self::restore(commit)?, path.to_owned()))
        });
        place.ok_or_else(|| Error::UnknownRevision(self.to_string()))
    }

    pub(crate) fn from_output(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| Error::unexpected(text))
    }

    /// Every digit.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The digits that pages display: at most eight.
    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

impl TryFrom<String> for ObjectId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::restore(&text).ok_or_else(|| Error::unexpected(&text))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
