//! Any text is read as a trace, a place, a link and a name, and a place's path never leads upwards.

#![no_main]
#![expect(dead_code)]

// These readers are private to their crate, so they are compiled in here.
#[path = "../../crates/browse/src/paste/demangle.rs"]
mod demangle;
#[path = "../../crates/browse/src/paths.rs"]
mod paths;
#[path = "../../crates/browse/src/paste/printed_name.rs"]
mod printed_name;
#[path = "../../crates/browse/src/paste/printed_place.rs"]
mod printed_place;
#[path = "../../crates/browse/src/paste/printed_trace.rs"]
mod printed_trace;

use printed_name::PrintedName;
use printed_place::PrintedPlace;

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).unwrap()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = &*String::from_utf8_lossy(input);
    let found = PrintedPlace::find(text).inspect(|(_, bytes)| assert!(text.get(bytes.clone()).is_some()));
    let of_frames = printed_trace::frames(text).into_iter().filter_map(|frame| frame.place);
    for place in of_frames.chain(found.map(|found| found.0)).chain(PrintedPlace::of_link(text)) {
        assert!(place.path.split('/').all(|name| name != ".."));
    }
    assert!(text.contains(printed_place::without_line(text).0));
    if let Some(name) = PrintedName::parse(demangle::demangled(text).as_deref().unwrap_or(text)) {
        let _ = (name.own(), name.owner(), name.fit(&name));
    }
});
