//! What the indexer takes from git: other revisions, and commit messages.

use super::*;
use crate::harness::assert_contains;

#[test]
fn branches_and_tags_are_indexed_without_a_checkout() {
    let (sandbox, [added, ..]) = three_commits();
    sandbox.git("demo", &["tag", "v1", &added]);
    sandbox.git("demo", &["switch", "--create", "release/2"]);
    sandbox.write("demo/src/b.c", format!("int backported;\n{LAST}"));
    std::os::unix::fs::symlink("src/b.c", sandbox.path("demo/link")).unwrap();
    sandbox.commit("demo", "Backport a fix");
    sandbox.git("demo", &["switch", "main"]);
    sandbox.git("", &["clone", "demo", "clone"]);
    let arguments = ["clone", "--ref", "v*", "--ref", "release/2", "--ref", "typo"];
    assert_contains(&sandbox.index(&arguments), "no branch or tag matches `typo`");
    assert_contains(&sandbox.index(&arguments), "clone@release/2: 3 files, 67 B; no change");

    let server = sandbox.serve(&[]);
    assert_eq!(server.files("symbol=one"), ["/clone/src/b.c"]);
    assert_eq!(server.files("symbol=one&rev=v1"), ["/clone/src/a.c"]);
    assert!(server.files("symbol=backported").is_empty() && server.files("hist=backport").is_empty());
    assert_eq!(server.files("hist=backport&rev=release/2"), ["/clone/link", "/clone/src/b.c"]);
    assert_eq!(server.files("hist=counters&rev=v1"), ["/clone/src/a.c", "/clone/top.txt"]);
    let results = server.page("/search?query=rev:release/2 backported&xrd=1");
    assert_contains(&server.page(&link(&results, "class=\"s\"")), "backported");
    assert_eq!(server.page("/raw/clone/link?rev=release/2"), "src/b.c");
    assert_eq!(logged(&server, "/clone/src/b.c&rev=release/2").len(), 4);

    let page = server.page("/xref/clone/src/b.c");
    let switch = |to: &str| server.get(&format!("{}&line=2", link(&page, to))).header("location").to_owned();
    assert_eq!(switch(">release/2"), "/xref/clone/src/b.c?rev=release/2#3");
    assert_eq!(switch(">v1"), "/xref/clone/src/a.c?rev=v1#2");
    assert_eq!(server.get("/switch/clone/link?rev=release/2&to=").header("location"), "/xref/clone/");

    sandbox.git("clone", &["tag", "--delete", "v1"]);
    sandbox.index(&[&arguments[..], &["--exclude", "*.txt"]].concat());
    assert_eq!(server.get("/xref/clone/src/a.c?rev=v1").status, 404);
    assert_eq!(server.files("full=int OR top&rev=release/2"), ["/clone/src/b.c"]);
}

#[test]
fn a_reader_stays_on_a_branch_and_is_told_of_one_that_is_not_indexed() {
    let (sandbox, _) = three_commits();
    sandbox.git("demo", &["switch", "--create", "old"]);
    sandbox.write("demo/betafile.c", "int betafn(void) { return 0; }\n");
    sandbox.commit("demo", "Add a file that only the branch has");
    sandbox.git("demo", &["switch", "main"]);
    sandbox.index(&["demo", "--ref", "old"]);
    let server = sandbox.serve(&[]);

    let palette = server.page("/api/v2/palette?q=beta&rev=old");
    ["\"betafile.c\"", "\"betafn\""].iter().for_each(|label| assert_contains(&palette, label));
    assert_contains(&server.page("/api/v2/suggest?query=betafi&rev=old"), "/demo/betafile.c");
    assert!(!server.page("/api/v2/palette?q=beta").contains("betaf"));

    for address in ["/?rev=old", "/search?query=betafn&xrd=1&rev=old", "/xref/demo/?rev=old"] {
        let page = server.page(address);
        assert_eq!(link(&page, "class=\"brand\""), "/?rev=old");
        ["Revision: </span>old<", ">main</a>"].iter().for_each(|part| assert_contains(&page, part));
    }
    assert_contains(&server.get("/xref/demo/nothing.c?rev=old").text(), "name=\"rev\" value=\"old\"");
    for name in ["default", "main"] {
        assert_eq!(server.files(&format!("symbol=one&rev={name}")), ["/demo/src/b.c"]);
        assert_contains(&server.page(&format!("/search?query=rev:{name} one&xrd=1")), "/demo/src/b.c");
    }

    for path in ["/", "/xref/", "/xref/demo/src/b.c"] {
        let answer = server.get(&format!("{path}?rev=nope"));
        assert_eq!(answer.status, 404);
        assert_contains(&answer.text(), "is not indexed");
        assert_eq!(link(&answer.text(), "Open it in the default revision"), path);
    }
}

#[test]
fn hist_finds_messages_and_authors_under_todays_names() {
    let (sandbox, [added, _, extended]) = three_commits();
    sandbox.git("demo", &["commit", "--amend", "--no-edit", "--author", "Ünal Tester <unal@example.org>"]);
    let server = sandbox.serve(&["demo"]);
    let (code, both) = (&["/demo/src/b.c"][..], &["/demo/src/b.c", "/demo/top.txt"][..]);
    for (query, files) in [
        ("COUNTERS", both),
        (&added[..8], both),
        ("counters frobnicator", code),
        ("\"fourth was missing\"", code),
        ("ünal", code),
        ("frob*", code),
        ("*nicator", code),
        ("frobnicater~1", code),
        ("counters -fourth", &["/demo/top.txt"]),
        ("frob", &[]),
        (&extended, &[]),
    ] {
        assert_eq!(server.files(&format!("hist={query}")), files, "{query}");
    }
    let page = server.page("/search?hist=fourth");
    assert_contains(&page, "A <b>fourth</b> was missing.");
    assert_contains(&server.page(&link(&page, ">diff")), "four");
    assert_eq!(
        server.json("/api/v1/search?hist=fourth")["results"]["/demo/src/b.c"][0]["line"],
        "A <b>fourth</b> was missing."
    );
}

#[test]
fn hist_follows_new_commits_force_pushes_and_damage() {
    let (sandbox, [_, moved, _]) = three_commits();
    sandbox.index(&["demo"]);
    let rewrite = |message| {
        sandbox.git("demo", &["reset", "--hard", &moved]);
        sandbox.write("demo/top.txt", message);
        sandbox.commit("demo", message);
    };
    let found = || {
        ["frobnicator", "again", "anew", "counters"]
            .map(|word| sandbox.serve(&["demo"]).files(&format!("hist={word}")).len())
    };
    rewrite("Write it again");
    assert_eq!(found(), [0, 1, 0, 2]);

    rewrite("Write it anew");
    sandbox.git("demo", &["reflog", "expire", "--expire=now", "--all"]);
    sandbox.git("demo", &["gc", "--prune=now"]);
    assert_eq!(found(), [0, 0, 1, 2]);

    for version in sandbox.path("refscope-data/derived").read_dir().unwrap() {
        sandbox.write(version.unwrap().path().join("history-1.sqlite"), "not a database ".repeat(100));
    }
    assert_eq!(found(), [0, 0, 1, 2]);
}

#[test]
fn a_revision_holds_what_was_committed_whatever_the_checkout_holds() {
    let files = [
        ("clean.c", "int clean;\n"),
        ("edited.c", "int older;\n"),
        ("converted.txt", "line\n"),
        (".gitattributes", "*.txt eol=crlf\n"),
    ];
    let sandbox = Sandbox::with(&[]);
    files.iter().for_each(|(name, text)| sandbox.write(format!("origin/{name}"), text));
    sandbox.commit("origin", "Add");
    sandbox.git("", &["clone", "origin", "demo"]);
    // Neither git nor the indexer goes by the metadata of a file that is only just written.
    std::thread::sleep(std::time::Duration::from_millis(3100));
    sandbox.git("demo", &["update-index", "--force-write-index"]);
    sandbox.write("demo/edited.c", "int newer;\n");
    let server = sandbox.serve(&["demo", "--ref", "main"]);
    for (name, text) in files {
        assert_eq!(server.page(&format!("/raw/demo/{name}?rev=main")), text);
    }
    assert_eq!(server.page("/raw/demo/converted.txt"), "line\r\n");
}

#[test]
fn one_typed_word_matches_as_one() {
    let sandbox = Sandbox::with(&[]);
    let commit = |file: &str, message: &str, date: &str| {
        sandbox.write(format!("demo/{file}"), message);
        sandbox.commit("demo", message);
        sandbox.git("demo", &["commit", "--amend", "--no-edit", "--date", &format!("{date}T12:00:00Z")]);
        sandbox.git("demo", &["rev-parse", "HEAD"])
    };
    commit("pieces.c", "Use it after 4 days", "2010-06-18");
    commit("pieces.c", "Set f6fc6df free - at last", "2011-05-02");
    let whole = commit("whole.c", "Fix a use-after-free from 4f6fc6df", "2010-05-18");
    let server = sandbox.serve(&["demo"]);
    for word in ["use-after-free", "2010-05-18", "4f6fc6df", "4f6fc6df.", &whole[..7], &whole[..12], &whole] {
        assert_eq!(server.files(&format!("hist={word}")), ["/demo/whole.c"], "{word}");
        let page = server.page(&format!("/search?query=hist:{word}"));
        assert!(page.contains("whole.c") && !page.contains("pieces.c"), "{word}: {page}");
    }
    assert_eq!(server.files("hist=use free").len(), 2);
}
