//! A search as it was asked for, before any parsing.

use crate::query::box_items::{Form, Item, Key, items};

/// The fields of the search form. An empty one is absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// The one search box.
    pub query: String,
    /// Words anywhere in the text.
    pub full: String,
    /// Names where they are defined.
    pub defs: String,
    /// Names in code.
    pub refs: String,
    /// Words of the path.
    pub path: String,
    /// Words in the file's commits.
    pub hist: String,
    /// OpenGrok's `type`.
    pub file_type: String,
    /// A substring or a regular expression.
    pub code: String,
    /// Whether `code` is a regular expression.
    pub regex: bool,
    /// Whether case matters in `code` and in the box.
    pub case: bool,
    /// The projects to search, or none for all.
    pub projects: Vec<String>,
    /// The branch or tag to search, instead of each project's default.
    pub rev: String,
    /// A directory to stay in, such as `/llvm/lib/`.
    pub dir: String,
    /// A language to keep to.
    pub lang: String,
}

impl Request {
    /// Takes a URL parameter in the browser's or the API's spelling. Returns whether `name` is a search field.
    pub fn set(&mut self, name: &str, value: &str) -> bool {
        let is_on = matches!(value.to_ascii_lowercase().as_str(), "true" | "on" | "yes" | "1");
        match name {
            "regex" => self.regex = is_on,
            "case" => self.case = is_on,
            "project" | "projects" => {
                let names = value.split(',').map(str::trim).filter(|name| !name.is_empty());
                self.projects.extend(names.map(str::to_owned));
            }
            _ => match self.field_mut(name) {
                // Clients send both spellings of a field, with one of them empty.
                Some(_) if value.is_empty() => {}
                Some(field) => value.clone_into(field),
                None => return false,
            },
        }
        true
    }

    pub(crate) fn field_mut(&mut self, name: &str) -> Option<&mut String> {
        Some(match name {
            "query" => &mut self.query,
            "full" | "q" => &mut self.full,
            "defs" | "def" => &mut self.defs,
            "refs" | "symbol" => &mut self.refs,
            "path" => &mut self.path,
            "hist" => &mut self.hist,
            "type" => &mut self.file_type,
            "code" => &mut self.code,
            "rev" => &mut self.rev,
            "dir" => &mut self.dir,
            "lang" => &mut self.lang,
            _ => return None,
        })
    }

    /// The name, label and value of each field that holds something to search for.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
        let fields = [
            ("query", "query", &self.query),
            ("full", "full", &self.full),
            ("defs", "definition", &self.defs),
            ("refs", "reference", &self.refs),
            ("path", "path", &self.path),
            ("hist", "history", &self.hist),
            ("type", "type", &self.file_type),
            ("code", "code", &self.code),
        ];
        // White space is text like any other to `code`.
        let is_given = |name, value: &str| !value.trim().is_empty() || (name == "code" && !value.is_empty());
        let given = fields.into_iter().filter(move |(name, _, value)| is_given(*name, value));
        given.map(|(name, label, value)| (name, label, value.as_str()))
    }

    /// The parameters of a link to this search.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let texts = self.texts().map(|(name, _, value)| (name, value));
        let flags = [("regex", self.regex), ("case", self.case)].into_iter().filter(|flag| flag.1);
        let projects = self.projects.iter().map(|project| ("project", project.as_str()));
        let scope = [("rev", self.rev.as_str()), ("dir", &self.dir), ("lang", &self.lang)];
        let pairs = texts.chain(flags.map(|(name, _)| (name, "true"))).chain(projects).chain(scope);
        pairs.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, value.to_owned())).collect()
    }

    /// The text of the box, if it stands alone and has no filter, so that it may be what some program printed.
    pub fn pasted_text(&self) -> Option<&str> {
        let items = items(&self.query);
        let is_filter =
            |item: &Item| item.term().is_some_and(|term| term.key.is_some()) && !item.may_be_code(&self.query);
        let is_delimited = matches!(&items[..], [only] if only.term().is_some_and(|term| term.form != Form::Bare));
        let is_alone = self.texts().all(|(name, ..)| name == "query");
        (is_alone && !is_delimited && !items.iter().any(is_filter)).then(|| self.query.trim())
    }

    /// Searches `revision`, even if the box names another.
    pub fn set_revision(&mut self, revision: &str) {
        revision.clone_into(&mut self.rev);
        for item in items(&self.query).iter().rev() {
            if item.term().is_some_and(|term| term.key == Some(Key::Revision) && term.value != revision) {
                self.query.replace_range(item.bytes.clone(), "");
            }
        }
    }

    /// The same search in every file: with no project, directory or path.
    pub fn everywhere(&self) -> Self {
        let mut wider = Self { projects: Vec::new(), dir: String::new(), path: String::new(), ..self.clone() };
        for item in items(&self.query).iter().rev() {
            if item.term().is_some_and(|term| matches!(term.key, Some(Key::Path | Key::Project)))
                && !item.may_be_code(&self.query)
            {
                wider.query.replace_range(item.bytes.clone(), "");
            }
        }
        wider.query = wider.query.trim().to_owned();
        wider
    }

    /// Replaces each value of `dir`, `path` and the box's `path:` for which `rewrite` gives another.
    pub fn rewrite_paths<E>(&mut self, mut rewrite: impl FnMut(&str) -> Result<Option<String>, E>) -> Result<(), E> {
        let is_path = |item: &Item| item.term().is_some_and(|term| term.key == Some(Key::Path));
        for (text, is_box) in [(&mut self.path, false), (&mut self.query, true)] {
            for item in items(text).iter().rev().filter(|item| !is_box || is_path(item)) {
                let Some(term) = item.term() else { continue };
                if let Some(new) = rewrite(&term.value)? {
                    let new = if new.contains(' ') && term.form == Form::Bare { format!("\"{new}\"") } else { new };
                    text.replace_range(term.value_start..term.value_start + term.value.len(), &new);
                }
            }
        }
        if !self.dir.is_empty()
            && let Some(new) = rewrite(&format!("/{}/", self.dir.trim_matches('/')))?
        {
            self.dir = new;
        }
        Ok(())
    }

    /// Whether there is nothing to search for.
    pub fn is_empty(&self) -> bool {
        self.texts().next().is_none()
    }

    /// The start of the result page's title, such as `seek (full), Pool (definition)`.
    pub fn title(&self) -> String {
        self.texts().map(|(_, label, value)| format!("{value} ({label})")).collect::<Vec<_>>().join(", ")
    }
}
