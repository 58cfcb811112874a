//! `tests/fixtures/format-1` is a record as the first release wrote it. Every later release must open it and show the
//! same, so neither of its files is ever made again. A new format gets a fixture of its own.
//!
//! One of its lists has a row and a function name that no analyser finds, as a pin from a weaker release would.

use serde::Deserialize;

use crate::harness::{Sandbox, assert_contains};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1");

#[derive(Deserialize)]
struct Expected {
    /// The secret of a token in the group that may see the project `vault`, and of one that is not.
    member: String,
    outsider: String,
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    route: String,
    /// For the member and for the outsider.
    statuses: [u16; 2],
    /// In the member's answer.
    holds: Vec<String>,
}

#[test]
fn the_first_format_opens_with_its_pins_and_tokens() {
    let read = |name| std::fs::read(format!("{FIXTURE}/{name}")).unwrap();
    let expected: Expected = serde_json::from_slice(&read("expected.json")).unwrap();
    let sandbox = Sandbox::with(&[("refscope.toml", "[auth]\n")]);
    sandbox.write("refscope-data/record.sqlite", read("record.sqlite"));
    let server = sandbox.serve(&["--config", "refscope.toml", "--keep-days", "0"]);
    for Answer { route, statuses, holds } in &expected.answers {
        let replies = [&expected.member, &expected.outsider]
            .map(|token| server.send("GET", route, &[("authorization", &format!("Bearer {token}"))], ""));
        assert_eq!([replies[0].status, replies[1].status], *statuses, "{route}");
        holds.iter().for_each(|part| assert_contains(&replies[0].text(), part));
    }
    sandbox.run(&["check"]).success();
}
