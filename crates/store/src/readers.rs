//! Who may read each hosted repository.
//!
//! A project's `allow` list only points here. So a view holds no list of users, and a change of readers loads no view.

use std::collections::BTreeSet;
use std::sync::Arc;

use roaring::RoaringBitmap;

use crate::database::unix_now;
use crate::sql::{self, Connection};
use crate::{Cache, Result, Store};

/// Before a repository's row, in an `allow` list.
pub(crate) const READERS_RULE: &str = "readers:";

/// The hosted repositories that one user may read. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Readable {
    repositories: Arc<RoaringBitmap>,
    /// The count of changes that it was read after.
    audiences: i64,
    /// When the first of them lapses.
    until: i64,
}

impl Readable {
    /// Whether this rule of an `allow` list stands for the readers of one of them.
    pub fn is_named_by(&self, rule: &str) -> bool {
        rule.strip_prefix(READERS_RULE).and_then(|id| id.parse().ok()).is_some_and(|id| self.repositories.contains(id))
    }

    /// By user.
    pub(crate) fn cache() -> Cache<String, Self> {
        Cache::new(8, |readable: &Self| 100 + readable.repositories.serialized_size())
    }
}

impl Store {
    /// What the hosts let `user` read at this moment. The case of ASCII letters does not count.
    pub fn readable_by(&self, user: &str) -> Result<Readable> {
        let (user, now) = (user.to_ascii_lowercase(), unix_now());
        let counts: Vec<(i64,)> = self.record.look_up("SELECT audiences FROM generation", &[])?;
        let audiences = counts.first().map_or(0, |row| row.0);
        if let Some(known) = self.readable.get(&user).filter(|known| known.audiences == audiences && now < known.until)
        {
            return Ok(known);
        }
        let query = "SELECT id, trusted_until FROM audience_member JOIN hosted USING (audience) WHERE user = ?";
        let mut rows: Vec<(u32, i64)> = self.record.look_up(query, &[&user])?;
        rows.retain(|row| now < row.1);
        let until = rows.iter().map(|row| row.1).min().unwrap_or(i64::MAX);
        let readable = Readable { repositories: Arc::new(rows.iter().map(|row| row.0).collect()), audiences, until };
        self.readable.insert(user, readable.clone());
        Ok(readable)
    }

    /// Replaces the readers of the repository in each row, until a time in Unix seconds.
    pub fn set_readers(&self, readers: &[(u32, Vec<String>, i64)]) -> Result<()> {
        if readers.is_empty() {
            return Ok(());
        }
        self.record.write(async |connection| {
            for (id, users, until) in readers {
                let audience = audience_of(connection, users).await?;
                let update = sql::query(
                    "UPDATE hosted SET audience = ?, trusted_until = ?
                     WHERE id = ? AND EXISTS (SELECT 1 FROM project WHERE id = project AND removed IS NULL)",
                );
                update.bind(audience).bind(until).bind(id).execute(&mut *connection).await?;
            }
            let tidy = "DELETE FROM audience_member WHERE audience IN (
                            SELECT id FROM audience WHERE NOT EXISTS (SELECT 1 FROM hosted WHERE audience = audience.id));
                        DELETE FROM audience WHERE NOT EXISTS (SELECT 1 FROM hosted WHERE audience = audience.id);
                        UPDATE generation SET audiences = audiences + 1";
            connection.run_script(tidy).await?;
            Ok(())
        })
    }
}

async fn audience_of(connection: &mut Connection, users: &[String]) -> Result<u32> {
    let users = serde_json::json!(BTreeSet::from_iter(users.iter().map(|user| user.to_ascii_lowercase()))).to_string();
    let hash = blake3::hash(users.as_bytes()).as_bytes().to_vec();
    let known = sql::query_scalar("SELECT id FROM audience WHERE hash = ?").bind(&hash);
    if let Some(id) = known.fetch_optional(&mut *connection).await? {
        return Ok(id);
    }
    let insert = sql::query_scalar("INSERT INTO audience (hash) VALUES (?) RETURNING id").bind(hash);
    let id: u32 = insert.fetch_one(&mut *connection).await?;
    let members = sql::query("INSERT INTO audience_member SELECT ?, value FROM {json_each|each_name}(?)");
    members.bind(id).bind(users).execute(connection).await?;
    Ok(id)
}

/// The pins of a removed project keep its last readers, whom no host will confirm again.
pub(crate) async fn keep_for_good(connection: &mut Connection, project: u32) -> Result<()> {
    let update = sql::query("UPDATE hosted SET trusted_until = ? WHERE project = ? AND trusted_until > ?");
    update.bind(i64::MAX).bind(project).bind(unix_now()).execute(connection).await?;
    Ok(())
}
