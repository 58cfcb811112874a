//! What the record knows of who may read it: projects' `allow` lists, API tokens and sessions.
//!
//! The lists lie beside the content that they guard, so they hold whatever configuration a process was given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::codec::lines;
use crate::database::unix_now;
use crate::generation::next_generation;
use crate::sql::{self, Connection};
use crate::{Result, Store};

/// An API token, without its secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What its administrator calls it.
    pub name: String,
    /// The user that it acts as.
    pub user: String,
    /// The groups that it acts in.
    pub groups: Vec<String>,
    /// Unix seconds.
    pub created: i64,
    /// When it stops working, if ever.
    pub expires: Option<i64>,
    /// When it was revoked, if it was.
    pub revoked: Option<i64>,
}

impl Token {
    /// Whether its time is over.
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= unix_now())
    }
}

type TokenRow = (String, String, String, i64, Option<i64>, Option<i64>);

fn token((name, user, groups, created, expires, revoked): TokenRow) -> Token {
    Token { name, user, groups: lines(&groups), created, expires, revoked }
}

impl Store {
    /// Records who may see each of these projects, indexed or not. `None` is everyone. Rules hold no line break.
    /// The project of a [hosted](crate::Hosted) repository keeps its own list.
    pub fn set_allow_lists(&self, lists: &BTreeMap<String, Option<Vec<String>>>) -> Result<()> {
        let stored = self.restricted_projects()?;
        let changes: Vec<_> = lists.iter().filter(|(name, allow)| stored.get(*name) != allow.as_ref()).collect();
        if changes.is_empty() {
            return Ok(());
        }
        self.record.write(async |connection| {
            let names = Vec::from_iter(changes.iter().map(|change| change.0.as_str()));
            let hosted = crate::hosted::rows_of(connection, &names).await?;
            for (name, allow) in changes.into_iter().filter(|change| !hosted.contains_key(change.0)) {
                let known = sql::query("INSERT INTO project (name) VALUES (?) ON CONFLICT DO NOTHING");
                known.bind(name).execute(&mut *connection).await?;
                set_allow_list(connection, name, allow.as_deref()).await?;
            }
            next_generation(connection).await
        })
    }

    /// The projects that have an `allow` list, with its rules.
    pub fn restricted_projects(&self) -> Result<BTreeMap<String, Vec<String>>> {
        self.record.run(async |connection| {
            let query = sql::query_as("SELECT name, allow FROM project WHERE allow IS NOT NULL AND removed IS NULL");
            let rows: Vec<(String, String)> = query.fetch_all(connection).await?;
            Ok(rows.into_iter().map(|(name, allow)| (name, lines(&allow))).collect())
        })
    }

    /// The rules of one project, if it is among those.
    pub fn allow_list(&self, project: &str) -> Result<Option<Vec<String>>> {
        let query = "SELECT allow FROM project WHERE name = ? AND removed IS NULL AND allow IS NOT NULL";
        Ok(self.record.look_up::<(String,)>(query, &[project])?.pop().map(|(allow,)| lines(&allow)))
    }

    /// The directories that restricted projects were read from, removed ones included.
    pub fn restricted_directories(&self) -> Result<Vec<PathBuf>> {
        self.record.run(async |connection| {
            let query = sql::query_scalar(
                "SELECT DISTINCT source FROM project JOIN snapshot ON snapshot.project = project.id
                 JOIN publication ON publication.snapshot = snapshot.id WHERE allow IS NOT NULL AND source IS NOT NULL",
            );
            let sources: Vec<String> = query.fetch_all(connection).await?;
            Ok(sources.into_iter().map(PathBuf::from).collect())
        })
    }

    /// The configuration file that last put this data directory behind a sign-in, unless a later one took that away.
    pub fn guarded_by(&self) -> Result<Option<String>> {
        Ok(self.setting("guarded by")?.map(|path| String::from_utf8_lossy(&path).into_owned()))
    }

    /// Sets what [`Self::guarded_by`] answers.
    pub fn set_guarded_by(&self, configuration: Option<&str>) -> Result<()> {
        if self.guarded_by()?.as_deref() == configuration {
            return Ok(());
        }
        self.record.write(async |connection| match configuration {
            Some(path) => set_setting(connection, "guarded by", path.as_bytes()).await,
            None => connection.run_script("DELETE FROM setting WHERE name = 'guarded by'").await,
        })
    }

    /// Random bytes, made at the first call. They lie in the record, so its later copies have the same.
    pub fn secret(&self) -> Result<Vec<u8>> {
        if let Some(secret) = self.setting("secret")? {
            return Ok(secret);
        }
        self.record.write(async |connection| {
            // SQLite's generator is ChaCha20, seeded by the operating system. PostgreSQL's is OpenSSL's.
            let insert = "INSERT INTO setting
                          VALUES ('secret', {randomblob(32)|uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())})
                          ON CONFLICT (name) DO UPDATE SET value = setting.value RETURNING value";
            sql::query_scalar(insert).fetch_one(connection).await
        })
    }

    pub(crate) fn setting(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.record.look_up("SELECT value FROM setting WHERE name = ?", &[name])?.pop().map(|(value,)| value))
    }

    /// Records that the session with this id has ended, until `expires` in Unix seconds, when it would end anyway.
    ///
    /// It is a row of `setting`. A table would need a migration, which a copy on a read-only disk could not run.
    pub fn end_session(&self, id: &str, expires: i64) -> Result<()> {
        self.record.write(async |connection| {
            let expired = "DELETE FROM setting WHERE name > 'ended session/' AND name < 'ended session0'
                           AND (length(value), value) <= (length(?1), ?1)";
            sql::query(expired).bind(unix_now().to_string().into_bytes()).execute(&mut *connection).await?;
            set_setting(connection, &format!("ended session/{id}"), expires.to_string().as_bytes()).await
        })
    }

    /// Whether [`Self::end_session`] was called for this id.
    pub fn has_session_ended(&self, id: &str) -> Result<bool> {
        let query = "SELECT 1 FROM setting WHERE name = 'ended session/' || ?";
        Ok(!self.record.look_up::<(i64,)>(query, &[id])?.is_empty())
    }

    /// Keeps a token and the hash of its secret. Answers `false` if one of that name still works.
    pub fn add_token(&self, token: &Token, secret: &str) -> Result<bool> {
        self.record.write(async |connection| {
            let dead = sql::query("DELETE FROM token WHERE name = ? AND (revoked IS NOT NULL OR expires <= ?)");
            dead.bind(&token.name).bind(unix_now()).execute(&mut *connection).await?;
            let insert = sql::query(
                "INSERT INTO token (name, hash, user, groups, created, expires) VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO NOTHING",
            );
            let insert = insert.bind(&token.name).bind(hash(secret)).bind(&token.user).bind(token.groups.join("\n"));
            Ok(insert.bind(token.created).bind(token.expires).execute(connection).await?.rows_affected() == 1)
        })
    }

    /// The token that `secret` belongs to, even if it has expired or is revoked.
    pub fn token_with(&self, secret: &str) -> Result<Option<Token>> {
        Ok(self.token_in_use(secret)?.map(|found| found.token))
    }

    /// Every token, by name.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.record.run(async |connection| {
            let query = sql::query_as("SELECT name, user, groups, created, expires, revoked FROM token ORDER BY name");
            Ok(query.fetch_all(connection).await?.into_iter().map(token).collect())
        })
    }

    /// Stops a token from working. Answers `false` if none has that name.
    pub fn revoke_token(&self, name: &str) -> Result<bool> {
        self.record.write(async |connection| {
            let update = sql::query("UPDATE token SET revoked = ifnull(revoked, ?) WHERE name = ?");
            Ok(update.bind(unix_now()).bind(name).execute(connection).await?.rows_affected() == 1)
        })
    }
}

pub(crate) async fn set_setting(connection: &mut Connection, name: &str, value: &[u8]) -> Result<()> {
    let upsert =
        sql::query("INSERT INTO setting VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value");
    upsert.bind(name).bind(value).execute(connection).await.map(drop)
}

/// Says whether anything has changed, and so needs a new generation.
pub(crate) async fn set_allow_list(
    connection: &mut Connection,
    project: &str,
    allow: Option<&[String]>,
) -> Result<bool> {
    // Pins from before a renaming show the project under its old name, and follow its rules.
    let update = sql::query(
        "WITH own AS (SELECT id FROM project WHERE name = ?1 AND removed IS NULL)
         UPDATE project SET allow = ?2 WHERE allow IS DISTINCT FROM ?2
         AND id IN (SELECT id FROM own UNION SELECT project.id FROM own JOIN project ON successor = own.id)",
    );
    Ok(update.bind(project).bind(allow.map(|rules| rules.join("\n"))).execute(connection).await?.rows_affected() > 0)
}

/// A secret is 256 random bits, so a fast hash without salt is enough.
pub(crate) fn hash(secret: &str) -> Vec<u8> {
    blake3::hash(secret.as_bytes()).as_bytes().to_vec()
}
