//! Remembers what each file held, so that one that looks unchanged is not read again.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Writer;
use crate::codec::{pack, unpack};
use crate::sql;
use crate::{DocumentId, Result};

/// A digest of whatever shows that a file is unchanged: its path, and its metadata or git id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp([u8; 16]);

impl Stamp {
    /// Digests the evidence.
    pub fn of(evidence: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in evidence {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        let mut stamp = [0; 16];
        hasher.finalize_xof().fill(&mut stamp);
        Self(stamp)
    }

    /// Digests one more piece of evidence.
    pub fn and(self, evidence: &[u8]) -> Self {
        Self::of(&[&self.0, evidence])
    }

    /// Stands for both.
    pub fn with(self, other: Self) -> Self {
        self.and(&other.0)
    }
}

/// The document that each stamp stands for.
pub type Stamps = FxHashMap<Stamp, DocumentId>;

impl Writer {
    /// The stamps saved under the name `source`, less those whose documents are not indexed.
    pub fn stamps(&self, source: &str) -> Result<Stamps> {
        Ok(self.stamps_of(&[source])?.remove(0))
    }

    /// The stamps of several sources, in the order asked.
    pub fn stamps_of(&self, sources: &[&str]) -> Result<Vec<Stamps>> {
        let query = "SELECT zstd FROM {json_each|each_name}(?) LEFT JOIN stamps ON source = value ORDER BY key";
        let read = |(stored,): (Option<Vec<u8>>,)| {
            let mut stamps: Stamps = stored.as_deref().map(unpack).transpose()?.unwrap_or_default();
            stamps.retain(|_, document| self.destination.holds(*document));
            Ok(stamps)
        };
        let rows = self.destination.stamps().look_up(query, &[&serde_json::json!(sources).to_string()]);
        rows.and_then(|rows| rows.into_iter().map(read).collect()).map_err(|error| self.destination.note_damage(error))
    }

    /// Replaces the stamps of each source, in one transaction.
    pub fn save_stamps<'a>(&mut self, sources: impl IntoIterator<Item = (&'a str, &'a Stamps)>) -> Result<()> {
        // An id that never reached the record would be given out again.
        self.commit()?;
        let saved = self.destination.stamps().write(async |connection| {
            for (source, stamps) in sources {
                let insert = sql::query(
                    "INSERT INTO stamps VALUES (?, ?) ON CONFLICT (source) DO UPDATE SET zstd = excluded.zstd",
                );
                insert.bind(source).bind(pack(stamps)?).execute(&mut *connection).await?;
            }
            Ok(())
        });
        saved.map_err(|error| self.destination.note_damage(error))
    }
}
