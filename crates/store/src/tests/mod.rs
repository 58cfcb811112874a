#[cfg(feature = "cluster")]
mod cluster;
mod hosted;
mod keeping;
mod random_histories;
mod sharing;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use refscope_syntax::Language;
use tempfile::TempDir;

use super::*;

fn add_files(writer: &mut Writer, project: &str, files: &[(&str, &str)]) -> NewSnapshot {
    let file = |&(path, text): &(&str, &str)| {
        let prepared = writer.preparer().prepare(text.as_bytes(), |text| Language::detect(path, text)).unwrap();
        let content = Content::Document(writer.add(prepared).unwrap());
        NewFile { path: path.into(), size: text.len() as u64, modified: 1, content }
    };
    NewSnapshot { project: project.into(), files: files.iter().map(file).collect(), ..NewSnapshot::default() }
}

pub(crate) fn publish(store: &Store, project: &str, files: &[(&str, &str)]) -> bool {
    let mut writer = store.writer().unwrap();
    let snapshot = add_files(&mut writer, project, files);
    let has_changed = writer.publish(vec![snapshot], &[]).unwrap();
    writer.finish().unwrap();
    has_changed
}

pub(crate) fn store_of(files: &[(&str, &str)]) -> (TempDir, Store) {
    let directory = TempDir::new().unwrap();
    let store = Store::open(&directory).unwrap();
    publish(&store, "p", files);
    (directory, store)
}

fn paths_with(view: &View, field: Field, term: &str) -> Vec<String> {
    let slots = view.slots_of(&view.frames_with(field, term).unwrap());
    slots.iter().map(|slot| view.file(slot).path.to_string()).collect()
}

#[test]
fn copies_are_stored_once_and_found_as_separate_files() {
    let source = "int total; // Sum\n";
    let (_directory, store) = store_of(&[("b.c", source), ("a/a.c", source), ("empty", ""), ("logo", "\0\u{1}")]);
    let view = store.live().unwrap();
    assert_eq!(view.frame_count(), 1);
    assert_eq!(paths_with(&view, Field::Defs, "total"), ["/p/a/a.c", "/p/b.c"]);
    assert_eq!(paths_with(&view, Field::Words, "sum").len(), 2);
    assert!(paths_with(&view, Field::Refs, "Sum").is_empty());
    assert_eq!(view.files_declaring(Declared::Member("total", "")).unwrap(), [0, 1]);
    let logo = view.find(&view.snapshots()[0], "/p/logo").unwrap();
    assert_eq!(view.bytes(logo).unwrap(), b"\0\x01");
}

#[test]
fn definitions_count_locals_and_symbols_together() {
    let (_directory, store) = store_of(&[("a.c", "int size;\nvoid grow(int size, int sign) {}\nint sum;\n")]);
    let view = store.live().unwrap();
    let counts = |field, name| {
        let mut counts = Vec::new();
        view.postings(field, name, |_, count| counts.push(count)).unwrap();
        counts
    };
    assert_eq!(["size", "sign", "sum"].map(|name| counts(Field::Defs, name)), [[2], [1], [1]]);
    assert_eq!(["size", "sign"].map(|name| counts(Field::Symbols, name)), [vec![1], vec![]]);
    let (mut by_prefix, mut near) = (0, 0);
    let all = |_: &str| std::ops::ControlFlow::Continue(true);
    view.postings_of_chosen(Field::Defs, "s", all, |_, count| by_prefix += count).unwrap();
    view.postings_of_near(Field::Defs, ("sizn", 1), |_| true, |_, count| near += count).unwrap();
    assert_eq!((by_prefix, near), (4, 3));
}

#[test]
fn a_view_keeps_its_snapshots_while_another_process_publishes() {
    let (directory, store) = store_of(&[("a.c", "int before;\n")]);
    let old = store.live().unwrap();
    assert!(publish(&Store::open(&directory).unwrap(), "p", &[("a.c", "int after;\n")]));
    assert!(paths_with(&store.live().unwrap(), Field::Refs, "before").is_empty());
    for view in [store.view_at(old.id()).unwrap().unwrap(), old] {
        assert_eq!(view.frame(0).unwrap().text, "int before;\n");
        assert!(paths_with(&view, Field::Refs, "after").is_empty());
    }
    assert!(store.view_at("unknown").unwrap().is_none());
}

#[test]
fn ids_depend_on_content_alone() {
    let (_first, direct) = store_of(&[("a.c", "int a;\n"), ("b.c", "int b;\n")]);
    let (_second, edited) = store_of(&[("b.c", "int other;\n")]);
    assert!(publish(&edited, "p", &[("b.c", "int b;\n"), ("a.c", "int a;\n")]));
    assert!(!publish(&edited, "p", &[("b.c", "int b;\n"), ("a.c", "int a;\n")]));
    assert_eq!(direct.live().unwrap().id(), edited.live().unwrap().id());
}

#[test]
fn an_interrupted_run_shows_nothing_and_its_work_is_kept() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    let mut writer = store.writer().unwrap();
    add_files(&mut writer, "p", &[("b.c", "int b;\n")]);
    writer.commit().unwrap();
    assert!(matches!(store.writer(), Err(Error::Locked(_))));
    drop(writer);
    assert_eq!(store.live().unwrap().files().len(), 1);
    assert!(store.writer().unwrap().preparer().prepare(b"int b;\n", |_| Language::C).unwrap().work.is_none());
}

#[test]
fn lost_derived_data_is_restored_from_the_record() {
    for lost in ["facts.sqlite", "text/meta.json"] {
        let (directory, store) = store_of(&[("a.c", "int old;\n")]);
        publish(&store, "p", &[("a.c", "int kept;\n")]);
        std::fs::write(crate::derived::Derived::under(directory.path()).directory().join(lost), "damage").unwrap();
        let store = Store::open(&directory).unwrap();
        assert!(store.needs_rebuild());
        let mut writer = store.writer().unwrap();
        let stale = writer.stale_documents().unwrap();
        assert_eq!(stale, [[(10, DocumentId(2))], [(9, DocumentId(1))]]);
        for (_, document) in stale.concat() {
            writer.add(writer.preparer().restore(document).unwrap()).unwrap();
        }
        writer.finish().unwrap();
        assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, "kept"), ["/p/a.c"]);
    }
}

#[test]
fn a_view_from_before_a_rebuild_does_not_condemn_it() {
    let (directory, store) = store_of(&[("a.c", "int a;\n")]);
    let old = store.live().unwrap();
    derived::Derived::under(directory.path()).mark_damaged("for the test").unwrap();
    let _rebuilding = store.writer().unwrap();
    assert!(matches!(old.outline(0), Err(Error::NeedsRebuild)));
    assert!(!derived::Derived::under(directory.path()).is_marked_damaged());
}

#[test]
fn revisions_share_their_files() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    let mut writer = store.writer().unwrap();
    let revisions = [("one", "int b;\n"), ("same", "int b;\n"), ("two", "int c;\n")].map(|(name, text)| NewSnapshot {
        revision: name.to_owned(),
        ..add_files(&mut writer, "p", &[("a.c", "int a;\n"), ("b.c", text), ("c.c", "int d;\n")])
    });
    writer.publish(revisions.into(), &[]).unwrap();
    let rows = store.record.look_up::<(String,)>("SELECT path FROM file", &[]);
    assert_eq!(Vec::from_iter(rows.unwrap().into_iter().map(|row| row.0)), ["a.c", "b.c", "c.c", "b.c"]);
    let view = store.live().unwrap();
    let text = |revision| view.bytes(view.find(view.snapshot("p", revision).unwrap(), "/p/b.c").unwrap()).unwrap();
    assert_eq!(["one", "same", "two"].map(text), [b"int b;\n", b"int b;\n", b"int c;\n"]);
}

#[test]
fn a_newer_format_is_refused() {
    let (directory, store) = store_of(&[]);
    let upgrade = "UPDATE _sqlx_migrations SET version = 999 WHERE version = 1";
    store.record.write(async |connection| Ok(sql::query(upgrade).execute(connection).await?)).unwrap();
    assert!(matches!(Store::open(&directory), Err(Error::NewerFormat(999))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn trigrams_miss_no_part_of_a_line(text in "[abAB é\u{28a}\n]{1,60}") {
        let (_directory, store) = store_of(&[("a.txt", &text), ("other.txt", "zzz")]);
        let view = store.live().unwrap();
        for part in text.lines().flat_map(|line| (1..6).flat_map(|length| line.as_bytes().windows(length))) {
            let slots = view.slots_of(&view.frames_containing(&part.to_ascii_uppercase()).unwrap());
            prop_assert_eq!(Vec::from_iter(slots), [0]);
        }
    }
}
