//! Whatever a file holds, its page shows exactly that text and adds no markup but its own.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use refscope_syntax::{Language, Mark, Text, analyse};

use super::text::coloured;
use super::{Links, Listing};
use crate::http::Urls;

const PIECES: &[&str] = &[
    "int ",
    "f",
    "größe",
    "AND",
    "(",
    ")",
    "{",
    "}",
    ";",
    " ",
    "\t",
    "\n",
    "\n",
    "\\\n",
    "/*",
    "*/",
    "//",
    "\"",
    "'",
    "<i>",
    "&lt;",
    "0x1F",
    "\n#include \"a\".h>",
    "\n#define M(x) ",
    "R\"(",
    ")\"",
    "operator<",
    "\u{202e}",
    "\x1b",
    "https://example.org/?a&b",
];

fn marks(text: &Text) -> Vec<Mark> {
    analyse(Language::CPP, text).frames.into_iter().flat_map(|frame| frame.marks).collect()
}

/// The text that a browser would show. Tags must be the page's own, and must pair up within each line.
fn shown(html: &str) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for piece in format!("<>{html}").split('<').skip(1) {
        let (tag, content) = piece.split_once('>').unwrap();
        assert!(tag.matches('"').count() % 2 == 0 && !content.contains('>'), "{piece}");
        match tag.split(' ').next().unwrap() {
            "" => {}
            name @ ("a" | "b" | "span") => open.push(format!("/{name}")),
            closing => assert_eq!(open.pop().as_deref(), Some(closing)),
        }
        if !tag.starts_with(r#"a class="l""#) && !tag.starts_with(r#"a class="hl""#) {
            text.push_str(content);
        }
    }
    assert!(open.is_empty());
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_listing_is_its_text(pieces in prop::collection::vec(select(PIECES), 1..80), first in 1..4u32, is_stored: bool) {
        let text = Text::decode(pieces.concat().as_bytes());
        let links = Links::new(&Urls::new("".into()), "a \"project\"", is_stored.then_some("id"));
        let (marks, lines) = (marks(&text), first..=text.line_count());
        let listing =
            Listing { text: text.as_str(), first_line: 1, marks: &marks, local_lines: &[], lines, links: &links, gutter: None };
        let mut html = String::new();
        listing.write(&mut html);
        let expected: String = text.as_str().lines().skip(first as usize - 1).flat_map(|line| [line, "\n"]).collect();
        prop_assert_eq!(shown(&html), expected);
    }

    #[test]
    fn any_coloured_stretch_is_its_text(pieces in prop::collection::vec(select(PIECES), 1..40), a in 0..99usize, b in 0..99usize) {
        let text = Text::decode(pieces.concat().as_bytes());
        let range = text.as_str().floor_char_boundary(a.min(b))..text.as_str().floor_char_boundary(a.max(b));
        let mut html = String::new();
        coloured(&mut html, text.as_str(), range.clone(), &marks(&text));
        prop_assert_eq!(shown(&html), &text.as_str()[range]);
    }
}
