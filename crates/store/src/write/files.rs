//! Gives each version of a project's file one row, which all the snapshots that hold it share.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::catalog::{Publication, stored_content};
use crate::database::{id_list, next_ids, unpack_rows};
use crate::sql::{self, Connection, row};
use crate::{Content, NewFile, Result};

type FileRow = (u32, String, i64, Option<u32>, Option<String>, Option<String>);

/// For each path, its versions in the new snapshots, each with its id once it has one.
type Versions<'a> = FxHashMap<&'a str, Vec<(&'a NewFile, Option<u32>)>>;

fn id_of<'v>(versions: &'v mut Versions, path: &str, size: u64, content: &Content) -> Option<&'v mut Option<u32>> {
    let version = versions.get_mut(path)?.iter_mut().find(|(file, _)| file.size == size && file.content == *content);
    version.map(|(_, id)| id)
}

/// The ids of each snapshot's files. The project's rows are read once for all of them, since pins wait meanwhile.
pub(super) async fn store_files(
    connection: &mut Connection,
    project: u32,
    snapshots: &[&[NewFile]],
    live: Option<&Publication>,
) -> Result<Vec<RoaringBitmap>> {
    let snapshots: Vec<_> = snapshots.iter().map(|files| split_by_novelty(files, live)).collect();
    let mut versions = Versions::default();
    for &file in snapshots.iter().flat_map(|(_, others)| others) {
        if id_of(&mut versions, &file.path, file.size, &file.content).is_none() {
            versions.entry(&file.path).or_insert_with(|| Vec::with_capacity(1)).push((file, None));
        }
    }
    if !versions.is_empty() {
        find_stored(connection, project, &mut versions).await?;
    }
    let count = versions.values().flatten().filter(|(_, id)| id.is_none()).count() as u32;
    let (first, mut new) = (next_ids(connection, "file", count).await?, Vec::new());
    let mut all_ids = Vec::new();
    for (mut ids, files) in snapshots {
        for file in files {
            let add = || {
                new.push(file);
                first + new.len() as u32 - 1
            };
            ids.extend(
                id_of(&mut versions, &file.path, file.size, &file.content).map(|id| *id.get_or_insert_with(add)),
            );
        }
        all_ids.push(ids);
    }
    insert(connection, project, &Vec::from_iter(new.into_iter().zip(first..))).await?;
    Ok(all_ids)
}

/// The ids of the files that `live` has as they are, and the other files. Both lists are in order of path.
fn split_by_novelty<'a>(files: &'a [NewFile], live: Option<&Publication>) -> (RoaringBitmap, Vec<&'a NewFile>) {
    let Some(Publication { snapshot, table, .. }) = live else { return (RoaringBitmap::new(), files.iter().collect()) };
    let table = table.rows();
    let paths = table.files.iter().map(|file| &file.path[snapshot.project.len() + 2..]);
    let mut old = paths.zip(table.files.iter().zip(&table.stored)).peekable();
    let (mut same, mut others) = (RoaringBitmap::new(), Vec::new());
    for file in files {
        while old.next_if(|(path, _)| *path < &*file.path).is_some() {}
        match old.next_if(|(path, (old, _))| *path == file.path && old.size == file.size && old.content == file.content)
        {
            Some((_, (_, stored))) => _ = same.insert(stored.id),
            None => others.push(file),
        }
    }
    (same, others)
}

async fn find_stored(connection: &mut Connection, project: u32, versions: &mut Versions<'_>) -> Result<()> {
    let documents = id_list(versions.values().flatten().filter_map(|(file, _)| Some(file.content.document()?.0)));
    let mut last = 0;
    loop {
        let query = sql::query_scalar(
            "SELECT json_group_array(json_array(id, path, size, document, link, skipped))
             FROM (SELECT * FROM file WHERE project = ? AND id > ?
                   AND (+document IS NULL OR +document IN (SELECT value FROM json_each(?))) ORDER BY id LIMIT 8192) AS page",
        );
        let rows: Vec<FileRow> =
            unpack_rows(query.bind(project).bind(last).bind(&documents).fetch_one(&mut *connection).await?)?;
        let Some(highest) = rows.iter().map(|row| row.0).max() else { return Ok(()) };
        last = highest;
        for (stored, path, size, document, link, skipped) in rows {
            if let Some(id) = id_of(versions, &path, size as u64, &stored_content(document, link, skipped)) {
                id.get_or_insert(stored);
            }
        }
    }
}

async fn insert(connection: &mut Connection, project: u32, files: &[(&NewFile, u32)]) -> Result<()> {
    let rows = files.iter().map(|(file, id)| {
        let (document, link, skipped) = match &file.content {
            Content::Document(document) => (Some(document.0), None, None),
            Content::Link(target) => (None, Some(&**target), None),
            Content::Skipped(reason) => (None, None, Some(&**reason)),
        };
        row![id, project, &file.path, file.size as i64, file.modified, document, link, skipped]
    });
    connection.insert(["INSERT INTO file (id, project, path, size, modified, document, link, skipped)", ""], rows).await
}
