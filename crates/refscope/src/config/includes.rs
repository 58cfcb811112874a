//! `include`: more files of projects, groups, access rules and code hosts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use refscope_indexer::NamePattern;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::Config;

const TABLES: [&str; 4] = ["project", "group", "access", "forge"];

impl Config {
    /// This file, and then those that it includes. Each names its own lines, and its paths start at its own directory.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.included)
    }

    /// Every table of one kind, with the file that has it.
    pub(super) fn tables<'a, T: 'a>(
        &'a self,
        of: fn(&super::File) -> &Vec<T>,
    ) -> impl Iterator<Item = (&'a Self, &'a T)> {
        self.parts().flat_map(move |part| of(&part.file).iter().map(move |table| (part, table)))
    }

    pub(super) fn read_included(&self) -> anyhow::Result<Vec<Self>> {
        let place = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (mut seen, mut included) = (BTreeSet::from_iter(self.path.as_deref().map(place)), Vec::new());
        for entry in &self.file.include {
            let mistake = |cause| self.mistake(entry.span(), cause);
            for path in files_named_by(&self.resolve(entry.get_ref())).map_err(mistake)? {
                if seen.insert(place(&path)) {
                    let text = super::read_text(&path).map_err(|cause| mistake(cause.to_string()))?;
                    included.push(Self::parse_alone(path, text)?.with_only_tables()?);
                }
            }
        }
        Ok(included)
    }

    fn with_only_tables(self) -> anyhow::Result<Self> {
        let keys: BTreeMap<Spanned<String>, IgnoredAny> = toml::from_str(&self.text)?;
        let Some(key) = keys.keys().find(|key| !TABLES.contains(&key.get_ref().as_str())) else { return Ok(self) };
        let advice = "an included file holds only [[project]], [[group]], [[access]] and [[forge]]";
        Err(self.mistake(key.span(), format!("`{}` belongs in the main file; {advice}", key.get_ref())))
    }
}

/// By name. A directory that is missing is a mistake, since its files may hold rules on access.
fn files_named_by(pattern: &Path) -> Result<Vec<PathBuf>, String> {
    let has_wildcard = |text: &str| text.contains(['*', '?', '[', '{']);
    let (name, directory) = (pattern.file_name().unwrap_or_default().to_string_lossy(), pattern.parent());
    let (directory, names) = match directory {
        _ if pattern.is_dir() => (pattern, "*.toml"),
        Some(directory) if has_wildcard(&name) && !pattern.exists() => (directory, &*name),
        _ => return Ok(vec![pattern.to_owned()]),
    };
    let names: NamePattern = names.parse()?;
    let entries = directory.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(|cause| {
        let hint =
            if has_wildcard(&directory.to_string_lossy()) { "; only a file's name can be a pattern" } else { "" };
        format!("cannot read the directory {}: {cause}{hint}", directory.display())
    })?;
    // Editors keep their own files beside those that are open.
    let is_named = |name: &str| !name.starts_with(['.', '#']) && !name.ends_with('~') && names.matches(name);
    let named = entries.iter().filter(|entry| is_named(&entry.file_name().to_string_lossy()));
    let files = BTreeSet::from_iter(named.map(|entry| entry.path()).filter(|path| !path.is_dir()));
    Ok(files.into_iter().collect())
}
