use super::*;
use crate::harness::assert_contains;

fn function(name: &str) -> String {
    format!("void {name}(void) {{\n  prepare_for_{name}();\n  legacy_call();\n  clean_up_after_{name}();\n}}\n")
}

fn functions(names: &[&str]) -> String {
    names.iter().map(|name| function(name)).collect()
}

#[test]
fn the_same_place_today_follows_lines_and_files() {
    let sandbox = Sandbox::with(&[
        ("demo/old/a.c", &functions(&["one", "two", "three", "four"])),
        ("demo/b.c", &functions(&["five", "six", "seven"])),
        ("demo/c.c", "int stays_where_it_is;\n"),
        ("demo/d.c", "int goes_for_good;\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    let expected = [
        ("/xref/demo/old/a.c#7-9", "/xref/demo/new/z.c#12-14"),
        ("/xref/demo/old/a.c", "/xref/demo/new/z.c"),
        ("/xref/demo/b.c#7-8", "/xref/demo/c.c#3-4"),
        ("/xref/demo/b.c#12", "/xref/demo/b.c?followed=changed#7"),
        ("/more/demo/old/a.c?refs=two", "/more/demo/new/z.c?refs=two"),
        ("/search?refs=two&project=demo", "/search?refs=two&project=demo"),
    ];
    let (links, gone) = (expected.map(|(url, _)| pin(&server, url)), pin(&server, "/xref/demo/d.c#1"));
    sandbox.remove("demo/old");
    sandbox.remove("demo/d.c");
    sandbox.write("demo/new/z.c", functions(&["zero", "one", "two", "three", "four"]));
    sandbox.write("demo/b.c", functions(&["five", "seven"]).replace("prepare_for_seven", "begin"));
    sandbox.write("demo/c.c", "int stays_where_it_is;\n".to_owned() + &function("six"));
    sandbox.index(&["demo"]);

    for (link, (_, today)) in links.iter().zip(expected) {
        assert_eq!(redirect(&server, &format!("{link}/today")), today);
    }
    assert_contains(&followed(&server, &format!("{}/today", links[3])), "have been changed or removed");
    let reply = server.get(&format!("{gone}/today"));
    assert_eq!(reply.status, 404);
    assert_contains(&reply.text(), "Browse /demo/ as it is today");
    let at = &described(&server, &gone, "")["at"];
    let page = server.page(&format!("/xref/demo/old/a.c?at={}", at.as_str().unwrap()));
    let today = after(&page, r#"href="/today"#);
    assert_eq!(redirect(&server, &format!("/today{today}&lines=1")), "/xref/demo/new/z.c#6");
}

#[test]
fn a_pinned_list_reports_progress() {
    let sandbox = Sandbox::with(&[("demo/a.c", &functions(&["one", "two"])), ("demo/b.c", &function("three"))]);
    let server = sandbox.serve(&["demo"]);
    let link = pin(&server, "/search?refs=legacy_call&sort=fullpath");
    assert_eq!(changes(&server, &link, ""), "=3");
    sandbox.write("demo/a.c", functions(&["two"]));
    sandbox.write("demo/c.c", function("four"));
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &link, ""), "=1 -/demo/a.c:3 +/demo/c.c:3 /demo/a.c:8>/demo/a.c:3");
    let page = server.page(&link);
    let (list, since) = page.split_once(r#"<section id="changes">"#).unwrap();
    assert_contains(list, "1 removed, 1 added, 1 moved, 1 unchanged");
    assert!(list.contains("in one()") && !list.contains("in four()"));
    assert_contains(since, "<i>from line 8</i>");
    let added = server.page(&format!("{link}/changes?show=added"));
    assert!(added.contains("in four()") && !added.contains("in one()"));
}

#[test]
fn a_list_pinned_on_a_tag_is_compared_with_any_revision() {
    let sandbox = Sandbox::with(&[("demo/a.c", &functions(&["one", "two"]))]);
    sandbox.commit("demo", "First");
    sandbox.git("demo", &["tag", "v1"]);
    sandbox.write("demo/a.c", function("one"));
    sandbox.commit("demo", "Second");
    let server = sandbox.serve(&["demo", "--ref", "v1"]);
    let link = pin(&server, "/search?refs=legacy_call&rev=v1");
    assert_contains(&after(&server.page(&link), r#"<a class="s" href=""#), "rev=v1");
    assert_eq!([changes(&server, &link, ""), changes(&server, &link, "&with=~")], ["=2", "=1 -/demo/a.c:8"]);
    sandbox.git("demo", &["tag", "--delete", "v1"]);
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &link, ""), "=1 -/demo/a.c:8");
}

#[test]
fn the_references_of_a_symbol_are_kept_and_compared_without_its_namesakes() {
    let header = "struct Old { void run(); };\nstruct Other { void run(); };\n";
    let uses = "#include \"a.h\"\nvoid f(Old &old, Other &other) {\n  old.run();\n  other.run();\n}\n";
    let local = "int g() {\n  int total_so_far = 0;\n  return total_so_far;\n}\n";
    let sandbox = Sandbox::with(&[("demo/a.h", header), ("demo/a.cpp", uses), ("demo/g.cpp", local)]);
    let server = sandbox.serve(&["demo"]);
    let method = pin(&server, "/references?path=/demo/a.cpp&line=3&column=7");
    let variable = pin(&server, "/references?path=/demo/g.cpp&line=2&column=7");
    assert_eq!(rows(&server, &method), ["/demo/a.h:1", "/demo/a.cpp:3"]);
    assert_contains(&server.page(&method), "<h2>Calls</h2>");

    // The use from which the list was pinned is the one that goes.
    sandbox.write("demo/a.cpp", uses.replace("  old.run();\n", ""));
    sandbox.write("demo/g.cpp", format!("\n{}", local.replace("  ", "\t")));
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &method, ""), "=1 -/demo/a.cpp:3");
    assert_contains(&followed(&server, &format!("{method}/today")), "Old::run");
    assert_eq!(changes(&server, &variable, ""), "=0 /demo/g.cpp:2>/demo/g.cpp:3 /demo/g.cpp:3>/demo/g.cpp:4");

    sandbox.write("demo/a.h", "struct Other { void run(); };\n");
    sandbox.index(&["demo"]);
    assert_eq!(changes(&server, &method, ""), "=0 -/demo/a.h:1 -/demo/a.cpp:3");
}

#[test]
fn a_call_is_not_removed_because_its_function_was_split_into_overloads() {
    let caller = "#include \"a.h\"\nvoid f() { split(1); }\n";
    let definition = "#include \"a.h\"\nvoid split(int a) {}\n";
    let sandbox =
        Sandbox::with(&[("demo/a.h", "void split(int a);\n"), ("demo/a.cpp", definition), ("demo/f.cpp", caller)]);
    let server = sandbox.serve(&["demo"]);
    let links = ["path=/demo/a.cpp&line=2&column=6", "path=/demo/&name=split"]
        .map(|symbol| pin(&server, &format!("/references?{symbol}&group=calls")));
    sandbox.write("demo/a.h", "void split(int a, int b);\ninline void split(long a) {}\n");
    sandbox.write("demo/a.cpp", definition.replace("int a", "int a, int b"));
    sandbox.index(&["demo"]);
    assert_eq!(links.map(|link| changes(&server, &link, "")), ["=1", "=1"]);
}
