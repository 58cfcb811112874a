//! `refscope search`, on a data directory and on a server.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Outcome, Sandbox};

const DEMO: &[(&str, &str)] = &[
    ("demo/a.c", "int grow(int n) {\r\n  /* é */ return grow(n) + grow(1);\r\n}\r\n"),
    ("demo/b.c", "void use(struct box *b) { b->grow(2); }\n"),
];

#[test]
fn a_server_prints_what_its_data_directory_does() {
    let sandbox = Sandbox::with(DEMO);
    sandbox.commit("demo", "Teach boxes to swell");
    let server = sandbox.serve(&["demo", "--base-path", "/source"]);
    let home = format!("{}/", server.url);
    for (arguments, printed) in [
        (&["def:grow"][..], "/demo/a.c:1:int grow(int n) {\n"),
        (&["-F", "--", "->grow("], "/demo/b.c:1:void use(struct box *b) { b->grow(2); }\n"),
        (&["-E", r"GROW\(\d", "-l"], "/demo/a.c\n/demo/b.c\n"),
        (&["--refs", "grow", "-c", "-p", "demo"], "/demo/a.c:2\n/demo/b.c:1\n"),
        (&["--hist", "swell", "--path", "b.c"], "/demo/b.c\n"),
        (
            &["def:use", "--color=always"],
            "\x1b[35m/demo/b.c\x1b[0m:\x1b[32m1\x1b[0m:void \x1b[1;31muse\x1b[0m(struct box *b) { b->grow(2); }\n",
        ),
        (&["-s", "-F", "GROW"], ""),
    ] {
        for place in [&[][..], &["--server", &home]] {
            let outcome = sandbox.run(&[&["search", "--sort=fullpath"], place, arguments].concat());
            assert_eq!((&*outcome.stdout, outcome.code), (printed, Some(printed.is_empty().into())), "{outcome:?}");
        }
    }
}

#[test]
fn editors_and_scripts_get_columns() {
    let sandbox = Sandbox::with(DEMO);
    sandbox.index(&["demo"]);
    let (file, line) = (sandbox.path("demo/a.c").canonicalize().unwrap(), "  /* é */ return grow(n) + grow(1);");
    let printed = sandbox.run(&["search", "--vimgrep", "-E", r"grow\(.\)", "--path", "a.c"]).success();
    assert_eq!(printed, format!("{0}:2:19:{line}\n{0}:2:29:{line}\n", file.display()));

    let record: Value = serde_json::from_str(&sandbox.run(&["search", "--json", "-F", "grow(1"]).success()).unwrap();
    let matches = json!([{"start": 28, "end": 34}]);
    assert_eq!(
        record,
        json!({"path": "/demo/a.c", "line": 2, "column": 28, "text": line, "function": "grow", "tag": null, "matches": matches})
    );
}

#[test]
fn trouble_is_exit_code_two() {
    let sandbox = Sandbox::with(DEMO);
    let server = sandbox.serve(&["demo", "--base-path", "/source"]);
    for (arguments, cause) in [
        (&[][..], "nothing to search for"),
        (&["-E", "grow("], "grow(\n    ^"),
        (&["grow", "--data", "typo"], "no index in typo"),
        (&["grow", "-p", "dmeo"], "dmeo"),
        (&["grow", "-p", "dmeo", "--server", &server.url], "dmeo"),
        (&["grow", "--server", server.url.trim_end_matches("/source")], "address of its home page"),
    ] {
        let outcome = sandbox.run(&[&["search"], arguments].concat());
        outcome.fails_with(cause);
        assert_eq!(outcome.code, Some(2));
    }
}

#[test]
fn a_reader_that_stops_is_no_error() {
    let sandbox = Sandbox::with(&[("demo/a.txt", &"needle\n".repeat(20_000))]);
    sandbox.index(&["demo"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(sandbox.command(&["search", "needle"]).stdout(Stdio::from(writer)));
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}
