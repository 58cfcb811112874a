//! Sums over files. A cluster keeps those of each snapshot, so that a node can list a project without reading it.

use serde::Deserialize;

use crate::codec::unpack_bitmap;
use crate::database::id_list;
use crate::sql::{self, Connection};
use crate::{Content, File, Result};

/// Sums over some files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// How many there are.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// Their lines.
    pub lines: u64,
    /// When the newest was changed, in Unix seconds.
    pub modified: i64,
    /// How many of them are listed but not kept.
    pub skipped: usize,
}

impl Totals {
    /// Sums over these files.
    pub fn of(files: &[File]) -> Self {
        Self {
            files: files.len(),
            bytes: files.iter().map(|file| file.size).sum(),
            lines: files.iter().map(|file| u64::from(file.lines)).sum(),
            modified: files.iter().map(|file| file.modified).max().unwrap_or_default(),
            skipped: files.iter().filter(|file| matches!(file.content, Content::Skipped(_))).count(),
        }
    }
}

/// Notes a snapshot's home and totals, if the catalogue is a cluster's.
pub(crate) async fn describe_snapshot(connection: &mut Connection, snapshot: u32) -> Result<()> {
    if !connection.is_postgres() {
        return Ok(());
    }
    let files = sql::query_scalar::<Vec<u8>>("SELECT files FROM snapshot WHERE id = ?").bind(snapshot);
    let files = unpack_bitmap(&files.fetch_one(&mut *connection).await?)?;
    let update = "UPDATE snapshot SET home = home_of(snapshot.project), totals = (
                      SELECT json_array(count(*), ifnull(sum(size), 0), ifnull(sum(lines), 0), ifnull(max(modified), 0), count(skipped))
                      FROM json_each(?) JOIN file ON file.id = value
                      LEFT JOIN document ON document.id = document LEFT JOIN blob ON blob.id = blob)
                  WHERE id = ?";
    sql::query(update).bind(id_list(files)).bind(snapshot).execute(connection).await.map(drop)
}
