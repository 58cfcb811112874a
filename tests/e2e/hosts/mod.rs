//! Code hosts: discovery, permissions and faults against stand-ins, and against a real Gitea.

mod discovery;
mod faults;
mod gitea;
mod patterns;
mod permissions;
mod stand_in;

use serde_json::{Value, json};
use stand_in::{Repository, StandIn, TOKEN};

use crate::harness::{Reply, Sandbox, Server, eventually};

const CONFIG: &[&str] = &["--config", "refscope.toml"];
const SIGN_IN: &str = "[auth]\nanonymous = true\nadmins = ['user:boss']\n\
    [auth.proxy]\nuser_header = 'X-User'\ngroups_header = 'X-Groups'\ntrusted = ['127.0.0.1']\n";

/// A host with the organisation `acme`, and a place to serve it from.
struct Company {
    sandbox: Sandbox,
    host: StandIn,
    kind: &'static str,
}

impl Company {
    /// `keys` go into the `[[forge]]` table.
    fn new(kind: &'static str, keys: &str) -> Self {
        let sandbox = Sandbox::with(&[("token", TOKEN), ("secret", "s3cret")]);
        let company = Self { host: StandIn::start(sandbox.path("checkouts")), sandbox, kind };
        company.configure(keys);
        company
    }

    fn configure(&self, keys: &str) {
        let organisations = if keys.contains("organisations") { "" } else { "organisations = ['acme']" };
        let table = format!(
            "[[forge]]\nkind = '{}'\nurl = '{}'\ntoken = {{ file = 'token' }}\nwebhook_secret = {{ file = 'secret' }}",
            self.kind, self.host.url
        );
        self.sandbox.write("refscope.toml", format!("{SIGN_IN}{table}\n{organisations}\n{keys}\n"));
    }

    fn reader(&self, login: &str) -> Value {
        match self.kind {
            "github" => json!({ "login": login }),
            _ => json!({ "username": login, "state": "active", "access_level": 30, "expires_at": null }),
        }
    }

    /// Adds a repository with no commits.
    fn add_empty(&self, path: &str, visibility: &'static str, readers: &[&str]) {
        let (mut state, readers) = (self.host.state(), readers.iter().map(|login| self.reader(login)).collect());
        let id = state.repositories.iter().map(|own| own.id).max().unwrap_or(0) + 1;
        state.repositories.push(Repository { id, path: path.to_owned(), visibility, readers, ..Repository::default() });
    }

    fn add(&self, path: &str, visibility: &'static str, readers: &[&str]) {
        self.add_empty(path, visibility, readers);
        self.push(path, "first");
    }

    /// Makes `a.c` declare `name`, and gives the commit.
    fn push(&self, path: &str, name: &str) -> String {
        let checkout = format!("checkouts/{}", self.host.state().repository(path).id);
        self.sandbox.write(format!("{checkout}/a.c"), format!("int {name}; // {path}\n"));
        let commit = self.sandbox.commit(&checkout, "Declare it, for #12");
        self.sandbox.git(&checkout, &["update-server-info"]);
        self.host.state().repository(path).pushes += 1;
        commit
    }

    fn serve(&self) -> Server {
        self.sandbox.serve(CONFIG)
    }

    #[track_caller]
    fn hook(&self, server: &Server, payload: &Value) {
        let (route, secret) = (format!("/hooks/{}", self.kind), [("X-Gitlab-Token", "s3cret")]);
        assert_eq!(server.send("POST", &route, &secret, &payload.to_string()).status, 202);
    }

    /// Sends a webhook that names no repository.
    #[track_caller]
    fn ask_for_listing(&self, server: &Server) {
        self.hook(server, &json!({ "action": "removed", "scope": "team" }));
    }
}

/// With no `user`, as a stranger.
fn get_as(server: &Server, user: &str, route: &str) -> Reply {
    server.send("GET", route, &[("X-User", user)], "")
}

fn projects_of(server: &Server, user: &str) -> String {
    serde_json::from_slice::<Vec<String>>(&get_as(server, user, "/api/v1/projects").bytes).unwrap().join(" ")
}

#[track_caller]
fn wait_for_projects(server: &Server, user: &str, projects: &str) {
    eventually(&format!("{user} sees {projects}"), || projects_of(server, user) == projects);
}

#[track_caller]
fn wait_for_status(server: &Server, text: &str) {
    eventually(text, || get_as(server, "boss", "/status").text().contains(text));
}

/// Pins a page, and gives the route of the link.
fn pin(server: &Server, user: &str, url: &str) -> String {
    let reply = server.send("POST", "/api/v2/permalinks", &[("X-User", user)], &json!({ "url": url }).to_string());
    format!("/p/{}", serde_json::from_slice::<Value>(&reply.bytes).unwrap()["id"].as_str().unwrap())
}

/// The status of the page that a pin leads to.
fn open_pin(server: &Server, user: &str, link: &str) -> u16 {
    let reply = get_as(server, user, link);
    if reply.header("location").is_empty() {
        reply.status
    } else {
        get_as(server, user, reply.header("location")).status
    }
}
