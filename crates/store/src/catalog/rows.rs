//! Reads the rows of a snapshot's files.

use std::ops::Range;

use refscope_syntax::{Language, ReadAs};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::{FrameNumbers, stored_content};
use crate::database::{id_list, unpack_rows};
use crate::holdings::Home;
use crate::sql::{self, Connection};
use crate::{Error, File, FrameId, Result};

/// Rows cost several times more than the files made of them, so they are read in batches.
const FILES_PER_QUERY: usize = 8192;

type FileRow = (u32, String, i64, i64, Option<u32>, Option<String>, Option<String>, String, u32, u32, u32);

/// Where the record has a file and its content.
#[derive(Clone)]
pub(crate) struct StoredFile {
    pub(crate) id: u32,
    pub(crate) blob: u32,
    pub(crate) frames: Range<FrameId>,
}

pub(crate) struct Rows {
    /// In the byte order of their paths.
    pub(crate) files: Vec<File>,
    /// In the order of `files`.
    pub(crate) stored: Vec<StoredFile>,
    pub(crate) documents: RoaringBitmap,
}

impl Rows {
    /// Reads the files that have these ids, other than those that a `similar` table of the project has.
    pub(super) async fn load(
        connection: &mut Connection,
        (home, project, mut ids): (Home, &str, RoaringBitmap),
        similar: Option<&Self>,
        numbers: &FrameNumbers,
    ) -> Result<Self> {
        let mut rows: Vec<(File, StoredFile)> = Vec::with_capacity(ids.len() as usize);
        let known = similar.into_iter().flat_map(|table| table.files.iter().zip(&table.stored));
        let known = known.filter(|(_, stored)| ids.contains(stored.id));
        rows.extend(known.map(|(file, stored)| (file.clone(), stored.clone())));
        ids -= rows.iter().map(|(_, stored)| stored.id).collect::<RoaringBitmap>();
        let mut languages = FxHashMap::default();
        for batch in Vec::from_iter(ids).chunks(FILES_PER_QUERY) {
            let query = sql::query_scalar(
                "SELECT json_group_array(json_array(file.id, file.path, size, modified, document, link, skipped,
                        ifnull(language, ?), ifnull(blob, 0), ifnull(lines, 0), ifnull(text_frames, 0)))
                 FROM json_each(?) JOIN file ON file.id = value
                 LEFT JOIN document ON document.id = document LEFT JOIN blob ON blob.id = blob",
            );
            let query = query.bind(Language::BINARY.name()).bind(id_list(batch));
            let found: Vec<FileRow> = unpack_rows(query.fetch_one(&mut *connection).await?)?;
            if found.len() < batch.len() {
                return Err(Error::Damaged(format!("a file of {project} is missing")));
            }
            for (id, path, size, modified, document, link, skipped, language, blob, lines, frames) in found {
                let ReadAs { language, decoding, .. } =
                    *languages.entry(language).or_insert_with_key(|name| ReadAs::from_stored(name));
                let (path, content) = (format!("/{project}/{path}").into(), stored_content(document, link, skipped));
                let file = File { path, content, language, decoding, size: size as u64, lines, modified };
                let frames =
                    file.document().map_or(0..0, |document| numbers.assign((home, document), blob, decoding, frames));
                rows.push((file, StoredFile { id, blob, frames }));
            }
        }
        // The stable sort is quick on what is mostly in order.
        rows.sort_by(|left, right| left.0.path.cmp(&right.0.path));
        let documents = rows.iter().filter_map(|(file, _)| Some(file.document()?.0)).collect();
        let (files, stored) = rows.into_iter().unzip();
        Ok(Self { files, stored, documents })
    }
}
