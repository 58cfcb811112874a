//! Moves a data directory into an empty cluster. Every row keeps its id, so pins, tokens and `at=` values stay as they are.
//!
//! Each step passes over what an earlier run has done. The states come last, so nothing shows until all is there.

use std::sync::{Arc, mpsc};

use parking_lot::Mutex;
use roaring::MultiOps;

use super::Cluster;
use super::packs::packs_of;
use super::tidy::{Tidying, held_documents};
use crate::catalog::describe_snapshot;
use crate::database::Database;
use crate::holdings::{Home, OnDisk};
use crate::sql::{self, Connection, Value};
use crate::{Error, Result, Store};

const ROWS_PER_STEP: usize = 20_000;
const SNAPSHOTS_PER_STEP: usize = 100;
/// A small project spends most of its time waiting for the services.
const THREADS_PER_CORE: usize = 3;
const MOST_THREADS: usize = 12;

/// In an order that meets their foreign keys, each with its columns.
const CONTENT: &[(&str, &str)] = &[
    ("project", "id, name, allow, removed, successor"),
    ("blob", "id, hash, lines, text_frames"),
    ("document", "id, blob, language"),
    ("file", "id, project, path, size, modified, document, link, skipped"),
    ("snapshot", "id, public_id, project, files"),
];
const REST: &[(&str, &str)] = &[
    ("publication", "id, snapshot, revision, commit_id, source, published, retired, born, died"),
    ("snapshot_set", "rowid, id, publications, retired, generation"),
    ("pin", "rowid, id, snapshot_set, address, published, created, creator, forgotten, list"),
    ("pin_part", "pin, name, path, hash, zstd"),
    ("pin_title", "id, pin, title"),
    ("pin_holder", "rowid, user, pin, titled, created"),
    ("purge", "hash, project, path, purged"),
    ("token", "id, name, hash, user, groups, created, expires, revoked, is_own, used"),
    ("account", "user, groups, confirmed"),
    ("audience", "id, hash"),
    ("audience_member", "audience, user"),
    ("hosted", "id, host, host_id, project, forge, details, audience, trusted_until"),
    ("setting", "name, value"),
    ("generation", "number, purges, scrubbed, digest, audiences"),
];

impl Cluster {
    /// `source` must not change meanwhile. `report` is told how many projects are done, of how many.
    pub(crate) fn import(
        self: &Arc<Self>,
        record: &Arc<Database>,
        source: &Store,
        analyse: crate::write::Analyser,
        report: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        // A source that has been indexed since would give other rows the same ids.
        let origin = format!(
            "{} {}",
            source.directory.display(),
            source.record.run(crate::states::live_state)?.unwrap_or_default()
        );
        if record.write(async |connection| begin(connection, &origin).await)? {
            return Ok(());
        }
        for &(table, columns) in CONTENT {
            // A project may name a later one as its successor, so they go together.
            let step = if table == "project" { usize::MAX >> 1 } else { ROWS_PER_STEP };
            while record
                .write(async |connection| copy_next(&source.record, connection, (table, columns), step).await)?
            {
            }
        }
        for snapshots in
            record.look_up::<(u32,)>("SELECT id FROM snapshot WHERE home IS NULL", &[])?.chunks(SNAPSHOTS_PER_STEP)
        {
            record.write(async |connection| {
                for &(snapshot,) in snapshots {
                    describe_snapshot(connection, snapshot).await?;
                }
                Ok(())
            })?;
        }
        let content = OnDisk { record: source.record.clone(), derived: source.derived(), segments: Arc::default() };
        let (tidying, index) = (Tidying { cluster: self, record, analyse }, self.search_index(record)?);
        let homes: Vec<(Home,)> = record.look_up("SELECT DISTINCT home FROM snapshot ORDER BY home", &[])?;
        let pack = |&(home,): &(Home,)| {
            let unpacked = record.read(async |connection| {
                let packed = packs_of(connection, home).await?.into_iter().map(|pack| pack.documents).union();
                Ok(held_documents(connection, home).await? - packed)
            })?;
            let packs = tidying.pack_again((&content, &source.record), (home, index), &unpacked, true)?;
            packs.iter().try_for_each(|pack| record.write(async |connection| pack.record(connection, None).await))
        };
        in_parallel(&homes, pack, |done| report(done, homes.len()))?;
        self.search.refresh(index)?;
        record.write(async |connection| {
            finish(&source.record, connection, &origin).await?;
            // As `Writer::recorded_source` has them, so that no project's next run counts as a change.
            for (name, place) in source.mirror_places() {
                let update =
                    "UPDATE publication SET source = ?1 || substr(source, length(?2)) WHERE starts_with(source, ?2)";
                sql::query(update).bind(name).bind(format!("{}/", place.display())).execute(&mut *connection).await?;
            }
            Ok(())
        })
    }
}

/// Stops at the first failure.
fn in_parallel<T: Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<()> + Sync,
    mut report: impl FnMut(usize),
) -> Result<()> {
    let threads = (std::thread::available_parallelism()?.get() * THREADS_PER_CORE).min(MOST_THREADS);
    let (rest, work) = (&Mutex::new(items.iter()), &work);
    let next = || rest.lock().next();
    std::thread::scope(|scope| {
        let (sender, outcomes) = mpsc::channel();
        for sender in vec![sender; threads] {
            scope.spawn(move || std::iter::from_fn(next).all(|item| sender.send(work(item)).is_ok()));
        }
        outcomes.into_iter().zip(1..).try_for_each(|(outcome, done)| outcome.map(|()| report(done)))
    })
}

/// Says whether it is done already.
async fn begin(connection: &mut Connection, origin: &str) -> Result<bool> {
    let marks = "SELECT name, value FROM setting WHERE name IN ('importing', 'imported')";
    let has_data =
        "SELECT EXISTS (SELECT 1 FROM snapshot) OR EXISTS (SELECT 1 FROM token) OR EXISTS (SELECT 1 FROM hosted)";
    match sql::query_as::<(String, Vec<u8>)>(marks).fetch_optional(&mut *connection).await? {
        Some((mark, from)) if from == origin.as_bytes() => Ok(mark == "imported"),
        None if !sql::query_scalar::<bool>(has_data).fetch_one(&mut *connection).await? => {
            connection.run_script("DELETE FROM job; DELETE FROM pack; DELETE FROM project").await?;
            sql::query("INSERT INTO setting VALUES ('importing', ?)").bind(origin.as_bytes()).execute(connection).await?;
            Ok(false)
        }
        _ => Err(Error::Setting(
            "this cluster holds other data, or the data directory has changed since its move began; give the cluster a new `name`".to_owned(),
        )),
    }
}

/// Copies the next rows of a table that has ids, and says whether there were any.
async fn copy_next(
    source: &Database,
    connection: &mut Connection,
    (table, columns): (&str, &str),
    count: usize,
) -> Result<bool> {
    let last = connection
        .run(&format!("SELECT ifnull(max(id), 0) FROM {table}"), Vec::new(), false)
        .await?
        .into_rows()
        .concat();
    copy(source, connection, (table, columns), (&format!("WHERE id > ? ORDER BY id LIMIT {count}"), last)).await
}

async fn copy(
    source: &Database,
    connection: &mut Connection,
    (table, columns): (&str, &str),
    (clauses, parameters): (&str, Vec<Value>),
) -> Result<bool> {
    let select = format!("SELECT {columns} FROM {table} {clauses}");
    let mut rows = source.run(async |source| Ok(source.run(&select, parameters, false).await?.into_rows()))?;
    // SQLite's nulls have no type.
    let types = "SELECT data_type::text FROM each_name(?) JOIN information_schema.columns ON column_name = value
                 WHERE table_schema = current_schema AND table_name = ? ORDER BY key";
    let names = serde_json::json!(Vec::from_iter(columns.split(", "))).to_string();
    let types: Vec<String> = sql::query_scalar(types).bind(names).bind(table).fetch_all(&mut *connection).await?;
    for (value, kind) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&types)) {
        match (&*value, &**kind) {
            (Value::Integer(None), "text") => *value = Value::Text(None),
            (Value::Integer(None), "bytea") => *value = Value::Bytes(None),
            _ => {}
        }
    }
    let has_rows = !rows.is_empty();
    connection.insert([&format!("INSERT INTO {table} ({columns})"), ""], rows).await.map(|()| has_rows)
}

async fn finish(source: &Database, connection: &mut Connection, origin: &str) -> Result<()> {
    // A node that is running must take the new generation for a later one.
    let earlier: i64 = sql::query_scalar("DELETE FROM generation RETURNING number").fetch_one(&mut *connection).await?;
    connection.run_script("DELETE FROM setting").await?;
    for &table in REST {
        copy(source, connection, table, ("", Vec::new())).await?;
    }
    sql::query("UPDATE generation SET number = greatest(number, ?) + 1")
        .bind(earlier)
        .execute(&mut *connection)
        .await?;
    for (table, columns) in CONTENT.iter().chain(REST) {
        // The ids of pins and of sets are text.
        let Some(counter @ ("id" | "rowid")) = columns.split(", ").next().filter(|_| *table != "pin_title") else {
            continue;
        };
        let advance = format!(
            "SELECT setval(pg_get_serial_sequence('{table}', '{counter}'), ifnull(max({counter}), 0) + 1) FROM {table}"
        );
        connection.run(&advance, Vec::new(), false).await?;
    }
    sql::query("INSERT INTO setting VALUES ('imported', ?)").bind(origin.as_bytes()).execute(connection).await?;
    Ok(())
}
