use super::*;

fn save(store: &Store, host_id: i64, project: &str) -> Option<Hosted> {
    let (host, project) = ("https://git.example".to_owned(), project.to_owned());
    let new = Hosted { host, host_id, project, allow: Some(Vec::new()), admits_readers: true, ..Hosted::default() };
    store.save_hosted(std::slice::from_ref(&new)).unwrap();
    store.hosted_at(&new.host, host_id).unwrap()
}

fn publish_from(store: &Store, project: &str, source: std::path::PathBuf) -> bool {
    let mut writer = store.writer().unwrap();
    let snapshot = NewSnapshot { source: Some(source), ..add_files(&mut writer, project, &[("a.c", "int a;\n")]) };
    writer.publish(vec![snapshot], &[]).unwrap()
}

#[test]
fn a_hosted_mirror_is_published_only_under_its_own_rules() {
    let (_directory, store) = store_of(&[("a.c", "int other;\n")]);
    let own = save(&store, 7, "vault").unwrap();
    let mirror = || store.hosted_mirror(own.id);
    assert_eq!(save(&store, 8, "vault"), None);
    store.set_allow_lists(&[("vault".to_owned(), None)].into()).unwrap();
    assert!(!publish_from(&store, "vault", "/srv/vault".into()) && !publish_from(&store, "p", mirror()));
    assert!(publish_from(&store, "vault", mirror()));
    assert!(store.live().unwrap().snapshot("vault", "").unwrap().allow.is_some());

    // As runs that began before a renaming and a removal would.
    store.writer().unwrap().rename_project("vault", "safe").unwrap();
    assert!(!publish_from(&store, "vault", mirror()));
    store.remove_hosted(&[own.id]).unwrap();
    store.save_hosted(std::slice::from_ref(&own)).unwrap();
    assert!(!publish_from(&store, "safe", mirror()));
    assert_eq!((store.live().unwrap().snapshots().len(), store.all_hosted().unwrap()), (1, Vec::new()));
}

#[test]
fn readers_hold_for_another_process_until_their_time() {
    let (directory, store) = store_of(&[("a.c", "int other;\n")]);
    let (other, id) = (Store::open(&directory).unwrap(), save(&store, 7, "vault").unwrap().id);
    let rule = store.allow_list("vault").unwrap().unwrap().concat();
    for (user, until, may_read) in [("ANN", i64::MAX, true), ("bo", i64::MAX, false), ("ann", 1, false)] {
        store.set_readers(&[(id, vec![user.to_owned()], until)]).unwrap();
        assert_eq!(other.readable_by("Ann").unwrap().is_named_by(&rule), may_read);
    }
    assert_eq!(store.record.look_up::<(i64,)>("SELECT count(*) FROM audience_member", &[]).unwrap(), [(1,)]);
}
