//! Bundles that are joined, handed on, lost and deleted.

use super::objects::ask_objects;
use super::*;

fn with_short_grace() -> Sandbox {
    Sandbox::in_cluster("grace = '1s'", &[("refscope.toml", &format!("keep_days = 0\n{MIRROR}"))])
}

#[test]
fn a_join_keeps_a_pinned_commit_that_no_ref_and_no_worker_has() {
    let sandbox = with_short_grace();
    sandbox.write("origin/large.bin", noise(3, 100_000));
    let first = push(&sandbox, "first");
    sandbox.index(CONFIG);
    let (node, base) = (sandbox.node(CONFIG), bundles(&sandbox));
    let lost = push(&sandbox, "lost");
    update(&sandbox, &node);
    pin(&node, &[], "/xref/demo/a.c");
    sandbox.git("origin", &["reset", "--hard", &first]);

    let _worker = sandbox.worker(CONFIG);
    for name in (0..15).map(|number| format!("push{number}")) {
        push(&sandbox, &name);
        reindex(&node);
        wait_for(&node, &name);
    }
    eventually("the small bundles are one", || bundles(&sandbox).len() == 2);
    assert!(base.keys().all(|key| bundles(&sandbox).contains_key(key)));
    let fresh = sandbox.node(CONFIG);
    assert_eq!(logged(&fresh, "/demo/a.c").len(), 16);
    assert_eq!(fresh.page(&format!("/raw/demo/a.c?r={lost}")), "int lost;\n");
}

#[test]
fn bundles_go_with_a_rename_and_outlive_a_removal_as_long_as_a_pin_does() {
    let sandbox = with_short_grace();
    let first = push(&sandbox, "first");
    sandbox.index(CONFIG);
    let (node, uploaded) = (sandbox.node(CONFIG), bundles(&sandbox));
    let link = pin(&node, &[], "/xref/demo/a.c");
    let state = store_of(&sandbox).live().unwrap().id().to_owned();
    sandbox.run(&["project", "rename", "demo", "renamed"]).success();
    assert_eq!(logged(&node, "/renamed/a.c"), [&*first]);
    sandbox.write("refscope.toml", format!("keep_days = 0\n{}", MIRROR.replace("demo", "renamed")));
    sandbox.index(CONFIG);
    assert_eq!((node.files("hist=first"), bundles(&sandbox)), (vec!["/renamed/a.c".to_owned()], uploaded.clone()));

    // The old name goes to another repository.
    sandbox.run(&["project", "remove", "renamed"]).success();
    sandbox.remove("origin");
    let stranger = push(&sandbox, "stranger");
    sandbox.write("refscope.toml", format!("keep_days = 0\n{MIRROR}"));
    let _worker = sandbox.worker(CONFIG);
    wait_for(&node, "stranger");
    assert_eq!(
        [logged(&node, "/demo/a.c"), logged(&node, &format!("/demo/a.c&at={state}"))],
        [[stranger], [first.clone()]]
    );
    assert_eq!(node.get(&format!("/raw/demo/a.c?r={first}")).status, 404);
    sandbox.run(&["forget", &link[3..]]).success();
    eventually("its bundle is deleted", || uploaded.keys().all(|key| !bundles(&sandbox).contains_key(key)));
    assert_eq!(bundles(&sandbox).len(), 1);
}

#[test]
fn another_remote_lends_no_commit() {
    let sandbox = with_origin(MIRROR);
    let old = push(&sandbox, "old");
    sandbox.index(CONFIG);
    sandbox.write("other/a.c", "int other;\n");
    let new = sandbox.commit("other", "Begin");
    sandbox.write("refscope.toml", MIRROR.replace("origin", "other"));
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    assert_eq!((logged(&node, "/demo/a.c"), node.get(&format!("/raw/demo/a.c?r={old}")).status), (vec![new], 404));
}

#[test]
fn a_purge_hides_a_path_and_drops_what_the_remote_no_longer_has() {
    let sandbox = with_short_grace();
    let first = push(&sandbox, "first");
    sandbox.write("origin/key.bin", noise(4, 100_000));
    let leak = sandbox.commit("origin", "Leak");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    node.page(&format!("/raw/demo/key.bin?r={leak}"));
    let purge = || sandbox.run(&["forget", "--file", "/demo/key.bin"]).success();
    purge();
    for route in ["/history/demo/key.bin", &format!("/raw/demo/key.bin?r={leak}")] {
        assert_eq!(node.get(route).status, 410);
    }
    assert!(!node.page(&format!("/commit/demo/?r={leak}")).contains("key.bin"));

    sandbox.git("origin", &["reset", "--hard", &first]);
    update(&sandbox, &node);
    assert!(bundles(&sandbox).values().any(|&bytes| bytes > 10_000));
    purge();
    let _worker = sandbox.worker(CONFIG);
    eventually("no bundle has it", || bundles(&sandbox).values().all(|&bytes| bytes < 10_000));
    assert_eq!(logged(&node, "/demo/a.c"), [first]);
}

#[test]
fn a_check_has_a_lost_bundle_uploaded_again() {
    let sandbox = with_origin(MIRROR);
    sandbox.index(CONFIG);
    bundles(&sandbox).keys().for_each(|key| _ = ask_objects(&sandbox, "DELETE", &format!("/{key}")));
    let node = sandbox.node(CONFIG);
    assert_eq!(node.get("/history/demo/").status, 500);
    let check = sandbox.run(&["check"]);
    assert_contains(&(check.stdout + &check.stderr), "the history of demo is damaged");
    sandbox.index(CONFIG);
    assert_eq!(logged(&node, "/demo/").len(), 1);
    sandbox.run(&["check"]).success();
}
