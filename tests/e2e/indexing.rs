//! Which files `refscope index` takes, and what it says of the rest.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::harness::{Outcome, Sandbox, assert_contains};

const NEEDLE: &str = "int needle;\n";

/// The files that hold the word `needle` after a run with `arguments`.
fn indexed(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    sandbox.index(arguments);
    sandbox.serve(&[]).files("full=needle")
}

#[test]
fn a_running_server_shows_the_next_run() {
    let sandbox =
        Sandbox::with(&[("demo/kept.c", NEEDLE), ("demo/gone.c", NEEDLE), ("demo/edited.c", "int noodle;\n")]);
    let server = sandbox.serve(&["demo"]);
    assert_contains(&sandbox.index(&["demo"]), "demo: 3 files, 36 B; no change");
    sandbox.remove("demo/gone.c");
    sandbox.write("demo/edited.c", NEEDLE);
    assert_contains(&sandbox.index(&["demo"]), "demo: 2 files, 24 B; 1 new or changed, 1 removed");
    assert_eq!(server.files("symbol=needle"), ["/demo/edited.c", "/demo/kept.c"]);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int noodle;\n")]);
    let modified = sandbox.path("demo/a.c").metadata().unwrap().modified().unwrap();
    sandbox.index(&["demo"]);
    sandbox.write("demo/a.c", NEEDLE);
    std::fs::File::open(sandbox.path("demo/a.c")).unwrap().set_modified(modified).unwrap();
    assert_eq!(indexed(&sandbox, &["demo"]), ["/demo/a.c"]);
}

#[test]
fn ignored_files_are_left_out_unless_tracked() {
    let sandbox = Sandbox::with(&[("demo/.gitignore", "build/\r\n*.gen\r\n"), ("demo/.hidden/a.c", NEEDLE)]);
    for path in ["demo/build/out.c", "demo/build/tracked.c", "demo/x.gen"] {
        sandbox.write(path, NEEDLE);
    }
    sandbox.commit("demo", "needle");
    sandbox.git("demo", &["add", "--force", "build/tracked.c"]);
    sandbox.write("demo/untracked.c", NEEDLE);
    assert_eq!(indexed(&sandbox, &["demo"]), ["/demo/.hidden/a.c", "/demo/build/tracked.c", "/demo/untracked.c"]);
    assert_eq!(indexed(&sandbox, &["demo", "--no-ignore"]).len(), 5);
    assert_eq!(indexed(&sandbox, &["demo", "--exclude", "./build/", "--exclude", "un*.c"]), ["/demo/.hidden/a.c"]);
    sandbox.run(&["index", "demo", "--exclude", "[a"]).fails_with("bad pattern to exclude");
}

#[test]
fn git_is_asked_again_only_when_a_checkout_has_moved() {
    let names = ["amended", "forced", "ignored", "packed", "still"];
    let sandbox = Sandbox::with(&[]);
    for name in names {
        for (path, text) in [("a.c", NEEDLE), ("b.gen", NEEDLE), (".gitignore", "*.gen\n")] {
            sandbox.write(format!("all/{name}/{path}"), text);
        }
        sandbox.commit(&format!("all/{name}"), "Start");
    }
    sandbox.git("all/packed", &["pack-refs", "--all"]);
    // Files that are younger are not trusted.
    let settle = || std::thread::sleep(std::time::Duration::from_millis(3100));
    settle();
    sandbox.index(&["--source", "all"]);
    let without_git = Outcome::of(sandbox.command(&["index", "--source", "all"]).env("PATH", sandbox.path("")));
    assert!(!without_git.success().contains("git"));

    for name in ["all/amended", "all/packed"] {
        let commit = sandbox.git(name, &["commit-tree", "-m", "Reworded", "HEAD^{tree}"]);
        sandbox.git(name, &["update-ref", "HEAD", commit.trim()]);
    }
    sandbox.git("all/forced", &["add", "--force", "b.gen"]);
    sandbox.write("all/ignored/.git/info/exclude", "a.c\n");
    settle();
    sandbox.index(&["--source", "all"]);
    sandbox.index(&["--source", "all"]);
    let server = sandbox.serve(&[]);
    let found = server.files("full=needle");
    assert_eq!(found, ["/amended/a.c", "/forced/a.c", "/forced/b.gen", "/ignored/a.c", "/packed/a.c", "/still/a.c"]);
    assert_eq!(server.files("hist=Reworded&path=a.c"), ["/amended/a.c", "/packed/a.c"]);
}

#[test]
fn each_checkout_in_a_project_has_its_own_rules() {
    let sandbox = Sandbox::with(&[("all/.gitignore", "*.c\n"), ("all/top.c", NEEDLE), ("all/lib/tracked.c", NEEDLE)]);
    sandbox.commit("all/lib", "Start");
    sandbox.write("all/lib/.gitignore", "*.c\n");
    sandbox.write("all/lib/ignored.c", NEEDLE);
    assert_eq!(indexed(&sandbox, &["all"]), ["/all/lib/tracked.c", "/all/top.c"]);

    sandbox.write("all/lib/vendor/inner/.gitignore", "*.h\n");
    sandbox.commit("all/lib/vendor/inner", "Start");
    sandbox.write("all/lib/vendor/inner/untracked.c", NEEDLE);
    sandbox.write("all/lib/vendor/inner/ignored.h", NEEDLE);
    assert_eq!(indexed(&sandbox, &["all"]), ["/all/lib/tracked.c", "/all/lib/vendor/inner/untracked.c", "/all/top.c"]);
    assert_eq!(indexed(&sandbox, &["all", "--no-ignore"]).len(), 5);
}

#[test]
fn a_checkout_rules_its_own_directories_but_not_a_download_inside_it() {
    let sandbox = Sandbox::with(&[("repo/.gitignore", "*.h\n"), ("repo/src/a.c", NEEDLE), ("repo/src/a.h", NEEDLE)]);
    sandbox.write("repo/download/b.h", NEEDLE);
    sandbox.commit("repo", "Start");
    assert_eq!(indexed(&sandbox, &["repo/src", "repo/download"]), ["/download/b.h", "/src/a.c"]);
}

#[test]
fn no_symlink_leads_out_of_the_project() {
    let sandbox = Sandbox::with(&[("demo/a.c", NEEDLE), ("demo/moved/b.c", ""), ("outside/b.c", NEEDLE)]);
    sandbox.commit("demo", "Start");
    sandbox.remove("demo/moved");
    for (target, link) in [("../outside", "demo/moved"), ("../outside/b.c", "demo/b.c"), (".", "demo/self")] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    assert_contains(&sandbox.index(&["demo"]), "demo: 4 files");
    assert_eq!(indexed(&sandbox, &["demo"]), ["/demo/a.c"]);
}

#[test]
fn every_run_names_what_it_skips() {
    let sandbox = Sandbox::with(&[("demo/a.c", NEEDLE), ("demo/big.c", &NEEDLE.repeat(200))]);
    Outcome::of(sandbox.program("mkfifo").arg("demo/pipe")).success();
    for _ in 0..2 {
        let summary = sandbox.index(&["demo", "--max-file-size", "1KiB"]);
        assert_contains(&summary, "demo/big.c: skipped: it is larger than the limit of 1.0 KiB");
        assert_contains(&summary, "demo/pipe: skipped: it is not a regular file");
    }
    assert_contains(&sandbox.serve(&[]).page("/xref/demo/big.c"), "larger than the limit");
    assert_eq!(indexed(&sandbox, &["demo"]), ["/demo/a.c", "/demo/big.c"]);
}

#[test]
fn a_name_that_is_not_utf8_is_indexed() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(OsStr::from_bytes(b"demo/caf\xe8.c"), NEEDLE);
    sandbox.write(OsStr::from_bytes(b"demo/caf\xe9.c"), NEEDLE);
    assert_contains(&sandbox.index(&["demo"]), "reads the same as another file's");
    assert_eq!(indexed(&sandbox, &["demo"]), ["/demo/caf\u{fffd}.c"]);
}

#[test]
fn the_data_directory_is_never_indexed() {
    let sandbox = Sandbox::with(&[("a.c", NEEDLE)]);
    assert_contains(&sandbox.index(&["."]), ": 1 file,");
    assert_contains(&sandbox.index(&["."]), "no change");
    sandbox.run(&["index", "refscope-data"]).fails_with("is the data directory");
    sandbox.write("demo/b.c", NEEDLE);
    assert_contains(&sandbox.index(&["--source", "."]), "Indexed 1 project ");
}

#[test]
fn naming_one_project_leaves_the_others_alone() {
    let sandbox = Sandbox::with(&[("src/one/a.c", NEEDLE), ("src/two/a.c", NEEDLE), ("src/.cache/a.c", NEEDLE)]);
    sandbox.index(&["--source", "src"]);
    sandbox.write("src/one/b.c", NEEDLE);
    sandbox.remove("src/two");
    assert_eq!(indexed(&sandbox, &["src/one"]), ["/one/a.c", "/one/b.c", "/two/a.c"]);
}

#[test]
fn a_source_that_has_gone_keeps_its_index() {
    let sandbox = Sandbox::with(&[("src/one/a.c", NEEDLE), ("src/two/a.c", NEEDLE)]);
    sandbox.index(&["--source", "src"]);
    sandbox.write("src/one/b.c", NEEDLE);
    sandbox.remove("src/two/a.c");
    sandbox
        .run(&["index", "--source", "src"])
        .fails_with("`two` keeps its last good index: the source directory src/two holds no files");
    sandbox.remove("src/two");
    sandbox.run(&["index", "--source", "src"]).fails_with("src/two does not exist");
    sandbox.run(&["index", "src/two"]).fails_with("src/two does not exist");
    assert_eq!(sandbox.serve(&[]).files("full=needle"), ["/one/a.c", "/one/b.c", "/two/a.c"]);
}

#[test]
fn bad_sources_are_named() {
    let sandbox = Sandbox::with(&[("a/lib/x.c", NEEDLE), ("b/lib/x.c", NEEDLE)]);
    sandbox.run(&["index"]).fails_with("nothing to index");
    sandbox.run(&["index", "typo"]).fails_with("typo does not exist");
    sandbox.run(&["index", "--source", "typo"]).fails_with("typo does not exist");
    sandbox.run(&["index", "--source", "a/lib"]).fails_with("holds no directories");
    sandbox.run(&["index", "a/lib/x.c"]).fails_with("is not a directory");
    sandbox.run(&["index", "a/lib", "b/lib"]).fails_with("two projects are named `lib`: a/lib and b/lib");
    sandbox.run(&["index", "a", "--max-file-size", "big"]).fails_with("write a size");
    sandbox.run(&["index", "a", "--data", "b/lib/x.c"]).fails_with("b/lib/x.c");
}

#[test]
fn a_second_indexer_is_refused() {
    let sandbox = Sandbox::with(&[("demo/a.c", NEEDLE)]);
    sandbox.index(&["demo"]);
    let store = refscope_store::Store::open(sandbox.path("refscope-data")).unwrap();
    let _first = store.writer().unwrap();
    sandbox.run(&["index", "demo"]).fails_with("another");
    assert_eq!(sandbox.serve(&["demo"]).files("full=needle"), ["/demo/a.c"]);
}

#[test]
fn version_control_is_known_by_what_a_directory_holds() {
    let source = ["demo/CVS/Root.pm", "demo/hooks.git/HEAD", "demo/hooks.git/config", "demo/old/.repo/notes"];
    let metadata = [
        "demo/.repo/manifest.xml",
        "demo/old/CVS/Entries",
        "demo/old/CVS/Root",
        "demo/svn/db/fs-type",
        "demo/svn/format",
    ];
    let sandbox = Sandbox::with(&[("demo/copy/HEAD", "ref: refs/heads/needle\n")]);
    sandbox.write("demo/copy/config", "[core]\n\trepositoryformatversion = 0\n");
    source.iter().chain(&metadata).for_each(|path| sandbox.write(path, NEEDLE));
    sandbox.git("demo", &["init", "--bare", "mirror"]);
    sandbox.git("demo/mirror", &["remote", "add", "origin", "https://user:needle@example.org/a.git"]);
    let expected = source.map(|path| format!("/{path}"));
    assert_contains(&sandbox.index(&["demo"]), "left out: it holds git's own files");
    assert_eq!(indexed(&sandbox, &["demo"]), expected);

    // Once they are committed they could come back as tracked files, in a branch, in a mirror or through history.
    sandbox.commit("demo", "All of it");
    sandbox.git("", &["clone", "--bare", "demo", "bare/demo"]);
    for arguments in [&["demo", "--ref", "main"][..], &["bare/demo", "--ref", "main"], &["bare/demo", "--ref", "main"]]
    {
        sandbox.index(arguments);
        let server = sandbox.serve(&[]);
        assert_eq!(
            [server.files("full=needle"), server.files("full=needle&rev=main")],
            [expected.clone(), expected.clone()]
        );
        assert_eq!(server.get("/raw/demo/mirror/config?r=HEAD").status, 404);
        assert!(!server.page("/commit/demo/?format=text").contains("example.org/a.git"));
    }
}

#[test]
fn what_turns_out_to_be_version_control_leaves_the_index() {
    let sandbox = Sandbox::with(&[("all/demo/a.c", NEEDLE), ("all/demo/CVS/Root", NEEDLE)]);
    assert_eq!(indexed(&sandbox, &["--source", "all"]).len(), 2);
    for path in ["all/demo/CVS/Entries", "all/CVS/Entries", "all/CVS/Root"] {
        sandbox.write(path, NEEDLE);
    }
    assert_eq!(indexed(&sandbox, &["--source", "all"]), ["/demo/a.c"]);
    assert_contains(&sandbox.run(&["forget", "--file", "/demo/CVS"]).success(), "/demo/CVS/Root");
}
