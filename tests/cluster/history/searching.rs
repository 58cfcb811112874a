//! `hist` on PostgreSQL's index.

use super::*;

#[test]
fn words_are_found_as_on_one_machine() {
    let sandbox = with_origin(MIRROR);
    let (long, many) = ("ü".repeat(1500), Vec::from_iter((0..150_000).map(|number| format!("w{number}x"))).join(" "));
    let messages = [
        ("plain", "The running dogs don't use_after_free v1.25 in Größe, a & b | !c"),
        ("long", &format!("Spell {long}end")),
        ("near", &format!("Spell {long}other")),
        ("many", &format!("List\n\n{many} lastly")),
    ];
    for (name, message) in messages {
        sandbox.write(format!("origin/{name}.c"), name);
        sandbox.write("message", message);
        sandbox.git("origin", &["add", "--all"]);
        sandbox.git("origin", &["commit", "--file", "../message"]);
    }
    let abbreviation = sandbox.git("origin", &["rev-parse", "--short=10", "HEAD~3"]);
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    for (query, names) in [
        ("\"the\"", &["plain"][..]),
        ("run", &[]),
        ("RUN*", &["plain"]),
        ("*ning", &["plain"]),
        ("use_after_free", &["plain"]),
        ("after", &[]),
        ("GRÖßE", &["plain"]),
        ("\"dogs don't\"", &["plain"]),
        ("\"dogs running\"", &[]),
        (&abbreviation, &["plain"]),
        (&format!("{long}end"), &["long"]),
        (&format!("{long}*"), &["long", "near"]),
        ("lastly OR dogs", &["many", "plain"]),
        ("w149999x", &["many"]),
    ] {
        let files = Vec::from_iter(names.iter().map(|name| format!("/demo/{name}.c")));
        assert_eq!(node.files(&format!("hist={query}")), files, "{query:.40}");
    }
}

#[test]
fn each_job_keeps_to_its_own_project() {
    let sandbox = with_origin(&format!("{MIRROR}[[project]]\nname = 'other'\ngit = 'other'\n"));
    sandbox.write("other/old.c", "int other;\n");
    sandbox.commit("other", "Declare another");
    sandbox.git("other", &["mv", "old.c", "new.c"]);
    sandbox.commit("other", "Move");
    sandbox.index(CONFIG);
    let node = sandbox.node(CONFIG);
    push(&sandbox, "second");
    update(&sandbox, &node);
    assert_eq!(node.files("hist=declare"), ["/demo/a.c", "/other/new.c"]);
    assert_eq!(node.files("hist=declare&projects=other"), ["/other/new.c"]);

    let late = store_of(&sandbox).for_job("demo", -1).history();
    let log = late.logs("demo", "").unwrap().remove(0);
    for outcome in [late.begin("demo", "", "").map(drop), late.save("v1", &log), late.retain(|_, _, _| false)] {
        assert!(matches!(outcome, Err(refscope_store::Error::LeaseLost)), "{outcome:?}");
    }
    assert_eq!(node.files("hist=second"), ["/demo/a.c"]);
}
