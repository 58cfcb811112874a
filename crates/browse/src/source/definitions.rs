//! Every definition of one file, locals and arguments included, as OpenGrok's API lists them.

use std::collections::HashMap;

use refscope_syntax::{Class, Kind, Mark, Position, clip};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{IndexedFile, Result};

/// Longer lines and signatures are cut, so that a generated line of many definitions does not cost its square.
const LONGEST_TEXT_BYTES: usize = 1000;

/// One definition.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    symbol: String,
    /// Such as `function in Box` or `local`.
    r#type: String,
    line: u32,
    /// The name's column, in characters from 0.
    line_start: usize,
    /// The column after the name.
    line_end: usize,
    /// The line with runs of blanks collapsed; for an argument, its function and that function's signature.
    text: String,
    /// The parameters of a function or macro, with their brackets.
    #[schema(required)]
    signature: Option<String>,
    /// The classes and namespaces around it.
    #[schema(required)]
    namespace: Option<String>,
}

impl IndexedFile<'_> {
    /// What it defines, in order of position.
    pub fn definitions(self) -> Result<Vec<Definition>> {
        let (view, slot) = (self.view, self.slot);
        let outline = view.outline(slot)?;
        let symbols: HashMap<_, _> = outline.symbols.iter().map(|symbol| (symbol.position, symbol)).collect();
        let frames: Vec<_> = view.frames_of(slot).collect();
        let texts = view.scan_frames(&frames)?;
        let text: String = texts.iter().map(|frame| frame.text.as_str()).collect();

        let (mut found, mut cursor, mut frame_start) = (Vec::new(), Cursor::default(), 0);
        // The function that arguments belong to, and where its parameters end.
        let mut head = (String::new(), 0);
        for (frame, facts) in texts.iter().zip(view.facts_of_frames(&frames)?) {
            for mark @ &Mark { class, .. } in &facts.marks {
                let Class::Defines(kind) = class else { continue };
                let (start, end) = (frame_start + mark.range().start, frame_start + mark.range().end);
                cursor.advance(&text, start);
                let position = Position { line: cursor.breaks + 1, column: (start - cursor.line_start) as u32 };
                let (name, after) = (&text[start..end], clip(&text[end..], 0..0, LONGEST_TEXT_BYTES).as_str());
                let parameters = match kind {
                    Kind::Function => bracketed(after.trim_start()),
                    Kind::Macro => bracketed(after),
                    _ => None,
                };
                let signature = parameters.map(collapsed);
                if let (Some(parameters), Some(signature)) = (parameters, &signature) {
                    head =
                        (format!("{name}{signature}"), end + after.len() - after.trim_start().len() + parameters.len());
                }
                let line = clip(&text[cursor.line_start..], 0..0, LONGEST_TEXT_BYTES)
                    .as_str()
                    .lines()
                    .next()
                    .unwrap_or_default();
                let namespace = symbols.get(&position).map(|symbol| super::outline::scope_of(&outline, symbol));
                found.push(Definition {
                    symbol: name.to_owned(),
                    r#type: facts.tag(mark).unwrap_or_default(),
                    line: position.line,
                    line_start: cursor.column,
                    line_end: cursor.column + name.chars().count(),
                    text: if kind == Kind::Argument && start < head.1 { head.0.clone() } else { collapsed(line) },
                    signature,
                    namespace: namespace.filter(|namespace| !namespace.is_empty()),
                });
            }
            frame_start += frame.text.len();
        }
        Ok(found)
    }
}

/// Counts lines and columns in one pass over a text.
#[derive(Default)]
struct Cursor {
    offset: usize,
    breaks: u32,
    line_start: usize,
    column: usize,
}

impl Cursor {
    fn advance(&mut self, text: &str, to: usize) {
        for (index, character) in text[self.offset..to].char_indices() {
            self.column += 1;
            if character == '\n' {
                (self.breaks, self.line_start, self.column) = (self.breaks + 1, self.offset + index + 1, 0);
            }
        }
        self.offset = to;
    }
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The round brackets that `text` starts with, and what they hold.
fn bracketed(text: &str) -> Option<&str> {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    text.starts_with('(').then(|| text.bytes().position(closes).map_or(text, |end| &text[..=end]))
}
