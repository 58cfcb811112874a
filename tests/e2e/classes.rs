//! Members, hierarchies and their pictures, and names as each language writes them.

use serde_json::{Value, json};

use crate::harness::{Sandbox, Server, assert_contains};

const SHAPES: &str = "#include <outside.h>
#define ACCESSOR(name) int get_##name() const;
struct Shape : Counted {
  Shape();
  virtual ~Shape();
  /// The size of its
  /// inside. In square metres.
  virtual int area() const = 0;
  void draw();
  int id = 0;
};
struct Box : Shape {
  Box(int side);
  enum Corner { Top, Bottom };
  int area() const override;
  void draw();
  friend void swap(Box &, Box &) {}
  ACCESSOR(side)
};
int free_function();
";

fn members(server: &Server, query: &str) -> Vec<String> {
    let row = |member: &Value| {
        let marks = ["isPure", "isOverride", "overriddenIn", "hiddenIn"].map(|mark| match &member[mark] {
            Value::Bool(true) => format!(" {mark}"),
            Value::String(class) => format!(" {mark} {class}"),
            _ => String::new(),
        });
        format!("{}::{}{}", member["declaredIn"].as_str().unwrap(), member["name"].as_str().unwrap(), marks.concat())
    };
    server.json(&format!("/api/v2/members?path=/demo/&{query}"))["members"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

#[test]
fn a_class_lists_its_members_by_base() {
    let sandbox = Sandbox::with(&[("demo/shape.h", SHAPES)]);
    let server = sandbox.serve(&["demo"]);
    let own = ["Box::Box", "Box::Corner", "Box::area isOverride", "Box::draw", "Box::get_side"];
    let inherited = ["Shape::area isPure overriddenIn Box", "Shape::draw hiddenIn Box", "Shape::id"];
    assert_eq!(members(&server, "name=Box"), [&own[..], &inherited].concat());
    assert_eq!(members(&server, "name=Box&words=INSIDE+pure"), inherited[..1]);

    let answer = server.json("/api/v2/members?path=/demo/&name=Box&words=inside");
    assert_eq!((&answer["unknownBases"], &answer["leftOut"]), (&json!(["Counted"]), &json!(7)));
    assert_eq!(
        (&answer["members"][0]["summary"], &answer["members"][0]["line"]),
        (&json!("The size of its inside."), &json!(8))
    );
    let page = server.page("/members?path=/demo/&name=Box");
    assert_contains(&page, "virtual int <b>area</b>() const = 0");
    assert_contains(&page, "<code>Counted</code> is not in the indexed source");
    assert_contains(
        &server.call_tool("members", json!({ "name": "Box", "words": "area" })),
        "# Shape in /demo/shape.h\n  8: virtual int area() const = 0 [pure] [overridden in Box] | The size of its inside.",
    );
    assert_contains(&server.get("/members?path=/demo/&name=free_function").text(), "has no members");
}

#[test]
fn members_are_found_wherever_a_language_lets_them_stand() {
    let sandbox = Sandbox::with(&[
        (
            "demo/run.py",
            "import abc\nclass Job(abc.ABC):\n    @abc.abstractmethod\n    def execute(self):\n        \"\"\"Does the work.\"\"\"\n\
             class Run(Job):\n    def __init__(self):\n        self.tries = 0\n    def execute(self):\n        self.tries = 1\n",
        ),
        (
            "demo/Tap.java",
            "interface Valve { void shut(); }\nclass Tap implements Valve { public void shut() {} int flow; }\n",
        ),
        ("demo/go/rope.go", "package rope\ntype Rope struct { length int }\n"),
        ("demo/go/tie.go", "package rope\nfunc (r *Rope) Tie() {}\n"),
        ("demo/src/lib.rs", "mod more;\npub struct Dial { turn: u8 }\nimpl Dial { fn new() {} }\n"),
        ("demo/src/more.rs", "use crate::Dial;\nimpl Dial { fn reset(&self) {} }\n"),
        ("demo/A.cs", "partial class Form { int width; }\n"),
        ("demo/B.cs", "partial class Form { void Show() {} }\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(
        members(&server, "name=Run"),
        ["Run::__init__", "Run::tries", "Run::execute isOverride", "Job::execute isPure overriddenIn Run"]
    );
    assert_eq!(members(&server, "name=Job&words=does+the+work"), ["Job::execute isPure"]);
    assert_eq!(
        members(&server, "name=Tap"),
        ["Tap::shut isOverride", "Tap::flow", "Valve::shut isPure overriddenIn Tap"]
    );
    assert_eq!(members(&server, "name=Rope"), ["rope::Rope::length", "rope::Rope::Tie"]);
    assert_eq!(members(&server, "name=Dial"), ["Dial::turn", "Dial::new", "Dial::reset"]);
    assert_eq!(members(&server, "name=Form"), ["Form::width", "Form::Show"]);

    for name in ["Run.execute", "Run::execute"] {
        let symbol = server.json(&format!("/api/v2/references?path=/demo/&name={name}"))["symbol"].take();
        assert_eq!((&symbol["qualifiedName"], &symbol["displayName"]), (&json!("Run::execute"), &json!("Run.execute")));
        for page in ["references", "hierarchy"] {
            assert_contains(&server.page(&format!("/{page}?path=/demo/&name={name}")), "<h1><code>Run.execute</code>");
        }
    }
    assert_contains(&server.page("/hierarchy?path=/demo/&name=Job.execute"), "<code>Run.execute</code>");
    assert_eq!(server.json("/api/v2/palette?kind=symbol&q=Run.exec")["items"][0]["url"], "/xref/demo/run.py#9");
}

#[test]
fn only_a_virtual_method_offers_its_overrides() {
    let sandbox =
        Sandbox::with(&[("demo/shape.h", SHAPES), ("demo/A.java", "class A { static void make() {} void use() {} }")]);
    let server = sandbox.serve(&["demo"]);
    for (name, is_offered) in [
        ("Shape::area", true),
        ("Box::area", true),
        ("Box::draw", false),
        ("free_function", false),
        ("A.make", false),
        ("A.use", true),
    ] {
        let views = server.json(&format!("/api/v2/symbol?path=/demo/&name={name}"))["candidates"][0]["views"].take();
        assert_eq!(views.as_array().unwrap().contains(&json!("overrides")), is_offered, "{name}");
        assert_eq!(
            server.page(&format!("/callers?path=/demo/&name={name}")).contains(">Overrides</a>"),
            is_offered,
            "{name}"
        );
    }
    assert_contains(
        &server.page("/hierarchy?path=/demo/&name=Shape::area"),
        r#"<a href="/xref/demo/shape.h#15"><code>Box::area</code>"#,
    );
}

#[test]
fn the_palette_has_what_is_only_declared() {
    let sandbox = Sandbox::with(&[
        ("demo/api.h", "struct Opaque;\nint only_declared(void);\nint also_defined(void);\n"),
        ("demo/main.c", "#include \"api.h\"\nint also_defined(void) { return 1; }\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    for (typed, url) in [("onlydecl", "api.h#2"), ("Opaq", "api.h#1"), ("alsodef", "main.c#2")] {
        let items = server.json(&format!("/api/v2/palette?kind=symbol&q={typed}"))["items"].take();
        assert_eq!(
            Vec::from_iter(items.as_array().unwrap().iter().map(|item| &item["url"])),
            [&format!("/xref/demo/{url}")]
        );
    }
}

#[test]
fn a_large_hierarchy_is_folded_and_loses_no_class() {
    let middle = (0..10).map(|own| format!("struct Middle{own} : Root {{}};\n"));
    let leaves = (0..50).map(|own| format!("struct Leaf{own} : Middle{} {{}};\n", own % 10));
    let source: String = ["struct Root : Outside {};\n".to_owned()].into_iter().chain(middle).chain(leaves).collect();
    let sandbox = Sandbox::with(&[("demo/tree.h", &source)]);
    let server = sandbox.serve(&["demo"]);
    let labels = |name: &str| {
        let page = server.page(&format!("/hierarchy?path=/demo/&name={name}"));
        let label = regex::Regex::new("([^>]+)</text>").unwrap();
        Vec::from_iter(label.captures_iter(&page).map(|found| found[1].to_owned()))
    };
    let all = labels("Root");
    let classes = |label: &String| label.strip_suffix(" more").map_or(1, |count| count.parse().unwrap());
    assert!(all.len() < 40, "{all:?}");
    assert_eq!(all.iter().map(classes).sum::<usize>(), 62);
    assert_eq!(labels("Leaf0"), ["Leaf0", "Middle0", "Root", "Outside"]);
    assert_eq!(
        server.call_tool("hierarchy", json!({ "name": "Leaf0" })),
        "Leaf0: bases 3, derived 0\n# bases\nMiddle0 at /demo/tree.h:2\n  Root at /demo/tree.h:1\n    Outside (not in the indexed source)"
    );
}
