//! A host that fails, limits or answers in part.

use super::*;
use crate::harness::assert_contains;

#[test]
fn a_partial_listing_removes_and_opens_nothing_but_can_close() {
    for (kind, part, status, headers) in [
        ("github", "page=2", 500, ""),
        ("gitlab", "page=2", 404, ""),
        ("github", "page=2", 200, ""),
        ("github", "page=2", 403, "X-GitHub-SSO: required\r\n"),
    ] {
        let company = Company::new(kind, "exclude = ['other-*']");
        company.add("acme/closing", "public", &[]);
        company.add("acme/opening", "private", &[]);
        (0..100).for_each(|number| company.add_empty(&format!("acme/other-{number}"), "public", &[]));
        company.add("acme/last", "public", &[]);
        let server = company.serve();
        assert_eq!(projects_of(&server, ""), "closing last");

        company.host.state().repository("acme/closing").visibility = "private";
        company.host.state().repository("acme/opening").visibility = "public";
        company.host.state().fail(part, status, headers, usize::MAX);
        company.ask_for_listing(&server);
        wait_for_status(&server, "cannot list `acme`");
        assert_eq!(projects_of(&server, ""), "last");
        assert_contains(&server.page("/"), "A code host cannot be asked");
        assert!(!server.page("/status").contains("acme"));
        assert_contains(&server.page("/metrics"), &format!("refscope_forge_failed{{forge=\"{kind}\"}} 1"));

        company.host.state().faults.clear();
        company.ask_for_listing(&server);
        wait_for_projects(&server, "", "last opening");
    }
}

#[test]
fn a_repository_that_a_listing_passes_over_is_asked_for_before_it_is_removed() {
    for kind in ["github", "gitlab"] {
        let company = Company::new(kind, "");
        company.add("acme/shifted", "public", &[]);
        let server = company.serve();
        company.host.state().repository("acme/shifted").is_unlisted = true;
        company.add("acme/new", "public", &[]);
        company.ask_for_listing(&server);
        wait_for_projects(&server, "", "new shifted");
    }
}

#[test]
fn one_organisation_that_fails_keeps_its_projects_and_holds_up_no_other() {
    let company = Company::new("github", "organisations = ['labs', 'acme']");
    company.add("labs/old", "public", &[]);
    let server = company.serve();
    company.host.state().fail("/labs", 404, "", usize::MAX);
    company.add("acme/new", "public", &[]);
    company.ask_for_listing(&server);
    wait_for_projects(&server, "", "new old");
    wait_for_status(&server, "cannot list `labs`: the host does not have it");
}

#[test]
fn passing_faults_short_limits_and_redirects_are_got_over() {
    let company = Company::new("github", "organisations = ['former']");
    company.add("acme/a", "private", &["ann"]);
    company.host.state().fail("/orgs/former/", 502, "", 1);
    company.host.state().fail("/orgs/former/", 301, "Location: /api/v3/orgs/acme/repos\r\n", 1);
    company.host.state().fail("/collaborators", 429, "Retry-After: 1\r\n", 1);
    company.sandbox.index(CONFIG);
    let statuses = Vec::from_iter(company.host.state().requests.iter().map(|request| request.1).take(6));
    assert_eq!(statuses, [502, 301, 200, 200, 429, 200]);
    assert_eq!(projects_of(&company.sandbox.serve(&[CONFIG, &["--read-only"]].concat()), "ann"), "a");
}

#[test]
fn nothing_is_asked_while_a_rate_limit_lasts() {
    let reset = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 1800;
    for (kind, status, prefix) in [("github", 403, "X-RateLimit"), ("gitlab", 429, "RateLimit")] {
        let company = Company::new(kind, "organisations = ['acme', 'labs']");
        company.host.state().fail("/api/", status, &format!("{prefix}-Remaining: 0\r\n{prefix}-Reset: {reset}\r\n"), 1);
        let server = company.serve();
        company.ask_for_listing(&server);
        wait_for_status(&server, "rate limit is used up");
        assert!(server.stop().success());
        assert_eq!(company.host.state().count("/api/"), 1);
    }
}

#[test]
fn a_wrong_token_is_named_and_a_reload_mends_it() {
    let company = Company::new("gitlab", "");
    company.add("acme/a", "public", &[]);
    company.sandbox.write("token", "stale");
    company.sandbox.run(&[&["index"], CONFIG].concat()).fails_with("the host does not accept the token");
    let server = company.serve();
    wait_for_status(&server, "the host does not accept the token");
    company.sandbox.write("token", format!("{TOKEN}\r\n"));
    server.hang_up();
    wait_for_projects(&server, "", "a");
}
