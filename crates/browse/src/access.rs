//! Who may use the site: admission and ended sessions. Which projects they see is a visit's business.

use std::collections::HashSet;

use crate::{Error, ErrorKind, Identity, Result, Site, Visitor};

impl Site {
    /// The visitor behind an identity, or a refusal. On a site with no sign-in, whoever `is_local` administers it.
    pub fn admit(&self, identity: Option<Identity>, is_local: bool) -> Result<Visitor> {
        let mut visitor = identity.map(Visitor::known_as).unwrap_or_default();
        let settings = self.settings.read();
        let Some(admission) = &settings.admission else {
            visitor.is_admin = is_local;
            return Ok(visitor);
        };
        visitor.is_admin = visitor.is_allowed_by(Some(&admission.admins));
        match visitor.name() {
            None if !admission.allows_anonymous => {
                Err(Error::new(ErrorKind::Unidentified, "This site needs a sign-in."))
            }
            Some(name) if !visitor.is_admin && !visitor.is_allowed_by(admission.allow.as_deref()) => Err(Error::new(
                ErrorKind::Forbidden,
                format!("You are signed in as {name}, who may not use this site."),
            )),
            _ => Ok(visitor),
        }
    }

    /// The same visitor, with what code hosts let them read at this moment.
    pub(crate) fn with_present_rights(&self, visitor: &Visitor) -> Result<Visitor> {
        let mut visitor = visitor.clone();
        visitor.readable = visitor.name().map(|user| self.store.readable_by(user)).transpose()?.unwrap_or_default();
        Ok(visitor)
    }

    /// The user groups that some rule names. Being in any other makes no difference.
    pub fn groups_in_rules(&self) -> Result<HashSet<String>> {
        let mut rules: Vec<String> = self.store.restricted_projects()?.into_values().flatten().collect();
        if let Some(admission) = &self.settings.read().admission {
            rules.extend(admission.allow.iter().flatten().chain(&admission.admins).map(ToString::to_string));
        }
        Ok(rules.iter().filter_map(|rule| rule.strip_prefix("group:")).map(str::to_owned).collect())
    }

    /// Remembers that a session was signed out, until it would have expired anyway, in Unix seconds.
    pub fn end_session(&self, id: &str, expires: i64) {
        if let Err(cause) = self.store.end_session(id, expires) {
            tracing::warn!("a sign-out holds only until this server restarts, since it cannot be saved: {cause}");
        }
        // It is kept in memory too, for a server whose record cannot be written.
        let (mut ended, now) = (self.ended_sessions.lock(), jiff::Timestamp::now().as_second());
        ended.retain(|_, expires| now < *expires);
        ended.insert(id.to_owned(), expires);
    }

    /// Whether [`Site::end_session`] was called for this id, in any process.
    pub fn has_session_ended(&self, id: &str) -> Result<bool> {
        let has_ended_here = self.ended_sessions.lock().contains_key(id);
        Ok(has_ended_here || self.store.has_session_ended(id)?)
    }
}

#[cfg(test)]
mod tests {
    use refscope_store::Store;

    use super::*;

    #[test]
    fn ending_a_session_spares_the_others_and_outlasts_the_process() {
        let directory = tempfile::tempdir().unwrap();
        let start = || Site::new(Store::open(&directory).unwrap().into(), Default::default());
        let first = start();
        first.end_session("a", i64::MAX);
        assert!(first.ended_sessions.lock().contains_key("a"));
        for site in [first, start()] {
            assert_eq!(["a", "b"].map(|id| site.has_session_ended(id).unwrap()), [true, false]);
        }
    }
}
