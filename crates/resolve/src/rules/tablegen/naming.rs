//! The naming rules of code generators, as data that a project can add to.

use std::sync::Arc;

use refscope_store::View;
use refscope_syntax::{Language, Text};
use serde::Deserialize;

use crate::engine::SnapshotFacts;

/// The file of a project's own rules, relative to its root.
const PROJECT_FILE: &str = ".refscope/generated.toml";

/// A name in which `{}` stands for any text.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub(in crate::rules) struct Pattern {
    prefix: String,
    suffix: String,
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (prefix, suffix) = text.split_once("{}").ok_or_else(|| format!("`{text}` has no `{{}}`"))?;
        Ok(Self { prefix: prefix.to_owned(), suffix: suffix.to_owned() })
    }
}

impl Pattern {
    pub(in crate::rules) fn capture<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix).filter(|stem| !stem.is_empty())
    }

    pub(in crate::rules) fn fill(&self, stem: &str) -> String {
        format!("{}{stem}{}", self.prefix, self.suffix)
    }
}

/// Maps a generated name that matches `code` to the record named by `record`, with the same text for `{}`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::rules) struct NameRule {
    /// The qualifier that the name has in code; `*` is any.
    pub(in crate::rules) scope: Option<String>,
    #[serde(default)]
    pub(in crate::rules) code: Pattern,
    #[serde(default)]
    pub(in crate::rules) record: Pattern,
    /// Finds the record by a string in it, instead of by its name.
    pub(in crate::rules) spelled: Option<Pattern>,
    /// What the path of the record's file contains.
    #[serde(default)]
    pub(in crate::rules) files: String,
}

/// Says that a generated class whose name matches `class` derives from `derives_from`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::rules) struct BaseRule {
    pub(in crate::rules) class: Pattern,
    pub(in crate::rules) derives_from: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::rules) struct NamingRules {
    #[serde(default, rename = "name")]
    pub(in crate::rules) names: Vec<NameRule>,
    #[serde(default, rename = "base")]
    pub(in crate::rules) bases: Vec<BaseRule>,
    /// Whether the snapshot has any TableGen file.
    #[serde(skip)]
    pub(super) has_tablegen: bool,
}

impl NamingRules {
    /// The namespace and name of the class that a generated class derives from.
    pub(in crate::rules) fn base_of(&self, class: &str) -> Option<(&str, &str)> {
        let base = &self.bases.iter().find(|rule| rule.class.capture(class).is_some())?.derives_from;
        Some(base.rsplit_once("::").unwrap_or(("", base)))
    }
}

impl SnapshotFacts<'_> {
    /// The project's rules, then the built-in ones.
    pub(in crate::rules) fn naming_rules(&self) -> Arc<NamingRules> {
        let (view, slots) = (self.view(), &self.cache.slots);
        self.memo_for(view.snapshot_of(slots.start), || {
            let mut rules = self.own_rules(view).unwrap_or_default();
            let built_in: NamingRules =
                toml::from_str(include_str!("generated.toml")).expect("a test reads these rules");
            rules.names.extend(built_in.names);
            rules.bases.extend(built_in.bases);
            rules.has_tablegen = slots.clone().any(|slot| view.file(slot).language == Language::TABLEGEN);
            rules
        })
    }

    fn own_rules(&self, view: &View) -> Option<NamingRules> {
        let snapshot = view.snapshot_of(self.cache.slots.start);
        let path = format!("/{}/{PROJECT_FILE}", snapshot.project);
        let bytes = self.read(view.bytes(view.find(snapshot, &path)?));
        toml::from_str(Text::decode(&bytes).as_str())
            .inspect_err(|error| tracing::warn!("{path} is ignored: {error}"))
            .ok()
    }
}
