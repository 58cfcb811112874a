//! How `refscope serve` starts and stops.

use crate::harness::{Sandbox, assert_contains};

const DEMO: &[(&str, &str)] = &[("demo/a.c", "int needle;\n")];

#[test]
fn it_serves_under_the_base_path_and_stops_when_asked() {
    let sandbox = Sandbox::with(DEMO);
    let server = sandbox.serve(&["demo", "--base-path", "/source"]);
    assert!(server.url.ends_with("/source"));
    assert_eq!(server.get("/raw/demo/a.c").bytes, b"int needle;\n");
    assert_eq!(server.get("/xref/demo").header("location"), "/source/xref/demo/");
    assert!(server.stop().success());
}

#[test]
fn a_port_in_use_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    Sandbox::with(DEMO).run(&["serve", "demo", "--listen", &port]).fails_with(&format!("{port} is in use"));
}

#[test]
fn it_exits_with_nothing_to_serve() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run(&["serve", "--listen", "0"]).fails_with("there is no index in refscope-data");
    assert!(!sandbox.path("refscope-data").exists());
    sandbox.run(&["serve", "typo", "--listen", "0"]).fails_with("typo does not exist");
    sandbox.run(&["serve", "--listen", "0"]).fails_with("holds no project");
}

#[test]
fn the_last_good_index_stays_in_service() {
    let sandbox = Sandbox::with(DEMO);
    sandbox.index(&["demo"]);
    sandbox.remove("demo");
    let server = sandbox.serve(&["demo"]);
    assert_eq!(server.files("symbol=needle"), ["/demo/a.c"]);
    assert_contains(&server.log(), "demo does not exist");
    assert_contains(&server.page("/"), "The last update of demo failed");
}
