//! Workers that come, go, freeze and disagree.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::harness::{Outcome, Worker, assert_contains};

/// A worker that gets a signal in the middle of its first run, once it has fetched and listed.
fn worker_that_gets(sandbox: &Sandbox, signal: &str) -> Worker {
    let git = Outcome::of(sandbox.program("sh").args(["-c", "command -v git"])).success();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *cat-file*--batch*) mkdir \"${{0%/*}}/../signalled\" 2>/dev/null && kill -{signal} $PPID && sleep 2;; esac\n\
         exec {} \"$@\"\n",
        git.trim()
    );
    sandbox.write("bin/git", script);
    std::fs::set_permissions(sandbox.path("bin/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let worker = Worker::start(sandbox.command(&["work", "--data", "doomed"]).args(CONFIG).env("PATH", path));
    eventually("the worker has its signal", || sandbox.path("signalled").exists());
    worker
}

/// With `first` indexed, and `second` pushed and asked for.
fn with_a_push_waiting() -> (Sandbox, Server) {
    let sandbox = with_origin(MIRROR);
    sandbox.index(CONFIG);
    push(&sandbox, "second");
    let node = sandbox.node(CONFIG);
    reindex(&node);
    (sandbox, node)
}

#[test]
fn a_frozen_worker_cannot_publish_late() {
    let (sandbox, node) = with_a_push_waiting();
    let mut frozen = worker_that_gets(&sandbox, "STOP");
    let commit = push(&sandbox, "third");
    let other = sandbox.worker(CONFIG);
    wait_for(&node, "third");
    drop(other);
    frozen.signal("CONT");
    frozen.wait_for_log("its job is no longer this worker's");
    assert_eq!((status(&node)["commit"].as_str(), node.files("symbol=second").len()), (Some(&*commit), 0));

    push(&sandbox, "fourth");
    reindex(&node);
    wait_for(&node, "fourth");
    assert_eq!(frozen.end(), None);
}

#[test]
fn another_worker_finishes_the_job_of_one_that_was_killed() {
    let (sandbox, node) = with_a_push_waiting();
    let mut killed = worker_that_gets(&sandbox, "KILL");
    eventually("it is dead", || killed.end() == Some(None));
    assert_eq!(node.files("symbol=first"), ["/demo/a.c"]);
    let _other = sandbox.worker(CONFIG);
    wait_for(&node, "second");
    assert_contains(&sandbox.run(&["check"]).success(), "sound");
}

#[test]
fn a_worker_that_is_stopped_gives_its_job_back() {
    let (sandbox, node) = with_a_push_waiting();
    let mut stopped = worker_that_gets(&sandbox, "TERM");
    eventually("it has ended", || stopped.end() == Some(Some(0)));
    let job = status(&node);
    assert_eq!([&job["stage"], &job["secondsToNextUpdate"], &job["error"]], [&json!("idle"), &json!(0), &Value::Null]);
    assert_contains(&node.page("/metrics"), "refscope_jobs{state=\"waiting\"} 1");
}

#[test]
fn a_worker_with_another_disk_publishes_nothing_new_and_polls_without_a_mirror() {
    let sandbox = with_origin(&format!("{MIRROR}refs = ['v*']\n"));
    sandbox.git("origin", &["tag", "v1"]);
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    let before = status(&node);
    let work = || sandbox.index(&[CONFIG, &["--data", "other"]].concat());
    work();
    assert!(!sandbox.path("other/mirrors/demo.git").exists());
    reindex(&node);
    assert_contains(&work(), "demo@v1: 1 file, 11 B; no change");
    assert_eq!(status(&node)["published"], before["published"]);
    assert_contains(&sandbox.run(&["project", "list"]).success(), "demo\tmirrors/demo.git\t");
}

#[test]
fn a_failure_shows_on_every_node_backs_off_and_clears() {
    let sandbox = Sandbox::in_cluster("", &[("refscope.toml", MIRROR)]);
    sandbox
        .run(&[&["work", "--until-idle"], CONFIG].concat())
        .fails_with("project `demo` was not updated: cannot fetch");
    let node = sandbox.node(CONFIG);
    assert_contains(status(&node)["error"].as_str().unwrap(), "does not appear to be a git repository");
    assert!(status(&node)["secondsToNextUpdate"].as_u64().unwrap() <= 10);
    assert_contains(&node.page("/"), "The last update of demo failed");
    push(&sandbox, "first");
    let _worker = sandbox.worker(CONFIG);
    wait_for(&node, "first");
    eventually("the warning is gone", || !node.page("/").contains("out of date"));
}

#[test]
fn the_latest_configuration_is_in_force_and_workers_with_another_rest() {
    let sandbox = with_origin(MIRROR);
    sandbox.write("origin/secret.c", "int hidden;\n");
    push(&sandbox, "second");
    let (old, node) = (sandbox.worker(CONFIG), sandbox.node(CONFIG));
    wait_for(&node, "second");
    sandbox.write("refscope.toml", format!("{MIRROR}exclude = ['secret.c']\n"));
    sandbox.index(CONFIG);
    old.wait_for_log("another configuration");
    assert!(node.files("symbol=hidden").is_empty());

    push(&sandbox, "third");
    reindex(&node);
    old.signal("HUP");
    wait_for(&node, "third");
    assert!(node.files("symbol=hidden").is_empty());
}
