//! The kinds of value that TOML has no type for.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use bytesize::ByteSize;
use jiff::{Span, SpanRelativeTo};
use serde::de::{Deserialize, Deserializer, Error};

/// A string that is read as on the command line.
pub(crate) struct Parsed<T>(pub(crate) T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.trim().parse().map(Self).map_err(Error::custom)
    }
}

/// A length of time above zero, such as `90s`, `12h` or `30d`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period(pub(crate) Duration);

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let signed = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
        let duration = signed.and_then(Duration::try_from).ok().filter(|duration| !duration.is_zero());
        duration.map(Self).ok_or_else(|| format!("`{text}` is not a length of time such as 30s, 10m, 12h or 90d"))
    }
}

pub(super) struct FileSize(pub(super) ByteSize);

impl FromStr for FileSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        file_size(text).map(Self)
    }
}

/// Where a secret is kept.
pub(crate) enum Secret {
    File(PathBuf),
    Variable(String),
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's own message for a string would quote it.
        let value = toml::Value::deserialize(deserializer)?;
        let only = |key| value.as_table().filter(|table| table.len() == 1)?.get(key)?.as_str();
        match (only("file"), only("env")) {
            (Some(path), _) => Ok(Self::File(path.into())),
            (_, Some(name)) => Ok(Self::Variable(name.into())),
            _ => Err(Error::custom(r#"a secret is not written here; use { file = "PATH" } or { env = "NAME" }"#)),
        }
    }
}

pub(crate) fn file_size(text: &str) -> Result<ByteSize, String> {
    let size: ByteSize = text.parse().map_err(|_| "write a size such as 500KB or 64MiB")?;
    let limit = refscope_indexer::Options::FILE_SIZE_LIMIT;
    if size > limit { Err(format!("the most that can be indexed is {limit}")) } else { Ok(size) }
}
