//! Narrowed logs, tags, comparisons, and whom to ask.

use serde_json::{Value, json};

use super::*;
use crate::harness::assert_contains;

fn source(one: &str, two: &str) -> String {
    format!("int one(void) {{\n  return {one};\n}}\n\nint two(void) {{\n  return {two};\n}}\n")
}

/// Four commits, tagged `v1` to `v3` but for the last. The third, by another author, moves the file.
fn project() -> Sandbox {
    let sandbox = Sandbox::with(&[("demo/top.txt", "top\n")]);
    let steps = [
        ("old.c", source("1", "legacy(2)"), "Add both", "Ünal <u@example.org>", "2020"),
        ("old.c", source("11", "legacy(2)"), "Retune one", "Ünal <u@example.org>", "2021"),
        ("src/a.c", source("11", "legacy(2)"), "Move them", "Other <o+x@example.org>", "2022"),
        ("src/a.c", source("11", "modern(2)"), "Modernise two", "Ünal <u@example.org>", "2023"),
    ];
    sandbox.git("demo", &["init"]);
    for (number, (path, text, message, author, year)) in (1..).zip(steps) {
        (number == 3).then(|| sandbox.remove("demo/old.c"));
        sandbox.write(format!("demo/{path}"), text);
        sandbox.git("demo", &["add", "--all"]);
        let (date, mut git) = (format!("{year}-06-01T12:00:00Z"), sandbox.program("git"));
        git.args(["-C", "demo", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", message]);
        git.args(["--author", author, "--date", &date]).env("GIT_COMMITTER_DATE", &date);
        crate::harness::Outcome::of(&mut git).success();
        (number < 4).then(|| sandbox.git("demo", &["tag", "--message=Release", &format!("v{number}")]));
    }
    sandbox
}

fn messages(entries: &Value) -> Vec<&str> {
    entries.as_array().unwrap().iter().map(|entry| entry["message"].as_str().unwrap()).collect()
}

/// The API and the page give these commits.
#[track_caller]
fn check(server: &Server, path: &str, query: &str, expected: &[&str]) {
    assert_eq!(messages(&server.json(&format!("/api/v2/history?path={path}&{query}"))["entries"]), expected);
    for route in [format!("/history{path}?{query}"), format!("/history?path={path}&{query}")] {
        let page = server.page(&route);
        let shown = page.split(r#"<p class="summary">"#).skip(1).map(|rest| rest.split('<').next().unwrap().trim());
        assert_eq!(Vec::from_iter(shown), expected, "{route}");
    }
}

#[test]
fn some_lines_have_a_history_with_its_hunks() {
    let sandbox = project();
    sandbox.write("demo/src/a.c", format!("// draft\n// draft too\n{}", source("11", "modern(2)")));
    let server = sandbox.serve(&["demo"]);
    check(&server, "/demo/src/a.c", "lines=3-5", &["Retune one", "Add both"]);
    check(&server, "/demo/src/a.c", "lines=L99-L7", &["Modernise two", "Add both"]);
    check(&server, "/demo/src/a.c", "lines=1-3&r=v1", &["Add both"]);
    check(&server, "/demo/src/a.c", "lines=3-9&changed=modern", &["Modernise two"]);
    check(&server, "/demo/src/a.c", "lines=3-9&since=2021&start=1", &["Retune one"]);
    let hunk = json!({"oldLine": 1, "newLine": 1, "text": " int one(void) {\n-  return 1;\n+  return 11;\n }\n"});
    assert_eq!(server.json("/api/v2/history?path=/demo/src/a.c&lines=3-5")["entries"][0]["hunks"], json!([hunk]));
    let page = server.page("/history/demo/src/a.c?lines=7-9&n=1");
    assert_contains(&page, r#"<del class="d">6</del>"#);
    assert_contains(&page, "<mark>modern</mark>");
    assert_contains(&server.page(&link(&page, "Older")), "Add both");
    refused(&server, "/history/demo/src/a.c?lines=1-2", 404, "not committed");
    refused(&server, "/history/demo/src/a.c?lines=10", 400, "which has 9 lines");
    refused(&server, "/history/demo/src/a.c?lines=one", 400, "such as 12-20");
    refused(&server, "/history/demo/src/?lines=1", 400, "is a directory");

    let pinned = pin(&server, "/history/demo/src/a.c?lines=7-9");
    assert_eq!(arrival(&server, &format!("{pinned}/today")), "/history/demo/src/a.c?lines=7-9");
    sandbox.remove("demo/.git");
    let kept = server.page(&arrival(&server, &pinned));
    assert!(kept.contains("<mark>modern</mark>") && !kept.contains("Retune"), "{kept}");
}

#[test]
fn a_log_is_narrowed_by_text_author_and_date() {
    let sandbox = project();
    let server = sandbox.serve(&["demo"]);
    for path in ["/demo/src/a.c", "/demo/"] {
        check(&server, path, "changed=legacy(", &["Modernise two", "Add both"]);
        check(&server, path, "changed=legacy(&start=1", &["Add both"]);
        check(&server, path, "changed=LEGACY(&author=u", &[]);
        check(&server, path, "changed=--all", &[]);
        check(&server, path, "author=üNAL", &["Modernise two", "Retune one", "Add both"]);
        check(&server, path, "author=o%2Bx@", &["Move them"]);
        check(&server, path, "author=.*", &[]);
        check(&server, path, "since=2021-06-02", &["Modernise two", "Move them"]);
    }
    refused(&server, "/history/demo/?since=soon", 400, "such as 2024-03-05");
    refused(&server, "/history/demo/?changed=a%00b", 400, "is one line");
    refused(&server, "/history/demo/never.c?author=a", 404, "There is no /demo/never.c");
}

#[test]
fn a_commit_names_its_first_tag_and_its_functions() {
    let sandbox = project();
    sandbox.git("demo", &["tag", "--delete", "v1", "v2"]);
    sandbox.git("demo", &["tag", "a-later-one", "HEAD"]);
    sandbox.write("demo/src/a.c", source("11", "modern(2)").replace("two", "three"));
    sandbox.commit("demo", "Rename two");
    let server = sandbox.serve(&["demo"]);
    let page = server.page("/commit/demo/?r=v3~1&tag=true");
    assert_eq!(link(page.split_once("First tag").unwrap().1, ""), "/history/demo/?r=v3");
    let functions = |page: &str| {
        page.split_once(r#"<span class="functions">"#).unwrap().1.split_once("</li>").unwrap().0.to_owned()
    };
    assert!(!functions(&page).contains(">two<"));
    assert_contains(&server.page(&link(&functions(&page), ">one")), "Retune one");
    let page = server.page("/commit/demo/?tag=true");
    assert_contains(&page, "No tag holds it");
    ["three</a> (added)", "two</a> (removed)"].iter().for_each(|part| assert_contains(&functions(&page), part));
    assert_contains(&server.page(&link(&functions(&page), ">two")), "Modernise two");
}

#[test]
fn revisions_are_compared_from_their_merge_base() {
    let sandbox = project();
    sandbox.git("demo", &["switch", "--create", "side", "v2"]);
    sandbox.write("demo/side.c", "int side;\n");
    sandbox.commit("demo", "Go aside");
    sandbox.git("demo", &["switch", "--orphan", "alone"]);
    sandbox.git("demo", &["commit", "--allow-empty", "--message=Alone"]);
    sandbox.git("demo", &["switch", "main"]);
    let server = sandbox.serve(&["demo", "--ref", "side"]);
    let answer = server.json("/api/v2/compare?path=/demo&r1=side&r2=main");
    assert_eq!(messages(&answer["commits"]), ["Modernise two", "Move them"]);
    assert_eq!(answer["files"], json!([{"path": "/demo/src/a.c", "status": "renamed", "oldPath": "/demo/old.c"}]));
    assert_eq!(server.json("/api/v2/compare?path=/demo/top.txt&r1=v1&r2=main")["files"], json!([]));

    let form = server.page(&link(&server.page("/xref/demo/side.c?rev=side"), ">Compare…"));
    ["name=\"r2\" value=\"side\"", "<option value=\"v3\">"].iter().for_each(|part| assert_contains(&form, part));
    let page = server.page("/compare?path=/demo&r1=side&r2=main");
    assert!(page.contains("2 commits") && page.contains("Move them") && !page.contains("Go aside"), "{page}");
    assert_contains(&server.page(&link(&page, ">diff")), "<mark>modern</mark>");
    assert_contains(&server.page(&link(&page, ">Swap")), "Go aside");
    assert_contains(&server.page(&link(&page, ">Patch")), "rename to src/a.c");
    assert_eq!(arrival(&server, "/diff/demo/?r1=v1&r2=v2"), "/compare/demo/?r1=v1&r2=v2");
    assert_contains(&server.page("/compare/demo/?r1=v2&r2=v1"), "has nothing here");
    refused(&server, "/compare/demo/?r1=v1&r2=v9", 404, "no revision `v9`");
    refused(&server, "/compare/demo/?r1=alone&r2=v1", 400, "no commit in common");
}

#[test]
fn listings_and_logs_say_whom_to_ask() {
    let sandbox = project();
    sandbox.write("demo/.github/CODEOWNERS", "* @everyone\n/src/ @core\n");
    let server = sandbox.serve(&["demo"]);
    let answer = server.json("/api/v2/last-commits?path=/demo/");
    let entries = answer["entries"].as_object().unwrap().iter();
    let entries = entries.map(|(name, commit)| format!("{name}: {} {}", commit["summary"], commit["date"]));
    assert_eq!(
        Vec::from_iter(entries),
        [r#"src: "Modernise two" "01-Jun-2023""#, r#"top.txt: "Add both" "01-Jun-2020""#]
    );
    let page = server.page("/history/demo/src/a.c");
    ["Ünal</a> (3), ", "CODEOWNERS</a>: @core<"].iter().for_each(|part| assert_contains(&page, part));
    assert!(!server.page(&link(&page, ">Other")).contains("Add both"));
}

#[test]
fn no_question_tells_what_a_hidden_file_holds() {
    let secret = "int canary(void) {\n  return hunter2;\n}\nint a;\nint b;\nint c;\nint d;\nint e;\n";
    for is_purged in [false, true] {
        let sandbox = Sandbox::with(&[("demo/a.c", "int a;\n")]);
        sandbox.commit("demo", "Begin");
        sandbox.write("demo/keys/k.c", secret);
        sandbox.write("demo/keys/moved.c", format!("{secret}// moved\n"));
        sandbox.commit("demo", "Add");
        sandbox.index(if is_purged { &["demo"] } else { &["demo", "--exclude", "keys/"] });
        sandbox.remove("demo/keys/moved.c");
        sandbox.write("demo/open.c", format!("{secret}// moved\n").replace("hunter2", "0").replace("canary", "open"));
        sandbox.commit("demo", "Open it");
        sandbox.index(if is_purged { &["demo"] } else { &["demo", "--exclude", "keys/"] });
        is_purged.then(|| sandbox.run(&["forget", "--file", "/demo/keys"]).success());
        let server = sandbox.serve(&[]);
        for path in ["/demo/", "/demo/open.c"] {
            check(&server, path, "changed=hunter2", &[]);
        }
        for route in [
            "/history/demo/open.c?lines=1-3",
            "/api/v2/history?path=/demo/open.c&lines=1-3&withFiles=true",
            "/compare/demo/?r1=HEAD~2&r2=HEAD",
            "/compare/demo/?r1=HEAD~2&r2=HEAD&format=text",
            "/api/v2/compare?path=/demo&r1=HEAD~2&r2=HEAD~1",
            "/api/v2/tree?path=/demo&r=HEAD~1",
            "/definition/demo/a.c?r=HEAD~1&name=canary",
        ] {
            let page = server.page(route);
            assert!(!page.contains("keys") && !page.contains("hunter2"), "{route}: {page}");
        }
        for route in [
            "/history/demo/keys/k.c?lines=2",
            "/compare/demo/keys/?r1=HEAD~2&r2=HEAD",
            "/api/v2/last-commits?path=/demo/keys/",
            "/xref/demo/a.c?from=/demo/keys/k.c@HEAD&line=2",
        ] {
            assert!(matches!(server.get(route).status, 404 | 410), "{route}");
        }
    }
}
