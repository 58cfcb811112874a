//! Chains of calls, and the questions about symbols that agents and the terminal ask.

use serde_json::{Value, json};

use crate::harness::{Sandbox, Server, assert_contains};

const FILES: &[(&str, &str)] = &[
    (
        "demo/lib/job.h",
        "struct Job { virtual void run(); };\nstruct Copy : Job { void run() override; };\nvoid flush();\nvoid start(Job &job);\n\
         #define FINISH() flush()\n",
    ),
    (
        "demo/lib/job.cpp",
        "#include \"job.h\"\nvoid flush() {}\nvoid Job::run() {}\nvoid Copy::run() { FINISH(); }\nvoid start(Job &job) { job.run(); }\n",
    ),
    (
        "demo/app/main.cpp",
        "#include \"../lib/job.h\"\nvoid left() { flush(); flush(); }\nvoid right() { flush(); }\nvoid detour() { right(); }\n\
         int main() { detour(); left(); right(); }\nvoid plain(Job &job) { job.Job::run(); }\n\
         template <class T> void guess(T thing) { thing.run(); }\nvoid pointer() { void (*later)() = flush; }\n",
    ),
];

fn chains(server: &Server, query: &str) -> Vec<String> {
    let call = |call: &Value| {
        format!(
            "{}:{}{}",
            call["line"],
            call["callee"].as_str().unwrap(),
            if call["isVirtual"] == true { "?" } else { "" }
        )
    };
    let answer = server.json(&format!("/api/v2/paths?path=/demo/&{query}"));
    assert_eq!(answer["isComplete"], true);
    let paths = answer["paths"].as_array().unwrap().iter();
    let mut chains =
        Vec::from_iter(paths.map(|chain| Vec::from_iter(chain.as_array().unwrap().iter().map(call)).join(" ")));
    chains.sort();
    chains
}

#[test]
fn the_shortest_chains_of_sure_calls_are_found() {
    let sandbox = Sandbox::with(FILES);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(chains(&server, "name=main&to=flush"), ["5:left 2:flush", "5:right 3:flush"]);
    assert_eq!(chains(&server, "name=flush&to=detour()&reverse=true"), ["4:right 3:flush"]);
    assert_eq!(chains(&server, "name=start&to=flush"), ["5:Copy::run? 4:FINISH 5:flush"]);
    for start in ["plain", "guess", "pointer", "Job::run"] {
        assert_eq!(chains(&server, &format!("name={start}&to=flush")), [""; 0], "{start}");
    }

    let page = server.page("/paths?path=/demo/&name=main&to=flush");
    assert_contains(&page, "main reaches flush in 2 calls, by 2 chains.");
    assert_eq!((page.matches("<rect").count(), page.matches("marker-end").count()), (4, 4));
    assert_contains(&server.page("/paths?path=/demo/&name=flush&to=main"), "Try the other way round");
    assert_contains(
        &server.call_tool("paths", json!({ "name": "start", "to": "flush" })),
        "# chain 1\n  /demo/lib/job.cpp:5 calls Copy::run (virtual)\n",
    );
    for (to, status, cause) in [
        ("run", 400, "to=Copy::run"),
        ("Job", 400, "kind of `Job` is struct"),
        ("main", 400, "Both ends"),
        ("nope", 404, "not declared"),
    ] {
        let reply = server.get(&format!("/paths?path=/demo/&name=main&to={to}"));
        assert_eq!(reply.status, status, "{to}");
        assert_contains(&reply.text(), cause);
    }
}

#[test]
fn a_level_of_callers_has_every_call_and_leaves_the_state() {
    let source = format!("void leaf();\nvoid busy() {{\n{}}}\nvoid top() {{ busy(); }}\n", "  leaf();\n".repeat(8));
    let sandbox = Sandbox::with(&[("demo/a.c", &source)]);
    let server = sandbox.serve(&["demo"]);
    let page = server.page("/callers?path=/demo/&name=leaf");
    assert_contains(&page, "<summary>and 3 more</summary>");
    assert_contains(&page, "/xref/demo/a.c#10");
    let fragment = page
        .split("data-src=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap()
        .replace("&#38;", "&")
        .replace("&amp;", "&");
    let level = server.page(&fragment);
    assert_contains(&level, r#"href="/xref/demo/a.c#12""#);
    assert_eq!(level.matches("at=").count(), level.matches("data-src").count(), "{level}");
}

#[test]
fn the_terminal_prints_the_same_from_here_and_from_a_server() {
    let sandbox = Sandbox::with(FILES);
    let server = sandbox.serve(&["demo"]);
    let run = |arguments: &[&str]| {
        let [here, there] =
            [&[][..], &["--server", &server.url]].map(|options| sandbox.run(&[arguments, options].concat()));
        assert_eq!((here.code, &here.stdout), (there.code, &there.stdout), "{arguments:?}: {}", there.stderr);
        [here, there]
    };
    let printed = |arguments: &[&str]| run(arguments).map(|outcome| outcome.success())[0].clone();
    let definition = "/demo/lib/job.cpp:2:6:void flush()  [definition of flush]\n/demo/lib/job.h:3:6:void flush()  [declaration of flush]\n";
    for symbol in ["flush", "flush()", "demo/app/main.cpp:3:18", "/demo/app/main.cpp:3:16:"] {
        assert_eq!(printed(&["def", symbol]), definition);
    }
    assert_eq!(
        printed(&["refs", "Job.run", "--dir", "/demo/app"]),
        "/demo/app/main.cpp:6:33:void plain(Job &job) { job.Job::run(); }  [calls]\n\
         /demo/app/main.cpp:7:48:template <class T> void guess(T thing) { thing.run(); }  [undecided]\n"
    );
    assert_eq!(
        printed(&["callers", "detour"]),
        "/demo/app/main.cpp:5:14:int main() { detour(); left(); right(); }  [in main]\n"
    );
    assert_eq!(run(&["callers", "main"])[0].code, Some(1));
    for (arguments, cause) in [
        (["refs", "run"], "Copy::run at /demo/lib/job.cpp:4"),
        (["def", "nope"], "is not declared"),
        (["def", "demo/app/main.cpp:3"], "FILE:LINE:COLUMN"),
        (["def", "elsewhere.c:1:1"], "no indexed file fits"),
    ] {
        for outcome in run(&arguments) {
            assert_eq!(outcome.code, Some(2));
            assert_contains(&outcome.stderr, cause);
        }
    }
    let on_disk = sandbox.run(&["def", "detour", "--vimgrep"]).success();
    assert!(std::path::Path::new(on_disk.split(':').next().unwrap()).is_file(), "{on_disk}");
}

#[test]
fn a_file_of_a_checkout_has_an_address() {
    let sandbox = Sandbox::with(&[
        ("demo/a b/util.c", "int a;\n"),
        ("demo/other/util.c", "int b;\n"),
        ("clone/a b/util.c", "int a;\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    let url = |place| sandbox.run(&["url", place, "--server", &server.url]);
    assert_eq!(url("clone/a b/util.c:7:3").success(), format!("{}/xref/demo/a%20b/util.c#7\n", server.url));
    assert_eq!(url("demo/other/util.c").success(), format!("{}/xref/demo/other/util.c\n", server.url));
    url("util.c:1").fails_with("/demo/other/util.c");
    sandbox.write("site.toml", "public_url = \"https://code.example.org/source/\"\n");
    let printed = sandbox.run(&["url", "demo/other/util.c:2-4", "--config", "site.toml"]).success();
    assert_eq!(printed, "https://code.example.org/source/xref/demo/other/util.c#2-4\n");
}

#[test]
fn an_agent_reads_any_revision_that_history_lists() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int one(void) {\n  return 1;\n}\n")]);
    let first = sandbox.commit("demo", "Add one");
    sandbox.write("demo/a.c", "int one(void) {\n  return two();\n}\nint two(void);\n");
    let second = sandbox.commit("demo", "Call two\n\nIt was time.");
    let server = sandbox.serve(&["demo"]);
    let call = |tool, revision: &str| server.call_tool(tool, json!({ "path": "/demo/a.c", "rev": revision }));
    assert_contains(&call("read_file", &first[..12]), "3 lines\n1\tint one(void) {\n2\t  return 1;");
    assert_contains(&server.call_tool("read_file", json!({ "path": "/demo/", "rev": first })), "1 name\na.c");
    assert_contains(&call("read_file", "nope"), "There is no revision `nope`");
    assert_eq!((call("history", "").lines().count(), call("history", &first).lines().count()), (3, 2));
    for part in ["Call two\n\nIt was time.", "/demo/a.c: changed", "+  return two();"] {
        assert_contains(&call("commit", &second), part);
    }
    assert_contains(&call("blame", ""), "Call two\n2\t  return two();\n# ");
    assert_contains(&call("blame", &first), "Add one\n1\tint one(void) {\n2\t  return 1;\n3\t}");
    assert_eq!(call("outline", ""), "/demo/a.c: 2 declarations\n1-3\tfunction one\n4\tfunction two");
    assert_contains(&server.call_tool("callees", json!({ "name": "one" })), "two (/demo/a.c:4), called at /demo/a.c:2");
    let calls = server.call_tool("references", json!({ "name": "two", "group": "calls" }));
    assert_contains(&calls, "1 reference to two\n# calls (1)");
}
