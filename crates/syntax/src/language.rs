//! Tells a file's language from its name and first lines.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use syntect::parsing::{SyntaxReference, SyntaxSet};

pub(crate) static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// syntect's grammars by lower-case extension or whole file name. A later grammar wins, as in syntect.
static BY_EXTENSION: LazyLock<FxHashMap<String, &SyntaxReference>> = LazyLock::new(|| {
    let entries = |syntax: &'static SyntaxReference| {
        syntax.file_extensions.iter().map(move |extension| (extension.to_lowercase(), syntax))
    };
    SYNTAXES.syntaxes().iter().flat_map(entries).collect()
});

/// The languages that Refscope reads itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Analyser {
    C,
    Cpp,
    TableGen,
}

const ANALYSED: &[(Language, Analyser, &str)] = &[
    (Language::C, Analyser::C, "c"),
    (Language::CPP, Analyser::Cpp, "cpp cc cxx c++ cp cppm ixx h hh hpp hxx h++ inc inl ipp tcc txx tpp def cu cuh"),
    (Language::TABLEGEN, Analyser::TableGen, "td"),
];

/// Names that people type for a language, beside its own name and its extensions.
const NICKNAMES: &[(&str, &str)] = &[
    ("text", "txt"),
    ("plain", "txt"),
    ("shell", "sh"),
    ("golang", "go"),
    ("csharp", "cs"),
    ("ir", "ll"),
    ("assembly", "s"),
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

    /// Goes by mode line, file name, extension and `#!` line, in that order.
    pub fn detect(path: &str, text: &crate::Text) -> Self {
        if text.is_binary() {
            return Self::BINARY;
        }
        let head = &text.as_str()[..text.as_str().floor_char_boundary(512)];
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let extensions = || name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
        let by_name = BY_EXTENSION
            .get(&name)
            .filter(|_| name.len() > 3)
            .map(|syntax| Self(&syntax.name))
            .or_else(|| extensions().find_map(Self::from_extension));
        match (head.lines().take(2).find_map(mode_line), by_name) {
            // Emacs users put a C++ mode line on anything with braces.
            (_, Some(Self::TABLEGEN)) => Self::TABLEGEN,
            (Some(Self::C), Some(Self::CPP)) => Self::CPP,
            (Some(language), _) | (None, Some(language)) => language,
            (None, None) => head
                .lines()
                .next()
                .filter(|line| line.starts_with("#!") || line.starts_with("<?"))
                .and_then(|line| SYNTAXES.find_syntax_by_first_line(line))
                .map_or(Self::TEXT, |syntax| Self(&syntax.name)),
        }
    }

    fn from_extension(extension: &str) -> Option<Self> {
        let own = ANALYSED.iter().find(|(.., listed)| listed.split(' ').any(|e| e == extension));
        own.map(|row| row.0).or_else(|| BY_EXTENSION.get(extension).map(|syntax| Self(&syntax.name)))
    }

    /// The language with exactly this name, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let own = [Self::CPP, Self::C, Self::TABLEGEN, Self::TEXT, Self::BINARY];
        let is_named = |language: &Self| language.0.eq_ignore_ascii_case(name);
        own.into_iter()
            .find(is_named)
            .or_else(|| SYNTAXES.syntaxes().iter().map(|syntax| Self(&syntax.name)).find(is_named))
    }

    /// The language that a person means by `word`: a name, a nickname or an extension.
    pub fn from_word(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        let extension = NICKNAMES.iter().find(|row| row.0 == word).map_or(word.as_str(), |row| row.1);
        Self::from_name(&word).or_else(|| Self::from_extension(extension))
    }

    /// The name to show and to store.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// Whether a lexer finds its references. In other text every word is one.
    pub fn is_analysed(self) -> bool {
        self.analyser().is_some()
    }

    /// Whether it is written for people, so that its words are not worth linking.
    pub fn is_prose(self) -> bool {
        self == Self::TEXT || matches!(self.0, "Markdown" | "reStructuredText")
    }

    pub(crate) fn analyser(self) -> Option<Analyser> {
        ANALYSED.iter().find(|row| row.0 == self).map(|row| row.1)
    }
}

/// Reads Emacs's `-*- C++ -*-` or `-*- mode: c++ -*-`, and Vim's `vim: ft=cpp`.
fn mode_line(line: &str) -> Option<Language> {
    let mode = if let Some((_, settings)) = line.split_once("-*-") {
        let settings = settings.split_once("-*")?.0.to_lowercase();
        let mode = settings.split_once("mode:").map_or(settings.as_str(), |(_, mode)| mode);
        mode.split(';').next()?.trim_matches([' ', '-']).to_owned()
    } else {
        let mut settings = line.split_once("vim:")?.1.split([' ', ':']);
        settings.find_map(|s| s.strip_prefix("ft=").or(s.strip_prefix("filetype=")))?.to_owned()
    };
    Language::from_word(&mode)
}

/// OpenGrok's `type` names, each with its extensions.
pub const OPENGROK_TYPES: &[(&str, &str)] = &[
    ("ada", "ada adb ads"),
    ("asm", "asm s"),
    ("bzip2", "bz bz2"),
    ("c", "c h i l y lex yacc d xs x"),
    ("clojure", "clj cljs cljx"),
    ("cobol", "cob cbl cpy"),
    ("csharp", "cs"),
    ("cxx", "cpp hpp cc c++ hh cxx hxx txx tcc cu cuh"),
    ("eiffel", "e"),
    ("elf", "so o ko elf"),
    ("erlang", "erl hrl escript"),
    ("file", ""),
    ("fortran", "f f77 f90 f95 f03 f08 f15"),
    ("golang", "go"),
    ("gzip", "gz"),
    ("haskell", "hs hsc"),
    ("hcl", "hcl"),
    ("jar", "jar war ear"),
    ("java", "java jav aidl"),
    ("javaclass", "class"),
    ("javascript", "js"),
    ("json", "json"),
    ("kotlin", "kt kts"),
    ("lisp", "lisp lsp el scm"),
    ("lua", "lua"),
    ("mandoc", "mdoc"),
    ("ocaml", "ml mli"),
    ("pascal", "pas"),
    ("perl", "pl plx perl pm ph"),
    ("php", "php php3 php4 phps phtml"),
    ("plain", ""),
    ("plsql", "pls pks pld plb pkb pck"),
    ("powershell", "ps1 psm1"),
    ("python", "py"),
    ("r", "r rdata rda rds"),
    ("ruby", "rb ruby"),
    ("rust", "rs"),
    ("scala", "scala"),
    ("sh", "sh ksh kshlib csh bash p5 awk gmk mk conf com spec flg xcl"),
    ("sql", "sql"),
    ("swift", "swift"),
    ("tar", "tar"),
    ("tcl", "tcl tm tk wish exp tclx itcl itk"),
    ("terraform", "tf tfvars"),
    ("troff", "1 2 3 4 5 6 7 8 9 man roff"),
    ("typescript", "ts"),
    ("uuencode", "uu uue base64"),
    ("vb", "vb cls ctl bas frm vbs"),
    ("verilog", "v vh sv svh"),
    ("xml", "xml html htm aspx ascx asax master xaml"),
    ("yaml", "yaml yml"),
    ("zip", "zip"),
];

/// Whether a file is of OpenGrok's type `wanted`. A header is both `c` and `cxx`.
pub fn has_opengrok_type(path: &str, language: Language, wanted: &str) -> bool {
    static TYPES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let entries = |&(name, listed): &(&'static str, &'static str)| {
            listed.split_whitespace().map(move |extension| (extension, name))
        };
        OPENGROK_TYPES.iter().flat_map(entries).collect()
    });
    let name = crate::words::fold(path.rsplit('/').next().unwrap_or(path));
    let by_extension = name.rsplit_once('.').and_then(|(_, extension)| TYPES.get(extension).copied());
    let own = by_extension.unwrap_or(match language.0 {
        "Binary" => "file",
        "Python" => "python",
        "Ruby" => "ruby",
        "Perl" => "perl",
        "PHP" => "php",
        "Erlang" => "erlang",
        "Makefile" | "Bourne Again Shell (bash)" => "sh",
        _ => "plain",
    });
    own == wanted || (wanted == "cxx" && language == Language::CPP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detection() {
        for (path, text, name) in [
            ("a/b.h", "", "C++"),
            ("UPPER.CPP", "", "C++"),
            ("Kinds.def", "", "C++"),
            ("io.c", "", "C"),
            ("deque", "// -*- C++ -*-\n", "C++"),
            ("ring", "//===-- ring -----*- C++ -*-===//\n", "C++"),
            ("ring.h", "/* -*- mode: c; tab-width: 8 -*- */\n", "C++"),
            ("tool", "// vim: ft=cpp\n", "C++"),
            ("Ops.td", "// -*- C++ -*-\n", "TableGen"),
            ("CMakeLists.txt", "", "CMake"),
            ("setup.py", "# -*- coding: utf-8 -*-\n", "Python"),
            ("run", "#!/usr/bin/env python3\n", "Python"),
            ("NOTES", "hello\n", "Plain Text"),
            ("logo.c", "\0", "Binary"),
        ] {
            let language = Language::detect(path, &crate::Text::decode(text.as_bytes()));
            assert_eq!(language.name(), name, "{path}");
            assert_eq!(Language::from_name(name), Some(language));
        }
    }

    #[test]
    fn a_header_is_of_both_c_types() {
        assert!(has_opengrok_type("x/a.h", Language::CPP, "c"));
        assert!(has_opengrok_type("x/a.h", Language::CPP, "cxx"));
        assert!(!has_opengrok_type("x/a.c", Language::C, "cxx"));
        assert!(has_opengrok_type("README", Language::TEXT, "plain"));
    }
}
