//! The tokens that users make for themselves, and what is known of those users.

use crate::access::hash;
use crate::codec::lines;
use crate::database::unix_now;
use crate::sql;
use crate::{Result, Store, Token};

/// A token's use is written down at most this often, in seconds.
const USE_PRECISION: i64 = 60;

/// What a provider or a proxy last said of a user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The groups that they were in.
    pub groups: Vec<String>,
    /// When it said so, in Unix seconds.
    pub confirmed: i64,
}

/// A token with what is known of its use.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TokenInUse {
    /// The token.
    pub token: Token,
    /// Whether its user has made it. It then acts in the groups of their [`Account`].
    pub is_own: bool,
    /// When it was last used, in Unix seconds, to the minute.
    pub used: Option<i64>,
}

type Row = (String, String, String, i64, Option<i64>, Option<i64>, i64, Option<i64>);

fn in_use((name, user, groups, created, expires, revoked, is_own, used): Row) -> TokenInUse {
    TokenInUse {
        token: Token { name, user, groups: lines(&groups), created, expires, revoked },
        is_own: is_own != 0,
        used,
    }
}

impl Store {
    /// What was last said of a user.
    pub fn account(&self, user: &str) -> Result<Option<Account>> {
        let row = self
            .record
            .look_up::<(String, i64)>("SELECT groups, confirmed FROM account WHERE user = ?", &[user])?
            .pop();
        Ok(row.map(|(groups, confirmed)| Account { groups: lines(&groups), confirmed }))
    }

    /// Records that a user is in these groups at this moment. Their names hold no line break.
    pub fn confirm_account(&self, user: &str, groups: &[String]) -> Result<()> {
        self.record.write(async |connection| {
            let insert = "INSERT INTO account VALUES (?, ?, ?) ON CONFLICT (user) DO UPDATE SET groups = excluded.groups, confirmed = excluded.confirmed";
            sql::query(insert).bind(user).bind(groups.join("\n")).bind(unix_now()).execute(connection).await?;
            Ok(())
        })
    }

    /// Keeps a user's own token, and drops those of theirs that have stopped working. Answers `false` if the name is taken.
    pub fn add_own_token(&self, name: &str, user: &str, expires: i64, secret: &str) -> Result<bool> {
        self.record.write(async |connection| {
            let dead =
                sql::query("DELETE FROM token WHERE is_own = 1 AND user = ? AND (revoked IS NOT NULL OR expires <= ?)");
            dead.bind(user).bind(unix_now()).execute(&mut *connection).await?;
            let insert = sql::query(
                "INSERT INTO token (name, hash, user, groups, created, expires, is_own) VALUES (?, ?, ?, '', ?, ?, 1)
                 ON CONFLICT DO NOTHING",
            );
            let insert = insert.bind(name).bind(hash(secret)).bind(user).bind(unix_now()).bind(expires);
            Ok(insert.execute(connection).await?.rows_affected() == 1)
        })
    }

    /// The tokens that a user has made, newest first.
    pub fn own_tokens(&self, user: &str) -> Result<Vec<TokenInUse>> {
        let query = "SELECT name, user, groups, created, expires, revoked, is_own, used FROM token WHERE is_own = 1 AND user = ? ORDER BY id DESC";
        Ok(self.record.look_up(query, &[user])?.into_iter().map(in_use).collect())
    }

    /// The token that `secret` belongs to, even if it has expired or is revoked.
    pub fn token_in_use(&self, secret: &str) -> Result<Option<TokenInUse>> {
        let query =
            "SELECT name, user, groups, created, expires, revoked, is_own, used FROM token WHERE hash = unhex(?)";
        Ok(self.record.look_up(query, &[&blake3::hash(secret.as_bytes()).to_hex()])?.pop().map(in_use))
    }

    /// Records that a token is being used.
    pub fn note_token_use(&self, TokenInUse { token, used, .. }: &TokenInUse) -> Result<()> {
        if used.is_some_and(|used| unix_now() < used + USE_PRECISION) {
            return Ok(());
        }
        self.record.write(async |connection| {
            sql::query("UPDATE token SET used = ? WHERE name = ?")
                .bind(unix_now())
                .bind(&token.name)
                .execute(connection)
                .await?;
            Ok(())
        })
    }
}
