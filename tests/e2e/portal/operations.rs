use serde_json::Value;

use super::{CONFIG, PROXY, get_as, portal};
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
