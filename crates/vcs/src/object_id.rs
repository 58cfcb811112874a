//! The name of a commit, tree or blob.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A full SHA-1 or SHA-256 name. It holds only hex digits, so git can never take it for an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ObjectId(Box<str>);

impl ObjectId {
    /// Accepts 40 or 64 hex digits.
    pub fn parse(text: &str) -> Option<Self> {
        let is_id = matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self(text.to_ascii_lowercase().into()))
    }

    pub(crate) fn from_output(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| Error::unexpected(text))
    }

    /// Every digit.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The eight digits that pages display.
    pub fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl TryFrom<String> for ObjectId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::from_output(&text)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
