//! What states share, and how writers take turns.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roaring::RoaringBitmap;
use tempfile::TempDir;

use super::{add_files, paths_with, publish, store_of};
use crate::{Error, Field, Store};

#[test]
fn a_push_leaves_the_tables_of_other_projects_in_place() {
    let (_directory, store) = store_of(&[("a.c", "int first;\n")]);
    publish(&store, "q", &[("b.c", "int other;\n")]);
    let before = store.live().unwrap();
    publish(&store, "q", &[("b.c", "int changed;\n")]);
    let after = store.live().unwrap();
    assert!(std::ptr::eq(before.file(0), after.file(0)));
    assert_eq!(before.snapshot_key(0), after.snapshot_key(0));
    assert_ne!(before.snapshot_key(1), after.snapshot_key(1));
    assert!(std::ptr::eq(store.view_at(before.id()).unwrap().unwrap().file(0), after.file(0)));
}

#[test]
fn a_state_is_named_by_what_it_holds_however_it_came_about() {
    let ((_one, direct), (_other, winding)) = (store_of(&[("a.c", "int a;\n")]), store_of(&[("a.c", "int old;\n")]));
    publish(&direct, "q", &[("b.c", "int b;\n")]);
    let mut seen = BTreeSet::new();
    for (project, path, text) in [("r", "c.c", "int c;\n"), ("q", "b.c", "int b;\n"), ("p", "a.c", "int a;\n")] {
        publish(&winding, project, &[(path, text)]);
        assert!(seen.insert(winding.live().unwrap().id().to_owned()));
    }
    winding.writer().unwrap().remove_project("r").unwrap();
    assert_eq!(winding.live().unwrap().id(), direct.live().unwrap().id());
    for id in seen {
        assert!(winding.view_at(&id).unwrap().unwrap().snapshot("r", "").is_some());
    }
}

#[test]
fn a_writer_that_steps_aside_keeps_its_work_through_a_push_a_collection_and_a_purge() {
    let (_directory, store) = store_of(&[("secret.c", "int secret;\n"), ("a.c", "int a;\n")]);
    store.set_retention(std::time::Duration::ZERO).unwrap();
    let mut long = store.writer().unwrap();
    let mut large = add_files(&mut long, "large", &[("one.c", "int early;\n")]);
    assert!(matches!(store.writer_in_turn(|| true), Err(Error::Locked(_))));
    let others = || {
        assert!(matches!(store.writer(), Err(Error::Locked(_))));
        let mut short = store.writer_in_turn(|| false).unwrap();
        let small = add_files(&mut short, "p", &[("secret.c", "int secret;\n"), ("a.c", "int pushed;\n")]);
        short.publish(vec![small], &[]).unwrap();
        short.collect().unwrap();
        short.purge("p", "secret.c").unwrap();
    };
    long.aside(others, || false).unwrap();
    large.files.extend(add_files(&mut long, "large", &[("two.c", "int late;\n")]).files);
    long.publish(vec![large], &[]).unwrap();
    long.finish().unwrap();
    let view = store.live().unwrap();
    let found = ["early", "late", "pushed", "secret"].map(|name| paths_with(&view, Field::Defs, name).concat());
    assert_eq!(found, ["/large/one.c", "/large/two.c", "/p/a.c", ""]);
    let check = store.check().unwrap();
    assert_eq!((check.record_faults, check.index_fault), (Vec::new(), None));
}

#[test]
fn the_lock_is_free_at_once_while_other_threads_start_programs() {
    let (_directory, store) = store_of(&[("a.c", "int a;\n")]);
    std::thread::scope(|scope| {
        let starter = scope.spawn(|| (0..200).all(|_| std::process::Command::new("true").status().unwrap().success()));
        while !starter.is_finished() {
            store.writer().unwrap();
        }
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_focused_view_finds_in_its_projects_what_the_whole_one_does(
        projects in prop::collection::vec(prop::collection::vec(0..900u32, 1..300), 6),
        chosen in prop::collection::vec(prop::collection::btree_set(0..6usize, 1..3), 8),
    ) {
        let directory = TempDir::new().unwrap();
        let store = Store::open(&directory).unwrap();
        let mut writer = store.writer().unwrap();
        let mut snapshots = Vec::new();
        for (index, numbers) in projects.iter().enumerate() {
            let file = |(place, number)| (format!("{place}.txt"), format!("common n{} u{number}\n", number % 7));
            let files: Vec<_> = numbers.iter().enumerate().map(file).collect();
            let files: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
            snapshots.push(add_files(&mut writer, &format!("p{index}"), &files));
        }
        writer.publish(snapshots, &[]).unwrap();
        let whole = store.live().unwrap();
        for places in chosen {
            let files: RoaringBitmap = places.iter().flat_map(|&place| whole.snapshots()[place].slots.clone()).collect();
            let focused = whole.focused_on(&files);
            for word in ["common", "n3", "u12", "absent"] {
                let found = |view: &crate::View| view.slots_of(&view.frames_with(Field::Words, word).unwrap()) & &files;
                let has_word = |&slot: &u32| whole.lines(slot, 1..=1).unwrap()[0].text().split(' ').any(|own| own == word);
                let expected: RoaringBitmap = files.iter().filter(has_word).collect();
                prop_assert_eq!([found(&focused), found(&whole)], [expected.clone(), expected]);
            }
        }
    }
}
