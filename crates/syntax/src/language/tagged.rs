//! The languages whose definitions come from Universal Ctags. Data and markup are left out: their keys and headings
//! would crowd out the definitions in code.

use super::Language;
use super::spelling::Spelling;

pub(super) struct Tagged {
    name: &'static str,
    /// What Ctags calls it.
    parser: &'static str,
    /// The first language of those whose names it can refer to.
    pub(super) family: &'static str,
    /// What starts a comment that lasts to the end of the line. Spaces part the choices.
    pub(super) comments: &'static str,
    pub(super) spelling: Spelling,
}

const fn row(name: &'static str, parser: &'static str, comments: &'static str, spelling: Spelling) -> Tagged {
    Tagged { name, parser, family: name, comments, spelling }
}

impl Tagged {
    const fn with(self, family: &'static str) -> Self {
        Self { family, ..self }
    }
}

const PLAIN: Spelling = Spelling::PLAIN;
const ANY_CASE: Spelling = PLAIN.in_any_case();
const PRIMED: Spelling = PLAIN.ending_in("'");
const LISP: Spelling = PLAIN.with_letters("-!?*+<>=/%&$").joined_by(".").starting_with_digits();

static TAGGED: &[Tagged] = &[
    row("Ada", "Ada", "--", ANY_CASE),
    row("AWK", "Awk", "#", PLAIN),
    row("Basic", "Basic", "'", ANY_CASE),
    row("Batch File", "DosBatch", "::", ANY_CASE),
    row("Clojure", "Clojure", ";", PLAIN.with_letters("-!?*+<>=").joined_by(".").ending_in("'")),
    row("COBOL", "Cobol", "*", ANY_CASE.joined_by("-").starting_with_digits()),
    row("D", "D", "//", PLAIN),
    row("Eiffel", "Eiffel", "--", ANY_CASE),
    row("Elixir", "Elixir", "#", PLAIN.ending_in("?!")),
    row("Elm", "Elm", "--", PLAIN),
    row("Erlang", "Erlang", "%", PLAIN),
    row("Fortran (Modern)", "Fortran", "!", ANY_CASE),
    row("Fortran (Fixed Form)", "Fortran", "! *", ANY_CASE).with("Fortran (Modern)"),
    row("Haskell", "Haskell", "--", PRIMED),
    row("Julia", "Julia", "#", PLAIN.ending_in("!")),
    // Older versions of Ctags have no parser for Lex, so its C code is read as that.
    row("Lex", "C", "//", PLAIN),
    row("Lisp", "Lisp", ";", LISP),
    row("Lua", "Lua", "--", PLAIN),
    row("M4", "M4", "#", PLAIN),
    row("MATLAB", "MatLab", "%", PLAIN),
    row("Objective-C", "ObjectiveC", "//", PLAIN),
    row("Objective-C++", "ObjectiveC", "//", PLAIN).with("Objective-C"),
    row("OCaml", "OCaml", "", PRIMED),
    row("Pascal", "Pascal", "//", ANY_CASE),
    row("Perl", "Perl", "#", PLAIN),
    row("PowerShell", "PowerShell", "#", ANY_CASE.joined_by("-")),
    row("Protocol Buffer", "Protobuf", "//", PLAIN),
    row("Puppet", "PuppetManifest", "#", PLAIN),
    row("R", "R", "#", PLAIN.with_letters(".")),
    row("Racket", "Scheme", ";", LISP),
    row("SML", "SML", "", PRIMED),
    row("SQL", "SQL", "--", ANY_CASE),
    row("SystemVerilog", "SystemVerilog", "//", PLAIN).with("Verilog"),
    row("Tcl", "Tcl", "#", PLAIN),
    row("Terraform", "Terraform", "# //", PLAIN.joined_by("-")),
    row("Verilog", "Verilog", "//", PLAIN),
    row("VHDL", "VHDL", "--", ANY_CASE),
    row("VimL", "Vim", "\"", PLAIN.joined_by("#")),
    row("Yacc", "YACC", "//", PLAIN),
];

impl Language {
    /// The parser of Universal Ctags that finds its definitions.
    pub fn ctags_parser(self) -> Option<&'static str> {
        self.tagged().map(|row| row.parser)
    }

    pub(super) fn tagged(self) -> Option<&'static Tagged> {
        TAGGED.iter().find(|row| row.name == self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_is_one_that_is_detected_and_not_analysed() {
        for name in TAGGED.iter().flat_map(|row| [row.name, row.family]) {
            let language = Language::from_name(name).filter(|language| !language.is_analysed());
            assert_eq!(language.map(Language::name), Some(name));
        }
    }
}
