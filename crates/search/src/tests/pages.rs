//! Scope, paging, counts, redirects, exports and running out of time.

use std::time::Duration;

use super::*;

#[test]
fn only_default_revisions_are_searched_unless_one_is_named() {
    assert!(DEMO.paths(&[("refs", "OldPool")]).is_empty());
    assert_eq!(DEMO.paths(&[("refs", "OldPool"), ("rev", "v1")]), ["/demo/lib/pool.h"]);
    assert_eq!(DEMO.lines(&[("query", "class rev:v1")]), ["pool.h:1: «class» OldPool {};"]);
}

#[test]
fn a_hidden_project_is_refused_as_an_unknown_one_is() {
    let refusal = |visible: &RoaringBitmap, fields: &[(&str, &str)]| {
        let query = Query::parse(&request(fields)).unwrap();
        Search::new(DEMO.view.clone(), visible, &query, Options::default()).err().unwrap().to_string()
    };
    assert_eq!(
        refusal(&DEMO.visible, &[("full", "a"), ("project", "demo,tols")]),
        "In project: there is no project called `tols`. Did you mean `tools`?"
    );
    assert!(refusal(&DEMO.visible, &[("full", "a"), ("rev", "main")]).ends_with("`main` is indexed. Choose from v1."));
    let only_tools = RoaringBitmap::from([DEMO.slot("/tools/run.py")]);
    assert!(refusal(&only_tools, &[("query", "a r:demo")]).ends_with("no project called `demo`. Choose from tools."));
}

fn many_files() -> Corpus {
    // Every file has all the trigrams, and every third has the text.
    let text = |n: usize| format!("{n} needl eedle {}\n", if n.is_multiple_of(3) { "needle" } else { "" });
    Corpus::new(&(0..300).map(|n| (format!("p/{n:03}.txt"), text(n))).collect::<Vec<_>>())
}

#[test]
fn a_first_page_reads_little_and_paging_neither_repeats_nor_drops() {
    let (corpus, fields, lines) = (many_files(), [("code", "needle")], LineOptions::default());
    let mut search = corpus.search(&fields);
    assert_eq!(search.page(0, 7, &lines).unwrap().len(), 7);
    let total = search.total();
    assert!(!total.is_exact && total.files > 7 && total.unread > 200, "{total:?}");
    search.count_all().unwrap();
    assert_eq!(search.total(), Total { files: 100, is_exact: true, unread: 0, out_of_time: false });
    let paged: Vec<_> = (0..16).flat_map(|page| corpus.search(&fields).page(page * 7, 7, &lines).unwrap()).collect();
    assert_eq!(paged, corpus.search(&fields).hits(lines).collect::<Result<Vec<_>, _>>().unwrap());
    assert_eq!(paged.len(), 100);

    search = corpus.search(&fields);
    search.options.budget = Budget::new(Duration::ZERO);
    assert!(search.page(0, 7, &lines).unwrap().is_empty());
    assert_eq!(search.total(), Total { files: 0, is_exact: false, unread: 300, out_of_time: true });

    search = corpus.search(&fields);
    drop(search.options.budget.cancel_on_drop());
    assert!(matches!(search.count_all(), Err(SearchError::Cancelled)));
}

#[test]
fn files_sort_by_time_and_by_path() {
    let sorted = |sort| {
        let mut search =
            DEMO.try_search(&[("full", "malloc OR calloc")], Options { sort, ..Options::default() }).unwrap();
        paths(&search.page(0, 9, &LineOptions::default()).unwrap())
    };
    assert_eq!(sorted(Sort::Path), ["/demo/lib/node.c", "/demo/lib/pool.cpp", "/demo/test/pool_test.cpp"]);
    assert_eq!(sorted(Sort::Modified), ["/demo/test/pool_test.cpp", "/demo/lib/node.c", "/demo/lib/pool.cpp"]);
}

#[test]
fn each_facet_narrows_the_search_to_its_count() {
    let facets = DEMO.search(&[("full", "grow")]).facets();
    let counts =
        |facets: &[Facet]| facets.iter().map(|facet| format!("{} {}", facet.label, facet.files)).collect::<Vec<_>>();
    assert_eq!(counts(&facets.projects), ["demo 4", "tools 1"]);
    assert_eq!(counts(&facets.directories), ["demo/lib/ 2", "demo/test/ 1"]);
    assert_eq!(counts(&facets.languages), ["C++ 3", "Markdown 1", "Python 1"]);
    for (field, group) in [("project", facets.projects), ("dir", facets.directories), ("lang", facets.languages)] {
        for facet in group {
            assert_eq!(DEMO.search(&[("full", "grow"), (field, &facet.value)]).total().files, facet.files);
        }
    }
}

#[test]
fn a_single_hit_leads_to_its_place() {
    let jump = |fields: &[(&str, &str)], is_short| {
        DEMO.search(fields).single_hit(is_short).unwrap().map(|to| (to.line, to.name))
    };
    assert_eq!(jump(&[("defs", "leak")], true), Some((Some(1), Some("leak".into()))));
    assert_eq!(jump(&[("defs", "leak")], false), Some((Some(1), None)));
    assert_eq!(jump(&[("path", "node"), ("type", "c")], false), Some((None, None)));
    for fields in [("refs", "block"), ("refs", "malloc"), ("query", "leak"), ("type", "python"), ("refs", "absent")] {
        assert_eq!(jump(&[fields], true), None, "{fields:?}");
    }
}

#[test]
fn a_list_keeps_its_order_and_hides_what_is_not_visible() {
    let [node, header, tool] = ["/demo/lib/node.c", "/demo/lib/pool.h", "/tools/run.py"].map(|path| DEMO.slot(path));
    let at = |line, columns| vec![Occurrence { line, columns }];
    let list = vec![(header, at(2, 6..10)), (tool, at(1, 0..1)), (node, at(4, 0..99)), (node, at(99, 0..1))];
    let mut search = Search::of_list(DEMO.view.clone(), &[node, header].into(), list, Options::default());
    let lines = printed(&search.page(0, 9, &LineOptions::default()).unwrap());
    assert_eq!(lines, ["pool.h:2: class «Pool» {  class", "node.c:4: «}»  in leak()"]);
}

#[test]
fn exports_hold_every_line_and_no_formula() {
    let export = |fields: &[(&str, &str)], format| {
        let mut output = Vec::new();
        assert!(DEMO.search(fields).export(format, &mut output).unwrap().is_exact);
        String::from_utf8(output).unwrap()
    };
    let formula = [("refs", "size"), ("path", "README")];
    assert_eq!(export(&formula, Format::Text), "/demo/README.md:3:=size\n");
    assert_eq!(export(&formula, Format::Csv).lines().nth(1), Some(r#""/demo/README.md",3,2,"'=size","","","match""#));
    assert_eq!(export(&[("path", "node")], Format::Text), "/demo/lib/node.c\n");
    let rows: serde_json::Value = serde_json::from_str(&export(&[("refs", "block")], Format::Json)).unwrap();
    assert_eq!(rows.as_array().unwrap().len(), 3);
    assert_eq!((&rows[0]["function"], &rows[0]["tag"]), (&"grow".into(), &"local".into()));
    assert_eq!(export(&[("refs", "absent")], Format::Json), "[\n]\n");
}

#[test]
fn a_wildcard_for_too_many_words_is_refused() {
    let words: String = (0..=limits::EXPANSION).map(|n| format!("w{n}\n")).collect();
    let corpus = Corpus::new(&[("p/words.txt", words)]);
    assert_eq!(corpus.search(&[("full", "w1*")]).total().files, 1);
    let error = corpus.try_search(&[("full", "w*")], Options::default()).err().unwrap();
    assert!(error.to_string().contains("`w*` stands for more than 100000 different words"), "{error}");
}
