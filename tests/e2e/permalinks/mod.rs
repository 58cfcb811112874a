//! Permalinks, and the commands that look after them.

mod changes;
mod following;
mod format_1;
mod handing_over;
mod keeping;
mod upkeep;

use serde_json::json;

use crate::harness::{Reply, Sandbox, Server};

const EARLY: &str = "void early(void) {\n  int needle = 1;\n  use(needle);\n}\n";

fn demo() -> (Sandbox, Server) {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY), ("demo/other.c", "int other;\n")]);
    let server = sandbox.serve(&["demo"]);
    (sandbox, server)
}

fn try_pin(server: &Server, url: &str) -> Reply {
    let body = json!({ "url": url }).to_string();
    server.send("POST", "/api/v2/permalinks", &[("content-type", "application/json")], &body)
}

/// The link's route, `/p/ID`.
#[track_caller]
fn pin(server: &Server, url: &str) -> String {
    let reply = try_pin(server, url);
    assert_eq!(reply.status, 200, "{url}: {}", reply.text());
    let answer: serde_json::Value = serde_json::from_slice(&reply.bytes).unwrap();
    answer["url"].as_str().unwrap().strip_prefix(&server.url).unwrap().to_owned()
}

#[track_caller]
fn redirect(server: &Server, route: &str) -> String {
    let reply = server.get(route);
    assert_eq!(reply.status, 302, "{route}: {}", reply.text());
    reply.header("location").to_owned()
}

/// The page that a link leads to.
#[track_caller]
fn followed(server: &Server, route: &str) -> String {
    server.page(redirect(server, route).split('#').next().unwrap())
}

fn place(row: &serde_json::Value) -> String {
    format!("{}:{}", row["path"].as_str().unwrap(), row["line"])
}

fn described(server: &Server, link: &str, params: &str) -> serde_json::Value {
    server.json(&format!("/api/v2/permalink?id={}{params}", link.strip_prefix("/p/").unwrap()))
}

fn rows(server: &Server, link: &str) -> Vec<String> {
    described(server, link, "")["rows"].as_array().unwrap().iter().map(place).collect()
}

/// `=UNCHANGED -REMOVED +ADDED FROM>TO`.
fn changes(server: &Server, link: &str, params: &str) -> String {
    let changes = &described(server, link, &format!("&changes=true{params}"))["changes"];
    let each = |kind: &str| changes[kind].as_array().unwrap().iter();
    let mut parts = vec![format!("={}", changes["unchanged"])];
    parts.extend(each("removed").map(|row| format!("-{}", place(row))));
    parts.extend(each("added").map(|row| format!("+{}", place(row))));
    parts.extend(each("moved").map(|row| format!("{}>{}", place(&row["from"]), place(&row["to"]))));
    parts.join(" ")
}

/// The first value of an attribute that follows `marker` in a page.
fn after(page: &str, marker: &str) -> String {
    let rest = page.split_once(marker).unwrap_or_else(|| panic!("no {marker} in {page}")).1;
    rest.split('"').next().unwrap().replace("&amp;", "&").replace("&amp;", "&")
}
