//! A running `refscope serve`, and its replies. The client follows no redirect.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::Value;
use tempfile::NamedTempFile;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::{PATIENCE, Worker, eventually, signal};

/// Dropping it kills the process.
pub(crate) struct Server {
    /// The origin and base path, with no slash at the end.
    pub(crate) url: String,
    process: Child,
    log: NamedTempFile,
    client: Agent,
    /// In a cluster, the process that indexes for it.
    pub(super) worker: Option<Worker>,
}

impl Server {
    /// Returns as soon as the server listens.
    #[track_caller]
    pub(crate) fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let client = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let client = client.timeout_global(Some(PATIENCE)).build().new_agent();
        let mut server = Self { url: String::new(), process, log, client, worker: None };
        let mut lines = BufReader::new(server.process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let Some(url) = lines.find_map(|line| line.strip_prefix("Serving at ").map(str::to_owned)) else {
            panic!("the server did not start:\n{}", server.log());
        };
        std::thread::spawn(|| lines.count());
        server.url = url.trim_end_matches('/').to_owned();
        server
    }

    #[track_caller]
    pub(crate) fn wait_until_ready(&self) {
        eventually("the server is ready", || self.get("/readyz").status == 200);
    }

    /// What it has written to standard error.
    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap() + &self.worker.as_ref().map(Worker::log).unwrap_or_default()
    }

    /// Sends SIGHUP.
    pub(crate) fn hang_up(&self) {
        signal(&self.process, "HUP");
        self.worker.iter().for_each(|worker| worker.signal("HUP"));
    }

    /// Sends SIGTERM, and waits for the end.
    pub(crate) fn stop(mut self) -> ExitStatus {
        signal(&self.process, "TERM");
        self.process.wait().unwrap()
    }

    /// `route` lies under the base path. Characters that a URL cannot hold are percent-encoded.
    #[track_caller]
    pub(crate) fn send(&self, method: &str, route: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let encode = |byte: u8| match byte {
            b'!'..=b'~' if !br#""<>\^`{|}"#.contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let url = self.url.clone() + &route.bytes().map(encode).collect::<String>();
        let request = Request::builder().method(method).uri(url);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let sent = match body {
            "" => self.client.run(request.body(()).unwrap()),
            _ => self.client.run(request.body(body).unwrap()),
        };
        let (head, mut body) = match sent {
            Ok(response) => response.into_parts(),
            Err(error) => panic!("{method} {route}: {error}\n{}", self.log()),
        };
        let bytes = body.with_config().read_to_vec().unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, bytes }
    }

    #[track_caller]
    pub(crate) fn get(&self, route: &str) -> Reply {
        self.send("GET", route, &[], "")
    }

    /// The body of a route that must answer 200.
    #[track_caller]
    pub(crate) fn page(&self, route: &str) -> String {
        let reply = self.get(route);
        assert_eq!(reply.status, 200, "{route}: {}", reply.text());
        reply.text()
    }

    /// The JSON of a route that must answer 200.
    #[track_caller]
    pub(crate) fn json(&self, route: &str) -> Value {
        serde_json::from_str(&self.page(route)).unwrap()
    }

    /// The text that an MCP tool answers with. A refusal starts with `error: `.
    pub(crate) fn call_tool(&self, tool: &str, arguments: Value) -> String {
        let body = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let headers = [("Content-Type", "application/json"), ("Accept", "application/json, text/event-stream")];
        let reply = self.send("POST", "/mcp", &headers, &body.to_string()).text();
        let result = &serde_json::from_str::<Value>(&reply).expect(&reply)["result"];
        let mark = if result["isError"] == true { "error: " } else { "" };
        format!("{mark}{}", result["content"][0]["text"].as_str().expect(&reply))
    }

    /// The paths that `/api/v1/search?QUERY` finds, sorted.
    #[track_caller]
    pub(crate) fn files(&self, query: &str) -> Vec<String> {
        let answer = self.json(&format!("/api/v1/search?maxresults=10000&{query}"));
        let mut paths: Vec<_> = answer["results"].as_object().unwrap().keys().cloned().collect();
        paths.sort();
        paths
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) bytes: Vec<u8>,
    headers: HeaderMap,
}

impl Reply {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub(crate) fn headers(&self, name: &str) -> Vec<&str> {
        self.headers.get_all(name).iter().map(|value| value.to_str().unwrap()).collect()
    }

    /// Empty if there is no such header.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
