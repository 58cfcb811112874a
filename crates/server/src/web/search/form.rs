//! The classic form, with a field for each kind of search.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use askama::Template;
use refscope_search::Request;
use refscope_syntax::{Language, OPENGROK_TYPES};

use crate::http::Url;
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

/// A site with no more projects than this shows them all wherever one is chosen, and needs no filter.
pub(crate) const FEW_PROJECTS: usize = 16;

#[derive(Template)]
#[template(path = "search_form.html")]
pub(crate) struct SearchForm<'a> {
    urls: &'a Urls,
    fields: &'a Request,
    /// Those that are chosen, and a few to choose from.
    projects: BTreeSet<&'a str>,
    /// The home page with this search, if it lists projects that the form does not.
    picker: Option<Url>,
    /// How the results are ordered and laid out.
    layout: Vec<(&'a str, &'a str)>,
}

impl<'a> SearchForm<'a> {
    pub(crate) fn new(request: &'a HttpRequest, fields: &'a Request) -> Self {
        Self::offering(request, fields, request.visit.projects().take(FEW_PROJECTS).map(|own| &*own.project))
    }

    pub(crate) fn offering(
        request: &'a HttpRequest,
        fields: &'a Request,
        offered: impl Iterator<Item = &'a str>,
    ) -> Self {
        let chosen = fields.projects.iter().map(String::as_str).filter(|name| request.visit.project_of(name).is_some());
        let projects: BTreeSet<&str> = chosen.chain(offered).collect();
        let search = Self::parameters(request);
        let picker = request
            .visit
            .projects()
            .nth(projects.len())
            .map(|_| request.urls.route("/").params(search).fragment("find"));
        Self {
            urls: &request.urls,
            fields,
            projects,
            picker,
            layout: request.params.iter().filter(|pair| matches!(pair.0, "sort" | "context" | "lines" | "n")).collect(),
        }
    }

    /// The parameters that fill the form, as against those that say which projects or results are listed.
    pub(crate) fn parameters(request: &'a HttpRequest) -> impl Iterator<Item = (&'a str, &'a str)> {
        request.params.iter().filter(|pair| !matches!(pair.0, "find" | "section" | "start" | "at" | "rev"))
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
    fn types(&self) -> BTreeSet<String> {
        static OFFERED: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
            let opengroks: Vec<_> = OPENGROK_TYPES.iter().map(|row| Language::from_word(row.0)).collect();
            let own = Language::analysed().filter(|&own| !opengroks.contains(&Some(own)));
            OPENGROK_TYPES.iter().map(|row| row.0).chain(own.map(Language::name)).map(str::to_lowercase).collect()
        });
        let chosen = Some(self.fields.file_type.trim().to_lowercase()).filter(|name| !name.is_empty());
        OFFERED.iter().cloned().chain(chosen).collect()
    }

    fn is_chosen(&self, project: &str) -> bool {
        self.fields.projects.iter().any(|chosen| chosen == project)
    }
}
