//! The help page, and the description that adds the site to a browser's search engines.

use askama::Template;
use axum::response::Response;
use refscope_search::{EXAMPLES, Example, Sample};

use super::form::FIELDS;
use super::with_fields;
use crate::http::{HttpRequest, Result, Url, respond};
use crate::web::layout::Page;

#[derive(Template)]
#[template(path = "help.html")]
struct HelpPage {
    page: Page,
    sections: Vec<&'static [Example]>,
    sample: Sample,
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
        let mut request = example.request();
        request.set(example.field, &self.sample.reword(example));
        with_fields(self.page.urls.route("/search"), &request)
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let sections = EXAMPLES.chunk_by(|a, b| a.section == b.section).collect();
    respond::html(&HelpPage { page: Page::new(request, "help"), sections, sample: request.visit.sample()? })
}

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Description {
    origin: String,
    search: Url,
}

pub(crate) fn opensearch(request: &HttpRequest) -> Result<Response> {
    let projects = request.params.search().request.projects;
    let search = request.urls.route("/search").params(projects.iter().map(|name| ("project", name))).param("query", "");
    Ok(respond::bytes(
        "application/opensearchdescription+xml",
        Description { origin: request.caller.origin.clone(), search }.render()?,
    ))
}
