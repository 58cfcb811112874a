//! Remembers what each file held, so that one that looks unchanged is not read again.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Writer;
use crate::codec::{pack, unpack};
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
}

/// The document that each stamp stands for.
pub type Stamps = FxHashMap<Stamp, DocumentId>;

impl Writer {
    /// The stamps saved under the name `source`, less those whose documents are not indexed.
    pub fn stamps(&self, source: &str) -> Result<Stamps> {
        let stored: Option<Vec<u8>> = self.derived.facts.run(async |connection| {
            let query = sqlx::query_scalar("SELECT zstd FROM stamps WHERE source = ?");
            Ok(query.bind(source).fetch_optional(connection).await?)
        })?;
        let stamps = self.derived.noting_damage(stored.as_deref().map(unpack).transpose())?;
        let mut stamps: Stamps = stamps.unwrap_or_default();
        stamps.retain(|_, document| self.indexed.contains(document.0));
        Ok(stamps)
    }

    /// Replaces the stamps of each source, in one transaction.
    pub fn save_stamps<'a>(&mut self, sources: impl IntoIterator<Item = (&'a str, &'a Stamps)>) -> Result<()> {
        // An id that never reached the record would be given out again.
        self.commit()?;
        self.derived.facts.write(async |connection| {
            for (source, stamps) in sources {
                let insert = sqlx::query("INSERT OR REPLACE INTO stamps VALUES (?, ?)");
                insert.bind(source).bind(pack(stamps)?).execute(&mut *connection).await?;
            }
            Ok(())
        })
    }
}
