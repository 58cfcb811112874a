//! The home page, directories and missing files.

use super::{between, demo, links, text};
use crate::harness::{Sandbox, assert_contains};

#[test]
fn home_lists_each_project_in_the_form_and_as_a_link() {
    let sandbox = Sandbox::with(&[("one/a.c", "int a;\n"), ("Old <Tools>/b.c", "int b;\nint c;\n")]);
    let home = sandbox.serve(&["one", "Old <Tools>"]).page("/");
    let select = between(&home, "<select id=\"project\" name=\"project\"", "</select>")[0];
    assert_eq!(
        between(select, "<option value=\"", "\"").into_iter().map(text).collect::<Vec<_>>(),
        ["Old <Tools>", "one"]
    );
    assert_eq!(links(&home, "Old <Tools>"), ["/xref/Old%20%3CTools%3E/"]);
    assert_contains(&home, "3 lines in 2 files of 2 projects");
}

#[test]
fn a_listing_puts_directories_first_and_joins_a_chain_of_them() {
    let (_sandbox, server) = demo(&[("a/b/c/d.c", "int d;\n"), ("Zed.c", "\n"), ("a:b.c", "\n"), ("src.c", "\n")]);
    let listing = server.page("/xref/demo/");
    let names = between(&listing, "<td class=\"name\">", "</td>");
    assert_eq!(names.into_iter().map(text).collect::<Vec<_>>(), ["..", "a/b/c/", "src/", "a:b.c", "src.c", "Zed.c"]);
    assert_eq!(links(&listing, "a:b.c"), ["a%3Ab.c"]);
    assert_eq!(server.get("/xref/demo/a?x=1").header("location"), "/xref/demo/a/?x=1");
    assert_eq!(links(&server.page("/xref/"), "demo/"), ["demo/"]);
}

#[test]
fn a_readme_is_rendered_below_its_directory_and_cannot_run() {
    let readme = "# Demo\n\n[The box](src/box.h#L2) <script>alert(1)</script>\n";
    let (_sandbox, server) = demo(&[("README.md", readme), ("src/readme.txt", "a < b\n")]);
    let root = server.page("/xref/demo/");
    assert_contains(&root, "<h1 id=\"md-demo\">Demo</h1>");
    assert_eq!(links(&root, "The box"), ["/xref/demo/src/box.h#2"]);
    assert!(!root.contains("alert"));
    assert_contains(&server.page("/xref/demo/src/"), "a &lt; b\n</pre>");
}

#[test]
fn a_missing_file_offers_its_namesakes_likeliest_first() {
    let (_sandbox, server) = demo(&[("old/BOX.h", "\n")]);
    let reply = server.get("/xref/demo/lib/src/box.h");
    assert_eq!(reply.status, 404);
    let page = reply.text();
    let choices = between(between(&page, "<ul class=\"choices\">", "</ul>")[0], "href=\"", "\"");
    assert_eq!(choices, ["/xref/demo/src/box.h", "/xref/demo/old/BOX.h", "/xref/demo/"]);
}

#[test]
fn scripts_get_the_tree_the_outline_and_context() {
    let (_sandbox, server) = demo(&[("a.c", "\n")]);
    let tree = server.json("/api/v2/tree?path=/demo");
    assert_eq!(
        tree["entries"][0],
        serde_json::json!({"name": "src", "path": "/demo/src/", "kind": "directory", "url": "/xref/demo/src/"})
    );
    assert_eq!(tree["entries"][1]["kind"], "file");
    assert_eq!(
        server.json("/api/v2/outline?path=/demo/src/box.cpp")["symbols"],
        serde_json::json!([{"name": "grow", "kind": "function", "scope": "Box", "line": 3, "endLine": 10, "depth": 0}])
    );
    let context = server.json("/api/v2/context?path=/demo/src/box.cpp&from=9&to=40");
    assert_eq!(
        context["lines"],
        serde_json::json!([{"number": 9, "html": "  <span class=\"k\">return</span> total;"}, {"number": 10, "html": "}"}])
    );
}
