//! The two objects of a pack.
//!
//! Its *rows* are the same compressed frames and facts that SQLite would hold, end to end, then a postcard [`Contents`],
//! then that value's offset as eight little-endian bytes. Its *terms* are the files of a tantivy index, as a postcard list
//! of names and bytes. Each is named by its BLAKE3 hash.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tantivy::directory::RamDirectory;
use tantivy::{Directory, Index};

use crate::Result;
use crate::codec::{pack, unpack};
use crate::error::damaged;
use crate::holdings::StoredText;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    row: i64,
    /// 0 for facts.
    first_line: u32,
    offset: u64,
    length: u32,
}

/// Each list is in order of row.
#[derive(Default, Serialize, Deserialize)]
struct Contents {
    text: Vec<Entry>,
    facts: Vec<Entry>,
    /// The key of the terms, in which tantivy has put a random id. So no two packs share an object.
    twin: String,
}

#[derive(Default)]
pub(super) struct NewRows {
    bytes: Vec<u8>,
    contents: Contents,
}

impl NewRows {
    fn append(&mut self, row: i64, first_line: u32, value: &[u8]) -> Entry {
        let entry = Entry { row, first_line, offset: self.bytes.len() as u64, length: value.len() as u32 };
        self.bytes.extend_from_slice(value);
        entry
    }

    pub(super) fn add_frame(&mut self, row: i64, first_line: u32, zstd: &[u8]) {
        let entry = self.append(row, first_line, zstd);
        self.contents.text.push(entry);
    }

    pub(super) fn add_facts(&mut self, row: i64, zstd: &[u8]) {
        let entry = self.append(row, 0, zstd);
        self.contents.facts.push(entry);
    }

    pub(super) fn finish(self, terms_key: &str) -> Result<Vec<u8>> {
        let Self { mut bytes, mut contents } = self;
        for entries in [&mut contents.text, &mut contents.facts] {
            entries.sort_by_key(|entry| entry.row);
            // A blob that is read as two languages came twice.
            entries.dedup_by_key(|entry| entry.row);
        }
        contents.twin = terms_key.to_owned();
        let offset = bytes.len() as u64;
        bytes.append(&mut pack(&contents)?);
        bytes.extend(offset.to_le_bytes());
        Ok(bytes)
    }
}

/// An open file of rows.
pub(super) struct Rows {
    file: File,
    contents: Contents,
}

fn read_at(file: &File, bytes: Range<u64>) -> Result<Vec<u8>> {
    let mut value = vec![0; bytes.end.saturating_sub(bytes.start) as usize];
    file.read_exact_at(&mut value, bytes.start)?;
    Ok(value)
}

impl Rows {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let end = file.metadata()?.len().saturating_sub(8);
        let offset = u64::from_le_bytes(read_at(&file, end..end + 8)?[..].try_into().map_err(damaged)?);
        Ok(Self { contents: unpack(&read_at(&file, offset..end)?)?, file })
    }

    pub(super) fn weight(&self) -> usize {
        (self.contents.text.len() + self.contents.facts.len()) * size_of::<Entry>()
    }

    fn read(&self, entries: &[Entry], rows: Range<i64>) -> Result<Vec<StoredText>> {
        let rest = &entries[entries.partition_point(|entry| entry.row < rows.start)..];
        let value =
            |own: &Entry| Ok((own.first_line, read_at(&self.file, own.offset..own.offset + u64::from(own.length))?));
        rest.iter().take_while(|entry| entry.row < rows.end).map(value).collect()
    }

    pub(super) fn frames(&self, rows: Range<i64>) -> Result<Vec<StoredText>> {
        self.read(&self.contents.text, rows)
    }

    pub(super) fn facts(&self, row: i64) -> Result<Option<Vec<u8>>> {
        Ok(self.read(&self.contents.facts, row..row + 1)?.pop().map(|(_, zstd)| zstd))
    }
}

pub(super) fn bundle_terms(directory: &RamDirectory) -> Result<Vec<u8>> {
    let (names, mut files) = (Index::open(directory.clone())?.load_metas()?.list_segment_files(), Vec::new());
    // The list has every file that a segment could have.
    for name in names.into_iter().chain(["meta.json".into()]).filter(|name| directory.exists(name).unwrap_or(true)) {
        let bytes = directory.atomic_read(&name).map_err(damaged)?;
        files.push((serde_bytes::ByteBuf::from(bytes), name));
    }
    postcard::to_stdvec(&files).map_err(damaged)
}

pub(super) fn unbundle_terms(bundle: &[u8], index: &Path) -> Result<()> {
    for (bytes, name) in postcard::from_bytes::<Vec<(&[u8], &str)>>(bundle).map_err(damaged)? {
        let name = Path::new(name).file_name().ok_or_else(|| damaged("a pack has a file with no name"))?;
        write_durably(&index.join(name), bytes)?;
    }
    Ok(())
}

/// Otherwise a crash of the machine could leave a cached file that has its name and not its content.
pub(super) fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes)?;
    Ok(File::open(path)?.sync_data()?)
}
