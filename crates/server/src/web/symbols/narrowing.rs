//! The controls that keep a list of references or callers to some of its files.

use askama::Template;
use refscope_browse::{Narrowing, PlaceCounts, format};

use crate::http::{HttpRequest, Link, Url};
use crate::web::facets::FacetPanel;

const FILE_PARAMETERS: [&str; 3] = ["dir", "filter", "tests"];

#[derive(Template)]
#[template(path = "symbols/narrowing.html")]
pub(super) struct NarrowingForm<'a> {
    action: String,
    /// The parameters that the form has no field for.
    unseen: Vec<(&'a str, &'a str)>,
    narrowing: &'a Narrowing,
    any_directory: Url,
    /// To the whole list, if rows are left out.
    whole: Option<Link>,
}

impl<'a> NarrowingForm<'a> {
    /// `left_out` counts things that are called `noun`.
    pub(super) fn new(request: &'a HttpRequest, narrowing: &'a Narrowing, left_out: usize, noun: &str) -> Self {
        let first_page = request.url().without("start");
        let whole = FILE_PARAMETERS.into_iter().fold(first_page.clone(), Url::without);
        Self {
            action: format!("{}{}", request.urls.base_path(), request.address),
            unseen: request
                .params
                .iter()
                .filter(|pair| !matches!(pair.0, "filter" | "tests" | "start" | "pin"))
                .collect(),
            narrowing,
            any_directory: first_page.without("dir"),
            whole: (left_out > 0)
                .then(|| Link::new(format!("This leaves out {}.", format::count(left_out, noun)), whole)),
        }
    }
}

pub(super) fn facets(request: &HttpRequest, counts: &PlaceCounts) -> FacetPanel {
    let anywhere = ["start", "dir", "facets", "pin"].into_iter().fold(request.url(), Url::without);
    let mut panel = FacetPanel::default();
    for (label, facets) in [("Projects", &counts.projects), ("Directories", &counts.directories)] {
        panel.add(request, label, (facets, true), |directory| anywhere.clone().param("dir", directory));
    }
    panel
}
