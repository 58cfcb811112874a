//! API tokens. One that a user has made acts as that user does now, as far as the site can know.
//!
//! Only a provider or a proxy knows a user's groups, and it tells them only when the user comes. So each such visit
//! rewrites what the user's tokens may see, and they pause when the user has stayed away too long.

use std::time::Duration;

use jiff::Timestamp;
use refscope_store::TokenInUse;

use crate::{Error, ErrorKind, Identity, Result, Site, Visit, format};

/// How long users' own tokens work after their last sign-in, unless the settings say otherwise.
pub const DEFAULT_TOKEN_RECHECK: Duration = Duration::from_hours(7 * 24);
const LONGEST_NAME: usize = 60;
const MOST_TOKENS: usize = 50;
const MOST_DAYS: u32 = 366;
/// A proxy names the user in every request. If nothing has changed, that is written down this often.
const CONFIRMATION_PRECISION: Duration = Duration::from_secs(600);

/// One of the visitor's own tokens. Times are Unix seconds.
#[non_exhaustive]
pub struct OwnToken {
    /// What they have called it.
    pub name: String,
    /// When they made it.
    pub created: i64,
    /// When it stops working.
    pub expires: i64,
    /// When it was last used, to the minute.
    pub used: Option<i64>,
    /// Whether that time has come.
    pub has_expired: bool,
}

fn age(since: i64) -> Duration {
    Duration::from_secs(Timestamp::now().as_second().saturating_sub(since).try_into().unwrap_or(0))
}

/// Names are unique on a site, and one that a user chooses has no slash.
fn stored_name(user: &str, name: &str) -> String {
    format!("{user}/{name}")
}

impl Site {
    fn token_recheck(&self) -> Duration {
        self.settings.read().token_recheck.unwrap_or(DEFAULT_TOKEN_RECHECK)
    }

    /// The user of an API token. The record is asked each time, so that revoking a token takes effect at once.
    pub fn token_holder(&self, secret: &str) -> Result<Identity> {
        let refusal = |fault: &str| Error::new(ErrorKind::Unidentified, format!("This API token {fault}."));
        let found = self.store.token_in_use(secret)?.ok_or_else(|| refusal("is not known here"))?;
        let groups = match &found.token {
            token if token.revoked.is_some() => return Err(refusal("has been revoked")),
            token if token.has_expired() => return Err(refusal("has expired")),
            token if found.is_own => {
                let account = self.store.account(&token.user)?.filter(|own| age(own.confirmed) < self.token_recheck());
                account.ok_or_else(|| refusal("is paused until its owner next signs in to the site"))?.groups
            }
            token => token.groups.clone(),
        };
        if !self.settings.read().is_read_only
            && let Err(cause) = self.store.note_token_use(&found)
        {
            tracing::debug!("a token's use cannot be saved: {cause}");
        }
        Ok(Identity::new(found.token.user, groups))
    }

    /// Takes note of what a provider or a proxy has just said of a user. A session, which is older, does not count.
    pub fn confirm(&self, Identity { user, groups, .. }: &Identity) -> Result<()> {
        // No rule can name such a group.
        let groups = Vec::from_iter(groups.iter().filter(|group| !group.contains(char::is_control)).cloned());
        let precision = CONFIRMATION_PRECISION.min(self.token_recheck() / 4);
        let known = self.store.account(user)?;
        let is_unchanged = known.as_ref().is_some_and(|own| own.groups == groups && age(own.confirmed) < precision);
        if !is_unchanged
            && !self.settings.read().is_read_only
            && let Err(cause) = self.store.confirm_account(user, &groups)
        {
            tracing::warn!("the groups of {user} cannot be saved, so their tokens keep the earlier ones: {cause}");
        }
        Ok(())
    }
}

impl Visit {
    fn token_owner(&self) -> Result<&str> {
        self.visitor
            .name()
            .ok_or_else(|| Error::new(ErrorKind::Forbidden, "Sign in first, since a token acts as its owner."))
    }

    /// How long the visitor's tokens work after their last sign-in.
    pub fn token_recheck(&self) -> Duration {
        self.site.token_recheck()
    }

    /// The tokens that the visitor has made and not revoked, newest first.
    pub fn own_tokens(&self) -> Result<Vec<OwnToken>> {
        let own = |TokenInUse { token, used, .. }| OwnToken {
            name: token.name.rsplit('/').next().unwrap_or_default().to_owned(),
            created: token.created,
            expires: token.expires.unwrap_or_default(),
            has_expired: token.has_expired(),
            used,
        };
        let tokens = self.site.store.own_tokens(self.token_owner()?)?;
        Ok(tokens.into_iter().filter(|found| found.token.revoked.is_none()).map(own).collect())
    }

    /// Makes `secret` a token of the visitor's for some days.
    pub fn create_token(&self, name: &str, days: u32, secret: &str) -> Result<()> {
        let (user, name) = (self.token_owner()?, name.trim());
        let is_plain = !name.contains(|letter: char| letter == '/' || letter.is_control());
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(Error::invalid(format!(
                "Give the token a name of up to {LONGEST_NAME} characters, with no slash."
            )));
        }
        if !(1..=MOST_DAYS).contains(&days) {
            return Err(Error::invalid(format!("A token lasts from 1 to {MOST_DAYS} days.")));
        }
        if self.own_tokens()?.iter().filter(|token| !token.has_expired).count() >= MOST_TOKENS {
            return Err(Error::invalid(format!(
                "You have {} already. Revoke one first.",
                format::count(MOST_TOKENS, "token")
            )));
        }
        if self.site.store.account(user)?.is_none() {
            return Err(Error::invalid("Sign out and in again first, so that the site learns your present groups."));
        }
        let expires = Timestamp::now().as_second() + i64::from(days) * 24 * 3600;
        let is_new = self.site.store.add_own_token(&stored_name(user, name), user, expires, secret)?;
        is_new
            .then_some(())
            .ok_or_else(|| Error::invalid(format!("You have a token called “{name}”. Choose another name.")))
    }

    /// Stops one of the visitor's tokens from working, at once.
    pub fn revoke_token(&self, name: &str) -> Result<()> {
        if self.own_tokens()?.iter().all(|token| token.name != name) {
            return Err(Error::not_found(format!("You have no token called “{name}”.")));
        }
        Ok(self.site.store.revoke_token(&stored_name(self.token_owner()?, name)).map(drop)?)
    }
}
