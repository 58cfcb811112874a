//! Writes source text as HTML, in colour, and names the characters in it that a reader could not see.

use std::cell::Cell;
use std::fmt::Write;
use std::ops::Range;

use refscope_syntax::{Class, Mark};

/// The span that names an invisible character takes forty bytes. Past this size of page, they are only replaced.
const LARGEST_NAMING_PAGE_BYTES: usize = 64 << 20;

/// Whether a page of these texts might reach that size. Such a page is not streamed, since its size must be watched.
pub(crate) fn may_outgrow_naming<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let may_start_one = |byte: &u8| matches!(byte, ..b'\t' | 0x0b..b' ' | 0x7f | 0xc0..);
    texts.map(|text| text.bytes().filter(may_start_one).count()).sum::<usize>() * 40 > LARGEST_NAMING_PAGE_BYTES
}

/// Colours stretches of source for a template. It counts what it has drawn, so that the limit on naming holds there too.
#[derive(Default)]
pub(crate) struct Painter(Cell<usize>);

impl Painter {
    pub(crate) fn plain(&self, text: &str) -> String {
        self.coloured(text, 0..text.len(), &[])
    }

    /// `marks` count from the start of `text`.
    pub(crate) fn coloured(&self, text: &str, range: Range<usize>, marks: &[Mark]) -> String {
        let mut html = String::with_capacity(2 * range.len());
        if self.0.get() > LARGEST_NAMING_PAGE_BYTES {
            code(
                &mut html,
                &text[range]
                    .replace(|character| !matches!(character, '\t' | '\n') && is_invisible(character), "\u{fffd}"),
            );
        } else {
            coloured(&mut html, text, range, marks);
        }
        self.0.update(|drawn| drawn + html.len());
        html
    }
}

/// Appends source text as the content of an element. An invisible character stays, so that it is copied,
/// but inside a span that names it and confines its effect on direction.
#[inline(always)]
pub(super) fn code(out: &mut String, text: &str) {
    if text.bytes().any(needs_care) { careful_code(out, text) } else { out.push_str(text) }
}

#[inline]
fn needs_care(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0);
        while byte < 0x7f {
            table[byte as usize] =
                matches!(byte, b'&' | b'<' | b'>') || (byte < b' ' && !matches!(byte, b'\t' | b'\n'));
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn careful_code(out: &mut String, mut text: &str) {
    while let Some(at) = text.bytes().position(needs_care) {
        out.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        match rest.next() {
            Some('&') => out.push_str("&amp;"),
            Some('<') => out.push_str("&lt;"),
            Some('>') => out.push_str("&gt;"),
            Some(character) if is_invisible(character) && out.len() > LARGEST_NAMING_PAGE_BYTES => {
                out.push(char::REPLACEMENT_CHARACTER);
            }
            Some(character) if is_invisible(character) => {
                // HTML parsers drop a NUL, which would shift the columns after it.
                let shown = if character == '\0' { char::REPLACEMENT_CHARACTER } else { character };
                let _ = write!(out, r#"<span class="inv" data-code="U+{:04X}">{shown}</span>"#, u32::from(character));
            }
            character => out.extend(character),
        }
        text = rest.as_str();
    }
    out.push_str(text);
}

/// Controls, spaces that pass for a plain one, characters of no width, and those that change direction.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{a0}' | '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}'
            | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{206f}'
            | '\u{3164}' | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Several times as fast as `write!`, and a page can hold half a million numbers.
#[inline]
pub(super) fn push_number(out: &mut String, number: u32) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// The tag that colours a token, if it has a colour.
pub(super) fn opening_tag(class: Class) -> Option<&'static str> {
    match class {
        Class::Keyword => Some(r#"<span class="k">"#),
        Class::Comment => Some(r#"<span class="c">"#),
        Class::String | Class::Include => Some(r#"<span class="t">"#),
        Class::Number => Some(r#"<span class="n">"#),
        Class::Directive => Some(r#"<span class="p">"#),
        Class::Name | Class::Defines(_) | Class::Declares(_) => None,
    }
}

/// Appends `text[range]` in colour, without links. `marks` count from the start of `text`.
pub(super) fn coloured(out: &mut String, text: &str, range: Range<usize>, marks: &[Mark]) {
    let mut at = range.start;
    let rest = &marks[marks.partition_point(|mark| mark.range().end <= range.start)..];
    for mark in rest.iter().take_while(|mark| mark.range().start < range.end) {
        let Some(tag) = opening_tag(mark.class) else { continue };
        let (start, end) = (mark.range().start.max(at), mark.range().end.min(range.end));
        if start < end {
            code(out, &text[at..start]);
            out.push_str(tag);
            code(out, &text[start..end]);
            out.push_str("</span>");
            at = end;
        }
    }
    code(out, &text[at..range.end]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_named_and_kept() {
        let mut html = String::new();
        code(&mut html, "a<\tgröße\u{202e}&");
        assert_eq!(html, "a&lt;\tgröße<span class=\"inv\" data-code=\"U+202E\">\u{202e}</span>&amp;");
    }

    #[test]
    fn only_a_text_with_many_unusual_characters_may_outgrow_naming() {
        assert!(may_outgrow_naming(std::iter::repeat_n(&*"\u{200b}\u{1}".repeat(1000), 1000)));
        assert!(!may_outgrow_naming(std::iter::repeat_n(&*"a\t\n".repeat(1000), 1000)));
    }

    #[test]
    fn a_token_is_cut_to_the_range() {
        let mut html = String::new();
        coloured(&mut html, "/* a\nb */ x", 5..11, &[Mark { start: 0, end: 9, class: Class::Comment }]);
        assert_eq!(html, r#"<span class="c">b */</span> x"#);
    }
}
