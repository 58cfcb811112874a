use serde_json::Value;

use super::{CONFIG, PROXY, get_as, new_token, pin, portal};
use crate::harness::assert_contains;

#[test]
fn metrics_count_requests_by_route_and_name_only_visible_projects() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    get_as(&server, "security", "/xref/vault/b.c");
    let metrics = get_as(&server, "staff", "/metrics").text();
    assert_contains(&metrics, "refscope_http_requests_total{route=\"/xref\",status=\"200\"} 1\n");
    assert_contains(&metrics, "refscope_project_files{project=\"lobby\",revision=\"\"} 1\n");
    assert!(!metrics.contains("vault") && metrics.ends_with("# EOF\n"), "{metrics}");
    assert_contains(&get_as(&server, "security", "/metrics").text(), "project=\"vault\"");
}

#[test]
fn a_json_log_names_the_user_but_not_the_query() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&["--config", "refscope.toml", "--log-format", "json"]);
    get_as(&server, "staff", "/search?full=hunter2");
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let request = lines.iter().find(|line| line["path"] == "/search").unwrap();
    assert_eq!((&request["user"], &request["status"]), (&"ann".into(), &200.into()));
    assert!(!server.log().contains("hunter2"));
}

#[test]
fn a_large_request_is_refused_by_its_stated_length() {
    let sandbox = portal("");
    let server = sandbox.serve(&["src/lobby"]);
    let address = server.url.trim_start_matches("http://");
    let mut connection = std::net::TcpStream::connect(address).unwrap();
    let head = "PUT /api/v1/configuration HTTP/1.0\r\nContent-Length: 1048577\r\n\r\n";
    std::io::Write::write_all(&mut connection, head.as_bytes()).unwrap();
    assert_contains(&std::io::read_to_string(connection).unwrap(), "at most 1 MiB");
}

#[test]
fn a_read_only_copy_serves_its_backup_and_names_the_place_for_pins() {
    let sandbox = portal("primary_url = 'https://main.example/source'\n[auth]");
    let server = sandbox.serve(&CONFIG);
    let bearer = format!("Bearer {}", new_token(&sandbox, &["ci", "--group", "security"]));
    let token = [("Authorization", bearer.as_str())];
    let link = pin(&server, &token, "/xref/vault/b.c");
    sandbox.run(&["backup", "copy"]).success();
    sandbox.write("src/lobby/later.c", "int later;\n");

    sandbox.run(&["serve", "--read-only", "--data", "copy", "--listen", "0"]).fails_with("behind the sign-in");
    let copy = sandbox.serve(&["--read-only", "--data", "copy", "--config", "refscope.toml"]);
    let status = |route: &str| copy.send("GET", route, &token, "").status;
    assert_eq!([status(&link), status("/xref/vault/b.c"), status("/xref/lobby/later.c")], [302, 200, 404]);
    let refusal = copy.send("POST", "/api/v2/permalinks", &token, r#"{"url": "/xref/lobby/a.c"}"#);
    assert_eq!(refusal.status, 403);
    assert_contains(&refusal.text(), "made at https://main.example/source/");
}

#[test]
fn each_user_has_an_allowance_of_pins() {
    let sandbox = portal(&format!("[limits]\npins_per_hour = 1\n{PROXY}"));
    let server = sandbox.serve(&CONFIG);
    let ask = |user| server.send("POST", "/api/v2/permalinks", &[("X-User", user)], r#"{"url": "/xref/lobby/a.c"}"#);
    let replies = ["ann", "ann", "bob"].map(ask);
    assert_eq!(replies.each_ref().map(|reply| reply.status), [200, 429, 200]);
    assert!(replies[1].header("retry-after").parse::<u32>().is_ok_and(|seconds| seconds <= 3601));
}
