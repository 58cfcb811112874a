//! The classic form, with a field for each kind of search.

use askama::Template;
use refscope_search::Request;

use crate::http::{HttpRequest, Urls};

/// Each field's name, label and example.
pub(super) const FIELDS: [(&str, &str, &str); 6] = [
    ("full", "Full text", "open AND \"file handle\""),
    ("defs", "Definition", "parse*"),
    ("refs", "Symbol", "malloc"),
    ("path", "File path", "src -test"),
    ("hist", "History", "overflow"),
    ("code", "Exact text", "->next = NULL;"),
];

#[derive(Template)]
#[template(path = "search_form.html")]
pub(crate) struct SearchForm<'a> {
    urls: &'a Urls,
    fields: &'a Request,
    projects: Vec<&'a str>,
}

impl<'a> SearchForm<'a> {
    pub(crate) fn new(request: &'a HttpRequest, fields: &'a Request) -> Self {
        Self {
            urls: &request.urls,
            fields,
            projects: request.visit.projects().map(|snapshot| &*snapshot.project).collect(),
        }
    }

    fn inputs(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static str, &str)> {
        let Request { full, defs, refs, path, hist, code, .. } = self.fields;
        let values = [full, defs, refs, path, hist, code];
        FIELDS.into_iter().zip(values).map(|((name, label, example), value)| (name, label, example, value.as_str()))
    }

    fn is_chosen(&self, project: &str) -> bool {
        self.fields.projects.iter().any(|chosen| chosen == project)
    }
}
