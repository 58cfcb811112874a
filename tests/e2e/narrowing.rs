//! Narrowing a list of references or a search, and keeping that from page to page.

use serde_json::json;

use crate::harness::{Sandbox, Server, assert_contains};

const SYMBOL: &str = "path=/demo/api.h&line=1&column=6";

fn demo() -> (Sandbox, Server) {
    let user = |name: &str| format!("#include \"api.h\"\nvoid {name}() {{ send(1); send(2); send(\"text\"); }}\n");
    let sandbox = Sandbox::with(&[
        ("demo/api.h", "void send(int);\nvoid send(const char *);\n"),
        ("demo/lib/one.cpp", &user("one")),
        ("demo/lib/two.cpp", &user("two")),
        ("demo/test/three.cpp", &user("three")),
    ]);
    let server = sandbox.serve(&["demo"]);
    (sandbox, server)
}

fn link_to(page: &str, label: &str) -> String {
    let before = page.split_once(&format!("\">{label}</a>")).unwrap_or_else(|| panic!("no {label} in {page}")).0;
    before.rsplit_once("href=\"").unwrap().1.replace("&#38;", "&").replace("&amp;", "&")
}

#[test]
fn references_callers_exports_and_agents_keep_to_the_same_files() {
    let (_sandbox, server) = demo();
    for (narrowing, references, callers) in [
        ("", 7, 3),
        ("dir=/demo/lib/", 4, 2),
        ("dir=demo/lib&filter=-two", 2, 1),
        ("tests=hide", 5, 2),
        ("filter=*.h", 1, 0),
    ] {
        let list = server.json(&format!("/api/v2/references?{SYMBOL}&{narrowing}"));
        assert_eq!([&list["total"], &list["leftOut"]], [references, 7 - references], "{narrowing}");
        assert_eq!(server.json(&format!("/api/v2/callers?{SYMBOL}&{narrowing}"))["total"], callers, "{narrowing}");
        let page = server.page(&format!("/references?{SYMBOL}&{narrowing}"));
        assert_eq!(page.contains("This leaves out"), references < 7);
        assert_eq!(server.json(&link_to(&page, "JSON")).as_array().unwrap().len(), references, "{narrowing}");
    }
    let directories = &server.json(&format!("/api/v2/references?{SYMBOL}"))["directories"];
    assert_eq!(*directories, json!([{ "path": "/demo/lib/", "count": 4 }, { "path": "/demo/test/", "count": 2 }]));
    let arguments = json!({ "name": "send", "path": "/demo/api.h", "line": 1, "hide_tests": "true" });
    assert_contains(&server.call_tool("callers", arguments), "2 callers without tests (1 more elsewhere) of send");
    assert_eq!(server.get(&format!("/references?{SYMBOL}&dir=/demo/lbi/")).status, 404);
}

#[test]
fn an_export_of_references_has_each_use_with_its_group_and_certainty() {
    let (_sandbox, server) = demo();
    let rows = server.json(&format!("/references?{SYMBOL}&filter=one&format=json"));
    let row = |index: usize| ["column", "group", "certainty"].map(|name| rows[index][name].clone());
    assert_eq!([row(0), row(1)], [14, 23].map(|column| [json!(column), json!("calls"), json!("sure")]));
    assert!(
        server
            .page(&format!("/references?{SYMBOL}&format=csv"))
            .starts_with(r#""path","line","column","text","function","tag","#)
    );
}

#[test]
fn an_export_has_the_split_strings_that_the_page_lists() {
    let sandbox = Sandbox::with(&[("demo/a.c", "char *a = \"no such\";\nchar *b = \"no \"\n  \"such\";\n")]);
    let rows = sandbox.serve(&["demo"]).json("/export?query=no+such&format=json");
    assert_eq!(Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row["line"].clone())), [1, 2, 3]);
}

#[test]
fn a_list_by_spelling_leads_to_the_symbol() {
    let (_sandbox, server) = demo();
    for page in ["/search?refs=send&sort=fullpath", "/more/demo/lib/one.cpp?query=refs:send"] {
        let link = link_to(&server.page(page), "References to the first send alone, without its namesakes");
        assert_contains(&server.page(&link), r#"of <span class="bold">7</span>"#);
    }
}

#[test]
fn the_form_and_the_box_keep_what_narrows_a_search() {
    let (_sandbox, server) = demo();
    let page = server.page("/search?query=send&dir=/demo/lib/&lang=C%2B%2B&sort=fullpath");
    let form = |id: &str| page.split_once(&format!("<form id=\"{id}\"")).unwrap().1.split("</form>").next().unwrap();
    for (name, value) in [("dir", "/demo/lib/"), ("lang", "C++"), ("sort", "fullpath")] {
        ["box", "sbox"]
            .into_iter()
            .for_each(|id| assert_contains(form(id), &format!("name=\"{name}\" value=\"{value}\"")));
    }
    assert_contains(form("sbox"), r#"name="query" value="send""#);
    let nothing = server.page("/search?refs=send&type=tablegen");
    assert_contains(&nothing, "<option selected>tablegen</option>");
    assert_contains(&nothing, r#"<details id="advanced" open>"#);
}

#[test]
fn lines_matching_is_linked_from_any_file_and_widens_to_everywhere() {
    let (_sandbox, server) = demo();
    for search in ["refs=send&path=one", "query=refs:send+path:one"] {
        let lines = server.page(&link_to(&server.page(&format!("/search?{search}&xrd=1")), "Lines matching"));
        assert_contains(&server.page(&link_to(&lines, "everywhere")), r#"of <span class="bold">4</span>"#);
    }
}

#[test]
fn the_next_page_reads_the_same_state_and_every_facet_can_be_reached() {
    let sandbox = Sandbox::with(&[]);
    (10..40).for_each(|number| sandbox.write(format!("demo/d{number}/a.c"), "int needle;\n"));
    let server = sandbox.serve(&["demo"]);
    let first = server.page("/search?refs=needle&sort=fullpath");
    assert_contains(&server.page(&link_to(&first, "and 15 more")), "dir=/demo/d39/");
    sandbox.write("demo/d00/a.c", "int needle;\n");
    sandbox.index(&["demo"]);
    let second = server.page(&link_to(&first, "Next"));
    assert!(second.contains("/xref/demo/d35/a.c") && !second.contains("/xref/demo/d34/a.c"));
}

#[test]
fn the_examples_of_the_help_use_the_sites_own_words() {
    let source = "struct ledger { int total; };\nint settle_account(int amount) {\n  // Keeps the running balance.\n  return post_entry(amount);\n}\n";
    let sandbox = Sandbox::with(&[("bank/core/ledger.c", source)]);
    let server = sandbox.serve(&["bank"]);
    let help = server.page("/help");
    let links = help.split("<td><a href=\"").skip(1).map(|rest| rest.split('"').next().unwrap().replace("&#38;", "&"));
    let (found, empty): (Vec<_>, Vec<_>) = links.partition(|link| {
        let reply = server.get(link);
        reply.status == 302 || reply.text().contains("search-result")
    });
    assert!(found.len() > 3 * empty.len(), "{empty:#?}");
}
