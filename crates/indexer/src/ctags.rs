//! Asks Universal Ctags, if it is installed, for the definitions in languages that have no analyser.
//!
//! It runs once for each text, on a copy in an empty directory. So it sees no option file of the
//! indexed tree, and a hang or a crash costs the definitions of that text alone.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use refscope_store::Stamp;
use refscope_syntax::{Facts, Kind, Language, Shortfall, Tag, Text, analyse, facts_from_tags_in};

use crate::{lex, objective_c};

const PROGRAMS: &[&str] = &["ctags", "ctags-universal", "universal-ctags", "uctags"];
const TIME_FOR_ONE_FILE: Duration = Duration::from_secs(10);
const LARGEST_OUTPUT_BYTES: u64 = 64 << 20;

/// Definitions that some versions of a parser miss. Where it finds them too, the two tags are one.
const MORE_PATTERNS: &[(&str, &str)] = &[
    ("Clojure", r"/^\((defn-|defmacro|defmulti)[ \t]+(\^[^ ]+[ \t]+)*([^][ \t(){}^]+)/\3/f/"),
    ("Clojure", r"/^\((def|defonce)[ \t]+(\^[^ ]+[ \t]+)*([^][ \t(){}^]+)/\3/V,value/"),
    ("Clojure", r"/^\(def(record|type|protocol)[ \t]+([^][ \t(){}^]+)/\2/K,class/"),
    (
        "Basic",
        r"/^[ \t]*((public|private|friend)[ \t]+)*property[ \t]+((get|let|set)[ \t]+)?([a-z_0-9]+)/\5/P,property/i",
    ),
    ("Basic", r"/^[ \t]*((public|private|friend|partial)[ \t]+)*(class|module)[ \t]+([a-z_0-9]+)/\4/K,class/i"),
    ("Basic", r"/^[ \t]*(public|private)[ \t]+(const[ \t]+)?([a-z_0-9]+)[ \t]+(as[ \t]|=)/\3/M,field/i"),
];

/// What the `PATH` held when it was last looked at, and the program among that, once it is asked for.
struct Installation {
    stamp: Stamp,
    ctags: OnceLock<Option<Ctags>>,
}

static INSTALLED: LazyLock<RwLock<Arc<Installation>>> = LazyLock::new(|| RwLock::new(Installation::find().into()));

impl Installation {
    fn find() -> Self {
        let directories = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
        let places = PROGRAMS.iter().flat_map(|program| directories.iter().map(move |own| own.join(program)));
        let found = places.filter_map(|place| place.metadata().ok()).map(|own| (own.len(), own.modified().ok()));
        Self { stamp: Stamp::of(&[format!("{:?}", Vec::from_iter(found)).as_bytes()]), ctags: OnceLock::new() }
    }

    /// The program and its parser, if it has one for the language.
    fn for_language(&self, language: Language) -> Option<(&Ctags, &'static str)> {
        let parser = language.ctags_parser()?;
        let ctags =
            self.ctags.get_or_init(|| PROGRAMS.iter().find_map(|program| Ctags::at(program.into()))).as_ref()?;
        ctags.parsers.iter().any(|known| known == parser).then_some((ctags, parser))
    }
}

/// Notices a Ctags that was installed, replaced or removed. It runs no program.
pub(crate) fn look_again() {
    let found = Installation::find();
    if found.stamp != stamp() {
        *INSTALLED.write() = found.into();
    }
}

/// Stands for the Ctags that is installed. It is part of each file's stamp, so that another one rereads them.
pub(crate) fn stamp() -> Stamp {
    INSTALLED.read().stamp
}

/// Whether a Ctags is installed that finds the definitions of a language.
pub(crate) fn reads(language: Language) -> bool {
    let installed = INSTALLED.read().clone();
    installed.for_language(language).is_some()
}

/// As [`analyse`], with what Ctags adds.
pub(crate) fn analyse_with_ctags(language: Language, text: &Text) -> Facts {
    let installed = INSTALLED.read().clone();
    match installed.for_language(language) {
        Some((ctags, parser)) => ctags.analyse(language, parser, text),
        None => analyse(language, text),
    }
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

    fn analyse(&self, language: Language, parser: &str, text: &Text) -> Facts {
        let patterns =
            MORE_PATTERNS.iter().filter(|row| row.0 == parser).map(|row| format!("--regex-{parser}={}", row.1));
        let options = Vec::from_iter(patterns.chain([format!("--language-force={parser}")]));
        let fixed = ["--sort=no", "--excmd=number", "--fields=KZes", "-f", "-", "source"];
        let (code, mut tags) =
            if language.name() == "Lex" { lex::split(text.as_str()) } else { (text.as_str().into(), Vec::new()) };
        let outcome = self.run(&Vec::from_iter(options.iter().map(String::as_str).chain(fixed)), &code);
        tags.extend(outcome.iter().flat_map(|output| output.lines()).filter_map(tag));
        if parser == "ObjectiveC" {
            objective_c::replace_methods(&mut tags, text.as_str());
        }
        let shortfall = outcome.err().map(|cause| match cause.kind() {
            io::ErrorKind::TimedOut => Shortfall::Stalled,
            _ => Shortfall::Panicked,
        });
        Facts { shortfall, ..facts_from_tags_in(language, text, &tags) }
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
        "local" | "parameter" | "formal" | "functionVar" | "division" => return None,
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
            ctags.analyse(Language::TEXT, "Perl", &Text::decode(source.as_bytes()))
        };
        assert_eq!(analyse("hang", Duration::from_millis(50)).shortfall, Some(Shortfall::Stalled));
        assert_eq!(analyse("crash", TIME_FOR_ONE_FILE).shortfall, Some(Shortfall::Panicked));
        assert_eq!(names(&analyse("fine", TIME_FOR_ONE_FILE)), [("fine", Kind::Function)]);
    }
}
