use super::found;
use crate::harness::{Sandbox, assert_contains};

/// Has git pack the directory `kit`, in the format that the name says.
fn pack(sandbox: &Sandbox, archive: &str) {
    sandbox.write("kit/stamp", archive);
    sandbox.commit("kit", "Pack");
    let format = if archive.ends_with(".jar") { "--format=zip" } else { "--prefix=" };
    sandbox.git("kit", &["archive", format, "--output", sandbox.path(archive).to_str().unwrap(), "HEAD"]);
}

fn with_a_kit() -> Sandbox {
    Sandbox::with(&[("kit/src/a.c", "\nint needle;\n"), ("kit/b.key", "secret\n"), ("demo/README", "Kits.\n")])
}

#[test]
fn members_are_files_of_the_project() {
    let sandbox = with_a_kit();
    ["demo/k.tar", "demo/k.tar.gz", "kit/in.jar", "demo/k.zip"].iter().for_each(|archive| pack(&sandbox, archive));
    sandbox.commit("demo", "Add");
    sandbox.git("demo", &["tag", "v1"]);
    let server = sandbox.serve(&["demo", "--exclude", "*.key", "--ref", "v1"]);
    let places = "k.tar!/src/a.c:2 k.tar.gz!/src/a.c:2 k.zip!/in.jar!/src/a.c:2 k.zip!/src/a.c:2";
    assert_eq!(found(&server, "defs", "needle"), places);
    assert_eq!(server.files("defs=needle&rev=v1"), server.files("defs=needle"));
    assert_eq!(found(&server, "full", "secret"), "");
    assert_eq!(server.page("/raw/demo/k.zip!/src/a.c"), "\nint needle;\n");
    assert_contains(&server.page("/xref/demo/k.zip!/src/a.c"), "needle");
    assert_contains(&server.page("/xref/demo/k.zip"), "This archive holds 5 indexed files.");
    assert_eq!(server.get("/download/demo/k.zip").bytes, std::fs::read(sandbox.path("demo/k.zip")).unwrap());
}

#[test]
fn a_damaged_archive_says_so_on_its_page() {
    let sandbox = with_a_kit();
    pack(&sandbox, "demo/k.tar");
    sandbox.write("demo/k.tar", &std::fs::read(sandbox.path("demo/k.tar")).unwrap()[..2700]);
    assert_contains(&sandbox.index(&["demo"]), "members are not indexed");
    assert_contains(&sandbox.serve(&["demo"]).page("/xref/demo/k.tar"), "holds 1 indexed file; ");
}

#[test]
fn members_follow_their_archive_and_the_settings_from_run_to_run() {
    let sandbox = with_a_kit();
    pack(&sandbox, "demo/k.zip");
    sandbox.commit("demo", "Add");
    sandbox.git("", &["clone", "--bare", "demo", "bare/demo"]);
    let files = |more: &[&str]| {
        sandbox.index(&[&["bare/demo"], more].concat());
        sandbox.run(&["search", "-l", "--full", "needle OR secret OR Kits"]).success().lines().count()
    };
    let push = |path, text| {
        sandbox.write(path, text);
        sandbox.commit("demo", "Change");
        sandbox.git("demo", &["push", "../bare/demo", "main"]);
    };
    assert_eq!(files(&[]), 3);
    push("demo/README", "More kits.\n");
    assert_eq!(files(&[]), 3);
    // This has the project listed whole, with the archive unchanged.
    push("demo/.gitignore", "*.o\n");
    assert_eq!(
        [files(&[]), files(&["--exclude", "*.key"]), files(&["--exclude", "*.zip!/"]), files(&[])],
        [3, 2, 1, 3]
    );
    sandbox.remove("demo/k.zip");
    push("demo/README", "No kits.\n");
    assert_eq!(files(&[]), 1);
}

#[test]
fn a_purge_takes_an_archive_with_its_member_and_members_with_their_archive() {
    for purged in ["/demo/k.zip!/b.key", "/demo/k.zip"] {
        let sandbox = with_a_kit();
        pack(&sandbox, "demo/k.zip");
        sandbox.index(&["demo"]);
        sandbox.run(&["forget", "--file", purged]).success();
        let server = sandbox.serve(&[]);
        assert_eq!((found(&server, "full", "secret").as_str(), server.get("/raw/demo/k.zip").status), ("", 410));
        drop(server);
        pack(&sandbox, "demo/again.tar");
        assert_contains(&sandbox.index(&["demo"]), "again.tar: skipped: it holds a file that was purged");
    }
}
