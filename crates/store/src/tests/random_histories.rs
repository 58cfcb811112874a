//! Whatever happens to a data directory, every pin shows what it showed.

use std::collections::BTreeMap;

use super::keeping::{assert_sound, collect, list_of, pin, pinned_view};
use super::*;

const WORDS: u8 = 5;

#[derive(Clone, Debug)]
enum Step {
    /// Gives one file of one project one of a few contents, or deletes it. Old states therefore come back.
    Edit {
        project: u8,
        file: u8,
        word: Option<u8>,
    },
    Pin,
    Forget(prop::sample::Index),
    Collect,
    /// A run that is killed after it has committed, and before it publishes.
    Interrupt(u8),
    Restart,
    LoseDerivedData,
    MoveToBackup,
}

fn step() -> impl Strategy<Value = Step> {
    let edit = (0..2u8, 0..3u8, prop::option::weighted(0.8, 0..WORDS));
    prop_oneof![
        8 => edit.prop_map(|(project, file, word)| Step::Edit { project, file, word }),
        3 => Just(Step::Pin),
        1 => any::<prop::sample::Index>().prop_map(Step::Forget),
        4 => Just(Step::Collect),
        1 => (0..WORDS).prop_map(Step::Interrupt),
        2 => Just(Step::Restart),
        1 => Just(Step::LoseDerivedData),
        1 => Just(Step::MoveToBackup),
    ]
}

fn text(word: u8) -> String {
    format!("int w{word};\n")
}

/// The word of each path.
type Tree = BTreeMap<String, u8>;

fn assert_shows(view: &View, tree: &Tree) {
    let read = |(file, slot): (&File, Slot)| (file.path.to_string(), view.bytes(slot).unwrap());
    let expected = tree.iter().map(|(path, &word)| (path.clone(), text(word).into_bytes()));
    assert_eq!(Vec::from_iter(view.files().iter().zip(0..).map(read)), Vec::from_iter(expected));
    for word in 0..WORDS {
        let holders = tree.iter().filter(|file| *file.1 == word).map(|file| file.0.clone());
        assert_eq!(paths_with(view, Field::Defs, &format!("w{word}")), Vec::from_iter(holders));
    }
    assert!(view.outlines(&Vec::from_iter(0..tree.len() as Slot)).unwrap().iter().all(|o| o.symbols.len() == 1));
}

fn play(steps: Vec<Step>) {
    let mut directory = TempDir::new().unwrap();
    let mut store = Store::open(&directory).unwrap();
    publish(&store, "p0", &[]);
    let (mut tree, mut pins) = (Tree::new(), BTreeMap::<String, (Tree, PinnedList)>::new());
    for step in steps {
        match step {
            Step::Edit { project, file, word } => {
                let (prefix, path) = (format!("/p{project}/"), format!("/p{project}/{file}.c"));
                match word {
                    Some(word) => tree.insert(path, word),
                    None => tree.remove(&path),
                };
                let texts = tree.iter().filter_map(|(path, &word)| Some((path.strip_prefix(&prefix)?, text(word))));
                let texts: Vec<_> = texts.collect();
                let files: Vec<_> = texts.iter().map(|(path, text)| (*path, text.as_str())).collect();
                publish(&store, &format!("p{project}"), &files);
            }
            Step::Pin => {
                let view = store.live().unwrap();
                pins.insert(pin(&store, &view, &list_of(&view)), (tree.clone(), list_of(&view)));
            }
            Step::Forget(_) if pins.is_empty() => {}
            Step::Forget(index) => {
                let id = pins.keys().nth(index.index(pins.len())).unwrap().clone();
                store.forget_pins(&[&id]).unwrap();
                pins.remove(&id);
            }
            Step::Collect => _ = collect(&store),
            Step::Interrupt(word) => {
                let mut writer = store.writer().unwrap();
                add_files(&mut writer, "p0", &[("0.c", &text(word))]);
                writer.commit().unwrap();
            }
            Step::Restart => store = Store::open(&directory).unwrap(),
            Step::LoseDerivedData => {
                std::fs::remove_dir_all(directory.path().join("derived")).unwrap();
                store = Store::open(&directory).unwrap();
                let mut writer = store.writer().unwrap();
                for (_, document) in writer.stale_documents().unwrap().concat() {
                    writer.add(writer.preparer().restore(document).unwrap()).unwrap();
                }
                writer.finish().unwrap();
            }
            Step::MoveToBackup => {
                let copy = TempDir::new().unwrap();
                store.back_up(copy.path()).unwrap();
                (store, directory) = (Store::open(&copy).unwrap(), copy);
            }
        }
        assert_shows(&store.live().unwrap(), &tree);
        for (id, (tree, list)) in &pins {
            assert_shows(&pinned_view(&store, id), tree);
            assert_eq!(store.pinned_list(id).unwrap().as_ref(), Some(list));
        }
    }
    assert_sound(&store);

    store.forget_pins(&Vec::from_iter(pins.keys().map(String::as_str))).unwrap();
    publish(&store, "last", &[]);
    collect(&store);
    let distinct: std::collections::BTreeSet<_> = tree.values().collect();
    assert_eq!(store.check().unwrap().blobs, distinct.len() as u64, "only what is live remains");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn every_pin_is_unchanged(steps in prop::collection::vec(step(), 25..40)) {
        play(steps);
    }
}
