use super::*;

fn completed(visible: &RoaringBitmap, fields: &[(&str, &str)]) -> Vec<String> {
    let (field, text) = fields[0];
    let found = complete(&DEMO.view, visible, &request(fields), field, text.chars().count()).unwrap();
    found.suggestions.iter().map(|word| found.query_text.replace(&found.identifier, &word.phrase)).collect()
}

#[test]
fn the_word_at_the_caret_is_completed_in_its_field() {
    for (field, text, expected) in [
        ("refs", "a OR get", &["a OR getParent", "a OR getFreeSize"][..]),
        ("defs", "GETf", &["getFreeSize"]),
        ("full", "é SHR", &["é shrinks"]),
        ("full", "defs:le", &["defs:leak"]),
        ("path", "-te", &["-test"]),
        ("query", "x getfr", &["x getFreeSize"]),
        ("query", "x path:lib/no", &["x path:lib/node.c"]),
        ("query", "x repo:t", &["x repo:tools"]),
        ("refs", "OldP", &[]),
    ] {
        assert_eq!(completed(&DEMO.visible, &[(field, text)]), expected, "{text}");
    }
    assert_eq!(completed(&DEMO.visible, &[("refs", "get"), ("path", "-node")]), ["getFreeSize"]);
    let lock = &complete(&DEMO.view, &DEMO.visible, &request(&[("full", "loc")]), "full", 3).unwrap().suggestions[0];
    assert_eq!(*lock, Completion { phrase: "lock".into(), projects: vec!["demo".into(), "tools".into()], score: 3 });
}

#[test]
fn files_and_symbols_are_found_by_a_few_letters() {
    let files =
        |text| find_files(&DEMO.view, &DEMO.visible, text, 9).into_iter().map(|file| file.path).collect::<Vec<_>>();
    assert_eq!(files("poolc"), ["/demo/lib/pool.cpp", "/demo/test/pool_test.cpp"]);
    assert_eq!(files("./lib/nd"), ["/demo/lib/node.c"]);
    let symbols = |text| {
        let found = find_symbols(&DEMO.view, &DEMO.visible, text, 9).unwrap();
        found.iter().map(|symbol| format!("{}::{} {}", symbol.container, symbol.name, symbol.line)).collect::<Vec<_>>()
    };
    assert_eq!(symbols("gfs"), ["Pool::getFreeSize 5"]);
    assert_eq!(symbols("pool::gro"), ["Pool::grow 3"]);
    assert!(symbols("block").is_empty() && symbols("OldPool").is_empty());
}

#[test]
fn near_spellings_come_with_their_search() {
    for (field, text, respelled) in [
        ("refs", "getparnet AND lock", "getParent AND lock"),
        ("full", "\"out of Memroy\"", "\"out of memory\""),
        ("query", "n->getParnt()", "n->getParent()"),
    ] {
        let spellings = DEMO.search(&[(field, text)]).near_spellings().unwrap();
        assert_eq!(spellings.len(), 1, "{spellings:?}");
        assert_eq!(spellings[0].alternatives[0].request, request(&[(field, respelled)]));
    }
}

#[test]
fn nothing_is_suggested_from_hidden_files() {
    let visible = RoaringBitmap::from([DEMO.slot("/tools/run.py")]);
    for fields in [("refs", "get"), ("path", "no"), ("query", "project:d"), ("query", "getF")] {
        assert!(completed(&visible, &[fields]).is_empty(), "{fields:?}");
    }
    assert!(find_files(&DEMO.view, &visible, "node", 9).is_empty());
    assert!(find_symbols(&DEMO.view, &visible, "leak", 9).unwrap().is_empty());
    let query = Query::parse(&request(&[("refs", "getParnet")])).unwrap();
    assert!(
        Search::new(DEMO.view.clone(), &visible, &query, Options::default())
            .unwrap()
            .near_spellings()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn hidden_files_use_up_no_limit() {
    let spelling = |bits: u32| {
        String::from_iter(
            "abcdef"
                .chars()
                .zip(0..)
                .map(|(letter, at)| if bits >> at & 1 == 1 { letter.to_ascii_uppercase() } else { letter }),
        )
    };
    let mut hidden: String = (0..63).map(|bits| format!("int {};\n", spelling(bits))).collect();
    hidden.extend((0..2500).map(|number| format!("int zq{number};\n")));
    hidden.extend((0..=limits::EXPANSION).map(|number| format!("// w{number}\n")));
    let corpus = Corpus::new(&[("hidden/a.c", &*hidden), ("open/a.c", "int ABCDEF, zero_quota, width;\n")]);
    let visible = RoaringBitmap::from([corpus.slot("/open/a.c")]);
    let completions = complete(&corpus.view, &visible, &request(&[("refs", "abcdef")]), "refs", 6).unwrap();
    assert_eq!(completions.suggestions[0].phrase, "ABCDEF");
    assert_eq!(find_symbols(&corpus.view, &visible, "zq", 9).unwrap()[0].name, "zero_quota");
    let query = Query::parse(&request(&[("full", "w*")])).unwrap();
    assert_eq!(Search::new(corpus.view.clone(), &visible, &query, Options::default()).unwrap().total().files, 1);
}
