//! The person or program behind a request, and the rules that name them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::InvalidSetting;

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
            _ => Err(InvalidSetting(format!("{text:?} is not a rule; write \"user:NAME\" or \"group:NAME\""))),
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
pub(crate) struct Identity {
    pub(crate) user: String,
    pub(crate) groups: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Visitor {
    /// `None` for someone who has not signed in.
    pub(super) identity: Option<Identity>,
    /// Administering a site does not open its restricted projects.
    pub(crate) is_admin: bool,
    /// Whether the identity comes from a cookie, which signing out removes.
    pub(super) has_session: bool,
}

impl Visitor {
    pub(super) fn known_as(identity: Identity) -> Self {
        Self { identity: Some(identity), ..Self::default() }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.identity.as_ref().map(|identity| identity.user.as_str())
    }

    /// Differs between users, and changes with a user's groups. It is empty without a sign-in.
    pub(crate) fn fingerprint(&self) -> String {
        let hash = |identity: &Identity| blake3::hash(format!("{identity:?}").as_bytes()).to_hex()[..16].to_owned();
        self.identity.as_ref().map(hash).unwrap_or_default()
    }

    /// Whether an `allow` list lets them in. Having no list lets everyone in, and an empty one nobody.
    pub(crate) fn is_allowed_by(&self, allow: Option<&[impl AsRef<str>]>) -> bool {
        allow.is_none_or(|rules| rules.iter().any(|rule| self.is_named_by(rule.as_ref())))
    }

    fn is_named_by(&self, rule: &str) -> bool {
        match (&self.identity, rule.split_once(':')) {
            (Some(identity), Some(("user", name))) => identity.user == name,
            (Some(identity), Some(("group", name))) => identity.groups.iter().any(|group| group == name),
            _ => false,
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
