//! The limits of `docs/limits.md` that a request can reach: it is answered at the limit, and refused far above it.

use crate::harness::Sandbox;

#[test]
fn a_request_is_answered_at_each_limit_and_refused_far_above_it() {
    type Address = fn(usize) -> String;
    let limits: [(usize, Address); 10] = [
        (4096, |size| format!("/search?code={}", "a".repeat(size))),
        (32, |depth| format!("/search?full={}a{}", "(".repeat(depth), ")".repeat(depth))),
        (64, |count| format!("/search?full={}", (0..count).map(|n| format!("a{n}*+")).collect::<String>())),
        (128, |size| format!("/search?full={}~", "a".repeat(size))),
        (10_000, |moves| format!("/search?full=%22a+b%22~{moves}")),
        (10_000, |files| format!("/search?full=int&xrd=1&n={files}")),
        (20, |lines| format!("/search?full=int&xrd=1&context={lines}")),
        (500, |lines| format!("/api/v2/context?path=/demo/a.c&from=1&to={lines}")),
        (10_000, |rows| format!("/references?path=/demo&name=first&n={rows}")),
        (20, |paths| format!("/rss/demo/a.c?{}", "also=/demo/a.c&".repeat(paths - 1))),
    ];
    let sandbox = Sandbox::with(&[("demo/a.c", &format!("int first;{}", "\n".repeat(3000)))]);
    sandbox.commit("demo", "Begin");
    let server = sandbox.serve(&["demo"]);
    for (limit, address) in limits {
        assert_eq!(server.get(&address(limit)).status, 200, "{}", address(2));
        assert_eq!(server.get(&address(limit * 5)).status, 400, "{}", address(2));
    }
}
