//! A site with more projects than a node reads at once.

use super::migrating::on_one_machine;
use super::*;
use crate::harness::assert_contains;

const PROJECTS: usize = 260;

#[test]
fn wide_searches_find_what_one_machine_does_and_narrower_features_say_so() {
    let (library, user) =
        ("[[project]]\nname = 'lib'\npath = 'lib'\n", "[[project]]\nname = 'app'\npath = 'app'\ndepends = ['lib']\n");
    let config = format!("sources = ['root']\n{library}{user}");
    let sandbox = Sandbox::in_cluster(
        "",
        &[
            ("refscope.toml", &config),
            ("alone.toml", &config),
            (
                "lib/include/box.h",
                "struct Box { int size(); };\n#define GETTER(name) int get_##name() { return 0; }\nGETTER(width)\n",
            ),
            ("app/a.cpp", "#include \"box.h\"\nint use(Box box) { return box.size(); }\n"),
            ("root/p7-x/a.py", "common = 'Box size'\n"),
        ],
    );
    for number in 0..PROJECTS {
        sandbox.write(
            format!("root/p{number}/a.c"),
            format!("int common, own{number};\nint Box, size; /* part {} */\n", number % 7),
        );
    }
    let alone = Server::start(&mut on_one_machine(&sandbox, &["serve", "--listen", "127.0.0.1:0"]));
    alone.wait_until_ready();
    let queries = [
        "symbol=common",
        "def=own17",
        "def=own1*",
        "def=get_width",
        "def=Box::size",
        "full=\"part 3\"",
        "full=common -own3",
        "full=own5 OR own250",
        "full=comon~1",
        "code=own2.7;&regex=true",
        "path=a.py",
        "full=common&type=python",
        "query=project:p9 common",
        "query=lang:python common",
    ];
    let answers = |server: &Server| {
        let page =
            |start| server.page(&format!("/api/v1/search?symbol=common&sort=fullpath&maxresults=9&start={start}"));
        let paths =
            |page: String| Vec::from_iter(page.split('"').filter(|part| part.starts_with("/p")).map(str::to_owned));
        (queries.map(|query| server.files(query)), [12, 220].map(page).map(paths))
    };
    let expected = answers(&alone);
    assert!(expected.0.iter().all(|files| !files.is_empty()), "{expected:?}");
    assert!(alone.stop().success());
    sandbox.run(&[&["migrate", "old"], CONFIG].concat()).success();
    let node = sandbox.node(CONFIG);
    assert_eq!(answers(&node), expected);

    let list = node.page("/api/v2/references?path=/lib&name=Box::size");
    ["/app/a.cpp", "`depends`"].iter().for_each(|part| assert_contains(&list, part));
    assert_contains(&node.page("/hierarchy?path=/lib&name=Box"), "`depends`");
    assert_contains(&node.page("/api/v2/palette?q=own12&project=p12"), "/p12/a.c");
    assert_contains(&node.get("/api/v2/palette?q=own12").text(), "more than 256 projects");
    assert_contains(&node.page("/search?refs=common"), "or more");
    assert_contains(&node.page("/search?refs=common&count=all"), ">261<");
    for route in ["/", "/xref/", "/help", "/status", "/search?query=nowhere", "/api/v2/suggest?query=com"] {
        node.page(route);
    }
    assert_eq!(node.get("/xref/p1/b.c").status, 404);
}
