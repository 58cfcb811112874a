use super::{CONFIG, PROJECTS, PROXY, get_as, new_token, pin, portal, projects_of};
use crate::harness::{Sandbox, Server, assert_contains, eventually};

const BOTH: &str = r#"["lobby","vault"]"#;
const LOBBY: &str = r#"["lobby"]"#;

#[test]
fn a_proxy_is_believed_only_from_its_address_and_only_once() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    assert_eq!([projects_of(&server, "staff, security"), projects_of(&server, "staff")], [BOTH, LOBBY]);
    assert_eq!(server.get("/").status, 401);
    assert_eq!(server.send("GET", "/", &[("X-User", "ann"), ("X-User", "bob")], "").status, 400);
    assert_contains(&get_as(&server, "<b>", "/account").text(), "<code>&lt;b&gt;</code>");

    sandbox.write("refscope.toml", PROXY.replace("127.0.0.1", "192.0.2.0/24") + PROJECTS);
    let refusal = get_as(&sandbox.serve(&CONFIG), "security", "/api/v1/projects");
    assert_eq!(refusal.status, 401);
    assert_contains(&refusal.text(), "127.0.0.1 is not a trusted proxy");
}

#[test]
fn the_site_can_admit_strangers_or_only_some_users() {
    let server = portal(&format!("[auth]\nanonymous = true\n{PROXY}"));
    assert_eq!(server.serve(&CONFIG).page("/api/v1/projects"), LOBBY);

    let sandbox = portal(&format!("[auth]\nallow = ['group:staff']\nadmins = ['group:ops']\n{PROXY}"));
    let server = sandbox.serve(&CONFIG);
    assert_eq!(["staff", "ops", "security"].map(|group| get_as(&server, group, "/").status), [200, 200, 403]);
    assert_contains(&get_as(&server, "ops", "/api/v2/account").text(), r#""isAdmin":true"#);
    assert_contains(&get_as(&server, "staff", "/api/v2/account").text(), r#""isAdmin":false"#);
}

#[test]
fn a_token_works_until_it_expires_or_is_revoked_and_is_not_stored() {
    let sandbox = portal("[auth]");
    let server = sandbox.serve(&CONFIG);
    let ask =
        |token: &str| server.send("GET", "/api/v1/projects", &[("Authorization", &format!("bearer {token}"))], "");
    let (member, brief) =
        (new_token(&sandbox, &["ci", "--group", "security"]), new_token(&sandbox, &["brief", "--expires-in", "1s"]));
    assert_eq!(ask(&member).text(), BOTH);
    assert_eq!(ask(&new_token(&sandbox, &["plain", "--expires-in", "90d"])).text(), LOBBY);
    assert_contains(&ask("refscope_0").text(), "not known");
    assert_eq!(server.get("/api/v1/projects").header("www-authenticate"), "Bearer realm=\"Refscope\"");
    sandbox.run(&["token", "create", "ci"]).fails_with("is in use");

    sandbox.run(&["token", "revoke", "ci"]).success();
    assert_contains(&ask(&member).text(), "has been revoked");
    eventually("the token expires", || ask(&brief).text().contains("has expired"));
    assert_contains(&sandbox.run(&["token", "list"]).success(), "ci     token:ci     security  revoked 20");
    assert_eq!(ask(&new_token(&sandbox, &["ci"])).text(), LOBBY);

    for file in ["record.sqlite", "record.sqlite-wal"] {
        let stored = std::fs::read(sandbox.path("refscope-data").join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&stored).contains(&member));
    }
    assert!(!server.log().contains(&member));
}

#[test]
fn forgetting_the_file_or_dropping_a_project_from_it_opens_nothing() {
    let sandbox = portal(PROXY);
    sandbox.index(&CONFIG);
    sandbox.run(&["serve", "--listen", "0"]).fails_with("refscope.toml; name that file with --config");
    sandbox.run(&["index", "--source", "src"]).fails_with("behind the sign-in");

    sandbox.write("refscope.toml", PROXY);
    let server = sandbox.serve(&CONFIG);
    assert_eq!([projects_of(&server, "security"), projects_of(&server, "staff")], [BOTH, LOBBY]);

    sandbox.write("refscope.toml", "");
    assert_eq!(sandbox.serve(&CONFIG).page("/api/v1/projects"), LOBBY);
    sandbox.run(&["index", "src/lobby"]).success();
    assert_eq!(sandbox.serve(&[]).page("/api/v1/projects"), LOBBY);
}

#[test]
fn a_directory_of_projects_does_not_offer_a_restricted_one_again() {
    let sandbox = portal(&format!("sources = ['src']\n{PROXY}"));
    sandbox.write("src/third/c.c", "int c;\n");
    assert_eq!(projects_of(&sandbox.serve(&CONFIG), "staff"), r#"["lobby","third"]"#);

    let sandbox = portal(&format!("{PROXY}[[project]]\nname = 'all'\npath = 'src'"));
    assert_contains(&sandbox.run(&["index", "--config", "refscope.toml"]).stderr, "`vault` lies inside `all`");
}

#[test]
fn a_new_list_also_covers_earlier_states() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    let page = get_as(&server, "security", "/").text();
    let at = page.split_once("data-at=\"").unwrap().1.split('"').next().unwrap();
    sandbox.write("src/inner/b.c", "int later;\n");
    sandbox.index(&CONFIG);
    let old = format!("/raw/vault/b.c?at={at}");
    assert_contains(&get_as(&server, "security", &old).text(), "return 7");

    sandbox.write("refscope.toml", PROXY.to_owned() + &PROJECTS.replace("security", "audit"));
    sandbox.index(&CONFIG);
    assert_eq!(["security", "audit"].map(|group| get_as(&server, group, &old).status), [404, 200]);
}

#[test]
fn other_sites_can_neither_rebind_a_name_nor_post() {
    let sandbox = portal("");
    let server = sandbox.serve(&["src/lobby", "--public-url", "https://code.example"]);
    let status = |method, route, header| server.send(method, route, &[header], "").status;
    assert_eq!(status("GET", "/", ("Host", "other.example")), 403);
    assert_eq!(status("GET", "/", ("Host", "code.example")), 200);
    assert_eq!(status("PUT", "/api/v1/configuration", ("Origin", "https://other.example")), 403);
    assert_eq!(status("PUT", "/api/v1/configuration", ("Origin", "https://code.example")), 501);
}

#[test]
fn a_renamed_or_removed_project_keeps_its_pins_under_its_last_list() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    let link = pin(&server, &[("X-User", "ann"), ("X-Groups", "security")], "/xref/vault/b.c");
    let statuses = || ["security", "audit"].map(|group| get_as(&server, group, &link).status);

    sandbox.run(&["project", "rename", "vault", "lobby"]).fails_with("lobby");
    sandbox.run(&["project", "rename", "vault", "safe"]).success();
    assert_eq!([projects_of(&server, "security"), projects_of(&server, "audit")], [r#"["lobby","safe"]"#, LOBBY]);
    assert_contains(&sandbox.run(&["project", "list"]).success(), "src/inner\tgroup:security\n");
    assert_eq!(statuses(), [302, 404]);
    sandbox.write("refscope.toml", PROXY.to_owned() + &PROJECTS.replace("vault", "safe").replace("security", "audit"));
    sandbox.index(&CONFIG);
    assert_eq!(statuses(), [404, 302]);

    sandbox.run(&["project", "remove", "safe"]).success();
    sandbox.write("src/safe/c.c", "int c;\n");
    sandbox.write("refscope.toml", format!("sources = ['src']\n{PROXY}"));
    assert_contains(&sandbox.run(&["index", "--config", "refscope.toml"]).stderr, "`inner` is left out");
    assert_eq!(projects_of(&server, "staff"), r#"["lobby","safe"]"#);
    assert_eq!(statuses(), [404, 302]);
}

#[test]
fn an_open_site_on_every_address_warns_of_rebinding_or_refuses_it() {
    let sandbox = Sandbox::with(&[
        ("lobby/a.c", "int a;\n"),
        ("refscope.toml", "hosts = ['code']\n[[project]]\nname = 'lobby'\npath = 'lobby'\n"),
    ]);
    for (flags, status) in [(&[][..], 200), (&["--strict-hosts"], 403)] {
        let mut server = Server::start(sandbox.command(&["serve", "--listen", "0.0.0.0:0"]).args(CONFIG).args(flags));
        server.url = server.url.replace("0.0.0.0", "127.0.0.1");
        server.wait_until_ready();
        let ask = |host| server.send("GET", "/xref/lobby/a.c", &[("Host", host)], "").status;
        assert_eq!([ask("rebound.example"), ask("code:8080")], [status, 200]);
        assert_eq!(server.log().contains("DNS rebinding"), flags.is_empty());
    }
}

#[test]
fn no_browser_stores_what_a_signed_in_user_is_sent() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    for route in ["/xref/vault/b.c", "/raw/vault/b.c", "/api/v2/tree?path=/vault", "/xref/vault/missing.c"] {
        assert_eq!(get_as(&server, "security", route).header("cache-control"), "no-store", "{route}");
    }
}
