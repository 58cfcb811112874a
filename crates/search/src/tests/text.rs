//! What each kind of term finds, and the lines that it shows.

use super::*;

#[test]
fn names_are_labelled_and_comments_hold_none() {
    assert_eq!(
        DEMO.lines(&[("refs", "size"), ("path", "pool.cpp")]),
        ["pool.cpp:4: int «size» = step;  in grow()  local", "pool.cpp:5: void *block = malloc(«size»);  in grow()"]
    );
    assert_eq!(
        DEMO.lines(&[("defs", "grow"), ("type", "cxx")]),
        ["pool.cpp:3: void Pool::«grow»(int step) {  in grow()  function in Pool"]
    );
    assert_eq!(
        DEMO.lines(&[("full", "SHRINKS")]),
        ["pool.cpp:2: // The size never «shrinks». Call with the lock held."]
    );
}

#[test]
fn forbidden_terms_and_the_punctuation_of_a_word_select_no_lines() {
    assert_eq!(DEMO.lines(&[("full", "malloc -free")]), ["node.c:3: return «malloc»(8);  in leak()"]);
    assert_eq!(DEMO.lines(&[("full", "shrinks.held")]).len(), 1);
    assert!(DEMO.paths(&[("full", "-free")]).is_empty());
}

#[test]
fn a_phrase_runs_over_lines_and_frames() {
    assert_eq!(
        DEMO.lines(&[("full", "\"is out of\"")]),
        ["README.md:1: A Pool can grow until it «is» «out»", "README.md:2: «of» memory."]
    );
    let corpus = Corpus::new(&[("p/a.txt", format!("first second{}third\n", "\n".repeat(40_000)))]);
    assert_eq!(corpus.view.frame_count(), 3);
    assert_eq!(corpus.lines(&[("full", "\"second third\"")]), ["a.txt:1: first «second»", "a.txt:40001: «third»"]);
}

#[test]
fn paths_are_found_as_people_write_them() {
    for (field, text, names) in [
        ("path", "*.h", "pool.h"),
        ("path", ".h", "pool.h"),
        ("path", "\". h\"", "pool.h"),
        ("path", "/demo/lib/", "node.c pool.cpp pool.h"),
        ("path", "POOL", "pool.cpp pool.h"),
        ("path", "/no.e/", "node.c"),
        ("query", "path:ool_", "pool_test.cpp"),
        ("query", "f:lib/*.{c,h}", "node.c pool.h"),
        ("query", "f:demo/**/*.cpp", "pool.cpp pool_test.cpp"),
        ("query", r"file:^lib/.*\.c$", "node.c"),
        ("query", "path:/test/", "pool_test.cpp"),
        ("query", r"path:lib\node", "node.c"),
        ("query", "lang:py", "run.py"),
    ] {
        let mut found: Vec<_> =
            DEMO.paths(&[(field, text)]).iter().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect();
        found.sort();
        assert_eq!(found.join(" "), names, "{text}");
    }
}

#[test]
fn a_split_message_is_found_apart_from_exact_hits() {
    let fields = [("code", "while growing")];
    let expected =
        [r#"pool.cpp:7+ fail("out of memory «while »"  in grow()"#, r#"pool.cpp:8+ "«growing» the pool");  in grow()"#];
    let split =
        |fields: &[(&str, &str)]| printed(&DEMO.search(fields).split_hits(10, &LineOptions::default()).unwrap());
    assert!(DEMO.paths(&fields).is_empty());
    assert_eq!(split(&fields), expected);
    assert_eq!(split(&[("query", "while growing lang:c++")]), expected);
    assert!(split(&[("code", "while growing"), ("path", "-lib")]).is_empty());
    assert!(split(&[("code", "of memory")]).is_empty());
    let (query, slot) = (Query::parse(&request(&fields)).unwrap(), DEMO.slot("/demo/lib/pool.cpp"));
    assert_eq!(
        printed(&[lines_of(&DEMO.view, slot, &query, &LineOptions::default(), Options::default()).unwrap()]),
        expected
    );
}

#[test]
fn the_box_keeps_its_most_literal_reading_that_finds_anything() {
    let reading =
        |text| DEMO.search(&[("query", text)]).reading().into_iter().map(|part| part.meaning).collect::<Vec<_>>();
    assert_eq!(reading("1 << 6"), ["the text “1 << 6” in any case"]);
    assert_eq!(reading("malloc -free"), ["the text “malloc” in any case", "not the text “free” in any case"]);
    assert_eq!(reading("Pool"), ["the text “Pool” in this case"]);
    assert_eq!(reading("POOL"), ["the text “POOL” in any case"]);
    assert_eq!(DEMO.lines(&[("query", "if (!block)\n  fail( \"out of")]).len(), 2);
    assert_eq!(DEMO.lines(&[("query", "step ; shrinks")]).len(), 3);
    assert_eq!(reading("lock pth:lib")[1], "the text “pth:lib” in any case (pth: is not a filter, but path: is)");
    assert!(DEMO.paths(&[("query", "POOL case:yes")]).is_empty());
    let query = Query::parse(&request(&[("query", "malloc leak project:demo,tools")])).unwrap();
    let hit = lines_of(&DEMO.view, DEMO.slot("/demo/lib/node.c"), &query, &LineOptions::default(), Options::default());
    assert_eq!(hit.unwrap().lines.len(), 2);
}

#[test]
fn context_and_syntax_come_on_request() {
    let options = LineOptions { limit: Some(1), context: 1, syntax: true };
    let hits = DEMO.search(&[("refs", "block")]).page(0, 1, &options).unwrap();
    let numbers: Vec<_> = hits[0].lines.iter().map(|line| (line.number, line.kind)).collect();
    assert_eq!(numbers, [(4, LineKind::Context), (5, LineKind::Match), (6, LineKind::Context)]);
    assert!(hits[0].has_more);
    let line = &hits[0].lines[2];
    assert_eq!(line.marks.iter().map(|mark| &line.text[mark.range()]).collect::<Vec<_>>(), ["if", "block"]);
}

#[test]
fn a_line_with_too_many_matches_to_mark_hides_no_other() {
    let corpus = Corpus::new(&[("p/a.txt", format!("x\n{}\nx\n", "x ".repeat(limits::MATCHES_PER_LINE + 5)))]);
    for field in ["code", "full"] {
        let hits = corpus.search(&[(field, "x")]).page(0, 1, &LineOptions::default()).unwrap();
        let marked: Vec<_> = hits[0].lines.iter().map(|line| line.matches.len()).collect();
        assert_eq!(marked, [1, limits::MATCHES_PER_LINE, 1]);
    }
}

/// Every file has one commit, whose message is its path.
struct Outside;

impl Sources for Outside {
    fn history(
        &self,
        view: &View,
        within: &RoaringBitmap,
        query: &HistoryQuery,
        _: &Budget,
    ) -> Result<RoaringBitmap, SearchError> {
        Ok(within.iter().filter(|&slot| query.matches(&view.file(slot).path)).collect())
    }

    fn qualified(
        &self,
        _: &View,
        _: &RoaringBitmap,
        name: &str,
        _: bool,
        _: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        let places = [(DEMO.slot("/demo/lib/pool.h"), vec![Occurrence { line: 6, columns: 6..10 }])];
        Ok((name == "Pool::size").then(|| places.into()))
    }
}

#[test]
fn sources_answer_for_history_and_qualified_names() {
    let lines = |fields: &[(&str, &str)]| {
        let options = Options { sources: Some(Arc::new(Outside)), ..Options::default() };
        printed(&DEMO.try_search(fields, options).unwrap().page(0, 9, &LineOptions::default()).unwrap())
    };
    assert_eq!(lines(&[("refs", "malloc"), ("hist", "LIB -pool")]), ["node.c:3: return «malloc»(8);  in leak()"]);
    assert_eq!(lines(&[("refs", "Pool::size")]), ["pool.h:6: int «size» = 1 << 6;  member in Pool"]);
    assert_eq!(lines(&[("query", "Pool::size")]), lines(&[("refs", "Pool::size")]));
    assert_eq!(lines(&[("refs", "Node::leak")]).len(), 1);
}

#[test]
fn text_that_looks_like_a_query_is_first_looked_for_as_it_stands() {
    let corpus =
        Corpus::new(&[("p/a.td", "// read or write\ndef A : I<(ins r:$src, b:$flag)>;\n"), ("p/b.c", "int read;\n")]);
    let paths = |text| corpus.paths(&[("query", text)]).len();
    assert_eq!(["read or write", "read OR write", "write or read"].map(paths), [1, 2, 2]);
    assert_eq!(["r:$src", "b:$flag", "(ins r:$src, b:$flag) lang:td", "read r:p"].map(paths), [1, 1, 1, 2]);
}

#[test]
fn text_that_no_file_has_is_refused_with_its_fault_as_a_query() {
    for (text, cause) in [
        ("malloc /get(Size/", "unclosed group"),
        (r"/get\w+Size", "this `/` is never closed"),
        ("\"lock held", "this `\"` is never closed"),
        ("r:$src", "no project called `$src`"),
        ("func:grow", "nothing selects any"),
    ] {
        let error = DEMO.try_search(&[("query", text)], Options::default()).err().unwrap().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert_eq!(DEMO.paths(&[("query", "\"out of")]).len(), 1);
}

#[test]
fn lines_are_narrowed_to_code_comments_strings_and_functions() {
    let source = "// salt first\nint salt;\nvoid boil() {\n  say(\"salt\"); // no pepper\n  salt++;\n}\nvoid fry() { salt--; }\n";
    let corpus = Corpus::new(&[("p/a.c", source), ("p/b.c", "int salt, pepper;\n"), ("p/c.txt", "salt\n")]);
    for (query, lines) in [
        ("salt in:comment", "a1"),
        ("salt in:string", "a4"),
        ("salt in:code", "a2 a5 a7 b1"),
        ("word:salt -in:code", "a1 a4"),
        ("refs:salt func:boil", "a5"),
        ("salt func:Pot::boil func:f*", "a4 a5 a7"),
        ("salt -func:boil in:code path:a.c", "a2 a7"),
        ("salt -pepper in:code", "a2 a5 a7"),
        ("word:\"no pepper\" in:string", ""),
    ] {
        let mut search =
            corpus.try_search(&[("query", query)], Options { sort: Sort::ALL[2], ..Options::default() }).unwrap();
        let hits = search.page(0, 9, &LineOptions::default()).unwrap();
        let places =
            hits.iter().flat_map(|hit| hit.lines.iter().map(|line| format!("{}{}", &hit.path[3..4], line.number)));
        assert_eq!(places.collect::<Vec<_>>().join(" "), lines, "{query}");
        assert!(hits.iter().all(|hit| !hit.lines.is_empty()) && search.total().files == hits.len() as u64, "{query}");
    }
}

#[test]
fn an_export_has_the_split_strings_too() {
    let mut table = Vec::new();
    DEMO.search(&[("code", "while growing")]).export(Format::Csv, &mut table).unwrap();
    let table = String::from_utf8(table).unwrap();
    assert_eq!(
        table.lines().map(|row| row.rsplit(',').next().unwrap()).collect::<Vec<_>>(),
        ["\"kind\"", "\"split\"", "\"split\""]
    );
}

#[test]
fn a_path_filter_takes_substrings_globs_and_exclusions() {
    let filter = PathFilter::parse("lib/ *.{c,h} -old -*.h").unwrap();
    let paths = ["/p/lib/a.c", "/p/lib/a.h", "/p/lib/old/a.c", "/p/a.c", "/p/lib/a.py"];
    assert_eq!(paths.map(|path| filter.matches(path)), [true, false, false, false, false]);
    PathFilter::parse("a or b").unwrap_err();
}
