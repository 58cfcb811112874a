use std::net::TcpListener;

use super::*;

fn commit(sandbox: &Sandbox, message: &str) {
    run(sandbox, "demo", &["svn", "add", "--force", "."]);
    run(sandbox, "demo", &["svn", "commit", "--username=tester", "-m", message]);
}

/// A checkout of `trunk`, which another directory's commits come between. Returns the repository's URL too.
fn checkout() -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[]);
    let url = format!("file://{}", sandbox.path("repository").display());
    run(&sandbox, "", &["svnadmin", "create", "repository"]);
    run(&sandbox, "", &["svn", "mkdir", "-m", "Lay out", &format!("{url}/trunk")]);
    run(&sandbox, "", &["svn", "checkout", &format!("{url}/trunk"), "demo"]);
    make_history(&sandbox, "svn", |message| {
        commit(&sandbox, message);
        // The last commit leaves the checkout at mixed revisions.
        (!message.starts_with("Modernise")).then(|| run(&sandbox, "demo", &["svn", "update"]));
    });
    run(&sandbox, "", &["svn", "mkdir", "-m", "Private matters", &format!("{url}/other")]);
    (sandbox, url)
}

/// Points the checkout elsewhere, which `svn relocate` would do only if that server answered.
fn relocate(sandbox: &Sandbox, url: &str) {
    let checkout = rusqlite::Connection::open(sandbox.path("demo/.svn/wc.db")).unwrap();
    checkout.execute("UPDATE repository SET root = ?", [url]).unwrap();
}

#[test]
fn a_checkout_has_its_history_and_pages_leave_out_the_rest() {
    let (sandbox, _) = checkout();
    let server = sandbox.serve(&["demo", "--exclude", "keys/"]);
    assert_eq!(check_history(&sandbox, &server, "/demo"), ["2", "3", "4"]);
    let page = server.page("/history/demo/lib/a.c?lines=1-2");
    assert!(page.contains("Subversion cannot follow lines") && !page.contains("name=\"changed\""), "{page}");
    refused(&server, "/api/v2/history?path=/demo/&changed=x", 400, "Subversion cannot search");
    let page = server.page("/commit/demo/?r=r5");
    assert!(page.contains("Modernise") && !page.contains("Private") && !page.contains("First tag"), "{page}");
    assert_eq!(server.json("/api/v1/history?path=/demo")["entries"][0]["author"], "tester");
    assert_eq!(server.json("/api/v1/projects/demo/repositories/type"), json!(["Subversion"]));
}

#[test]
fn history_goes_back_through_a_branch_and_past_one_part_of_the_log() {
    let (sandbox, url) = checkout();
    sandbox.index(&["demo"]);
    run(&sandbox, "", &["svn", "copy", "-m", "Branch", &format!("{url}/trunk@4"), &format!("{url}/other/a b")]);
    run(&sandbox, "demo", &["svn", "switch", &format!("{url}/other/a b")]);
    for number in 0..31 {
        sandbox.write("demo/lib/a.c", format!("{FIRST}// {number}\r// lone\n"));
        commit(&sandbox, "Count");
    }
    let server = sandbox.serve(&["demo", "demo/lib"]);
    assert_eq!(log(&server, "/demo/lib/a.c")[30..], ["Count", "Branch", "Modernise", "Move", "Add"]);
    assert_eq!(log(&server, "/lib/a.c")[30..], ["Count", "Branch", "Modernise", "Move", "Add"]);
    assert_eq!(server.page("/raw/demo/src/a.c?r=2"), FIRST);
    assert_eq!(column(&server.json("/api/v1/annotation?path=/demo/lib/a.c"), "revision")[5..], ["2", "37", "7"]);
    assert_contains(&server.page("/commit/demo/?r=6"), "0 files changed");
    assert_eq!(column(&server.json("/api/v2/compare?path=/demo&r1=4&r2=37")["files"], "path"), ["/demo/lib/a.c"]);
    assert_eq!(server.files("hist=modernise&projects=demo"), ["/demo/keys/k.txt", "/demo/lib/a.c"]);
}

#[test]
fn a_server_that_is_gone_or_silent_is_named_and_no_tunnel_starts() {
    let (sandbox, _) = checkout();
    sandbox.index(&["demo"]);
    let program = tripwire(&sandbox, "tripwire");
    sandbox.write(".subversion/config", format!("[tunnels]\nssh = {program}\ntrap = {program}\n"));
    let server = sandbox.serve(&[]);
    sandbox.remove("repository");
    refused(&server, "/history/demo/", 503, "has no repository at the checkout");
    assert_eq!(server.files("hist=für"), ["/demo/keys/k.txt", "/demo/lib/a.c"]);
    assert_contains(&sandbox.index(&["demo", "--data", "fresh"]), "its commit messages are not indexed");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    relocate(&sandbox, &format!("svn://{address}"));
    refused(&server, "/history/demo/", 503, "did not answer in 20 seconds");
    for scheme in ["svn+ssh", "svn+trap"] {
        relocate(&sandbox, &format!("{scheme}://{address}"));
        refused(&server, "/history/demo/", 503, "lies behind a tunnel");
    }
    assert!(!sandbox.path("mark").exists());
}

/// An `svnserve` that ends with the test.
struct Daemon(std::process::Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_real_server_is_asked_and_its_refusal_is_named() {
    let (sandbox, _) = checkout();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = sandbox.program("svnserve");
    command.args(["--daemon", "--foreground", "--root=repository", "--listen-host=127.0.0.1"]);
    let daemon = Daemon(command.arg(format!("--listen-port={}", address.port())).spawn().unwrap());
    harness::eventually("svnserve listens", || std::net::TcpStream::connect(address).is_ok());
    run(&sandbox, "demo", &["svn", "relocate", &format!("svn://{address}/trunk")]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(log(&server, "/demo/"), ["Modernise", "Move", "Add", "Lay"]);

    sandbox.write("repository/conf/svnserve.conf", "[general]\nanon-access = none\npassword-db = passwd\n");
    sandbox.write("repository/conf/passwd", "[users]\nreader = word\n");
    refused(&server, "/history/demo/", 503, "refused access; save credentials");
    drop(daemon);
    refused(&server, "/history/demo/", 503, "cannot be reached");
}
