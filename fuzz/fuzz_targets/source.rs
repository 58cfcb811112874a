//! Any bytes, in each language and way of decoding, give facts that fit their text and survive storage.

#![no_main]

use std::sync::Arc;

use refscope_syntax::preprocess::{FileId, Macro, MacroSources, Preprocessor, ScannedText};
use refscope_syntax::{Decoding, FrameFacts, Language, Outline, Text, analyse};

const NAMES: &[&str] = &[
    "a.cpp", "a.c", "a.td", "a.ll", "a.mir", "a.mlir", "a.s", "a.cmake", "a.mk", "a.hlsl", "a.wgsl", "a.swift",
    "a.scala", "a.dts", "Kconfig", "a.m", "a.y", "a.l", "a.rs", "a.py", "a.go", "a.java", "a.kt", "a.cs", "a.js",
    "a.ts", "a.tsx", "a.vue", "a.svelte", "a.rb", "a.php", "a.sh",
];

/// A file that includes itself wherever it includes anything.
struct OneFile(Arc<ScannedText>);

impl MacroSources for OneFile {
    fn text(&self, _: FileId) -> Arc<ScannedText> {
        self.0.clone()
    }

    fn list_included(&self, file: FileId, _: u32) -> Option<FileId> {
        Some(file)
    }

    fn header_macro(&self, _: &str) -> Option<Macro> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [language, decoding, bytes @ ..] = input else { return };
    let name = NAMES[usize::from(*language) % NAMES.len()];
    let decoding = match decoding {
        1 => Decoding::NOTEBOOK,
        2 => Decoding::from_label("Shift_JIS").unwrap(),
        3 => Decoding::from_label("UTF-16LE").unwrap(),
        _ => Decoding::default(),
    };
    let text = Text::decode_as(bytes, decoding);
    // libFuzzer stops at a panic even if the analyser catches it.
    let facts = analyse(Language::detect(name, &text), &text);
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
    if matches!(name, "a.cpp" | "a.c") {
        let file = OneFile(Arc::new(ScannedText::new(text.as_str().to_owned())));
        Preprocessor::new(&file, 0).declarations(&outline);
        Preprocessor::new(&file, 0).labels(&outline);
    }
});
