//! Whatever the text, analysis ends without a panic and its facts fit that text.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use refscope_syntax::Shortfall;

use crate::check::check;
use crate::render::Analysed;

const LEXED: &[&str] = &[
    "a.cpp", "a.c", "a.td", "a.ll", "a.mir", "a.mlir", "a.s", "a.cmake", "a.mk", "a.scala", "a.swift", "a.wgsl",
    "a.hlsl", "a.vue", "a.svelte",
];

const WORDS: &str = r#"a b Box MACRO_NAME __x é 0 1.5 "s" " ' ( ) ( ) { } { } [ ] < > , ; ; : :: . -> ... * & && = + ? ~ ! # ##
    \ /* */ // [{ }] $x ${ $( % %a @a @ ^a if else for while do case default goto return try catch class struct enum
    namespace template typename using typedef operator auto int const static friend new decltype requires extern
    public override #if #else #endif #define #include def defm multiclass let in foreach defvar !foreach NAME
    define declare func.func --- | name: body: .macro .endm .include function( endfunction( foreach( set( include
    val var func extension package ` """ \( s" #" uniform <p <P <script> </script> :a= {{ }}"#;

#[track_caller]
fn assert_sound(path: &str, source: &str) -> Analysed {
    let file = Analysed::new(path, source.as_bytes());
    assert_ne!(file.facts.shortfall, Some(Shortfall::Panicked), "{path}");
    for (span, frame) in file.text.frames().iter().zip(&file.facts.frames) {
        let text = &file.text.as_str()[span.text.clone()];
        assert!(frame.marks.iter().all(|mark| text.get(mark.range()).is_some()), "{path}");
        assert!(frame.marks.windows(2).all(|pair| pair[0].end <= pair[1].start), "{path}");
    }
    let symbols = file.facts.outline.symbols.iter().zip(0..);
    assert!(symbols.into_iter().all(|(symbol, id)| symbol.parent.is_none_or(|parent| parent < id)), "{path}");
    file
}

fn soup() -> impl Strategy<Value = String> {
    let word = prop::sample::select(WORDS.split_whitespace().collect::<Vec<_>>());
    let gap = prop::sample::select(&["", " ", " ", " ", "\n", "\n\t"][..]);
    prop::collection::vec((word, gap), 0..60).prop_map(|words| words.iter().flat_map(|pair| [pair.0, pair.1]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_tokens_can_be_read(source in soup()) {
        for path in LEXED {
            assert_sound(path, &source);
        }
        assert_sound("a.cpp", &format!("void f() {{ {source} }}"));
    }
}

/// Cuts pieces out of each language's fixture, and puts others in.
#[test]
fn half_written_source_can_be_read() {
    let config =
        ProptestConfig { cases: 20, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    for (path, marked) in crate::fixtures::FIXTURES {
        let source = crate::check::strip(marked).0;
        let edit = (0..source.len(), 0..200usize, soup());
        let outcome = TestRunner::new(config.clone()).run(&edit, |(start, length, inserted)| {
            let (start, end) = (source.floor_char_boundary(start), source.floor_char_boundary(start + length));
            assert_sound(path, &source[..start]);
            assert_sound(path, &[&source[..start], &inserted, &source[end..]].concat());
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn an_unfinished_definition_is_still_found() {
    check("a.py", "def whole§(function)(): pass\nclass Half§(class)(Base\n");
    check("a.rs", "fn whole§(function)() {}\nfn half§(function)(size: u32) { if size {");
    check("a.kt", "fun half§(function)(size: Int) { if (");
}

#[test]
fn a_text_too_large_to_parse_keeps_its_references() {
    let file = assert_sound("a.js", &format!("first{}last", " ".repeat(9 << 20)));
    assert_eq!((file.facts.shortfall, file.spelling(1)), (Some(Shortfall::TooLarge), "last"));
}

#[test]
fn deep_nesting_keeps_its_references() {
    for opener in
        ["(", "{", "[", "a<", "a(", "[]{", "namespace a{", "struct a{", "if(a)", "if a then ", "a::", "a.", "*"]
    {
        for head in ["", "void f(){", "def a:b<"] {
            for path in ["a.cpp", "a.td", "a.js"] {
                let file = assert_sound(path, &format!("{head}{} last", opener.repeat(1100)));
                let last = file.names.len().checked_sub(1).map(|name| file.spelling(name));
                assert_eq!(last, Some("last"), "{path}: {head}{opener}");
            }
        }
    }
}

#[test]
fn arms_beyond_the_limit_are_owned_up_to() {
    for (arms, shortfall) in [(32, None), (33, Some(Shortfall::TooManyArms))] {
        let heads: String = (0..arms).map(|arm| format!("#elif N == {arm}\nint run{arm}(void)\n")).collect();
        let file = assert_sound("a.c", &format!("#if{}#endif\n{{ return 0; }}\n", &heads["#elif".len()..]));
        assert_eq!((file.facts.shortfall, file.facts.outline.symbols.len()), (shortfall, 32));
    }
}
