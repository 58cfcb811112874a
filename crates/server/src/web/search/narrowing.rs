//! The links that narrow a search, and those that widen it again.

use refscope_search::{Facet, Facets, Request};

use crate::http::{HttpRequest, Link, Url};
use crate::web::facets::FacetPanel;

pub(super) fn facets(
    request: &HttpRequest,
    facets: &Facets,
    fields: &Request,
    url_of: impl Fn(&Request) -> Url,
) -> FacetPanel {
    let groups: [(_, &[Facet], _); 3] = [
        ("Projects", if facets.projects.len() > 1 { &facets.projects } else { &[] }, "project"),
        ("Directories", &facets.directories, "dir"),
        ("Languages", &facets.languages, "lang"),
    ];
    let mut panel = FacetPanel::default();
    for (label, all, field) in groups {
        panel.add(request, label, (all, facets.is_exact), |value| {
            let mut narrowed = fields.clone();
            match field {
                "project" => narrowed.projects = vec![value.to_owned()],
                _ => _ = narrowed.set(field, value),
            }
            url_of(&narrowed)
        });
    }
    panel
}

/// The filters in force, each linking to the search without it.
pub(super) fn filters(fields: &Request, has_other_projects: bool, url_of: impl Fn(&Request) -> Url) -> Vec<Link> {
    let projects = if has_other_projects { fields.projects.join(", ") } else { String::new() };
    [
        (&projects, Request { projects: Vec::new(), ..fields.clone() }),
        (&fields.dir, Request { dir: String::new(), ..fields.clone() }),
        (&fields.lang, Request { lang: String::new(), ..fields.clone() }),
    ]
    .into_iter()
    .filter(|(label, _)| !label.is_empty())
    .map(|(label, wider)| Link::new(label, url_of(&wider)))
    .collect()
}

/// Looser searches for the same words, to offer when nothing was found.
pub(super) fn other_searches(fields: &Request, url_of: impl Fn(&Request) -> Url) -> Vec<Link> {
    let text = [&fields.defs, &fields.refs, &fields.full].into_iter().find(|text| !text.is_empty());
    let mut links = Vec::new();
    if !fields.defs.is_empty() {
        let uses = Request { refs: fields.defs.clone(), defs: String::new(), ..fields.clone() };
        links.push(Link::new(format!("Search for uses of {}", fields.defs), url_of(&uses)));
    }
    if let Some(text) = text.map(|text| text.trim_matches('"')) {
        let anywhere = Request { code: text.to_owned(), ..Request::default() };
        links.push(Link::new(format!("Search for the text {text} anywhere, in any case"), url_of(&anywhere)));
    }
    links
}
