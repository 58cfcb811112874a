//! Any bytes, in each language with a lexer of our own, give facts that fit their text and survive storage.

#![no_main]

use refscope_syntax::{FrameFacts, Language, Outline, Text, analyse};

const NAMES: &[&str] = &[
    "a.cpp", "a.c", "a.td", "a.ll", "a.mir", "a.mlir", "a.s", "a.cmake", "a.mk", "a.hlsl", "a.wgsl", "a.swift",
    "a.scala", "a.dts", "Kconfig",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let text = Text::decode(bytes);
    // libFuzzer stops at a panic even if the analyser catches it.
    let facts = analyse(Language::detect(NAMES[usize::from(choice) % NAMES.len()], &text), &text);
    for (span, frame) in text.frames().iter().zip(&facts.frames) {
        let frame_text = &text.as_str()[span.text.clone()];
        assert!(frame.marks.iter().all(|mark| frame_text.get(mark.range()).is_some()));
        assert!(frame.marks.windows(2).all(|pair| pair[0].end <= pair[1].start));
        assert_eq!(postcard::from_bytes::<FrameFacts>(&postcard::to_stdvec(frame).unwrap()).unwrap(), *frame);
    }
    let outline: Outline = postcard::from_bytes(&postcard::to_stdvec(&facts.outline).unwrap()).unwrap();
    assert_eq!(outline, facts.outline);
    for (symbol, id) in outline.symbols.iter().zip(0..) {
        assert!(symbol.parent.is_none_or(|parent| parent < id));
        outline.written_scopes(symbol);
    }
    assert!(facts.units.iter().all(|unit| unit.unpack().is_some()));
});
