//! Holds the walk and the attributes to git itself, on random rules.

use std::collections::BTreeMap;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::walk::LastRun;
use crate::{Progress, Source, directory};

const PATHS: &[&str] = &[
    "a.c",
    "B.C",
    "b.h",
    "a b",
    "{a,b}",
    "#a",
    "!a",
    "é.c",
    "lib/a.c",
    "lib/A.H",
    "lib/b/a.c",
    "lib/b/lib/b.h",
    "lib/Out/a.c",
    "out/a.c",
    "out/lib/b.h",
    "b/out",
];
const NAMES: &[&str] = &[
    "*",
    "**",
    "*.c",
    "*.H",
    "*.{c,h}",
    "{a,b}",
    "a.c",
    "A.c",
    "?.h",
    "[a-b].c",
    "[!a].*",
    "[[:upper:]]*",
    "[a",
    "lib",
    "LIB",
    "out",
    "b",
    "a*",
    "\\#a",
    "\\!a",
    "a?b",
    "é*",
    "?.c",
];
const SETTINGS: &[&str] = &[
    "linguist-language=Go",
    "linguist-language=Ruby",
    "-linguist-language",
    "!linguist-language",
    "encoding=GBK",
    "encoding=EUC-JP",
    "-encoding",
    "legacy",
    "-legacy",
    "old",
    "legacy encoding=Big5",
    "text",
];
/// The files of ignore rules and of attributes, place by place.
const PLACES: [[&str; 2]; 5] = [
    [".git/more-excludes", ".git/more-attributes"],
    [".git/info/exclude", ".git/info/attributes"],
    [".gitignore", ".gitattributes"],
    ["lib/.gitignore", "lib/.gitattributes"],
    ["lib/b/.gitignore", "lib/b/.gitattributes"],
];

fn pattern() -> impl Strategy<Value = String> {
    let names =
        prop_oneof![3 => prop::collection::vec(select(NAMES), 1), 1 => prop::collection::vec(select(NAMES), 2..4)];
    let slash = || select(&["", "", "", "/"][..]);
    (slash(), names, slash()).prop_map(|(start, names, end)| format!("{start}{}{end}", names.join("/")))
}

fn ignore_file() -> impl Strategy<Value = String> {
    let line = (select(&["", "", "!", "#"][..]), pattern(), select(&["\n", "\n", "\r\n", "  \n"][..]));
    prop::collection::vec(line.prop_map(|(sign, pattern, end)| format!("{sign}{pattern}{end}")), 0..3)
        .prop_map(|lines| lines.concat())
}

fn attributes_file() -> impl Strategy<Value = String> {
    let head =
        prop_oneof![4 => pattern(), 1 => select(&["[attr]legacy", "[attr]old", "\"a b\""][..]).prop_map(str::to_owned)];
    let line = (head, select(SETTINGS)).prop_map(|(head, setting)| format!("{head} {setting}\n"));
    prop::collection::vec(line, 0..4).prop_map(|lines| lines.concat())
}

/// What git prints, split at NULs.
fn git(directory: &Path, arguments: &[&str]) -> Vec<String> {
    let mut command = Command::new("git");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command.current_dir(directory).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().split_terminator('\0').map(str::to_owned).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn files_and_their_attributes_are_those_that_git_finds(
        rules in prop::collection::vec((ignore_file(), attributes_file()), PLACES.len()),
        ignores_case: bool,
        project in select(&["", "", "lib"][..]),
    ) {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            std::fs::write(top.join(path), text).unwrap();
        };
        git(&top, &["init", "--template="]);
        let [excludes, attributes] = PLACES[0];
        write(".git/config", &format!("[core]\nignoreCase={ignores_case}\nexcludesFile={excludes}\nattributesFile={attributes}\n"));
        PATHS.iter().for_each(|path| write(path, ""));
        for ([excludes, attributes], texts) in PLACES.iter().zip(&rules) {
            write(excludes, &texts.0);
            write(attributes, &texts.1);
        }
        // A file of attributes counts only if it is in the project.
        git(&top, &["add", "--force", PLACES[2][1], PLACES[3][1], PLACES[4][1]]);

        let root = top.join(project);
        let paths = git(&root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
        let question = ["check-attr", "-z", "linguist-language", "encoding", "--"];
        let answers = git(&root, &Vec::from_iter(question.into_iter().chain(paths.iter().map(String::as_str))));
        let value = |answer: &str| Some(answer.to_owned()).filter(|value| !matches!(&**value, "unspecified" | "unset"));
        let expected = BTreeMap::from_iter(answers.chunks(6).map(|row| (row[0].clone(), [value(&row[2]), value(&row[5])])));

        let source = Source::new("demo", root).unwrap();
        let plan = directory::plan(&source, Path::new(""), &LastRun::default(), &Progress::default()).unwrap();
        let found = BTreeMap::from_iter(plan.unread.into_iter().map(|file| {
            let values = [file.language.map(|language| language.name()), file.decoding.declared_encoding()];
            (file.path, values.map(|value| value.map(str::to_owned)))
        }));
        prop_assert_eq!(found, expected);
    }
}
