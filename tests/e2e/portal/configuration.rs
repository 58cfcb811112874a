use super::{CONFIG, PROJECTS, PROXY, get_as, portal, projects_of};
use crate::harness::{Outcome, Sandbox, assert_contains, eventually};

#[test]
fn init_writes_a_file_that_serves_and_never_overwrites_one() {
    let sandbox = Sandbox::with(&[("it's \"mine\"/a.c", "int a;\n")]);
    assert_contains(&sandbox.run(&["init", "it's \"mine\""]).success(), "refscope serve --config refscope.toml");
    assert_eq!(sandbox.serve(&CONFIG).files("def=a"), ["/it's \"mine\"/a.c"]);
    sandbox.run(&["init"]).fails_with("exists already");
}

#[test]
fn paths_start_at_the_file_and_a_flag_overrides_its_key() {
    let settings = "data = 'index'\npublic_url = 'https://code.example/source/'\nexclude = ['b.c']\n\
                    [[project]]\nname = 'demo'\npath = '../src'\nexclude = ['c.c']";
    let sandbox = Sandbox::with(&[("etc/r.toml", settings)]);
    for name in ["a.c", "b.c", "c.c", "d.c"] {
        sandbox.write(format!("src/{name}"), "int x;\n");
    }
    let server = sandbox.serve(&["--config", "etc/r.toml", "--exclude", "d.c"]);
    assert!(server.url.ends_with("/source") && sandbox.path("etc/index/record.sqlite").is_file());
    assert_eq!(server.files("def=x"), ["/demo/a.c"]);
    assert_contains(&server.page("/opensearch"), "https://code.example/source/");
    let clash = ["serve", "--config", "etc/r.toml", "--listen", "0", "--base-path", "/code"];
    sandbox.run(&clash).fails_with("must end in the base path");
}

#[test]
fn a_hangup_reloads_the_file_unless_it_is_bad() {
    let sandbox = portal(PROXY);
    let server = sandbox.serve(&CONFIG);
    sandbox.write("refscope.toml", PROJECTS.replace("allow", "alow"));
    server.hang_up();
    eventually("the mistake is logged", || server.log().contains("line 9: unknown key `alow`"));
    assert_eq!((server.get("/").status, projects_of(&server, "staff").as_str()), (401, r#"["lobby"]"#));

    sandbox.write("src/new/c.c", "int c;\n");
    let projects = PROJECTS.replace("security", "staff");
    sandbox.write("refscope.toml", format!("{PROXY}{projects}[[project]]\nname = 'new'\npath = 'src/new'"));
    server.hang_up();
    eventually("the new file holds", || projects_of(&server, "staff") == r#"["lobby","new","vault"]"#);
    assert_eq!(projects_of(&server, "security"), r#"["lobby","new"]"#);
}

#[test]
fn a_missing_secret_is_named_and_stops_only_the_server() {
    let oidc = "public_url = 'https://code.example'\n[auth.oidc]\nissuer = 'https://id.example'\nclient_id = 'r'\n\
                client_secret = { env = 'OIDC_SECRET' }";
    let sandbox = portal(oidc);
    sandbox.index(&CONFIG);
    let serve = || sandbox.command(&["serve", "--config", "refscope.toml", "--listen", "0"]);
    Outcome::of(&mut serve()).fails_with("line 5: the environment variable OIDC_SECRET is not set");
    Outcome::of(serve().env("OIDC_SECRET", " ")).fails_with("OIDC_SECRET is empty");
}

#[test]
fn groups_arrange_the_home_page_and_narrow_a_search() {
    let groups = "[[group]]\nname = 'Front desk'\npattern = 'lob.*'\n[[group]]\nname = 'Back'\nprojects = ['vault']";
    let sandbox = portal(&format!("{groups}{PROXY}"));
    let server = sandbox.serve(&CONFIG);
    let member = |route| get_as(&server, "security", route).text();
    assert_eq!(member("/api/v1/groups"), r#"["Front desk","Back"]"#);
    assert_eq!(member("/api/v1/groups/Front%20desk/allprojects"), r#"["lobby"]"#);
    assert_contains(&member("/"), "<h2>Back</h2>");
    assert_contains(&member("/api/v1/search?symbol=common&group=Back"), r#""resultCount":1,"#);
    assert_contains(&member("/api/v1/search?symbol=common&group=Back,Front+desk"), r#""resultCount":2,"#);
    assert_contains(&get_as(&server, "staff", "/search?refs=common&group=Back").text(), "There is no group `Back`");
}

#[test]
fn completions_and_manual_pages_cover_the_subcommands() {
    let sandbox = Sandbox::with(&[]);
    assert_contains(&sandbox.run(&["completions", "bash"]).success(), "--read-only");
    sandbox.run(&["man", "man1"]).success();
    assert_contains(&std::fs::read_to_string(sandbox.path("man1/refscope-token-create.1")).unwrap(), r"expires\-in");
}
