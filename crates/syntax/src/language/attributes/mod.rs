//! What git's attributes say about paths: their encodings, and what GitHub's Linguist reads.

use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use globset::{Glob, GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;

use super::Language;
use crate::{Decoding, Text};

const LARGEST_FILE_BYTES: u64 = 1 << 20;

/// What is set for one path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathAttributes {
    /// `linguist-language`.
    pub language: Option<Language>,
    /// `linguist-generated`.
    pub is_generated: bool,
    /// `linguist-vendored`.
    pub is_vendored: bool,
    /// How to read the file on the disk.
    pub in_checkout: Decoding,
    /// How to read its blob, which git converts to UTF-8 if it has a `working-tree-encoding`.
    pub in_repository: Decoding,
}

/// What bears on the attributes in a checkout, beside the `.gitattributes` files of the tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckoutAttributes {
    /// Where it starts in the tree: empty, or with a final `/`.
    pub mount: String,
    /// Where the tree starts in it: empty, or with a final `/`.
    pub prefix: String,
    /// `core.ignoreCase`.
    pub ignores_case: bool,
    /// What `core.attributesFile` holds.
    pub global: Vec<u8>,
    /// The `.gitattributes` files above the tree, each after its directory in the checkout.
    pub above: Vec<(String, Vec<u8>)>,
    /// What `info/attributes` holds.
    pub info: Vec<u8>,
}

/// The attributes of one tree. Paths count from its root, with no leading `/`.
pub struct Attributes {
    /// By their mounts. The tree is in the first, if only in name.
    checkouts: FxHashMap<String, Checkout>,
    /// Most files only set line endings, and need not be consulted.
    is_telling: bool,
    languages: Overrides<Language>,
    encodings: Overrides<Decoding>,
}

/// Patterns from the settings, which unlike git's may have braces, and the value of each.
struct Overrides<T>(GlobSet, Vec<T>);

#[derive(Default)]
struct Checkout {
    prefix: String,
    case: Case,
    global: Search,
    /// The patterns of each file, by its directory in the checkout with the final `/`.
    files: FxHashMap<String, Search>,
    info: Search,
    info_text: String,
    /// The names of attributes, and the macros.
    names: MetadataCollection,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            checkouts: FxHashMap::from_iter([(String::new(), Checkout::default())]),
            is_telling: false,
            languages: Overrides(GlobSet::empty(), Vec::new()),
            encodings: Overrides(GlobSet::empty(), Vec::new()),
        }
    }
}

impl<T: Copy> Overrides<T> {
    fn new(rules: &[(String, T)]) -> Result<Self, String> {
        let globs = rules.iter().map(|(pattern, _)| glob(pattern)).collect::<Result<Vec<_>, _>>()?;
        Ok(Self(GlobSet::new(globs).map_err(|cause| cause.to_string())?, rules.iter().map(|rule| rule.1).collect()))
    }

    fn of(&self, path: &str) -> Option<T> {
        self.0.matches(path).pop().map(|rule| self.1[rule])
    }
}

impl Attributes {
    /// Whether the file at `path` is one to [`add`](Self::add).
    pub fn is_file(path: &str) -> bool {
        path.rsplit('/').next() == Some(".gitattributes")
    }

    /// Attributes in which each pattern decides the language, whatever the files say. The last that matches wins.
    pub fn with_languages(languages: &[(String, Language)]) -> Result<Self, String> {
        Ok(Self { languages: Overrides::new(languages)?, ..Self::default() })
    }

    /// Lets patterns decide the encoding in the same way.
    pub fn and_encodings(self, encodings: &[(String, Decoding)]) -> Result<Self, String> {
        Ok(Self { encodings: Overrides::new(encodings)?, ..self })
    }

    /// Starts a checkout, into which no attributes of the tree around it reach. It must come before its files.
    /// Says what cannot be followed.
    pub fn add_checkout(&mut self, new: &CheckoutAttributes) -> Vec<String> {
        let case = if new.ignores_case { Case::Fold } else { Case::Sensitive };
        let mut own = Checkout { prefix: new.prefix.clone(), case, ..Checkout::default() };
        let mut faults = Vec::new();
        let mut read = |name: &str, bytes: &[u8]| {
            let text = Text::decode(bytes).as_str().to_owned();
            faults.extend(unknown_values(&text).into_iter().map(|fault| format!("{name}, {fault}")));
            self.is_telling |= is_telling(&text);
            text
        };
        add_patterns(&mut own.global, &read("core.attributesFile", &new.global), &mut own.names, true);
        own.info_text = read("info/attributes", &new.info);
        add_patterns(&mut own.info, &own.info_text, &mut own.names, true);
        for (directory, bytes) in &new.above {
            own.add(directory, &read(&format!("the checkout's {directory}.gitattributes"), bytes));
        }
        self.checkouts.insert(new.mount.clone(), own);
        faults
    }

    /// Reads the `.gitattributes` at `path`, unless `size` is too large, and says what in it cannot be followed.
    pub fn add(&mut self, path: &str, size: u64, read: impl FnOnce() -> Option<Vec<u8>>) -> Vec<String> {
        if size > LARGEST_FILE_BYTES {
            return vec![format!("it is larger than {} MiB", LARGEST_FILE_BYTES >> 20)];
        }
        read().map(|bytes| self.add_text(path, Text::decode(&bytes).as_str())).unwrap_or_default()
    }

    fn add_text(&mut self, path: &str, text: &str) -> Vec<String> {
        let (mount, directory) = (self.mount_of(path), directories(path).next().unwrap_or_default());
        if let Some(checkout) = self.checkouts.get_mut(mount) {
            checkout.add(&format!("{}{}", checkout.prefix, &directory[mount.len()..]), text);
        }
        self.is_telling |= is_telling(text);
        unknown_values(text)
    }

    fn mount_of<'p>(&self, path: &'p str) -> &'p str {
        directories(path).find(|directory| self.checkouts.contains_key(*directory)).unwrap_or_default()
    }

    /// Whether nothing is declared for any path.
    pub fn is_empty(&self) -> bool {
        !self.is_telling && self.languages.1.is_empty() && self.encodings.1.is_empty()
    }

    /// A later line wins over an earlier one, a nearer file over one further up, and the settings over all.
    pub fn of(&self, path: &str) -> PathAttributes {
        let mut found = PathAttributes::default();
        if self.is_telling {
            let mount = self.mount_of(path);
            found = self.checkouts[mount].of(&path[mount.len()..]);
        }
        found.language = self.languages.of(path).or(found.language);
        // A notebook is often declared to be Python, for the sake of a code host's statistics.
        let is_notebook = path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("ipynb"))
            && found.language.is_none_or(|language| language != Language::TEXT && language.name() != "JSON");
        if let Some(decoding) = is_notebook.then_some(Decoding::NOTEBOOK).or_else(|| self.encodings.of(path)) {
            (found.in_checkout, found.in_repository) = (decoding, decoding);
        }
        found
    }
}

impl Checkout {
    fn add(&mut self, directory: &str, text: &str) {
        let patterns = self.files.entry(directory.to_owned()).or_default();
        add_patterns(patterns, text, &mut self.names, directory.is_empty());
        if directory.is_empty() {
            // The last definition of a macro counts, and that must be this one.
            self.info = Search::default();
            add_patterns(&mut self.info, &self.info_text, &mut self.names, true);
        }
    }

    fn of(&self, path: &str) -> PathAttributes {
        let (path, mut outcome) = (format!("{}{path}", self.prefix), Outcome::default());
        outcome.initialize(&self.names);
        let in_tree = directories(&path).filter_map(|own| Some((self.files.get(own)?, &path[own.len()..])));
        for (patterns, path) in [(&self.info, &*path)].into_iter().chain(in_tree).chain([(&self.global, &*path)]) {
            patterns.pattern_matching_relative_path(path.into(), self.case, Some(false), &mut outcome);
        }
        let state = |name| Some(outcome.iter().find(|found| found.assignment.name.as_str() == name)?.assignment.state);
        let is_set = |name| {
            state(name).is_some_and(|state| state.is_set() && state.as_bstr().is_none_or(|value| value != "false"))
        };
        let stored = state("encoding").and_then(encoding).unwrap_or_default();
        let converted = state("working-tree-encoding").and_then(encoding).map(Decoding::in_checkout_only);
        PathAttributes {
            language: state("linguist-language").and_then(language),
            is_generated: is_set("linguist-generated"),
            is_vendored: is_set("linguist-vendored"),
            in_checkout: converted.unwrap_or(stored),
            in_repository: if converted.is_some() { Decoding::default() } else { stored },
        }
    }
}

/// The directories that `path` lies in, innermost first, each with its final `/`. The last is empty.
fn directories(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

fn is_telling(text: &str) -> bool {
    text.contains("linguist-") || text.contains("encoding")
}

fn add_patterns(patterns: &mut Search, text: &str, names: &mut MetadataCollection, has_macros: bool) {
    // It can fail only to make a path relative to a root, and is given none.
    let _ = patterns.add_patterns_buffer(text.as_bytes(), ".gitattributes".into(), None, names, has_macros);
}

fn unknown_values(text: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for (_, assignments, line) in gix_attributes::parse(text.as_bytes()).flatten() {
        for own in assignments.flatten() {
            let kind = match own.name.as_str() {
                "linguist-language" if language(own.state).is_none() => "a language",
                "encoding" | "working-tree-encoding" if encoding(own.state).is_none() => "an encoding",
                _ => continue,
            };
            let fault = |word| format!("line {line}: `{word}` is not {kind} that Refscope knows");
            faults.extend(own.state.as_bstr().filter(|word| !word.is_empty()).map(fault));
        }
    }
    faults
}

fn encoding(state: StateRef) -> Option<Decoding> {
    Decoding::from_label(&state.as_bstr()?.to_string())
}

fn language(state: StateRef) -> Option<Language> {
    Language::from_word(&state.as_bstr()?.to_string()).filter(|&language| language != Language::BINARY)
}

/// A pattern without a slash matches at any depth, and one that ends in a slash matches all below that directory.
fn glob(pattern: &str) -> Result<Glob, String> {
    let pattern = &format!("{pattern}{}", if pattern.ends_with('/') { "**" } else { "" });
    let anchored = if pattern.contains('/') { pattern.trim_start_matches('/').into() } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(anchored.trim_start_matches("./")).literal_separator(true).build();
    glob.map_err(|cause| format!("bad pattern `{pattern}`: {}", cause.kind()))
}

#[cfg(test)]
mod tests;
