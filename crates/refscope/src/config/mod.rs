//! `refscope.toml`. Whatever is wrong in it is reported with its line.

mod access;
mod cluster;
mod file;
mod forges;
mod includes;
mod mistakes;
mod projects;
mod site;
#[cfg(test)]
mod tests;
mod updates;
mod values;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use file::File;
use parking_lot::Mutex;
use values::Secret;
pub(crate) use values::{Period, file_size};

/// What `refscope init` writes.
pub(crate) const TEMPLATE: &str = include_str!("template.toml");

/// A configuration file that has been checked. The default stands for having none.
#[derive(Default)]
pub(crate) struct Config {
    path: Option<PathBuf>,
    text: String,
    /// The secrets of projects and hosts that have been read, by their place in `text`.
    kept_secrets: Mutex<BTreeMap<usize, String>>,
    pub(crate) file: File,
    included: Vec<Config>,
}

impl Config {
    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        let text = read_text(path)?;
        Self::parse(std::path::absolute(path)?, text)
    }

    fn parse(path: PathBuf, text: String) -> anyhow::Result<Self> {
        let mut config = Self::parse_alone(path, text)?;
        config.included = config.read_included()?;
        config.check_projects()?;
        config.check_access()?;
        config.check_forges()?;
        config.check_site()?;
        config.check_cluster()?;
        Ok(config)
    }

    fn parse_alone(path: PathBuf, text: String) -> anyhow::Result<Self> {
        let mut config = Self { path: Some(path), text, ..Self::default() };
        config.file = toml::from_str(&config.text).map_err(|error| {
            let place = error.span().unwrap_or_default();
            let look_alike = mistakes::look_alike(&config.text, place.start);
            config.mistake(place, look_alike.unwrap_or_else(|| mistakes::explain(error.message())))
        })?;
        Ok(config)
    }

    /// The line itself is not quoted, since it may hold a password.
    fn mistake(&self, place: Range<usize>, message: impl Display) -> anyhow::Error {
        let line = self.text.bytes().take(place.start).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}, line {line}: {message}", self.path.as_deref().unwrap_or(Path::new("")).display())
    }

    /// A path as the file means it: from the file's own directory, or with `~` from the user's.
    fn resolve(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path),
        }
    }

    /// The content of the file that a key names.
    fn read_file(&self, key: &toml::Spanned<PathBuf>) -> anyhow::Result<Vec<u8>> {
        let path = self.resolve(key.get_ref());
        std::fs::read(&path)
            .map_err(|cause| self.mistake(key.span(), format!("cannot read {}: {cause}", path.display())))
    }

    pub(crate) fn is_from_a_file(&self) -> bool {
        self.path.is_some()
    }

    pub(crate) fn data(&self) -> Option<PathBuf> {
        self.file.data.as_deref().map(|path| self.resolve(path))
    }

    /// Reads a secret. Only the commands that need one ask for it, so the others work without access to it.
    pub(crate) fn secret(&self, secret: &toml::Spanned<Secret>) -> anyhow::Result<String> {
        let (place, value) = match secret.get_ref() {
            Secret::File(path) => {
                let path = self.resolve(path);
                let bytes = std::fs::read(&path).map_err(|cause| format!("cannot be read: {cause}"));
                let text = bytes.and_then(|bytes| decode(&bytes).ok_or_else(|| "is not text".to_owned()));
                (format!("the file {}", path.display()), text)
            }
            // The error for a value that is not Unicode would print it.
            Secret::Variable(name) => {
                (format!("the environment variable {name}"), std::env::var(name).map_err(|_| "is not set".to_owned()))
            }
        };
        match value.as_deref().map(str::trim) {
            Ok("") => Err(self.mistake(secret.span(), format!("{place} is empty"))),
            Ok(value) => Ok(value.to_owned()),
            Err(fault) => Err(self.mistake(secret.span(), format!("{place} {fault}"))),
        }
    }
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path)
        .map_err(|cause| anyhow!("cannot read the configuration file {}: {cause}", path.display()))?;
    decode(&bytes).ok_or_else(|| anyhow!("{} is not UTF-8 or UTF-16 text", path.display()))
}

/// UTF-8, or what a byte-order mark says.
fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (!has_errors).then(|| text.into_owned())
}
