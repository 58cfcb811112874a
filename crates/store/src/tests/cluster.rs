//! Holds a cluster to a data directory. Run these under `tests/cluster/with-services`, with `--ignored`.

use std::time::Duration;

use super::keeping::{assert_sound, collect, list_of, pin, pinned_view};
use super::*;

const WORDS: u8 = 6;

/// A new cluster in the test services.
fn settings() -> ClusterSettings {
    let table =
        std::fs::read_to_string(std::env::var("REFSCOPE_TEST_CLUSTER").expect("the services are running")).unwrap();
    let value = |key: &str| {
        table.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = \"")?.strip_suffix('"')).unwrap()
    };
    ClusterSettings {
        name: format!("store_{}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos()),
        objects_endpoint: Some(value("objects_endpoint").to_owned()),
        grace: Duration::ZERO,
        ..ClusterSettings::new(value("postgres"), value("opensearch"), value("objects"))
    }
}

fn node(settings: &ClusterSettings) -> (TempDir, Store) {
    let directory = TempDir::new().unwrap();
    let store = Store::in_cluster(&directory, settings).unwrap();
    (directory, store)
}

/// Takes a project's job from whoever has it.
fn job(store: &Store, project: &str) -> Store {
    let take = "INSERT INTO job (project, lease) VALUES (?, nextval('lease_number'))
                ON CONFLICT (project) DO UPDATE SET lease = excluded.lease RETURNING lease";
    let lease =
        store.record.write(async |connection| sql::query_scalar(take).bind(project).fetch_one(connection).await);
    store.for_job(project, lease.unwrap())
}

fn end_jobs(store: &Store) {
    store.record.write(async |connection| connection.run_script("DELETE FROM job").await).unwrap();
}

/// All that a reader can learn of a view.
fn shown(view: &View) -> String {
    let all = roaring::RoaringBitmap::from_iter(0..view.file_count() as Slot);
    let file =
        |slot| (view.file(slot).path.clone(), view.bytes(slot).unwrap(), view.outline(slot).unwrap().symbols.len());
    let word = |word| {
        let name = format!("w{word}");
        let batches = view.candidates(&all, || Condition::Term(Field::Defs, name.clone()), true).unwrap();
        let frames = view.frames_containing(format!("int {name}").as_bytes()).unwrap();
        assert!(view.slots_of(&frames).iter().all(|slot| batches.iter().any(|batch| batch.files.contains(slot))));
        (paths_with(view, Field::Defs, &name), view.slots_of(&frames))
    };
    let totals = Vec::from_iter(view.snapshots().iter().map(|own| view.totals(own.slots.clone())));
    format!(
        "{} {totals:?} {:?} {:?}",
        view.id(),
        Vec::from_iter(all.iter().map(file)),
        Vec::from_iter((0..WORDS).map(word))
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    #[ignore = "needs a cluster's services"]
    fn a_cluster_shows_what_a_directory_does(steps in prop::collection::vec((0..4u8, prop::collection::vec(0..WORDS, 0..4), 0..6u8), 24)) {
        let (settings, directory) = (settings(), TempDir::new().unwrap());
        let ((_first, worker), (_second, reader), alone) = (node(&settings), node(&settings), Store::open(&directory).unwrap());
        let mut pins = Vec::new();
        for (project, words, then) in steps {
            let texts = Vec::from_iter(words.iter().enumerate().map(|(index, word)| (format!("{index}.c"), format!("int w{word};\n"))));
            let (project, files) = (format!("p{project}"), Vec::from_iter(texts.iter().map(|own| (&*own.0, &*own.1))));
            prop_assert_eq!(publish(&job(&worker, &project), &project, &files), publish(&alone, &project, &files));
            match then {
                0 => {
                    let view = reader.live().unwrap();
                    pins.push((pin(&reader, &view, &list_of(&view)), shown(&view)));
                }
                1 => {
 end_jobs(&worker);
 collect(&worker);
}
                _ => {}
            }
            // Equal files keep the time of their first version, which is the same in both.
            prop_assert_eq!(shown(&reader.live().unwrap()), shown(&alone.live().unwrap()));
        }
        let (_third, fresh) = node(&settings);
        for (id, before) in pins {
            prop_assert_eq!(shown(&pinned_view(&fresh, &id)), before);
        }
        assert_sound(&fresh);
    }
}

#[test]
#[ignore = "needs a cluster's services"]
fn many_pushes_leave_few_packs() {
    let (_directory, store) = node(&settings());
    let worker = job(&store, "p");
    for push in 0..20 {
        publish(&worker, "p", &[("kept.c", "int w0;\n"), ("edited.c", &format!("int w1 = {push};\n"))]);
        worker.writer().unwrap().collect().unwrap();
    }
    let packs = || store.record.look_up::<(i64,)>("SELECT count(*) FROM pack WHERE retired IS NULL", &[]).unwrap()[0].0;
    assert!(packs() <= 9, "{} packs", packs());
    let before = shown(&store.live().unwrap());
    assert_eq!(collect(&store).1, 0, "its job is still running");
    end_jobs(&store);
    assert_eq!(collect(&store).1, 19);
    assert_eq!(shown(&store.live().unwrap()), before);
    assert_sound(&store);
}

#[test]
#[ignore = "needs a cluster's services"]
fn a_worker_that_has_lost_its_job_publishes_nothing() {
    let (_directory, store) = node(&settings());
    let mut late = job(&store, "p").writer().unwrap();
    let snapshot = add_files(&mut late, "p", &[("a.c", "int w0;\n")]);
    publish(&job(&store, "p"), "p", &[("a.c", "int w1;\n")]);
    assert!(matches!(late.publish(vec![snapshot], &[]), Err(Error::LeaseLost)));
    assert_eq!(store.live().unwrap().bytes(0).unwrap(), b"int w1;\n");
}

#[test]
#[ignore = "needs a cluster's services"]
fn a_purge_takes_every_copy_out_of_packs_and_caches() {
    let (settings, secret) = (settings(), "int sesame;\n");
    let ((_first, worker), (cache, reader)) = (node(&settings), node(&settings));
    for project in ["p", "q"] {
        publish(&job(&worker, project), project, &[("key.c", secret), ("ok.c", "int w0;\n")]);
    }
    let (cached, packed) = (
        || super::keeping::holds(cache.path(), &codec::compress(secret.as_bytes()).unwrap()),
        |store: &Store| store.cluster.as_ref().unwrap().objects.list("packs").unwrap(),
    );
    shown(&reader.live().unwrap());
    assert!(cached());
    let before = packed(&worker);
    assert_eq!(Vec::from_iter(worker.writer().unwrap().purge("p", "key.c").unwrap().paths), ["/p/key.c", "/q/key.c"]);
    let view = reader.live().unwrap();
    shown(&view);
    assert!(view.file(2).is_purged() && paths_with(&view, Field::Defs, "sesame").is_empty() && !cached());
    assert!(packed(&worker).iter().all(|object| !before.contains(object)));
    assert!(
        job(&worker, "p").writer().unwrap().preparer().prepare(secret.as_bytes(), |_| Language::C).unwrap().is_purged()
    );
    assert_sound(&reader);
}

#[test]
#[ignore = "needs a cluster's services"]
fn a_directory_moves_in_with_its_pins_and_goes_on() {
    let (_source, alone) = store_of(&[("a.c", "int w0;\n"), ("logo", "\0\u{1}"), ("empty", "")]);
    let old = alone.live().unwrap();
    let id = pin(&alone, &old, &list_of(&old));
    ["p", "q", "r"].iter().for_each(|project| _ = publish(&alone, project, &[("a.c", "int w1;\n")]));
    alone.writer().unwrap().rename_project("q", "s").unwrap();
    let (_directory, store) = node(&settings());
    (0..2).for_each(|_| store.import(&alone, &mut |_, _| {}).unwrap());
    assert_eq!(shown(&pinned_view(&store, &id)), shown(&old));
    for store in [&job(&store, "s"), &alone] {
        publish(store, "s", &[("a.c", "int w1;\n"), ("b.c", "int w2;\n")]);
    }
    for store in [&store, &alone] {
        store.writer().unwrap().rename_project("r", "t").unwrap();
    }
    assert_eq!(shown(&store.live().unwrap()), shown(&alone.live().unwrap()));
    assert_sound(&store);
}

#[test]
#[ignore = "needs a cluster's services"]
fn a_purge_takes_collected_versions_and_outruns_no_job() {
    let ((cache, store), [old, new]) = (node(&settings()), ["int first_key;\n", "int second_key;\n"]);
    let others = Vec::from_iter((0..WORDS).map(|word| (format!("{word}.c"), format!("int w{word};\n"))));
    let with_key = |key| Vec::from_iter(others.iter().map(|own| (&*own.0, &*own.1)).chain([("key.c", key)]));
    [old, new].iter().for_each(|key| _ = publish(&job(&store, "p"), "p", &with_key(key)));
    end_jobs(&store);
    assert_eq!(collect(&store), (1, 0), "so little waste leaves the pack as it is");

    let mut running = job(&store, "p").writer().unwrap();
    let snapshot = add_files(&mut running, "p", &[("moved.c", new)]);
    store.record.write(async |connection| write::hide(connection, "p", "key.c").await).unwrap();
    assert!(matches!(running.publish(vec![snapshot], &[]), Err(Error::NeedsRebuild)));
    collect(&store);
    shown(&store.live().unwrap());
    assert!(
        [old, new].iter().all(|key| !super::keeping::holds(cache.path(), &codec::compress(key.as_bytes()).unwrap()))
    );
    assert_sound(&store);
}

#[test]
#[ignore = "needs a cluster's services"]
fn a_project_keeps_its_packs_under_a_name_that_had_a_row() {
    let (_directory, store) = node(&settings());
    drop(job(&store, "new").writer().unwrap());
    publish(&job(&store, "old"), "old", &[("a.c", "int w0;\n")]);
    store.writer().unwrap().rename_project("old", "new").unwrap();
    assert_eq!(paths_with(&store.live().unwrap(), Field::Defs, "w0"), ["/new/a.c"]);
}
