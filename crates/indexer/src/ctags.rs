//! Asks Universal Ctags, if it is installed, for the definitions in languages that have no analyser.
//!
//! It runs once for each text, on a copy in an empty directory. So it sees no option file of the
//! indexed tree, and a hang or a crash costs the definitions of that text alone.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use refscope_syntax::{Facts, Kind, Language, Shortfall, Tag, Text, analyse, facts_from_tags};

use crate::objective_c;

const PROGRAMS: &[&str] = &["ctags", "ctags-universal", "universal-ctags", "uctags"];
const TIME_FOR_ONE_FILE: Duration = Duration::from_secs(10);
const LARGEST_OUTPUT_BYTES: u64 = 64 << 20;

/// Refscope's name of a language, then that of Ctags where it differs. Data and markup are left out:
/// their keys and headings would crowd out the definitions in code.
const LANGUAGES: &str = "Ada, AWK=Awk, Basic, Batch File=DosBatch, Clojure, COBOL=Cobol, D, Eiffel, Elixir, Elm, \
    Erlang, Fortran (Fixed Form)=Fortran, Fortran (Modern)=Fortran, Haskell, Julia, Lex=Flex, Lisp, Lua, M4, \
    MATLAB=MatLab, Objective-C=ObjectiveC, Objective-C++=ObjectiveC, OCaml, Pascal, Perl, PowerShell, \
    Protocol Buffer=Protobuf, Puppet=PuppetManifest, R, Racket=Scheme, SML, SQL, SystemVerilog, Tcl, Terraform, \
    Verilog, VHDL, VimL=Vim, Yacc=YACC";

/// As [`analyse`], with what Ctags adds.
pub(crate) fn analyse_with_ctags(language: Language, text: &Text) -> Facts {
    static INSTALLED: OnceLock<Option<Ctags>> = OnceLock::new();
    let ctags = || INSTALLED.get_or_init(|| PROGRAMS.iter().find_map(|program| Ctags::at(program.into()))).as_ref();
    match parser_for(language).and_then(|parser| Some((parser, ctags()?))) {
        Some((parser, ctags)) if ctags.parsers.iter().any(|known| known == parser) => ctags.analyse(parser, text),
        _ => analyse(language, text),
    }
}

fn parser_for(language: Language) -> Option<&'static str> {
    let mut rows = LANGUAGES.split(", ").map(|row| row.split_once('=').unwrap_or((row, row)));
    rows.find(|row| row.0 == language.name()).map(|row| row.1)
}

struct Ctags {
    program: PathBuf,
    parsers: Vec<String>,
    time_limit: Duration,
}

impl Ctags {
    /// `None` if the program is missing, or is another Ctags.
    fn at(program: PathBuf) -> Option<Self> {
        let mut ctags = Self { program, parsers: Vec::new(), time_limit: TIME_FOR_ONE_FILE };
        if !ctags.run(&["--version"], "").ok()?.starts_with("Universal Ctags") {
            return None;
        }
        ctags.parsers = ctags.run(&["--list-languages"], "").ok()?.lines().map(str::to_owned).collect();
        Some(ctags)
    }

    fn analyse(&self, parser: &str, text: &Text) -> Facts {
        let language = format!("--language-force={parser}");
        let arguments = [&language, "--sort=no", "--excmd=number", "--fields=KZes", "-f", "-", "source"];
        let outcome = self.run(&arguments, text.as_str());
        let mut tags: Vec<Tag> = outcome.iter().flat_map(|output| output.lines()).filter_map(tag).collect();
        if parser == "ObjectiveC" {
            objective_c::replace_methods(&mut tags, text.as_str());
        }
        let shortfall = outcome.err().map(|cause| match cause.kind() {
            io::ErrorKind::TimedOut => Shortfall::Stalled,
            _ => Shortfall::Panicked,
        });
        Facts { shortfall, ..facts_from_tags(text, &tags) }
    }

    /// Runs it beside a file named `source`. Its output goes to a file, so that nothing here can wait on a pipe.
    fn run(&self, arguments: &[&str], source: &str) -> io::Result<String> {
        let directory = tempfile::tempdir()?;
        let output = directory.path().join("output");
        std::fs::write(directory.path().join("source"), source)?;
        let mut command = Command::new(&self.program);
        command.arg("--options=NONE").args(arguments).current_dir(directory.path());
        let mut child =
            command.stdin(Stdio::null()).stdout(std::fs::File::create(&output)?).stderr(Stdio::null()).spawn()?;
        let began = Instant::now();
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(String::from_utf8_lossy(&std::fs::read(output)?).into()),
                Some(status) => return Err(io::Error::other(status.to_string())),
                None if began.elapsed() > self.time_limit || output.metadata()?.len() > LARGEST_OUTPUT_BYTES => {
                    child.kill()?;
                    child.wait()?;
                    return Err(io::ErrorKind::TimedOut.into());
                }
                None => std::thread::sleep(Duration::from_millis(1) + began.elapsed() / 16),
            }
        }
    }
}

/// Reads `name`, `source`, `12;"`, the kind and then `key:value` fields, parted by tabs.
fn tag(line: &str) -> Option<Tag> {
    let mut columns = line.split('\t');
    let (name, line) = (columns.next()?.to_owned(), columns.nth(1)?.trim_end_matches(";\"").parse().ok()?);
    let kind = kind(columns.next()?)?;
    let field = |key| columns.clone().find_map(|column| column.strip_prefix(key));
    let container = field("scope:").and_then(|scope| scope.rsplit([':', '.']).next()).map(str::to_owned);
    Some(Tag { name, line, last_line: field("end:").and_then(|end| end.parse().ok()), kind, container })
}

/// The nearest of Refscope's kinds. `None` for a tag that defines nothing.
fn kind(name: &str) -> Option<Kind> {
    Some(match name {
        "function" | "func" | "method" | "procedure" | "subroutine" | "subprogram" | "subprogspec" | "task" | "rpc"
        | "program" | "entry" | "trigger" | "feature" | "paragraph" | "filter" | "command" => Kind::Function,
        "class" | "implementation" | "category" | "entity" | "service" => Kind::Class,
        "struct" | "record" | "message" | "table" | "view" => Kind::Struct,
        "union" | "oneof" => Kind::Union,
        "interface" | "protocol" => Kind::Interface,
        "enum" => Kind::Enum,
        "enumerator" | "literal" | "constructor" | "Constructor" | "token" => Kind::Enumerator,
        "type" | "typedef" | "subtype" | "alias" | "Exception" | "exception" => Kind::Typedef,
        "module" | "submodule" | "package" | "packspec" | "namespace" => Kind::Namespace,
        "field" | "member" | "property" | "component" | "RecordField" | "port" => Kind::Member,
        "macro" => Kind::Macro,
        "local" | "parameter" | "formal" | "functionVar" => return None,
        _ => Kind::Variable,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(facts: &Facts) -> Vec<(&str, Kind)> {
        facts.outline.symbols.iter().map(|symbol| (facts.outline.name(symbol.name), symbol.kind)).collect()
    }

    #[test]
    fn each_listed_language_is_one_that_is_detected_and_not_analysed() {
        for row in LANGUAGES.split(", ") {
            let name = row.split('=').next().unwrap();
            let language = Language::from_name(name).filter(|language| !language.is_analysed());
            assert_eq!(language.map(Language::name), Some(name));
        }
    }

    #[test]
    fn a_line_of_output_is_a_tag() {
        let found = tag("add\tsource\t12;\"\tsubroutine\tscope:module:Shop.Cart\tend:20").unwrap();
        let container = Some("Cart".to_owned());
        assert_eq!(found, Tag { name: "add".into(), line: 12, last_line: Some(20), kind: Kind::Function, container });
        assert_eq!(tag("!_TAG_FILE_SORTED\t0\t/0=unsorted/"), None);
    }

    #[test]
    fn a_hang_or_a_crash_costs_one_text() {
        use std::os::unix::fs::PermissionsExt;
        let directory = tempfile::tempdir().unwrap();
        let program = directory.path().join("ctags");
        let script = "#!/bin/sh\ncase $(cat source) in hang) exec sleep 60;; crash) kill -9 $$;; esac\n\
                      printf 'fine\\tsource\\t1;\"\\tfunction\\n'\n";
        // A copy that another process writes cannot be held open by a fork of this one, which would make it busy.
        std::fs::write(program.with_extension("txt"), script).unwrap();
        assert!(Command::new("cp").arg(program.with_extension("txt")).arg(&program).status().unwrap().success());
        std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
        let analyse = |source: &str, time_limit| {
            let ctags = Ctags { program: program.clone(), parsers: Vec::new(), time_limit };
            ctags.analyse("Perl", &Text::decode(source.as_bytes()))
        };
        assert_eq!(analyse("hang", Duration::from_millis(50)).shortfall, Some(Shortfall::Stalled));
        assert_eq!(analyse("crash", TIME_FOR_ONE_FILE).shortfall, Some(Shortfall::Panicked));
        assert_eq!(names(&analyse("fine", TIME_FOR_ONE_FILE)), [("fine", Kind::Function)]);
    }
}
