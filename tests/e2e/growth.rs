//! A site of many projects, and inputs that once cost far more than their size.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::harness::{Sandbox, Server, assert_contains, eventually};

const SERVE: &[&str] = &["--config", "refscope.toml"];

/// Serves in a process whose heap may not pass 1.5 GB, the stacks of its threads included.
fn serve_capped(sandbox: &Sandbox, arguments: &[&str]) -> Server {
    let mut command = sandbox.program("sh");
    command.args(["-c", "ulimit -d 1500000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_refscope")]);
    let server = Server::start(command.args(["serve", "--listen", "127.0.0.1:0"]).args(arguments));
    server.wait_until_ready();
    server
}

fn found(server: &Server, name: &str) -> Vec<String> {
    server.files(&format!("symbol={name}"))
}

#[test]
fn no_page_lists_every_project_and_the_home_page_filters_and_pages_them() {
    let sandbox = Sandbox::with(&[]);
    (0..120).for_each(|number| sandbox.write(format!("root/part{number:03}/a.c"), "int shared;\n"));
    let server = sandbox.serve(&["--source", "root"]);
    let results = server.page("/search?refs=shared&project=part100&xrd=1");
    assert_contains(&results, "<option value=\"part100\" selected>");
    assert_contains(&results, "Find other projects");
    assert!(!results.contains("part099"));
    assert!(!server.page("/").contains("part048"));
    assert_contains(&server.page("/"), "1 – 48 of 120");
    assert_contains(&server.page("/?section=Projects&start=96"), "<option value=\"part119\">");
    let filtered = server.page("/?find=PART+07&refs=shared");
    assert_eq!(filtered.matches("class=\"name\"").count(), 12);
    assert_contains(&filtered, "<input type=\"hidden\" name=\"refs\" value=\"shared\">");
    assert_contains(&server.page("/?find=nothing"), "No project has such a name.");
}

#[test]
fn a_very_long_directory_is_paged() {
    let sandbox = Sandbox::with(&[]);
    (0..10_002).for_each(|number| sandbox.write(format!("demo/f{number:05}"), ""));
    let server = serve_capped(&sandbox, &["demo"]);
    assert!(!server.page("/xref/demo/").contains("f10000"));
    assert_contains(&server.page("/xref/demo/?start=10000"), "10,001 – 10,002 of 10,002");
    let tree = server.json("/api/v2/tree?path=/demo&start=10000&n=1");
    assert_eq!((tree["total"].as_u64(), tree["entries"][0]["name"].as_str()), (Some(10_002), Some("f10000")));
}

#[test]
fn deep_and_long_scopes_cost_no_more_than_their_size() {
    let deep = format!("namespace {}b {{}}\n", "a::".repeat(20_000));
    let members: String = (0..5000).map(|number| format!("int m{number};\n")).collect();
    let long = format!("struct {} {{\n{members}}};\n", "n".repeat(200_000));
    let sandbox = Sandbox::with(&[("demo/deep.cpp", &deep), ("demo/long.cpp", &long)]);
    let server = serve_capped(&sandbox, &["demo"]);
    assert_contains(&server.page("/xref/demo/deep.cpp"), "nested");
    for route in ["/xref", "/api/v2/outline?path=", "/api/v1/file/defs?path="] {
        for file in ["deep", "long"] {
            let bytes = server.page(&format!("{route}/demo/{file}.cpp")).len();
            assert!(bytes < 32 << 20, "{route} of {file}: {bytes}");
        }
    }
}

#[test]
fn stalled_clients_are_held_to_the_memory_limit_and_streams_arrive_whole() {
    let text = format!("{}\n", "every line of this text matches ".repeat(4)).repeat(110_000);
    let config = "[limits]\nrequest_memory = '200MiB'\n[[project]]\nname = 'demo'\npath = 'demo'\n";
    let sandbox = Sandbox::with(&[("demo/large.txt", &text), ("demo/a.c", "int a;\n"), ("refscope.toml", config)]);
    (0..40).for_each(|number| {
        sandbox.write(format!("demo/part{number}.txt"), format!("{number} {}", &text[..129 * 2000]))
    });
    let server = serve_capped(&sandbox, SERVE);
    assert!(server.page("/raw/demo/large.txt") == text);
    let answer = server.json("/api/v1/search?code=matches&path=-large&maxresults=10000");
    let files = answer["results"].as_object().unwrap();
    assert_eq!((files.len(), answer["resultCount"].as_u64(), answer.get("incomplete")), (40, Some(40), None));
    assert!(files.values().all(|lines| lines.as_array().unwrap().len() == 2000));
    for route in ["/api/v2/outline", "/api/v1/file/defs"] {
        assert_contains(&server.get(&format!("{route}?path=/demo/large.txt")).text(), "declarations are not listed");
    }

    let stall = || {
        let mut client = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        write!(client, "GET /raw/demo/large.txt HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut status = [0; 12];
        client.read_exact(&mut status).unwrap();
        status.ends_with(b"200").then_some(client)
    };
    let stalled: Vec<_> = std::iter::from_fn(stall).take(100).collect();
    assert!((40..=50).contains(&stalled.len()), "{}", stalled.len());
    let refused = server.get("/raw/demo/large.txt");
    assert_eq!((refused.status, refused.header("retry-after")), (503, "5"));
    assert_contains(&refused.text(), "request_memory");
    assert_contains(&server.page("/xref/demo/a.c"), "int");
    drop(stalled);
    eventually("the memory is free", || server.get("/raw/demo/large.txt").status == 200);
}

#[test]
fn thousands_of_namesakes_are_all_listed() {
    let sandbox = Sandbox::with(&[]);
    (0..3000).for_each(|number| {
        sandbox.write(format!("demo/t{number}/a.c"), format!("int main(void) {{ return {number}; }}\n"))
    });
    let list = serve_capped(&sandbox, &["demo"]).json("/api/v2/references?name=main&path=/demo&n=1");
    assert_eq!((list["total"].as_u64(), list["isComplete"].as_bool()), (Some(3000), Some(true)));
    sandbox.write("refscope.toml", "[limits]\nsearch_time = '150ms'\n");
    let hurried = sandbox.serve(SERVE);
    // Whether or not the time runs out, there are rows.
    eventually("a list", || hurried.get("/references?name=main&path=/demo").text().contains("/xref/demo/t10/a.c"));
}

#[test]
fn crawlers_are_kept_to_directories_and_files() {
    let sandbox = Sandbox::with(&[("demo/a.c", "int a;\n")]);
    let server = sandbox.serve(&["demo"]);
    assert_contains(&server.page("/robots.txt"), "Allow: /xref/\nDisallow: /xref/*?\nDisallow: /\n");
    assert_contains(&server.page("/xref/demo/a.c"), "<meta name=\"robots\" content=\"nofollow\">");
    assert_contains(&server.page("/xref/demo/"), "/download/demo/a.c\" rel=\"nofollow\"");
}

/// What is planned from the changed paths alone must be what a whole listing gives.
#[test]
fn a_watched_checkout_and_a_mirror_stay_what_a_fresh_index_gives() {
    let config = "[[project]]\nname = 'watched'\npath = 'origin'\nwatch = true\n\
                  [[project]]\nname = 'mirror'\ngit = 'origin'\nupdate_every = '1s'\n";
    let files = [("a.c", "int a;\n"), ("d/b.c", "int b;\n"), ("d/c.inc", "int c;\n"), (".gitignore", "*.o\n")];
    let sandbox = Sandbox::with(&[("refscope.toml", config)]);
    files.iter().for_each(|(path, text)| sandbox.write(format!("origin/{path}"), text));
    sandbox.commit("origin", "Begin");
    let server = sandbox.serve(SERVE);
    let steps: [&dyn Fn(); 6] = [
        &|| sandbox.write("origin/d/b.c", "int edited;\n"),
        &|| sandbox.write("origin/ignored.o", "int ignored;\n"),
        &|| _ = sandbox.git("origin", &["add", "--force", "ignored.o"]),
        &|| sandbox.write("origin/.gitattributes", "*.inc linguist-language=PHP\n"),
        &|| _ = sandbox.git("origin", &["mv", "d", "e"]),
        &|| sandbox.remove("origin/e/b.c"),
    ];
    for (number, step) in steps.iter().enumerate() {
        step();
        sandbox.write("origin/a.c", format!("int step{number};\n"));
        sandbox.commit("origin", "Go on");
        let data = format!("fresh{number}");
        sandbox.index(&["--config", "refscope.toml", "--data", &data]);
        let state =
            |data: &str| refscope_store::Store::open(sandbox.path(data)).unwrap().live().unwrap().id().to_owned();
        let expected = state(&data);
        eventually(&format!("step {number} is taken in"), || state("refscope-data") == expected);
    }
    assert_eq!(found(&server, "step5").len(), 2);
}

#[test]
fn a_watched_directory_that_is_swapped_is_followed() {
    let sandbox = Sandbox::with(&[("root/demo/a.c", "int first;\n"), ("next/a.c", "int second;\n")]);
    let server = sandbox.serve(&["--source", "root", "--watch"]);
    std::fs::rename(sandbox.path("root/demo"), sandbox.path("old")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    std::fs::rename(sandbox.path("next"), sandbox.path("root/demo")).unwrap();
    eventually("the new directory is indexed", || !found(&server, "second").is_empty());
    sandbox.write("root/demo/a.c", "int third;\n");
    eventually("it is watched", || !found(&server, "third").is_empty());
}

#[test]
fn many_mirrors_all_arrive_before_the_site_is_ready() {
    let config: String = (0..40).map(|number| format!("[[project]]\nname = 'm{number}'\ngit = 'origin'\n")).collect();
    let sandbox = Sandbox::with(&[("origin/a.c", "int shared;\n"), ("refscope.toml", &config)]);
    sandbox.commit("origin", "Begin");
    assert_eq!(found(&sandbox.serve(SERVE), "shared").len(), 40);
}

#[test]
fn silent_remotes_get_a_few_processes_which_end_with_the_server() {
    let remote = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = remote.local_addr().unwrap();
    let project = |number| format!("[[project]]\nname = 'm{number}'\ngit = 'http://{address}/{number}.git'\n");
    let sandbox = Sandbox::with(&[("refscope.toml", &(0..30).map(project).collect::<String>())]);
    let mut command = sandbox.command(&["serve", "--listen", "127.0.0.1:0", "--config", "refscope.toml"]);
    let server = Server::start(command.env("no_proxy", "127.0.0.1"));
    let calls: Vec<_> = remote.incoming().take(6).map(Result::unwrap).collect();
    std::thread::sleep(std::time::Duration::from_millis(500));
    remote.set_nonblocking(true).unwrap();
    assert!(remote.accept().is_err(), "a seventh was let through");
    drop(server);
    for mut call in calls {
        call.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
        call.read_to_end(&mut Vec::new()).expect("git should have hung up");
    }
}
