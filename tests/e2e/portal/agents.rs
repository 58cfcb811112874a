use serde_json::json;

use crate::harness::{Sandbox, assert_contains};

const SHAPES: &str = "\
struct Box {
  /// How much it holds.
  int size();
};
struct Bag { int size(); };
int Box::size() { return 1; }
int weigh(Box box, Bag bag) {
  int sizes = bag.size();
  return sizes + box.size();
}
#define MOST 9
";

#[test]
fn a_symbol_is_given_by_its_name_or_by_its_line() {
    let sandbox = Sandbox::with(&[("demo/a.cpp", SHAPES)]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(
        server.call_tool("definition", json!({ "name": "size", "path": "demo/a.cpp", "line": "9" })),
        "1 candidate\nfunction Box::size\n  int size()\n  | How much it holds.\n  \
         defined at /demo/a.cpp:6\n  declared at /demo/a.cpp:3"
    );
    assert_eq!(
        server.call_tool("callers", json!({ "name": "Bag::size()" })),
        "1 caller of Bag::size\nweigh at /demo/a.cpp:8"
    );
    assert_eq!(
        server.call_tool("references", json!({ "name": "Box::size", "start": 2, "line": null })),
        "3 references to Box::size\n# calls (1)\n/demo/a.cpp\n  9: return sizes + box.size();"
    );
    assert_contains(
        &server.call_tool("references", json!({ "name": "size" })),
        "\nBag::size at /demo/a.cpp:5\nBox::size at",
    );
    assert_contains(&server.call_tool("definition", json!({ "name": "MOST" })), "defined at /demo/a.cpp:11");
    let elsewhere = json!({ "name": "size", "path": "/demo/a.cpp", "line": 7 });
    assert_contains(&server.call_tool("definition", elsewhere), "error: `size` is not a name on line 7");
}

#[test]
fn the_pages_of_a_file_add_up_to_it() {
    let text: String = (1..=3000).map(|number| format!("int value_with_a_long_name_{number};\n")).collect();
    let sandbox = Sandbox::with(&[("demo/long.c", &text), ("demo/empty.c", "")]);
    let server = sandbox.serve(&["demo"]);
    let (mut read, mut next) = (String::new(), Some(1));
    while let Some(line) = next {
        let page = server.call_tool("read_file", json!({ "path": "/demo/long.c", "line": line, "limit": 900 }));
        read.extend(page.lines().filter_map(|line| line.split_once('\t')).map(|(_, text)| format!("{text}\n")));
        next = page.split_once("line=").map(|(_, rest)| rest.trim_end_matches(']').parse::<u32>().unwrap());
    }
    assert_eq!(read, text);
    assert_eq!(
        server.call_tool("read_file", json!({ "path": "/demo/long.c", "line": 3001 })),
        "error: /demo/long.c ends at line 3000."
    );
    assert_eq!(server.call_tool("read_file", json!({ "path": "/demo/empty.c" })), "/demo/empty.c: 0 lines");
}

#[test]
fn a_search_is_paged_and_a_mistake_is_explained() {
    let sandbox = Sandbox::with(&[("demo/a.cpp", SHAPES), ("demo/b.cpp", SHAPES)]);
    let server = sandbox.serve(&["demo"]);
    let page = server.call_tool("search", json!({ "query": "bag.size", "limit": 1 }));
    assert!(page.starts_with("2 files"), "{page}");
    assert!(page.ends_with("\n  8: int sizes = bag.size();  [in weigh]\n[More: call again with start=1]"), "{page}");
    assert_contains(
        &server.call_tool("search", json!({ "q": "size" })),
        "unknown field `q`, expected one of `query`, `project`",
    );
    assert_contains(&server.call_tool("search", json!({})), "missing field `query`");
    assert_contains(&server.call_tool("read_file", json!({ "path": "a.cpp" })), "\n/demo/a.cpp");
    assert_contains(&server.call_tool("history", json!({ "path": "/demo" })), "not in a git repository");
}
