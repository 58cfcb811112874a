//! Reading a commit that is not the indexed one: its tree, its names, and the way to the versions around it.

use super::*;
use crate::harness::assert_contains;

const MAIN: &str = "#include \"lib.h\"\nint main(void) { return area(); }\n";

/// `main.c` stays as it is, while `area` moves from `old.c` to `lib/new.c`. Returns the first commit.
fn moved_function() -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[
        ("demo/app/main.c", MAIN),
        ("demo/app/lib.h", "int area(void);\n"),
        (
            "demo/app/user.c",
            "#include \"lib.h\"\nint twice(void) {\n  int half = area();\n  return half + gone();\n}\n",
        ),
        ("demo/old.c", "int gone(void) { return 0; }\nint area(void) { return 1; }\n"),
    ]);
    let first = sandbox.commit("demo", "Begin");
    sandbox.remove("demo/old.c");
    sandbox.write("demo/lib/new.c", "// Now in a library.\n\n\nint area(void) {\n  return 2;\n}\n");
    sandbox.write(
        "demo/app/user.c",
        "#include \"lib.h\"\n\nint twice(void) {\n    int half = area();\n    return half * 2;\n}\n",
    );
    sandbox.commit("demo", "Move area");
    (sandbox, first)
}

#[test]
fn an_old_commit_keeps_its_tree_crumbs_and_definitions() {
    let (sandbox, first) = moved_function();
    let server = sandbox.serve(&["demo"]);
    let top = server.page(&link(&server.page(&format!("/commit/demo/?r={first}")), "Browse files"));
    let app = server.page(&link(&top, ">app/"));
    for (file, path) in [(">user.c", ""), (">main.c", "/xref/demo/app/main.c")] {
        let page = server.page(&link(&app, file));
        assert_eq!(link(&page, ">demo"), format!("/xref/demo/?r={first}"));
        let source = page.split_once("id=\"src\"").unwrap().1;
        let click = |name| arrival(&server, &format!("{path}{}", link(source, name)));
        assert_eq!(click(">area"), format!("/xref/demo/old.c?r={first}#2"));
        assert_eq!(click("class=\"inc\""), format!("/xref/demo/app/lib.h?r={first}"));
    }
    assert_contains(&server.page(&format!("/definition/demo/app/user.c?r={first}&name=nope")), "Nothing of this name");
    let tree = server.json(&format!("/api/v2/tree?path=/demo&r={first}"));
    assert_eq!(
        (&tree["total"], &tree["entries"][1]["url"]),
        (&2.into(), &format!("/xref/demo/old.c?r={first}").into())
    );
}

#[test]
fn either_parameter_names_a_revision_whether_or_not_it_is_indexed() {
    let (sandbox, first) = moved_function();
    sandbox.git("demo", &["tag", "v1", &first]);
    sandbox.git("demo", &["tag", "unindexed", "HEAD"]);
    let server = sandbox.serve(&["demo", "--ref", "v1"]);
    for route in ["/xref", "/raw", "/history", "/commit"].map(|route| format!("{route}/demo/lib/new.c")) {
        assert_eq!(arrival(&server, &format!("{route}?rev=unindexed")), format!("{route}?r=unindexed"));
        assert_eq!(server.get(&format!("{route}?rev=nope")).status, 404);
    }
    let page = server.page(&format!("/xref/demo/app/user.c?r={first}"));
    let click = format!("/xref/demo/app/user.c{}", link(page.split_once("id=\"src\"").unwrap().1, ">area"));
    assert_eq!(arrival(&server, &click), "/xref/demo/old.c?rev=v1#2");
}

#[test]
fn names_in_a_diff_are_resolved_as_far_as_the_index_can() {
    let (sandbox, first) = moved_function();
    let server = sandbox.serve(&["demo"]);
    let page = server.page("/diff/demo/app/user.c?r1=HEAD~1&r2=HEAD");
    assert_contains(&page, "looked up in the default revision");
    let follow = |server: &Server, place: &str| {
        let url = link(&page, &place.replace('&', "&amp;"));
        (server.json(&format!("{url}&format=json"))["basis"].as_str().unwrap().to_owned(), arrival(server, &url))
    };
    let old_call = format!("{first}&line=3&column=14&name=area");
    for (place, basis, target) in [
        ("line=4&column=16&name=area", "indexed", "/xref/demo/lib/new.c#4"),
        (&old_call, "line", "/xref/demo/lib/new.c#4"),
        (&format!("{first}&line=4&column=10&name=half"), "spelling", "/xref/demo/app/user.c#4"),
        ("name=gone", "spelling", "/search?project=demo&defs=%22gone%22"),
    ] {
        assert_eq!(follow(&server, place), (basis.to_owned(), target.to_owned()), "{place}");
    }
    drop(server);
    sandbox.git("demo", &["tag", "v1", &first]);
    let server = sandbox.serve(&["demo", "--ref", "v1"]);
    assert_eq!(follow(&server, &old_call), ("indexed".to_owned(), "/xref/demo/old.c?rev=v1#2".to_owned()));
    assert!(!server.page("/commit/demo/").contains("looked up in the default revision"));
}

#[test]
fn blame_goes_back_and_forth_at_the_same_line() {
    let numbered = |stem: &str, count| (0..count).map(|line| format!("int {stem}{line};\n")).collect::<String>();
    let text = |top: &str, value| format!("{top}{}int wanted = {value};\n{}", numbered("a", 5), numbered("b", 30));
    let sandbox = Sandbox::with(&[("demo/a.c", &text("", 1))]);
    let first = sandbox.commit("demo", "Write");
    sandbox.write("demo/a.c", text(&numbered("c", 20), 2));
    sandbox.commit("demo", "Change it, lower down");
    sandbox.write("demo/a.c", text(&(numbered("d", 10) + &numbered("c", 20)), 2));
    sandbox.commit("demo", "Push it down again");
    let server = sandbox.serve(&["demo"]);
    let blame = server.page("/xref/demo/a.c?a=true");
    let before = arrival(&server, &link(blame.split_once("name=\"36\"").unwrap().1, "Blame before"));
    assert_eq!(before, format!("/xref/demo/a.c?r={first}&a=true&line=6#6"));
    let current = link(&server.page(before.split('#').next().unwrap()), "Current version");
    assert_eq!(arrival(&server, &current), "/xref/demo/a.c?a=true#36");
}
