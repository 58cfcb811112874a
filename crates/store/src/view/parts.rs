//! Reads a file's exact bytes a part at a time.

use super::View;
use crate::codec::{decompress_all, row_id};
use crate::error::damaged;
use crate::holdings::Home;
use crate::{Result, Slot};

const FRAMES_PER_PART: u32 = 16;

/// The parts of a file, in order. It keeps its view, and so the file, from being collected.
pub struct FileParts {
    view: View,
    owner: (Home, u32),
    blob: u32,
    hash: [u8; 32],
    next_frame: u32,
    bytes_left: u64,
}

impl View {
    /// As [`View::bytes`], in parts of a few hundred kilobytes.
    pub fn parts(&self, slot: Slot) -> Result<FileParts> {
        let (view, blob) = (Self { state: self.state.clone(), focus: self.focus.clone() }, self.stored(slot).blob);
        let owner = self.owner(slot).unwrap_or_default();
        let mut parts = FileParts { view, owner, blob, hash: blake3::hash(b"").into(), next_frame: 0, bytes_left: 0 };
        if self.file(slot).document().is_some() {
            let query = "SELECT hash FROM blob WHERE id = CAST(? AS BIGINT)";
            let stored: Option<(Vec<u8>,)> = self.state.record.look_up(query, &[&blob.to_string()])?.pop();
            let (hash,) = stored.ok_or_else(|| self.missing(row_id(blob, 0)))?;
            (parts.hash, parts.bytes_left) = (hash[..].try_into().map_err(damaged)?, self.file(slot).size);
        }
        Ok(parts)
    }
}

impl FileParts {
    /// The BLAKE3 hash of the whole file.
    pub fn hash(&self) -> [u8; 32] {
        self.hash
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let [first, end] = [0, FRAMES_PER_PART].map(|ahead| row_id(self.blob, self.next_frame + ahead));
        let part = decompress_all(&self.view.state.holdings.frames_in(self.owner, first..end)?)?;
        self.next_frame += FRAMES_PER_PART;
        if part.is_empty() { Err(self.view.missing(first)) } else { Ok(part) }
    }
}

impl Iterator for FileParts {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let part = (self.bytes_left > 0).then(|| self.read())?;
        self.bytes_left = part.as_ref().map_or(0, |part| self.bytes_left.saturating_sub(part.len() as u64));
        Some(part)
    }
}
