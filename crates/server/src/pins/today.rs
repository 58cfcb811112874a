//! "The same place today": leads from a page of an old view to the live one.

use axum::response::Response;
use refscope_store::{PinnedList, Slot};

use super::address::{self, Address, Kind};
use super::follow::{Place, Present, text_of};
use super::{Opened, live_urls, revision};
use crate::pages::Link;
use crate::tree::{self, Entry};
use crate::{Error, Reader, Result, respond};

/// `/today?at=…&url=…`, for a page that was reached from a pinned one. `lines` stands for the fragment.
pub(super) fn from_page(reader: &Reader) -> Result<Response> {
    let url = address::within_site(reader.params.required("url")?, &reader.app.base_path);
    let address = Address::parse(url)?.at_lines(reader.params.get("lines"));
    let then = address.open(reader, Some(reader.view.id()))?;
    Ok(redirect(reader, follow(&Present::new(&then, reader, None)?, &address)?))
}

/// `/p/ID/today`. `lines` replaces those that were pinned.
pub(super) fn from_pin(opened: &Opened, lines: Option<&str>) -> Result<Response> {
    let (then, address) = (&opened.reader, opened.address.clone().at_lines(lines));
    let present = Present::new(then, then, None)?;
    let followed = match (&opened.list, &opened.text) {
        (Some(list), _) => follow(&present, &lookup(&address, list)?)?,
        (None, Some(text)) => revision::follow(&present, &address, text)?,
        (None, None) => follow(&present, &address)?,
    };
    Ok(redirect(then, followed))
}

fn redirect(reader: &Reader, (address, has_changed): (Address, bool)) -> Response {
    respond::redirect(address.url(&live_urls(reader)).params(has_changed.then_some(("followed", "changed"))))
}

/// The address by which a pinned list is found in other views.
pub(super) fn lookup(address: &Address, list: &PinnedList) -> Result<Address> {
    if list.lookup.is_empty() {
        Ok(address.clone())
    } else {
        Ok(Address::parse(&list.lookup)?.with("context", address.get("context")))
    }
}

/// The address today, and whether the lines that it names have changed.
pub(super) fn follow(present: &Present, old: &Address) -> Result<(Address, bool)> {
    let mut address = old.clone().with("rev", present.now.revision());
    address.rename_projects(|name| present.project(name))?;
    let path = old.subject();
    if matches!(old.kind, Kind::Home | Kind::Search) || !old.get("r").is_empty() {
        return Ok((address, false));
    }
    let is_by_name = !old.get("name").is_empty();
    let slot = match present.then.find(path) {
        Some(Entry::File(slot)) => slot,
        _ if is_by_name => return Ok((address.about(&present.path(path)?), false)),
        _ => {
            present.then.locate(path)?;
            return Ok((address.about(&directory(present, old)?), false));
        }
    };
    let path_of = |slot: Slot| &*present.now.view.file(slot).path;
    let line = old.get("line").parse().ok().filter(|_| !is_by_name).map(|line: usize| line.saturating_sub(1)..line);
    let Some(range) = old.range().or(line) else {
        return match present.file(slot)? {
            Some(slot) => Ok((address.about(path_of(slot)), false)),
            None if is_by_name => Ok((address.about(&present.path(path)?), false)),
            None => Err(gone(present, old)?),
        };
    };
    let Some(place) = present.lines(slot, range.clone())? else { return Err(gone(present, old)?) };
    address = address.about(path_of(place.slot));
    if old.kind == Kind::Path {
        address.set_lines(place.found.numbers());
        return Ok((address, !place.found.is_same));
    }
    let column = column(present, slot, range.start, old.get("column").parse().unwrap_or(1), &place)?;
    let column = column.ok_or_else(|| Error::not_found(format!("That name has gone from its place in {path}.")))?;
    Ok((address.with("line", place.found.numbers().start()).with("column", column), false))
}

/// Where the name at a column of an old line stands in the line that it was followed to. Columns count from 1.
fn column(present: &Present, slot: Slot, line: usize, column: usize, place: &Place) -> Result<Option<usize>> {
    let words = |view, slot, line: usize| -> Result<Vec<(usize, String)>> {
        let text: Vec<char> = text_of(view, slot)?.as_str().lines().nth(line).unwrap_or_default().chars().collect();
        let is_in_name = |character: &char| character.is_alphanumeric() || *character == '_';
        let mut end = 1;
        let word = |run: &[char]| {
            end += run.len();
            (end - run.len(), String::from_iter(run))
        };
        Ok(text.chunk_by(|left, right| is_in_name(left) && is_in_name(right)).map(word).collect())
    };
    let mut before = words(&present.then.view, slot, line)?;
    before.retain(|word| word.0 <= column);
    let Some((_, name)) = before.pop() else { return Ok(None) };
    let earlier = before.iter().filter(|word| word.1 == name).count();
    let after = words(&present.now.view, place.slot, place.found.lines.start)?;
    Ok(after.into_iter().filter(|word| word.1 == name).take(earlier + 1).last().map(|word| word.0))
}

/// A directory that is gone is followed by way of its first files.
fn directory(present: &Present, old: &Address) -> Result<String> {
    const FILES_ASKED: usize = 5;
    let path = old.subject();
    let same = present.path(path)?;
    if present.now.find(&same).is_some() {
        return Ok(same);
    }
    if let Some(Entry::Directory(directory)) = present.then.find(path) {
        for slot in directory.slots.take(FILES_ASKED) {
            let rest = &present.then.view.file(slot).path[directory.path.len() - 1..];
            if let Some(moved) = present.file(slot)?.and_then(|new| present.now.view.file(new).path.strip_suffix(rest))
            {
                return Ok(format!("{moved}/"));
            }
        }
    }
    Err(gone(present, old)?)
}

pub(super) fn gone(present: &Present, old: &Address) -> Result<Error> {
    let path = old.subject();
    let same = present.path(path)?;
    let mut nearest = tree::parent(&same);
    while present.now.find(nearest).is_none() {
        nearest = tree::parent(nearest.trim_end_matches('/'));
    }
    let choices = vec![
        Link::new(format!("Browse {nearest} as it is today"), present.now.urls.xref(nearest)),
        Link::new("Go back to the snapshot", present.then.url()),
    ];
    Ok(Error { choices, ..Error::not_found(format!("{path} is gone, and nothing in its project today resembles it.")) })
}
