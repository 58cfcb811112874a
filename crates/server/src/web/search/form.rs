//! The classic form, with a field for each kind of search.

use std::collections::BTreeSet;

use askama::Template;
use refscope_search::Request;
use refscope_syntax::{Language, OPENGROK_TYPES};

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
    /// How the results are ordered and laid out.
    layout: Vec<(&'a str, &'a str)>,
}

impl<'a> SearchForm<'a> {
    pub(crate) fn new(request: &'a HttpRequest, fields: &'a Request) -> Self {
        Self {
            urls: &request.urls,
            fields,
            projects: request.visit.projects().map(|snapshot| &*snapshot.project).collect(),
            layout: request.params.iter().filter(|pair| matches!(pair.0, "sort" | "context" | "lines" | "n")).collect(),
        }
    }

    fn inputs(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static str, &str)> {
        let Request { full, defs, refs, path, hist, code, .. } = self.fields;
        let values = [full, defs, refs, path, hist, code];
        FIELDS.into_iter().zip(values).map(|((name, label, example), value)| (name, label, example, value.as_str()))
    }

    /// What the search has beside the form's fields, which a refined one keeps.
    fn unseen(&self) -> impl Iterator<Item = (&str, &str)> {
        let Request { query, dir, lang, .. } = self.fields;
        [("query", &**query), ("dir", dir), ("lang", lang)]
            .into_iter()
            .filter(|pair| !pair.1.is_empty())
            .chain(self.layout.iter().copied())
    }

    /// OpenGrok's types, the analysed languages that those lack, and whatever other language is chosen.
    fn types(&self) -> Vec<String> {
        let own = Language::analysed()
            .filter(|&own| OPENGROK_TYPES.iter().all(|row| Language::from_word(row.0) != Some(own)));
        let mut names: Vec<&str> = OPENGROK_TYPES.iter().map(|row| row.0).chain(own.map(Language::name)).collect();
        names.push(self.fields.file_type.trim());
        let names: BTreeSet<_> = names.into_iter().filter(|name| !name.is_empty()).map(str::to_lowercase).collect();
        names.into_iter().collect()
    }

    fn is_chosen(&self, project: &str) -> bool {
        self.fields.projects.iter().any(|chosen| chosen == project)
    }
}
