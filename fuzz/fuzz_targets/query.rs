//! Any text, in each syntax, is a query or an error that points inside it.

#![no_main]

use refscope_search::{Query, Request};

const FIELDS: [&str; 8] = ["query", "full", "defs", "refs", "path", "hist", "type", "code"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_first() else { return };
    let mut request = Request { regex: choice & 8 != 0, case: choice & 16 != 0, ..Request::default() };
    request.set(FIELDS[usize::from(choice) % FIELDS.len()], &String::from_utf8_lossy(text));
    match Query::parse(&request) {
        Ok(query) => drop(query.to_string()),
        Err(error) => assert!(error.position.is_none_or(|position| position <= error.input.chars().count())),
    }
});
