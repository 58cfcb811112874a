//! The languages of files: those that Refscope reads itself, and those that syntect only colours.

mod attributes;
mod code_lines;
mod detect;
mod modules;
mod opengrok;
mod read_as;
mod spelling;
mod table;
mod tagged;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use syntect::parsing::{SyntaxReference, SyntaxSet};

pub use attributes::{Attributes, CheckoutAttributes, PathAttributes};
pub use modules::ModuleFile;
pub use opengrok::{OPENGROK_TYPES, has_opengrok_type};
pub use read_as::ReadAs;
pub(crate) use table::Analyser;
pub use table::Linkage;
use table::{ROWS, Row};

pub(crate) static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// Extensions that syntect lacks or takes for something else, each with its language.
const MORE_EXTENSIONS: &[(&str, &str)] = &[
    ("Ada", "ada"),
    ("Basic", "bas vb vbs frm ctl"),
    ("Clojure", "cljx"),
    ("COBOL", "cob cbl cpy"),
    ("Eiffel", "e"),
    ("Fortran (Modern)", "f15"),
    ("Haskell", "hsc"),
    ("Lex", "l lex flex lpp lxx"),
    ("M4", "m4"),
    ("Perl", "plx ph"),
    ("SQL", "pls pks pkb pck pld plb"),
    ("Tcl", "tm tk wish exp tclx itcl itk"),
    ("Yacc", "y yacc"),
];

/// A language, known by the name that is stored with each file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Language(&'static str);

impl Language {
    /// C.
    pub const C: Self = Self("C");
    /// C++, which headers are taken to be.
    pub const CPP: Self = Self("C++");
    /// LLVM's TableGen.
    pub const TABLEGEN: Self = Self("TableGen");
    /// Text in no known language.
    pub const TEXT: Self = Self("Plain Text");
    /// Not text.
    pub const BINARY: Self = Self("Binary");

    fn own(name: &str) -> Option<Self> {
        let is_alias = |row: &&Row| row.aliases.split_terminator(',').any(|alias| alias.eq_ignore_ascii_case(name));
        let row = ROWS.iter().find(|row| row.name.eq_ignore_ascii_case(name)).or_else(|| ROWS.iter().find(is_alias));
        row.map(|row| Self(row.name))
    }

    fn of_syntax(syntax: &'static SyntaxReference) -> Self {
        Self::own(&syntax.name).unwrap_or(Self(&syntax.name))
    }

    /// Goes by a lower-case extension or whole file name. A later grammar wins, as in syntect.
    fn of_syntect_extension(extension: &str) -> Option<Self> {
        static LANGUAGES: LazyLock<FxHashMap<String, Language>> = LazyLock::new(|| {
            let entries = |syntax: &'static SyntaxReference| {
                let language = Language::of_syntax(syntax);
                syntax.file_extensions.iter().map(move |extension| (extension.to_lowercase(), language))
            };
            SYNTAXES.syntaxes().iter().flat_map(entries).collect()
        });
        LANGUAGES.get(extension).copied()
    }

    fn from_extension(extension: &str) -> Option<Self> {
        let own = ROWS.iter().find(|row| row.extensions.split(' ').any(|listed| listed == extension));
        let more = || MORE_EXTENSIONS.iter().find(|row| row.1.split(' ').any(|listed| listed == extension));
        own.map(|row| row.name).or_else(|| Some(more()?.0)).map(Self).or_else(|| Self::of_syntect_extension(extension))
    }

    /// The language with this name, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_named = |language: &Self| language.0.eq_ignore_ascii_case(name);
        Self::own(name)
            .or_else(|| [Self::TEXT, Self::BINARY].into_iter().find(is_named))
            .or_else(|| MORE_EXTENSIONS.iter().map(|row| Self(row.0)).find(is_named))
            .or_else(|| SYNTAXES.syntaxes().iter().map(|syntax| Self(&syntax.name)).find(is_named))
    }

    /// The language that a person means by `word`: a name, a nickname or an extension.
    pub fn from_word(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        // Linguist writes a space as a dash.
        Self::from_name(if matches!(&*word, "text" | "plain") { Self::TEXT.0 } else { &word })
            .or_else(|| Self::from_name(&word.replace('-', " ")))
            .or_else(|| Self::from_extension(&word))
    }

    /// The name to show and to store.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// Every language of which [`Self::is_analysed`] holds.
    pub fn analysed() -> impl Iterator<Item = Self> {
        ROWS.iter().map(|row| Self(row.name))
    }

    /// Whether a lexer finds its references. In other text every word is one.
    pub fn is_analysed(self) -> bool {
        self.row().is_some()
    }

    /// Whether it is written for people, so that its words are not worth linking.
    pub fn is_prose(self) -> bool {
        self == Self::TEXT || matches!(self.0, "Markdown" | "reStructuredText")
    }

    /// One language that stands for all that can use each other's names, such as Java for Kotlin.
    pub fn family(self) -> Self {
        self.row().map(|row| row.family).or_else(|| Some(self.tagged()?.family)).map_or(self, Self)
    }

    /// How it finds the names of other files.
    pub fn linkage(self) -> Linkage {
        self.row().map_or(Linkage::Files, |row| row.linkage)
    }

    /// What it writes between a scope and a name in it. The index has `::` for every language.
    pub fn scope_separator(self) -> &'static str {
        self.row().map_or("::", |row| row.separator)
    }

    pub(crate) fn analyser(self) -> Option<&'static Analyser> {
        self.row().map(|row| &row.analyser)
    }

    fn row(self) -> Option<&'static Row> {
        ROWS.iter().find(|row| row.name == self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_words_name_a_language() {
        for (word, name) in [
            ("cpp", "C++"),
            ("CSharp", "C#"),
            ("golang", "Go"),
            ("bash", "Shell"),
            ("llvm", "LLVM IR"),
            ("Unix-Assembly", "Assembly"),
            ("make", "Makefile"),
            ("ts", "TypeScript"),
            ("yml", "YAML"),
            ("text", "Plain Text"),
        ] {
            assert_eq!(Language::from_word(word).map(Language::name), Some(name));
        }
        assert_eq!(Language::from_word(""), None);
    }
}
