//! Permalinks: each keeps a set of snapshots from collection, and names a page of it.

use crate::codec::{compress, decompress};
use crate::database::unix_now;
use crate::generation::purge_count;
use crate::sql::{self, Connection};
use crate::{Error, PinnedList, Result, Store, View};

/// Crockford's base 32, which has no letters that look alike and nothing that chat programs take for markup.
const ID_DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 12;
/// The name of the part that [`NewPin::text`] becomes.
const TEXT_PART: &str = "";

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

/// Something that a pin keeps because no snapshot has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PinPart {
    /// What it is asked for by.
    pub name: String,
    /// The whole path of the file or directory that it tells of. A purge of that takes the pin.
    pub path: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl PinPart {
    /// A part with this name.
    pub fn new(name: &str, path: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), path: path.to_owned(), bytes }
    }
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
    /// What this link to the page is called, or nothing.
    pub title: String,
}

type PinRow = (String, Option<String>, String, i64, i64, Option<String>, String);

impl From<PinRow> for Pin {
    fn from((id, at, address, published, created, creator, title): PinRow) -> Self {
        Self { id, at, address, published, created, creator, title }
    }
}

impl Store {
    /// Pins a page of `view` and gives the pin's id, which is the same for the same page. The pin is on disk when
    /// this returns. It needs no [`Writer`](crate::Writer).
    pub fn add_pin(&self, view: &View, pin: NewPin) -> Result<String> {
        self.add_pin_with(view, pin, &[])
    }

    /// As [`Store::add_pin`], for a page that shows more than the snapshots have.
    pub fn add_pin_with(&self, view: &View, pin: NewPin, parts: &[PinPart]) -> Result<String> {
        let json = pin.list.map(PinnedList::to_json).transpose()?;
        let page = [view.id().as_bytes(), pin.address.as_bytes(), json.as_deref().unwrap_or_default()];
        let id = pin_id(page.into_iter().chain(parts.iter().map(|part| &part.bytes[..])));
        let list = json.as_deref().map(compress).transpose()?;
        let parts = parts.iter().map(|part| (&*part.name, &*part.path, &part.bytes[..]));
        let parts = parts.chain(pin.text.map(|(path, bytes)| (TEXT_PART, path, bytes)));
        let parts = parts.map(|(name, path, bytes)| Ok((name, path, blake3::hash(bytes), compress(bytes)?)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        self.record.write(async |connection| {
            // The rows may quote a file that a purge has just cleared from the other pins.
            if purge_count(connection).await? != view.purges() {
                return Err(Error::Purged);
            }
            sql::query(
                "INSERT INTO pin (id, snapshot_set, address, published, created, creator, list)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                 ON CONFLICT (id) DO UPDATE SET snapshot_set = ?2, address = ?3, published = ?4, created = ?5,
                     creator = ?6, list = ?7, forgotten = NULL
                 WHERE pin.forgotten IS NOT NULL",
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
            for (name, path, hash, zstd) in &parts {
                let insert = sql::query("INSERT INTO pin_part VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
                    .bind(&id)
                    .bind(*name);
                insert.bind(*path).bind(&hash.as_bytes()[..]).bind(zstd).execute(&mut *connection).await?;
            }
            let hold = sql::query("INSERT INTO pin_holder VALUES (?, ?, NULL, ?) ON CONFLICT DO NOTHING");
            hold.bind(pin.creator.unwrap_or_default()).bind(&id).bind(unix_now()).execute(connection).await?;
            Ok(())
        })?;
        Ok(id)
    }

    /// Makes another link to a pin, which shows it under `title`, and gives its id.
    pub fn title_pin(&self, id: &str, title: &str, user: Option<&str>) -> Result<String> {
        self.record.write(async |connection| {
            let page = page_id(connection, id).await?;
            let titled = pin_id([page.as_bytes(), title.as_bytes()]);
            let insert = "INSERT INTO pin_title SELECT ?1, id, ?3 FROM pin WHERE id = ?2 AND forgotten IS NULL
                          ON CONFLICT (id) DO UPDATE SET title = ?3";
            if sql::query(insert).bind(&titled).bind(&page).bind(title).execute(&mut *connection).await?.rows_affected()
                == 0
            {
                return Ok(page);
            }
            let hold = sql::query(
                "INSERT INTO pin_holder VALUES (?1, ?2, ?3, ?4) ON CONFLICT (user, pin) DO UPDATE SET titled = ?3",
            );
            hold.bind(user.unwrap_or_default()).bind(&page).bind(&titled).bind(unix_now()).execute(connection).await?;
            Ok(titled)
        })
    }

    /// The pin with this id, even if it is forgotten.
    pub fn pin(&self, id: &str) -> Result<Option<Pin>> {
        self.record.run(async |connection| {
            let query = "SELECT id, snapshot_set, address, published, created, creator, '' FROM pin WHERE id = ?1
                         UNION ALL SELECT ?1, iif(title IS NULL, NULL, snapshot_set), iif(title IS NULL, '', address),
                                          published, created, creator, ifnull(title, '')
                         FROM pin_title JOIN pin ON pin.id = pin_title.pin WHERE pin_title.id = ?1";
            Ok(sql::query_as::<PinRow>(query).bind(id).fetch_optional(connection).await?.map(Pin::from))
        })
    }

    /// The pins that are not forgotten, oldest first.
    pub fn pins(&self) -> Result<Vec<Pin>> {
        self.record.run(async |connection| {
            let query = "SELECT id, snapshot_set, address, published, created, creator, '' FROM pin
                         WHERE forgotten IS NULL ORDER BY created, rowid";
            Ok(sql::query_as::<PinRow>(query).fetch_all(connection).await?.into_iter().map(Pin::from).collect())
        })
    }

    /// `count` of the pins that a user asked for, after the newest `skip`. Each has the title and time that they gave it.
    pub fn pins_of(&self, user: Option<&str>, skip: u32, count: u32) -> Result<Vec<Pin>> {
        self.record.run(async |connection| {
            let query = "SELECT ifnull(titled, pin.id), snapshot_set, address, published, pin_holder.created, creator, ifnull(title, '')
                         FROM pin_holder JOIN pin ON pin.id = pin_holder.pin LEFT JOIN pin_title ON pin_title.id = titled
                         WHERE user = ? ORDER BY pin_holder.created DESC, pin_holder.rowid DESC LIMIT ? OFFSET ?";
            let query = sql::query_as::<PinRow>(query).bind(user.unwrap_or_default()).bind(count).bind(skip);
            Ok(query.fetch_all(connection).await?.into_iter().map(Pin::from).collect())
        })
    }

    /// The rows of a pin, if it is of a list.
    pub fn pinned_list(&self, id: &str) -> Result<Option<PinnedList>> {
        self.record.run(async |connection| {
            let page = page_id(connection, id).await?;
            stored_list(connection, &page).await
        })
    }

    /// The bytes that a pin keeps itself, if any.
    pub fn pinned_text(&self, id: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.pinned_parts(id, &[TEXT_PART])?.pop().map(|part| part.bytes))
    }

    /// The parts of a pin that have any of these names.
    pub fn pinned_parts(&self, id: &str, names: &[&str]) -> Result<Vec<PinPart>> {
        self.record.run(async |connection| {
            let page = page_id(connection, id).await?;
            stored_parts(connection, &page, Some(names)).await
        })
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

pub(crate) async fn stored_list(connection: &mut Connection, id: &str) -> Result<Option<PinnedList>> {
    let query = sql::query_scalar::<Vec<u8>>("SELECT list FROM pin WHERE id = ? AND list IS NOT NULL");
    query.bind(id).fetch_optional(connection).await?.as_deref().map(PinnedList::unpack).transpose()
}

/// The parts of these names, or all.
pub(crate) async fn stored_parts(
    connection: &mut Connection,
    id: &str,
    names: Option<&[&str]>,
) -> Result<Vec<PinPart>> {
    let query = "SELECT name, path, zstd FROM pin_part WHERE pin = ?1
                 AND (?2 IS NULL OR name IN (SELECT value FROM {json_each|each_name}(?2)))";
    let query = sql::query_as(query).bind(id).bind(names.map(|names| serde_json::json!(names).to_string()));
    let rows: Vec<(String, String, Vec<u8>)> = query.fetch_all(connection).await?;
    rows.into_iter().map(|(name, path, zstd)| Ok(PinPart { name, path, bytes: decompress(&zstd)? })).collect()
}

/// The id of the pin itself, for that of any link to it.
async fn page_id(connection: &mut Connection, id: &str) -> Result<String> {
    let query = sql::query_scalar("SELECT ifnull((SELECT pin FROM pin_title WHERE id = ?1), ?1)");
    query.bind(id).fetch_one(connection).await
}

/// Every link to the pin goes with it, since any of them shows its query.
pub(crate) async fn forget(connection: &mut Connection, id: &str) -> Result<()> {
    let id = &page_id(connection, id).await?;
    for statement in [
        "DELETE FROM pin_part WHERE pin = ?",
        "DELETE FROM pin_holder WHERE pin = ?",
        "UPDATE pin_title SET title = NULL WHERE pin = ?",
    ] {
        sql::query(statement).bind(id).execute(&mut *connection).await?;
    }
    let query = "UPDATE pin SET snapshot_set = NULL, address = '', creator = NULL, list = NULL, forgotten = ?
                 WHERE id = ? AND forgotten IS NULL";
    sql::query(query).bind(unix_now()).bind(id).execute(connection).await?;
    Ok(())
}

/// 60 bits of the hash of `parts`.
fn pin_id<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    let hash = hasher.finalize();
    hash.as_bytes()[..ID_LENGTH].iter().map(|byte| char::from(ID_DIGITS[usize::from(byte % 32)])).collect()
}
