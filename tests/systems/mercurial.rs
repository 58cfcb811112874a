use super::*;

fn checkout() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    run(&sandbox, "", &["hg", "init", "demo"]);
    make_history(&sandbox, "hg", |message| {
        drop(run(&sandbox, "demo", &["hg", "commit", "--addremove", "-m", message]))
    });
    sandbox
}

#[test]
fn a_checkout_has_all_its_history_and_its_settings_start_nothing() {
    let sandbox = checkout();
    run(&sandbox, "demo", &["hg", "tag", "--local", "--rev", "1", "v 1"]);
    let program = tripwire(&sandbox, "tripwire");
    sandbox.write("extension.py", format!("import os\nos.system('{program}')\n"));
    let extension = sandbox.path("extension.py").display().to_string();
    sandbox.write(
        "demo/.hg/hgrc",
        format!("[hooks]\npre-log = {program}\n[extensions]\ntrap = {extension}\n[alias]\ncat = !{program}\n"),
    );
    let server = sandbox.serve(&["demo", "--exclude", "keys/"]);
    let [added, ..] = check_history(&sandbox, &server, "/demo");
    assert_eq!(log(&server, "/demo/lib/a.c&lines=6&changed=modern"), ["Modernise"]);
    assert_eq!(log(&server, "/demo/lib/a.c&lines=2-3"), ["Add"]);
    assert_eq!(log(&server, "/demo/lib/a.c&changed=legacy("), ["Modernise", "Add"]);
    assert_eq!(log(&server, "/demo/&changed=legacy("), ["Modernise", "Add"]);
    assert_eq!(log(&server, "/demo/&changed=soon"), ["Move", "Add"]);
    assert!(log(&server, "/demo/&changed=hunter").is_empty());
    assert_eq!(log(&server, "/demo/&r=v 1~1"), ["Add"]);
    assert_contains(&server.page(&format!("/commit/demo/?r={}&tag=true", &added[..12])), ">v 1</a>");
    assert_contains(&server.page("/compare/demo/"), "<option value=\"v 1\">");
    assert_eq!(server.json("/api/v1/projects/demo/repositories/type"), json!(["Mercurial"]));
    assert!(!sandbox.path("mark").exists());
    run(&sandbox, "demo", &["hg", "log"]);
    assert!(sandbox.path("mark").exists(), "plain hg should have run the program");
}

#[test]
fn a_checkout_may_lie_inside_a_project_or_around_one() {
    let sandbox = checkout();
    run(&sandbox, "", &["hg", "clone", "demo", "several/deep"]);
    sandbox.write("demo/download/b.c", "int b;\n");
    let server = sandbox.serve(&["several", "demo/lib", "demo/download"]);
    assert_eq!(log(&server, "/several/deep/lib/a.c"), ["Modernise", "Move", "Add"]);
    assert_eq!(log(&server, "/lib/a.c"), ["Modernise", "Move"]);
    assert_eq!(server.files("hist=modernise"), ["/lib/a.c", "/several/deep/keys/k.txt", "/several/deep/lib/a.c"]);
    for route in ["/commit/lib/?r=1", "/commit/lib/?r=1&format=text", "/history/lib/a.c?lines=2-3"] {
        let page = server.page(route);
        assert!(!page.contains("gone.txt") && !page.contains("src/"), "{route}: {page}");
    }
    assert_eq!(server.get("/history/download/b.c").status, 404);
}

#[test]
fn merges_and_new_commits_are_read() {
    let sandbox = checkout();
    sandbox.index(&["demo"]);
    run(&sandbox, "demo", &["hg", "update", "1"]);
    sandbox.write("demo/side.c", "int side;\n");
    run(&sandbox, "demo", &["hg", "commit", "--addremove", "-m", "Sidestep"]);
    run(&sandbox, "demo", &["hg", "merge"]);
    run(&sandbox, "demo", &["hg", "commit", "-m", "Merge"]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(server.files("hist=sidestep"), ["/demo/side.c"]);
    assert_contains(&server.page("/commit/demo/"), "<mark>modern</mark>");
    assert_eq!(column(&server.json("/api/v2/compare?path=/demo&r1=2&r2=3")["files"], "path"), ["/demo/side.c"]);
}

#[test]
fn a_missing_or_old_program_is_named_and_never_sees_the_repository() {
    let sandbox = checkout();
    let index = || Outcome::of(sandbox.command(&["index", "demo"]).env("PATH", sandbox.path("old"))).success();
    assert_contains(&index(), "hg is not installed");
    tripwire(&sandbox, "old/hg");
    let script = std::fs::read_to_string(sandbox.path("old/hg")).unwrap();
    sandbox.write(
        "old/hg",
        script.replace("\n:", "\n[ \"$1\" = --version ] && echo 'Mercurial (version 4.8.2)' && exit\n:"),
    );
    assert_contains(&index(), "hg is version 4.8.2, and 5.6 or later is needed");
    assert!(!sandbox.path("mark").exists());
}
