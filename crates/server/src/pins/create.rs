//! Makes a pin, and shows its link to a browser that runs no script.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use refscope_store::NewPin;

use super::address::{self, Address, Kind};
use super::{Opened, absolute, banner, list, markdown, revision, short_url};
use crate::pages::Page;
use crate::params::Params;
use crate::tree::Entry;
use crate::{Error, Reader, Result, respond};

const LONGEST_ADDRESS_BYTES: usize = 16 << 10;

/// Pins what `url` shows to `asker`, and gives the pin's id.
pub(super) fn pin(asker: &Reader, url: &str) -> Result<String> {
    let url = address::within_site(url, &asker.app.base_path);
    let (path, params, _) = address::split(url);
    if let Some(rest) = path.strip_prefix("/p/") {
        return Ok(Opened::new(asker, rest.split('/').next().unwrap_or_default())?.pin.id);
    }
    let mut address = Address::parse(url)?;
    if address.to_string().len() > LONGEST_ADDRESS_BYTES {
        return Err(Error::bad_request(format!("A pinned address has at most {LONGEST_ADDRESS_BYTES} bytes.")));
    }
    let reader = address.open(asker, params.get("at"))?;
    if reader.snapshots().next().is_none() {
        return Err(Error::not_found("Nothing is indexed, so there is nothing to pin."));
    }
    let mut text = None;
    match address.kind {
        Kind::Path if !address.get("r").is_empty() => text = Some(revision::read(&reader, &mut address)?),
        Kind::Path => settle_path(&reader, &mut address)?,
        Kind::Symbol => drop(reader.locate(reader.params.required("path")?)?),
        // A group can change or go, so the pin names its projects.
        Kind::Search | Kind::More => {
            let expanded = reader.url().without("group").to_string();
            address = Address::parse(address::within_site(&expanded, &reader.app.base_path))?;
        }
        Kind::Home | Kind::References => {}
    }
    let list = list::read(&reader, &address)?;
    let published = banner::published(&reader, &address);
    let text = text.as_deref().map(|text| (address.path.as_str(), text));
    let pin =
        NewPin { address: &address.to_string(), published, creator: reader.visitor.name(), list: list.as_ref(), text };
    Ok(reader.app.store.add_pin(&reader.view, pin)?)
}

/// Holds the path and the lines to what the view has.
fn settle_path(reader: &Reader, address: &mut Address) -> Result<()> {
    let file = match reader.locate(&address.path)? {
        Entry::File(slot) => reader.view.file(slot),
        Entry::Directory(directory) => {
            (address.path, address.fragment) = (directory.path, String::new());
            return Ok(());
        }
    };
    address.path = file.path.to_string();
    address.fit_lines(file.lines)
}

pub(super) async fn from_form(reader: Reader, body: String) -> Result<Response> {
    let answer = move |reader: &Reader| {
        let id = pin(reader, Params::parse(&body).required("url")?)?;
        Ok((StatusCode::SEE_OTHER, respond::redirect(short_url(reader, &id, "/share"))).into_response())
    };
    reader.run(answer).await
}

#[derive(Template)]
#[template(path = "pins/share.html")]
struct SharePage {
    page: Page,
    link: String,
    markdown: String,
}

pub(super) fn share_page(opened: &Opened) -> Result<Response> {
    let (link, markdown) = (absolute(&opened.reader, opened.url("")), markdown::of(opened)?);
    respond::html(&SharePage { page: Page::new(&opened.reader, "share"), link, markdown })
}
