//! Any bytes decode as stored facts, or are refused, in bounded time and memory.

#![no_main]

use refscope_syntax::{FrameFacts, Outline, PackedUnit};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(postcard::from_bytes::<FrameFacts>(bytes));
    drop(postcard::from_bytes::<Outline>(bytes));
    drop(postcard::from_bytes::<PackedUnit>(bytes).map(|unit| unit.unpack()));
});
