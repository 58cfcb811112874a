//! The links that narrow a search, and those that widen it again.

use refscope_browse::format;
use refscope_search::{Facet, Facets, Request};

use crate::http::{Link, Url};

const MOST_FACETS: usize = 15;

pub(super) struct FacetGroup {
    pub(super) label: &'static str,
    /// Each with its count of files.
    pub(super) entries: Vec<(Link, String)>,
    pub(super) left_out: usize,
}

pub(super) fn facets(facets: &Facets, fields: &Request, url_of: impl Fn(&Request) -> Url) -> Vec<FacetGroup> {
    type Narrow = fn(&mut Request, String);
    let groups: [(_, &[Facet], Narrow); 3] = [
        ("Projects", &facets.projects, |fields, name| fields.projects = vec![name]),
        ("Directories", &facets.directories, |fields, directory| fields.dir = directory),
        ("Languages", &facets.languages, |fields, language| fields.lang = language),
    ];
    let bound = if facets.is_exact { "" } else { "≤ " };
    let group = |(label, all, narrow): (_, &[Facet], Narrow)| {
        let entry = |facet: &Facet| {
            let mut narrowed = fields.clone();
            narrow(&mut narrowed, facet.value.clone());
            (Link::new(&facet.label, url_of(&narrowed)), format!("{bound}{}", format::number(facet.files)))
        };
        let entries = all.iter().take(MOST_FACETS).map(entry).collect();
        FacetGroup { label, entries, left_out: all.len().saturating_sub(MOST_FACETS) }
    };
    groups.into_iter().filter(|(label, all, _)| all.len() > usize::from(*label == "Projects")).map(group).collect()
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
