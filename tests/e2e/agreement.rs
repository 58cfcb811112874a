//! The page, JSON, MCP and the terminal give the same rows for the same question.

use regex::Regex;
use serde_json::{Value, json};

use crate::harness::{Sandbox, Server, assert_contains};

const FILES: &[(&str, &str)] = &[
    (
        "demo/shape.h",
        "struct Shape {\n  virtual int area();\n};\nstruct Box : Shape {\n  int area() override;\n  int side();\n};\n",
    ),
    (
        "demo/box.cpp",
        "#include \"shape.h\"\nint Box::area() { return side() * side(); }\nint Box::side() { return 2; }\n",
    ),
    (
        "demo/use.cpp",
        "#include \"shape.h\"\nint area();\nint direct(Box &box) { return box.area(); }\n\
         int through_base(Shape &shape) { return shape.area(); }\nint global() { return area(); }\n",
    ),
];

/// `path:line` for each row, sorted, with each line once.
type Rows = Vec<String>;

fn sorted(rows: impl IntoIterator<Item = String>) -> Rows {
    std::collections::BTreeSet::from_iter(rows).into_iter().collect()
}

fn matching(pattern: &str, text: &str) -> Rows {
    sorted(Regex::new(pattern).unwrap().captures_iter(text).map(|found| format!("{}:{}", &found[1], &found[2])))
}

fn in_result_table(page: &str) -> Rows {
    matching(r##"<a class="s" href="/xref([^"#?]+)#(\d+)""##, page)
}

fn in_json<'a>(rows: impl IntoIterator<Item = &'a Value>) -> Rows {
    sorted(rows.into_iter().map(|row| format!("{}:{}", row["path"].as_str().unwrap(), row["line"])))
}

/// A tool lists a path, and then its lines indented.
fn in_tool_listing(text: &str) -> Rows {
    let mut path = "";
    sorted(text.lines().filter_map(|line| {
        path = if line.starts_with('/') { line } else { path };
        Some(format!("{path}:{}", line.strip_prefix("  ")?.split_once(':')?.0))
    }))
}

fn in_terminal(sandbox: &Sandbox, server: &Server, query: &str) -> [Rows; 2] {
    let run = |options: &[&str]| {
        matching(r"(?m)^([^:]+):(\d+):", &sandbox.run(&[&["search", query], options].concat()).success())
    };
    [run(&[]), run(&["--server", &server.url])]
}

#[test]
fn every_adapter_gives_the_same_rows() {
    let sandbox = Sandbox::with(FILES);
    let server = sandbox.serve(&["demo"]);

    for (query, count) in [("area", 7), ("refs:side", 3), ("def:global", 1)] {
        let page = in_result_table(&server.page(&format!("/search?xrd=1&query={query}")));
        assert_eq!(page.len(), count, "{query}: {page:?}");
        let files = server.json(&format!("/api/v1/search?query={query}"))["results"].take();
        let lines = files.as_object().unwrap().iter().flat_map(|(path, hits)| {
            hits.as_array().unwrap().iter().map(move |hit| format!("{path}:{}", hit["lineNumber"].as_str().unwrap()))
        });
        let [local, remote] = in_terminal(&sandbox, &server, query);
        for rows in
            [sorted(lines), in_tool_listing(&server.call_tool("search", json!({ "query": query }))), local, remote]
        {
            assert_eq!(rows, page, "{query}");
        }
    }

    // A bare name means the global, or else the one symbol that has it.
    for (name, qualified, count) in [("Box::area", "Box::area", 3), ("area", "::area", 2), ("side", "Box::side", 3)] {
        let symbol = format!("path=/demo/&name={name}");
        let page = in_result_table(&server.page(&format!("/references?{symbol}")));
        assert_eq!(page.len(), count, "{name}: {page:?}");
        let [local, remote] = in_terminal(&sandbox, &server, &format!("refs:{qualified}"));
        let json = in_json(server.json(&format!("/api/v2/references?{symbol}"))["references"].as_array().unwrap());
        let export = in_json(server.json(&format!("/references?{symbol}&format=json")).as_array().unwrap());
        for rows in
            [json, export, in_tool_listing(&server.call_tool("references", json!({ "name": name }))), local, remote]
        {
            assert_eq!(rows, page, "{name}");
        }
    }
    assert_contains(&server.call_tool("references", json!({ "name": "area" })), "it has namesakes");

    // A call through the base may arrive at the override.
    let page = matching(r##"<li><a href="/xref([^"#?]+)#(\d+)""##, &server.page("/callers?path=/demo/&name=Box::area"));
    assert_eq!(page, ["/demo/use.cpp:3", "/demo/use.cpp:4"]);
    let calls = server.json("/api/v2/callers?path=/demo/&name=Box::area")["calls"].take();
    assert_eq!(in_json(calls.as_array().unwrap().iter().flat_map(|calls| calls["sites"].as_array().unwrap())), page);
    assert_eq!(matching(r" at ([^:]+):(\d+)", &server.call_tool("callers", json!({ "name": "Box::area" }))), page);
}

#[test]
fn a_name_of_several_symbols_gives_the_same_choices() {
    let sandbox = Sandbox::with(&FILES[..2]);
    let server = sandbox.serve(&["demo"]);
    let page = server.get("/references?path=/demo/&name=area");
    assert_eq!(page.status, 400);
    let json = server.get("/api/v2/references?path=/demo/&name=area").text();
    for answer in [page.text(), json, server.call_tool("references", json!({ "name": "area" }))] {
        assert_contains(&answer, "Box::area at /demo/box.cpp:2");
        assert_contains(&answer, "Shape::area at /demo/shape.h:2");
    }
}
