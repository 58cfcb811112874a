//! A start at which some project has no index yet.

use std::net::TcpListener;

use crate::harness::{Outcome, Sandbox, Server, assert_contains, eventually};

const SERVE: &[&str] = &["serve", "--listen", "127.0.0.1:0", "--config", "refscope.toml"];
const SLOW: &str = "[[project]]\nname = 'slow'\ngit = 'stand-in:origin'\n";
/// In place of ssh: it gives the start of a clone, and the rest once the file `gate` is gone.
const HALTING_SSH: &str = "git upload-pack origin | {
    dd bs=1 count=100000 2>/dev/null
    dd bs=1 count=1 of=next.$$ 2>/dev/null
    while [ -s next.$$ ] && [ -e gate ]; do sleep 0.1; done
    cat next.$$ -
}";

fn with_halting_clone(config: &str) -> (Sandbox, Server) {
    let sandbox =
        Sandbox::with(&[("refscope.toml", config), ("ssh", HALTING_SSH), ("gate", ""), ("near/a.c", "int needle;\n")]);
    for file in 0..200u64 {
        let noise = (0..200).map(|line| format!("{:x}\n", (file * 200 + line).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        sandbox.write(format!("origin/{file}.txt"), String::from_iter(noise));
    }
    sandbox.commit("origin", "Begin");
    let server =
        Server::start(sandbox.command(SERVE).env("GIT_SSH_COMMAND", "sh ssh").env("GIT_SSH_VARIANT", "simple"));
    (sandbox, server)
}

#[test]
fn a_lone_mirror_whose_host_is_down_is_tried_again() {
    let down = TcpListener::bind("127.0.0.1:0").unwrap();
    let table = format!("[[project]]\nname = 'far'\ngit = 'git://{}/far'\n", down.local_addr().unwrap());
    std::thread::spawn(move || down.incoming().for_each(drop));
    let sandbox = Sandbox::with(&[("refscope.toml", &table), ("origin/a.c", "int needle;\n")]);
    let server = sandbox.serve(&SERVE[3..]);
    assert_contains(&server.page("/status"), "cannot fetch it");
    assert_contains(&server.page("/"), "The status page");
    assert!(server.json("/api/v2/status")[0]["secondsToNextUpdate"].as_u64().is_none_or(|seconds| seconds <= 80));

    // The same address now leads to a repository, and nothing asks for an update.
    sandbox.commit("origin", "Begin");
    let url = table.split('\'').nth(3).unwrap();
    sandbox.write(".gitconfig", format!("[url \"{}\"]\ninsteadOf = {url}\n", sandbox.path("origin").display()));
    eventually("a retry brings it", || server.get("/raw/far/a.c").status == 200);
}

#[test]
fn a_first_clone_shows_its_progress() {
    let (sandbox, server) = with_halting_clone(SLOW);
    eventually("objects arrive", || server.get("/").text().contains("Receiving objects"));
    let page = server.get("/").text();
    assert_contains(&page, "aria-label=\"Cloning slow\" max=\"100\" value=");
    assert_contains(&server.page("/status"), "Receiving objects");
    sandbox.remove("gate");
    server.wait_until_ready();
    assert!(server.json("/api/v2/status")[0]["transfer"].is_null());
}

#[test]
fn beside_a_local_project_pages_say_that_more_is_coming() {
    let hidden = "[[project]]\nname = 'unseen'\ngit = 'stand-in:origin'\nallow = []\n[auth]\nanonymous = true\n";
    let (sandbox, server) = with_halting_clone(&format!("{SLOW}[[project]]\nname = 'near'\npath = 'near'\n{hidden}"));
    eventually("the local project is served", || server.get("/raw/near/a.c").status == 200);
    let waiting = server.get("/xref/slow/1.txt");
    assert_eq!((waiting.status, server.get("/xref/unseen/").status), (503, 404));
    assert_contains(&waiting.text(), "slow is being cloned.");
    assert!(waiting.text().contains("id=\"progress\"") && !waiting.text().contains("Cloning unseen"));
    for route in ["/", "/search?query=nowhere", "/api/v1/search?symbol=needle"] {
        assert_contains(&server.page(route), "slow is not indexed yet");
    }
    assert!(!server.page("/xref/near/a.c").contains("not indexed yet"));
    sandbox.remove("gate");
    server.wait_until_ready();
    assert!(!server.page("/").contains("not indexed yet"));
}

#[test]
fn a_local_remote_may_belong_to_another_user() {
    let sandbox = Sandbox::with(&[
        ("origin/a.c", "int first;\n"),
        ("refscope.toml", "[[project]]\nname = 'demo'\ngit = 'origin'\n"),
    ]);
    for name in ["first", "second"] {
        sandbox.write("origin/a.c", format!("int {name};\n"));
        sandbox.commit("origin", "Push");
        // Git's own switch for tests, since only root could give the files away.
        let mut index = sandbox.command(&["index", "--config", "refscope.toml"]);
        Outcome::of(index.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")).success();
        assert_contains(&sandbox.run(&["search", name]).success(), "a.c");
    }
}
