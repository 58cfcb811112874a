//! Git mirrors in a cluster. The object store has each one's objects as a chain of bundles, and the catalogue its refs.
//!
//! A bundle's row is written before its parts are, and deleted after them, so no object is ever left without a row.

mod copies;
mod parts;
mod upkeep;
mod upload;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use refscope_vcs::{ObjectId, Skeleton};
use rustc_hash::FxHashMap;

use super::Cluster;
use crate::codec::unpack;
use crate::database::Database;
use crate::holdings::Home;
use crate::{Cache, Error, Result, sql};

const BYTES_PER_TIP: usize = 100;

/// What a process remembers of the mirrors.
pub(super) struct Mirrors {
    /// By version.
    chains: Cache<i64, Arc<Chain>>,
    downloads: Mutex<FxHashMap<Home, Arc<copies::Download>>>,
}

impl Default for Mirrors {
    fn default() -> Self {
        let bytes_of = |chain: &Arc<Chain>| {
            chain.skeleton.bytes() + chain.bundles.iter().map(|own| own.tips.len() * BYTES_PER_TIP).sum::<usize>()
        };
        Self { chains: Cache::new(32, bytes_of), downloads: Mutex::default() }
    }
}

/// One version of a mirror.
struct Chain {
    version: i64,
    origin: String,
    skeleton: Skeleton,
    /// Oldest first.
    bundles: Vec<Bundle>,
}

struct Bundle {
    id: i64,
    hash: String,
    bytes: i64,
    tips: BTreeSet<ObjectId>,
}

/// The objects that lead to all that these bundles hold.
fn tips_of(bundles: &[Bundle]) -> BTreeSet<ObjectId> {
    bundles.iter().flat_map(|bundle| bundle.tips.iter().cloned()).collect()
}

fn from_git(cause: refscope_vcs::Error) -> Error {
    match cause {
        refscope_vcs::Error::Io(cause) => cause.into(),
        cause => Error::Repository(cause.to_string()),
    }
}

impl Cluster {
    /// A home's mirror as it is now.
    fn chain(&self, record: &Database, home: Home) -> Result<Option<Arc<Chain>>> {
        let query = "SELECT version FROM mirror WHERE home = CAST(? AS BIGINT)";
        let Some((version,)) = record.look_up(query, &[&home.to_string()])?.pop() else { return Ok(None) };
        if let Some(known) = self.mirrors.chains.get(&version) {
            return Ok(Some(known));
        }
        let chain = record.read(async |connection| {
            let mirror =
                sql::query_as::<(_, _, Vec<u8>)>("SELECT version, origin, skeleton FROM mirror WHERE home = ?");
            let Some((version, origin, skeleton)) = mirror.bind(home).fetch_optional(&mut *connection).await? else {
                return Ok(None);
            };
            let query = "SELECT id, hash, bytes, tips FROM bundle WHERE home = ? AND retired IS NULL ORDER BY id";
            let rows = sql::query_as::<(_, _, _, Vec<u8>)>(query).bind(home).fetch_all(connection).await?;
            let bundles =
                rows.into_iter().map(|(id, hash, bytes, tips)| Ok(Bundle { id, hash, bytes, tips: unpack(&tips)? }));
            let bundles = bundles.collect::<Result<_>>()?;
            Ok(Some(Arc::new(Chain { version, origin, skeleton: unpack(&skeleton)?, bundles })))
        })?;
        Ok(chain.inspect(|chain| self.mirrors.chains.insert(chain.version, chain.clone())))
    }
}
