use serde_json::json;

use super::*;
use crate::harness::assert_contains;

#[test]
fn history_follows_a_rename_in_pages_and_the_api() {
    let (sandbox, [added, moved, extended]) = three_commits();
    sandbox.git("demo", &["tag", "v1", &moved]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(logged(&server, "/demo/src/b.c"), [&*extended, &moved, &added]);
    assert_eq!(logged(&server, "demo/top.txt"), [&*added]);

    let mut answer = server.json("/api/v1/history?path=/demo/src&start=1&max=1&withFiles=true");
    assert!(answer["entries"][0]["date"].take().as_i64().unwrap() > 1_000_000_000_000);
    let entry = json!({"revision": moved, "date": null, "author": "Test <test@example.org>", "tags": "v1", "message": "Move them", "files": ["/demo/src/b.c"]});
    assert_eq!(answer, json!({"entries": [entry], "start": 1, "count": 1, "total": 3}));

    let page = server.page("/history/demo/src/b.c?n=2");
    assert_contains(&page, "Extend &lt;the&gt; frobnicator");
    assert_contains(&page, "renamed from src/a.c");
    let older = server.page(&link(&page, "Older"));
    assert_eq!(link(&older, &format!(">{}", &added[..8])), format!("/xref/demo/src/a.c?r={added}"));
    assert!(!older.contains("Older") && !older.contains("Move them"));
    assert_eq!(server.get("/history/demo/src?n=1").header("location"), "/history/demo/src/?n=1");
    assert_contains(&server.page("/history/demo/src/a.c"), "Add the counters");
    refused(&server, "/history/demo/never.c", 404, "There is no /demo/never.c");
}

#[test]
fn any_revision_opens_under_either_name() {
    let (sandbox, [added, _, extended]) = three_commits();
    sandbox.git("demo", &["tag", "fix/v1.2", &added]);
    let server = sandbox.serve(&["demo"]);
    for route in [format!("a.c?r={added}"), format!("b.c?r={}", &added[..8]), "a.c?r=fix/v1.2".to_owned()] {
        assert_eq!(server.page(&format!("/raw/demo/src/{route}")), FIRST);
        let page = server.page(&format!("/xref/demo/src/{route}"));
        assert_contains(&page, "<b>int</b>");
        assert_eq!(link(&page, "Current version"), "/xref/demo/src/b.c");
        assert!(link(&page, "name=\"three\"").contains("refs=three") && !page.contains("four"));
    }
    assert_eq!(server.page("/raw/demo/src/b.c?r=unknown"), LAST);
    assert_contains(&server.page(&format!("/xref/demo/src/b.c?r={extended}")), "four");
    assert_eq!(
        link(&server.page(&format!("/xref/demo/src/?r={added}")), ">a.c"),
        format!("/xref/demo/src/a.c?r={added}")
    );
    refused(&server, &format!("/xref/demo/src/a.c?r={extended}"), 404, "There is no /demo/src/a.c in revision");
}

#[test]
fn an_unknown_revision_is_a_404_that_names_it() {
    let (sandbox, _) = three_commits();
    let server = sandbox.serve(&["demo"]);
    for revision in ["v9.9", "--output=written", "HEAD:top.txt"] {
        for route in [
            "/xref/demo/top.txt?r=",
            "/raw/demo/top.txt?r=",
            "/history/demo/top.txt?r=",
            "/commit/demo/?r=",
            "/diff/demo/top.txt?r1=HEAD&r2=/demo/top.txt@",
            "/api/v1/annotation?path=/demo/top.txt&revision=",
        ] {
            refused(&server, &format!("{route}{revision}"), 404, &format!("no revision `{revision}`"));
        }
    }
    assert!(!sandbox.path("demo/written").exists());
    assert_eq!(server.get("/raw/demo/src/%2E%2E/top.txt?r=HEAD").status, 404);
}

#[test]
fn blame_lines_up_with_uncommitted_edits_and_lone_carriage_returns() {
    let (sandbox, [added, _, extended]) = three_commits();
    sandbox.write("demo/old.txt", "a\rb\nc\n");
    let first = sandbox.commit("demo", "Write");
    sandbox.write("demo/old.txt", "a\rb\nC\n");
    let second = sandbox.commit("demo", "Rewrite");
    sandbox.write("demo/src/b.c", format!("// draft\n{LAST}").replace('\n', "\r\n"));
    sandbox.write("demo/new.c", "int fresh;\n");
    let server = sandbox.serve(&["demo"]);
    assert_eq!(blamed(&server, "/demo/old.txt"), [&*first, &first, &second]);
    assert_eq!(blamed(&server, "/demo/src/b.c"), ["", &added, &added, &added, &extended]);
    assert_eq!(blamed(&server, "/demo/new.c"), [""]);
    assert_eq!(server.json("/api/v1/annotation?path=/demo/old.txt")[2]["version"], "2/2");

    let page = server.page("/xref/demo/src/b.c?a=true");
    assert_eq!(page.matches("<span class=\"blame").count(), 5);
    assert_contains(&page, "Not committed");
    let before = server.page(&arrival(&server, &link(&page, "Blame before this change")));
    assert_eq!(before.matches("<span class=\"blame").count(), 3);
}

#[test]
fn blame_looks_through_listed_commits_unless_told_not_to() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int count=1;\n")]);
    let written = sandbox.commit("demo", "Write");
    sandbox.write("demo/a.c", "int count = 1;\n");
    let formatted = sandbox.commit("demo", "Format");
    sandbox.write("demo/.git-blame-ignore-revs", format!("{formatted}\n"));
    sandbox.commit("demo", "Ignore");
    let server = sandbox.serve(&["demo"]);
    assert_eq!(blamed(&server, "/demo/a.c"), [&*written]);
    assert_eq!(blamed(&server, &format!("/demo/a.c&revision={formatted}")), [&*written]);
    assert_eq!(blamed(&server, "/demo/a.c&ignore=false"), [&*formatted]);
}

#[test]
fn diffs_mark_words_and_patches_apply() {
    let (sandbox, [added, ..]) = three_commits();
    sandbox.write("demo/src/b.c", LAST.replace("two", "deux"));
    let last = sandbox.commit("demo", "Translate");
    let server = sandbox.serve(&["demo"]);
    let diff = format!("/diff/demo/src/b.c?r1=/demo/src/a.c@{added}&r2=/demo/src/b.c@{last}");
    let unified = server.page(&format!("{diff}&format=u"));
    assert_contains(&unified, r#"<del class="d">2</del><span class="k">int</span> <a href="/name/demo/src/a.c?"#);
    assert_contains(&unified, "<mark>two</mark></a>;<br/>");
    assert_contains(&unified, r#"<span class="a it">4</span>"#);
    assert_contains(&server.page(&diff), "<mark>deux</mark>");
    let commit = server.page(&format!("/commit/demo/?r={last}"));
    assert_contains(&commit, "<mark>deux</mark>");

    let download = server.get(&format!("{diff}&format=text&action=download"));
    assert_contains(download.header("content-disposition"), &format!("b.c@{}-{}.diff", &added[..8], &last[..8]));
    for (base, patch) in [(&*added, download.text()), (&format!("{last}~1"), server.page(&link(&commit, "Patch")))] {
        sandbox.git("demo", &["reset", "--hard", base]);
        sandbox.write("change.diff", patch);
        sandbox.git("demo", &["apply", "--index", "../change.diff"]);
        assert_eq!(sandbox.git("demo", &["diff", &last]), "");
    }
    refused(&server, "/diff/demo/src/b.c?r1=HEAD", 400, "`r2` is missing");
    refused(&server, "/diff/demo/src/b.c?r1=HEAD&r2=/other/a.c@HEAD", 400, "under /demo/");
}

#[test]
fn a_feed_lists_commits_and_their_files() {
    let (sandbox, _) = three_commits();
    sandbox.write("demo/top.txt", "changed\n");
    let last = sandbox.commit("demo", "Ring the \u{7} bell & go");
    let server = sandbox.serve(&["demo", "--base-path", "/source"]);
    let feed = server.page("/rss/demo/src/?also=/demo/top.txt");
    assert_eq!(feed.matches("<item>").count(), 4);
    assert_contains(&feed, &format!("<title>{} - Ring the \u{fffd} bell &amp; go</title>", &last[..8]));
    assert_contains(&feed, &format!("<link>{}/history/demo/top.txt#{}</link>", server.url, &last[..8]));
    assert_contains(&feed, "List of files:&lt;br/&gt;\n/demo/top.txt");
}

#[test]
fn what_a_project_excludes_no_revision_shows() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int a;\n"), ("demo/keys/canary.pem", "hunter2\n")]);
    sandbox.commit("demo", "Add");
    sandbox.index(&["demo", "--exclude", "keys/"]);
    let server = sandbox.serve(&[]);
    for route in [
        "/commit/demo/",
        "/commit/demo/?format=text",
        "/xref/demo/?r=HEAD",
        "/rss/demo/",
        "/api/v1/history?path=/demo&withFiles=true",
    ] {
        let page = server.page(route);
        assert!(page.contains("a.c") && !page.contains("keys/") && !page.contains("hunter2"), "{route}: {page}");
    }
    for route in [
        "/raw/demo/keys/canary.pem?r=HEAD",
        "/xref/demo/keys/?r=HEAD",
        "/history/demo/keys/",
        "/history/demo/keys/canary.pem",
        "/diff/demo/a.c?r1=HEAD&r2=/demo/keys/canary.pem@HEAD",
        "/diff/demo/a.c?r1=HEAD&r2=/demo/@HEAD&format=text",
        "/api/v1/annotation?path=/demo/keys/canary.pem&revision=HEAD",
    ] {
        assert_eq!(server.get(route).status, 404, "{route}");
    }
}

#[test]
fn counts_are_those_of_git() {
    // Patience keeps the one unique line, and so changes all the others.
    let sandbox = Sandbox::with(&[("demo/a.txt", "unique\nx\nx\nx\nx\n"), ("demo/b.txt", "a\r\nb\r\nc\n")]);
    sandbox.commit("demo", "Write");
    sandbox.write("demo/a.txt", "x\nx\nx\nx\nunique\n");
    sandbox.write("demo/b.txt", "a\nb\r\nC\n");
    sandbox.commit("demo", "Move a line");
    assert_eq!(sandbox.git("demo", &["show", "--numstat", "--format="]), "1\t1\ta.txt\n2\t2\tb.txt");
    let server = sandbox.serve(&["demo"]);
    let pinned = pin(&server, "/commit/demo/");
    let check = |route: &str| {
        let page = server.page(route);
        ["<ins>+1</ins> <del>−1</del>", "<ins>+2</ins> <del>−2</del>"]
            .iter()
            .for_each(|tally| assert_contains(&page, tally));
    };
    check("/commit/demo/");
    assert_contains(&server.page("/diff/demo/a.txt?r1=HEAD~1&r2=HEAD"), "<ins>+1</ins> <del>−1</del>");
    sandbox.remove("demo/.git");
    check(&arrival(&server, &pinned));
}

#[test]
fn the_tabs_and_crumbs_of_a_deleted_file_open() {
    let (sandbox, [.., extended]) = three_commits();
    sandbox.remove("demo/src");
    sandbox.commit("demo", "Drop it");
    let server = sandbox.serve(&["demo"]);
    let log = server.page("/history/demo/src/b.c");
    assert_eq!(link(&log, ">Source"), format!("/xref/demo/src/b.c?r={extended}"));
    for page in [&log, &server.page(&link(&log, ">diff"))] {
        for tab in [">Source", ">Annotate", ">Raw", ">src"] {
            server.page(&link(page, tab));
        }
    }
    assert_contains(&server.page(&link(&server.page("/history/demo/src/"), ">Files")), "b.c");
}
