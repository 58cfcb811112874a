//! History, blame, diffs and other revisions, on real repositories.

mod indexed;
mod old_commits;
mod pages;
mod questions;
mod repositories;

use crate::harness::{Sandbox, Server};

const FIRST: &str = "int one;\nint two;\nint three;\n";
const LAST: &str = "int one;\nint two;\nint three;\nlong four;\n";

/// `demo/src/a.c` is added, moved to `b.c` and extended. Returns the three commits.
fn three_commits() -> (Sandbox, [String; 3]) {
    let sandbox = Sandbox::with(&[("demo/src/a.c", FIRST), ("demo/top.txt", "top\n")]);
    let added = sandbox.commit("demo", "Add the counters");
    sandbox.git("demo", &["mv", "src/a.c", "src/b.c"]);
    let moved = sandbox.commit("demo", "Move them");
    sandbox.write("demo/src/b.c", LAST);
    let extended = sandbox.commit("demo", "Extend <the> frobnicator\n\nA fourth was missing.");
    (sandbox, [added, moved, extended])
}

fn revisions(entries: &serde_json::Value) -> Vec<String> {
    entries.as_array().unwrap().iter().map(|entry| entry["revision"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn logged(server: &Server, path: &str) -> Vec<String> {
    revisions(&server.json(&format!("/api/v1/history?path={path}"))["entries"])
}

#[track_caller]
fn blamed(server: &Server, path: &str) -> Vec<String> {
    revisions(&server.json(&format!("/api/v1/annotation?path={path}")))
}

/// Where the link with this text, or the first whose tag holds it, leads.
#[track_caller]
fn link(page: &str, text: &str) -> String {
    let is_it = |link: &&str| link.split("</a>").next().unwrap().contains(text);
    let link = page.split("<a ").skip(1).find(is_it).unwrap_or_else(|| panic!("no link {text:?} in:\n{page}"));
    let url = link.split_once("href=\"").unwrap().1.split(['"']).next().unwrap();
    url.replace("&amp;", "&").replace("&amp;", "&").split('#').next().unwrap().to_owned()
}

/// Where an address leads in the end, with its fragment.
#[track_caller]
fn arrival(server: &Server, route: &str) -> String {
    let reply = server.get(route.split('#').next().unwrap());
    match reply.status {
        302 => arrival(server, reply.header("location")),
        200 => route.to_owned(),
        status => panic!("{route}: {status} {}", reply.text()),
    }
}

#[track_caller]
fn refused(server: &Server, route: &str, status: u16, cause: &str) {
    let reply = server.get(route);
    assert_eq!(reply.status, status, "{route}: {}", reply.text());
    crate::harness::assert_contains(&reply.text(), cause);
}

/// Pins a page, and gives the pin's address.
#[track_caller]
fn pin(server: &Server, url: &str) -> String {
    let body = serde_json::json!({ "url": url }).to_string();
    let answer = server.send("POST", "/api/v2/permalinks", &[("Content-Type", "application/json")], &body).text();
    format!("/p/{}", &answer.split_once("/p/").expect(&answer).1[..12])
}
