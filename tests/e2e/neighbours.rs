//! Imports that another project provides, what a reader may learn of them, and the export of a project's symbols.

use serde_json::{Value, json};

use crate::harness::{Sandbox, Server, assert_contains};

const LIBRARY: [(&str, &str); 3] = [
    ("pyproject.toml", "[project]\nname = 'kilns'\n"),
    ("kilns/__init__.py", "from .core import Kiln\n"),
    ("kilns/core.py", "class Kiln:\n    def fire(self): pass\n"),
];
const USER: &str = "from kilns import Kiln as Base\nclass Kiln(Base):\n    def fire(self): pass\nBase().fire()\n";
const CLICK: &str = "/api/v2/symbol?path=/studio/a.py&line=4&column=8";
const LIST: &str = "/api/v2/references?path=/lib/kilns/core.py&line=2&column=9";

fn site(libraries: &[&str], config: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("root/studio/a.py", USER), ("refscope.toml", config)]);
    for library in libraries {
        LIBRARY.iter().for_each(|(path, text)| sandbox.write(format!("root/{library}/{path}"), text));
    }
    sandbox
}

fn serve(sandbox: &Sandbox) -> Server {
    sandbox.serve(&["--source", "root", "--config", "refscope.toml"])
}

fn rows(list: &Value) -> Vec<String> {
    let row =
        |row: &Value| format!("{} {}:{}", row["group"].as_str().unwrap(), row["path"].as_str().unwrap(), row["line"]);
    list["references"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn clicks_lists_and_hierarchies_cross_into_the_project_that_provides_an_import() {
    let sandbox = site(&["lib"], "");
    let server = serve(&sandbox);
    let best = &server.json(CLICK)["candidates"][0];
    assert_eq!((&best["project"], &best["locations"][0]["path"]), (&json!("lib"), &json!("/lib/kilns/core.py")));
    assert_eq!(
        rows(&server.json(LIST)),
        ["definitions /lib/kilns/core.py:2", "overrides /studio/a.py:3", "calls /studio/a.py:4"]
    );
    assert_contains(&server.page("/hierarchy?path=/lib/kilns/core.py&line=1&column=7"), "/studio/a.py");
}

#[test]
fn a_default_export_is_listed_under_whatever_name_another_project_gives_it() {
    let sandbox = Sandbox::with(&[
        ("root/lib/package.json", r#"{"name": "glazes"}"#),
        ("root/lib/index.js", "export default function dip() {}\n"),
        ("root/studio/a.js", "import coat from 'glazes';\ncoat();\n"),
    ]);
    let list = sandbox.serve(&["--source", "root"]).json("/api/v2/references?path=/lib/index.js&line=1&column=25");
    assert_eq!(rows(&list), ["definitions /lib/index.js:1", "calls /studio/a.js:2", "other /studio/a.js:1"]);
}

#[test]
fn a_tie_is_left_open_until_depends_settles_it() {
    let open = site(&["lib", "fork"], "");
    assert_eq!(serve(&open).json(CLICK)["certainty"], "name");
    let settled = site(&["lib", "fork"], "[[project]]\nname = 'studio'\npath = 'root/studio'\ndepends = ['fork']\n");
    let server = serve(&settled);
    assert_eq!(server.json(CLICK)["candidates"][0]["project"], "fork");
    assert_eq!(rows(&server.json(LIST)), ["definitions /lib/kilns/core.py:2"]);
}

/// The insider asks first, so that whatever is cached is theirs.
#[test]
fn a_project_that_the_reader_may_not_see_changes_no_answer() {
    for (hidden, others, questions) in [
        ("lib", &[][..], [CLICK, "/api/v2/references?path=/studio/a.py&line=3&column=9"]),
        ("fork", &["lib"][..], [CLICK, LIST]),
    ] {
        let config = format!(
            "[auth]\nanonymous = true\n[[project]]\nname = '{hidden}'\npath = 'root/{hidden}'\nallow = ['group:kiln']\n"
        );
        let (with, without) = (site(&[others, &[hidden]].concat(), &config), site(others, ""));
        let (server, plain) = (serve(&with), serve(&without));
        let token = with.run(&["token", "create", "insider", "--group", "kiln", "--config", "refscope.toml"]).success();
        let insider = [("Authorization", &*format!("Bearer {}", token.trim())), ("Content-Type", "application/json")];
        for question in questions {
            assert_eq!(server.send("GET", question, &insider, "").status, 200);
            assert_eq!(server.json(question), plain.json(question), "{question}");
        }
        if hidden == "lib" {
            let page = json!({"url": "/references?path=/studio/a.py&line=4&column=8"}).to_string();
            let pin: Value =
                serde_json::from_str(&server.send("POST", "/api/v2/permalinks", &insider, &page).text()).unwrap();
            let link = format!("/p/{}", pin["id"].as_str().unwrap());
            assert_eq!(server.send("GET", &link, &insider, "").status, 200);
            assert_ne!(server.get(&link).status, 200);
        }
    }
}

#[test]
fn the_manuals_queries_run_on_an_export() {
    let header =
        "struct Base { virtual int size(); };\nstruct Box : Base { int size(); };\nint idle();\nint maybe();\n";
    let source = "#include \"a.h\"\nint idle() { return 1; }\nint used(Base &b) { return b.size(); }\n\
                  template <class T> int main(T t, Box box) { return used(box) + t.maybe(); }\n";
    let sandbox = Sandbox::with(&[("demo/a.h", header), ("demo/a.cpp", source)]);
    sandbox.index(&["demo"]);
    sandbox.run(&["export", "nothing", "--sqlite", "out.sqlite"]).fails_with("no project called nothing");
    sandbox.run(&["export", "demo", "--sqlite", "out.sqlite"]).success();
    let database = rusqlite::Connection::open(sandbox.path("out.sqlite")).unwrap();
    let first_column = |query: &str| -> Vec<String> {
        database.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let manual = include_str!("../../docs/exporting.md").split("```sql\n").skip(1);
    let answers: Vec<_> = manual.map(|block| first_column(block.split("```").next().unwrap())).collect();
    assert_eq!(answers, [vec!["idle", "main"], vec!["Base::size", "used"], vec!["a.cpp"]]);
}
