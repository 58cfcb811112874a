//! Reads from the record which files a set of publications holds.

use refscope_syntax::Language;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use sqlx::SqliteConnection;

use crate::codec::{LAST_PART, decompress, row_id, unpack_bitmap};
use crate::database::{id_list, unpack_rows};
use crate::{Content, DocumentId, Error, File, Result, Slot, Snapshot};

/// Rows cost several times more than the files made of them, so they are read in batches.
const FILES_PER_QUERY: usize = 8192;

#[derive(Clone, Copy)]
pub(crate) struct StoredText {
    pub(crate) blob: u32,
    pub(crate) text_frames: u32,
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// By project, then revision.
    pub(crate) snapshots: Vec<Snapshot>,
    pub(crate) files: Vec<File>,
    pub(crate) documents: FxHashMap<DocumentId, StoredText>,
}

type PublicationRow = (String, String, String, Option<String>, Option<String>, i64, Vec<u8>, Option<String>);
type FileRow = (u32, String, i64, i64, Option<u32>, Option<String>, Option<String>, String, u32, u32, u32);

impl Catalog {
    pub(crate) async fn load(connection: &mut SqliteConnection, publications: &RoaringBitmap) -> Result<Self> {
        let rows: Vec<PublicationRow> = sqlx::query_as(
            "SELECT public_id, name, revision, commit_id, source, published, files, allow FROM publication
             JOIN snapshot ON snapshot.id = snapshot JOIN project ON project.id = project
             WHERE publication.id IN (SELECT value FROM json_each(?)) ORDER BY name, revision",
        )
        .bind(id_list(publications))
        .fetch_all(&mut *connection)
        .await?;
        let members = rows.iter().map(|row| unpack_bitmap(&row.6)).collect::<Result<Vec<_>>>()?;
        let mut catalog = Self::default();
        let files = catalog.load_files(connection, members.iter().flatten().collect()).await?;
        for ((id, project, revision, commit, source, published, _, allow), members) in rows.into_iter().zip(members) {
            let start = catalog.files.len();
            for member in members {
                let file = files.get(&member).ok_or_else(|| Error::Damaged(format!("file {member} is missing")))?;
                catalog.files.push(File { path: format!("/{project}/{}", file.path).into(), ..file.clone() });
            }
            catalog.files[start..].sort_unstable_by(|left, right| left.path.cmp(&right.path));
            let (slots, source) = (start as Slot..catalog.files.len() as Slot, source.map(Into::into));
            let allow = allow.as_deref().map(crate::codec::lines);
            catalog.snapshots.push(Snapshot { id, project, allow, revision, commit, source, published, slots });
        }
        catalog.files.shrink_to_fit();
        Ok(catalog)
    }

    async fn load_files(
        &mut self,
        connection: &mut SqliteConnection,
        ids: RoaringBitmap,
    ) -> Result<FxHashMap<u32, File>> {
        let mut files = FxHashMap::default();
        let mut languages = FxHashMap::default();
        for batch in Vec::from_iter(ids).chunks(FILES_PER_QUERY) {
            let query = sqlx::query_scalar(
                "SELECT json_group_array(json_array(file.id, file.path, size, modified, document, link, skipped,
                        ifnull(language, ?), ifnull(blob, 0), ifnull(lines, 0), ifnull(text_frames, 0)))
                 FROM json_each(?) JOIN file ON file.id = value
                 LEFT JOIN document ON document.id = document LEFT JOIN blob ON blob.id = blob",
            );
            let query = query.bind(Language::BINARY.name()).bind(id_list(batch));
            let rows: Vec<FileRow> = unpack_rows(query.fetch_one(&mut *connection).await?)?;
            for (id, path, size, modified, document, link, skipped, language, blob, lines, text_frames) in rows {
                self.documents.extend(document.map(|id| (DocumentId(id), StoredText { blob, text_frames })));
                let language = *languages.entry(language).or_insert_with_key(|name| stored_language(name));
                let content = stored_content(document, link, skipped);
                files.insert(id, File { path: path.into(), content, language, size: size as u64, lines, modified });
            }
        }
        Ok(files)
    }
}

/// A language that a later release drops still has text to show.
pub(crate) fn stored_language(name: &str) -> Language {
    Language::from_name(name).unwrap_or(Language::TEXT)
}

pub(crate) fn stored_content(document: Option<u32>, link: Option<String>, skipped: Option<String>) -> Content {
    match (document, link) {
        (Some(document), _) => Content::Document(DocumentId(document)),
        (None, Some(target)) => Content::Link(target.into()),
        (None, None) => Content::Skipped(skipped.unwrap_or_default().into()),
    }
}

/// The exact bytes of a blob.
pub(crate) async fn blob_bytes(connection: &mut SqliteConnection, blob: u32) -> Result<Vec<u8>> {
    let frames: Vec<Vec<u8>> = sqlx::query_scalar("SELECT zstd FROM frame WHERE id BETWEEN ? AND ? ORDER BY id")
        .bind(row_id(blob, 0))
        .bind(row_id(blob, LAST_PART))
        .fetch_all(connection)
        .await?;
    frames.iter().try_fold(Vec::new(), |mut bytes, frame| {
        bytes.append(&mut decompress(frame)?);
        Ok(bytes)
    })
}
