//! Who sees a discovered project.

use super::*;
use crate::harness::assert_contains;

#[test]
fn projects_follow_visibility_and_readers_as_they_change() {
    for kind in ["github", "gitlab"] {
        let company = Company::new(kind, "");
        let crowd = Vec::from_iter((0..150).map(|number| format!("user{number}")));
        company.add("acme/open", "public", &[]);
        company.add("acme/inner", "internal", &["bo"]);
        company.add("acme/vault", "private", &Vec::from_iter(crowd.iter().map(String::as_str).chain(["Ann"])));
        let server = company.serve();
        let seen = || ["", "boss", "ann", "bo"].map(|user| projects_of(&server, user));
        assert_eq!(seen(), ["open", "open", "open vault", "inner open"]);
        assert_eq!(get_as(&server, "bo", "/raw/vault/a.c").status, 404);
        assert!(!get_as(&server, "boss", "/status").text().contains("vault"));

        company.host.state().repository("acme/vault").readers.pop();
        company.host.state().repository("acme/inner").visibility = "public";
        company.host.state().repository("acme/open").visibility = "private";
        company.ask_for_listing(&server);
        wait_for_projects(&server, "ann", "inner");
        assert_eq!(seen(), ["inner"; 4]);
    }
}

#[test]
fn the_file_can_match_users_and_add_to_the_hosts_word() {
    let company = Company::new("github", "user_suffix = '@example.org'\nusers = { 'bo@example.org' = 'the-bo' }");
    company.add("acme/a", "private", &["ann", "bo"]);
    company.add("acme/b", "internal", &["the-bo"]);
    let server = company.serve();
    let seen = || ["", "ann", "ann@example.org", "bo@example.org"].map(|user| projects_of(&server, user));
    assert_eq!(seen(), ["", "", "a", "b"]);
    let token =
        company.sandbox.run(&[&["token", "create", "ci", "--user", "ann@example.org"], CONFIG].concat()).success();
    let bearer = format!("Bearer {}", token.trim());
    assert_eq!(server.send("GET", "/api/v1/projects", &[("Authorization", &bearer)], "").text(), r#"["a"]"#);

    // These hold even while the host is down.
    company.host.state().fail("/", 500, "", usize::MAX);
    company.configure("open_internal = true\nallow = ['user:ann']");
    server.hang_up();
    wait_for_projects(&server, "ann", "a b");
    assert_eq!(["", "cy"].map(|user| projects_of(&server, user)), ["", "b"]);
    company.configure("follow_permissions = false\nallow = ['user:cy']");
    server.hang_up();
    wait_for_projects(&server, "cy", "a b");
    assert_eq!(seen(), [""; 4]);
}

#[test]
fn github_members_who_may_all_read_are_listed_once() {
    let company = Company::new("github", "");
    company.host.state().members = Some(vec!["ann"]);
    company.add("acme/a", "private", &["guest"]);
    company.add("acme/b", "private", &[]);
    let server = company.serve();
    assert_eq!(["ann", "guest", "bo"].map(|user| projects_of(&server, user)), ["a b", "a", ""]);
    assert_eq!(company.host.state().count("/members"), 1);
}

#[test]
fn gitlab_members_who_may_not_read_code_see_none() {
    let company = Company::new("gitlab", "");
    company.add("acme/a", "public", &["ann", "guest", "blocked", "awaited", "expired"]);
    let mut state = company.host.state();
    let repository = state.repository("acme/a");
    repository.fields = json!({ "repository_access_level": "private" });
    repository.readers[0]["expires_at"] = "2999-01-01".into();
    repository.readers[1]["access_level"] = 10.into();
    repository.readers[2]["state"] = "blocked".into();
    repository.readers[3]["membership_state"] = "awaiting".into();
    repository.readers[4]["expires_at"] = "2020-01-01".into();
    drop(state);
    let server = company.serve();
    let users = ["ann", "guest", "blocked", "awaited", "expired", ""];
    assert_eq!(users.map(|user| projects_of(&server, user)), ["a", "", "", "", "", ""]);
}

#[test]
fn a_repository_whose_readers_are_unknown_is_closed() {
    let company = Company::new("github", "");
    ["acme/fine", "acme/later", "acme/never"].iter().for_each(|path| company.add(path, "private", &["ann"]));
    company.host.state().fail("/never/collaborators", 500, "", usize::MAX);
    let server = company.serve();
    assert_eq!(projects_of(&server, "ann"), "fine later");

    company.host.state().fail("/later/collaborators", 403, "", usize::MAX);
    company.host.state().fail("/fine/collaborators", 502, "", usize::MAX);
    company.ask_for_listing(&server);
    wait_for_status(&server, "the token may not list their readers: 1");
    assert_eq!(projects_of(&server, "ann"), "fine");
    assert_contains(&server.log(), "cannot learn who may read acme/later");
}

#[test]
fn readers_lapse_while_the_host_cannot_confirm_them() {
    let company = Company::new("gitlab", "update_every = '1s'\ntrust_for = '4s'");
    company.add("acme/open", "public", &[]);
    company.add("acme/vault", "private", &["ann"]);
    let server = company.serve();
    wait_for_projects(&server, "ann", "open vault");
    company.host.state().fail("/api/", 401, "", usize::MAX);
    wait_for_projects(&server, "ann", "open");
    company.host.state().faults.clear();
    wait_for_projects(&server, "ann", "open vault");
}

#[test]
fn with_no_sign_in_private_repositories_are_closed_and_the_status_says_why() {
    let company = Company::new("github", "");
    company.add("acme/vault", "private", &["ann"]);
    let text = std::fs::read_to_string(company.sandbox.path("refscope.toml")).unwrap();
    company.sandbox.write("refscope.toml", text.replace(SIGN_IN, ""));
    let server = company.serve();
    assert_eq!(projects_of(&server, "ann"), "");
    assert_contains(&server.page("/status"), "since nobody can sign in: 1");
}

#[test]
fn the_name_of_a_removed_project_stays_hidden_while_the_updater_still_knows_it() {
    let company = Company::new("github", "");
    company.add("acme/vault", "private", &["ann"]);
    company.sandbox.write("src/local/a.c", "int local;\n");
    let server = company.sandbox.serve(&[CONFIG, &["--source", "src"]].concat());
    // The projects can no longer be listed.
    company.sandbox.remove("src");
    company.host.state().repositories.clear();
    company.ask_for_listing(&server);
    wait_for_projects(&server, "ann", "local");
    assert!(!server.page("/api/v2/status").contains("vault"));
    assert_contains(&server.get("/xref/vault/").text(), "There is no /vault.");
}
