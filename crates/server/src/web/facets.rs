//! The counts beside a list, each of which narrows it.

use askama::Template;
use refscope_browse::format;
use refscope_search::Facet;

use crate::http::{HttpRequest, Link, Url};

/// In each group, until `facets=all` asks for the rest.
const MOST_FACETS: usize = 15;

#[derive(Default, Template)]
#[template(path = "facets.html")]
pub(super) struct FacetPanel {
    groups: Vec<FacetGroup>,
}

struct FacetGroup {
    label: &'static str,
    /// Each with its count.
    entries: Vec<(Link, String)>,
    rest: Option<Link>,
}

impl FacetPanel {
    /// Adds a group, unless it is empty. Counts that are not exact are upper bounds.
    pub(super) fn add(
        &mut self,
        request: &HttpRequest,
        label: &'static str,
        (facets, is_exact): (&[Facet], bool),
        url_of: impl Fn(&str) -> Url,
    ) {
        let most = if request.params.get("facets") == Some("all") { usize::MAX } else { MOST_FACETS };
        let bound = if is_exact { "" } else { "≤ " };
        let entry = |facet: &Facet| {
            (Link::new(&facet.label, url_of(&facet.value)), format!("{bound}{}", format::number(facet.files)))
        };
        let rest = (facets.len() > most).then(|| {
            Link::new(
                format!("and {} more", format::number(facets.len() - most)),
                request.url().without("facets").param("facets", "all"),
            )
        });
        self.groups.extend((!facets.is_empty()).then(|| FacetGroup {
            label,
            entries: facets.iter().take(most).map(entry).collect(),
            rest,
        }));
    }
}
