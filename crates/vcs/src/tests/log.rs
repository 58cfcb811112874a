use super::*;
use crate::ChangeKind;

#[test]
fn a_log_gives_the_path_of_each_time() {
    let checkout = three_commits(Checkout::new());
    checkout.git(&["tag", "v1", "HEAD~1"]);
    let log = checkout.open().file_log(&checkout.head(), "src/b.c", 10).unwrap();
    let changes: Vec<_> = log.iter().map(|commit| (commit.changes[0].path.as_str(), &commit.changes[0].kind)).collect();
    let moved = ChangeKind::Renamed("src/a.c".into());
    assert_eq!(changes, [("src/b.c", &ChangeKind::Modified), ("src/b.c", &moved), ("src/a.c", &ChangeKind::Added)]);
    assert_eq!((&log[1].tags[..], log[1].author.email.as_str()), (&["v1".to_owned()][..], "tester@example.org"));
    assert_eq!(checkout.open().file_log(&checkout.head(), "src/b.c", 2).unwrap(), log[..2]);
    assert_eq!(summaries(&checkout.open().directory_log(&checkout.head(), "src/", 0, 2).unwrap()), ["extend", "move"]);
}

#[test]
fn odd_messages_and_paths_survive() {
    let checkout = Checkout::new();
    let paths = ["-n", ":(top)x", "*", "tab\there \"q\" \\ \u{1}\u{7f} ü\n.c", "@{u}"];
    let messages = [":100644 100644 0 0 M", "", "two\n\nparagraphs", "%x00", "é"];
    for (path, message) in paths.iter().zip(messages) {
        checkout.write(path, path).commit(message);
    }
    let (repository, head) = (checkout.open(), checkout.commit("changes nothing"));
    for (path, message) in paths.into_iter().zip(messages) {
        let log = repository.file_log(&head, path, 10).unwrap();
        assert_eq!((log.len(), log[0].message.as_str(), log[0].changes[0].path.as_str()), (1, message, path));
        assert_eq!(repository.blame(&head, path, &[]).unwrap().unwrap().0.origins[0].path.as_deref(), Some(path));
    }
    let all = repository.directory_log(&head, "", 0, 10).unwrap();
    let detailed = repository.commits(&all.iter().map(|commit| &commit.id).collect::<Vec<_>>()).unwrap();
    assert_eq!(detailed.iter().map(|commit| commit.changes.len()).collect::<Vec<_>>(), [0, 1, 1, 1, 1, 1]);
}

#[test]
fn a_file_that_a_merge_brought_has_a_history() {
    let checkout = three_commits(Checkout::new());
    checkout.git(&["checkout", "-b", "side", "HEAD~1"]);
    checkout.write("side.c", "side\n").commit("side");
    checkout.git(&["checkout", "trunk"]);
    checkout.git(&["merge", "--no-commit", "side"]);
    let merge = checkout.write("glue.c", "glue\n").commit("merge");
    assert_eq!(summaries(&checkout.open().file_log(&merge, "glue.c", 10).unwrap()), ["merge"]);
    let commit = checkout.open().commits(&[&merge]).unwrap().remove(0);
    assert_eq!(commit.parents.len(), 2);
    assert_eq!(commit.changes.iter().map(|change| &change.path).collect::<Vec<_>>(), ["glue.c", "side.c"]);
}

#[test]
fn two_commits_have_commits_and_changes_between_them() {
    let checkout = three_commits(Checkout::new());
    let (repository, head) = (checkout.open(), checkout.head());
    let first = repository.resolve("HEAD~2").unwrap();
    let ids = repository.commits_between(Some(&first), &head).unwrap();
    assert_eq!(summaries(&repository.commits(&ids.iter().collect::<Vec<_>>()).unwrap()), ["move", "extend"]);
    assert_eq!(repository.commits_between(Some(&head), &first).unwrap(), []);
    assert_eq!(repository.changes(&first, &head).unwrap()[0].kind, ChangeKind::Renamed("src/a.c".into()));
}

#[test]
fn a_patch_of_a_file_holds_no_directory_of_its_name() {
    for name in ["keys", "a/é[1]*", r":(top)x\y"] {
        let checkout = Checkout::new();
        checkout.write(&format!("{name}/id"), "hidden\n").write("a/é1", "hidden\n").commit("Begin");
        let old = checkout.head();
        fs::remove_dir_all(checkout.dir.join(name)).unwrap();
        checkout.write(name, "shown\n").write("a/é1", "still hidden\n").commit("Replace");
        let patch = String::from_utf8(checkout.open().patch(Some(&old), &checkout.head(), &[name]).unwrap()).unwrap();
        assert!(patch.contains("+shown") && !patch.contains("hidden"), "{name}: {patch}");
    }
}

#[test]
fn patches_apply_whatever_the_repository_prefers() {
    let checkout = three_commits(Checkout::new());
    checkout.write("image", b"\0\x01\x02").write("top.txt", "top\r\nno break").commit("odd bytes");
    for (name, value) in [("diff.noprefix", "true"), ("color.ui", "always"), ("diff.context", "0")] {
        checkout.git(&["config", name, value]);
    }
    let replica = Checkout::new();
    for commit in checkout.open().directory_log(&checkout.head(), "", 0, 10).unwrap().iter().rev() {
        replica.write("../patch", checkout.open().patch(commit.parents.first(), &commit.id, &[]).unwrap());
        replica.git(&["apply", "--index", "../patch"]);
    }
    assert_eq!(replica.git(&["write-tree"]), checkout.git(&["rev-parse", "HEAD^{tree}"]));
}
