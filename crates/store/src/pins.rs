//! Permalinks: each keeps a set of snapshots from collection, and names a page of it.

use sqlx::SqliteConnection;

use crate::codec::{compress, decompress};
use crate::database::unix_now;
use crate::generation::purge_count;
use crate::{Error, PinnedList, Result, Store, View};

/// Crockford's base 32, which has no letters that look alike and nothing that chat programs take for markup.
const ID_DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 12;

/// A page that is to be pinned.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewPin<'a> {
    /// Without the base path and `at=`.
    pub address: &'a str,
    /// When the snapshots that it shows were published, in Unix seconds.
    pub published: i64,
    /// The user who asks, if there is a sign-in.
    pub creator: Option<&'a str>,
    /// Its rows, if it is a list.
    pub list: Option<&'a PinnedList>,
    /// The whole path and the bytes of the file that it shows, if no snapshot has them.
    pub text: Option<(&'a str, &'a [u8])>,
}

/// A permalink.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pin {
    /// Derived from what it shows.
    pub id: String,
    /// The id of its view, or `None` once it is forgotten.
    pub at: Option<String>,
    /// Without the base path and `at=`; empty once it is forgotten.
    pub address: String,
    /// When the snapshots that it shows were published, in Unix seconds.
    pub published: i64,
    /// Unix seconds.
    pub created: i64,
    /// The user who first asked for it.
    pub creator: Option<String>,
}

type PinRow = (String, Option<String>, String, i64, i64, Option<String>);

impl From<PinRow> for Pin {
    fn from((id, at, address, published, created, creator): PinRow) -> Self {
        Self { id, at, address, published, created, creator }
    }
}

impl Store {
    /// Pins a page of `view` and gives the pin's id, which is the same for the same page. The pin is on disk when
    /// this returns. It needs no [`Writer`](crate::Writer).
    pub fn add_pin(&self, view: &View, pin: NewPin) -> Result<String> {
        let json = pin.list.map(PinnedList::to_json).transpose()?;
        let id = pin_id(&[view.id().as_bytes(), pin.address.as_bytes(), json.as_deref().unwrap_or_default()]);
        let list = json.as_deref().map(compress).transpose()?;
        let text =
            pin.text.map(|(path, bytes)| compress(bytes).map(|zstd| (path, blake3::hash(bytes), zstd))).transpose()?;
        self.record.write(async |connection| {
            // The rows may quote a file that a purge has just cleared from the other pins.
            if purge_count(connection).await? != view.purges {
                return Err(Error::Purged);
            }
            sqlx::query(
                "INSERT INTO pin (id, snapshot_set, address, published, created, creator, list)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                 ON CONFLICT DO UPDATE SET snapshot_set = ?2, address = ?3, published = ?4, created = ?5,
                     creator = ?6, list = ?7, forgotten = NULL
                 WHERE forgotten IS NOT NULL",
            )
            .bind(&id)
            .bind(view.id())
            .bind(pin.address)
            .bind(pin.published)
            .bind(unix_now())
            .bind(pin.creator)
            .bind(&list)
            .execute(&mut *connection)
            .await?;
            if let Some((path, hash, zstd)) = &text {
                let insert = sqlx::query("INSERT OR IGNORE INTO pin_text VALUES (?, ?, ?, ?)");
                insert.bind(&id).bind(*path).bind(&hash.as_bytes()[..]).bind(zstd).execute(connection).await?;
            }
            Ok(())
        })?;
        Ok(id)
    }

    /// The pin with this id, even if it is forgotten.
    pub fn pin(&self, id: &str) -> Result<Option<Pin>> {
        self.record.run(async |connection| {
            let query = "SELECT id, snapshot_set, address, published, created, creator FROM pin WHERE id = ?";
            Ok(sqlx::query_as::<_, PinRow>(query).bind(id).fetch_optional(connection).await?.map(Pin::from))
        })
    }

    /// The pins that are not forgotten, oldest first.
    pub fn pins(&self) -> Result<Vec<Pin>> {
        self.record.run(async |connection| {
            let query = "SELECT id, snapshot_set, address, published, created, creator FROM pin
                         WHERE forgotten IS NULL ORDER BY created, rowid";
            Ok(sqlx::query_as::<_, PinRow>(query).fetch_all(connection).await?.into_iter().map(Pin::from).collect())
        })
    }

    /// The rows of a pin, if it is of a list.
    pub fn pinned_list(&self, id: &str) -> Result<Option<PinnedList>> {
        self.record.run(async |connection| stored_list(connection, id).await)
    }

    /// The bytes that a pin keeps itself, if any.
    pub fn pinned_text(&self, id: &str) -> Result<Option<Vec<u8>>> {
        self.record.run(async |connection| stored_text(connection, id).await)
    }

    /// Forgets pins, and rewrites the record so that nothing of their queries or rows stays in it. Their snapshots
    /// are left to collection.
    pub fn forget_pins(&self, ids: &[&str]) -> Result<()> {
        self.record.write(async |connection| {
            for id in ids {
                forget(connection, id).await?;
            }
            Ok(())
        })?;
        self.record.scrub()
    }
}

pub(crate) async fn stored_list(connection: &mut SqliteConnection, id: &str) -> Result<Option<PinnedList>> {
    let query = sqlx::query_scalar::<_, Vec<u8>>("SELECT list FROM pin WHERE id = ? AND list IS NOT NULL");
    query.bind(id).fetch_optional(connection).await?.as_deref().map(PinnedList::unpack).transpose()
}

pub(crate) async fn stored_text(connection: &mut SqliteConnection, id: &str) -> Result<Option<Vec<u8>>> {
    let query = sqlx::query_scalar::<_, Vec<u8>>("SELECT zstd FROM pin_text WHERE pin = ?");
    query.bind(id).fetch_optional(connection).await?.as_deref().map(decompress).transpose()
}

pub(crate) async fn forget(connection: &mut SqliteConnection, id: &str) -> Result<()> {
    sqlx::query("DELETE FROM pin_text WHERE pin = ?").bind(id).execute(&mut *connection).await?;
    let query = "UPDATE pin SET snapshot_set = NULL, address = '', creator = NULL, list = NULL, forgotten = ?
                 WHERE id = ? AND forgotten IS NULL";
    sqlx::query(query).bind(unix_now()).bind(id).execute(connection).await?;
    Ok(())
}

/// 60 bits of the hash of `parts`.
fn pin_id(parts: &[&[u8]]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    let hash = hasher.finalize();
    hash.as_bytes()[..ID_LENGTH].iter().map(|byte| char::from(ID_DIGITS[usize::from(byte % 32)])).collect()
}
