//! Permalinks: making them, drawing what they keep, and leading from them to the present.
//!
//! A pin is a view and an [`address::Address`] in it. A list is drawn from the rows that the pin keeps; any other page
//! is the ordinary one with `at=`, so its links stay in the snapshot.

mod address;
mod api;
mod banner;
mod changes;
mod create;
mod follow;
mod lines;
mod list;
mod list_page;
mod markdown;
mod revision;
mod today;

use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::post;
use refscope_store::{Pin, PinnedList};

pub(crate) use address::pinnable;
pub(crate) use api::Api;
pub(crate) use banner::banner;
pub(crate) use revision::kept_revision;

use crate::params::Params;
use crate::urls::{Url, Urls};
use crate::{Error, Reader, Result, Route, respond};
use address::Address;

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::with("/api/v2/permalinks", post(api::create)),
        Route::get("/api/v2/permalink", api::describe),
        Route::with("/pin", post(create::from_form)),
        Route::under("/p", page),
        Route::get("/today", today::from_page),
    ]
}

/// `/p/ID`, and the pages below it.
fn page(reader: &Reader) -> Result<Response> {
    let rest = reader.path.trim_matches('/');
    let (id, part) = rest.split_once('/').unwrap_or((rest, ""));
    let opened = Opened::new(reader, id)?;
    match (part, &opened.list) {
        ("", None) => Ok(respond::redirect(opened.address.url(&opened.reader.urls).param("pin", &opened.pin.id))),
        ("", Some(list)) => list_page::rows(reader, &opened, list),
        ("changes", Some(list)) => list_page::changes(reader, &opened, list),
        ("today", _) => today::from_pin(&opened, reader.params.get("lines")),
        ("share", _) => create::share_page(&opened),
        ("markdown", _) => Ok(respond::bytes(respond::TEXT, markdown::of(&opened)?)),
        _ => Err(Error::not_found("A permalink has no such page.")),
    }
}

/// A pin, cut down to what one request may see of it.
struct Opened {
    pin: Pin,
    address: Address,
    list: Option<PinnedList>,
    /// The file, if it is pinned in an old revision.
    text: Option<Vec<u8>>,
    /// Reads the pinned page in the pinned view.
    reader: Reader,
}

impl Opened {
    fn new(asker: &Reader, id: &str) -> Result<Self> {
        // A link at the end of a sentence takes the punctuation with it.
        let id = id.trim_end_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        let unknown = || Error::not_found("There is no such permalink on this server.");
        let pin = asker.app.store.pin(&id)?.ok_or_else(unknown)?;
        let gone = || Error::new(StatusCode::GONE, "An administrator has removed what this permalink showed.");
        let at = pin.at.as_deref().ok_or_else(gone)?;
        let address = Address::parse(&pin.address)?;
        let mut list = asker.app.store.pinned_list(&id)?;
        // A search can name its revision within the query, and links must still keep to it.
        let revision = list.iter().flat_map(|list| &list.files).map(|file| file.revision.as_str()).next();
        let shown = address.clone().with("rev", revision.unwrap_or(address.get("rev"))).with("pin", &id);
        let reader = shown.open(asker, Some(at))?;
        let mut is_hidden = address.projects().any(|project| !reader.may_see(project));
        if let Some(list) = list.as_mut().filter(|list| !list.files.is_empty()) {
            list.files.retain(|file| reader.may_see(file.project()));
            is_hidden |= list.files.is_empty();
        }
        if is_hidden {
            return Err(unknown());
        }
        let text = if address.get("r").is_empty() { None } else { asker.app.store.pinned_text(&id)? };
        Ok(Self { pin, address, list, text, reader })
    }

    /// The short link, or with a `part` such as `/changes` a page below it.
    fn url(&self, part: &str) -> Url {
        short_url(&self.reader, &self.pin.id, part)
    }
}

fn short_url(reader: &Reader, id: &str, part: &str) -> Url {
    live_urls(reader).route(&format!("/p/{id}{part}"))
}

/// Links that carry no view and no revision.
fn live_urls(reader: &Reader) -> Urls {
    Urls::new(reader.app.base_path.clone(), &Params::default())
}

fn absolute(reader: &Reader, url: Url) -> String {
    format!("{}{url}", reader.origin())
}
