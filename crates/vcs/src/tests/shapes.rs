//! Every shape that a real repository takes.

use super::*;
use crate::{EntryKind, Error, RefKind};

#[track_caller]
fn check_three_commits(repository: &Repository, path: &str) {
    let head = repository.head().unwrap().unwrap();
    assert_eq!(summaries(&repository.file_log(&head, path, 10).unwrap()), ["extend", "move", "add"]);
    assert_eq!(blamed(repository, path), ["add", "add", "extend"]);
    let entry = repository.entry(&head, path).unwrap().unwrap();
    assert_eq!((entry.path.as_str(), entry.size), (path, 14));
    assert_eq!(repository.blob(&entry.id).unwrap(), b"one\ntwo\nthree\n");
    assert!(repository.files(&head).unwrap().contains(&entry));
    assert_eq!(repository.count_commits(&head, "").unwrap(), 3);
}

#[test]
fn checkouts_bare_clones_and_worktrees_read_alike() {
    let checkout = three_commits(Checkout::new());
    check_three_commits(&checkout.open(), "src/b.c");

    let bare = checkout.cloned("bare.git", &["--bare"]).open();
    assert!(bare.is_bare() && bare.tracked_files().unwrap().is_empty());
    check_three_commits(&bare, "src/b.c");

    checkout.git(&["worktree", "add", "--detach", "../linked"]);
    checkout.commit("only on trunk");
    let detached = checkout.beside("linked").open();
    check_three_commits(&detached, "src/b.c");
    assert_eq!(detached.tracked_files().unwrap(), ["src/b.c", "top.txt"].map(PathBuf::from));
}

#[test]
fn sha256_names_work() {
    check_three_commits(&three_commits(Checkout::with(&["--object-format=sha256"])).open(), "src/b.c");
}

#[test]
fn a_subdirectory_sees_nothing_outside_itself() {
    let checkout = three_commits(Checkout::new());
    checkout.write("src-other/c.c", "c\n").commit("elsewhere");
    let inside = open(&checkout.dir.join("src"));
    check_three_commits(&inside, "b.c");
    assert_eq!(inside.tracked_files().unwrap(), [PathBuf::from("b.c")]);

    checkout.git(&["mv", "top.txt", "src/top.txt"]);
    let head = checkout.commit("bring in");
    let log = inside.file_log(&head, "top.txt", 10).unwrap();
    assert_eq!(summaries(&log), ["bring in"]);
    assert_eq!((&log[0].changes[0].kind, &log[0].changes[0].old), (&crate::ChangeKind::Added, &None));
    assert_eq!(inside.blame(&head, "top.txt", &[]).unwrap().unwrap().0.origins[0].path, None);
    let children: Vec<_> = inside.children(&head, "").unwrap().into_iter().map(|entry| entry.path).collect();
    assert_eq!(children, ["b.c", "top.txt"]);
    assert!(matches!(inside.entry(&head, "../src-other/c.c"), Err(Error::BadPath(_))));
}

#[test]
fn an_empty_repository_has_no_head() {
    let repository = Checkout::new();
    assert_eq!(repository.open().head().unwrap(), None);
    assert_eq!(repository.open().refs().unwrap(), []);
    assert!(repository.open().tracked_files().unwrap().is_empty());
    assert_eq!(Repository::discover(repository.scratch.path()).unwrap(), None);
}

#[test]
fn a_shallow_clone_ends_at_its_oldest_commit() {
    let clone = three_commits(Checkout::new()).cloned("shallow", &["--depth=2"]);
    let log = clone.open().file_log(&clone.head(), "src/b.c", 10).unwrap();
    assert_eq!(summaries(&log), ["extend", "move"]);
    assert_eq!(log[1].parents, []);
    assert_eq!(clone.open().shallow_edge().unwrap(), [log[1].id.clone()]);
    assert_eq!(blamed(&clone.open(), "src/b.c"), ["move", "move", "extend"]);
}

#[test]
fn submodules_are_listed_when_present_and_passed_over_when_absent() {
    let library = three_commits(Checkout::new());
    let outer = Checkout::new();
    outer.write("main.c", "main\n").git(&["submodule", "add", &library.url(), "lib"]);
    let head = outer.commit("use the library");
    let tracked = [".gitmodules", "main.c", "lib/src/b.c", "lib/top.txt"].map(PathBuf::from);
    assert_eq!(outer.open().tracked_files().unwrap(), tracked);
    check_three_commits(&open(&outer.dir.join("lib/src")), "b.c");

    let without = outer.cloned("without", &[]).open();
    assert_eq!(without.tracked_files().unwrap(), tracked[..2]);
    assert_eq!(without.entry(&head, "lib").unwrap().unwrap().kind, EntryKind::Submodule);
    assert_eq!(without.blame(&head, "lib", &[]).unwrap(), None);
    assert!(without.commits(&[&head]).unwrap()[0].changes[1].is_submodule);
}

#[test]
fn refs_are_peeled_and_resolve_by_name() {
    let checkout = three_commits(Checkout::new());
    let head = checkout.head();
    checkout.git(&["tag", "--annotate", "--message=release", "v1.2", "HEAD~1"]);
    checkout.git(&["tag", "a-blob", "HEAD:top.txt"]);
    checkout.git(&["branch", "fix/größe"]);
    let repository = checkout.open();
    let refs = repository.refs().unwrap();
    let listed: Vec<_> = refs.iter().map(|found| (found.name.as_str(), found.kind)).collect();
    assert_eq!(listed, [("v1.2", RefKind::Tag), ("fix/größe", RefKind::Branch), ("trunk", RefKind::Branch)]);
    for name in ["fix/größe", "HEAD", head.short(), head.as_str()] {
        assert_eq!(repository.resolve(name).unwrap(), head);
    }
    for name in ["v1.2", "trunk~1", "HEAD^"] {
        assert_eq!(repository.resolve(name).unwrap(), refs[0].commit);
    }
}

#[test]
fn many_blobs_come_back_in_order() {
    let checkout = Checkout::new();
    let contents = [vec![], b"\0\n\n".to_vec(), vec![b'x'; 300_000], b"no break".to_vec()];
    for (index, content) in contents.iter().enumerate() {
        checkout.write(&index.to_string(), content);
    }
    let files = checkout.open().files(&checkout.commit("add")).unwrap();
    let ids: Vec<_> = files.iter().map(|entry| &entry.id).collect();
    assert_eq!(checkout.open().blobs(&ids).unwrap().map(Result::unwrap).collect::<Vec<_>>(), contents);
    let small = checkout.open().small_blobs(&ids, 8).unwrap();
    assert_eq!((small.len(), &small[ids[3]]), (3, &contents[3]));
}

#[test]
fn staged_files_come_with_their_metadata_unless_it_is_too_young_to_trust() {
    use std::os::unix::fs::MetadataExt;
    use std::time::{Duration, SystemTime};

    let checkout = three_commits(Checkout::new());
    let index = fs::File::open(checkout.dir.join(".git/index")).unwrap();
    index.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    let (inside, file) = (open(&checkout.dir.join("src")), checkout.dir.join("src/b.c").metadata().unwrap());
    let expected = crate::Staged {
        path: "b.c".into(),
        id: inside.entry(&checkout.head(), "b.c").unwrap().unwrap().id,
        times: [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()],
        size: 14,
        inode: file.ino() & 0xffff_ffff,
    };
    assert_eq!(inside.staged_files().unwrap(), [expected]);
    index.set_modified(file.modified().unwrap()).unwrap();
    assert_eq!(inside.staged_files().unwrap(), []);
}
