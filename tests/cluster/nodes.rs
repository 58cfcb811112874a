//! What holds on every web node at once, and what the commands do in a cluster.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::*;
use crate::harness::{Outcome, assert_contains};

#[test]
fn a_node_waits_for_a_worker_and_says_so() {
    let sandbox = with_origin(MIRROR);
    let node = sandbox.node(CONFIG);
    node.wait_until_ready();
    let first_page = node.get("/");
    assert_eq!(first_page.status, 503);
    assert_contains(&first_page.text(), "Waiting for a worker");
    assert_eq!(node.json("/api/v2/status"), json!([]));
    let _worker = sandbox.worker(CONFIG);
    wait_for(&node, "first");
    eventually("the run is recorded", || status(&node)["checked"].is_number());
    assert_eq!(node.send("POST", "/api/v2/reindex?project=/site", &[], "").status, 404);
}

#[test]
fn pins_tokens_and_rules_hold_on_every_node() {
    let sandbox = with_origin(&format!("{MIRROR}allow = ['group:staff']\n[auth]\n"));
    sandbox.index(CONFIG);
    let nodes = [sandbox.node(CONFIG), sandbox.node(CONFIG)];
    let create = |name| sandbox.run(&["token", "create", name, "--group", "staff"]).success().trim().to_owned();
    let (kept, revoked) = (create("kept"), create("revoked"));
    let on_each = |token: &str, route: &str| nodes.each_ref().map(|node| get_with(node, token, route).status);
    let link = pin(&nodes[0], &[("authorization", &format!("Bearer {revoked}"))], "/search?refs=first");
    push(&sandbox, "second");
    sandbox.index(CONFIG);
    assert_contains(&get_with(&nodes[1], &revoked, &link).text(), "a.c");
    assert_eq!(on_each(&revoked, &link), [200; 2]);

    sandbox.run(&["token", "revoke", "revoked"]).success();
    assert_eq!([on_each(&revoked, &link), on_each(&kept, &link)], [[401; 2], [200; 2]]);
    sandbox.run(&["forget", &link]).success();
    assert_eq!(on_each(&kept, &link), [410; 2]);

    assert_eq!(on_each(&kept, "/raw/demo/a.c"), [200; 2]);
    sandbox.write("refscope.toml", format!("{MIRROR}allow = []\n[auth]\n"));
    sandbox.index(CONFIG);
    assert_eq!(on_each(&kept, "/raw/demo/a.c"), [404; 2]);
}

fn files_under(directory: &Path) -> BTreeSet<PathBuf> {
    let entries = directory.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { BTreeSet::from([path]) }).collect()
}

#[test]
fn a_purge_reaches_the_cache_of_a_node() {
    let sandbox = Sandbox::in_cluster("", &[("demo/a.c", "int first;\n"), ("demo/key.txt", "leaked_key\n")]);
    sandbox.index(&["demo"]);
    let node = Server::start(&mut sandbox.command(&["serve", "--listen", "127.0.0.1:0", "--data", "node"]));
    assert_eq!((node.page("/raw/demo/key.txt"), node.files("full=leaked_key").len()), ("leaked_key\n".to_owned(), 1));
    let mut cached = files_under(&sandbox.path("node"));
    cached.retain(|file| file.metadata().unwrap().len() > 20);
    assert!(!cached.is_empty());

    assert_contains(&sandbox.run(&["forget", "--file", "/demo/key.txt"]).success(), "Purged /demo/key.txt");
    assert_eq!((node.get("/raw/demo/key.txt").status, node.files("full=leaked_key").len()), (410, 0));
    assert!(cached.is_disjoint(&files_under(&sandbox.path("node"))));
    assert_eq!(node.files("symbol=first"), ["/demo/a.c"]);
    sandbox.run(&["check"]).success();
}

#[test]
fn a_search_index_that_is_deleted_is_built_again_without_the_source() {
    // A search of only a project or two does not ask OpenSearch.
    let (sandbox, projects) = (Sandbox::in_cluster("grace = '1s'", &[]), ["a", "b", "c"]);
    projects.iter().for_each(|project| sandbox.write(format!("{project}/a.c"), "int needle;\n"));
    sandbox.index(&projects);
    projects.iter().for_each(|project| sandbox.remove(project));
    sandbox.delete_search_index();
    let (node, search) = (sandbox.node(&[]), "/api/v1/search?full=needle");
    let refusal = node.get(search);
    assert_eq!((refusal.status, node.page("/raw/a/a.c")), (503, "int needle;\n".to_owned()));
    assert_contains(&refusal.text(), "OpenSearch");
    let check = sandbox.run(&["check"]);
    assert_eq!(check.code, Some(1));
    assert_contains(&check.stdout, "A worker rebuilds it");

    let _worker = sandbox.worker(&[]);
    for _ in 0..2 {
        eventually("searches work again", || node.get(search).status != 503);
        assert_eq!(node.files("full=needle"), ["/a/a.c", "/b/a.c", "/c/a.c"]);
        sandbox.run(&["check"]).success();
        // The second time, the worker notices by itself.
        sandbox.delete_search_index();
    }
}

#[test]
fn a_command_that_has_no_place_says_what_to_do_instead() {
    let sandbox = with_origin(MIRROR);
    for (arguments, advice) in [
        (&["backup", "copy"][..], "back up PostgreSQL"),
        (&["serve", "--listen", "0", "--read-only"], "more web nodes"),
        (&["serve", "--listen", "0", "origin"], "or to `refscope work`"),
        (&["migrate", "typo"], "no index in typo"),
    ] {
        sandbox.run(arguments).fails_with(advice);
    }
    Outcome::of(sandbox.command(&[]).args(["index", "origin"])).fails_with("run `refscope work`");
    Outcome::of(sandbox.command(&["work"]).env_remove("REFSCOPE_CONFIG")).fails_with("[cluster] table");
    // It must not fall back on a data directory that was moved.
    sandbox.write("refscope.toml", "mistake = 1");
    sandbox.run(&[&["token", "list", "--data", "old"], CONFIG].concat()).fails_with("line 1");
}
