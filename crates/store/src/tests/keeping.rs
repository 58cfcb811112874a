//! Pins, collection, purges, backups and checks.

use std::path::Path;
use std::time::Duration;

use super::*;

/// Lists the first line of every file.
pub(super) fn list_of(view: &View) -> PinnedList {
    let file = |file: &File| {
        let rows = vec![PinnedRow { line: 1, matches: vec![(0, 3)], ..PinnedRow::default() }];
        PinnedFile { path: file.path.to_string(), rows, ..PinnedFile::default() }
    };
    PinnedList { files: view.files().iter().filter(|file| file.lines > 0).map(file).collect(), ..PinnedList::default() }
}

pub(super) fn pin(store: &Store, view: &View, list: &PinnedList) -> String {
    store.add_pin(view, NewPin { address: "/search?refs=a", list: Some(list), ..NewPin::default() }).unwrap()
}

fn pin_live(store: &Store) -> String {
    let view = store.live().unwrap();
    pin(store, &view, &list_of(&view))
}

pub(super) fn pinned_view(store: &Store, id: &str) -> std::sync::Arc<View> {
    store.view_at(&store.pin(id).unwrap().unwrap().at.unwrap()).unwrap().unwrap()
}

pub(super) fn collect(store: &Store) -> (u64, u64) {
    store.set_retention(Duration::ZERO).unwrap();
    let mut writer = store.writer().unwrap();
    let collected = writer.collect().unwrap();
    writer.finish().unwrap();
    (collected.snapshots, collected.documents)
}

#[track_caller]
pub(super) fn assert_sound(store: &Store) {
    let check = store.check().unwrap();
    assert_eq!((check.record_faults, check.index_fault), (vec![], None));
}

fn files_under(directory: &Path) -> Vec<Vec<u8>> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![std::fs::read(path).unwrap()] }).collect()
}

pub(super) fn holds(directory: &Path, bytes: &[u8]) -> bool {
    files_under(directory).iter().any(|file| memchr::memmem::find(file, bytes).is_some())
}

#[test]
fn the_same_page_has_the_same_pin_on_any_server() {
    let [(_first, one), (_second, other)] = [(), ()].map(|()| store_of(&[("a.c", "int a;\n")]));
    let _indexing = one.writer().unwrap();
    assert_eq!([pin_live(&one), pin_live(&one)], [pin_live(&other), pin_live(&other)]);
    assert_eq!(one.pins().unwrap().len(), 1);
    assert_ne!(pin(&one, &one.live().unwrap(), &PinnedList::default()), pin_live(&one));
}

#[test]
fn collection_takes_only_what_is_old_and_unpinned() {
    let (_directory, store) = store_of(&[("a.c", "int pinned;\n"), ("b.c", "int b;\n")]);
    let id = pin_live(&store);
    publish(&store, "p", &[("a.c", "int passing;\n"), ("b.c", "int b;\n")]);
    let passing = store.live().unwrap().id().to_owned();
    publish(&store, "p", &[("a.c", "int live;\n"), ("b.c", "int b;\n")]);
    assert_eq!(store.writer().unwrap().collect().unwrap(), Collected::default());
    assert!(store.view_at(&passing).unwrap().is_some());

    assert_eq!(collect(&store), (1, 1));
    assert!(store.view_at(&passing).unwrap().is_none());
    assert_eq!(paths_with(&pinned_view(&store, &id), Field::Defs, "pinned"), ["/p/a.c"]);

    store.forget_pins(&[&id]).unwrap();
    assert_eq!(collect(&store), (1, 1));
    assert_eq!(store.pin(&id).unwrap().unwrap().at, None);
    publish(&store, "p", &[("a.c", "int passing;\n")]);
    assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, "passing"), ["/p/a.c"]);
    assert_sound(&store);
}

#[test]
fn a_view_that_another_process_reads_is_not_collected_and_can_be_pinned() {
    let (directory, indexer) = store_of(&[("a.c", "int old;\n")]);
    let server = Store::open(&directory).unwrap();
    let in_flight = server.live().unwrap();
    publish(&indexer, "p", &[("a.c", "int new_one;\n")]);
    server.live().unwrap();
    assert_eq!(collect(&indexer), (0, 0));
    assert_eq!(in_flight.frame(0).unwrap().text, "int old;\n");
    let id = pin(&server, &in_flight, &list_of(&in_flight));
    drop(in_flight);
    assert_eq!(collect(&indexer), (0, 0));
    server.forget_pins(&[&id]).unwrap();
    assert_eq!(collect(&indexer), (1, 1));
}

#[test]
fn collected_space_is_used_again() {
    let (directory, store) = store_of(&[]);
    let size_after = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            let name = |line: u32| blake3::hash(format!("{round} {line}").as_bytes()).to_hex();
            let text: String = (0..400).map(|line| format!("int n{};\n", name(line))).collect();
            publish(&store, "p", &[("a.c", &text), ("b.c", "int b;\n")]);
            collect(&store);
        }
        let derived = derived::Derived::under(directory.path());
        let size = |path| std::fs::metadata(path).unwrap().len();
        let entries: u32 = derived.load().unwrap().0.iter().map(|segment| segment.reader.max_doc()).sum();
        (size(store::record_path(directory.path())), size(derived.facts_path()), entries)
    };
    assert_eq!(size_after(0..3), size_after(3..9));
}

#[test]
fn small_runs_leave_the_bulk_of_the_index_alone() {
    let texts: Vec<String> = (0..300).map(|number| number.to_string()).collect();
    let (directory, store) = store_of(&Vec::from_iter(texts.iter().map(|text| (text.as_str(), text.as_str()))));
    for round in 0..9 {
        publish(&store, "q", &[("a.txt", &format!("round {round}"))]);
    }
    let segments = derived::Derived::under(directory.path()).load().unwrap().0;
    let mut sizes: Vec<u32> = segments.iter().map(|segment| segment.reader.max_doc()).collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [1, 8, 300]);
}

#[test]
fn a_purge_leaves_no_byte_of_any_version_or_copy() {
    const SECRET: &str = "zqxjkvbw";
    let [first, second] = ["1", "2"].map(|version| format!("void {SECRET}() {{ {version}; }}\n"));
    let (directory, store) = store_of(&[("key.c", ""), ("empty", ""), ("ok.c", "int ok;\n")]);
    publish(&store, "p", &[("key.c", &first), ("empty", ""), ("ok.c", "int ok;\n")]);
    let view = store.live().unwrap();
    let mut mixed = list_of(&view);
    mixed.files[0].rows[0].scope = Some((SECRET.to_owned(), 1, 1));
    let only = PinnedList { title: SECRET.to_owned(), files: mixed.files[..1].to_vec(), ..PinnedList::default() };
    let (mixed_id, only_id) = (pin(&store, &view, &mixed), pin(&store, &view, &only));
    publish(&store, "p", &[("key.c", &second), ("empty", ""), ("ok.c", "int ok;\n")]);
    publish(&store, "q", &[("copy.txt", &first)]);
    let stored: Vec<Vec<u8>> = (store.record)
        .run(async |record| {
            let query = "SELECT zstd FROM frame WHERE id >> 20 > 2 UNION ALL SELECT list FROM pin";
            sql::query_scalar(query).fetch_all(record).await
        })
        .unwrap();
    assert_eq!(stored.iter().filter(|bytes| holds(directory.path(), bytes)).count(), 4);

    let administrator = Store::open(&directory).unwrap();
    let preview = administrator.preview_purge("p", "key.c").unwrap();
    assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, SECRET), ["/p/key.c"]);
    let purge = administrator.writer().unwrap().purge("p", "key.c").unwrap();
    assert_eq!(purge, preview);
    assert_eq!(Vec::from_iter(&purge.paths), ["/p/key.c", "/q/copy.txt"]);
    assert_eq!((purge.shortened_pins, purge.forgotten_pins), (vec![mixed_id.clone()], vec![only_id]));
    assert!(!holds(directory.path(), SECRET.as_bytes()));
    assert!(!stored.iter().any(|bytes| holds(directory.path(), bytes)));

    assert!(matches!(view.frame_facts(view.frames_of(1).start), Err(Error::Purged)));
    assert!(matches!(view.bytes(1), Err(Error::Purged)));
    let late = NewPin { address: "/search", list: Some(&mixed), ..NewPin::default() };
    assert!(matches!(store.add_pin(&view, late), Err(Error::Purged)));
    let pinned = pinned_view(&store, &mixed_id);
    assert_eq!(Vec::from_iter(pinned.files().iter().map(File::is_purged)), [false, true, false]);
    let mut terms = Vec::new();
    for field in [Field::Words, Field::Refs, Field::Defs, Field::Symbols] {
        let visit = |term: &str| {
            terms.push(term.to_owned());
            std::ops::ControlFlow::Continue(())
        };
        pinned.terms(field, "", visit).unwrap();
    }
    assert!(terms.iter().any(|term| term == "ok") && !terms.iter().any(|term| term == SECRET));
    let list = store.pinned_list(&mixed_id).unwrap().unwrap();
    assert_eq!((&list.files[..], list.purged_files), (&mixed.files[1..], 1));
    assert!(store.writer().unwrap().preparer().prepare(second.as_bytes(), |_| Language::C).unwrap().is_purged());
    assert_eq!(store.purged_paths("q").unwrap(), ["copy.txt"]);
    assert_sound(&store);
}

#[test]
fn a_purged_directory_ends_at_its_slash() {
    let (_directory, store) = store_of(&[("keys/a", "a"), ("keys/b/c", "c"), ("keys.c", "d"), ("key%/e", "e")]);
    assert_eq!(Vec::from_iter(store.preview_purge("p", "keys").unwrap().paths), ["/p/keys/a", "/p/keys/b/c"]);
    assert_eq!(Vec::from_iter(store.preview_purge("p", "key%").unwrap().paths), ["/p/key%/e"]);
    assert!(matches!(store.preview_purge("other", "keys"), Err(Error::UnknownProject(_))));
}

#[test]
fn pins_outlive_the_renaming_and_removal_of_their_project() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    let id = pin_live(&store);
    let present_name = || store.present_name(&pinned_view(&store, &id).snapshots()[0]).unwrap();
    publish(&store, "taken", &[("t.c", "int t;\n")]);
    assert!(matches!(store.writer().unwrap().rename_project("p", "taken"), Err(Error::ProjectExists(_))));
    assert!(matches!(store.writer().unwrap().rename_project("none", "q"), Err(Error::UnknownProject(_))));
    store.writer().unwrap().rename_project("p", "q").unwrap();
    store.writer().unwrap().rename_project("q", "r").unwrap();
    assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, "a"), ["/r/a.c"]);
    assert_eq!(present_name().as_deref(), Some("r"));
    store.writer().unwrap().remove_project("r").unwrap();
    publish(&store, "p", &[("other.c", "int other;\n")]);
    collect(&store);
    assert_eq!(present_name(), None);
    assert!(paths_with(&store.live().unwrap(), Field::Defs, "a").is_empty());
    assert_eq!(paths_with(&pinned_view(&store, &id), Field::Defs, "a"), ["/p/a.c"]);
    assert_sound(&store);
}

#[test]
fn a_pin_follows_the_rules_of_its_own_project_under_any_name() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    let id = pin_live(&store);
    let pinned = || pinned_view(&store, &id).snapshots()[0].clone();
    let exclude = |project, pattern: &str| store.set_exclusions(&[(project, &[pattern.to_owned()])]).unwrap();
    exclude("p", "first");
    let allow = Some(vec!["group:inner".to_owned()]);
    store.set_allow_lists(&[("q".to_owned(), allow.clone())].into()).unwrap();
    store.writer().unwrap().rename_project("p", "q").unwrap();
    assert_eq!((pinned().allow, store.exclusions(&pinned()).unwrap()), (allow, vec!["first".to_owned()]));
    exclude("q", "second");
    store.writer().unwrap().remove_project("q").unwrap();
    for name in ["p", "q"] {
        exclude(name, "another project's");
        publish(&store, name, &[("b.c", "int b;\n")]);
    }
    assert_eq!(store.exclusions(&pinned()).unwrap(), ["second"]);
}

#[test]
fn an_ended_session_is_kept_until_it_expires_and_reaches_a_backup() {
    let (_directory, store) = store_of(&[]);
    store.end_session("expired", 1).unwrap();
    store.end_session("current", i64::MAX).unwrap();
    store.end_session("later", i64::MAX).unwrap();
    let place = TempDir::new().unwrap();
    store.back_up(place.path()).unwrap();
    let copy = Store::open(&place).unwrap();
    let has_ended = ["expired", "current", "later", "other"].map(|id| copy.has_session_ended(id).unwrap());
    assert_eq!(has_ended, [false, true, true, false]);
}

#[test]
fn a_backup_taken_during_a_run_is_whole() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    let id = pin_live(&store);
    let mut writer = store.writer().unwrap();
    add_files(&mut writer, "p", &[("b.c", "int b;\n")]);
    writer.commit().unwrap();
    let place = TempDir::new().unwrap();
    store.back_up(&place.path().join("copy")).unwrap();
    assert!(store.back_up(place.path()).is_err());
    let copy = Store::open(place.path().join("copy")).unwrap();
    assert_eq!(paths_with(&pinned_view(&copy, &id), Field::Defs, "a"), ["/p/a.c"]);
    assert_sound(&copy);
}

#[test]
fn an_older_record_is_not_confused_by_newer_derived_data() {
    let (directory, store) = store_of(&[("a.c", "int a;\n")]);
    let place = TempDir::new().unwrap();
    store.back_up(place.path()).unwrap();
    publish(&store, "p", &[("a.c", "int lost;\n")]);
    drop(store);
    std::fs::remove_dir_all(place.path().join("derived")).unwrap();
    std::fs::rename(directory.path().join("derived"), place.path().join("derived")).unwrap();
    let store = Store::open(&place).unwrap();
    publish(&store, "p", &[("a.c", "int found;\n")]);
    assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, "found"), ["/p/a.c"]);
    assert!(paths_with(&store.live().unwrap(), Field::Defs, "lost").is_empty());
}

#[test]
fn a_check_names_what_is_damaged() {
    for (damage, finding) in [
        ("UPDATE frame SET zstd = x'00'", "/p/a.c: a bad zstd header"),
        ("DELETE FROM frame", "/p/a.c: its text does not match its hash"),
        ("DELETE FROM file", "1 of its members are missing"),
        ("UPDATE pin SET list = x'00'", "permalink "),
        ("UPDATE blob SET lines = 0", "its snapshot lacks its rows of /p/a.c"),
    ] {
        let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
        pin_live(&store);
        store.record.write(async |record| Ok(sql::query(damage).execute(record).await?)).unwrap();
        let faults = store.check().unwrap().record_faults;
        assert!(faults[0].contains(finding), "{damage}: {faults:?}");
    }
    for damage in ["UPDATE fact SET zstd = x'00'", "DELETE FROM fact WHERE id % 4 = 3"] {
        let (directory, store) = store_of(&[("a.c", "int a;\n")]);
        let facts = derived::Derived::under(directory.path()).facts;
        facts.write(async |facts| Ok(sql::query(damage).execute(facts).await?)).unwrap();
        assert!(store.check().unwrap().index_fault.is_some() && store.needs_rebuild(), "{damage}");
    }
}

/// An upgrade refuses a record whose earlier migrations differ from ours by a byte, even in a comment.
#[test]
fn released_migrations_are_never_edited() {
    let directory = TempDir::new().unwrap();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1/record.sqlite");
    std::fs::copy(fixture, store::record_path(directory.path())).unwrap();
    let upgrade =
        Store::open(&directory).unwrap().record.run(async |record| Ok(store::MIGRATOR.run(record.sqlite()?).await));
    upgrade.unwrap().unwrap();
}
