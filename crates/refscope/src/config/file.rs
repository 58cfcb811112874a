//! The keys of `refscope.toml`. `template.toml` explains each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use refscope_indexer::{EncodingRule, LanguageRule, NamePattern};
use refscope_server::{PublicUrl, Rule};
use serde::Deserialize;
use toml::Spanned;

use super::values::{FileSize, Parsed, Period, Secret};

pub(crate) type Rules = Vec<Parsed<Rule>>;

pub(super) fn rule_texts(rules: &Spanned<Rules>) -> Vec<String> {
    rules.get_ref().iter().map(|rule| rule.0.to_string()).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    pub(super) data: Option<PathBuf>,
    pub(crate) listen: Option<String>,
    pub(super) base_path: Option<String>,
    pub(super) public_url: Option<Parsed<PublicUrl>>,
    pub(super) primary_url: Option<Parsed<PublicUrl>>,
    pub(super) hosts: Vec<String>,
    pub(super) strict_hosts: bool,
    pub(super) sources: Vec<PathBuf>,
    pub(super) exclude: Vec<String>,
    pub(super) languages: Vec<Parsed<LanguageRule>>,
    pub(super) encodings: Vec<Parsed<EncodingRule>>,
    pub(super) no_ignore: bool,
    pub(super) max_file_size: Option<Parsed<FileSize>>,
    pub(super) refs: Vec<String>,
    pub(crate) update_every: Option<Parsed<Period>>,
    pub(super) watch: bool,
    pub(crate) keep_days: Option<u16>,
    pub(super) include: Vec<Spanned<PathBuf>>,
    pub(super) project: Vec<ProjectTable>,
    pub(super) forge: Vec<ForgeTable>,
    pub(super) access: Vec<AccessTable>,
    pub(super) group: Vec<Group>,
    pub(super) auth: Option<Auth>,
    pub(super) limits: Limits,
    pub(super) cluster: Option<super::cluster::ClusterTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProjectTable {
    pub(crate) name: Spanned<String>,
    pub(super) path: Option<PathBuf>,
    pub(super) git: Option<String>,
    pub(super) password: Option<Spanned<Secret>>,
    #[serde(default)]
    pub(super) depends: Vec<String>,
    #[serde(default)]
    pub(super) refs: Vec<String>,
    pub(super) update_every: Option<Parsed<Period>>,
    pub(super) watch: Option<bool>,
    pub(super) webhook_secret: Option<Spanned<Secret>>,
    #[serde(default)]
    pub(super) bugs: Vec<Bug>,
    pub(super) upstream_file: Option<Spanned<String>>,
    pub(super) upstream_commit: Option<Spanned<String>>,
    pub(super) allow: Option<Spanned<Rules>>,
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    #[serde(default)]
    pub(super) languages: Vec<Parsed<LanguageRule>>,
    #[serde(default)]
    pub(super) encodings: Vec<Parsed<EncodingRule>>,
    pub(super) no_ignore: Option<bool>,
    pub(super) max_file_size: Option<Parsed<FileSize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ForgeTable {
    pub(super) kind: Spanned<String>,
    pub(super) url: Spanned<String>,
    pub(super) token: Spanned<Secret>,
    #[serde(alias = "organizations", alias = "groups")]
    pub(super) organisations: Spanned<Vec<String>>,
    pub(super) name: Option<Spanned<String>>,
    #[serde(default)]
    pub(super) include: Vec<Parsed<NamePattern>>,
    #[serde(default)]
    pub(super) exclude: Vec<Parsed<NamePattern>>,
    #[serde(default)]
    pub(super) forks: bool,
    #[serde(default)]
    pub(super) archived: bool,
    pub(super) prefix: Option<Spanned<String>>,
    #[serde(default)]
    pub(super) refs: Vec<String>,
    #[serde(default)]
    pub(super) ssh: bool,
    pub(super) ca_file: Option<Spanned<PathBuf>>,
    pub(super) update_every: Option<Parsed<Period>>,
    pub(super) webhook_secret: Option<Spanned<Secret>>,
    pub(super) follow_permissions: Option<bool>,
    pub(super) trust_for: Option<Spanned<Parsed<Period>>>,
    pub(super) allow: Option<Spanned<Rules>>,
    #[serde(default)]
    pub(super) open_internal: bool,
    #[serde(default)]
    pub(super) user_suffix: String,
    #[serde(default)]
    pub(super) users: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AccessTable {
    pub(super) projects: Spanned<Vec<Parsed<NamePattern>>>,
    pub(super) allow: Option<Spanned<Rules>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bug {
    pub(super) pattern: Spanned<String>,
    pub(super) url: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Group {
    pub(super) name: Spanned<String>,
    #[serde(default)]
    pub(super) projects: Vec<String>,
    pub(super) pattern: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Auth {
    pub(super) anonymous: bool,
    pub(super) allow: Option<Spanned<Rules>>,
    pub(super) admins: Rules,
    pub(super) token_recheck: Option<Parsed<Period>>,
    pub(super) proxy: Option<Proxy>,
    pub(super) oidc: Option<Oidc>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proxy {
    pub(super) user_header: Spanned<String>,
    pub(super) groups_header: Option<Spanned<String>>,
    pub(super) trusted: Spanned<Vec<Spanned<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Oidc {
    pub(super) issuer: Spanned<String>,
    pub(super) client_id: String,
    pub(super) client_secret: Option<Spanned<Secret>>,
    pub(super) scopes: Option<Vec<String>>,
    pub(super) user_claim: Option<String>,
    pub(super) groups_claim: Option<String>,
    pub(super) session_lifetime: Option<Parsed<Period>>,
    pub(super) ca_file: Option<Spanned<PathBuf>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Limits {
    pub(super) search_time: Option<Parsed<Period>>,
    pub(super) pins_per_hour: Option<u32>,
    pub(super) request_memory: Option<Parsed<bytesize::ByteSize>>,
}
