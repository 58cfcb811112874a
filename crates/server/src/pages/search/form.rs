//! The classic form, with a field for each kind of search.

use askama::Template;
use refscope_search::Request;

use crate::Reader;
use crate::urls::Urls;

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
pub(in crate::pages) struct SearchForm<'a> {
    urls: &'a Urls,
    request: &'a Request,
    projects: Vec<&'a str>,
}

impl<'a> SearchForm<'a> {
    pub(in crate::pages) fn new(reader: &'a Reader, request: &'a Request) -> Self {
        Self { urls: &reader.urls, request, projects: reader.projects().map(|snapshot| &*snapshot.project).collect() }
    }

    fn fields(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static str, &str)> {
        let Request { full, defs, refs, path, hist, code, .. } = self.request;
        let values = [full, defs, refs, path, hist, code];
        FIELDS.into_iter().zip(values).map(|((name, label, example), value)| (name, label, example, value.as_str()))
    }

    fn is_chosen(&self, project: &str) -> bool {
        self.request.projects.iter().any(|chosen| chosen == project)
    }
}
