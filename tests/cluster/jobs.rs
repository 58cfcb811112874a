//! The rules of the queue, through the store's own calls.

use std::time::Duration;

use refscope_store::{ClusterSettings, Error, JobFilter, JobOutcome, Lease, NewSnapshot, Store};

use crate::harness::Sandbox;

const SETTINGS: &str = "in force";

fn queue_of(projects: &[&str]) -> (Sandbox, Store) {
    let sandbox = Sandbox::in_cluster("", &[]);
    let key = |name| sandbox.cluster_key(name);
    assert!(std::env::var_os("AWS_ACCESS_KEY_ID").is_some() && std::env::var_os("AWS_SECRET_ACCESS_KEY").is_some());
    let mut settings = ClusterSettings::new(&key("postgres"), &key("opensearch"), &key("objects"));
    (settings.name, settings.objects_endpoint) = (key("name"), Some(key("objects_endpoint")));
    let store = Store::in_cluster(sandbox.path("cache"), &settings).unwrap();
    store.jobs().announce(SETTINGS, false).unwrap();
    plan(&store, projects, "");
    (sandbox, store)
}

fn plan(store: &Store, projects: &[&str], settings: &str) {
    store.jobs().plan(&Vec::from_iter(projects.iter().map(|name| (*name, settings.to_owned()))), &[]).unwrap();
}

/// As a worker takes them.
fn take(store: &Store) -> Option<Lease> {
    let among = |is_urgent| store.jobs().take(SETTINGS, is_urgent, &[], &["/upkeep".to_owned()]).unwrap();
    among(true).or_else(|| among(false))
}

#[test]
fn each_job_goes_to_one_of_many_takers() {
    let names = Vec::from_iter((0..300).map(|number| format!("p{number:03}")));
    let (_sandbox, store) = queue_of(&Vec::from_iter(names.iter().map(String::as_str)));
    let take_all = || {
        let finish = |lease: &Lease| store.jobs().finish(lease, &JobOutcome::default()).unwrap();
        Vec::from_iter(std::iter::from_fn(|| take(&store)).inspect(finish).map(|lease| lease.project))
    };
    let mut taken =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(take_all)).map(|own| own.join().unwrap())).concat();
    taken.sort();
    assert_eq!(taken, names);
}

#[test]
fn a_push_goes_first_and_requests_during_a_run_bring_one_more() {
    let (_sandbox, store) = queue_of(&["a", "b", "c"]);
    let jobs = store.jobs();
    assert_eq!(["c", "none"].map(|name| jobs.request(name).unwrap()), [true, false]);
    let first = take(&store).unwrap();
    assert_eq!(first.project, "c");
    assert!(jobs.request("c").unwrap() && jobs.request("c").unwrap());
    assert_eq!(std::iter::from_fn(|| take(&store)).filter(|lease| lease.project != "c").count(), 2);
    jobs.finish(&first, &JobOutcome::default()).unwrap();
    let second = take(&store).unwrap();
    assert!(second.project == "c" && second.number > first.number);
    jobs.finish(&second, &JobOutcome::default()).unwrap();
    assert!(take(&store).is_none());
}

#[test]
fn a_lost_lease_can_neither_publish_nor_finish() {
    let (_sandbox, store) = queue_of(&["a"]);
    let (jobs, old) = (store.jobs(), take(&store).unwrap());
    let mut writer = store.for_job("a", old.number).writer().unwrap();
    jobs.give_back(&old, Duration::ZERO, true).unwrap();
    let new = take(&store).unwrap();
    let snapshot = NewSnapshot { project: "a".to_owned(), ..NewSnapshot::default() };
    assert!(matches!(writer.publish(vec![snapshot], &[]), Err(Error::LeaseLost)));
    jobs.finish(&old, &JobOutcome::default()).unwrap();
    assert_eq!([&old, &new].map(|lease| jobs.renew(lease, "").unwrap()), [false, true]);
    assert_eq!((new.attempts, store.live().unwrap().snapshots().len()), (2, 0));

    // Removing its project takes a lease away too.
    store.writer().unwrap().remove_project("a").unwrap();
    assert!(!jobs.renew(&new, "").unwrap());
}

#[test]
fn only_what_is_new_or_changed_becomes_due() {
    let (_sandbox, store) = queue_of(&["a", "b"]);
    let (jobs, mut failed) = (store.jobs(), JobOutcome::default());
    (failed.error, failed.next) = (Some("down".to_owned()), Some(Duration::MAX));
    let run_all = || {
        let leases = std::iter::from_fn(|| take(&store)).inspect(|lease| jobs.finish(lease, &failed).unwrap());
        Vec::from_iter(leases.map(|lease| (lease.project, lease.failures)))
    };
    assert_eq!(run_all().len(), 2);
    plan(&store, &["b", "it's {c}?"], "");
    assert_eq!(run_all(), [("it's {c}?".to_owned(), 0)]);
    plan(&store, &["b"], "other");
    assert_eq!(run_all(), [("b".to_owned(), 1)]);
    assert_eq!(jobs.names(JobFilter::Failing).unwrap(), ["b"]);

    jobs.request_all().unwrap();
    jobs.announce("later", false).unwrap();
    assert!(take(&store).is_none() && jobs.take_site(SETTINGS).unwrap().is_none());
    assert!(jobs.take_site("later").unwrap().is_some());
}
