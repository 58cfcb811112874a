//! The help page, and the description that adds the site to a browser's search engines.

use askama::Template;
use axum::response::Response;
use refscope_search::{EXAMPLES, Example};

use super::form::FIELDS;
use super::with_request;
use crate::pages::Page;
use crate::urls::Url;
use crate::{Reader, Result, respond};

#[derive(Template)]
#[template(path = "help.html")]
struct HelpPage {
    page: Page,
    sections: Vec<&'static [Example]>,
}

impl HelpPage {
    /// Whether a section's examples go anywhere but plainly into the box.
    fn names_fields(&self, section: &[Example]) -> bool {
        section.iter().any(|example| example.field != "query" || !example.flags.is_empty())
    }

    fn place(&self, example: &Example) -> String {
        let label = match example.field {
            "query" => "The box",
            "type" => "Type",
            field => FIELDS.iter().find(|row| row.0 == field).map_or(field, |row| row.1),
        };
        [&[label], example.flags].concat().join(", ")
    }

    fn url(&self, example: &Example) -> Url {
        with_request(self.page.urls.route("/search"), &example.request())
    }
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let sections = EXAMPLES.chunk_by(|a, b| a.section == b.section).collect();
    respond::html(&HelpPage { page: Page::new(reader, "help"), sections })
}

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Description {
    origin: String,
    search: Url,
}

pub(super) fn opensearch(reader: &Reader) -> Result<Response> {
    let projects = super::request(&reader.params).projects;
    let search = reader.urls.route("/search").params(projects.iter().map(|name| ("project", name))).param("query", "");
    Ok(respond::bytes(
        "application/opensearchdescription+xml",
        Description { origin: reader.origin(), search }.render()?,
    ))
}
