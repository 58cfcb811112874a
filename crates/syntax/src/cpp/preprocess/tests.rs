use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::{Language, Outline, Text, analyse};

/// File 0 is the one that is expanded, and each of its includes means file 1.
struct Files([Arc<ScannedText>; 2]);

impl Files {
    fn new(main: &str, list: &str) -> Self {
        Self([main, list].map(|text| Arc::new(ScannedText::new(text.to_owned()))))
    }

    fn outline(&self) -> Outline {
        analyse(Language::CPP, &Text::decode(self.0[0].text.as_bytes())).outline
    }
}

impl MacroSources for Files {
    fn text(&self, file: FileId) -> Arc<ScannedText> {
        self.0[file as usize].clone()
    }

    fn list_included(&self, _: FileId, _: u32) -> Option<FileId> {
        Some(1)
    }

    fn header_macro(&self, _: &str) -> Option<Macro> {
        None
    }
}

/// Expands the call on the last line.
fn last_call(source: &str) -> ExpandedCall {
    let position = Position { line: source.lines().count() as u32, column: 0 };
    Preprocessor::new(&Files::new(source, ""), 0).call(position).unwrap()
}

#[test]
fn replacement_follows_the_language() {
    for (source, expected) in [
        ("#define TWICE(x) x + x\n#define ONE 1\nTWICE(ONE)", "1 + 1"),
        ("#define GLUE(a, b) a##b\n#define ONE 1\nGLUE(ONE, _TWO)", "ONE_TWO"),
        ("#define GLUE(a, b) a##b\n#define OUTER(a) GLUE(n, a)\n#define ONE 1\nOUTER(ONE)", "n1"),
        ("#define GLUE(a, b, c) x a##b##c\nGLUE(, , z)", "x z"),
        ("#define SAY(x) #x\nSAY(a  \"b\")", r#""a \"b\"""#),
        ("#define LOOP(x) x + LOOP(x)\nLOOP(1)", "1 + LOOP(1)"),
        ("#define PING PONG + 1\n#define PONG PING + 2\nPING", "PING + 2 + 1"),
        ("#define LOG(form, ...) log(form, ##__VA_ARGS__)\nLOG(a)", "log(a)"),
        ("#define LOG(form, rest...) log(form, rest)\nLOG(a, (b, c), d)", "log(a, (b, c), d)"),
        ("#define LOG(...) log(0 __VA_OPT__(,) __VA_ARGS__)\nLOG()", "log(0)"),
        ("#define F(x) [x]\n#define NAME F\nNAME(2)", "[2]"),
        ("#define V 1\n#undef V\n#define V 2\nV", "2"),
        ("#define A\n#if (!defined(A) || defined(B))\n#define V 1\n#endif\nV", "1"),
        ("#define DIVIDE(a, b) a/b\nDIVIDE(été,*p)", "été/ *p"),
        ("#if 0\n#define V 1\n#else\n#define V 2\n#endif\nV", "2"),
    ] {
        assert_eq!(last_call(source), ExpandedCall { text: expected.to_owned(), is_cut: false }, "{source}");
    }
}

#[test]
fn an_expansion_that_explodes_is_cut_and_says_so() {
    let doubling = |body: &str| -> String {
        let level = |n: u32| format!("#define M{n}(x) {}\n", body.replace("NEXT", &format!("M{}", n + 1)));
        (0..60).map(level).chain(["#define GLUE(a, b) a##b\n#define M60(x) x\nM0(a)".to_owned()]).collect()
    };
    let long = format!("#define S \"{}\"\n#define A{}\nA", "s".repeat(50_000), " S".repeat(1000));
    let wide = format!("#define F(x){}\nF({})", " x".repeat(20_000), "a ".repeat(20_000));
    let nested = format!("#define F(x) x\n{}a{}", "F(".repeat(5000), ")".repeat(5000));
    for source in [doubling("NEXT(x) NEXT(x)"), doubling("NEXT(x x)"), doubling("NEXT(x##x)"), nested, long, wide] {
        let expanded = last_call(&source);
        assert!(expanded.is_cut && expanded.text.len() < 2 << 20, "{} bytes", expanded.text.len());
    }
}

#[test]
fn a_list_that_includes_itself_ends() {
    let files = Files::new("#include \"a.def\"\n", &"#include \"a.def\"\n".repeat(50));
    assert!(Preprocessor::new(&files, 0).declarations(&files.outline()).is_cut);
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_soup_of_directives_gives_a_sound_outline(
        pieces in prop::collection::vec(prop::sample::select(&[
            "\n#define A", "\n#define B(x, y)", "\n#define C(...)", "\n#undef A", "\n#if", "\n#ifdef A", "\n#else", "\n#endif",
            "\n#include \"l.def\"\n", "\n", "\nA\n", "A", "B(", "C(", "x", "y", "##", "#", "(", ")", "{", "}", ",", ";",
            "__VA_ARGS__", "__VA_OPT__", "int", "namespace", "struct", "enum", "é", "\"", "/", "*",
        ][..]), 0..60),
    ) {
        let (main, list) = pieces.split_at(pieces.len() * 3 / 4);
        let files = Files::new(&main.join(" "), &list.join(" "));
        let (plain, start) = (files.outline(), Position { line: 2, column: 0 });
        Preprocessor::new(&files, 0).call(start);
        for expanded in [
            Preprocessor::new(&files, 0).declarations(&plain),
            Preprocessor::new(&files, 0).declaration_at(&plain, start, None, Origin::Spelling),
        ] {
            let symbols = &expanded.outline.symbols;
            prop_assert_eq!(symbols.len(), plain.symbols.len() + expanded.files.len());
            prop_assert!(symbols.iter().all(|own| expanded.outline.ancestors(own).nth(symbols.len()).is_none()));
        }
    }
}
