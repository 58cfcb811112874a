//! History on nodes that never see the repository.

mod objects;
mod searching;
mod upkeep;

use std::process::Command;

use objects::{Relay, bundles};
use refscope_store::{ClusterSettings, Store};

use super::*;
use crate::harness::assert_contains;

/// The commits of a path, newest first.
#[track_caller]
fn logged(node: &Server, path: &str) -> Vec<String> {
    let log = node.json(&format!("/api/v1/history?path={path}"));
    log["entries"].as_array().unwrap().iter().map(|entry| entry["revision"].as_str().unwrap().to_owned()).collect()
}

/// Has a worker with an empty disk bring `demo` up to date.
#[track_caller]
fn update(sandbox: &Sandbox, node: &Server) {
    reindex(node);
    sandbox.index(&[CONFIG, &["--data", "passing"]].concat());
    sandbox.remove("passing");
}

fn store_of(sandbox: &Sandbox) -> Store {
    let [postgres, opensearch, objects] = ["postgres", "opensearch", "objects"].map(|key| sandbox.cluster_key(key));
    let mut settings = ClusterSettings::new(&postgres, &opensearch, &objects);
    settings.name = sandbox.cluster_key("name");
    settings.objects_endpoint = Some(sandbox.cluster_key("objects_endpoint"));
    Store::in_cluster(sandbox.path("own"), &settings).unwrap()
}

/// Bytes that do not compress, so that a bundle's size shows whether it has them.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let states =
        std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1)));
    states.skip(1).map(|state| (state >> 56) as u8).take(length).collect()
}

#[test]
fn a_new_node_gives_the_answers_of_one_machine() {
    let sandbox = with_origin(&format!("exclude = ['hidden.c']\n{MIRROR}refs = ['v1']\n"));
    sandbox.write("origin/hidden.c", "int concealed;\n");
    let second = push(&sandbox, "second");
    sandbox.git("origin", &["tag", "--annotate", "--message", "One", "v1"]);
    sandbox.git("origin", &["mv", "a.c", "b.c"]);
    sandbox.commit("origin", "Move it");
    sandbox.index(CONFIG);
    let origin = sandbox.path("origin");
    let config =
        format!("exclude = ['hidden.c']\n[[project]]\nname = 'demo'\ngit = '{}'\nrefs = ['v1']\n", origin.display());
    let one_machine = Sandbox::with(&[("refscope.toml", &config)]);
    let (alone, node) = (one_machine.serve(CONFIG), sandbox.node(CONFIG));
    eventually("one machine has read the messages", || alone.get("/api/v1/search?hist=second").status == 200);
    ["origin", "refscope-data"].iter().for_each(|directory| sandbox.remove(directory));

    for route in [
        "/api/v1/history?path=/demo/b.c&withFiles=true",
        "/api/v1/history?path=/demo/&withFiles=true",
        "/api/v1/annotation?path=/demo/b.c",
        "/api/v1/projects/demo/repositories/type",
        "/api/v2/last-commits?path=/demo/",
        "/raw/demo/a.c?r=v1",
    ] {
        assert_eq!(node.page(route), alone.page(route), "{route}");
    }
    assert_eq!(node.files("hist=second"), ["/demo/b.c"]);
    assert_contains(&node.page("/xref/demo/b.c"), "/history/demo/b.c");
    assert_contains(&node.page("/xref/demo/b.c?a=true"), &second[..8]);
    assert_contains(&node.page("/history/demo/"), "v1");
    assert_eq!(node.files("symbol=second&rev=main"), ["/demo/b.c"]);
    let commit = node.page(&format!("/commit/demo/?r={second}"));
    assert!(commit.contains("Declare second") && !commit.contains("hidden.c") && !commit.contains("concealed"));
    assert_eq!(node.get("/raw/demo/hidden.c?r=v1").status, 404);
}

#[test]
fn a_default_branch_that_cannot_be_read_is_not_called_unindexed() {
    let sandbox = with_origin(MIRROR);
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    let statuses = || ["/raw/demo/a.c?rev=main", "/search?query=first+rev:main"].map(|route| node.get(route).status);
    assert_eq!(statuses(), [200; 2]);
    let damage = format!(r#"ALTER TABLE "{}".mirror RENAME branch TO lost"#, sandbox.cluster_key("name"));
    let psql = Command::new("psql").args([&sandbox.cluster_key("postgres"), "--command", &damage]).output().unwrap();
    assert!(psql.status.success(), "{psql:?}");
    assert_eq!(statuses(), [500; 2]);
    node.page("/raw/demo/a.c");
}

#[test]
fn refs_follow_the_remote_and_only_new_objects_are_sent() {
    let sandbox = with_origin(MIRROR);
    sandbox.write("origin/large.bin", noise(1, 100_000));
    let base = sandbox.commit("origin", "Add a large file");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    let text_in = |revision: &str| node.get(&format!("/raw/demo/a.c?r={revision}"));
    sandbox.git("origin", &["switch", "--create", "topic"]);
    push(&sandbox, "aside");
    sandbox.git("origin", &["switch", "main"]);
    let second = push(&sandbox, "second");
    update(&sandbox, &node);
    assert_eq!(
        (text_in("topic").text(), &logged(&node, "/demo/")[..2]),
        ("int aside;\n".to_owned(), &[second, base.clone()][..])
    );

    // These bring no object, and git would refuse to bundle them.
    sandbox.git("origin", &["tag", "light", &base]);
    sandbox.git("origin", &["branch", "--move", "topic", "renamed"]);
    update(&sandbox, &node);
    assert_eq!(["light", "renamed", "topic"].map(|name| text_in(name).status), [200, 200, 404]);
    assert_eq!(bundles(&sandbox).len(), 2);

    sandbox.git("origin", &["tag", "--annotate", "--message", "Old", "heavy", &base]);
    sandbox.git("origin", &["branch", "--delete", "--force", "renamed"]);
    update(&sandbox, &node);
    assert_eq!(["heavy", "renamed"].map(|name| text_in(name).status), [200, 404]);

    sandbox.git("origin", &["reset", "--hard", &base]);
    let forced = push(&sandbox, "forced");
    update(&sandbox, &node);
    for node in [&node, &sandbox.node(CONFIG)] {
        assert_eq!(logged(node, "/demo/")[..2], [&*forced, &base]);
        assert_eq!((node.files("hist=forced").len(), node.files("hist=second").len()), (1, 0));
    }
    let sizes = Vec::from_iter(bundles(&sandbox).into_values().map(|bytes| bytes > 10_000));
    assert_eq!(sizes, [true, false, false, false]);
}

#[test]
fn a_node_fetches_each_bundle_once_and_only_for_history() {
    let sandbox = with_origin(MIRROR);
    sandbox.index(CONFIG);
    let relay = Relay::for_objects(&sandbox);
    let node = Server::start(&mut sandbox.command(&[
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--data",
        "node",
        "--config",
        Relay::CONFIG,
    ]));
    let link = node.get(&pin(&node, &[], "/xref/demo/a.c")).header("location").to_owned();
    for route in ["/xref/demo/", "/xref/demo/a.c", "/search?hist=first", &link] {
        node.page(route);
    }
    assert_eq!(relay.bundles_asked_for(), 0);

    let read_together = |commits| {
        std::thread::scope(|scope| {
            (0..8).for_each(|_| _ = scope.spawn(|| assert_eq!(logged(&node, "/demo/").len(), commits)))
        });
        relay.bundles_asked_for()
    };
    assert_eq!(read_together(1), 1);
    push(&sandbox, "second");
    update(&sandbox, &node);
    assert_eq!(read_together(2), 2);
    sandbox.remove("node/cache");
    assert_eq!(read_together(2), 4);

    relay.set_down(true);
    assert_eq!(logged(&node, "/demo/").len(), 2);
    let third = push(&sandbox, "third");
    update(&sandbox, &node);
    let by_hash = [format!("/commit/demo/?r={third}"), format!("/xref/demo/a.c?rev={third}")];
    for route in ["/history/demo/", "/api/v1/annotation?path=/demo/a.c", &by_hash[0], &by_hash[1]] {
        let reply = node.get(route);
        assert_eq!(reply.status, 503, "{route}: {}", reply.text());
        assert_contains(&reply.text(), "object store");
    }
    relay.set_down(false);
    assert_eq!(logged(&node, "/demo/")[0], third);
}

#[test]
fn a_repository_may_be_larger_than_a_part_and_than_the_cache() {
    let sandbox = Sandbox::in_cluster("cache_size = '1MB'", &[("refscope.toml", MIRROR)]);
    let large = noise(2, 33 << 20);
    sandbox.write("origin/large.bin", &large);
    let first = push(&sandbox, "first");
    sandbox.remove("origin/large.bin");
    push(&sandbox, "second");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    let third = push(&sandbox, "third");
    update(&sandbox, &node);
    assert_eq!(bundles(&sandbox).len(), 3);
    eventually("it is fetched", || node.get("/history/demo/").status == 200);
    assert_eq!(logged(&node, "/demo/a.c")[0], third);
    assert!(node.get(&format!("/raw/demo/large.bin?r={first}")).bytes == large);
}

#[test]
fn shallow_and_sha256_remotes_have_history() {
    let config = "[[project]]\nname = 'demo'\ngit = 'shallow'\n[[project]]\nname = 'wide'\ngit = 'wide'\n";
    let sandbox = with_origin(config);
    let second = push(&sandbox, "second");
    sandbox.git("", &["clone", "--no-local", "--depth", "1", "origin", "shallow"]);
    sandbox.git("", &["init", "--object-format=sha256", "wide"]);
    sandbox.write("wide/a.c", "int wide;\n");
    let wide = sandbox.commit("wide", "Begin");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    sandbox.write("shallow/a.c", "int third;\n");
    let third = sandbox.commit("shallow", "Go on");
    update(&sandbox, &node);
    assert_eq!([logged(&node, "/demo/a.c"), logged(&node, "/wide/a.c")], [vec![third, second], vec![wide]]);
}

#[test]
fn a_checkout_has_none_though_its_path_is_on_the_node() {
    let sandbox = with_origin("[[project]]\nname = 'demo'\npath = 'origin'\n");
    sandbox.write("origin/inner/b.c", "int inner;\n");
    sandbox.commit("origin/inner", "Nest");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    for path in ["/demo/a.c", "/demo/inner/b.c"] {
        assert!(!node.page(&format!("/xref{path}")).contains("/history/demo"));
        let reply = node.get(&format!("/history{path}"));
        assert_eq!(reply.status, 404);
        assert_contains(&reply.text(), "only for projects that it mirrors with git");
    }
    assert_eq!(bundles(&sandbox).len(), 0);
}
