//! A search as it was asked for, before any parsing.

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

    /// Whether there is nothing to search for.
    pub fn is_empty(&self) -> bool {
        self.texts().next().is_none()
    }

    /// The start of the result page's title, such as `seek (full), Pool (definition)`.
    pub fn title(&self) -> String {
        self.texts().map(|(_, label, value)| format!("{value} ({label})")).collect::<Vec<_>>().join(", ")
    }
}
