//! Result pages, "Lines Matching", exports and suggestions.

use super::{between, demo, files, lines, links, text};
use crate::harness::{Sandbox, Server, assert_contains};

/// Thirty files that each use `needle` on twelve lines.
fn haystack() -> (Sandbox, Server) {
    let sandbox = Sandbox::with(&[]);
    for number in 0..30 {
        let directory = if number < 20 { "lib" } else { "tools" };
        sandbox.write(
            format!("hay/{directory}/f{number:02}.c"),
            format!("void f{number}(void) {{\n{}}}\n", "  needle();\n".repeat(12)),
        );
    }
    let server = sandbox.serve(&["hay"]);
    (sandbox, server)
}

#[test]
fn lines_matching_has_scopes_and_tags_in_opengroks_markup() {
    let (_sandbox, server) = demo(&[]);
    let page = server.page("/more/demo/src/box.cpp?refs=step");
    assert_contains(&page, r#"<span class="pagetitle">Lines Matching <span class="bold">refs:step</span></span>"#);
    assert_eq!(
        lines(&page),
        ["3 int Box::grow(int step) {  in grow()  argument", "4   int total = size + step; // total so far  in grow()"]
    );
    assert_contains(&page, r##"<a class="s" href="/xref/demo/src/box.cpp#3"><span class="l">3</span> "##);
    assert_contains(
        &page,
        r##"<b>step</b>) {</a>  <a class="scope" href="/xref/demo/src/box.cpp#3">in grow()</a>  <i>argument</i><br/>"##,
    );
    assert_eq!(lines(&server.page("/more/demo/src/box.h?refs=Box&context=1")).len(), 3);
    assert_eq!(server.get("/more/demo/src?refs=step").header("location"), "/xref/demo/src/");
}

#[test]
fn paging_lists_each_file_once_with_its_first_lines() {
    let (_sandbox, server) = haystack();
    let first = server.page("/search?refs=needle&sort=fullpath&count=all");
    assert_contains(&text(&first), "Searched refs:needle (Results 1 – 25 of 30) sorted by path");
    assert_eq!(lines(&first).len(), 250);
    assert_eq!(lines(&server.page(&links(&first, "[all …]")[0])).len(), 12);
    let second = server.page(&links(&first, "Next")[0]);
    assert!(links(&second, "Next").is_empty());
    let listed = [files(&first), files(&second)].concat();
    assert!(listed.len() == 30 && listed.is_sorted_by(|a, b| a < b), "{listed:?}");
    assert_eq!(lines(&server.page(&links(&first, "all")[0])).len(), 360);
    assert_contains(server.get("/search?refs=needle&start=900").header("location"), "start=25");
    assert_eq!(files(&server.page("/search?refs=needle&n=-1&start=x")).len(), 25);
    assert_eq!(server.get("/search?refs=needle&n=10001").status, 400);
}

#[test]
fn a_facet_narrows_the_search_and_can_be_removed() {
    let (_sandbox, server) = haystack();
    let page = server.page("/search?query=needle&count=all");
    let facet = between(&page, "<li>", "</li>").into_iter().find(|facet| facet.contains("tools")).unwrap();
    assert!(text(facet).ends_with(" 10"), "{facet}");
    let narrowed = server.page(&text(between(facet, "href=\"", "\"")[0]));
    assert_eq!(files(&narrowed).len(), 10);
    assert_eq!(files(&server.page(&links(&narrowed, "/hay/tools/ ×")[0])).len(), 25);
}

#[test]
fn a_single_hit_leads_straight_to_its_line() {
    let (_sandbox, server) = demo(&[]);
    assert_eq!(server.get("/s?defs=Box").header("location"), "/xref/demo/src/box.h?fi=Box#2");
    assert_eq!(server.get("/search?path=box.cpp").header("location"), "/xref/demo/src/box.cpp");
    assert_eq!(files(&server.page("/s?defs=Box&xrd=1")), ["/demo/src/box.h"]);
    assert_eq!(server.get("/search?full=&refs=").header("location"), "/");
}

#[test]
fn the_box_takes_pasted_code_and_says_how_it_read_it() {
    let (_sandbox, server) = demo(&[("log.c", "char *m = \"cannot open \"\n  \"the file\";\n")]);
    let page = server.page("/search?query=grow(int lang:c%2B%2B");
    assert_eq!(files(&page).len(), 2);
    assert_contains(between(&page, "<p class=\"pagetitle\">", "</p>")[0], "grow(int");
    assert_contains(&page, "value=\"grow(int lang:c++\"");
    let split = server.page("/search?code=cannot open the file&xrd=1");
    assert_eq!(files(between(&split, "<section class=\"split\">", "</section>")[0]), ["/demo/log.c"]);
}

#[test]
fn no_results_come_with_near_spellings() {
    let (_sandbox, server) = demo(&[]);
    let page = server.page("/search?refs=totla");
    assert_contains(&page, "did not match any files.</p>");
    assert_eq!(files(&server.page(&links(&page, "total")[0])), ["/demo/src/box.cpp"]);
}

#[test]
fn a_bad_query_is_pointed_at_and_stays_text() {
    let (_sandbox, server) = demo(&[]);
    let reply = server.get("/search?full=<b> \"open");
    assert_eq!(reply.status, 400);
    let page = reply.text();
    assert_contains(&page, "<title>Search Error</title>");
    assert_contains(&page, "&lt;b&gt; <mark>&quot;</mark>open");
    assert_eq!(server.get(&links(&page, "Search for this text exactly as it is")[0]).status, 200);
    let unknown = server.get("/search?refs=Box&project=dmeo");
    assert_eq!(unknown.status, 400);
    assert_contains(&unknown.text(), "dmeo");
}

#[test]
fn an_export_holds_the_whole_result() {
    let (_sandbox, server) = haystack();
    let page = server.page("/search?refs=needle&sort=fullpath");
    let export = server.get(&links(&page, "text")[0]);
    assert_contains(export.header("content-disposition"), "attachment");
    assert_eq!(export.text().lines().count(), 360);
    assert_contains(export.text().lines().next().unwrap(), "hay/lib/f00.c:2:  needle();");
    assert_eq!(server.page(&links(&page, "CSV")[0]).lines().count(), 361);
    assert_contains(&server.json(&links(&page, "JSON")[0]).to_string(), "/hay/tools/f29.c");
    assert_eq!(server.get("/export?refs=needle&format=xls").status, 400);
}

#[test]
fn every_example_on_the_help_page_runs() {
    let (_sandbox, server) = demo(&[]);
    let page = server.page("/help");
    let examples = between(&page, "<td><a href=\"", "\"");
    assert!(examples.len() > 20);
    for address in examples.into_iter().map(text) {
        let reply = server.get(&address);
        assert!(matches!(reply.status, 200 | 302), "{address}: {}", reply.text());
    }
}

#[test]
fn the_palette_and_the_box_suggest_names() {
    let (_sandbox, server) = demo(&[]);
    assert_eq!(server.json("/api/v2/palette?q=bxcpp&kind=file")["items"][0]["url"], "/xref/demo/src/box.cpp");
    assert_eq!(server.json("/api/v2/palette?q=Box")["items"][0]["url"], "/xref/demo/src/box.h#2");
    assert_eq!(server.json("/api/v2/suggest?query=gro lang:c&caret=3")["suggestions"][0]["query"], "grow lang:c");
}
