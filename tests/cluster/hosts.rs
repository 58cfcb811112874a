//! One worker at a time follows a code host. What it does there is tested in `tests/e2e/hosts`, on both back ends.

use super::*;
use crate::stand_in::{Repository, StandIn, TOKEN};

#[test]
fn one_worker_follows_a_host_and_another_takes_over() {
    let sandbox = Sandbox::in_cluster("", &[("token", TOKEN), ("secret", "s3cret")]);
    let host = StandIn::start(sandbox.path("checkouts"));
    let config = format!(
        "[auth.proxy]\nuser_header = 'X-User'\ntrusted = ['127.0.0.1']\n[[forge]]\nkind = 'github'\nurl = '{}'\n\
         organisations = ['acme']\ntoken = {{ file = 'token' }}\nwebhook_secret = {{ file = 'secret' }}\n",
        host.url
    );
    sandbox.write("refscope.toml", config);
    let push = |name: &str| {
        sandbox.write("checkouts/1/a.c", format!("int {name};\n"));
        sandbox.commit("checkouts/1", name);
        sandbox.git("checkouts/1", &["update-server-info"]);
    };
    push("first");
    let (path, readers) = ("acme/demo".to_owned(), vec![json!({ "login": "ann" })]);
    host.state().repositories.push(Repository { id: 1, path, visibility: "private", readers, ..Repository::default() });
    let leader = sandbox.worker(CONFIG);
    leader.wait_until_idle();
    host.state().requests.clear();
    let other = sandbox.worker(CONFIG);
    other.wait_until_idle();
    assert_eq!(host.state().requests, []);

    // A web node needs no token.
    sandbox.remove("token");
    let nodes = [sandbox.node(CONFIG), sandbox.node(CONFIG)];
    let read = |user| nodes[1].send("GET", "/raw/demo/a.c", &[("X-User", user)], "");
    let hook = |payload: Value| {
        assert_eq!(
            nodes[0].send("POST", "/hooks/github", &[("X-Gitlab-Token", "s3cret")], &payload.to_string()).status,
            202
        );
    };
    assert_eq!(["ann", "bo"].map(|user| read(user).status), [200, 404]);
    push("second");
    hook(json!({ "ref": "refs/heads/main", "repository": { "id": 1, "full_name": "acme/demo" } }));
    eventually("the push is indexed", || read("ann").text().contains("second"));
    assert_eq!(host.state().count("/api/"), 1);

    leader.signal("KILL");
    host.state().repository("acme/demo").readers = vec![json!({ "login": "bo" })];
    push("third");
    hook(json!({ "ref": "refs/heads/main", "repository": { "id": 1, "full_name": "acme/demo" } }));
    eventually("the other worker has taken over", || read("bo").text().contains("third"));
    assert_eq!(read("ann").status, 404);
}
