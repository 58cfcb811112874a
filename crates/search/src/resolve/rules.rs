//! The naming rules of code generators, as data that a project can add to.

use serde::Deserialize;

use refscope_store::View;
use refscope_syntax::Text;

use super::project::Project;

/// A project's own rules, from its root.
const PROJECT_FILE: &str = ".refscope/generated.toml";

/// A name in which `{}` stands for any text.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern {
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
    pub(super) fn capture<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix).filter(|stem| !stem.is_empty())
    }

    pub(super) fn fill(&self, stem: &str) -> String {
        format!("{}{stem}{}", self.prefix, self.suffix)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NameRule {
    /// The qualifier that the name has in code; `*` is any.
    pub(super) scope: Option<String>,
    #[serde(default)]
    pub(super) code: Pattern,
    #[serde(default)]
    pub(super) record: Pattern,
    /// Finds the record by a string in it, instead of by its name.
    pub(super) spelled: Option<Pattern>,
    /// What the path of the record's file contains.
    #[serde(default)]
    pub(super) files: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BaseRule {
    pub(super) class: Pattern,
    pub(super) derives_from: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rules {
    #[serde(default, rename = "name")]
    pub(super) names: Vec<NameRule>,
    #[serde(default, rename = "base")]
    pub(super) bases: Vec<BaseRule>,
}

impl Rules {
    /// The namespace and name of the class that a generated class derives from.
    pub(super) fn base_of(&self, class: &str) -> Option<(&str, &str)> {
        let base = &self.bases.iter().find(|rule| rule.class.capture(class).is_some())?.derives_from;
        Some(base.rsplit_once("::").unwrap_or(("", base)))
    }
}

impl Project<'_> {
    /// The project's rules, then the built-in ones.
    pub(super) fn rules(&self) -> &Rules {
        self.library.rules.get_or_init(|| {
            let mut rules = self.own_rules(self.view()).unwrap_or_default();
            let built_in: Rules = toml::from_str(include_str!("generated.toml")).expect("a test reads these rules");
            rules.names.extend(built_in.names);
            rules.bases.extend(built_in.bases);
            rules
        })
    }

    fn own_rules(&self, view: &View) -> Option<Rules> {
        let snapshot = view.snapshot_of(self.library.slots.start);
        let path = format!("/{}/{PROJECT_FILE}", snapshot.project);
        let bytes = self.read(view.bytes(view.find(snapshot, &path)?));
        toml::from_str(Text::decode(&bytes).as_str())
            .inspect_err(|error| tracing::warn!("{path} is ignored: {error}"))
            .ok()
    }
}
