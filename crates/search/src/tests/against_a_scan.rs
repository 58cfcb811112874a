//! Holds the indexed search to a plain scan of every file, for random queries in each syntax.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use regex::RegexBuilder;

use super::*;
use refscope_syntax::words::composed;

const WORDS: &[&str] = &["alpha", "Alpha", "alphas", "beta", "bet", "mask", "MAS\u{212a}", "größe", "x", "zeta_1"];
const MARKS: &[&str] = &["(", "::", "->", "=", "@@", "\t"];
/// A line of this many spaces ends a frame.
const BLANK_BYTES: usize = 16_400;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Long runs of spaces spread a few words over several frames. Some files are copies.
static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let piece = prop_oneof![
        12 => select(WORDS).prop_map(|word| format!("{word} ")),
        3 => select(MARKS).prop_map(str::to_owned),
        4 => Just("\n".to_owned()),
        1 => Just(format!("\n{}\n", " ".repeat(BLANK_BYTES))),
    ];
    let texts = prop::collection::vec(prop::collection::vec(piece, 0..20).prop_map(|pieces| pieces.concat()), 28);
    let texts = texts.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let file = |n: usize| (format!("p/{}/{n}.txt", ["lib", "test", "app"][n % 3]), texts[n % texts.len()].clone());
    (0..32).map(file).collect()
});
static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::new(&FILES));

/// Matching line numbers by path.
type Found = BTreeMap<String, BTreeSet<u32>>;

fn search(fields: &[(&str, &str)]) -> Found {
    let hits = CORPUS.search(fields).page(0, 100, &LineOptions::default()).unwrap();
    hits.into_iter().map(|hit| (hit.path, hit.lines.iter().map(|line| line.number).collect())).collect()
}

fn scan(matches: impl Fn(&str, &str) -> (bool, BTreeSet<u32>)) -> Found {
    let outcomes = FILES.iter().map(|(path, text)| (format!("/{path}"), matches(path, text)));
    outcomes.filter(|(_, outcome)| outcome.0).map(|(path, outcome)| (path, outcome.1)).collect()
}

fn lines_where(text: &str, accept: impl Fn(&str) -> bool) -> BTreeSet<u32> {
    text.lines().zip(1..).filter(|(line, _)| accept(line)).map(|(_, number)| number).collect()
}

fn found_on(lines: BTreeSet<u32>) -> (bool, BTreeSet<u32>) {
    (!lines.is_empty(), lines)
}

#[derive(Clone, Debug)]
enum Tree {
    Word(&'static str),
    Name(&'static str),
    Wildcard(&'static str, &'static str),
    Fuzzy(&'static str),
    Range(&'static str, &'static str),
    Phrase(&'static str, &'static str, i64),
    Text(&'static str),
    Directory(&'static str),
    And(Box<Tree>, Box<Tree>),
    Or(Box<Tree>, Box<Tree>),
    Without(Box<Tree>, Box<Tree>),
}

fn trees(leaf: impl Strategy<Value = Tree> + 'static) -> impl Strategy<Value = Tree> {
    leaf.prop_recursive(3, 8, 2, |inner| {
        let join = select(&[Tree::And, Tree::Or, Tree::Without][..]);
        (join, inner.clone(), inner).prop_map(|(join, left, right)| join(Box::new(left), Box::new(right)))
    })
}

fn shared_leaves() -> impl Strategy<Value = Tree> {
    prop_oneof![
        select(WORDS).prop_map(Tree::Word),
        select(WORDS).prop_map(Tree::Name),
        select(&[("al*", "^al"), ("*eta", "eta$"), ("be?", "^be.$"), ("/(m|z).*/", "^[mz]")][..])
            .prop_map(|(written, regex)| Tree::Wildcard(written, regex)),
        (select(WORDS), select(WORDS)).prop_map(|(first, second)| Tree::Phrase(first, second, 0)),
        select(&["lib", "test"][..]).prop_map(Tree::Directory),
    ]
}

impl Tree {
    fn written(&self, in_box: bool) -> String {
        let full = if in_box { "word:" } else { "" };
        let both = |left: &Self, operator, right: &Self| {
            format!("({} {operator}{})", left.written(in_box), right.written(in_box))
        };
        match self {
            Self::Word(word) | Self::Wildcard(word, _) => format!("{full}{word}"),
            Self::Name(name) => format!("refs:{name}"),
            Self::Fuzzy(word) => format!("{word}~1"),
            Self::Range(from, to) => format!("[{from} TO {to}}}"),
            Self::Phrase(first, second, 0) => format!("{full}\"{first} {second}\""),
            Self::Phrase(first, second, slop) => format!("\"{first} {second}\"~{slop}"),
            Self::Text(text) => format!("\"{text}\""),
            Self::Directory(name) => format!("path:{name}"),
            Self::And(left, right) => both(left, "", right),
            Self::Or(left, right) => both(left, "OR ", right),
            Self::Without(left, right) => both(left, "-", right),
        }
    }

    /// Whether the file matches, and the lines that hold a wanted term.
    fn scan(&self, path: &str, text: &str) -> (bool, BTreeSet<u32>) {
        let tokens = || {
            let lines = text.lines().zip(1..).filter(|(line, _)| line.len() < BLANK_BYTES);
            lines.flat_map(|(line, number)| refscope_syntax::words::full_text(line).map(move |at| (&line[at], number)))
        };
        let with_token = |accept: &dyn Fn(&str) -> bool| {
            found_on(tokens().filter(|token| accept(token.0)).map(|token| token.1).collect())
        };
        let lower = str::to_lowercase;
        match self {
            Self::Word(word) => with_token(&|token| lower(token) == lower(word)),
            Self::Name(name) => with_token(&|token| composed(token) == composed(name)),
            Self::Wildcard(_, regex) => {
                let regex = regex::Regex::new(regex).unwrap();
                with_token(&|token| regex.is_match(&lower(token)))
            }
            Self::Fuzzy(word) => with_token(&|token| strsim::osa_distance(&lower(token), &lower(word)) <= 1),
            Self::Range(from, to) => with_token(&|token| (lower(from)..lower(to)).contains(&lower(token))),
            Self::Phrase(first, second, slop) => {
                let places = |word: &str| {
                    tokens().zip(0i64..).filter(|(token, _)| lower(token.0) == lower(word)).collect::<Vec<_>>()
                };
                let (firsts, seconds) = (places(first), places(second));
                let pairs = firsts.iter().flat_map(|left| seconds.iter().map(move |right| (left, right)));
                let near = pairs.filter(|(left, right)| left.1 != right.1 && (right.1 - left.1 - 1).abs() <= *slop);
                found_on(near.flat_map(|(left, right)| [left.0.1, right.0.1]).collect())
            }
            Self::Text(wanted) => found_on(lines_where(text, |line| line.len() < BLANK_BYTES && line.contains(wanted))),
            Self::Directory(name) => (path.contains(name), BTreeSet::new()),
            Self::And(left, right) | Self::Or(left, right) | Self::Without(left, right) => {
                let ((left, lines), (right, more)) = (left.scan(path, text), right.scan(path, text));
                match self {
                    Self::And(..) => (left && right, &lines | &more),
                    Self::Or(..) => (left || right, &lines | &more),
                    _ => (left && !right, lines),
                }
            }
        }
    }
}

fn regexes() -> impl Strategy<Value = String> {
    let atoms = &[
        "alph",
        "a",
        "eta",
        "mask",
        "S",
        "öß",
        " ",
        r"\(",
        "::",
        "@",
        ".",
        r"\w",
        r"\s",
        "[^a]",
        "[a-e]",
        r"[^\x00-\x7f]",
        "^",
        "$",
        r"\b",
        r"\A",
        r"\z",
    ];
    select(&atoms[..]).prop_map(str::to_owned).prop_recursive(3, 10, 3, |inner| {
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => (inner.clone(), inner.clone()).prop_map(|(left, right)| format!("({left}|{right})")),
            1 => (inner, select(&["?", "*", "+", "{2}", "{1,3}"][..])).prop_map(|(inner, count)| format!("({inner}){count}")),
        ]
    })
}

fn assert_code_equals_scan(written: &str, is_regex: bool, case: bool) {
    let source = if is_regex { written.to_owned() } else { regex::escape(written) };
    let regex = RegexBuilder::new(&source).case_insensitive(!case).build().unwrap();
    let found = search(&[("code", written), ("regex", &is_regex.to_string()), ("case", &case.to_string())]);
    // The long blank lines are all alike, and slow to scan.
    let matches_blank = regex.is_match(&" ".repeat(BLANK_BYTES));
    let matches = |line: &str| if line.len() == BLANK_BYTES { matches_blank } else { regex.is_match(line) };
    assert_eq!(found, scan(|_, text| found_on(lines_where(text, matches))));
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn opengroks_language(tree in trees(prop_oneof![
        5 => shared_leaves(),
        1 => select(WORDS).prop_map(Tree::Fuzzy),
        1 => (select(WORDS), select(WORDS)).prop_map(|(from, to)| Tree::Range(from, to)),
    ])) {
        prop_assert_eq!(search(&[("full", &tree.written(false))]), scan(|path, text| tree.scan(path, text)));
    }

    /// Where several tokens could serve a match, only the nearest is marked; so the files are compared.
    #[test]
    fn proximity(first in select(WORDS), second in select(WORDS), slop in 1..5i64) {
        let tree = Tree::Phrase(first, second, slop);
        let (found, scanned) = (search(&[("full", &tree.written(false))]), scan(|path, text| tree.scan(path, text)));
        prop_assert!(found.keys().eq(scanned.keys()) && found.iter().all(|(path, lines)| lines.is_subset(&scanned[path])));
    }

    #[test]
    fn the_search_box(tree in trees(prop_oneof![shared_leaves(), select(&["lpha b", "::", "eta", "Al", "öß"][..]).prop_map(Tree::Text)])) {
        let written = format!("{} or \"absent\" case:yes", tree.written(true));
        prop_assert_eq!(search(&[("query", &written)]), scan(|path, text| tree.scan(path, text)));
    }

    #[test]
    fn substrings(words in prop::collection::vec(select([WORDS, MARKS].concat()), 1..3), skip in 0..4usize, take in 1..12usize, case: bool) {
        let text: String = words.join(" ").chars().cycle().skip(skip).take(take).collect();
        assert_code_equals_scan(&text, false, case);
    }

    #[test]
    fn regular_expressions(regex in regexes(), case: bool) {
        assert_code_equals_scan(&regex, true, case);
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn no_text_makes_a_search_panic(
        field in select(&["query", "full", "refs", "defs", "path", "code"][..]),
        text in r#"([-+()\[\]"~*?:\\/^$. aé]|pool|size|İ| OR | or |path:|def:|f:|lang:c|rev:|\PC){0,8}"#,
        caret in 0..12usize,
    ) {
        let fields = [(field, text.as_str()), ("regex", "true")];
        let outcome = DEMO.try_search(&fields, Options::default()).and_then(|mut search| {
            let lines = LineOptions { limit: Some(2), context: 1, syntax: true };
            printed(&search.page(0, 3, &lines)?);
            printed(&search.split_hits(3, &lines)?);
            search.facets();
            search.single_hit(true)?;
            search.near_spellings()
        });
        let completed = complete(&DEMO.view, &DEMO.visible, &request(&fields), field, caret);
        for error in [outcome.err(), completed.err()].into_iter().flatten() {
            prop_assert!(matches!(error, SearchError::Query(_)), "{error}");
        }
        for file in find_files(&DEMO.view, &DEMO.visible, &text, 3) {
            prop_assert!(file.matches.into_iter().all(|run| file.path.get(run).is_some()));
        }
        prop_assert!(find_symbols(&DEMO.view, &DEMO.visible, &text, 3).unwrap().len() <= 3);
    }
}
