//! The tokens that users make for themselves, and what a client without one is told.

use super::{CONFIG, PROXY, get_as, portal};
use crate::harness::{Reply, Server, assert_contains, eventually};

fn post_as(server: &Server, user: &str, form: &str) -> Reply {
    server.send("POST", "/account", &[("X-User", user), ("X-Groups", "security")], form)
}

fn make(server: &Server, form: &str) -> String {
    let page = post_as(server, "ann", form).text();
    let secret = page.split("<pre id=\"secret\">").nth(1).expect(&page).split('<').next().unwrap();
    assert_contains(&page, &format!("Bearer {secret}"));
    format!("Bearer {secret}")
}

fn seen_by(server: &Server, token: &str) -> String {
    server.send("GET", "/api/v1/projects", &[("Authorization", token)], "").text()
}

#[test]
fn a_token_sees_what_its_owner_now_may() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    let token = make(&server, "name=%3Cb%3Elaptop&days=30");
    let account = || get_as(&server, "security", "/account").text();
    assert_contains(&account(), "never used");
    assert!(!account().contains("<b><b>") && !account().contains(&token));
    assert_eq!(seen_by(&server, &token), r#"["lobby","vault"]"#);
    assert_contains(&account(), "last used");

    get_as(&server, "staff", "/");
    assert_eq!(seen_by(&server, &token), r#"["lobby"]"#);
    assert_eq!(post_as(&server, "bob", "revoke=%3Cb%3Elaptop").status, 404);
    assert_eq!(server.send("POST", "/account", &[("Authorization", &token)], "name=another").status, 403);
    assert_contains(&sandbox.run(&["token", "list"]).success(), "ann/<b>laptop");
    assert_eq!(post_as(&server, "ann", "revoke=%3Cb%3Elaptop").status, 302);
    assert_contains(&seen_by(&server, &token), "has been revoked");
    assert!(!account().contains("Revoke"));
}

#[test]
fn a_token_pauses_while_its_owner_stays_away() {
    let server_with = |recheck| portal(&format!("[auth]\ntoken_recheck = \"{recheck}\"\n{PROXY}"));
    let sandbox = server_with("3s");
    let server = sandbox.serve(&CONFIG);
    let token = make(&server, "name=laptop");
    eventually("the pause", || seen_by(&server, &token).contains("is paused until its owner next signs in"));
    eventually("the return", || {
        get_as(&server, "security", "/").status == 200 && seen_by(&server, &token).contains("vault")
    });
}

#[test]
fn a_form_that_cannot_make_a_token_says_why() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    make(&server, "name=laptop");
    for (form, cause) in [
        ("name=+laptop+", "Choose another name"),
        ("name=a/b", "no slash"),
        ("days=7", "a name"),
        ("name=a&days=999", "366 days"),
    ] {
        let reply = post_as(&server, "ann", form);
        assert_eq!(reply.status, 400, "{form}");
        assert_contains(&reply.text(), cause);
    }
    let from_elsewhere = [("X-User", "ann"), ("Sec-Fetch-Site", "cross-site")];
    assert_eq!(server.send("POST", "/account", &from_elsewhere, "name=b").status, 403);
}

#[test]
fn only_a_program_is_asked_for_a_token() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    let refusal = |headers: &[_]| {
        let reply = server.send("GET", "/api/v1/projects", headers, "");
        assert_eq!(reply.status, 401);
        (reply.headers("www-authenticate").iter().any(|own| own.starts_with("Basic ")), reply.text().contains("Bearer"))
    };
    assert_eq!(refusal(&[]), (true, true));
    assert_eq!(refusal(&[("Accept", "text/html, */*")]), (true, true));
    assert_eq!(refusal(&[("Sec-Fetch-Site", "same-origin")]), (false, false));
}

#[test]
fn strangers_behind_one_proxy_each_have_their_own_allowance_of_pins() {
    let sandbox = portal("[auth]\nanonymous = true\n[limits]\npins_per_hour = 1");
    let server = sandbox.serve(&CONFIG);
    let pin = |client| {
        server.send("POST", "/api/v2/permalinks", &[("X-Forwarded-For", client)], r#"{"url": "/xref/lobby/a.c"}"#)
    };
    let is_refused = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1"].map(|client| pin(client).status == 429);
    assert_eq!(is_refused, [false, false, true]);
}
