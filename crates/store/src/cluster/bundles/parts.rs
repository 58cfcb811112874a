//! Moves a bundle to and from the object store in parts, since it can be larger than the memory.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use super::Bundle;
use crate::Result;
use crate::cluster::Cluster;
use crate::error::damaged;

/// Stored bundles are cut by it, so it never changes.
const PART_BYTES: u64 = 32 << 20;

impl Bundle {
    fn keys(&self) -> impl Iterator<Item = String> {
        (0..(self.bytes as u64).div_ceil(PART_BYTES)).map(|part| format!("bundles/{}-{}.{part}", self.id, self.hash))
    }

    pub(super) fn send(&self, cluster: &Cluster, file: &Path) -> Result<()> {
        let file = File::open(file)?;
        self.keys().try_for_each(|key| {
            let mut part = Vec::new();
            (&file).take(PART_BYTES).read_to_end(&mut part)?;
            cluster.objects.put(&key, part)
        })
    }

    /// It is held to its hash.
    pub(super) fn receive(&self, cluster: &Cluster, mut destination: impl Write) -> Result<()> {
        let mut hasher = blake3::Hasher::new();
        for key in self.keys() {
            let part = cluster.objects.get(&key)?.ok_or_else(|| damaged(format!("the object {key} is missing")))?;
            hasher.update(&part);
            destination.write_all(&part)?;
        }
        let is_whole = hasher.finalize().to_hex().as_str() == self.hash;
        is_whole.then_some(()).ok_or_else(|| damaged(format!("the bundle {} does not match its hash", self.id)))
    }

    pub(super) fn delete(&self, cluster: &Cluster) -> Result<()> {
        self.keys().try_for_each(|key| cluster.objects.delete(&key))
    }
}
