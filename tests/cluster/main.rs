//! Runs web nodes and workers of the real binary against the real services. `run` starts those, and then this.

#[allow(dead_code, reason = "the rest is for tests/e2e")]
#[path = "../e2e/harness/mod.rs"]
mod harness;
#[allow(dead_code, reason = "the rest is for tests/e2e")]
#[path = "../e2e/hosts/stand_in.rs"]
mod stand_in;

mod history;
mod hosts;
mod jobs;
mod migrating;
mod nodes;
mod outages;
mod wide;
mod workers;

use harness::{Reply, Sandbox, Server, eventually};
use serde_json::{Value, json};

const CONFIG: &[&str] = &["--config", "refscope.toml"];
const MIRROR: &str = "[[project]]\nname = 'demo'\ngit = 'origin'\n";

/// A cluster with this file, and the repository `origin`, whose `a.c` declares `first`.
fn with_origin(config: &str) -> Sandbox {
    let sandbox = Sandbox::in_cluster("", &[("refscope.toml", config)]);
    push(&sandbox, "first");
    sandbox
}

/// Makes `a.c` declare `name`, and gives the commit.
fn push(sandbox: &Sandbox, name: &str) -> String {
    sandbox.write("origin/a.c", format!("int {name};\n"));
    sandbox.commit("origin", &format!("Declare {name}"))
}

#[track_caller]
fn reindex(node: &Server) {
    assert_eq!(node.send("POST", "/api/v2/reindex?project=demo", &[], "").status, 202);
}

/// Waits until `/demo/a.c` declares `name`.
#[track_caller]
fn wait_for(node: &Server, name: &str) {
    eventually(name, || node.get("/raw/demo/a.c").text() == format!("int {name};\n"));
}

#[track_caller]
fn status(node: &Server) -> Value {
    node.json("/api/v2/status")[0].clone()
}

fn get_with(node: &Server, token: &str, route: &str) -> Reply {
    node.send("GET", route, &[("authorization", &format!("Bearer {token}"))], "")
}

/// Pins a page, and gives the route of the link.
#[track_caller]
fn pin(node: &Server, headers: &[(&str, &str)], url: &str) -> String {
    let reply = node.send("POST", "/api/v2/permalinks", headers, &json!({ "url": url }).to_string()).text();
    format!("/p/{}", serde_json::from_str::<Value>(&reply).unwrap()["id"].as_str().expect(&reply))
}
