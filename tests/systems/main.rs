//! Checkouts of Mercurial and Subversion, made and read by the real programs. These fail without them.

#[allow(dead_code, unused_imports, reason = "the other tests use the rest of it")]
#[path = "../e2e/harness/mod.rs"]
mod harness;
mod mercurial;
mod subversion;

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Outcome, Sandbox, Server, assert_contains};

const FIRST: &str = "int one(void) {\n  return 1;\n}\nint two(void) {\n  return legacy();\n}\n";
/// Each of these characters means something to one of the programs.
const ODD: &str = "-é, @1 'x'%41{.txt";
const ODD_IN_URL: &str = "-é, @1 'x'%2541{.txt";

/// Runs a program in a directory, and returns what it printed.
#[track_caller]
fn run(sandbox: &Sandbox, directory: &str, command: &[&str]) -> String {
    let mut program = sandbox.program(command[0]);
    program.current_dir(sandbox.path(directory)).envs([("LC_ALL", "C.UTF-8"), ("HGUSER", "Test <test@example.org>")]);
    Outcome::of(program.args(&command[1..])).success()
}

/// In `demo`, `src/a.c` is added, moved with its directory to `lib/a.c`, and edited; `gone.txt` is deleted.
fn make_history(sandbox: &Sandbox, program: &str, commit: impl Fn(&str)) {
    for (path, text) in [("src/a.c", FIRST), ("gone.txt", "soon\n"), (ODD, "odd\n"), ("keys/k.txt", "hunter2\n")] {
        sandbox.write(format!("demo/{path}"), text);
    }
    commit("Add both");
    run(sandbox, "demo", &[program, "move", "src", "lib"]);
    run(sandbox, "demo", &[program, "remove", "gone.txt"]);
    commit("Move them");
    sandbox.write("demo/lib/a.c", format!("// New.\n{}", FIRST.replace("legacy", "modern")));
    sandbox.write("demo/keys/k.txt", "hunter3\n");
    commit("Modernise <two> für alle\n\nIt was old.");
}

fn column(entries: &Value, name: &str) -> Vec<String> {
    let first_line = |entry: &Value| entry[name].as_str().unwrap().lines().next().unwrap_or_default().to_owned();
    entries.as_array().unwrap().iter().map(first_line).collect()
}

#[track_caller]
fn log(server: &Server, query: &str) -> Vec<String> {
    let messages = column(&server.json(&format!("/api/v2/history?path={query}"))["entries"], "message");
    messages.iter().map(|message| message.split(' ').next().unwrap().to_owned()).collect()
}

/// What both systems answer alike, for [`make_history`] served with `keys/` excluded. Returns the commits, oldest first.
fn check_history(sandbox: &Sandbox, server: &Server, top: &str) -> [String; 3] {
    let entries = &server.json(&format!("/api/v1/history?path={top}/lib/a.c&withFiles=true"))["entries"];
    let [edited, moved, added] = column(entries, "revision").try_into().unwrap();
    assert_eq!(entries[0]["message"], "Modernise <two> für alle\n\nIt was old.");
    assert_eq!(entries[1]["files"], json!([format!("{top}/gone.txt"), format!("{top}/lib/a.c")]));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    assert!(now.abs_diff(entries[0]["date"].as_u64().unwrap() / 1000) < 3600);
    assert_eq!(log(server, &format!("{top}/gone.txt")), ["Move", "Add"]);
    assert_eq!(log(server, &format!("{top}/{ODD_IN_URL}")), ["Add"]);
    assert_eq!(log(server, &format!("{top}/&start=1&max=1&since=2001")), ["Move"]);
    assert!(log(server, &format!("{top}/&author=nobody")).is_empty());

    let blame = column(&server.json(&format!("/api/v1/annotation?path={top}/lib/a.c")), "revision");
    assert_eq!(blame, [&edited, &added, &added, &added, &added, &edited, &added].map(String::clone));
    let page = server.page(&format!("/xref{top}/lib/a.c?a=true"));
    let before = page.rsplit_once(r#"class="before" href=""#).unwrap().1.split('"').next().unwrap();
    let before = server.get(&before.replace("&amp;", "&"));
    assert_eq!(before.header("location"), format!("/xref{top}/lib/a.c?r={moved}&a=true&line=5#5"));

    assert_eq!(server.page(&format!("/raw{top}/lib/a.c?r={added}")), FIRST);
    assert_eq!(server.page(&format!("/raw{top}/{ODD_IN_URL}?r={added}")), "odd\n");
    assert_eq!(
        column(&server.json(&format!("/api/v2/tree?path={top}&r={added}"))["entries"], "name"),
        ["src", ODD, "gone.txt"]
    );
    assert_contains(&server.page(&format!("/xref{top}/src/?r={added}")), "67 B");
    assert_contains(&server.page(&format!("/definition{top}/src/a.c?r={added}&name=two")), "src/a.c:4");
    assert_contains(&server.page(&format!("/commit{top}/?r={moved}")), "renamed from src/a.c");
    assert_contains(&server.page(&format!("/commit{top}/?r={added}")), "<ins>+6</ins>");
    let commit = server.page(&format!("/commit{top}/"));
    assert!(
        commit.contains("<mark>modern</mark>") && commit.contains(">two</a>") && !commit.contains("hunter"),
        "{commit}"
    );
    assert_contains(
        &server.page(&format!("/diff{top}/lib/a.c?r1={top}/src/a.c@{added}&r2={edited}")),
        "<mark>legacy</mark>",
    );
    let compared = server.json(&format!("/api/v2/compare?path={top}&r1={moved}&r2={edited}"));
    assert_eq!(column(&compared["commits"], "revision"), [&*edited]);
    assert_eq!(compared["files"], json!([{"path": format!("{top}/lib/a.c"), "status": "modified"}]));
    let last = server.json(&format!("/api/v2/last-commits?path={top}/"));
    assert_eq!(last["entries"][ODD]["summary"], "Add both");
    assert_eq!(server.files("hist=für"), [format!("{top}/lib/a.c")]);
    assert_eq!(server.files("hist=both"), [format!("{top}/{ODD}"), format!("{top}/lib/a.c")]);
    assert_contains(&server.page(&format!("/rss{top}/")), "Move them");

    sandbox.write("replica/.keep", "");
    for commit in [&added, &moved, &edited] {
        sandbox.write("patch", server.page(&format!("/commit{top}/?r={commit}&format=text")));
        sandbox.git("replica", &["apply", "../patch"]);
    }
    let replayed = std::fs::read_to_string(sandbox.path("replica/lib/a.c")).unwrap();
    assert_eq!(replayed, server.page(&format!("/raw{top}/lib/a.c")));
    assert!(!sandbox.path("replica/gone.txt").exists() && !sandbox.path("replica/keys").exists());

    for revision in ["99", "--config=a.b=c", "all()", "0:1", "null", "{2001-01-01}", "1~x"] {
        assert_eq!(server.get(&format!("/history{top}/?r={revision}")).status, 404, "{revision}");
    }
    assert_eq!(server.get(&format!("/raw{top}/keys/k.txt?r={added}")).status, 404);
    [added, moved, edited]
}

/// A program that leaves the file `mark`.
fn tripwire(sandbox: &Sandbox, path: &str) -> String {
    sandbox.write(path, format!("#!/bin/sh\n: > '{}'\n", sandbox.path("mark").display()));
    std::fs::set_permissions(sandbox.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.path(path).display().to_string()
}

#[track_caller]
fn refused(server: &Server, route: &str, status: u16, cause: &str) {
    let reply = server.get(route);
    assert_eq!(reply.status, status, "{route}: {}", reply.text());
    assert_contains(&reply.text(), cause);
}
