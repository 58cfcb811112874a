//! A repository, in terms that all hosts share.

use std::time::Duration;

use jiff::Timestamp;

/// Who may read a repository without being named as a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Everyone.
    Public,
    /// Most of those who have an account at the host.
    Internal,
    /// Nobody.
    Private,
}

impl Visibility {
    /// The hosts' own word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Internal => "internal",
            Self::Private => "private",
        }
    }

    /// A word that is not known is taken for the strictest.
    pub fn from_name(name: &str) -> Self {
        [Self::Public, Self::Internal].into_iter().find(|known| known.name() == name).unwrap_or(Self::Private)
    }
}

/// What a host says of one repository.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repository {
    /// It stays the same through a renaming or a transfer.
    pub id: i64,
    /// With its organisation or groups: `acme/engine`.
    pub path: String,
    /// It may be empty.
    pub description: String,
    /// That of its code, which can be stricter than that of its issues.
    pub visibility: Visibility,
    /// Whether it is a fork.
    pub is_fork: bool,
    /// Whether it is archived.
    pub is_archived: bool,
    /// False if its code is switched off, or it awaits deletion.
    pub has_code: bool,
    /// Where git reaches it over SSH.
    pub ssh_url: String,
    /// Differs from the last answer's if there may be something to fetch.
    pub stamp: String,
    /// Whether every member of its organisation may read it.
    pub(crate) is_open_to_members: bool,
}

impl Repository {
    /// The first part of its path.
    pub(crate) fn organisation(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }
}

/// A host may leave the time of the last change alone for `lag`, whatever else is pushed. Until then every stamp is new.
pub(crate) fn stamp(changed: Option<&str>, default_branch: Option<&str>, lag: Duration) -> String {
    let (now, changed) = (Timestamp::now(), changed.unwrap_or_default());
    let is_settled =
        changed.parse::<Timestamp>().is_ok_and(|time| now.duration_since(time).as_secs() > lag.as_secs() as i64);
    let unsettled = if is_settled { String::new() } else { now.to_string() };
    format!("{changed} {} {unsettled}", default_branch.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_steady_only_once_the_host_would_have_noted_another_push() {
        let hour = Duration::from_secs(3600);
        let of = |changed: &str| stamp(Some(changed), Some("main"), hour);
        assert_eq!(of("2020-01-01T00:00:00.000+01:00"), "2020-01-01T00:00:00.000+01:00 main ");
        for changed in [Timestamp::now().to_string(), "never".to_owned()] {
            assert_ne!(of(&changed), format!("{changed} main "));
        }
    }
}
