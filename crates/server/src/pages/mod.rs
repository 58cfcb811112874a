//! The HTML pages, and the JSON that their scripts read.

mod directory;
mod header;
mod home;
mod layout;
mod problem;
mod raw;
mod scripts;
pub(crate) mod search;
pub(crate) mod source;

pub(crate) use header::{PathHeader, Tab, shortcuts};
pub(crate) use layout::{Banner, Link, Page};
pub(crate) use problem::error_page;
pub(crate) use source::ColourCache;

use crate::Route;

pub(crate) fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::get("/", home::page),
        Route::under("/xref", source::xref),
        Route::under("/excerpt", source::excerpt::lines),
        Route::under("/raw", raw::as_text),
        Route::under("/download", raw::as_attachment),
        Route::under("/image", raw::as_image),
    ];
    routes.extend(search::routes());
    routes.extend(scripts::routes());
    routes
}
