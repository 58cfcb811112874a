//! Uploads what is new in a worker's mirror. The catalogue says what is there already, so any worker can go on.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use refscope_vcs::{ObjectId, Repository};
use tempfile::TempDir;

use super::upkeep::drop_mirrors;
use super::{Bundle, Chain, from_git, tips_of};
use crate::cluster::Cluster;
use crate::codec::pack;
use crate::database::{Database, id_list, unix_now};
use crate::holdings::Home;
use crate::repositories::is_mirror;
use crate::{Error, Hosted, Result, sql};

/// A new node fetches them one by one, and git looks through them all.
const MOST_BUNDLES: usize = 16;
/// A bundle that is not in its chain by then is taken for a dead worker's.
const LONGEST_UPLOAD_SECONDS: i64 = 6 * 3600;

/// How many bundles of these sizes stay as they are. Each that stays outweighs all after it, so a byte moves seldom.
fn count_to_keep(sizes: &[i64]) -> usize {
    if sizes.len() < MOST_BUNDLES {
        return sizes.len();
    }
    (0..MOST_BUNDLES / 2).take_while(|&index| sizes[index] > sizes[index + 1..].iter().sum()).count()
}

/// The commit and the source of each publication that a live state, a recent one or a pin has.
fn publications_of(record: &Database, home: Home) -> Result<Vec<(String, String)>> {
    let query = "SELECT DISTINCT commit_id, source FROM lineage(CAST(? AS BIGINT)) JOIN snapshot ON project = member
                 JOIN publication ON publication.snapshot = snapshot.id WHERE commit_id IS NOT NULL AND source IS NOT NULL";
    record.look_up(query, &[&home.to_string()])
}

impl Cluster {
    pub(crate) fn upload_mirror(&self, record: &Database, project: &str, directory: &Path) -> Result<()> {
        let query = "SELECT min(home_of(id)) FROM project WHERE name = ? AND removed IS NULL";
        let home = record.look_up::<(Option<Home>,)>(query, &[project])?.pop().and_then(|row| row.0);
        let home = home.ok_or_else(|| Error::UnknownProject(project.to_owned()))?;
        let stored = self.chain(record, home)?;
        let Some(mirror) = Repository::at(directory).filter(|found| found.is_bare() && is_mirror(directory)) else {
            // It may have been a mirror once.
            if stored.is_some() && !publications_of(record, home)?.iter().any(|own| is_mirror(own.1.as_ref())) {
                record.write(async |connection| drop_mirrors(connection, &[home]).await)?;
            }
            return Ok(());
        };
        let (directory, mirror) = (directory.canonicalize()?, mirror.for_indexing());
        let skeleton = mirror.skeleton().map_err(from_git)?;
        // Readers of one remote must not reach the commits of another. A host's repository is the same under any name.
        let remote = Hosted::id_of_mirror(&directory).map(|id| id.to_string()).or_else(|| mirror.mirrored_from());
        let origin = blake3::hash(format!("{remote:?} {}", skeleton.extent()).as_bytes()).to_hex().to_string();
        let base = stored.as_deref().filter(|chain| chain.origin == origin);
        if base.is_some_and(|chain| chain.skeleton == skeleton) {
            return Ok(());
        }

        let old = base.map_or(&[][..], |chain| &chain.bundles);
        let mut kept = &old[..count_to_keep(&Vec::from_iter(old.iter().map(|bundle| bundle.bytes)))];
        let (mut tips, mut old_copy) = (skeleton.tips(), None);
        if let Some(chain) = base.filter(|_| kept.len() < old.len()) {
            match self.stranded_commits(record, (home, chain), &mirror, &tips) {
                Ok(None) => {}
                Ok(Some((copy, commits))) => (old_copy, tips) = (Some(copy), &tips | &commits),
                Err(Error::Damaged(_)) => kept = &[],
                Err(failure) => return Err(failure),
            }
        }
        let (scratch, known) = (self.cache.scratch()?, tips_of(kept));
        let (tips, file) = (&tips - &known, scratch.path().join("bundle"));
        let lenders = Vec::from_iter([&*directory].into_iter().chain(old_copy.as_ref().map(TempDir::path)));
        let write = || {
            let source = skeleton.with_only(&tips).lay_out(scratch.path(), &lenders)?;
            // A new clone lacks what was pushed over. The bundle then repeats some objects, which does no harm.
            let known = source.present_among(&known)?;
            let has_news = !tips.is_empty() && source.reaches_beyond(&tips, &known)?;
            has_news.then(|| source.write_bundle(&file, &known)).transpose()
        };
        let new = write().map_err(from_git)?.map(|()| self.send_bundle(record, home, &file, tips)).transpose()?;

        record.write(async |connection| {
            let version = sql::query_scalar::<i64>("SELECT version FROM mirror WHERE home = ?").bind(home);
            let is_current = version.fetch_optional(&mut *connection).await? == stored.as_ref().map(|own| own.version);
            let retire = "UPDATE bundle SET retired = ?
                          WHERE home = ? AND retired IS NULL AND id NOT IN (SELECT value FROM json_each(?))";
            let retire = sql::query(retire).bind(unix_now()).bind(home).bind(id_list(kept.iter().map(|own| own.id)));
            retire.execute(&mut *connection).await?;
            let adopt = sql::query("UPDATE bundle SET retired = NULL WHERE id = ? AND retired > ?");
            let adopted = adopt.bind(new).bind(unix_now()).execute(&mut *connection).await?.rows_affected();
            if !is_current || adopted != u64::from(new.is_some()) {
                return Err(Error::NeedsRebuild);
            }
            let upsert =
                "INSERT INTO mirror (home, origin, skeleton, branch) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (home)
                          DO UPDATE SET version = excluded.version, origin = ?2, skeleton = ?3, branch = ?4";
            let upsert = sql::query(upsert).bind(home).bind(&origin).bind(pack(&skeleton)?).bind(skeleton.branch());
            upsert.execute(connection).await.map(drop)
        })
    }

    /// If some state is at a commit to which `tips` no longer lead: a copy of the chain, and the states' commits in it.
    fn stranded_commits(
        &self,
        record: &Database,
        (home, chain): (Home, &Chain),
        mirror: &Repository,
        tips: &BTreeSet<ObjectId>,
    ) -> Result<Option<(TempDir, BTreeSet<ObjectId>)>> {
        let commits =
            BTreeSet::from_iter(publications_of(record, home)?.iter().filter_map(|own| ObjectId::parse(&own.0)));
        let are_reached = || Ok(mirror.present_among(&commits)? == commits && !mirror.reaches_beyond(&commits, tips)?);
        if are_reached().map_err(from_git)? {
            return Ok(None);
        }
        // The worker's own mirror may lack them, or still have those that a purge has taken out of the chain.
        let copy = self.fetch(chain)?;
        let present = Repository::at(copy.path()).map(|own| own.for_indexing().present_among(&commits));
        Ok(Some((copy, present.transpose().map_err(from_git)?.unwrap_or_default())))
    }

    /// Gives its row, which is in no chain yet.
    fn send_bundle(&self, record: &Database, home: Home, file: &Path, tips: BTreeSet<ObjectId>) -> Result<i64> {
        let hash = blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_hex().to_string();
        let bytes = file.metadata()?.len() as i64;
        let insert = "INSERT INTO bundle (home, hash, bytes, tips, retired) VALUES (?, ?, ?, ?, ?) RETURNING id";
        let insert = sql::query_scalar(insert).bind(home).bind(&hash).bind(bytes).bind(pack(&tips)?);
        let insert = insert.bind(unix_now() + LONGEST_UPLOAD_SECONDS);
        let id = record.write(async |connection| insert.fetch_one(connection).await)?;
        Bundle { id, hash, bytes, tips }.send(self, file).map(|()| id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_leaves_the_large_bundles_alone() {
        let then_small = |first: &[i64]| [first, &[1; MOST_BUNDLES][first.len()..]].concat();
        assert_eq!(count_to_keep(&[1; MOST_BUNDLES - 1]), MOST_BUNDLES - 1);
        assert_eq!(count_to_keep(&then_small(&[5])), 0);
        assert_eq!(count_to_keep(&then_small(&[1000, 100, 5])), 2);
        assert_eq!(count_to_keep(&then_small(&[100, 1000])), 0);
        assert_eq!(count_to_keep(&Vec::from_iter((0..16).rev().map(|power| 1 << power))), MOST_BUNDLES / 2);
    }
}
