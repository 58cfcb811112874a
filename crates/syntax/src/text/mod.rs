//! Turns a file's bytes into the text that every view shows, cut into frames of whole lines.
//!
//! A frame decodes by itself, so ten matching lines do not cost a whole file.

mod decoding;
mod notebook;
mod stand_ins;

use std::borrow::Cow;
use std::ops::Range;

pub use decoding::Decoding;
pub use stand_ins::{LfsPointer, WhyBinary};

use crate::Language;

/// A text frame ends at the first line break after this many bytes.
const TEXT_FRAME_BYTES: usize = 16 * 1024;
const BINARY_FRAME_BYTES: usize = 1024 * 1024;
/// A NUL this early makes a file binary, as it does for git.
const BINARY_PROBE_BYTES: usize = 8000;

/// Where one frame lies in the file and in its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameSpan {
    /// Its bytes in the file.
    pub bytes: Range<usize>,
    /// Its bytes in the decoded text.
    pub text: Range<usize>,
    /// The lines that it holds, counted from 1.
    pub lines: Range<u32>,
}

/// A decoded file. Every line break is `\n`.
#[derive(Debug, Default)]
pub struct Text {
    text: String,
    frames: Vec<FrameSpan>,
    has_replacements: bool,
    is_binary: bool,
    decoding: Decoding,
    /// That of a notebook's cells.
    stated_language: Option<Language>,
}

impl Text {
    /// Decodes a whole file. A binary file has frames but no text.
    pub fn decode(bytes: &[u8]) -> Self {
        Self::decode_as(bytes, Decoding::default())
    }

    /// As [`Self::decode`], for a file that is declared to be something other than UTF-8.
    pub fn decode_as(bytes: &[u8], decoding: Decoding) -> Self {
        let probe = &bytes[..bytes.len().min(BINARY_PROBE_BYTES)];
        if decoding.encoding().decode(probe).0.contains('\0') {
            return Self { decoding, ..Self::binary(bytes.len()) };
        }
        let is_notebook = decoding == Decoding::NOTEBOOK;
        let stated_language = is_notebook.then(|| notebook::language(&decode_frame(bytes, true).0)).flatten();
        // A notebook that is not valid is shown as the text that it is.
        let decoding = if is_notebook && stated_language.is_none() { Decoding::default() } else { decoding };
        let can_cut = decoding.can_cut(bytes);
        let mut decoded = Self { decoding, stated_language, ..Self::default() };
        decoded.text.reserve(bytes.len());
        let mut start = 0;
        while start < bytes.len() {
            let earliest = (start + TEXT_FRAME_BYTES).min(bytes.len());
            let end = memchr::memchr(b'\n', &bytes[earliest..])
                .filter(|_| can_cut)
                .map_or(bytes.len(), |distance| earliest + distance + 1);
            decoded.push_frame(bytes, start..end);
            start = end;
        }
        decoded
    }

    fn binary(size: usize) -> Self {
        let frames = (0..size).step_by(BINARY_FRAME_BYTES).map(|start| FrameSpan {
            bytes: start..size.min(start + BINARY_FRAME_BYTES),
            text: 0..0,
            lines: 1..1,
        });
        Self { frames: frames.collect(), is_binary: true, ..Self::default() }
    }

    fn push_frame(&mut self, file: &[u8], bytes: Range<usize>) {
        let (text, replaced) = self.decoding.frame(&file[bytes.clone()], bytes.start == 0);
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let count = breaks + usize::from(!text.is_empty() && !text.ends_with('\n'));
        let first_line = self.line_count() + 1;
        self.frames.push(FrameSpan {
            bytes,
            text: self.text.len()..self.text.len() + text.len(),
            lines: first_line..first_line + count as u32,
        });
        self.text.push_str(&text);
        self.has_replacements |= replaced;
    }

    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The frames, in order.
    pub fn frames(&self) -> &[FrameSpan] {
        &self.frames
    }

    /// The number of lines, an unterminated last one included.
    pub fn line_count(&self) -> u32 {
        self.frames.last().map_or(0, |frame| frame.lines.end - 1)
    }

    /// Whether some bytes did not decode and stand as U+FFFD.
    pub fn has_replacements(&self) -> bool {
        self.has_replacements
    }

    /// How it was decoded.
    pub fn decoding(&self) -> Decoding {
        self.decoding
    }

    pub(crate) fn stated_language(&self) -> Option<Language> {
        self.stated_language
    }

    /// Whether the file is not text at all.
    pub fn is_binary(&self) -> bool {
        self.is_binary
    }
}

/// [`Decoding::frame`] for a file with no declared encoding.
pub fn decode_frame(bytes: &[u8], is_first: bool) -> (Cow<'_, str>, bool) {
    Decoding::default().frame(bytes, is_first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "größe\n\nend\n".repeat(3000);
        let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("\u{feff}{clean}").encode_utf16().flat_map(unit).collect()
        };
        for bytes in [
            format!("\u{feff}{clean}").into_bytes(),
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            let text = Text::decode(&bytes);
            assert_eq!(text.as_str(), clean);
            assert_eq!(text.line_count(), 9000);
            assert!(!text.has_replacements());
            for frame in text.frames() {
                let alone = decode_frame(&bytes[frame.bytes.clone()], frame.bytes.start == 0).0;
                assert_eq!(alone, &clean[frame.text.clone()]);
            }
        }
    }

    #[test]
    fn bad_bytes_are_replaced_and_reported() {
        let text = Text::decode(b"caf\xe9\nlast");
        assert_eq!((text.as_str(), text.line_count()), ("caf\u{fffd}\nlast", 2));
        assert!(text.has_replacements());
    }

    #[test]
    fn a_nul_makes_a_file_binary() {
        let text = Text::decode(b"\x7fELF\0\0");
        assert!(text.is_binary());
        assert_eq!((text.as_str(), text.frames()[0].bytes.clone()), ("", 0..6));
    }
}
