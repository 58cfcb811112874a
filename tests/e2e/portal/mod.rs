//! The configuration file, sign-in, and running a site for a team.

mod access;
mod agents;
mod configuration;
mod opengrok;
mod operations;
mod own_tokens;

use crate::harness::{Reply, Sandbox, Server};

const CONFIG: [&str; 2] = ["--config", "refscope.toml"];

const PROXY: &str = r#"
[auth.proxy]
user_header = "X-User"
groups_header = "X-Groups"
trusted = ["127.0.0.1"]
"#;

const PROJECTS: &str = r#"
[[project]]
name = "lobby"
path = "src/lobby"

[[project]]
name = "vault"
path = "src/inner"
allow = ["group:security"]
"#;

/// An open project and a restricted one, under `settings`.
fn portal(settings: &str) -> Sandbox {
    Sandbox::with(&[
        ("refscope.toml", &format!("{settings}\n{PROJECTS}")),
        ("src/lobby/a.c", "int common(void);\nint greet(void) { return common(); }\n"),
        ("src/inner/b.c", "int common(void) { return 7; }\n"),
    ])
}

fn get_as(server: &Server, groups: &str, route: &str) -> Reply {
    server.send("GET", route, &[("X-User", "ann"), ("X-Groups", groups)], "")
}

fn projects_of(server: &Server, groups: &str) -> String {
    get_as(server, groups, "/api/v1/projects").text()
}

fn new_token(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.run(&[&["token", "create"], arguments].concat()).success().trim().to_owned()
}

/// Pins a page, and gives the route of the link.
fn pin(server: &Server, headers: &[(&str, &str)], url: &str) -> String {
    let reply = server.send("POST", "/api/v2/permalinks", headers, &format!(r#"{{"url": "{url}"}}"#)).text();
    format!("/p/{}", serde_json::from_str::<serde_json::Value>(&reply).unwrap()["id"].as_str().expect(&reply))
}
