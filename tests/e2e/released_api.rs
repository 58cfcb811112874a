//! A program that was written against the first release's crates still compiles and gets its answers.

use std::sync::Arc;

use refscope_search::{
    Answer, Budget, Certainty, Entity, Group, Options, Query, References, Request, Resolver, Search, SearchError,
};
use refscope_server::{InvalidSetting, Policy, ProjectGroup, ProjectLinks, Rule, Settings, SignIn, Site};
use refscope_store::Store;

use crate::harness::Sandbox;

#[test]
fn moved_items_work_under_their_old_paths() {
    let sandbox =
        Sandbox::with(&[("demo/a.cpp", "struct Box { int size(); };\nint f(Box box) { return box.size(); }\n")]);
    sandbox.index(&["demo", "--data", "data"]);
    let store = Arc::new(Store::open(sandbox.path("data")).unwrap());
    let (view, resolver) = (store.live().unwrap(), Resolver::default());

    let entities: Result<Vec<Entity>, SearchError> = resolver.entities_named(&view, 0, "Box::size", &Budget::default());
    let references: refscope_store::Result<Arc<References>> =
        resolver.references(&view, &entities.unwrap(), &Budget::default());
    let call = references.unwrap().rows.iter().find(|row| row.group == Group::Calls).unwrap().place;
    let answer: Answer = resolver.answer(&view, call.slot, call.position).unwrap().unwrap();
    assert_eq!(answer.certainty, Certainty::Exact);

    let site = Site::new(store, Settings::default(), Arc::default()).unwrap();
    let (mut policy, mut sign_in) = (Policy::default(), SignIn::default());
    let rule: Result<Rule, InvalidSetting> = "user:ann".parse();
    sign_in.admins.push(rule.unwrap());
    (policy.sign_in, policy.groups) = (Some(sign_in), vec![ProjectGroup::new("all", Vec::new(), Some(".*")).unwrap()]);
    site.set_policy(policy);
    site.set_links([("demo".to_owned(), ProjectLinks::default())]);
    let query = Query::parse(&Request { refs: "Box::size".into(), ..Request::default() }).unwrap();
    let options = Options { sources: Some(site.search_sources(&view)), ..Options::default() };
    assert_eq!(Search::new(view, &[0].into(), &query, options).unwrap().total().files, 1);
}
