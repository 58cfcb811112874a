//! A query string, read as OpenGrok reads it: names repeat, and an empty value counts as absent.

use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Params(Vec<(String, String)>);

impl Params {
    pub(crate) fn parse(query: &str) -> Self {
        Self(
            form_urlencoded::parse(query.as_bytes())
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |pair| pair.0 == name).map(|pair| pair.1)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// Whether a switch is on. A ticked box sends `on`.
    pub(crate) fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| ["true", "1", "on", "yes"].iter().any(|on| value.eq_ignore_ascii_case(on)))
    }

    /// A whole number, or a 400 that names the parameter.
    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let refusal = |value| Error::bad_request(format!("`{name}` must be a whole number from 0 up, not `{value}`."));
        self.get(name).map(|value| value.trim().parse().map_err(|_| refusal(value))).transpose()
    }

    /// The value, or a 400 that names the parameter.
    /// The revision that `r=` names. OpenGrok writes `unknown` for the current file.
    pub(crate) fn commit(&self) -> Option<&str> {
        self.get("r").filter(|&revision| revision != "unknown")
    }

    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Error::bad_request(format!("The parameter `{name}` is missing.")))
    }
}
