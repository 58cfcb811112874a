use crate::harness::{Outcome, Sandbox, Server, assert_contains};

#[test]
fn opengroks_indexer_command_line_runs() {
    let files = ["a.c", "b.c", "c.txt", "build/d.c", "lib/e.c"].map(|name| format!("src/demo/{name}"));
    let sandbox = Sandbox::with(&files.each_ref().map(|path| (path.as_str(), "int needle;\n")));
    let line = "index -s src -d data -P -S -H -G -W c.xml --token hunter2 -i d:build -i b.c -I *.c";
    let outcome = sandbox.run(&line.split(' ').collect::<Vec<_>>());
    assert_contains(&outcome.stderr, "OpenGrok's -W has no effect");
    assert!(outcome.code == Some(0) && !outcome.stderr.contains("hunter2"), "{outcome:?}");
    assert_eq!(sandbox.serve(&["-d", "data"]).files("full=needle"), ["/demo/a.c", "/demo/lib/e.c"]);
    sandbox.run(&["index", "-d", "data", "--checkIndex"]).fails_with("refscope check");
}

#[test]
fn the_container_command_serves_opengroks_volumes_and_checks_its_health() {
    let sandbox = Sandbox::with(&[("opengrok/src/demo/a.c", "int needle;\n"), ("opengrok/data/timestamp", "")]);
    let container = |listen: &str| {
        let mut command = sandbox.command(&["container", "--root", "."]);
        command.envs([
            ("URL_ROOT", "/source/"),
            ("SYNC_PERIOD_MINUTES", "0"),
            ("WORKERS", "4"),
            ("REFSCOPE_LISTEN", listen),
        ]);
        command
    };
    let server = Server::start(&mut container("127.0.0.1:0"));
    server.wait_until_ready();
    assert_eq!(server.files("def=needle"), ["/demo/a.c"]);
    assert_contains(&server.log(), "OpenGrok's WORKERS has no effect");
    assert!(sandbox.path("opengrok/data/record.sqlite").is_file());

    let address = server.url.trim_start_matches("http://").strip_suffix("/source").unwrap();
    Outcome::of(container(address).arg("--probe")).success();
    Outcome::of(container(address).env("URL_ROOT", "other").arg("--probe")).fails_with("404");
}

#[test]
fn an_administration_route_names_what_to_use() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int a;\n")]);
    let server = sandbox.serve(&["demo"]);
    for (method, route, advice) in [
        ("PUT", "/api/v1/configuration", "refscope.toml"),
        ("POST", "/api/v1/projects", "[[project]]"),
        ("DELETE", "/api/v1/projects/demo", "refscope project remove"),
        ("PUT", "/api/v1/suggest/rebuild", "nothing to rebuild"),
    ] {
        let reply = server.send(method, route, &[], "");
        assert_eq!(reply.status, 501);
        assert_contains(&reply.text(), advice);
    }
}
