//! OpenGrok's names for types of file.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Language;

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
        "Makefile" | "Shell" => "sh",
        _ => "plain",
    });
    own == wanted || (wanted == "cxx" && language == Language::CPP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_of_both_c_types() {
        assert!(has_opengrok_type("x/a.h", Language::CPP, "c"));
        assert!(has_opengrok_type("x/a.h", Language::CPP, "cxx"));
        assert!(!has_opengrok_type("x/a.c", Language::C, "cxx"));
        assert!(has_opengrok_type("README", Language::TEXT, "plain"));
    }
}
