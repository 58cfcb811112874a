use super::*;
use crate::harness::assert_contains;

#[test]
fn a_forgotten_pin_answers_410() {
    let (sandbox, server) = demo();
    let (kept, forgotten) = (pin(&server, "/xref/demo/a.c"), pin(&server, "/search?code=hunter2"));
    assert_contains(&sandbox.run(&["pins"]).success(), "/search?code=hunter2");
    sandbox.run(&["forget", &kept, "typo"]).fails_with("there is no permalink typo");
    sandbox.run(&["forget", "--dry-run", &kept]).success();
    sandbox.run(&["forget", &format!("{}{forgotten}/changes", server.url)]).success();
    assert_eq!([server.get(&kept).status, server.get(&forgotten).status], [302, 410]);
    assert_eq!(sandbox.run(&["pins", "--json"]).success().lines().count(), 1);
    for file in ["record.sqlite", "record.sqlite-wal"] {
        let bytes = std::fs::read(sandbox.path("refscope-data").join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"), "{file}");
    }
}

#[test]
fn a_purged_file_is_gone_from_a_running_server_and_stays_gone() {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY), ("demo/key.c", "int hunter2 = needle;\n")]);
    let commit = sandbox.commit("demo", "Add a key");
    let server = sandbox.serve(&["demo"]);
    let [file, own, mixed] =
        ["/xref/demo/key.c", "/search?refs=hunter2", "/search?refs=needle"].map(|url| pin(&server, url));
    assert_contains(&server.page(&mixed), "hunter2");
    sandbox.run(&["forget", "--file", "/none/key.c"]).fails_with("there is no project named none");
    sandbox.run(&["forget", "--file", "/demo/"]).fails_with("not a path within a project");
    assert_contains(&sandbox.run(&["forget", "--file", "demo/key.c"]).success(), "Purged /demo/key.c");

    for _ in ["after the purge", "after the next run"] {
        for route in [
            redirect(&server, &file),
            own.clone(),
            "/xref/demo/key.c".to_owned(),
            "/raw/demo/key.c".to_owned(),
            "/more/demo/key.c?refs=needle".to_owned(),
            "/api/v1/file/content?path=/demo/key.c".to_owned(),
            format!("/xref/demo/key.c?r={commit}"),
            format!("/raw/demo/key.c?r={commit}"),
        ] {
            assert_eq!(server.get(&route).status, 410, "{route}");
        }
        assert_contains(&server.page(&mixed), "has purged 1 file from this list");
        for route in [mixed.clone(), format!("/commit/demo/?r={commit}"), "/api/v2/palette?q=hunter".to_owned()] {
            assert!(!server.page(&route).contains("hunter2"), "{route}");
        }
        assert!(server.files("code=hunter2").is_empty());
        assert_contains(&sandbox.index(&["demo"]), "its content was purged");
    }
    sandbox.write("demo/key.c", "int harmless;\n");
    sandbox.index(&["demo"]);
    assert_eq!(server.page("/raw/demo/key.c"), "int harmless;\n");
    sandbox.run(&["check"]).success();
}

#[test]
fn a_backup_of_a_live_directory_serves_its_pins() {
    let (sandbox, server) = demo();
    let link = pin(&server, "/search?refs=needle");
    sandbox.run(&["backup", "copy"]).success();
    sandbox.run(&["backup", "copy"]).fails_with("not empty");
    sandbox.run(&["backup", "--data", "typo", "other"]).fails_with("there is no index in typo");
    assert_contains(&sandbox.run(&["check", "--data", "copy"]).success(), "permalinks 1");
    assert_eq!(sandbox.serve(&["--data", "copy"]).page(&link), server.page(&link));
}

#[test]
fn a_check_finds_a_damaged_index_and_the_next_run_mends_it() {
    let sandbox = Sandbox::with(&[("demo/a.c", EARLY)]);
    sandbox.index(&["demo"]);
    let version = sandbox.path("refscope-data/derived").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut files = version.join("text").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let postings = files.find(|path| path.extension().is_some_and(|extension| extension == "idx")).unwrap();
    let mut bytes = std::fs::read(&postings).unwrap();
    bytes[9] ^= 1;
    std::fs::write(postings, bytes).unwrap();
    let outcome = sandbox.run(&["check"]);
    assert_eq!(outcome.code, Some(1));
    assert_contains(&outcome.stdout, "fails its checksum");
    sandbox.index(&["demo"]);
    sandbox.run(&["check"]).success();
}
