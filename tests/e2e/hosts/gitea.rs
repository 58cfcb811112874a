//! A real Gitea as code host, identity provider and sender of webhooks. `tests/services/run` starts it and runs these.

use std::collections::BTreeMap;
use std::net::TcpListener;

use regex::Regex;
use ureq::Agent;
use ureq::http::Request;

use super::*;
use crate::harness::{Outcome, assert_contains};

const PASSWORD: &str = "a-long-passw0rd";

fn setting(name: &str) -> String {
    std::env::var(format!("REFSCOPE_TEST_GITEA_{name}")).expect("tests/services/run sets this")
}

/// It keeps cookies, and follows redirects by itself so that it sees theirs.
struct Browser {
    agent: Agent,
    cookies: BTreeMap<String, String>,
}

impl Browser {
    fn new() -> Self {
        let agent = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        Self { agent: agent.build().new_agent(), cookies: BTreeMap::new() }
    }

    /// Posts `form` if there is one. Gives the address that it ends at, and that page.
    fn open(&mut self, url: &str, form: &[(String, String)]) -> (String, String) {
        let cookies = Vec::from_iter(self.cookies.iter().map(|(name, value)| format!("{name}={value}"))).join("; ");
        let response = match form {
            [] => self.agent.get(url).header("Cookie", cookies).header("Accept", "text/html").call(),
            _ => self.agent.post(url).header("Cookie", cookies).send_form(form.iter().cloned()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        for cookie in head.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        match head.headers.get("location").map(|to| to.to_str().unwrap()) {
            Some(to) if to.starts_with('/') => self.open(&(Vec::from_iter(url.split('/').take(3)).join("/") + to), &[]),
            Some(to) => self.open(to, &[]),
            None => (url.to_owned(), body.read_to_string().unwrap()),
        }
    }

    /// Sends one of Gitea's forms, with the hidden fields of `page`.
    fn submit(&mut self, page: &str, route: &str, typed: &[(&str, &str)]) -> (String, String) {
        let hidden = Regex::new(r#"<input type="hidden" name="(\w+)" value="([^"]*)""#).unwrap();
        let hidden = hidden.captures_iter(page).map(|field| (field[1].to_owned(), field[2].to_owned()));
        let form = Vec::from_iter(hidden.chain(typed.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()))));
        self.open(&(setting("URL") + route), &form)
    }
}

/// As Gitea's administrator.
#[track_caller]
fn api(method: &str, route: &str, body: Value) -> Value {
    let request = Request::builder().method(method).uri(format!("{}/api/v1{route}", setting("URL")));
    let request = request.header("Authorization", format!("token {}", setting("TOKEN")));
    let request = request.header("Content-Type", "application/json").body(body.to_string()).unwrap();
    let (head, mut body) = Browser::new().agent.run(request).unwrap().into_parts();
    let text = body.read_to_string().unwrap();
    assert!(head.status.is_success(), "{method} {route}: {} {text}", head.status);
    serde_json::from_str(&text).unwrap_or_default()
}

fn add_user(name: &str) {
    let email = format!("{name}@example.org");
    api(
        "POST",
        "/admin/users",
        json!({ "username": name, "email": email, "password": PASSWORD, "must_change_password": false }),
    );
}

fn add_organisation(name: &str, visibility: &str) {
    api("POST", "/orgs", json!({ "username": name, "visibility": visibility }));
}

fn add_repository(organisation: &str, name: &str, is_private: bool) {
    let repository =
        json!({ "name": name, "private": is_private, "auto_init": true, "description": "Made for a test" });
    api("POST", &format!("/orgs/{organisation}/repos"), repository);
}

/// Gives the team's route.
fn add_team(organisation: &str, name: &str, unit: &str, repository: &str, members: &[&str]) -> String {
    let team = json!({ "name": name, "permission": "read", "units_map": { unit: "read" } });
    let team = format!("/teams/{}", api("POST", &format!("/orgs/{organisation}/teams"), team)["id"]);
    api("PUT", &format!("{team}/repos/{organisation}/{repository}"), json!({}));
    members.iter().for_each(|member| _ = api("PUT", &format!("{team}/members/{member}"), json!({})));
    team
}

/// Commits a file that declares `needle`.
fn add_file(repository: &str, name: &str) {
    api("POST", &format!("/repos/{repository}/contents/{name}"), json!({ "content": "aW50IG5lZWRsZTsK" }));
}

fn add_hook(owner: &str, url: &str, encoding: &str) {
    let config = json!({ "url": url, "content_type": encoding, "secret": "s3cret" });
    let hook = json!({ "type": "gitea", "active": true, "events": ["push", "repository"], "config": config });
    api("POST", &format!("{owner}/hooks"), hook);
}

fn with_forge(before: &str, keys: &str) -> Sandbox {
    let forge = format!("[[forge]]\nkind = 'gitea'\nurl = '{}'\ntoken = {{ file = 'token' }}\n{keys}", setting("URL"));
    Sandbox::with(&[("token", &setting("TOKEN")), ("secret", "s3cret"), ("refscope.toml", &format!("{before}{forge}"))])
}

#[test]
#[ignore = "needs Gitea"]
fn teams_collaborators_and_visibility_decide_who_reads() {
    // The script gives a page two rows, so each of these lists has several.
    let users = ["dev1", "dev2", "dev3", "triager", "guest1", "guest2", "guest3", "confined", "outsider"];
    users.into_iter().for_each(add_user);
    api("PATCH", "/admin/users/confined", json!({ "login_name": "confined", "source_id": 0, "restricted": true }));
    [("shop", "public"), ("limited", "limited"), ("hidden", "private")]
        .iter()
        .for_each(|own| add_organisation(own.0, own.1));
    for (organisation, name, is_private) in [
        ("shop", "open", false),
        ("shop", "vault", true),
        ("shop", "shared", true),
        ("limited", "inner", false),
        ("hidden", "members", false),
        ("hidden", "core", true),
    ] {
        add_repository(organisation, name, is_private);
    }
    let developers = add_team("shop", "developers", "repo.code", "vault", &users[..3]);
    add_team("shop", "triage", "repo.issues", "vault", &["triager"]);
    add_team("hidden", "triage", "repo.issues", "core", &["triager", "confined"]);
    for guest in &users[4..7] {
        api("PUT", &format!("/repos/shop/shared/collaborators/{guest}"), json!({ "permission": "read" }));
    }
    let sandbox = with_forge(SIGN_IN, "organisations = ['shop', 'limited', 'hidden']");
    let server = sandbox.serve(CONFIG);
    let [dev, guest] = ["open vault", "open shared"];
    let expected = [dev, dev, dev, "members open", guest, guest, guest, "open", "open"];
    assert_eq!(users.map(|user| projects_of(&server, user)), expected);
    assert_eq!(projects_of(&server, ""), "open");

    // Whatever is shown here, Gitea shows too.
    let owners = [("vault", "shop"), ("shared", "shop"), ("members", "hidden")];
    for (user, (name, owner)) in users.iter().flat_map(|user| owners.map(|own| (user, own))) {
        let url = format!("{}/api/v1/repos/{owner}/{name}/raw/README.md?sudo={user}", setting("URL"));
        let request = Browser::new().agent.get(url).header("Authorization", format!("token {}", setting("TOKEN")));
        let here = get_as(&server, user, &format!("/raw/{name}/README.md")).status;
        assert_eq!(here == 200, request.call().unwrap().status() == 200, "{user} and {name}");
    }

    // The least that the manual asks of a token. It cannot tell which members are restricted.
    add_user("owner");
    for organisation in ["shop", "limited", "hidden"] {
        let teams = api("GET", &format!("/orgs/{organisation}/teams/search?q=Owners"), json!({}));
        api("PUT", &format!("/teams/{}/members/owner", teams["data"][0]["id"]), json!({}));
    }
    let url = setting("URL").replace("://", &format!("://owner:{PASSWORD}@")) + "/api/v1/users/owner/tokens";
    let request = Browser::new().agent.post(url).header("Content-Type", "application/json");
    let scopes = json!({ "name": "reading", "scopes": ["read:organization", "read:repository"] });
    let token = request.send(scopes.to_string()).unwrap().into_body().read_to_string().unwrap();
    sandbox.write("token", serde_json::from_str::<Value>(&token).unwrap()["sha1"].as_str().expect(&token));
    server.hang_up();
    wait_for_projects(&server, "triager", "open");

    api("DELETE", &format!("{developers}/members/dev3"), json!({}));
    api("PATCH", "/repos/shop/open", json!({ "private": true }));
    server.hang_up();
    wait_for_projects(&server, "dev3", "");
    assert_eq!(["dev2", "guest3"].map(|user| projects_of(&server, user)), ["vault", "shared"]);
    assert!(!server.log().contains("WARN") && !server.log().contains("ERROR"), "{}", server.log());
}

#[test]
#[ignore = "needs Gitea"]
fn one_webhook_brings_pushes_and_new_and_deleted_repositories() {
    for encoding in ["json", "form"] {
        let owner = format!("by-{encoding}");
        add_organisation(&owner, "public");
        add_repository(&owner, "first", false);
        let sandbox = with_forge("", &format!("organisations = ['{owner}']\nwebhook_secret = {{ file = 'secret' }}"));
        let server = sandbox.serve(CONFIG);
        add_hook(&format!("/orgs/{owner}"), &format!("{}/hooks/gitea", server.url), encoding);
        assert_contains(&server.page("/"), "Made for a test");

        add_file(&format!("{owner}/first"), "a.c");
        eventually("the push is indexed", || server.files("symbol=needle") == ["/first/a.c"]);
        let upstream = Regex::new(&format!(r#"href="({}/[^"]*/a\.c)""#, setting("URL"))).unwrap();
        let upstream = upstream.captures(&server.page("/xref/first/a.c")).unwrap()[1].to_owned();
        assert_contains(&Browser::new().open(&upstream, &[]).1, "needle");

        add_repository(&owner, "second", false);
        wait_for_projects(&server, "", "first second");
        api("PATCH", &format!("/repos/{owner}/first"), json!({ "name": "renamed" }));
        add_file(&format!("{owner}/renamed"), "b.c");
        eventually("it is renamed", || server.files("symbol=needle") == ["/renamed/a.c", "/renamed/b.c"]);
        api("DELETE", &format!("/repos/{owner}/second"), json!({}));
        wait_for_projects(&server, "", "renamed");
    }
}

#[test]
#[ignore = "needs Gitea"]
fn mirrors_are_fetched_with_a_password_and_over_ssh() {
    add_user("fetcher");
    add_organisation("remote", "public");
    ["by-password", "by-ssh", "found"].iter().for_each(|name| add_repository("remote", name, true));
    ["by-password", "by-ssh", "found"].iter().for_each(|name| {
        api("PUT", &format!("/repos/remote/{name}/collaborators/fetcher"), json!({ "permission": "read" }));
    });
    let projects = format!(
        "[[project]]\nname = 'one'\ngit = '{}/remote/by-password.git'\npassword = {{ file = 'password' }}\n\
         webhook_secret = {{ file = 'secret' }}\n[[project]]\nname = 'two'\ngit = {}\n",
        setting("URL").replace("://", "://fetcher@"),
        api("GET", "/repos/remote/by-ssh", json!({}))["ssh_url"]
    );
    let sandbox = with_forge(&projects, "organisations = ['remote']\nssh = true\nfollow_permissions = false");
    sandbox.write("password", PASSWORD);
    Outcome::of(sandbox.program("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", "key"])).success();
    let ssh = "ssh -F none -i key -o BatchMode=yes -o UserKnownHostsFile=known -o StrictHostKeyChecking=accept-new";
    let command = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        command.args(CONFIG).env("GIT_SSH_COMMAND", ssh);
        command
    };
    let refused = Outcome::of(&mut command(&["index"]));
    refused.fails_with("project `found` was not indexed");
    refused.fails_with("Permission denied");

    let key = std::fs::read_to_string(sandbox.path("key.pub")).unwrap();
    api("POST", "/admin/users/fetcher/keys", json!({ "title": "test", "key": key }));
    let server = Server::start(&mut command(&["serve", "--listen", "127.0.0.1:0"]));
    server.wait_until_ready();
    assert_eq!(projects_of(&server, ""), "found one two");
    add_hook("/repos/remote/by-password", &format!("{}/hooks/one", server.url), "form");
    add_file("remote/by-password", "a.c");
    eventually("the push is indexed", || server.files("symbol=needle") == ["/one/a.c"]);
}

#[test]
#[ignore = "needs Gitea"]
fn signing_in_at_the_host_opens_what_one_may_read_there() {
    add_user("Signer");
    add_organisation("club", "public");
    ["mine", "theirs"].iter().for_each(|name| add_repository("club", name, true));
    let team = add_team("club", "readers", "repo.code", "mine", &["Signer"]);
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let callback = format!("http://{address}/auth/callback");
    let client = json!({ "name": "Refscope", "confidential_client": true, "redirect_uris": [callback] });
    let client = api("POST", "/user/applications/oauth2", client);
    let sign_in = format!(
        "public_url = 'http://{address}'\n[auth]\nallow = ['group:club:readers']\n[auth.oidc]\nissuer = '{}'\nclient_id = {}\n\
         client_secret = {{ file = 'client' }}\nscopes = ['profile', 'groups']\nuser_claim = 'preferred_username'\n",
        setting("URL"),
        client["client_id"]
    );
    let sandbox = with_forge(&sign_in, "organisations = ['club']\nupdate_every = '1s'");
    sandbox.write("client", client["client_secret"].as_str().unwrap());
    let server = Server::start(sandbox.command(&["serve", "--listen", &address]).args(CONFIG));
    server.wait_until_ready();

    let (mut browser, wanted) = (Browser::new(), format!("{}/xref/mine/README.md", server.url));
    let (_, login) = browser.open(&wanted, &[]);
    let (_, consent) = browser.submit(&login, "/user/login", &[("user_name", "signer"), ("password", PASSWORD)]);
    let (reached, page) = browser.submit(&consent, "/login/oauth/grant", &[("granted", "true")]);
    assert_eq!(reached, wanted, "{page}");
    assert_contains(&page, "Made for a test");
    let mut projects = || browser.open(&format!("{}/api/v1/projects", server.url), &[]).1;
    assert_eq!(projects(), r#"["mine"]"#);
    api("DELETE", &format!("{team}/members/Signer"), json!({}));
    eventually("the revocation holds, though the session goes on", || projects() == "[]");
}

#[test]
#[ignore = "needs Gitea"]
fn a_private_authority_is_trusted_for_the_api_and_for_git() {
    add_organisation("sealed", "public");
    ["a", "b", "c"].iter().for_each(|name| add_repository("sealed", name, true));
    let sandbox = with_forge("", "organisations = ['sealed']\nfollow_permissions = false\n");
    // Gitea still links to its pages by its own address.
    let config = std::fs::read_to_string(sandbox.path("refscope.toml")).unwrap();
    let config = config.replace(&setting("URL"), &setting("TLS_URL"));
    sandbox.write("refscope.toml", &config);
    sandbox.run(&[&["index"], CONFIG].concat()).fails_with("name its authority in `ca_file`");
    sandbox.write("refscope.toml", format!("{config}ca_file = '{}'\n", setting("AUTHORITY")));
    assert_contains(&sandbox.index(CONFIG), "c: 1 file");
}
