//! The hash and language of documents, from which a snapshot's id is made.

use parking_lot::Mutex;
use refscope_syntax::ReadAs;
use rustc_hash::FxHashMap;

use crate::database::{Database, id_list};
use crate::error::damaged;
use crate::{DocumentId, Result};

/// Enough for the next push to a very large project to read only what it changed.
const MOST_REMEMBERED: usize = 200_000;
const DOCUMENTS_PER_QUERY: usize = 8192;

pub(crate) type Hash = [u8; 32];
pub(crate) type IdentityMap = FxHashMap<DocumentId, (Hash, ReadAs)>;

/// Those that were read from the record last.
#[derive(Default)]
pub(crate) struct Identities(Mutex<IdentityMap>);

impl Identities {
    /// Calls `work` with a map that has each of `documents` that the record has.
    pub(crate) fn with<T>(
        &self,
        record: &Database,
        documents: impl Iterator<Item = DocumentId>,
        work: impl FnOnce(&IdentityMap) -> Result<T>,
    ) -> Result<T> {
        const QUERY: &str = "SELECT document.id, hash, language FROM json_each(?)
                             JOIN document ON document.id = value JOIN blob ON blob.id = blob";
        let (mut known, mut languages) = (self.0.lock(), FxHashMap::default());
        let mut missing: Vec<u32> = documents.filter(|document| !known.contains_key(document)).map(|id| id.0).collect();
        missing.sort_unstable();
        for batch in missing.chunks(DOCUMENTS_PER_QUERY) {
            for (id, hash, language) in record.look_up::<(u32, Vec<u8>, String)>(QUERY, &[&id_list(batch)])? {
                let language = *languages.entry(language).or_insert_with_key(|name| ReadAs::from_stored(name));
                known.insert(DocumentId(id), (hash[..].try_into().map_err(damaged)?, language));
            }
        }
        let outcome = work(&known);
        if known.len() > MOST_REMEMBERED {
            *known = IdentityMap::default();
        }
        outcome
    }
}
