//! Pins of `?r=`. No snapshot has a file as an old commit had it, so the pin keeps the text.

use axum::response::Response;
use refscope_syntax::Text;

use super::address::Address;
use super::follow::Present;
use super::{Opened, today};
use crate::pages::source::{Origin, Source};
use crate::tree::Entry;
use crate::{Error, Reader, Result, format, history};

const LARGEST_BYTES: usize = 16 << 20;

/// Reads the text from git, and gives `address` the whole id of its commit.
pub(super) fn read(reader: &Reader, address: &mut Address) -> Result<Vec<u8>> {
    let (commit, bytes) = history::commit_and_bytes(reader, address.get("r"))?;
    if bytes.len() > LARGEST_BYTES {
        let most = format::size(LARGEST_BYTES as u64);
        return Err(Error::bad_request(format!("A pin keeps at most {most} of an old revision.")));
    }
    let text = Text::decode(&bytes);
    if text.is_binary() {
        return Err(Error::bad_request("An old revision can be pinned only if it is text."));
    }
    *address = address.clone().with("r", commit);
    address.fit_lines(text.line_count())?;
    Ok(bytes)
}

/// The page of `/xref`, if its `pin` keeps the revision that it asks for.
pub(crate) fn kept_revision(reader: &Reader) -> Result<Option<Response>> {
    let (Some(id), Some(commit)) = (reader.params.get("pin"), reader.params.get("r")) else { return Ok(None) };
    let Opened { address, text, .. } = Opened::new(reader, id)?;
    let text = text.filter(|_| address.path == reader.path && address.get("r") == commit);
    text.map(|text| Source::new(&reader.path, Origin::Bytes(&text)).page(reader)).transpose()
}

/// As [`today::follow`], for lines of `text`.
pub(super) fn follow(present: &Present, old: &Address, text: &[u8]) -> Result<(Address, bool)> {
    let slot = match (present.now.find(&present.path(&old.path)?), present.then.find(&old.path)) {
        (Some(Entry::File(slot)), _) => Some(slot),
        (_, Some(Entry::File(slot))) => present.file(slot)?,
        _ => None,
    };
    let Some(slot) = slot else { return Err(today::gone(present, old)?) };
    let address = old.clone().with("r", "").with("rev", present.now.revision());
    let mut address = address.about(&present.now.view.file(slot).path);
    let Some(range) = old.range() else { return Ok((address, false)) };
    let (Ok(found) | Err(found)) =
        present.lines_in(slot, &super::lines::trimmed(Text::decode(text).as_str()), range)?;
    address.set_lines(found.numbers());
    Ok((address, !found.is_same))
}
