//! Messages and flags, as programs print them.

use super::*;

type Finder = fn(&View, &RoaringBitmap, &str, &Budget) -> Result<Vec<FoundLiteral>, SearchError>;

/// The best place, with a `?` unless it is sure.
fn best(corpus: &Corpus, find: Finder, text: &str) -> String {
    let found = find(&corpus.view, &corpus.visible, text, &Budget::default()).unwrap();
    let print = |own: &FoundLiteral| {
        format!("{}:{}{}", corpus.view.file(own.slot).name(), own.line, if own.is_sure { "" } else { "?" })
    };
    found.first().map(print).unwrap_or_default()
}

#[test]
fn a_message_is_found_without_its_prefix_and_its_values() {
    let oven = r#"void heat(const char *dish, int degrees) {
  fail("the oven door is "
       "still open!\n");



  printf("cannot heat %s beyond %3d degrees\n", dish, degrees);



  log << "tray '" << dish
      << "' does not fit on any shelf";
}
"#;
    let corpus = Corpus::new(&[
        ("p/oven.cpp", oven),
        ("p/test/oven.cpp", "const char *expected = \"FATAL: the oven door is still open!\";\n"),
        ("p/timer.py", "def ring(name, n):\n    raise Late(f'timer {name!r} ran over by {n} minutes')\n"),
        ("p/notes.c", "// cannot heat soup beyond 300 degrees\n"),
    ]);
    for (message, place) in [
        ("FATAL: the oven door is still open!", "oven.cpp:2"),
        ("12:00:01 W cannot heat soup beyond 300 degrees", "oven.cpp:7"),
        ("tray 'lasagne' does not fit on any shelf", "oven.cpp:12"),
        // The fixed text is less than half of this one.
        ("kitchen.Late: timer 'eggs' ran over by 4 minutes", "timer.py:2?"),
        ("the freezer is far too warm", ""),
    ] {
        assert_eq!(best(&corpus, find_message, message), place, "{message}");
    }
}

#[test]
fn a_flag_leads_to_its_declaration_ahead_of_its_uses() {
    let corpus = Corpus::new(&[
        ("p/a_driver.cpp", "void run() { push(\"-fast-bake\"); push(\"-fno-steam\"); }\n"),
        ("p/bake.cpp", "static cl::opt<bool> Fast(\n    \"fast-bake\", cl::Hidden);\n"),
        (
            "p/Options.td",
            "defm steam : BoolFOption<\"steam\">;\ndef rack : Flag<[\"-\"], \"rack\">;\ndef rack_EQ : Joined<[\"-\"], \"rack=\">;\n",
        ),
        ("p/cli.py", "parser.add_argument('--dry-run')\n"),
        ("p/test/bake.cpp", "static cl::opt<bool> Copy(\"fast-bake\");\n"),
    ]);
    for (flag, place) in [
        ("-fast-bake=false", "bake.cpp:2"),
        ("-fno-steam", "Options.td:1"),
        ("-rack=top", "Options.td:3"),
        ("--dry-run", "cli.py:1"),
        ("-unheard-of", ""),
    ] {
        assert_eq!(best(&corpus, find_flag, flag), place, "{flag}");
    }
}
