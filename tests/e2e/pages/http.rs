//! What holds on every route: the base path, caching, compression, the content policy and `at=`.

use super::{between, demo, links};
use crate::harness::{Sandbox, assert_contains};

#[test]
fn every_link_stays_under_the_base_path_and_leads_somewhere() {
    let sandbox = Sandbox::with(&[
        ("demo/c++/a b.c", "int needle(int x) { return x; }\n"),
        ("demo/c++/a b.h", "int needle(int);\n"),
        ("demo/README.md", "[a](c++)\n"),
    ]);
    let server = sandbox.serve(&["demo", "--base-path", "/tools/code"]);
    for route in [
        "/",
        "/xref/",
        "/xref/demo/",
        "/xref/demo/c++/a b.c",
        "/search?refs=x",
        "/more/demo/c++/a b.c?refs=x",
        "/xref/no",
    ] {
        let page = server.get(route).text();
        let addresses = ["href=\"/", "src=\"/", "action=\"/"].into_iter().flat_map(|start| between(&page, start, "\""));
        for address in addresses.map(super::text) {
            let target = address.strip_prefix("tools/code").unwrap_or_else(|| panic!("{route} links to /{address}"));
            let status = server.get(target.split('#').next().unwrap()).status;
            let is_posted_to = page.contains(&format!("method=\"post\" action=\"/{address}\""));
            let expected: &[u16] = if is_posted_to { &[405] } else { &[200, 302] };
            assert!(expected.contains(&status), "{route} links to {target}, which answers {status}");
        }
    }
    assert_contains(&server.page("//xref//demo//c++//"), "a b.c");
}

#[test]
fn an_unchanged_page_is_not_sent_again() {
    let (sandbox, server) = demo(&[]);
    let status = |route, header, value: &str| server.send("GET", route, &[(header, value)], "").status;
    let tag = server.get("/xref/demo/src/box.h").header("etag").to_owned();
    assert_eq!(status("/xref/demo/src/box.h", "if-none-match", &tag), 304);
    let modified = server.get("/raw/demo/src/box.h").header("last-modified").to_owned();
    assert_eq!(status("/raw/demo/src/box.h", "if-modified-since", &modified), 304);
    assert_eq!(status("/raw/demo/src/box.h", "if-modified-since", "Thu, 01 Jan 2004 00:00:00 GMT"), 200);

    sandbox.write("demo/src/box.h", "class Crate;\n");
    let file = std::fs::File::options().write(true).open(sandbox.path("demo/src/box.h")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000)).unwrap();
    sandbox.index(&["demo"]);
    assert_eq!(status("/raw/demo/src/box.h", "if-modified-since", &modified), 200);
    assert_eq!(status("/xref/demo/src/box.h", "if-none-match", &tag), 200);
}

#[test]
fn pages_are_compressed_and_allow_no_inline_script() {
    let (_sandbox, server) = demo(&[]);
    let reply = server.send("GET", "/", &[("accept-encoding", "zstd")], "");
    assert_eq!(reply.header("content-encoding"), "zstd");
    assert_contains(reply.header("content-security-policy"), "script-src 'self'; style-src 'self';");
    let home = server.page("/");
    let style = server.get(between(&home, "<link rel=\"stylesheet\" href=\"", "\"")[0]);
    assert_eq!(style.header("content-type"), "text/css; charset=utf-8");
    assert_contains(style.header("cache-control"), "immutable");
}

#[test]
fn an_error_is_a_page_for_people_and_json_for_programs() {
    let (_sandbox, server) = demo(&[]);
    let (page, answer) = (server.get("/nowhere"), server.get("/api/v2/context?path=/demo/src/box.h&from=x"));
    assert_eq!((page.status, page.header("content-type")), (404, "text/html; charset=utf-8"));
    assert_eq!((answer.status, answer.header("content-type")), (400, "application/json"));
    assert_eq!(answer.text(), r#"{"message":"`from` must be a whole number from 0 up, not `x`."}"#);
    assert_eq!(server.send("POST", "/search", &[], "x").status, 405);
}

#[test]
fn a_page_can_be_read_as_it_was_before_a_reindex() {
    let (sandbox, server) = demo(&[]);
    let at = between(&server.page("/"), "data-at=\"", "\"")[0].to_owned();
    sandbox.write("demo/src/box.h", "class Crate;\n");
    sandbox.index(&["demo"]);
    assert_contains(&server.page("/xref/demo/src/box.h"), "Crate");

    let earlier = server.page(&format!("/xref/demo/src/box.h?at={at}"));
    assert_contains(&earlier, "A box of things");
    let today = server.get(&links(&earlier, "The same place today")[0]);
    assert_eq!(today.header("location"), "/xref/demo/src/box.h");
    assert_eq!(links(&earlier, "src"), [format!("/xref/demo/src/?at={at}")]);
    let unknown = server.get("/xref/demo/src/box.h?at=unknown");
    assert_eq!(unknown.status, 404);
    assert_eq!(links(&unknown.text(), "Open it in the current index"), ["/xref/demo/src/box.h"]);
}
