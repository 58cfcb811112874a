//! The shapes that real repositories take, and their absence.

use super::*;
use crate::harness::assert_contains;

#[test]
fn every_shape_of_repository_has_history_blame_and_hist() {
    let (sandbox, [added, moved, extended]) = three_commits();
    sandbox.git("demo", &["branch", "--move", "any/name"]);
    sandbox.git("", &["clone", "--bare", "demo", "bare.git"]);
    sandbox.git("demo", &["worktree", "add", "--detach", "../linked"]);
    sandbox.git("", &["clone", "demo", "several/one"]);
    sandbox.git("", &["clone", "demo", "several/deep/two"]);
    sandbox.write("outer/main.c", "int main;\n");
    sandbox.commit("outer", "Begin");
    sandbox.git("outer", &["-c", "protocol.file.allow=always", "submodule", "add", "../demo", "lib"]);
    let with_library = sandbox.commit("outer", "Use the library");
    sandbox.git("", &["clone", "outer", "absent"]);

    let server = sandbox.serve(&["bare.git", "linked", "several", "outer", "absent", "demo/src"]);
    let files = [
        "/bare.git/src/b.c",
        "/linked/src/b.c",
        "/outer/lib/src/b.c",
        "/several/deep/two/src/b.c",
        "/several/one/src/b.c",
        "/src/b.c",
    ];
    for path in files {
        assert_eq!(logged(&server, path), [&*extended, &moved, &added], "{path}");
        assert_eq!(blamed(&server, path), [&*added, &added, &added, &extended], "{path}");
        let history = server.page(&link(&server.page(&format!("/xref{path}")), "History"));
        assert_contains(&server.page(&link(&history, ">commit")), "four");
        assert_contains(&server.page(&link(&history, ">diff")), "four");
    }
    assert_eq!(server.files("hist=frobnicator"), files);
    assert_eq!(logged(&server, "/absent/.gitmodules"), [&*with_library]);
    assert_contains(&server.page("/commit/absent/"), &format!("Submodule at {extended}"));
    assert!(!server.page(&format!("/commit/src/?r={added}&format=text")).contains("top.txt"));
    refused(&server, "/history/several/", 404, "not in a git repository");
}

#[test]
fn a_shallow_clone_gains_history_when_it_is_deepened() {
    let (sandbox, [.., extended]) = three_commits();
    sandbox.git("", &["clone", "--depth=1", &format!("file://{}", sandbox.path("demo").display()), "shallow"]);
    let server = sandbox.serve(&["shallow"]);
    assert_eq!(logged(&server, "/shallow/src/b.c"), [&*extended]);
    assert!(server.files("hist=counters").is_empty());
    sandbox.git("shallow", &["fetch", "--unshallow"]);
    sandbox.index(&["shallow"]);
    assert_eq!(server.files("hist=counters"), ["/shallow/src/b.c", "/shallow/top.txt"]);
}

#[test]
fn pages_say_why_there_is_no_history() {
    let (sandbox, _) = three_commits();
    ["plain/a.c", "empty/a.c", "demo/untracked.c"].iter().for_each(|path| sandbox.write(path, "int a;\n"));
    sandbox.git("empty", &["init"]);
    let server = sandbox.serve(&["plain", "empty", "demo"]);
    refused(&server, "/history/plain/a.c", 404, "not in a git repository");
    refused(&server, "/xref/empty/a.c?a=true", 404, "has no commits");
    refused(&server, "/history/demo/untracked.c", 404, "not in any commit");
    assert_eq!(server.get("/api/v1/history?path=/plain/a.c").status, 204);
    sandbox.remove("demo");
    refused(&server, "/history/demo/top.txt", 404, "has gone from this server");
    assert_eq!(server.files("hist=frobnicator"), ["/demo/src/b.c"]);

    sandbox.git("", &["init", "--bare", "bare.git"]);
    sandbox.run(&["index", "bare.git"]).fails_with("has no commit");
}

#[test]
fn without_git_everything_else_works() {
    let (sandbox, _) = three_commits();
    let server =
        Server::start(sandbox.command(&["serve", "--listen", "127.0.0.1:0", "demo"]).env("PATH", sandbox.path("")));
    server.wait_until_ready();
    assert_eq!(server.files("symbol=four"), ["/demo/src/b.c"]);
    for route in ["/history/demo/src/b.c", "/xref/demo/src/b.c?a=true", "/api/v1/history?path=/demo"] {
        refused(&server, route, 501, "git is not installed");
    }
}

#[test]
fn a_git_that_is_too_old_is_named() {
    use std::os::unix::fs::PermissionsExt;

    let (sandbox, _) = three_commits();
    sandbox.index(&["demo"]);
    let script =
        "#!/bin/sh\n[ \"$1\" = --version ] && echo git version 2.20.1 && exit\necho unknown option >&2\nexit 129\n";
    sandbox.write("old/git", script);
    std::fs::set_permissions(sandbox.path("old/git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let server = Server::start(sandbox.command(&["serve", "--listen", "127.0.0.1:0"]).env("PATH", sandbox.path("old")));
    server.wait_until_ready();
    for route in ["/commit/demo/", "/xref/demo/src/b.c?a=true"] {
        refused(&server, route, 501, "git is version 2.20.1, and 2.32 or later is needed");
    }
}
