//! Clicks, reference lists, call trees and hierarchies.

use serde_json::json;

use crate::harness::{Sandbox, assert_contains};

const HEADER: &str = "namespace geo {
struct Shape {
  /// The space that it covers.
  virtual int area() const;
};
struct Square : Shape { int area() const override; };
}
struct Field { int area(); };
";

const SOURCE: &str = "#include \"shape.h\"
#include <vector>
int geo::Shape::area() const { return 0; }
int total(geo::Shape &s) { /* größe */ return s.area() < 2; }
int plot(Field f, std::vector<int> v) { return f.area() + v.size(); }
template <class T> int any(T t) { return t.area(); }
";

/// The call in `total`, whose column counts characters.
const CALL: &str = "path=/demo/shape.cpp&line=4&column=49";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("demo/include/shape.h", HEADER), ("demo/shape.cpp", SOURCE)])
}

#[test]
fn a_long_list_shows_its_first_rows_at_once_and_says_so() {
    let sandbox = Sandbox::with(&[("demo/z.h", "int tick(void);\n")]);
    for number in 100..160 {
        sandbox.write(
            format!("demo/{number}.c"),
            format!("#include \"z.h\"\nvoid f{number}(void) {{ tick(); tick(); }}\n"),
        );
    }
    let (server, address) = (sandbox.serve(&["demo"]), "/references?path=/demo&name=tick&n=10");
    let rows = |page: &str| {
        Vec::from_iter(page.split("href=\"/xref/demo/").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()))
    };
    let first = server.page(address);
    ["23</span> or more", "49 more files hold this name", "calls 22+"]
        .iter()
        .for_each(|part| assert_contains(&first, part));
    assert_eq!(server.json(&format!("/api/v2{address}"))["total"], 121);
    for whole in [server.page(&format!("{address}&count=all")), server.page(address)] {
        assert_contains(&whole, "121</span>.");
        assert_eq!(rows(&whole), rows(&first));
    }
}

#[test]
fn the_api_gives_a_symbols_places_signature_and_comment() {
    let sandbox = sandbox();
    let server = sandbox.serve(&["demo"]);
    let answer = server.json(&format!("/api/v2/symbol?{CALL}"));
    assert_eq!((&answer["name"], &answer["certainty"]), (&json!("area"), &json!("exact")));
    let expected = json!([{
        "qualifiedName": "geo::Shape::area",
        "kind": "function",
        "signature": "virtual int area() const",
        "documentation": "The space that it covers.",
        "project": "demo",
        "commit": null,
        "displayName": "geo::Shape::area",
        "views": ["callers", "callees", "paths", "overrides"],
        "locations": [
            {"path": "/demo/shape.cpp", "line": 3, "column": 17, "role": "definition"},
            {"path": "/demo/include/shape.h", "line": 4, "column": 15, "role": "declaration"},
        ],
    }]);
    assert_eq!(answer["candidates"], expected);
    for (place, status) in
        [("line=4&column=31", 404), ("line=99&column=1", 404), ("line=0&column=1", 400), ("line=4", 400)]
    {
        assert_eq!(server.get(&format!("/api/v2/symbol?path=/demo/shape.cpp&{place}")).status, status, "{place}");
    }
}

#[test]
fn a_click_goes_straight_there_or_explains_why_not() {
    let sandbox = sandbox();
    let server = sandbox.serve(&["demo"]);
    let click = |place: &str| server.get(&format!("/xref/demo/shape.cpp?go={place}"));
    assert_eq!(click("4:49").header("location"), "/xref/demo/shape.cpp#3");
    assert_eq!(click("1:11").header("location"), "/xref/demo/include/shape.h");
    assert_contains(&click("2:11").text(), "This file is not in the project.");
    assert_contains(&click("5:61").text(), "This name is not declared in the project.");
    let choices = click("6:44").text();
    for candidate in ["geo::Shape::area", "geo::Square::area", "Field::area"] {
        assert_contains(&choices, candidate);
    }
}

#[test]
fn references_are_grouped_paged_and_exported() {
    let sandbox = sandbox();
    let server = sandbox.serve(&["demo"]);
    let rows = |query: &str| -> Vec<String> {
        let list = server.json(&format!("/api/v2/references?{query}"));
        let row = |row: &serde_json::Value| format!("{} {}", row["group"].as_str().unwrap(), row["line"]);
        list["references"].as_array().unwrap().iter().map(row).collect()
    };
    assert_eq!(rows(CALL), ["definitions 3", "declarations 4", "overrides 6", "calls 4", "undecided 6"]);
    assert_eq!(rows("path=/demo&name=Shape::area&start=2&n=2"), ["overrides 6", "calls 4"]);
    let page = server.page(&format!("/references?{CALL}"));
    assert_contains(&page, "<b>area</b>() &lt; ");
    assert!(!page.contains("in plot()"));
    let export = server.get(&format!("/references?{CALL}&group=calls&format=text")).text();
    assert_contains(&export, "shape.cpp:4:int total(");
    assert_eq!(export.lines().count(), 1);
}

#[test]
fn a_search_takes_a_qualified_name() {
    let sandbox = sandbox();
    let server = sandbox.serve(&["demo"]);
    let found = server.json("/api/v1/search?def=geo::Shape::area");
    assert_eq!(found["resultCount"], 1);
    assert_eq!(found["results"]["/demo/shape.cpp"][0]["lineNumber"], "3");
}

#[test]
fn calls_classes_and_files_lead_to_their_relatives() {
    let sandbox = sandbox();
    let server = sandbox.serve(&["demo"]);
    let callers = server.json("/api/v2/callers?path=/demo&name=geo::Square::area");
    assert_eq!(callers["calls"][0]["qualifiedName"], "total");
    assert_contains(&server.page("/callees?path=/demo/shape.cpp&line=4&column=5"), "geo::Shape::area");
    assert_contains(&server.page("/hierarchy?path=/demo&name=geo::Shape"), "geo::Square");
    assert_eq!(server.json(&format!("/api/v2/hierarchy?{CALL}"))["below"][0]["qualifiedName"], "geo::Square::area");
    assert_contains(&server.page("/includers?path=/demo/include/shape.h"), "/demo/shape.cpp:1");
    assert_eq!(server.get("/counterpart?path=/demo/include/shape.h").header("location"), "/xref/demo/shape.cpp");
    assert_contains(&server.page("/xref/demo/shape.cpp"), "Header/source");
}

#[test]
fn a_tab_is_offered_only_where_it_leads_somewhere() {
    let sandbox =
        Sandbox::with(&[("demo/alone.cpp", "namespace geo { int area(); struct Shape { virtual int area(); }; }\n")]);
    let server = sandbox.serve(&["demo"]);
    assert!(!server.page("/xref/demo/alone.cpp").contains("Header/source"));
    assert!(!server.page("/references?path=/demo&name=geo::area").contains("Overrides"));
    assert_contains(&server.page("/references?path=/demo&name=geo::Shape::area"), "Overrides");
}

const PAIR: &str = "struct Pair {
  Pair(int first);
  ~Pair() {}
};
bool operator==(Pair a, Pair b) { return true; }
#define GETTER(name) int get_##name() { return 0; }
GETTER(width)
int use() {
  Pair one(get_width());
  return one == one;
}
";

#[test]
fn uses_and_definitions_that_do_not_spell_their_name_are_found() {
    let sandbox = Sandbox::with(&[("demo/pair.cpp", PAIR)]);
    let server = sandbox.serve(&["demo"]);
    for (place, call) in [("line=2&column=3", 9), ("line=5&column=6", 10)] {
        let callers = server.json(&format!("/api/v2/callers?path=/demo/pair.cpp&{place}"));
        assert_eq!(callers["calls"][0]["sites"][0]["line"], call, "{callers}");
    }
    for (name, line) in [("get_width", 7), ("operator==", 5), ("~Pair", 3)] {
        let found = server.json(&format!("/api/v1/search?query=def:{name}"));
        assert_eq!(found["results"]["/demo/pair.cpp"][0]["lineNumber"], line.to_string(), "{name}: {found}");
        let items = server.json(&format!("/api/v2/palette?kind=symbol&q={name}"));
        assert_eq!(items["items"][0]["url"], format!("/xref/demo/pair.cpp#{line}"), "{name}: {items}");
    }
    let expansion = &server.json("/api/v2/symbol?path=/demo/pair.cpp&line=7&column=1")["expansion"];
    assert_eq!(expansion["names"], json!(["get_width"]));
}

#[test]
fn a_list_says_what_it_cannot_see_wherever_it_is_shown() {
    let sandbox = Sandbox::with(&[("demo/pair.cpp", PAIR)]);
    let server = sandbox.serve(&["demo"]);
    let (symbol, sentence) = ("path=/demo/&name=Pair::~Pair", "Not listed: the calls at the end of an object");
    for route in ["references", "callers", "api/v2/references", "api/v2/callers"] {
        let answer = server.page(&format!("/{route}?{symbol}"));
        assert_contains(&answer, sentence);
        assert!(!answer.contains("No callers"), "{answer}");
    }
    assert_contains(&server.call_tool("callers", json!({"name": "Pair::~Pair"})), sentence);
}
