//! A pinned list follows its own symbol and its own reading of a query.

use super::*;
use crate::harness::assert_contains;

const OVERLOADS: &str = "void put(int count);\nvoid put(const char *text);\n";
const USER: &str = "#include \"put.h\"\nvoid user() {\n  put(1);\n  put(\"a\");\n}\n";

/// The changes of the first overload's references after some files are written anew, and where the pin leads today.
fn after_edit(files: &[(&str, &str)]) -> (String, Reply) {
    let sandbox = Sandbox::with(&[("demo/put.h", OVERLOADS), ("demo/user.cpp", USER)]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/references?path=/demo/put.h&line=1&column=6");
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.index(&["demo"]);
    (changes(&server, &link, ""), server.get(&format!("{link}/today")))
}

#[test]
fn an_overload_is_followed_past_a_renamed_parameter() {
    let (changes, today) = after_edit(&[("demo/put.h", &OVERLOADS.replace("count", "amount"))]);
    assert!(!changes.contains("user.cpp") && changes.starts_with('='), "{changes}");
    assert_eq!(today.status, 302);
}

#[test]
fn a_deleted_overload_is_gone_rather_than_its_sibling() {
    let (changes, today) = after_edit(&[
        ("demo/put.h", "void put(const char *text);\n"),
        ("demo/user.cpp", &USER.replace("  put(1);\n", "")),
    ]);
    assert_eq!(changes, "=0 -/demo/put.h:1 -/demo/user.cpp:3");
    assert_eq!(today.status, 404);
    assert_contains(&today.text(), "is gone");
}

#[test]
fn a_renamed_symbol_is_followed() {
    let (changes, today) = after_edit(&[
        ("demo/put.h", &OVERLOADS.replace("put(int", "store(int")),
        ("demo/user.cpp", &USER.replace("put(1", "store(1")),
    ]);
    assert_eq!(changes, "=2");
    assert_contains(today.header("location"), "followed=renamed");
}

#[test]
fn a_deleted_static_function_is_not_its_namesake() {
    let text = "static int helper(void) { return 1; }\nint caller(void) { return helper(); }\n";
    let sandbox = Sandbox::with(&[("demo/a.c", text), ("demo/b.c", text)]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/references?path=/demo/a.c&line=1&column=12");
    sandbox.write("demo/a.c", "int caller(void) { return 1; }\n");
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &link, ""), "=0 -/demo/a.c:1 -/demo/a.c:2");
    assert_contains(&server.page(&format!("{link}/changes")), "is gone");
}

#[test]
fn a_box_query_keeps_its_reading() {
    let sandbox = Sandbox::with(&[("demo/a.c", "// drain the pool\n"), ("demo/b.c", "// drain\n// the pool\n")]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/search?query=drain+the+pool");
    sandbox.write("demo/a.c", "int a;\n");
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &link, ""), "=0 -/demo/a.c:1");
}

#[test]
fn a_renamed_directory_takes_its_lists_along() {
    let sandbox =
        Sandbox::with(&[("demo/old/a.c", EARLY), ("demo/use.h", "void use(int);\n"), ("demo/b.c", "int needle;\n")]);
    let server = sandbox.serve(&["demo"]);
    let urls = [
        "/search?refs=use&dir=/demo/old/",
        "/search?query=refs:use+path:old/",
        "/references?path=/demo/use.h&name=use&dir=/demo/old/",
    ];
    let links = urls.map(|url| pin(&server, url));
    std::fs::rename(sandbox.path("demo/old"), sandbox.path("demo/new")).unwrap();
    sandbox.index(&["demo"]);
    for link in links {
        assert_eq!(rows(&server, &link), ["/demo/old/a.c:3"]);
        assert_eq!(changes(&server, &link, ""), "=0 /demo/old/a.c:3>/demo/new/a.c:3");
    }
}

#[test]
fn a_query_that_names_a_tag_is_compared_and_plotted_across_the_others() {
    let sandbox = Sandbox::with(&[]);
    for (tag, calls) in [("v1", 3), ("v2", 2), ("v3", 0)] {
        sandbox.write("demo/lib/a.c", format!("void f(void) {{\n{}}}\n", "  legacy();\n".repeat(calls)));
        sandbox.commit("demo", tag);
        sandbox.git("demo", &["tag", tag]);
    }
    let server = sandbox.serve(&["demo", "--ref", "v*"]);
    let link = pin(&server, "/search?query=refs:legacy+rev:v1");
    assert_eq!(changes(&server, &link, ""), "=3");
    assert_eq!(changes(&server, &link, "&with=v3"), "=0 -/demo/lib/a.c:2 -/demo/lib/a.c:3 -/demo/lib/a.c:4");
    let page = server.page(&format!("{link}/changes?with=v3"));
    ["pinned 3", "v2 2", "v3 0", "<td>/demo/lib/</td><td>3</td><td>0</td>"]
        .into_iter()
        .for_each(|part| assert_contains(&page, part));
}

#[test]
fn a_moved_function_that_grew_near_its_top_is_followed_whole() {
    let body = "  first_step();\n  second_step();\n  third_step();\n  fourth_step();\n}\n";
    let other = "int other(void) {\n  one();\n  two();\n  three();\n  four();\n  five();\n  six();\n  return 0;\n}\n";
    let sandbox = Sandbox::with(&[("demo/a.c", &format!("void moving(void) {{\n{body}{other}"))]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/xref/demo/a.c#1-6");
    sandbox.write("demo/a.c", format!("{other}void moving(void) {{\n  a();\n  b();\n  c();\n{body}"));
    sandbox.index(&["demo"]);
    assert!(redirect(&server, &format!("{link}/today")).ends_with("#10-18"));
}

#[test]
fn an_uncommitted_state_is_not_labelled_as_its_commit() {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY), ("demo/b.c", "int b;\n")]);
    sandbox.commit("demo", "Start");
    sandbox.write("demo/a.c", "int edited;\n");
    sandbox.write("demo/new.c", "int untracked;\n");
    let server = sandbox.serve(&["demo"]);
    for (file, label) in [
        ("a.c", "with uncommitted changes to commit"),
        ("new.c", "with uncommitted changes to commit"),
        ("b.c", ", at commit"),
    ] {
        assert_contains(&followed(&server, &pin(&server, &format!("/xref/demo/{file}"))), label);
    }
}
