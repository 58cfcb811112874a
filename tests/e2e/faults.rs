//! Kills, a full disk, damage and change: the index stays whole, or says what is wrong.
//!
//! `REFSCOPE_FAULT_ROUNDS` lengthens the random tests.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::harness::{Outcome, Sandbox, Server, assert_contains, eventually};

const FILES: usize = 30;
const PROGRAM: &str = env!("CARGO_BIN_EXE_refscope");

fn rounds() -> usize {
    std::env::var("REFSCOPE_FAULT_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap())
}

/// The same numbers below any bound, on every run.
fn dice() -> impl FnMut(usize) -> usize {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    move |bound| random.next_u32() as usize % bound
}

/// Gives every file of `demo` new content, marked with `version`.
fn write_version(sandbox: &Sandbox, version: usize) {
    for file in 0..FILES {
        let functions: String =
            (0..20).map(|n| format!("int f{version}_{file}_{n}(int a) {{ return a + {n}; }}\n")).collect();
        sandbox.write(format!("demo/{file}.c"), format!("int marker = {version};\n{functions}"));
    }
}

/// The one version that all the files are in.
#[track_caller]
fn version_in(lines: &str) -> usize {
    let versions: Vec<usize> =
        lines.lines().map(|line| line.rsplit([' ', ';']).nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!((versions.len(), BTreeSet::from_iter(&versions).len()), (FILES, 1), "{lines}");
    versions[0]
}

#[track_caller]
fn served_version(server: &Server) -> usize {
    version_in(&server.page("/export?defs=marker&format=text"))
}

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn a_kill_never_mixes_two_runs() {
    let (sandbox, mut roll) = (Sandbox::with(&[]), dice());
    write_version(&sandbox, 0);
    let began = Instant::now();
    sandbox.index(&["demo"]);
    let (whole, mut published) = (began.elapsed(), 0);
    for version in 1..=rounds() {
        write_version(&sandbox, version);
        if version % 4 == 0 {
            sandbox.remove("refscope-data/derived");
        }
        let arguments = if version % 3 == 0 { &["serve", "demo", "--listen", "0"][..] } else { &["index", "demo"] };
        let mut victim = sandbox.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * roll(120) as u32 / 100);
        victim.kill().unwrap();
        victim.wait().unwrap();
        let served = served_version(&sandbox.serve(&[]));
        assert!(served == published || served == version, "{served} after {published} in round {version}");
        published = served;
    }
    assert_eq!(served_version(&sandbox.serve(&["demo"])), rounds());
}

#[test]
fn a_kill_loses_no_permalink_that_was_returned() {
    let (sandbox, mut roll, mut pins) = (Sandbox::with(&[]), dice(), Vec::new());
    for version in 0..rounds() / 2 {
        write_version(&sandbox, 2 * version);
        // With no retention, each run collects all that no pin holds.
        let server = sandbox.serve(&["demo", "--keep-days", "0"]);
        write_version(&sandbox, 2 * version + 1);
        let mut indexer = sandbox.command(&["index", "demo"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(roll(300) as u64));
        let body = r#"{"url": "/search?defs=marker&n=100"}"#;
        let reply = server.send("POST", "/api/v2/permalinks", &[("Content-Type", "application/json")], body);
        let url = serde_json::from_slice::<Value>(&reply.bytes).unwrap()["url"].as_str().unwrap().to_owned();
        pins.push((url.trim_start_matches(&server.url).to_owned(), 2 * version));
        drop(server);
        std::thread::sleep(Duration::from_millis(roll(300) as u64));
        indexer.kill().unwrap();
        indexer.wait().unwrap();
    }
    let server = sandbox.serve(&["demo"]);
    let tag = regex::Regex::new("<[^>]*>").unwrap();
    for (pin, version) in pins {
        let page = tag.replace_all(&server.page(&pin), "").into_owned();
        let is_in = |pinned: usize| page.matches(&format!("marker = {pinned};")).count() >= FILES;
        assert!(is_in(version) || is_in(version + 1), "{page}");
    }
    sandbox.run(&["check"]).success();
}

#[test]
fn a_write_that_fails_leaves_the_last_index() {
    let (sandbox, mut roll) = (Sandbox::with(&[]), dice());
    write_version(&sandbox, 0);
    let server = sandbox.serve(&["demo"]);
    write_version(&sandbox, 1);
    sandbox.write("demo/noise.bin", (0..2 << 20).map(|_| roll(256) as u8).collect::<Vec<_>>());
    // A limit on file size stands in for a full disk, which only root could arrange.
    for blocks in ["0", "70", "1500"] {
        let script = r#"trap '' XFSZ; ulimit -f "$1"; exec "$0" index demo"#;
        Outcome::of(sandbox.program("sh").args(["-c", script, PROGRAM, blocks])).fails_with("data directory");
        assert_eq!(served_version(&server), 0);
    }
    sandbox.index(&["demo"]);
    assert_eq!(served_version(&server), 1);
}

/// Root gives up its right to pass over permissions.
fn unprivileged(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    if sandbox.path("").metadata().unwrap().uid() != 0 {
        return sandbox.command(arguments);
    }
    let mut command = sandbox.program("setpriv");
    command.args(["--bounding-set=-all", "--inh-caps=-all", PROGRAM]).args(arguments);
    command
}

fn chmod(sandbox: &Sandbox, mode: &str, path: &str) {
    Outcome::of(sandbox.program("chmod").args(["-R", mode, path])).success();
}

#[test]
fn a_read_only_data_directory_is_served_but_not_indexed() {
    let sandbox = Sandbox::with(&[]);
    write_version(&sandbox, 0);
    sandbox.index(&["demo"]);
    write_version(&sandbox, 1);
    chmod(&sandbox, "a-w", "refscope-data");
    Outcome::of(&mut unprivileged(&sandbox, &["index", "demo"])).fails_with("is read-only");
    assert_eq!(version_in(&Outcome::of(&mut unprivileged(&sandbox, &["search", "def:marker"])).success()), 0);
    let server = Server::start(&mut unprivileged(&sandbox, &["serve", "demo", "--listen", "0"]));
    server.wait_until_ready();
    assert_eq!(served_version(&server), 0);
    assert_contains(&server.log(), "is read-only");
    chmod(&sandbox, "u+w", "refscope-data");
}

#[test]
fn what_cannot_be_read_is_named() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int a;"), ("demo/shut.c", "int b;"), ("demo/vault/c.c", "int c;")]);
    Outcome::of(sandbox.program("chmod").args(["0", "demo/shut.c", "demo/vault"])).success();
    let summary = Outcome::of(&mut unprivileged(&sandbox, &["index", "demo"])).success();
    assert_contains(&summary, "demo/shut.c: skipped: it cannot be read: Permission denied");
    assert_contains(&summary, "demo/vault: cannot be read: permission denied");
    chmod(&sandbox, "u+rwx", "demo");
    assert_contains(&sandbox.index(&["demo"]), "3 files, 18 B; 2 new or changed");
}

#[test]
fn damaged_derived_data_is_rebuilt_without_the_source() {
    let sandbox = Sandbox::with(&[]);
    write_version(&sandbox, 7);
    sandbox.index(&["demo"]);
    sandbox.remove("demo");
    type Harm = Option<fn(&mut Vec<u8>)>;
    let (deleted, cut, overwritten): (Harm, Harm, Harm) =
        (None, Some(|bytes| bytes.truncate(bytes.len() / 2)), Some(|bytes| bytes.fill(0x55)));
    let hollowed: Harm = Some(|bytes| {
        let middle = bytes.len() / 4..bytes.len() * 3 / 4;
        bytes[middle].fill(0xff);
    });
    for (suffix, harms) in [
        ("facts.sqlite", &[deleted, cut, overwritten, hollowed][..]),
        ("meta.json", &[deleted, cut]),
        (".term", &[deleted, hollowed]),
        (".idx", &[cut, hollowed]),
        (".fast", &[overwritten]),
    ] {
        for harm in harms {
            let mut files = files_under(&sandbox.path("refscope-data/derived"));
            files.retain(|path| path.to_str().unwrap().ends_with(suffix));
            let mut bytes = fs::read(&files[0]).unwrap();
            fs::remove_file(&files[0]).unwrap();
            if let Some(harm) = harm {
                harm(&mut bytes);
                fs::write(&files[0], bytes).unwrap();
            }
            let server = sandbox.serve(&[]);
            // Damage inside the facts may first show to a reader, who gets a refusal and no wrong answer.
            let route = "/api/v1/search?def=marker&symbol=f7*&code=int";
            eventually(&format!("{suffix} is rebuilt"), || server.get(route).status == 200);
            assert_eq!(server.json(route)["resultCount"], FILES, "{suffix}");
            assert_eq!(served_version(&server), 7, "{suffix}");
        }
    }
}

#[test]
fn damage_that_only_a_run_meets_is_rebuilt() {
    let sandbox = Sandbox::with(&[]);
    write_version(&sandbox, 0);
    sandbox.commit("demo", "Begin with a marker");
    sandbox.index(&["demo"]);
    const PAGE: usize = 16 << 10;
    // The second page is the root of the first table.
    let harms: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes[PAGE..2 * PAGE].fill(0xff), |bytes| bytes[4 * PAGE..].fill(0xff)];
    for (name, harm) in ["facts.sqlite", "history-1.sqlite"].into_iter().flat_map(|name| harms.map(|harm| (name, harm)))
    {
        let path = files_under(&sandbox.path("refscope-data/derived")).into_iter().find(|path| path.ends_with(name));
        let mut bytes = fs::read(path.as_ref().unwrap()).unwrap();
        harm(&mut bytes);
        fs::write(path.unwrap(), bytes).unwrap();
        sandbox.index(&["demo"]);
        sandbox.run(&["check"]).success();
        assert_eq!(sandbox.serve(&[]).files("hist=marker&def=marker").len(), FILES, "{name}");
    }
}

#[test]
fn a_repository_that_breaks_off_fails_no_project_with_the_same_files() {
    let sandbox = Sandbox::with(&[]);
    write_version(&sandbox, 0);
    sandbox.commit("demo", "Begin");
    for name in ["broken", "whole"] {
        sandbox.git("", &["clone", "--bare", "--no-hardlinks", "demo", name]);
    }
    let blob = sandbox.git("demo", &["rev-parse", "HEAD:7.c"]);
    let object = format!("broken/objects/{}/{}", &blob[..2], &blob[2..]);
    let bytes = fs::read(sandbox.path(&object)).unwrap();
    sandbox.remove(&object);
    sandbox.write(&object, &bytes[..bytes.len() - 8]);
    sandbox.run(&["index", "broken", "whole"]).fails_with("`broken`");
    assert_eq!(served_version(&sandbox.serve(&[])), 0);
}

#[test]
fn files_that_change_during_a_run_are_right_after_the_next() {
    let sandbox = Sandbox::with(&[]);
    write_version(&sandbox, 0);
    let mut indexer = sandbox.command(&["index", "demo"]).stdout(Stdio::null()).spawn().unwrap();
    let mut version = 0;
    while indexer.try_wait().unwrap().is_none() {
        version += 1;
        sandbox.remove(&format!("demo/{}.c", version % FILES));
        write_version(&sandbox, version);
    }
    assert!(indexer.wait().unwrap().success());
    assert_eq!(served_version(&sandbox.serve(&["demo"])), version);
}

#[test]
fn an_incremental_index_answers_as_a_fresh_one() {
    const TEXTS: [&str; 6] =
        ["int pool;\n", "int grow(int pool) {\n  return pool;\n}\n", "// pool\n", "", "\0pool", "def grow(): pool\n"];
    const NAMES: [&str; 8] = ["a.c", "b.c", "a.py", "a.txt", "x/a.c", "x/y/b.h", "x-y.c", "X.C"];
    let (sandbox, mut roll) = (Sandbox::with(&[("demo/kept.c", "int pool;\n")]), dice());
    let server = sandbox.serve(&["demo"]);
    for round in 0..rounds() {
        for _ in 0..4 {
            let [path, other] = [(); 2].map(|()| format!("demo/{}", NAMES[roll(NAMES.len())]));
            match (fs::read(sandbox.path(&path)), roll(4)) {
                (Ok(bytes), action @ 0..3) => {
                    (action < 2).then(|| sandbox.remove(&path));
                    (action > 0).then(|| sandbox.write(other, bytes));
                }
                _ => sandbox.write(path, TEXTS[roll(TEXTS.len())].repeat(1 + roll(2))),
            }
        }
        if round == 1 {
            // Only files of some age are passed over by their stamps.
            std::thread::sleep(Duration::from_secs(3));
        }
        sandbox.index(&["demo"]);
        let fresh = sandbox.serve(&["demo", "--data", &format!("fresh-{round}")]);
        for query in
            ["full=pool", "symbol=pool", "def=grow", "code=oo", "path=a*", "query=pool or grow", "full=p*l -grow"]
        {
            let [got, wanted] = [&server, &fresh].map(|server| {
                let text = server.page(&format!("/api/v1/search?{query}"));
                assert!(serde_json::from_str::<Value>(&text).unwrap()["resultCount"].is_u64());
                text[text.find("resultCount").unwrap()..].to_owned()
            });
            assert_eq!(got, wanted, "{query} in round {round}");
        }
        assert_eq!(server.page("/api/v1/projects/demo/files"), fresh.page("/api/v1/projects/demo/files"));
    }
}
