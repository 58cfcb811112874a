//! What `.gitattributes` files say about paths, in the attributes that GitHub's Linguist reads.

use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use globset::{Glob, GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;

use super::Language;
use crate::Text;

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
}

/// The attributes of one tree. Paths count from its root, with no leading `/`.
#[derive(Default)]
pub struct Attributes {
    /// The patterns of each file, by its directory with the final `/`.
    files: FxHashMap<String, Search>,
    /// The names of attributes, and the macros that the top file defines.
    names: MetadataCollection,
    /// Patterns from the settings, which unlike git's may have braces, and the language of each.
    overrides: (GlobSet, Vec<Language>),
}

impl Attributes {
    /// Whether the file at `path` is one to [`add`](Self::add).
    pub fn is_file(path: &str) -> bool {
        path.rsplit('/').next() == Some(".gitattributes")
    }

    /// Attributes in which each pattern decides the language, whatever the files say. The last that matches wins.
    pub fn with_languages(languages: &[(String, Language)]) -> Result<Self, String> {
        let globs = languages.iter().map(|(pattern, _)| glob(pattern)).collect::<Result<Vec<_>, _>>()?;
        let patterns = GlobSet::new(globs).map_err(|cause| cause.to_string())?;
        Ok(Self { overrides: (patterns, languages.iter().map(|rule| rule.1).collect()), ..Self::default() })
    }

    /// Reads the `.gitattributes` at `path`, unless `size` is too large, and says what in it cannot be followed.
    pub fn add(&mut self, path: &str, size: u64, read: impl FnOnce() -> Option<Vec<u8>>) -> Vec<String> {
        if size > LARGEST_FILE_BYTES {
            return vec![format!("it is larger than {} MiB", LARGEST_FILE_BYTES >> 20)];
        }
        read().map(|bytes| self.add_text(path, Text::decode(&bytes).as_str())).unwrap_or_default()
    }

    fn add_text(&mut self, path: &str, text: &str) -> Vec<String> {
        let (directory, mut faults) = (&path[..path.rfind('/').map_or(0, |slash| slash + 1)], Vec::new());
        // Most such files only set line endings. A lower one may use a macro of the top one, so it is always read.
        if directory.is_empty() && !text.contains("linguist-") {
            return faults;
        }
        for (_, assignments, line) in gix_attributes::parse(text.as_bytes()).flatten() {
            let values = assignments.flatten().filter(|own| own.name.as_str() == "linguist-language");
            let unknown = values.filter_map(|own| {
                own.state.as_bstr().filter(|_| language(own.state).is_none()).map(ToString::to_string)
            });
            faults.extend(unknown.map(|word| format!("line {line}: `{word}` is not a language that Refscope knows")));
        }
        let patterns = self.files.entry(directory.to_owned()).or_default();
        let added =
            patterns.add_patterns_buffer(text.as_bytes(), path.into(), None, &mut self.names, directory.is_empty());
        faults.extend(added.err().map(|cause| cause.to_string()));
        faults
    }

    /// Whether nothing is set for any path.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.overrides.1.is_empty()
    }

    /// A later line wins over an earlier one, and a nearer file over one further up.
    pub fn of(&self, path: &str) -> PathAttributes {
        if self.is_empty() {
            return PathAttributes::default();
        }
        let mut outcome = Outcome::default();
        outcome.initialize(&self.names);
        for start in path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]) {
            if let Some(patterns) = self.files.get(&path[..start]) {
                patterns.pattern_matching_relative_path(
                    path[start..].into(),
                    Case::Sensitive,
                    Some(false),
                    &mut outcome,
                );
            }
        }
        let state = |name| Some(outcome.iter().find(|found| found.assignment.name.as_str() == name)?.assignment.state);
        let is_set = |name| {
            state(name).is_some_and(|state| state.is_set() && state.as_bstr().is_none_or(|value| value != "false"))
        };
        let overridden = self.overrides.0.matches(path).pop().map(|rule| self.overrides.1[rule]);
        PathAttributes {
            language: overridden.or_else(|| language(state("linguist-language")?)),
            is_generated: is_set("linguist-generated"),
            is_vendored: is_set("linguist-vendored"),
        }
    }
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
mod tests {
    use super::*;

    fn language(attributes: &Attributes, path: &str) -> Option<&'static str> {
        attributes.of(path).language.map(Language::name)
    }

    #[test]
    fn the_later_and_the_nearer_win() {
        let mut attributes = Attributes::with_languages(&[("lib/old/".into(), Language::C)]).unwrap();
        attributes.add_text(".gitattributes", "*.x linguist-language=Python text\n/top.x linguist-language=Ruby\n");
        attributes
            .add_text("lib/.gitattributes", "*.x linguist-language=Unix-Assembly\n\"a b.x\" !linguist-language\n");
        for (path, expected) in [
            ("src/top.x", Some("Python")),
            ("top.x", Some("Ruby")),
            ("lib/deep/a.x", Some("Assembly")),
            ("lib/a b.x", None),
            ("lib/old/deep/a.x", Some("C")),
            ("a.y", None),
        ] {
            assert_eq!(language(&attributes, path), expected, "{path}");
        }
    }

    #[test]
    fn a_flag_can_be_set_and_unset() {
        let mut attributes = Attributes::default();
        let text = "ext/** linguist-vendored\next/ours/* -linguist-vendored\n*.pb.go linguist-generated=true\n\
                    hand.pb.go linguist-generated=false\n# *.c linguist-generated";
        assert!(attributes.add_text(".gitattributes", text).is_empty());
        let flags = |path| (attributes.of(path).is_vendored, attributes.of(path).is_generated);
        assert_eq!(flags("ext/a/b.pb.go"), (true, true));
        assert_eq!(flags("ext/ours/hand.pb.go"), (false, false));
        assert_eq!(flags("src/ext/a.c"), (false, false));
    }

    #[test]
    fn a_macro_of_the_top_file_is_followed_below_it() {
        let mut attributes = Attributes::default();
        attributes.add_text("lib/.gitattributes", "*.tpl template\n");
        attributes.add_text(".gitattributes", "[attr]template linguist-language=Go linguist-generated\n");
        assert_eq!((language(&attributes, "lib/a.tpl"), attributes.of("lib/a.tpl").is_generated), (Some("Go"), true));
    }

    #[test]
    fn it_is_read_as_windows_saves_it() {
        let text = "\u{feff}*.b linguist-language=Go\r\n";
        for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            let mut attributes = Attributes::default();
            assert!(attributes.add(".gitattributes", bytes.len() as u64, || Some(bytes)).is_empty());
            assert_eq!(language(&attributes, "x.b"), Some("Go"));
        }
    }

    #[test]
    fn a_bad_line_is_named_and_the_rest_is_followed() {
        let mut attributes = Attributes::default();
        let faults = attributes.add_text(".gitattributes", "*.a linguist-language=Klingon\n*.b linguist-language=Go");
        assert_eq!(faults, ["line 1: `Klingon` is not a language that Refscope knows"]);
        assert_eq!(language(&attributes, "x.b"), Some("Go"));
    }
}
