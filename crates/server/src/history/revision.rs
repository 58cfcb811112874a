//! `?r=` and `?a=true`: a file or directory as a commit has it, and its blame.

use askama::Template;
use axum::response::Response;
use refscope_store::{Content, Slot};
use refscope_vcs::{ChangeKind, Entry, EntryKind, ObjectId};

use super::Place;
use super::annotate::Annotation;
use crate::pages::source::{Notice, Origin, Source};
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::{Error, Reader, Result, format, respond, tree};

/// The largest file that is read from git for a page.
pub(super) const LARGEST_FILE_BYTES: u64 = 64 << 20;

/// Whether a request under `/xref` is for [`page`].
pub(crate) fn is_asked_for(reader: &Reader) -> bool {
    reader.params.commit().is_some() || (reader.params.flag("a") && !reader.path.ends_with('/'))
}

/// The file's bytes in the revision that `r=` names, or `None` without one.
pub(crate) fn bytes_at(reader: &Reader) -> Result<Option<Vec<u8>>> {
    reader.params.commit().map(|revision| Ok(commit_and_bytes(reader, revision)?.1)).transpose()
}

/// The commit that `revision` names, and the bytes that the reader's path has there.
pub(crate) fn commit_and_bytes(reader: &Reader, revision: &str) -> Result<(ObjectId, Vec<u8>)> {
    let place = Place::of(reader, &reader.path)?;
    let (commit, entry) = place.in_revision(revision)?;
    Ok((commit, place.bytes(&entry)?))
}

pub(crate) fn page(reader: &Reader) -> Result<Response> {
    let Some(revision) = reader.params.commit() else {
        let slot = reader.file(&reader.path)?;
        let place = Place::of(reader, &reader.path)?;
        let source = Source::new(&reader.view.file(slot).path, Origin::Index(slot));
        return show(&place, &place.tip, &place.path, &indexed_bytes(reader, slot)?.unwrap_or_default(), source);
    };
    let place = Place::of(reader, &reader.path)?;
    let (commit, entry) = place.in_revision(revision)?;
    if entry.kind == EntryKind::Directory {
        return directory(&place, &commit);
    }
    let (path, bytes) = (place.full(&place.path), place.bytes(&entry)?);
    let slot = reader.view.find(place.snapshot, &path);
    // Most links from OpenGrok name the latest revision, and deserve all that the index knows.
    let same = match slot {
        Some(slot) => (indexed_bytes(reader, slot)?.as_ref() == Some(&bytes)).then_some(slot),
        None => None,
    };
    let mut source = Source::new(&path, same.map_or(Origin::Bytes(&bytes), Origin::Index));
    let mut notice = notice(&place, &commit)?;
    if entry.path != place.path {
        notice.text += &format!(" The file was then {}.", place.full(&entry.path));
    }
    if entry.kind == EntryKind::Link {
        notice.text += " It is a symbolic link, and its target is shown.";
    }
    let current = if slot.is_some() { Some(path.clone()) } else { place.moved_since(&commit)? };
    match current {
        Some(current) => notice.links.push(Link::new("Current version", reader.urls.xref(&current))),
        None => notice.text += " The file is not in the current version.",
    }
    source.notices.push(notice);
    show(&place, &commit, &entry.path, &bytes, source)
}

pub(super) fn indexed_bytes(reader: &Reader, slot: Slot) -> Result<Option<Vec<u8>>> {
    let is_stored = matches!(reader.view.file(slot).content, Content::Document(_));
    Ok(is_stored.then(|| reader.view.bytes(slot)).transpose()?)
}

fn show(place: &Place, commit: &ObjectId, path: &str, bytes: &[u8], source: Source) -> Result<Response> {
    if !place.reader.params.flag("a") {
        return source.page(place.reader);
    }
    let annotation = Annotation::new(place, commit, path, bytes)?;
    Source { gutter: Some(&annotation.gutter(place)), ..source }.page(place.reader)
}

fn notice(place: &Place, id: &ObjectId) -> Result<Notice> {
    let commit = place.repository.commit(id)?;
    let text = format!("Revision {} of {}.", id.short(), format::date(commit.author.time));
    Ok(Notice { text, links: vec![Link::new("Commit", place.commit_url(id))] })
}

impl Place<'_> {
    /// This file or directory in a revision, under the name that it had then.
    pub(super) fn in_revision(&self, revision: &str) -> Result<(ObjectId, Entry)> {
        let commit = self.commit(Some(revision))?;
        if let Some(entry) = self.entry(&commit, &self.path)? {
            return Ok((commit, entry));
        }
        if !self.path.is_empty() {
            for change in self.file_log(&self.tip, usize::MAX)?.iter().flat_map(|commit| &commit.changes) {
                if let ChangeKind::Renamed(earlier) = &change.kind
                    && let Some(entry) =
                        self.entry(&commit, earlier)?.filter(|entry| entry.kind != EntryKind::Directory)
                {
                    return Ok((commit, entry));
                }
            }
        }
        Err(Error::not_found(format!("There is no {} in revision `{revision}`.", self.full(&self.path))))
    }

    pub(super) fn bytes(&self, entry: &Entry) -> Result<Vec<u8>> {
        let why = match entry.kind {
            EntryKind::Directory => "a directory, not a file".to_owned(),
            EntryKind::Submodule => format!("a submodule, at commit {} of another repository", entry.id.short()),
            _ if entry.size > LARGEST_FILE_BYTES => {
                format!("larger than the limit of {}", format::size(LARGEST_FILE_BYTES))
            }
            _ => return Ok(self.repository.blob(&entry.id)?),
        };
        Err(Error::not_found(format!("In that revision {} is {why}.", self.full(&entry.path))))
    }

    /// The path in the view of the file that was here in `commit`.
    fn moved_since(&self, commit: &ObjectId) -> Result<Option<String>> {
        let moved = self.renamed_between(commit, &self.tip)?;
        Ok(moved.filter(|path| self.reader.view.find(self.snapshot, path).is_some()))
    }

    /// What this file of `old` is called in `new`, as a path of the view, if it was renamed.
    pub(super) fn renamed_between(&self, old: &ObjectId, new: &ObjectId) -> Result<Option<String>> {
        let mut changes = self.repository.changes(old, new)?.into_iter();
        let rename = changes.find(|change| matches!(&change.kind, ChangeKind::Renamed(from) if *from == self.path));
        Ok(rename.map(|change| self.full(&change.path)))
    }
}

#[derive(Template)]
#[template(path = "history/directory.html")]
struct DirectoryPage {
    page: Page,
    header: PathHeader,
    notice: Notice,
    /// Each with its kind and size.
    rows: Vec<(&'static str, Link, String)>,
}

fn directory(place: &Place, commit: &ObjectId) -> Result<Response> {
    let (reader, path) = (place.reader, place.directory());
    if path != reader.path {
        return Ok(respond::redirect(reader.urls.xref(&path).params(reader.params.iter())));
    }
    let mut entries = place.repository.children(commit, &place.path)?;
    entries.retain(|entry| !place.hides(&entry.path, entry.kind == EntryKind::Directory));
    entries.sort_by_cached_key(|entry| (entry.kind != EntryKind::Directory, entry.path.to_lowercase()));
    let row = |entry: &Entry| {
        let (kind, slash, size) = match entry.kind {
            EntryKind::Directory => ("directory", "/", String::new()),
            EntryKind::Submodule => ("link", "", "submodule".to_owned()),
            EntryKind::Link => ("link", "", format::size(entry.size)),
            EntryKind::File => ("file", "", format::size(entry.size)),
        };
        let name = format!("{}{slash}", &entry.path[tree::parent(&entry.path).len()..]);
        (kind, Link::new(name, place.file_url(commit, &format!("{}{slash}", entry.path))), size)
    };
    let parent = (!place.path.is_empty()).then(|| Link::new("..", place.file_url(commit, tree::parent(&place.path))));
    let mut notice = notice(place, commit)?;
    notice.links.extend(reader.find(&path).map(|_| Link::new("Current version", reader.urls.xref(&path))));
    respond::html(&DirectoryPage {
        page: Page::new(reader, "directory").about(&path),
        header: PathHeader::new(reader, &path, Tab::Source),
        notice,
        rows: parent
            .map(|link| ("directory parent", link, String::new()))
            .into_iter()
            .chain(entries.iter().map(row))
            .collect(),
    })
}
