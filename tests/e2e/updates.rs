//! Staying current: mirrors, webhooks, watching and the status page.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;

use serde_json::Value;

use crate::harness::{Outcome, Sandbox, Server, assert_contains, eventually};

const SERVE: &[&str] = &["--config", "refscope.toml"];
const MIRROR: &str = "[[project]]\nname = 'demo'\ngit = 'origin'\n";

fn with_origin(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("origin/a.c", "int first;\n"), ("refscope.toml", config), ("secret", "s3cret\n")]);
    sandbox.commit("origin", "Begin, for #12");
    sandbox
}

fn push(sandbox: &Sandbox, name: &str) -> String {
    sandbox.write("origin/a.c", format!("int {name};\n"));
    sandbox.commit("origin", "Push")
}

fn wait_for(server: &Server, name: &str) {
    eventually(name, || !server.files(&format!("symbol={name}")).is_empty());
}

fn status(server: &Server, project: &str) -> Value {
    server.json("/api/v2/status").as_array().unwrap().iter().find(|found| found["name"] == project).unwrap().clone()
}

#[test]
fn a_mirror_is_fetched_by_index_and_on_its_schedule() {
    let sandbox = with_origin(&format!("{MIRROR}update_every = '1s'\nrefs = ['v*']\n"));
    assert_contains(&sandbox.index(SERVE), "demo: 1 file");
    let server = sandbox.serve(SERVE);
    sandbox.git("origin", &["tag", "v1"]);
    let commit = push(&sandbox, "second");
    wait_for(&server, "second");
    assert_eq!(server.files("symbol=first&rev=v1"), ["/demo/a.c"]);
    assert_eq!(status(&server, "demo")["commit"], commit);
}

#[test]
fn only_a_signed_webhook_starts_a_fetch() {
    let sandbox = with_origin(&format!("{MIRROR}webhook_secret = {{ file = 'secret' }}\n[auth]\nanonymous = true\n"));
    let server = sandbox.serve(SERVE);
    push(&sandbox, "second");
    let hook = |project: &str, header: (&str, &str), body: &str| {
        server.send("POST", &format!("/hooks/{project}"), &[header], body)
    };
    let signed = ("X-Hub-Signature-256", "sha256=85614d6c2a07287467f9460056f6375bc8b27d3da4d6ac75659133473e0a0ee3");
    let refusals = [
        hook("demo", signed, "{\"ref\":2}"),
        hook("demo", ("X-Gitlab-Token", "guess"), "{}"),
        hook("none", ("X-Gitlab-Token", ""), "{}"),
    ];
    assert!(refusals.iter().all(|reply| reply.status == 403 && reply.bytes == refusals[0].bytes));
    assert_eq!(server.send("POST", "/api/v2/reindex?project=demo", &[], "").status, 403);
    assert!(status(&server, "demo")["secondsToNextUpdate"].as_u64().unwrap() > 300);

    assert_eq!(hook("demo", signed, "{\"ref\":1}").status, 202);
    wait_for(&server, "second");
    push(&sandbox, "third");
    let large = " ".repeat(3 << 20);
    assert_eq!(hook("demo", ("X-Gitlab-Token", "s3cret"), &large).status, 202);
    wait_for(&server, "third");
    assert!(!server.log().contains("s3cret"));
}

#[test]
fn a_remote_that_hangs_or_fails_holds_up_no_other() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let others = format!(
        "[[project]]\nname = 'slow'\ngit = 'git://{}/x'\n[[project]]\nname = 'late'\ngit = 'late'\n",
        silent.local_addr().unwrap()
    );
    let sandbox = with_origin(&format!("{MIRROR}{others}"));
    let server = Server::start(sandbox.command(&["serve", "--listen", "127.0.0.1:0"]).args(SERVE));
    eventually("the good project is served", || server.get("/raw/demo/a.c").status == 200);
    assert_eq!(status(&server, "slow")["stage"], "fetching");

    std::thread::spawn(move || silent.incoming().for_each(drop));
    server.wait_until_ready();
    assert_contains(&server.page("/status"), "does not appear to be a git repository");
    assert!(status(&server, "slow")["error"].is_string());
    sandbox.git("", &["clone", "origin", "late"]);
    assert_eq!(server.send("POST", "/api/v2/reindex?project=late", &[], "").status, 202);
    eventually("the error is gone", || status(&server, "late")["error"].is_null());
    assert_eq!(server.files("symbol=first"), ["/demo/a.c", "/late/a.c"]);
}

#[test]
fn watching_follows_edits_new_directories_and_commits() {
    let sandbox = with_origin("");
    sandbox.write("origin/large.c", " ".repeat(2000));
    let server = sandbox.serve(&["origin", "--watch", "--max-file-size", "1KB", "--data", "origin/data"]);
    sandbox.write("origin/new/deep/b.c", "int second;\n");
    wait_for(&server, "second");
    sandbox.remove("origin/a.c");
    eventually("the file is gone", || server.files("symbol=first").is_empty());
    sandbox.git("origin", &["commit", "--allow-empty", "--message", "Change nothing"]);
    let commit = sandbox.git("origin", &["rev-parse", "HEAD"]);
    eventually("the commit is noticed", || status(&server, "origin")["commit"] == commit);
    assert_eq!(status(&server, "origin")["skipped"][0]["path"], "/origin/large.c");
}

#[test]
fn bugs_files_and_commits_link_to_where_the_file_says() {
    let links = "bugs = [{ pattern = '#(\\d+)', url = 'https://host.example/issues/{1}' }]\n\
        upstream_file = 'https://host.example/blob/{commit}/{path}'\nupstream_commit = 'https://host.example/c/{commit}'\n";
    let sandbox = with_origin(&format!("{MIRROR}{links}"));
    let (server, commit) = (sandbox.serve(SERVE), sandbox.git("origin", &["rev-parse", "HEAD"]));
    assert_contains(&server.page("/history/demo/a.c"), "href=\"https://host.example/issues/12\">#12</a>");
    assert_contains(&server.page("/xref/demo/a.c"), &format!("https://host.example/blob/{commit}/a.c"));
    assert_contains(&server.page("/commit/demo/"), &format!("https://host.example/c/{commit}"));

    sandbox.write("refscope.toml", format!("{MIRROR}upstream_file = 'https://host.example/{{file}}'\n"));
    sandbox.run(&["index", "--config", "refscope.toml"]).fails_with("line 4");
}

#[test]
fn a_failing_project_warns_only_its_own_readers() {
    let hidden = "[[project]]\nname = 'hidden'\ngit = 'nowhere'\nallow = []\n[auth]\nanonymous = true\n";
    let sandbox = with_origin(&format!("{MIRROR}{hidden}"));
    let server = sandbox.serve(SERVE);
    assert!(!server.page("/").contains("out of date"));
    assert_contains(&server.page("/metrics"), "refscope_index_failed 0");
    drop(server);

    sandbox.write("refscope.toml", format!("{MIRROR}[[project]]\nname = 'late'\ngit = 'nowhere'\n{hidden}"));
    let server = sandbox.serve(SERVE);
    assert_contains(&server.page("/"), "The last update of late failed");
    assert_contains(&server.page("/metrics"), "refscope_index_failed 1");
    assert!(!server.page("/xref/demo/a.c").contains("out of date"));
    assert_contains(&server.get("/xref/late/").text(), "late has no files in the index");
    assert_contains(&server.get("/xref/hidden/").text(), "There is no /hidden.");
}

#[test]
fn watching_goes_on_in_a_directory_that_takes_the_place_of_the_first() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int first;\n"), ("next/a.c", "int second;\n")]);
    let server = sandbox.serve(&["demo", "--watch"]);
    for (from, to) in [("demo", "old"), ("next", "demo")] {
        std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    wait_for(&server, "second");
    sandbox.write("demo/a.c", "int third;\n");
    wait_for(&server, "third");
}

#[test]
fn watching_sees_commits_in_a_linked_worktree_and_above_a_subdirectory() {
    let sandbox = Sandbox::with(&[("main/part/a.c", "int first;\n")]);
    sandbox.commit("main", "Begin");
    sandbox.git("main", &["worktree", "add", "-b", "topic/one", "../linked"]);
    let server = sandbox.serve(&["main/part", "linked", "--watch"]);
    for (checkout, project) in [("main", "part"), ("linked", "linked"), ("main", "part")] {
        sandbox.git(checkout, &["commit", "--allow-empty", "--message", project]);
        let commit = sandbox.git(checkout, &["rev-parse", "HEAD"]);
        eventually("the commit is noticed", || status(&server, project)["commit"] == commit);
    }
    sandbox.git("linked", &["checkout", "--detach", "main"]);
    eventually("HEAD is followed", || status(&server, "linked")["commit"] == status(&server, "part")["commit"]);
}

#[test]
fn watching_goes_on_past_directories_that_cannot_be_read() {
    let sandbox = Sandbox::with(&[]);
    let places = ["demo/a", "demo/b/c", "demo/b/shut", "demo/b/z", "demo/z", "new/a", "new/shut", "new/z"];
    places.iter().for_each(|place| sandbox.write(format!("{place}/a.c"), "int first;\n"));
    let chmod = |arguments: &[&str]| Outcome::of(sandbox.program("chmod").args(arguments)).success();
    chmod(&["0", "demo/b/shut", "new/shut"]);
    // Root gives up its right to pass over permissions.
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    let mut command = sandbox.program(if is_root { "setpriv" } else { "env" });
    command.args(["--bounding-set=-all", "--inh-caps=-all"].iter().filter(|_| is_root));
    let serve = [env!("CARGO_BIN_EXE_refscope"), "serve", "demo", "--watch", "--listen", "127.0.0.1:0"];
    let server = Server::start(command.args(serve));
    server.wait_until_ready();
    assert_eq!(status(&server, "demo")["watched"], true);
    let edit = |place: &str| {
        let name = place.replace('/', "_");
        sandbox.write(format!("{place}/a.c"), format!("int {name};\n"));
        wait_for(&server, &name);
    };
    ["demo/a", "demo/b/c", "demo/b/z", "demo/z"].into_iter().for_each(edit);

    std::fs::rename(sandbox.path("new"), sandbox.path("demo/new")).unwrap();
    eventually("the new directory is indexed", || server.files("symbol=first").len() == 2);
    ["demo/new/a", "demo/new/z"].into_iter().for_each(edit);
    chmod(&["755", "demo/b/shut", "demo/new/shut"]);
    eventually("what can now be read is indexed", || server.files("symbol=first").len() == 2);
    ["demo/b/shut", "demo/new/shut"].into_iter().for_each(edit);
}
