//! `/api/v1`, called as OpenGrok's clients call it.

use serde_json::{Value, json};

use crate::harness::{Sandbox, Server, assert_contains};

const BOX: &str = "class Box {\n  int  grow(int step,\n            int most) {\n\treturn step < most && \"é\" ? grow(1, 2) : 0;\n  }\n};\n";

fn site() -> (Sandbox, Server) {
    let sandbox = Sandbox::with(&[
        ("demo/box.cpp", BOX),
        ("demo/sub/use.cpp", "void use(Box *b) { /* é */ int n = b->grow(2, 3); }\n"),
        ("demo/logo.png", "\0PNG"),
        ("other one/grow.c", "int grow;\nconst char *m = \"cannot \"\n  \"shrink\";\n"),
    ]);
    sandbox.commit("demo", "Start");
    let server = sandbox.serve(&["demo", "other one", "--base-path", "/source"]);
    (sandbox, server)
}

#[test]
fn search_answers_in_opengroks_shape() {
    let (_sandbox, server) = site();
    let mut answer = server.json("/api/v1/search?symbol=grow&def=&sort=fullpath&maxresults=1");
    assert!(answer["time"].take().is_u64());
    let lines = json!([
        {"line": "  int  <b>grow</b>(int step,", "lineNumber": "2", "tag": "function in Box"},
        {"line": "\treturn step &lt; most &amp;&amp; \"é\" ? <b>grow</b>(1, 2) : 0;", "lineNumber": "4", "tag": null},
    ]);
    let results = json!({"/demo/box.cpp": lines});
    assert_eq!(
        answer,
        json!({"time": null, "resultCount": 3, "startDocument": 0, "endDocument": 0, "results": results})
    );

    let by_path = server.json("/api/v1/search?path=logo");
    assert_eq!(by_path["results"], json!({"/demo/logo.png": [{"line": "...", "lineNumber": "", "tag": null}]}));
    let one_line = server.json("/api/v1/search?symbol=grow&maxhitsperfile=1");
    assert_eq!(one_line["results"]["/demo/box.cpp"].as_array().unwrap().len(), 1);
}

#[test]
fn pages_count_files_and_keep_their_order() {
    let sandbox = Sandbox::with(&[]);
    (0..300).for_each(|number| sandbox.write(format!("many/{number:03}.c"), "int needle;\n"));
    let server = sandbox.serve(&["many"]);
    for (query, start, end, count) in [
        ("", 0, 124, 125),
        ("start=20&maxresults=2147483647", 20, 299, 280),
        ("start=400", 400, 400, 0),
        ("maxresults=0", 0, 0, 0),
    ] {
        let route = format!("/api/v1/search?full=needle&sort=fullpath&{query}");
        let answer = server.json(&route);
        assert_eq!([&answer["resultCount"], &answer["startDocument"], &answer["endDocument"]], [300, start, end]);
        let text = server.page(&route);
        let listed: Vec<u32> = text.split("\"/many/").skip(1).map(|rest| rest[..3].parse().unwrap()).collect();
        assert_eq!(listed, (start..start + count).collect::<Vec<_>>());
        assert!(answer.get("incomplete").is_none());
    }
}

#[test]
fn search_takes_what_real_clients_send() {
    let (_sandbox, server) = site();
    assert_eq!(server.files("defs=grow&projects=demo"), ["/demo/box.cpp"]);
    assert_eq!(server.files("refs=grow&projects=demo,other+one&regexp=true&sort=odd").len(), 3);
    assert_eq!(server.files("symbol=grow&projects=demo&projects=other+one&hist=&type=").len(), 3);
    assert_eq!(server.json("//api//v1/search?code=->grow(")["resultCount"], 1);
    let from_browser = server.send("GET", "/api/v1/search?full=grow", &[("Origin", "http://localhost")], "");
    assert_eq!(from_browser.header("access-control-allow-origin"), "");
}

#[test]
fn history_matches_give_their_log_text() {
    let (_sandbox, server) = site();
    let lines = &server.json("/api/v1/search?hist=start&path=use")["results"]["/demo/sub/use.cpp"];
    assert_eq!(*lines, json!([{"line": "<b>Start</b>", "lineNumber": "", "tag": null}]));
}

#[test]
fn split_messages_come_only_on_request() {
    let (_sandbox, server) = site();
    let route = "/api/v1/search?code=cannot+shrink";
    assert!(server.json(route).get("splitResults").is_none());
    let answer = server.json(&format!("{route}&split=true"));
    assert_eq!(answer["resultCount"], 0);
    assert_eq!(answer["splitResults"]["/other one/grow.c"][0]["lineNumber"], "2");
}

#[test]
fn refusals_name_their_cause() {
    let (_sandbox, server) = site();
    for (method, route, status, cause) in [
        ("GET", "search?full=", 400, "Give one of"),
        ("GET", "search?full=a&start=-1", 400, "`start`"),
        ("GET", "search?code=(&regex=true", 400, "code"),
        ("GET", "search?full=a&projects=dmeo", 400, "dmeo"),
        ("GET", "suggest?full=a", 400, "`field`"),
        ("GET", "suggest?field=odd&caret=0", 400, "odd"),
        ("GET", "file/content", 400, "`path`"),
        ("GET", "file/content?path=/demo/../demo/box.cpp", 404, "There is no"),
        ("GET", "file/defs?path=/demo/sub", 404, "is a directory"),
        ("GET", "file/genre?path=/demo/logo.png", 404, "not text"),
        ("GET", "list?path=/demo/box.cpp", 400, "is a file"),
        ("GET", "projects/none/files", 404, "no project"),
        ("GET", "configuration", 501, "refscope.toml"),
        ("PUT", "configuration/sourceRoot", 501, "refscope.toml"),
        ("POST", "projects", 501, "refscope index"),
        ("DELETE", "projects/demo", 501, "refscope project remove"),
    ] {
        let reply = server.send(method, &format!("/api/v1/{route}"), &[], "");
        assert_eq!(reply.status, status, "{route}");
        assert_contains(serde_json::from_slice::<Value>(&reply.bytes).unwrap()["message"].as_str().unwrap(), cause);
    }
}

#[test]
fn content_follows_the_accept_header() {
    let (_sandbox, server) = site();
    let content = |path: &str, accept| {
        server.send("GET", &format!("/api/v1/file/content?path={path}"), &[("Accept", accept)], "")
    };
    assert_eq!(content("demo/box.cpp", "text/plain").text(), BOX);
    assert_contains(content("demo/box.cpp", "*/*").header("content-type"), "text/plain");
    assert_eq!(content("/demo/logo.png", "text/plain").status, 406);
    assert_eq!(content("/demo/logo.png", "application/octet-stream").bytes, b"\0PNG");
    assert_eq!(server.page("/api/v1/file/genre?path=/demo/box.cpp"), "PLAIN");
}

#[test]
fn definitions_have_columns_and_signatures() {
    let (_sandbox, server) = site();
    let found = server.json("/api/v1/file/defs?path=/demo/box.cpp");
    let grow = json!({"symbol": "grow", "type": "function in Box", "line": 2, "lineStart": 7, "lineEnd": 11,
        "text": "int grow(int step,", "signature": "(int step, int most)", "namespace": "Box"});
    assert_eq!(found[1], grow);
    assert_eq!(
        [&found[3]["symbol"], &found[3]["type"], &found[3]["text"]],
        ["most", "argument", "grow(int step, int most)"]
    );
    assert_eq!(server.json("/api/v1/file/defs?path=/demo/sub/use.cpp")[2]["lineStart"], 31);
    assert_eq!(server.json("/api/v1/file/defs?path=/demo/logo.png"), json!([]));
}

#[test]
fn projects_and_directories_are_listed() {
    let (_sandbox, server) = site();
    for (route, answer) in [
        ("projects", json!(["demo", "other one"])),
        ("projects/indexed", json!(["demo", "other one"])),
        ("projects/other one/files", json!(["/other one/grow.c"])),
        ("projects/demo/repositories", json!(["/demo"])),
        ("projects/demo/repositories/type", json!(["git"])),
        ("projects/other one/repositories", json!([])),
        ("projects/none/repositories/type", json!([])),
        ("groups", json!([])),
    ] {
        assert_eq!(server.json(&format!("/api/v1/{route}")), answer, "{route}");
    }
    assert_eq!(server.json("/api/v1/list?path=/")[1]["path"], "/other one");
    let listing = server.json("/api/v1/list?path=demo");
    let row = |index: usize| json!(["path", "isDirectory", "size", "numLines"].map(|field| &listing[index][field]));
    assert_eq!([row(0), row(1)], [json!(["/demo/sub", true, null, 1]), json!(["/demo/box.cpp", false, BOX.len(), 6])]);
    assert!(listing[0]["date"].as_u64().unwrap() > 1_000_000_000_000);
}

#[test]
fn suggestions_complete_the_word_at_the_caret() {
    let (_sandbox, server) = site();
    let answer = server.json("/api/v1/suggest?field=refs&refs=gr&caret=2&projects[]=demo");
    assert_eq!(answer["suggestions"][0]["phrase"], "grow");
    assert_eq!(answer["suggestions"][0]["projects"], json!(["demo"]));
    assert_eq!(answer["queryText"].as_str().unwrap().replace(answer["identifier"].as_str().unwrap(), "grow"), "grow");
    assert_eq!(server.json("/api/v1/suggest/config")["enabled"], true);
}

#[test]
fn the_system_describes_itself() {
    let (_sandbox, server) = site();
    assert_eq!(server.page("/api/v1/system/ping"), "");
    assert!(server.page("/api/v1/system/version").starts_with(env!("CARGO_PKG_VERSION")));
    assert_contains(server.json("/api/v1/system/indextime").as_str().unwrap(), ".000+00:00");

    let description = server.json("/api/openapi.json");
    assert_eq!(description["servers"][0]["url"], "/source");
    assert!(description["paths"]["/api/v1/search"]["get"]["responses"]["200"].is_object());
    for rest in description.to_string().split("#/components/schemas/").skip(1) {
        let name = rest.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name} is not described");
    }
}

#[test]
fn opengroks_tools_can_read_what_they_need_to_mirror() {
    let sandbox =
        Sandbox::with(&[("root/one/a.c", "int a;\n"), ("root/two/b.c", "int b;\n"), ("apart/c.c", "int c;\n")]);
    sandbox.commit("root/one", "Start");
    let server = sandbox.serve(&["--source", "root"]);
    let root = sandbox.path("root").canonicalize().unwrap();
    assert_eq!(server.page("/api/v1/configuration/sourceRoot"), root.to_str().unwrap());
    assert_eq!(server.page("/api/v1/repositories/property/type?repository=%2Fone"), "git");
    assert_eq!(server.get("/api/v1/repositories/property/type?repository=%2Ftwo").status, 404);
    assert_contains(&server.page("/metrics/prometheus"), "refscope_ready 1");
    assert_eq!(
        server.send("GET", "/api/v1/configuration/sourceRoot", &[("X-Forwarded-For", "192.0.2.1")], "").status,
        403
    );
    sandbox.index(&["apart"]);
    assert_contains(&server.get("/api/v1/configuration/sourceRoot").text(), "no source root");
}
