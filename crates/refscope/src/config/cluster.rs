//! The `[cluster]` table, and what a cluster's processes need from the rest of the file.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use refscope_store::ClusterSettings;
use serde::Deserialize;
use toml::Spanned;

use super::Config;
use super::values::{Parsed, Period, Secret};

/// The keys and tables that bear on no worker's results, and so may differ between workers.
const LOCAL_KEYS: [&str; 10] =
    ["cluster", "data", "listen", "base_path", "public_url", "primary_url", "hosts", "strict_hosts", "limits", "group"];
const MOST_SHARDS: u32 = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClusterTable {
    name: Option<Spanned<String>>,
    postgres: Spanned<String>,
    postgres_password: Option<Spanned<Secret>>,
    opensearch: Spanned<String>,
    opensearch_user: Option<Spanned<String>>,
    opensearch_password: Option<Spanned<Secret>>,
    objects: Spanned<String>,
    objects_endpoint: Option<Spanned<String>>,
    ca_file: Option<Spanned<PathBuf>>,
    shards: Option<Spanned<u32>>,
    cache_size: Option<Spanned<Parsed<ByteSize>>>,
    grace: Option<Parsed<Period>>,
}

impl Config {
    pub(crate) fn has_cluster(&self) -> bool {
        self.file.cluster.is_some()
    }

    /// For a file with a mistake, whose tables are not known.
    pub(crate) fn may_have_cluster(path: &Path) -> bool {
        let starts_table = |line: &str| line.trim_start_matches([' ', '\t', '[', '"', '\'']).starts_with("cluster");
        super::read_text(path).is_ok_and(|text| text.lines().any(starts_table))
    }

    pub(super) fn check_cluster(&self) -> anyhow::Result<()> {
        let Some(table) = &self.file.cluster else { return Ok(()) };
        let web = ["https://", "http://"];
        let addresses = [
            ("postgres", Some(&table.postgres), ["postgres://", "postgresql://"], "postgres://USER@HOST/DATABASE"),
            ("opensearch", Some(&table.opensearch), web, "https://HOST:9200"),
            ("objects", Some(&table.objects), ["s3://"; 2], "s3://BUCKET"),
            ("objects_endpoint", table.objects_endpoint.as_ref(), web, "https://HOST:PORT"),
        ];
        for (key, address, schemes, form) in addresses {
            let Some(address) = address else { continue };
            if schemes.iter().all(|scheme| address.get_ref().trim().strip_prefix(scheme).is_none_or(str::is_empty)) {
                return Err(self.mistake(address.span(), format!("`{key}` is written {form}")));
            }
        }
        if let Some(name) = &table.name {
            let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
            let text = name.get_ref();
            if !(text.starts_with(char::is_alphabetic) && text.chars().all(is_plain) && text.len() <= 50) {
                let message = "a cluster's `name` is a small letter and up to 49 more, digits or underscores";
                return Err(self.mistake(name.span(), message));
            }
        }
        if let Some(shards) = table.shards.as_ref().filter(|shards| !(1..=MOST_SHARDS).contains(shards.get_ref())) {
            return Err(self.mistake(shards.span(), format!("`shards` is from 1 to {MOST_SHARDS}")));
        }
        if let Some(size) = table.cache_size.as_ref().filter(|size| size.get_ref().0 < ByteSize::mb(1)) {
            return Err(self.mistake(size.span(), "`cache_size` is 1MB or more, such as 20GiB"));
        }
        match (&table.opensearch_user, &table.opensearch_password) {
            (Some(user), None) => Err(self.mistake(user.span(), "`opensearch_user` needs `opensearch_password`")),
            (None, Some(password)) => {
                Err(self.mistake(password.span(), "`opensearch_password` needs `opensearch_user`"))
            }
            _ => Ok(()),
        }
    }

    /// Where the cluster's services are, if there is one. This reads its secrets.
    pub(crate) fn cluster(&self) -> anyhow::Result<Option<ClusterSettings>> {
        let Some(table) = &self.file.cluster else { return Ok(None) };
        let text = |value: &Spanned<String>| value.get_ref().trim().to_owned();
        let secret = |secret: &Option<_>| secret.as_ref().map(|secret| self.kept_secret(secret)).transpose();
        let mut settings =
            ClusterSettings::new(&text(&table.postgres), &text(&table.opensearch), &text(&table.objects));
        settings.name = table.name.as_ref().map_or(settings.name, text);
        settings.postgres_password = secret(&table.postgres_password)?;
        settings.opensearch_login = table.opensearch_user.as_ref().map(text).zip(secret(&table.opensearch_password)?);
        settings.objects_endpoint = table.objects_endpoint.as_ref().map(text);
        if let Some(key) = &table.ca_file {
            self.read_file(key)?;
            settings.ca_file = Some(self.resolve(key.get_ref()));
        }
        settings.shards = table.shards.as_ref().map_or(settings.shards, |shards| *shards.get_ref());
        settings.cache_bytes = table.cache_size.as_ref().map_or(settings.cache_bytes, |size| size.get_ref().0.0);
        settings.grace = table.grace.as_ref().map_or(settings.grace, |period| period.0.0);
        Ok(Some(settings))
    }

    pub(crate) fn warn_of_other_cluster(&self, old: &Self) {
        if old.has_cluster() && self.cluster().ok() != old.cluster().ok() {
            tracing::warn!("a change to [cluster] takes effect at the next start");
        }
    }

    /// Stands for what the files and `flags` ask of a worker, however they are laid out.
    pub(crate) fn digest_with(&self, flags: impl Debug) -> anyhow::Result<String> {
        let mut hasher = blake3::Hasher::new();
        for part in self.parts() {
            let mut keys: toml::Table = toml::from_str(&part.text)?;
            keys.retain(|key, _| !LOCAL_KEYS.contains(&key));
            hasher.update(format!("{keys:?}").as_bytes());
        }
        Ok(hasher.update(format!("{flags:?}").as_bytes()).finalize().to_string())
    }

    pub(crate) fn asks_for_watching(&self) -> bool {
        self.file.watch || self.projects().any(|(_, project)| project.watch == Some(true))
    }

    /// Those of the projects and of the code hosts, by name. A web node needs no other secret of theirs.
    pub(crate) fn webhook_secrets(&self) -> anyhow::Result<[BTreeMap<String, String>; 2]> {
        let read = |part: &Self, name: String, secret: &Option<_>| {
            Some(part.kept_secret(secret.as_ref()?).map(|own| (name, own)))
        };
        let projects =
            self.projects().filter_map(|(part, own)| read(part, own.name.get_ref().clone(), &own.webhook_secret));
        let forges =
            self.tables(|file| &file.forge).filter_map(|(part, own)| read(part, own.name(), &own.webhook_secret));
        Ok([projects.collect::<anyhow::Result<_>>()?, forges.collect::<anyhow::Result<_>>()?])
    }

    /// So that a worker finds a missing one before the file comes into force.
    pub(crate) fn read_passwords(&self) -> anyhow::Result<()> {
        let mut passwords = self.projects().filter_map(|(part, project)| Some((part, project.password.as_ref()?)));
        passwords.try_for_each(|(part, password)| part.kept_secret(password).map(drop))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "[cluster]\npostgres = 'postgres://db/r'\nopensearch = 'http://s:9200'\nobjects = 's3://b'\n";

    fn parse(text: &str) -> anyhow::Result<Config> {
        Config::parse("/etc/r.toml".into(), text.to_owned())
    }

    #[test]
    fn a_mistake_has_its_line() {
        for (text, expected) in [
            (TABLE.replace("s3://b", "b"), "line 4: `objects` is written s3://BUCKET"),
            (TABLE.replace("http://", ""), "line 3: `opensearch` is written"),
            (format!("{TABLE}name = 'my-site'"), "line 5: a cluster's `name`"),
            (format!("{TABLE}shards = 0"), "line 5: `shards` is from 1"),
            (format!("{TABLE}cache_size = '20'"), "line 5: `cache_size` is 1MB or more"),
            (format!("{TABLE}postgres_password = 'plain'"), "line 5: a secret is not written here"),
            (format!("{TABLE}opensearch_user = 'ann'"), "line 5: `opensearch_user` needs"),
        ] {
            let message = parse(&text).err().expect(&text).to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn workers_may_differ_in_layout_and_in_their_own_keys() {
        let digest = |text: String| parse(&text).unwrap().digest_with(()).unwrap();
        let plain = digest(format!("exclude = ['a']\nrefs = []\n{TABLE}"));
        assert_eq!(plain, digest(format!("# Mine.\nrefs=[]\ndata = 'x'\nexclude=[\"a\"]\n{TABLE}cache_size = '1GB'")));
        assert_ne!(plain, digest(format!("exclude = ['b']\nrefs = []\n{TABLE}")));
    }
}
