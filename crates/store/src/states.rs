//! The states of the index, as the record holds them: which publications each has, and what its `at=` value is.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use crate::codec::{public_id, unpack_bitmap};
use crate::database::{id_list, unix_now, unpack_rows};
use crate::sql::{self, Connection};
use crate::{Result, Store};

/// A plain sum of short hashes could be steered to a chosen value. These are the sizes of LtHash16, which cannot.
const DIGEST_LANES: usize = 1024;

/// A hash of a set of publications that is updated one member at a time. It depends on no row id, time or order, so two
/// servers agree on it.
struct Digest(Vec<u16>);

/// A publication's id, its snapshot's public id, its revision and its commit.
type Entry = (u32, String, String, Option<String>);

fn lanes(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair))
}

impl Digest {
    fn combine(&mut self, (_, snapshot, revision, commit): &Entry, operation: fn(u16, u16) -> u16) {
        // A page shows its commit, so an `at=` value must go on meaning that commit after an amend.
        let entry = [snapshot, revision, commit.as_deref().unwrap_or_default()].join("\0");
        let mut hash = [0; DIGEST_LANES * 2];
        blake3::Hasher::new().update(entry.as_bytes()).finalize_xof().fill(&mut hash);
        self.0.iter_mut().zip(lanes(&hash)).for_each(|(sum, lane)| *sum = operation(*sum, lane));
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|lane| lane.to_le_bytes()).collect()
    }
}

async fn entries(connection: &mut Connection, publications: Vec<u32>) -> Result<Vec<Entry>> {
    let query = "SELECT publication.id, public_id, revision, commit_id FROM json_each(?)
                 JOIN publication ON publication.id = value JOIN snapshot ON snapshot.id = snapshot";
    sql::query_as(query).bind(id_list(publications)).fetch_all(connection).await
}

/// Begins a generation with the publications that were added and retired since the last, and makes its state live.
pub(crate) async fn begin_state(connection: &mut Connection) -> Result<()> {
    let next = sql::query_as("UPDATE generation SET number = number + 1 RETURNING number, digest");
    let (generation, stored): (i64, Option<Vec<u8>>) = next.fetch_one(&mut *connection).await?;
    let mut digest = Digest(stored.as_deref().map_or_else(|| vec![0; DIGEST_LANES], |bytes| lanes(bytes).collect()));
    let born = "UPDATE publication SET born = ? WHERE died IS NULL AND born IS NULL RETURNING id";
    let mut added = sql::query_scalar(born).bind(generation).fetch_all(&mut *connection).await?;
    if stored.is_none() {
        added = live_members(connection).await?;
    }
    let died = "UPDATE publication{ INDEXED BY publication_retiring|} SET died = ?
                WHERE died IS NULL AND retired >= 0 RETURNING id";
    let removed = sql::query_scalar(died).bind(generation).fetch_all(&mut *connection).await?;
    for (publications, operation) in [(added, u16::wrapping_add as fn(_, _) -> _), (removed, u16::wrapping_sub)] {
        entries(connection, publications).await?.iter().for_each(|entry| digest.combine(entry, operation));
    }
    let digest = digest.bytes();
    sql::query("UPDATE generation SET digest = ?").bind(&digest).execute(&mut *connection).await?;
    let retire = sql::query("UPDATE snapshot_set SET retired = ? WHERE retired IS NULL");
    retire.bind(unix_now()).execute(&mut *connection).await?;
    let insert = "INSERT INTO snapshot_set (id, publications, generation) VALUES (?, unhex(''), ?)
                  ON CONFLICT (id) DO UPDATE SET generation = excluded.generation, retired = NULL";
    let id = public_id(blake3::Hasher::new().update(&digest));
    sql::query(insert).bind(id).bind(generation).execute(connection).await?;
    Ok(())
}

async fn live_members(connection: &mut Connection) -> Result<Vec<u32>> {
    let query = "SELECT json_group_array(id) FROM publication{ INDEXED BY publication_by_life|} WHERE died IS NULL";
    unpack_rows(sql::query_scalar(query).fetch_one(connection).await?)
}

/// The id of the live state, once something has been published.
pub(crate) async fn live_state(connection: &mut Connection) -> Result<Option<String>> {
    sql::query_scalar("SELECT id FROM snapshot_set WHERE retired IS NULL").fetch_optional(connection).await
}

/// The publications of a state, if it is kept.
pub(crate) async fn members(connection: &mut Connection, state: &str) -> Result<Option<RoaringBitmap>> {
    let query = sql::query_as("SELECT generation, publications FROM snapshot_set WHERE id = ?").bind(state);
    let row: Option<(Option<i64>, Vec<u8>)> = query.fetch_optional(&mut *connection).await?;
    let Some((generation, listed)) = row else { return Ok(None) };
    let Some(generation) = generation else { return unpack_bitmap(&listed).map(Some) };
    let query = "SELECT json_group_array(id) FROM (SELECT id FROM publication WHERE died IS NULL AND born <= ?1
                 UNION ALL SELECT id FROM publication WHERE died > ?1 AND born <= ?1) AS members";
    let ids: Vec<u32> = unpack_rows(sql::query_scalar(query).bind(generation).fetch_one(connection).await?)?;
    Ok(Some(ids.into_iter().collect()))
}

/// The states from before there were generations, each with its publications.
pub(crate) async fn listed_states(connection: &mut Connection) -> Result<Vec<(String, RoaringBitmap)>> {
    let query = "SELECT id, publications FROM snapshot_set WHERE generation IS NULL ORDER BY rowid";
    let rows: Vec<(String, Vec<u8>)> = sql::query_as(query).fetch_all(connection).await?;
    rows.into_iter().map(|(id, listed)| Ok((id, unpack_bitmap(&listed)?))).collect()
}

impl Store {
    /// The kept states in which these projects differ, oldest first, each with when it was published in Unix seconds.
    pub fn states_of(&self, projects: &[&str], revision: &str) -> Result<Vec<(String, i64)>> {
        self.record.read(async |connection| {
            // For each publication, the last state in which it is the newest of them.
            let query = "WITH own AS (
                    SELECT publication.id, published, born, died, lead(born) OVER (ORDER BY publication.id) AS next
                    FROM {json_each|each_name}(?1) JOIN project ON name = value JOIN snapshot ON project = project.id
                    JOIN publication ON snapshot = snapshot.id WHERE revision = ?2)
                SELECT id, published, (SELECT id FROM snapshot_set WHERE generation >= born
                    AND generation < {min|least}(ifnull(died, ?3), ifnull(next, ?3)) ORDER BY generation DESC LIMIT 1)
                FROM own ORDER BY own.id";
            let query = sql::query_as(query).bind(serde_json::json!(projects).to_string()).bind(revision);
            let own: Vec<(u32, i64, Option<String>)> = query.bind(i64::MAX).fetch_all(&mut *connection).await?;
            let mut by_newest = BTreeMap::new();
            for (state, members) in listed_states(connection).await? {
                let newest = own.iter().rfind(|own| members.contains(own.0));
                by_newest.extend(newest.map(|&(id, published, _)| (id, (state, published))));
            }
            by_newest.extend(own.into_iter().filter_map(|(id, published, state)| Some((id, (state?, published)))));
            Ok(by_newest.into_values().collect())
        })
    }
}
