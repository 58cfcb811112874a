//! Many projects without a host: `include`, `[[access]]`, and patterns in the search box.

use super::*;
use crate::harness::assert_contains;

#[test]
fn a_new_directory_is_under_the_first_rule_that_matches_it() {
    let rules = "[[access]]\nprojects = ['docs-*']\n[[access]]\nprojects = ['*']\nallow = ['user:ann']\n";
    let sandbox = Sandbox::with(&[
        ("refscope.toml", &format!("sources = ['src']\nupdate_every = '1s'\ninclude = ['conf.d/*.toml']\n{SIGN_IN}")),
        ("conf.d/10-own.toml", "[[project]]\nname = 'own'\npath = '../elsewhere'\nallow = ['user:bo']\n"),
        ("conf.d/.#10-own.toml", "an editor's lock"),
        ("elsewhere/a.c", "int a;\n"),
        ("src/docs-site/a.c", "int a;\n"),
        ("src/old/a.c", "int a;\n"),
    ]);
    let server = sandbox.serve(CONFIG);
    assert_eq!(projects_of(&server, "bo"), "docs-site old own");
    sandbox.write("conf.d/20-rules.toml", rules);
    server.hang_up();
    wait_for_projects(&server, "bo", "docs-site own");

    sandbox.write("src/new/a.c", "int a;\n");
    server.hang_up();
    wait_for_projects(&server, "ann", "docs-site new old");
    assert_eq!(projects_of(&server, ""), "docs-site");
}

#[test]
fn a_mistake_in_an_included_file_names_that_file() {
    let sandbox = Sandbox::with(&[("refscope.toml", "include = ['conf.d']\n[[project]]\nname = 'a'\npath = 'a'\n")]);
    let index = || sandbox.run(&[&["index"], CONFIG].concat());
    index().fails_with("refscope.toml, line 1: cannot read the configuration file");
    for (text, message) in [
        ("\n[[project]]\nname = 'a'\npath = 'b'", "more.toml, line 3: two projects are named `a`"),
        ("\nlisten = '80'", "more.toml, line 2: `listen` belongs in the main file"),
        ("[[access]]\nprojects = ['a']\nallow = []", "more.toml, line 3: `allow` needs a sign-in"),
        ("[[access]]\nprojects = ['svc-.*']", "more.toml, line 2: `svc-.*` looks like a regular expression"),
    ] {
        sandbox.write("conf.d/more.toml", text);
        index().fails_with(message);
    }
}

#[test]
fn the_box_takes_patterns_and_groups_of_the_projects_that_one_may_see() {
    let tables = "[[access]]\nprojects = ['*-secret']\nallow = ['user:ann']\n\
        [[group]]\nname = 'Front End'\nprojects = ['web', 'svc-b']\n[[group]]\nname = 'Hidden'\npattern = '.*secret'\n";
    let sandbox = Sandbox::with(&[("refscope.toml", &format!("sources = ['src']\n{SIGN_IN}{tables}"))]);
    ["svc-a", "svc-b", "svc-secret", "web"]
        .iter()
        .for_each(|name| sandbox.write(format!("src/{name}/a.c"), "int needle;\n"));
    sandbox.write("src/web/rules.txt", "allow group:staff\n");
    let server = sandbox.serve(CONFIG);
    for (query, files) in [
        ("needle project:svc-*", &["/svc-a/a.c", "/svc-b/a.c"][..]),
        ("needle -project:SVC-?", &["/web/a.c"]),
        ("needle project:*-a,web", &["/svc-a/a.c", "/web/a.c"]),
        ("needle group:\"front end\"", &["/svc-b/a.c", "/web/a.c"]),
        ("needle -group:\"Front End\"", &["/svc-a/a.c"]),
        ("group:staff", &["/web/rules.txt"]),
    ] {
        assert_eq!(server.files(&format!("query={query}")), files, "{query}");
    }
    for (filter, message) in [("group:Hidden", "there is no group called"), ("project:*secret", "name matches")] {
        let route = format!("/api/v1/search?query=needle {filter}");
        assert_contains(&server.get(&route).text(), message);
        assert_contains(&get_as(&server, "ann", &route).text(), "/svc-secret/a.c");
    }
    assert_contains(&server.page("/more/web/a.c?query=needle group:\"Front End\""), "needle");
    assert_contains(&sandbox.run(&[&["search", "needle group:Hidden"], CONFIG].concat()).success(), "svc-secret");
}
