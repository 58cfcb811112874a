//! Which repositories become projects, under what names, and how they stay current.

use super::*;
use crate::harness::assert_contains;

fn mirrors(company: &Company) -> Vec<std::path::PathBuf> {
    let entries = company.sandbox.path("refscope-data/mirrors/hosted").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn every_page_is_read_and_the_patterns_choose() {
    for (kind, fork) in [("github", json!({ "fork": true })), ("gitlab", json!({ "forked_from_project": { "id": 1 } }))]
    {
        let company = Company::new(kind, "include = ['svc-*']\nexclude = ['*-old']");
        (0..200).for_each(|number| company.add_empty(&format!("acme/other-{number}"), "public", &[]));
        ["svc-a", "svc-a-old", "svc-fork", "svc-archived"]
            .iter()
            .for_each(|name| company.add(&format!("acme/{name}"), "public", &[]));
        company.host.state().repository("acme/svc-fork").fields = fork;
        company.host.state().repository("acme/svc-archived").fields = json!({ "archived": true });
        let server = company.serve();
        assert_eq!(projects_of(&server, ""), "svc-a");

        company.configure("include = ['svc-*']\nforks = true\narchived = true\nprefix = 'x-'");
        server.hang_up();
        wait_for_projects(&server, "", "x-svc-a x-svc-a-old x-svc-archived x-svc-fork");
        assert!(!server.log().contains(TOKEN));
    }
}

#[test]
fn a_project_has_its_description_and_links_to_its_host() {
    for (kind, scope) in [("github", ""), ("gitlab", "/-")] {
        let company = Company::new(kind, "");
        company.add("acme/engine", "public", &[]);
        company.host.state().repository("acme/engine").fields = json!({ "description": "Burns <fuel>" });
        let (commit, top) = (company.push("acme/engine", "second"), format!("{}/acme/engine{scope}", company.host.url));
        assert_contains(&company.sandbox.index(CONFIG), "engine: 1 file");
        let server = company.sandbox.serve(&[CONFIG, &["--read-only"]].concat());
        assert_contains(&server.page("/"), "Burns &lt;fuel&gt;");
        assert_contains(&server.page("/xref/engine/a.c"), &format!("{top}/blob/{commit}/a.c"));
        assert_contains(&server.page("/commit/engine/"), &format!("{top}/commit/{commit}"));
        assert_contains(&server.page("/history/engine/a.c"), &format!("{top}/issues/12"));
    }
}

#[test]
fn a_push_costs_one_question_and_one_fetch() {
    for (kind, payload) in [
        ("github", json!({ "ref": "refs/heads/main", "repository": { "id": 2, "full_name": "acme/b" } })),
        ("gitlab", json!({ "ref": "refs/heads/main", "project": { "id": 2, "path_with_namespace": "acme/b" } })),
    ] {
        let company = Company::new(kind, "");
        ["acme/a", "acme/b"].iter().for_each(|path| company.add(path, "private", &["ann"]));
        let server = company.serve();
        company.push("acme/b", "second");
        company.host.state().requests.clear();
        assert_eq!(server.send("POST", &format!("/hooks/{kind}"), &[("X-Gitlab-Token", "guess")], "{}").status, 403);
        company.hook(&server, &payload);
        eventually("the push is indexed", || get_as(&server, "ann", "/raw/b/a.c").text().contains("second"));
        let state = company.host.state();
        assert_eq!((state.count("/api/"), state.count("/acme/a.git")), (1, 0), "{:?}", state.requests);
    }
}

#[test]
fn a_listing_fetches_only_what_has_changed_and_asks_conditionally() {
    let company = Company::new("github", "");
    ["acme/a", "acme/b"].iter().for_each(|path| company.add(path, "private", &["ann"]));
    let server = company.serve();
    company.push("acme/b", "second");
    company.host.state().requests.clear();
    company.ask_for_listing(&server);
    eventually("the push is indexed", || get_as(&server, "ann", "/raw/b/a.c").text().contains("second"));
    eventually("the readers are asked for", || company.host.state().count("/collaborators") == 2);
    let state = company.host.state();
    assert_eq!(state.count("/acme/a.git"), 0);
    assert!(state.requests.iter().all(|(address, status)| !address.contains("/collaborators") || *status == 304));
}

#[test]
fn a_repository_beyond_a_full_page_that_has_not_changed_is_found() {
    let company = Company::new("github", "exclude = ['other-*']");
    (0..100).for_each(|number| company.add_empty(&format!("acme/other-{number}"), "public", &[]));
    let server = company.serve();
    assert_contains(&server.page("/"), "has been indexed yet");
    company.add("acme/new", "public", &[]);
    company.ask_for_listing(&server);
    wait_for_projects(&server, "", "new");
}

#[test]
fn a_renamed_repository_keeps_its_mirror_and_its_pins_and_frees_its_name() {
    for kind in ["github", "gitlab"] {
        let company = Company::new(kind, "");
        company.add("acme/engine", "private", &["ann"]);
        let server = company.serve();
        let link = pin(&server, "ann", "/xref/engine/a.c");
        let mark = mirrors(&company)[0].join("mark");
        company.sandbox.write(&mark, "");
        company.host.state().repository("acme/engine").path = "acme/motor".to_owned();
        company.add("acme/engine", "public", &[]);
        company.push("acme/motor", "second");
        company.ask_for_listing(&server);
        wait_for_projects(&server, "ann", "engine motor");
        eventually("the push is indexed", || get_as(&server, "ann", "/raw/motor/a.c").text().contains("second"));
        assert!(mark.exists());
        assert_eq!(projects_of(&server, "bo"), "engine");
        assert_eq!(["ann", "bo"].map(|user| open_pin(&server, user, &link)), [200, 404]);

        company.host.state().repository("acme/motor").readers = vec![company.reader("bo")];
        company.ask_for_listing(&server);
        wait_for_projects(&server, "bo", "engine motor");
        assert_eq!(["ann", "bo"].map(|user| open_pin(&server, user, &link)), [404, 200]);
    }
}

#[test]
fn two_repositories_can_swap_their_names() {
    let company = Company::new("github", "");
    company.add("acme/a", "private", &["ann"]);
    company.add("acme/b", "private", &["bo"]);
    let server = company.serve();
    for (index, path) in ["acme/b", "acme/a"].into_iter().enumerate() {
        company.host.state().repositories[index].path = path.to_owned();
    }
    company.ask_for_listing(&server);
    wait_for_projects(&server, "ann", "b");
    wait_for_projects(&server, "bo", "a");
    assert_contains(&get_as(&server, "ann", "/raw/b/a.c").text(), "acme/a");
}

#[test]
fn a_removed_repository_loses_its_mirror_but_not_its_pins() {
    for kind in ["github", "gitlab"] {
        let company = Company::new(kind, "");
        company.add("acme/gone", "private", &["ann"]);
        company.add("acme/kept", "public", &[]);
        ["elsewhere/.keep", "refscope-data/.keep"].iter().for_each(|file| company.sandbox.write(file, ""));
        std::os::unix::fs::symlink(company.sandbox.path("elsewhere"), company.sandbox.path("refscope-data/mirrors"))
            .unwrap();
        let server = company.serve();
        let link = pin(&server, "ann", "/xref/gone/a.c");
        let mut gone = company.host.state().repositories.remove(0);
        company.hook(&server, &json!({ "action": "deleted", "repository": { "id": 1, "full_name": "acme/gone" } }));
        wait_for_projects(&server, "ann", "kept");
        eventually("its mirror is deleted", || mirrors(&company).len() == 1);
        assert_eq!(["ann", "bo", ""].map(|user| open_pin(&server, user, &link)), [200, 404, 404]);

        gone.readers = vec![company.reader("bo")];
        company.host.state().repositories.push(gone);
        company.ask_for_listing(&server);
        wait_for_projects(&server, "bo", "gone kept");
        assert_eq!(["ann", "bo"].map(|user| open_pin(&server, user, &link)), [404, 200]);
    }
}

#[test]
fn a_name_that_is_taken_gives_way_to_the_whole_path() {
    let company = Company::new("gitlab", "[[project]]\nname = 'tools'\npath = 'tools'");
    company.sandbox.write("tools/a.c", "int local;\n");
    ["acme/api", "acme/web/api", "acme/tools"].iter().for_each(|path| company.add(path, "public", &[]));
    company.add_empty("acme/empty", "public", &[]);
    company.sandbox.git("", &["init", "checkouts/4"]);
    company.sandbox.git("checkouts/4", &["update-server-info"]);
    let server = company.serve();
    assert_eq!(projects_of(&server, ""), "acme-tools acme-web-api api tools");
    assert_contains(&server.page("/raw/acme-web-api/a.c"), "acme/web/api");
    assert!(!server.page("/").contains("banner"));
}

#[test]
fn a_later_project_or_directory_of_the_same_name_opens_nothing() {
    let company = Company::new("github", "");
    company.add("acme/vault", "private", &["ann"]);
    company.sandbox.write("src/vault/a.c", "int local;\n");
    let link = pin(&company.serve(), "ann", "/xref/vault/a.c");
    let server = company.sandbox.serve(&[CONFIG, &["--source", "src"]].concat());
    assert_contains(&server.log(), "`vault` is a project from a code host");
    assert_contains(&get_as(&server, "ann", "/raw/vault/a.c").text(), "first");

    company.configure("[[project]]\nname = 'vault'\npath = 'src/vault'");
    server.hang_up();
    wait_for_projects(&server, "ann", "acme-vault vault");
    assert_eq!((projects_of(&server, ""), server.page("/raw/vault/a.c")), ("vault".into(), "int local;\n".into()));
    assert_eq!(["ann", ""].map(|user| open_pin(&server, user, &link)), [200, 404]);
}

#[test]
fn a_forge_carries_on_the_mirrors_that_tables_described() {
    let company = Company::new("github", "");
    company.add("acme/engine", "private", &["bo"]);
    let table = "[[project]]\nname = 'engine'\npassword = { file = 'token' }\nallow = ['user:ann']";
    company.configure(&format!("{table}\ngit = '{}/acme/engine.git'", company.host.url.replace("://", "://oauth2@")));
    let server = company.serve();
    assert_eq!(["ann", "bo"].map(|user| projects_of(&server, user)), ["engine", ""]);
    let link = pin(&server, "ann", "/xref/engine/a.c");

    company.configure("");
    server.hang_up();
    wait_for_projects(&server, "bo", "engine");
    assert_eq!(["ann", "bo"].map(|user| open_pin(&server, user, &link)), [404, 200]);
}
