//! What `.gitattributes` files say about paths, in the attributes that GitHub's Linguist reads.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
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

#[derive(Clone, Copy)]
enum Setting {
    Language(Option<Language>),
    Generated(bool),
    Vendored(bool),
}

/// Patterns, each with what it sets.
#[derive(Default)]
struct Rules {
    patterns: GlobSet,
    settings: Vec<Setting>,
}

/// The attributes of one tree. Paths count from its root, with no leading `/`.
#[derive(Default)]
pub struct Attributes {
    /// By directory, with its final `/`.
    files: FxHashMap<String, Rules>,
    overrides: Rules,
}

impl Attributes {
    /// Whether the file at `path` is one to [`add`](Self::add).
    pub fn is_file(path: &str) -> bool {
        path.rsplit('/').next() == Some(".gitattributes")
    }

    /// Attributes in which each pattern decides the language, whatever the files say. The last that matches wins.
    pub fn with_languages(languages: &[(String, Language)]) -> Result<Self, String> {
        let rule = |(pattern, language): &(String, Language)| {
            let directory_contents = if pattern.ends_with('/') { "**" } else { "" };
            Ok((glob(&format!("{pattern}{directory_contents}"))?, Setting::Language(Some(*language))))
        };
        let rules = languages.iter().map(rule).collect::<Result<_, String>>()?;
        Ok(Self { files: FxHashMap::default(), overrides: Rules::new(rules)? })
    }

    /// Reads the `.gitattributes` at `path`, unless `size` is too large, and says what in it cannot be followed.
    pub fn add(&mut self, path: &str, size: u64, read: impl FnOnce() -> Option<Vec<u8>>) -> Vec<String> {
        if size > LARGEST_FILE_BYTES {
            return vec![format!("it is larger than {} MiB", LARGEST_FILE_BYTES >> 20)];
        }
        read().map(|bytes| self.add_text(path, Text::decode(&bytes).as_str())).unwrap_or_default()
    }

    fn add_text(&mut self, path: &str, text: &str) -> Vec<String> {
        let (mut rules, mut faults) = (Vec::new(), Vec::new());
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            let quoted = line.strip_prefix('"').and_then(|line| line.split_once('"'));
            let Some((pattern, attributes)) = quoted.or_else(|| line.split_once([' ', '\t'])) else { continue };
            // git has no negative patterns here.
            if line.starts_with(['#', '!']) || line.starts_with("[attr]") {
                continue;
            }
            for setting in attributes.split_whitespace().filter_map(setting) {
                match setting.and_then(|setting| Ok((glob(pattern)?, setting))) {
                    Ok(rule) => rules.push(rule),
                    Err(fault) => faults.push(format!("line {number}: {fault}")),
                }
            }
        }
        match Rules::new(rules) {
            Ok(rules) if rules.settings.is_empty() => {}
            Ok(rules) => {
                drop(self.files.insert(path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned(), rules))
            }
            Err(fault) => faults.push(fault),
        }
        faults
    }

    /// Whether nothing is set for any path.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.overrides.settings.is_empty()
    }

    /// A later line wins over an earlier one, and a nearer file over one further up.
    pub fn of(&self, path: &str) -> PathAttributes {
        let mut attributes = PathAttributes::default();
        if self.is_empty() {
            return attributes;
        }
        for start in std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1)) {
            self.files.get(&path[..start]).into_iter().for_each(|rules| rules.apply(&path[start..], &mut attributes));
        }
        self.overrides.apply(path, &mut attributes);
        attributes
    }
}

impl Rules {
    fn new(rules: Vec<(Glob, Setting)>) -> Result<Self, String> {
        let mut patterns = GlobSetBuilder::new();
        let mut settings = Vec::new();
        for (pattern, setting) in rules {
            patterns.add(pattern);
            settings.push(setting);
        }
        Ok(Self { patterns: patterns.build().map_err(|cause| cause.to_string())?, settings })
    }

    fn apply(&self, path: &str, attributes: &mut PathAttributes) {
        for rule in self.patterns.matches(path) {
            match self.settings[rule] {
                Setting::Language(language) => attributes.language = language,
                Setting::Generated(is_set) => attributes.is_generated = is_set,
                Setting::Vendored(is_set) => attributes.is_vendored = is_set,
            }
        }
    }
}

/// A pattern without a slash matches at any depth.
fn glob(pattern: &str) -> Result<Glob, String> {
    let anchored = if pattern.contains('/') { pattern.trim_start_matches('/').into() } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(anchored.trim_start_matches("./")).literal_separator(true).build();
    glob.map_err(|cause| format!("bad pattern `{pattern}`: {}", cause.kind()))
}

/// `None` for an attribute that is not Linguist's.
fn setting(attribute: &str) -> Option<Result<Setting, String>> {
    let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
    let is_set = !name.starts_with(['-', '!']) && value != "false";
    Some(Ok(match name.trim_start_matches(['-', '!']).strip_prefix("linguist-")? {
        "generated" => Setting::Generated(is_set),
        "vendored" => Setting::Vendored(is_set),
        "language" if !is_set => Setting::Language(None),
        "language" => match Language::from_word(value).filter(|&language| language != Language::BINARY) {
            None => return Some(Err(format!("`{value}` is not a language that Refscope knows"))),
            language => Setting::Language(language),
        },
        _ => return None,
    }))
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
