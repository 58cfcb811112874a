//! History, blame, diffs and other revisions, on real repositories.

mod indexed;
mod pages;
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

#[track_caller]
fn refused(server: &Server, route: &str, status: u16, cause: &str) {
    let reply = server.get(route);
    assert_eq!(reply.status, status, "{route}: {}", reply.text());
    crate::harness::assert_contains(&reply.text(), cause);
}
