//! The person or program behind a question, and the rules that name them.

use std::fmt;
use std::str::FromStr;

use refscope_store::{Hosted, Readable};
use serde::{Deserialize, Serialize};

use crate::InvalidSetting;

/// One entry of an `allow` list: `user:NAME` or `group:NAME`. Names match exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule(String);

impl FromStr for Rule {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        match text.split_once(':').map(|(kind, name)| (kind.trim(), name.trim())) {
            Some((kind @ ("user" | "group"), name)) if !name.is_empty() && !name.contains(char::is_control) => {
                Ok(Self(format!("{kind}:{name}")))
            }
            _ => Err(InvalidSetting::new(format!("{text:?} is not a rule; write \"user:NAME\" or \"group:NAME\""))),
        }
    }
}

impl AsRef<str> for Rule {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A user, as a proxy, a provider or a token vouches for them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// Their name.
    pub user: String,
    /// The groups that they are in.
    pub groups: Vec<String>,
}

impl Identity {
    /// A user in these groups.
    pub fn new(user: impl Into<String>, groups: Vec<String>) -> Self {
        Self { user: user.into(), groups }
    }
}

/// Who may use a site that asks for a sign-in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Admission {
    /// Whether those who have not signed in may.
    pub allows_anonymous: bool,
    /// Which users may. With `None`, all.
    pub allow: Option<Vec<Rule>>,
    /// Who may administer it.
    pub admins: Vec<Rule>,
}

/// Whoever asks. The default is a stranger, who sees only the projects that have no `allow` list.
#[derive(Clone, Debug, Default)]
pub struct Visitor {
    pub(crate) identity: Option<Identity>,
    /// Administering a site does not open its restricted projects.
    pub(crate) is_admin: bool,
    is_owner: bool,
    /// What code hosts let them read. Each visit looks it up afresh.
    pub(crate) readable: Readable,
}

impl Visitor {
    /// Someone who can read the data directory itself, so that there is nothing to hide from them.
    pub fn owner() -> Self {
        Self { is_owner: true, ..Self::default() }
    }

    pub(crate) fn known_as(identity: Identity) -> Self {
        Self { identity: Some(identity), ..Self::default() }
    }

    /// `None` for someone who has not signed in.
    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    /// Their user name.
    pub fn name(&self) -> Option<&str> {
        Some(&self.identity.as_ref()?.user)
    }

    /// Whether they may administer the site.
    pub fn is_admin(&self) -> bool {
        self.is_admin
    }

    /// Differs between users, and changes with a user's groups. It is empty without a sign-in.
    pub fn fingerprint(&self) -> String {
        let hash = |identity: &Identity| blake3::hash(format!("{identity:?}").as_bytes()).to_hex()[..16].to_owned();
        self.identity.as_ref().map(hash).unwrap_or_default()
    }

    /// Whether an `allow` list lets them in. Having no list lets everyone in, and an empty one nobody.
    pub(crate) fn is_allowed_by(&self, allow: Option<&[impl AsRef<str>]>) -> bool {
        self.is_owner || allow.is_none_or(|rules| rules.iter().any(|rule| self.is_named_by(rule.as_ref())))
    }

    fn is_named_by(&self, rule: &str) -> bool {
        match (&self.identity, rule.split_once(':')) {
            (Some(identity), Some(("user", name))) => identity.user == name,
            (Some(identity), Some(("group", name))) => identity.groups.iter().any(|group| group == name),
            (Some(_), _) => rule == Hosted::SIGNED_IN_RULE || self.readable.is_named_by(rule),
            (None, _) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_names_one_user_or_one_group_exactly() {
        let visitor = Visitor::known_as(Identity { user: "ann".into(), groups: vec!["org:core".into()] });
        for (rule, is_allowed) in [
            ("user:ann", true),
            ("group: org:core ", true),
            ("user:Ann", false),
            ("user:an", false),
            ("group:ann", false),
            ("user:org:core", false),
        ] {
            let rules = [rule.parse::<Rule>().unwrap()];
            assert_eq!(visitor.is_allowed_by(Some(&rules)), is_allowed, "{rule}");
            assert!(!Visitor::default().is_allowed_by(Some(&rules)));
        }
        assert!(!visitor.is_allowed_by(Some(&[""; 0])));
        assert!(Visitor::default().is_allowed_by(None::<&[Rule]>));
        for text in ["ann", "user:", "team:core", "user:a\nuser:b"] {
            assert!(text.parse::<Rule>().is_err(), "{text}");
        }
    }
}
