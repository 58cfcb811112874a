//! Neither a URL nor a repository's configuration can make git do more than read.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::*;
use crate::{Error, LogOf, LogQuery, VersionControl};

/// Writes a program that leaves a mark, and returns its path and the mark's.
fn tripwire(checkout: &Checkout) -> (String, PathBuf) {
    let (program, mark) = (checkout.scratch.path().join("tripwire"), checkout.scratch.path().join("mark"));
    fs::write(&program, format!("#!/bin/sh\necho \"$0 $*\" >> '{}'\n", mark.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    (program.to_str().unwrap().to_owned(), mark)
}

#[test]
fn no_setting_runs_a_program() {
    let checkout = three_commits(Checkout::new());
    checkout.write(".gitattributes", "* diff=trap filter=trap merge=trap\n").commit("attributes");
    let signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n";
    checkout.write("../signed", checkout.git(&["cat-file", "commit", "HEAD"]).replacen("\n\n", signature, 1));
    checkout.git(&["update-ref", "HEAD", &checkout.git(&["hash-object", "-w", "-t", "commit", "../signed"])]);
    let (program, mark) = tripwire(&checkout);
    let settings = "core.fsmonitor core.pager pager.log pager.blame diff.external diff.trap.command diff.trap.textconv \
        filter.trap.clean filter.trap.smudge filter.trap.process merge.trap.driver gpg.program core.alternateRefsCommand";
    for name in settings.split(' ') {
        checkout.git(&["config", name, &program]);
    }
    checkout.git(&["config", "log.showSignature", "true"]);
    checkout.git(&["config", "log.diffMerges", "remerge"]);
    checkout.write("src/b.c", "edited\n");

    let repository = checkout.open();
    let (first, head) = (repository.resolve("HEAD~3").unwrap(), repository.head().unwrap().unwrap());
    repository.tracked_files().unwrap();
    repository.staged_files().unwrap();
    repository.refs().unwrap();
    repository.file_log(&head, "src/b.c", 10).unwrap();
    repository.directory_log(&head, "", 0, 10).unwrap();
    repository.commits(&[&head]).unwrap();
    repository.commits_between(None, &head).unwrap();
    assert_eq!(repository.commit_time(&head).unwrap(), repository.commit(&head).unwrap().committer.time);
    repository.changes(&first, &head).unwrap();
    repository.patch(Some(&first), &head, &[]).unwrap();
    repository.files(&head).unwrap();
    let mut search = LogQuery::new(&head, "src/b.c", LogOf::File);
    search.filter.changed = Some("three".to_owned());
    assert_eq!(summaries(&Vec::from_iter(repository.log(search).unwrap().map(Result::unwrap))), ["extend"]);
    assert_eq!(repository.line_log(&head, "src/b.c", 1..=3).unwrap().map(Result::unwrap).count(), 2);
    assert_eq!(repository.files_holding(&head, "three").unwrap(), ["src/b.c"]);
    assert_eq!(repository.first_tag(&head, Duration::from_secs(600)).unwrap(), None);
    let extended = repository.commit(&repository.resolve("HEAD~1").unwrap()).unwrap();
    let changes = repository.changes(&extended.parents[0], &extended.id).unwrap();
    assert_eq!(
        repository.edits([&extended.parents[0], &extended.id], &[&changes[0]]).unwrap(),
        [Some(vec![[2..2, 2..3]])]
    );
    assert_eq!(blamed(&repository, "src/b.c"), ["add", "add", "extend"]);
    assert_eq!(fs::read_to_string(&mark).ok(), None);

    checkout.git(&["log", "-1"]);
    assert!(mark.exists(), "plain git should have run the program");
}

#[test]
fn a_partial_clone_never_fetches() {
    let origin = three_commits(Checkout::new());
    origin.git(&["mv", "src/b.c", "src/c.c"]);
    origin.write("src/c.c", "one\ntwo\nthree\n4\n").commit("move and edit");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.cloned("partial", &["--filter=blob:none"]);
    let (program, mark) = tripwire(&clone);
    clone.git(&["config", "remote.origin.uploadpack", &program]);
    clone.git(&["config", "protocol.file.allow", "always"]);

    let (repository, head) = (clone.open(), clone.head());
    assert_eq!(summaries(&repository.file_log(&head, "src/c.c", 10).unwrap()), ["move and edit"]);
    assert_eq!(repository.commits(&[&head]).unwrap()[0].changes.len(), 2);
    assert!(matches!(repository.blame(&head, "src/c.c", &[]), Err(Error::PartialClone)));
    assert!(matches!(repository.entry(&repository.resolve("HEAD~3").unwrap(), "src/a.c"), Err(Error::PartialClone)));
    assert!(!mark.exists());
}

#[test]
fn a_revision_is_only_ever_a_name() {
    let checkout = three_commits(Checkout::new());
    checkout.write("top.txt", "private\n").git(&["stash"]);
    let written = checkout.scratch.path().join("written");
    let option = format!("--output={}", written.display());
    let odd =
        ["", "--all", "-1", "HEAD\nHEAD", "HEAD:top.txt", ":/add", "HEAD@{1}", "HEAD^{/add}", "^HEAD", "a..b", "stash"];
    for revision in odd.into_iter().chain([option.as_str(), "HEAD~9", "\0", &"a".repeat(100_000)]) {
        let error = checkout.open().resolve(revision).unwrap_err();
        assert!(matches!(&error, Error::UnknownRevision(named) if named == revision), "{revision}: {error}");
    }
    assert_eq!(checkout.open().file_log(&checkout.head(), "--output=written", 1).unwrap(), []);
    assert!(!written.exists() && !checkout.dir.join("written").exists());
    for path in ["/top.txt", "src/../top.txt", "src//b.c", "a\0b", "/"] {
        assert!(matches!(checkout.open().entry(&checkout.head(), path), Err(Error::BadPath(_))), "{path}");
    }
}

#[test]
fn a_call_that_hangs_is_stopped() {
    let checkout = three_commits(Checkout::new());
    assert!(Command::new("mkfifo").arg(checkout.dir.join(".git/never")).status().unwrap().success());
    checkout.git(&["config", "include.path", "never"]);
    let error = checkout.open().in_lane(crate::process::Lane::Request(Duration::from_millis(300))).head().unwrap_err();
    assert!(matches!(error, Error::TimedOut(_) | Error::Busy), "{error}");
}
