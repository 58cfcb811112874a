//! The rows that a permalink keeps, because a better lexer or resolver would find others.
//!
//! They are stored as JSON, and every later release must read what this one writes: a new field needs a default, and
//! no field is renamed.

use serde::{Deserialize, Serialize};

use crate::codec::{compress, decompress};
use crate::error::damaged;
use crate::{Error, Result};

/// A list of places, in the order in which it was shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PinnedList {
    /// What it is a list of.
    pub title: String,
    /// The address that finds the same list in another view, if the pin's own does not.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub lookup: String,
    /// A file comes once in each group that it has rows in.
    pub files: Vec<PinnedFile>,
    /// How many files were purged from it.
    pub purged_files: usize,
}

/// The rows of one file under one heading.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PinnedFile {
    /// The heading, or empty for none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// `/project/directory/name`.
    pub path: String,
    /// A branch or tag, or empty for the default revision.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub revision: String,
    /// None, for a file that was found by its path or its history.
    pub rows: Vec<PinnedRow>,
}

/// One line of a list. Its text is in the snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PinnedRow {
    /// Counted from 1.
    pub line: u32,
    /// The start and end of each match, in bytes of the decoded line.
    pub matches: Vec<(u32, u32)>,
    /// The name, first line and last line of the function that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<(String, u32, u32)>,
    /// What the line defines, such as `local`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

impl PinnedFile {
    /// The first name of its path.
    pub fn project(&self) -> &str {
        self.path.split('/').nth(1).unwrap_or_default()
    }
}

impl PinnedList {
    pub(crate) fn to_json(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(|cause| Error::Engine(cause.to_string()))
    }

    pub(crate) fn pack(&self) -> Result<Vec<u8>> {
        compress(&self.to_json()?)
    }

    pub(crate) fn unpack(stored: &[u8]) -> Result<Self> {
        serde_json::from_slice(&decompress(stored)?).map_err(damaged)
    }
}
