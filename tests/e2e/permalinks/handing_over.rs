//! Titles, one's own list, and pins of history and of traces.

use super::*;
use crate::harness::assert_contains;

/// Two commits on a branch that is indexed too, and a pin of each page of their history, with a text that it shows.
fn pinned_history() -> (Sandbox, Server, [(String, &'static str); 5]) {
    let sandbox = Sandbox::with(&[("demo/a.c", "int before;\n"), ("demo/b.c", "int b;\n")]);
    let first = sandbox.commit("demo", "Lay the ground");
    sandbox.write("demo/a.c", "int afterwards;\n");
    let second = sandbox.commit("demo", "Change the name");
    sandbox.git("demo", &["branch", "stable"]);
    let server = sandbox.serve(&["demo", "--ref", "stable"]);
    let pins = [
        ("/history/demo/a.c".to_owned(), "Lay the ground"),
        ("/history/demo/?rev=stable".to_owned(), "Change the name"),
        ("/commit/demo/?r=stable".to_owned(), "afterwards"),
        (format!("/diff/demo/a.c?r1={first}&r2={second}&format=u"), "before"),
        (format!("/xref/demo/a.c?r={first}"), "before"),
    ];
    let links = pins.map(|(url, shown)| (pin(&server, &url), shown));
    (sandbox, server, links)
}

#[test]
fn history_outlasts_its_repository_a_rename_and_a_collection() {
    let (sandbox, server, links) = pinned_history();
    sandbox.remove("demo/.git");
    sandbox.write("demo/a.c", "int something_else;\n");
    sandbox.index(&["demo", "--keep-days", "0"]);
    sandbox.run(&["project", "rename", "demo", "renamed"]).success();
    for (link, shown) in &links {
        assert_contains(&followed(&server, link), shown);
        assert_contains(&server.page(&format!("{link}/markdown")), "/demo/");
    }
    sandbox.run(&["check"]).success();
}

#[test]
fn a_purge_reaches_the_files_that_a_pinned_commit_keeps() {
    let (sandbox, server, links) = pinned_history();
    sandbox.run(&["forget", "--file", "/demo/a.c"]).success();
    for (link, _) in &links {
        let reply = server.get(link);
        let page = if reply.status == 302 { server.get(reply.header("location")) } else { reply }.text();
        assert!(!page.contains("afterwards") && !page.contains(">before<"), "{link}: {page}");
    }
    assert_contains(&followed(&server, &links[1].0), "Change the name");
    sandbox.run(&["check"]).success();
}

#[test]
fn a_title_makes_a_link_of_its_own_which_its_maker_finds_again() {
    let (_sandbox, server) = demo();
    let plain = pin(&server, "/search?refs=needle");
    let titled = |title: &str| server.send("POST", "/pin", &[], &format!("url={plain}&title={title}"));
    let link = titled("Drop+<needle>").header("location").trim_end_matches("/share").to_owned();
    assert_eq!(rows(&server, &link), rows(&server, &plain));
    assert_eq!(described(&server, &link, "")["title"], "Drop <needle>");
    assert_contains(&server.page(&link), "<h1>Drop &lt;needle&gt;</h1>");
    assert!(!server.page(&plain).contains("Drop"));
    assert_contains(&server.page("/pins"), &format!("<a href=\"{link}\">Drop &lt;needle&gt;</a>"));
    assert_eq!(titled(&"x".repeat(201)).status, 400);
}

#[test]
fn a_pinned_trace_keeps_its_places() {
    let (sandbox, server) = demo();
    let link = pin(&server, "/locate?text=%230+0x1+in+early+()+at+a.c:3%0A%231+0x2+in+start+()+from+/lib/libc.so");
    sandbox.write("demo/a.c", format!("\n\n\n\n{}", EARLY.replace("needle", "thread")));
    sandbox.index(&["demo"]);
    let page = server.page(&link);
    assert!(page.contains("/demo/a.c:3") && page.contains("needle"), "{page}");
    assert_contains(&server.page(server.get(&format!("{link}/today")).header("location")), "/demo/a.c:5");
}
