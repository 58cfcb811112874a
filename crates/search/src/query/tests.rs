use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(fields: &[(&str, &str)]) -> Result<Query, QueryError> {
    let mut request = Request::default();
    for (name, value) in fields {
        assert!(request.set(name, value));
    }
    Query::parse(&request)
}

#[track_caller]
fn check(field: &str, rows: &[(&str, &str)]) {
    for (text, echo) in rows {
        let query = parse(&[(field, text)]).unwrap_or_else(|error| panic!("{text}: {error}"));
        let mut echoes: Vec<String> = query.interpretations.iter().map(|each| each.root.to_string()).collect();
        echoes.dedup();
        assert_eq!(echoes.join(" ELSE "), *echo, "{text}");
    }
}

#[test]
fn operators_have_no_precedence() {
    check(
        "full",
        &[
            ("Lock", "full:lock"),
            ("a b", "+full:a +full:b"),
            ("a && b AND c", "+full:a +full:b +full:c"),
            ("a b OR c", "+full:a full:b full:c"),
            ("a || b AND c", "full:a +full:b +full:c"),
            ("(a OR b) AND(c)", "+(full:a full:b) +full:c"),
            ("+a -b !c NOT d", "+full:a -full:b -full:c -full:d"),
            ("-a OR b", "-full:a full:b"),
            ("a or b", "+full:a +full:or +full:b"),
        ],
    );
}

#[test]
fn terms_take_every_form() {
    check(
        "full",
        &[
            ("a.b", "+full:a +full:. +full:b"),
            (r#""n=0""#, r#"full:"n = 0""#),
            (r#""a b"~5"#, r#"full:"a b"~5"#),
            ("Re?d*", "full:re?d*"),
            ("/re[ae]d.*/", "full:/re[ae]d.*/"),
            ("read~ read~1 reader~0.8", "+full:read~2 +full:read~1 +full:reader~1"),
            ("[A TO c} {* TO z]", "+full:[a TO c} +full:[* TO z]"),
            ("a^4", "(full:a)^4.0"),
            ("defs:A path:(x OR y)", "+defs:A +(path:x path:y)"),
            (r"a\(", "+full:a +full:("),
            ("0x1F", "full:0x1f"),
            ("*:* -a", "+*:* -full:a"),
        ],
    );
    check("refs", &[("a:b", "+refs:a +refs:b"), ("a::B", "refs:a::B"), ("OR", "refs:OR"), (r#""NOT""#, "refs:NOT")]);
    check(
        "type",
        &[("CXX", "type:cxx"), ("tablegen", "lang:TableGen"), ("java*", "type:java type:javaclass type:javascript")],
    );
    check("hist", &[("fix the leak", "+hist:fix +hist:leak")]);
}

#[test]
fn code_that_lucene_refuses_is_read_as_code() {
    check(
        "full",
        &[
            ("free(", r#"full:"free (""#),
            ("->next()", r#"full:"- > next ( )""#),
            ("(f() OR g)", r#"full:"f ( )" full:g"#),
            ("a[0]", r#"full:"a [ 0 ]""#),
            ("a - b", "+full:a +full:- +full:b"),
        ],
    );
    check("refs", &[("free(", "refs:free"), ("Box::~Box", "refs:Box::~Box")]);
    check(
        "path",
        &[
            ("src/tcp-io.c", "+path:src +path:tcp-io +path:. +path:c"),
            ("/net/ipv4/", r#"path:"net ipv4""#),
            ("/net/ipv4", "+path:net +path:ipv4"),
            ("/ip.*/", "path:/ip.*/"),
            ("*.c", "path:*.c"),
        ],
    );
}

#[test]
fn fields_are_joined_in_alphabetical_order() {
    let echo = |fields| parse(fields).unwrap().to_string();
    assert_eq!(echo(&[("refs", "Pool"), ("q", "lock"), ("def", "")]), "+full:lock +refs:Pool");
    assert_eq!(echo(&[("symbol", "Pool"), ("path", "-test")]), "-path:test +refs:Pool");
    assert_eq!(echo(&[("full", "a OR b"), ("code", "x")]), r#"+code:"x" +(full:a full:b)"#);
}

#[test]
fn the_box_takes_code_as_it_is() {
    check(
        "query",
        &[
            ("free(", r#"code:"free(""#),
            ("->getParent()", r#"code:"->getParent()""#),
            ("std::pair", r#"code:"std::pair" defs:std::pair"#),
            ("1ULL << 63", r#"code:"1ULL << 63" ELSE +code:"1ULL" +code:"<<" +code:"63""#),
            ("-fno-rtti", r#"code:"-fno-rtti""#),
            ("return -EIO", r#"code:"return -EIO" ELSE +code:"return" -code:"EIO""#),
            ("// a", r#"code:"// a" ELSE +code:"//" +code:"a""#),
            ("../lib/io.c:12:5", r#"code:"../lib/io.c:12:5" path:lib/io.c"#),
            ("node.parent", r#"code:"node.parent""#),
            ("case:", r#"code:"case:""#),
            ("\"open", r#"code:""open" ELSE this `"` is never closed, and no file has the text as it stands"#),
            ("or", r#"code:"or""#),
            ("a name or (", r#"code:"a name or (" ELSE full:"a name or (" ELSE +code:"a" +(code:"name" code:"(")"#),
        ],
    );
}

#[test]
fn the_box_has_operators_and_filters() {
    check(
        "query",
        &[
            (r#""a b" /c+ d/"#, r#"+code:"a b" +code:/c+ d/"#),
            ("a OR b file:lib", r#"+(code:"a" code:"b") +path:lib"#),
            ("a or b", r#"code:"a or b" ELSE code:"a" code:"b""#),
            ("f:lib", r#"code:"f:lib" ELSE path:lib"#),
            ("“a b”", r#"code:"a b""#),
            ("-path:test", "+*:* -path:test"),
            ("a AND b", r#"+code:"a" +code:"b""#),
            ("(f() OR g) -lang:c", r#"+(code:"f()" code:"g") -lang:C"#),
            ("sym:Box* repo:core case:yes", "+defs:Box* +project:core"),
            ("x = 1 -path:test/", r#"+code:"x = 1" -path:test/ ELSE +code:"x" +code:"=" +code:"1" -path:test/"#),
        ],
    );
    assert_eq!(parse(&[("query", "a rev:v1.2")]).unwrap().revision(), "v1.2");
    let reading = parse(&[("query", "pth:lib")]).unwrap().interpretations[0].reading.clone();
    assert_eq!(reading[0].meaning, "the text “pth:lib” in any case (pth: is not a filter, but path: is)");
}

#[test]
fn an_error_points_at_its_place() {
    for (field, text, position, message) in [
        ("full", "é (a b", 2, "this `(` is never closed"),
        ("full", "a b)", 3, "this `)` closes nothing"),
        ("full", "a \"b", 2, "this `\"` is never closed"),
        ("full", "a AND", 2, "needs a term after it"),
        ("full", "OR a", 0, "needs a term before it"),
        ("full", "a dfs:b", 2, "no field called `dfs`"),
        ("full", "a [b c]", 2, "starts no range"),
        ("full", "a^b", 1, "needs a number"),
        ("full", "x /a&b/", 4, "`&` is not supported"),
        ("type", "c cxxx", 2, "no type called `cxxx`"),
        ("query", "/ab(c/ lang:c", 3, "unclosed group"),
        ("query", "a lang:nosuch", 7, "no language called `nosuch`"),
        ("query", "a -rev:dev", 2, "cannot be excluded"),
        ("query", "a case:maybe", 7, "no choice for `case:`"),
        ("code", "a\nb", 1, "line by line"),
    ] {
        let error = parse(&[(field, text)]).unwrap_err();
        assert_eq!((error.field, error.position), (field, Some(position)), "{text}: {error}");
        assert!(error.message.contains(message) && error.hint.is_some(), "{text}: {error}");
    }
}

#[test]
fn a_query_past_a_limit_is_refused_and_one_at_it_is_not() {
    let nested = |depth| format!("{}a OR b{}", "(".repeat(depth), ")".repeat(depth));
    for (field, at_limit, past_it) in [
        ("full", "a".repeat(limits::QUERY_LENGTH), "a".repeat(limits::QUERY_LENGTH + 1)),
        ("full", nested(limits::NESTING), nested(limits::NESTING + 1)),
        ("query", nested(limits::NESTING), nested(2000)),
        ("full", "a".repeat(limits::FUZZY_LENGTH) + "~", "a".repeat(limits::FUZZY_LENGTH + 1) + "~"),
        ("full", "a* ".repeat(limits::PATTERNS), "a* ".repeat(limits::PATTERNS + 1)),
        ("full", format!("\"a b\"~{}", limits::SLOP), format!("\"a b\"~{}", limits::SLOP + 1)),
        ("query", r"/\w{40}/".to_owned(), r"/(\w{1000}){1000}/".to_owned()),
    ] {
        parse(&[(field, &at_limit)]).unwrap();
        parse(&[(field, &past_it)]).unwrap_err();
    }
}

#[test]
fn the_longest_substring_compiles() {
    let pattern = Pattern::new(&"\u{3b8}k".repeat(limits::QUERY_LENGTH / 2), false, false).unwrap();
    assert!(!pattern.is_in("\u{398}K"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(
        field in prop::sample::select(vec!["query", "full", "refs", "path", "hist", "type", "code"]),
        text in r#"([-+!()\[\]{}^"~*?:\\/&|.$ \n1aéİ]| OR | or | TO | and |NOT |path:|refs:|case:|rev:|case:no |\PC){0,14}"#,
    ) {
        match parse(&[(field, &text), ("regex", "true")]) {
            Ok(query) => prop_assert!(!query.interpretations.is_empty()),
            Err(error) => prop_assert!(error.position.is_none_or(|position| position <= text.chars().count()), "{error}"),
        }
    }
}
