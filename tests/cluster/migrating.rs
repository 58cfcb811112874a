//! `refscope migrate`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::*;
use crate::harness::{Outcome, assert_contains};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1");

pub(super) fn on_one_machine(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(&[]);
    command.args(arguments).args(["--data", "old", "--config", "alone.toml"]);
    command
}

#[test]
fn a_move_that_is_interrupted_carries_on_with_every_pin_and_token() {
    let config = format!("sources = ['root']\n{MIRROR}");
    let sandbox = with_origin(&config);
    sandbox.write("alone.toml", config);
    (0..40).for_each(|number| sandbox.write(format!("root/p{number}/a.c"), format!("int common, own{number};\n")));
    let old = Server::start(&mut on_one_machine(&sandbox, &["serve", "--listen", "127.0.0.1:0"]));
    old.wait_until_ready();
    let link = pin(&old, &[], "/search?refs=first");
    push(&sandbox, "second");
    reindex(&old);
    wait_for(&old, "second");
    let (everywhere, published) = (old.files("symbol=common"), status(&old)["published"].clone());
    assert!(old.stop().success());
    Outcome::of(&mut on_one_machine(&sandbox, &["token", "create", "ci"])).success();

    let (node, migrate) = (sandbox.node(CONFIG), [&["migrate", "old"], CONFIG].concat());
    let writer = refscope_store::Store::open(sandbox.path("old")).unwrap().writer().unwrap();
    sandbox.run(&migrate).fails_with("another indexer");
    drop(writer);
    let mut first = sandbox.command(&migrate).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(first.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains("Moving 1/41")));
    first.kill().unwrap();
    assert_eq!(first.wait().unwrap().code(), None);
    let worker = sandbox.worker(CONFIG);
    worker.wait_for_log("`refscope migrate` has not finished");
    assert_eq!(node.get("/raw/p0/a.c").status, 503);

    for _ in 0..2 {
        assert_contains(&sandbox.run(&migrate).success(), "permalinks 1, tokens 1");
    }
    assert_eq!(node.files("symbol=common"), everywhere);
    assert_contains(&node.page(&link), "a.c");
    worker.wait_until_idle();
    assert_eq!(status(&node)["published"], published);
    push(&sandbox, "third");
    reindex(&node);
    wait_for(&node, "third");
    sandbox.run(&["check"]).success();
}

#[test]
fn the_first_format_moves_though_nothing_is_derived_yet() {
    let read = |name| std::fs::read(format!("{FIXTURE}/{name}")).unwrap();
    let expected: Value = serde_json::from_slice(&read("expected.json")).unwrap();
    let sandbox = Sandbox::in_cluster("", &[("refscope.toml", "[auth]\n")]);
    sandbox.write("refscope-data/record.sqlite", read("record.sqlite"));
    assert_contains(&sandbox.run(&[&["migrate"], CONFIG].concat()).success(), "Rebuilt the index");
    sandbox.remove("refscope-data");
    let node = sandbox.node(CONFIG);
    for answer in expected["answers"].as_array().unwrap() {
        let route = answer["route"].as_str().unwrap();
        let replies = ["member", "outsider"].map(|who| get_with(&node, expected[who].as_str().unwrap(), route));
        assert_eq!(json!([replies[0].status, replies[1].status]), answer["statuses"], "{route}");
        answer["holds"]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|part| assert_contains(&replies[0].text(), part.as_str().unwrap()));
    }
    sandbox.run(&["check"]).success();
}

#[test]
fn a_cluster_that_holds_other_data_is_refused() {
    let sandbox = with_origin(MIRROR);
    sandbox.write("alone.toml", MIRROR);
    Outcome::of(&mut on_one_machine(&sandbox, &["index"])).success();
    sandbox.index(CONFIG);
    sandbox.run(&["migrate", "old"]).fails_with("holds other data");
}
