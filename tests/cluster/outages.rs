//! Kills a worker, a web node and each service in turn, under load. No other test may use the services meanwhile.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::*;
use crate::harness::assert_contains;

const FILES: usize = 20;
const SEARCH: &str = "/api/v1/search?full=release&maxresults=100";
const STILL: &str = "/raw/still/a.c";
const NAMES: [&str; 3] = ["PostgreSQL", "OpenSearch", "object store"];

/// Brings a service back even if the test fails.
struct Outage(&'static str);

fn control(action: &str, service: &str) -> bool {
    let program = std::env::var("REFSCOPE_TEST_SERVICES").unwrap();
    std::process::Command::new(program).args([action, service]).status().unwrap().success()
}

impl Outage {
    fn of(service: &'static str) -> Self {
        assert!(control("kill", service));
        Self(service)
    }
}

impl Drop for Outage {
    fn drop(&mut self) {
        assert!(control("start", self.0) || std::thread::panicking());
    }
}

struct StopOnExit<'a>(&'a AtomicBool);

impl Drop for StopOnExit<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn publish(sandbox: &Sandbox, release: usize) {
    (0..FILES).for_each(|file| sandbox.write(format!("origin/f{file}.txt"), format!("release {release} of {file}\n")));
    sandbox.commit("origin", "Release");
}

/// The release that a search shows, unless it is refused. Any answer must be whole, and of one release.
#[track_caller]
fn release_on(node: &Server) -> Option<usize> {
    let reply = node.get(SEARCH);
    if reply.status == 503 {
        assert!(NAMES.iter().any(|name| reply.text().contains(name)), "{}", reply.text());
        return None;
    }
    assert_eq!(reply.status, 200, "{}", reply.text());
    let answer: Value = serde_json::from_slice(&reply.bytes).unwrap();
    let release_in = |hits: &Value| hits[0]["line"].as_str()?.split(' ').nth(1)?.parse().ok();
    let releases = Vec::from_iter(answer["results"].as_object().unwrap().values().filter_map(release_in));
    assert_eq!(releases, vec![releases.first().copied().unwrap_or(0); FILES], "{answer}");
    Some(releases[0])
}

#[track_caller]
fn assert_refused(node: &Server, route: &str, service: &str) {
    let reply = node.get(route);
    assert_eq!(reply.status, 503, "{route}: {}", reply.text());
    assert_contains(&reply.text(), service);
}

#[test]
#[ignore = "it kills the services"]
fn nothing_wrong_shows_and_all_recovers() {
    // A search of only a project or two does not ask OpenSearch.
    let config = format!("sources = ['root']\n{MIRROR}update_every = '1s'\n");
    let files = [("refscope.toml", &*config), ("root/still/a.c", "int still;\n"), ("root/third/b.c", "int third;\n")];
    let sandbox = Sandbox::in_cluster("", &files);
    publish(&sandbox, 0);
    let mut workers = vec![sandbox.worker(CONFIG)];
    workers[0].wait_until_idle();
    workers.push(sandbox.worker(CONFIG));
    let node = sandbox.node(CONFIG);
    node.wait_until_ready();
    let (link, pushed, has_ended) =
        (pin(&node, &[], "/search?full=release"), AtomicUsize::new(0), AtomicBool::new(false));
    let recover = |node: &Server| {
        let wanted = pushed.load(Ordering::Relaxed) + 1;
        eventually("a later push shows", || release_on(node) >= Some(wanted));
    };
    std::thread::scope(|scope| {
        let _stop = StopOnExit(&has_ended);
        let repeat = |pause, step: &mut dyn FnMut()| {
            while !has_ended.load(Ordering::Relaxed) {
                step();
                std::thread::sleep(std::time::Duration::from_millis(pause));
            }
        };
        let (sandbox, node, pushed) = (&sandbox, &node, &pushed);
        scope.spawn(move || repeat(500, &mut || publish(sandbox, pushed.fetch_add(1, Ordering::Relaxed) + 1)));
        scope.spawn(move || {
            let mut latest = 0;
            repeat(30, &mut || {
                let release = release_on(node).unwrap_or(latest);
                assert!(std::mem::replace(&mut latest, release) <= release, "the index went back");
                let page = node.get(STILL);
                assert!(page.status == 503 || page.text() == "int still;\n", "{}", page.text());
            });
        });

        recover(node);
        let doomed = sandbox.node(CONFIG);
        let own_link = pin(&doomed, &[], "/search?full=still");
        drop(doomed);
        assert_contains(&node.page(&own_link), "a.c");
        workers.remove(0).signal("KILL");
        recover(node);

        let outage = Outage::of("opensearch");
        let late = sandbox.node(CONFIG);
        assert_refused(&late, "/api/v1/search?full=unheard", "OpenSearch");
        assert_refused(&late, "/readyz", "OpenSearch");
        for route in ["/", "/xref/still/a.c", "/status", "/readyz"] {
            node.page(route);
        }
        workers[0].wait_for_log("waiting: OpenSearch");
        drop(outage);
        recover(&late);

        let outage = Outage::of("objects");
        let late = sandbox.node(CONFIG);
        assert_refused(&late, STILL, "object store");
        for route in ["/", "/xref/still/a.c", "/status"] {
            node.page(route);
        }
        drop(outage);
        recover(&late);

        let outage = Outage::of("postgres");
        let (late, late_worker) = (sandbox.node(CONFIG), sandbox.worker(CONFIG));
        for route in ["/", STILL, SEARCH, "/status", "/readyz", &link] {
            [node, &late].iter().for_each(|node| assert_refused(node, route, "PostgreSQL"));
        }
        node.page("/healthz");
        late_worker.wait_for_log("waiting: PostgreSQL");
        workers.push(late_worker);
        drop(outage);
        recover(&late);
        recover(node);
    });
    assert!(workers.iter_mut().all(|worker| worker.end().is_none()));
    assert_contains(&node.page(&link), "f19.txt");
    eventually("no failure is left", || !node.page("/").contains("out of date"));
    drop(workers);
    sandbox.run(&["check"]).success();
}

#[test]
#[ignore = "it kills the services"]
fn a_node_that_starts_without_the_key_to_its_sessions_lets_nobody_in() {
    let sign_in = "public_url = 'http://localhost'\n[auth.oidc]\nissuer = 'http://localhost'\nclient_id = 'refscope'\n";
    let sandbox = with_origin(&format!("{sign_in}{MIRROR}"));
    sandbox.index(CONFIG);
    let token = sandbox.run(&["token", "create", "ci"]).success();
    let outage = Outage::of("postgres");
    let node = sandbox.node(CONFIG);
    assert_refused(&node, "/api/v1/projects", "PostgreSQL");
    drop(outage);
    eventually("it is back", || node.get("/api/v1/projects").status != 503);
    assert_eq!(
        [node.get("/api/v1/projects").status, get_with(&node, token.trim(), "/api/v1/projects").status],
        [401, 200]
    );
}
