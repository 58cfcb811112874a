use super::*;
use crate::harness::assert_contains;

#[test]
fn every_kind_of_page_outlives_its_source_and_its_index() {
    let (sandbox, server) = demo();
    let [range, directory, search, more] =
        ["/xref/demo/a.c#L2-L3", "/xref/demo", "/s?refs=needle", "/more/demo/a.c?refs=needle"]
            .map(|url| pin(&server, url));
    assert_eq!(search, pin(&server, &format!("{}/search?symbol=needle&start=25&xrd=1", server.url)));
    assert_eq!(search, pin(&server, &search));
    assert_eq!(range, pin(&server, &redirect(&server, &range)));
    // Dropping the server kills it, so the pins were on disk when they were given out.
    drop(server);
    sandbox.remove("demo/a.c");
    sandbox.write("demo/b.c", "void late(void) {\n  int needle = 2;\n}\n");
    sandbox.index(&["demo", "--keep-days", "0"]);
    sandbox.remove("demo");
    sandbox.remove("refscope-data/derived");

    let server = sandbox.serve(&[]);
    assert!(redirect(&server, &range).ends_with("#2-3"));
    let page = followed(&server, &range);
    assert_contains(&page, "This permalink shows demo as indexed on ");
    assert_contains(&page, "early");
    assert!(!followed(&server, &directory).contains("b.c"));
    for link in [&search, &more] {
        assert_eq!(rows(&server, link), ["/demo/a.c:2", "/demo/a.c:3"]);
        let page = server.page(&format!("{link}."));
        assert_contains(&page, "in early()</a>  <i>local</i>");
        let source = server.page(after(&page, r#"<a class="s" href=""#).split('#').next().unwrap());
        assert_contains(&source, "This page shows demo as indexed on ");
        let at = after(&source, r#"name="at" value=""#);
        assert_eq!(server.files(&format!("symbol=needle&at={at}")), ["/demo/a.c"]);
    }
}

#[test]
fn the_button_pins_what_the_reader_saw_after_a_reindex() {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY)]);
    let first = sandbox.commit("demo", "First");
    let server = sandbox.serve(&["demo", "--base-path", "/source"]);
    let url = after(&server.page("/search?refs=needle"), r#"name="url" value=""#);
    sandbox.git("demo", &["commit", "--amend", "--message", "Reworded"]);
    sandbox.index(&["demo"]);
    sandbox.write("demo/a.c", "int nothing;\n");
    sandbox.index(&["demo"]);

    let form = format!("url={}", url.replace('&', "%26"));
    let reply = server.send("POST", "/pin", &[("content-type", "application/x-www-form-urlencoded")], &form);
    assert_eq!(reply.status, 303, "{}", reply.text());
    let share = server.page(reply.header("location").strip_prefix("/source").unwrap());
    let link = after(&share, r#"id="share-link" readonly value=""#);
    let page = server.page(link.strip_prefix(&server.url).unwrap());
    assert_contains(&page, "in early()");
    assert_contains(&page, &format!("based on commit {}.", &first[..10]));
}

#[test]
fn an_unpinned_state_goes_after_its_time() {
    let (sandbox, server) = demo();
    let at = after(&server.page("/"), r#"data-at=""#);
    sandbox.write("demo/a.c", "int nothing;\n");
    sandbox.index(&["demo"]);
    assert_eq!(server.page(&format!("/raw/demo/a.c?at={at}")), EARLY);
    drop(server);
    let server = sandbox.serve(&["demo", "--keep-days", "0"]);
    assert_eq!(server.get(&format!("/raw/demo/a.c?at={at}")).status, 404);
    assert_eq!(try_pin(&server, &format!("/xref/demo/a.c?at={at}")).status, 404);
}

#[test]
fn what_cannot_be_pinned_is_refused_with_the_cause() {
    let (sandbox, server) = demo();
    for (url, status, cause) in [
        ("/xref/demo/missing.c", 404, "There is no /demo/missing.c"),
        ("/xref/demo/a.c#99", 400, "which has 4 lines"),
        ("/xref/demo/?r=HEAD", 400, "git repository"),
        ("/xref/demo/a.c?r=HEAD", 404, "not in a git repository"),
        ("/search?refs=(", 400, "refs"),
        ("/search?refs=needle&project=none", 400, "none"),
        ("/search", 400, "no field holds a query"),
        ("/help", 400, "cannot be pinned"),
    ] {
        let reply = try_pin(&server, url);
        assert_eq!(reply.status, status, "{url}");
        assert_contains(&reply.text(), cause);
    }
    assert_contains(&server.send("POST", "/api/v2/permalinks", &[], "{").text(), "Send JSON such as");
    assert_eq!(server.get("/p/000000000000").status, 404);
    assert_eq!(sandbox.run(&["pins"]).success(), "");
}

#[test]
fn a_long_list_is_kept_whole_and_shown_in_pages() {
    let sandbox = Sandbox::with(&[("demo/a.txt", &"needle\n".repeat(2500))]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/search?full=needle");
    let count = |route: String| server.page(&route).matches(r#"<a class="s""#).count();
    assert_eq!([count(link.clone()), count(format!("{link}?start=2000"))], [2000, 500]);
    assert_eq!(rows(&server, &pin(&server, "/search?path=a.txt")), ["/demo/a.txt:0"]);
}

#[test]
fn markdown_has_the_lines_and_links_that_work() {
    let sandbox = Sandbox::with(&[("demo/a (1).c", "int needle; // ```\n")]);
    let server = sandbox.serve(&["demo"]);
    let range = pin(&server, "/xref/demo/a%20(1).c#1");
    let markdown = server.page(&format!("{range}/markdown"));
    assert!(markdown.starts_with(&format!("[`/demo/a (1).c:1`]({}{range}) in demo", server.url)), "{markdown}");
    assert!(markdown.ends_with("\n````c\nint needle; // ```\n````\n"), "{markdown}");
    let markdown = server.page(&format!("{}/markdown", pin(&server, "/search?refs=needle")));
    let row = markdown.split_once("- [`/demo/a (1).c:1`](").unwrap().1;
    let (url, rest) = row.split_once("#1)").unwrap();
    assert_eq!(rest, ": ```` int needle; // ``` ````\n");
    assert_contains(&server.page(url.strip_prefix(&server.url).unwrap()), "needle");
}

#[test]
fn an_old_revision_outlives_its_repository_but_not_a_purge() {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY)]);
    let first = sandbox.commit("demo", "First");
    sandbox.write("demo/a.c", format!("// Heading\n{}", EARLY.replace("early", "late")));
    sandbox.commit("demo", "Second");
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/xref/demo/a.c?r=HEAD~1#2");
    assert_eq!(link, pin(&server, &format!("/xref/demo/a.c?r={first}#2")));
    sandbox.remove("demo");
    let page = followed(&server, &link);
    assert_contains(&page, &format!("This permalink shows demo at commit {}.", &first[..10]));
    assert!(page.contains("early") && !page.contains("Heading"));
    assert_contains(&server.page(&format!("{link}/markdown")), "```c\n  int needle = 1;\n```");
    assert_eq!(redirect(&server, &format!("{link}/today")), "/xref/demo/a.c#3");
    sandbox.run(&["forget", "--file", "/demo/a.c"]).success();
    assert_eq!(server.get(&link).status, 410);
}
