//! Reads an entity's signature and doc comment from the text around its name.

use refscope_syntax::{Kind, Role, clip};

use crate::engine::SnapshotFacts;
use crate::{Entity, Place};

const LONGEST_SIGNATURE_LINES: u32 = 12;
const LONGEST_SIGNATURE_BYTES: usize = 600;
const LONGEST_COMMENT_LINES: u32 = 40;
const LONGEST_EXPANSION_BYTES: usize = 2000;
const MOST_MADE_NAMES: usize = 50;

/// The summary of an entity that is shown before navigating to it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Description {
    /// Its declaration on one line, without a body.
    pub signature: String,
    /// The comment above it, without the comment marks.
    pub documentation: String,
    /// Whether a body follows the signature.
    pub(crate) has_body: bool,
}

/// What a macro call turns into.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MacroExpansion {
    /// The expanded code, on one line. A long one is clipped.
    pub text: String,
    /// Whether a limit stopped the expansion, so that macros are left in it.
    pub is_cut: bool,
    /// The names that it declares.
    pub names: Vec<String>,
}

impl SnapshotFacts<'_> {
    pub(crate) fn macro_expansion(&self, call: Place) -> Option<MacroExpansion> {
        let expanded = self.expand_call(call)?;
        let source = self.source(call.slot);
        let calls = source.outline().expansions.iter().filter(|own| own.is_call());
        let mut names = Vec::new();
        if calls.clone().any(|own| own.position == call.position) {
            let next = calls.map(|own| own.position).filter(|&own| own > call.position).min();
            let is_its = |place: Place| {
                place.slot == call.slot
                    && place.position >= call.position
                    && next.is_none_or(|next| place.position < next)
            };
            for made in self.with_macros_expanded(&source).all_made().filter(|own| is_its(own.place())) {
                let is_new = !made.kind.is_local() && !made.name().is_empty() && !names.contains(&made.written_name());
                names.extend((is_new && names.len() < MOST_MADE_NAMES).then(|| made.written_name()));
            }
        }
        let text = clip(&expanded.text, 0..0, LONGEST_EXPANSION_BYTES).to_string();
        Some(MacroExpansion { text, is_cut: expanded.is_cut, names })
    }

    /// Prefers a function's declaration, which has the default arguments and usually the comment. For anything else it
    /// prefers the definition, since a forward declaration has neither.
    pub(crate) fn describe(&self, entity: &Entity) -> Description {
        let is_preferred = |role| (role == Role::Declaration) == (entity.kind == Kind::Function);
        let mut locations = entity.locations.clone();
        locations.sort_by_key(|location| !is_preferred(location.role));
        let mut descriptions =
            locations.iter().take(2).map(|location| self.describe_place(location.place, entity.kind));
        let mut description = descriptions.next().unwrap_or_default();
        if description.documentation.is_empty() && entity.kind == Kind::Function {
            description.documentation = descriptions.next().unwrap_or_default().documentation;
        }
        description
    }

    fn describe_place(&self, Place { slot, position }: Place, kind: Kind) -> Description {
        let first = position.line.saturating_sub(LONGEST_COMMENT_LINES).max(1);
        let mut above = self.lines(slot, first..=position.line + LONGEST_SIGNATURE_LINES);
        let mut declaration = above.split_off(((position.line - first) as usize).min(above.len()));
        let mut name_offset = position.column as usize;
        if kind == Kind::Function || kind.is_class() {
            // A template head, an attribute or a result type may stand on the lines before.
            let is_head = |line: &mut String| {
                let line = line.trim();
                !line.is_empty() && comment_text(line).is_none() && !line.ends_with([';', '{', '}', ':', ')', ','])
            };
            for head in std::iter::from_fn(|| above.pop_if(is_head)).take(3) {
                name_offset += head.len() + 1;
                declaration.insert(0, head);
            }
        }
        let mut comment: Vec<&str> = above.iter().rev().map_while(|line| comment_text(line.trim())).collect();
        comment.reverse();
        let text = declaration.join("\n");
        let (signature, rest) = signature(&text, name_offset, kind);
        let documentation = docstring(rest).filter(|_| signature.ends_with(':')).unwrap_or(comment);
        let rest = rest.trim_start();
        let after_clauses =
            ["where", "throws"].iter().any(|word| rest.starts_with(word)).then(|| rest.find(['{', ';']));
        let has_body = rest[after_clauses.flatten().unwrap_or(0)..].starts_with('{') || signature.contains(") =>");
        Description { documentation: documentation.join("\n").trim().to_owned(), signature, has_body }
    }
}

/// The lines of the string that a Python body starts with.
fn docstring(body: &str) -> Option<Vec<&str>> {
    let body = body.trim_start().trim_start_matches('r');
    let (quotes, text) = ["\"\"\"", "'''"].into_iter().find_map(|quotes| Some((quotes, body.strip_prefix(quotes)?)))?;
    let cut = (!text.contains(quotes)).then_some("…");
    Some(text.split(quotes).next()?.lines().map(str::trim).chain(cut).collect())
}

fn comment_text(line: &str) -> Option<&str> {
    let marks = ["///", "//!", "//", "/**", "/*!", "/*", "*/", "* ", "# ", "; "];
    let text = if matches!(line, "*" | "#") { "" } else { marks.iter().find_map(|mark| line.strip_prefix(mark))? };
    Some(text.strip_prefix(' ').unwrap_or(text).trim_end_matches("*/").trim_end())
}

/// The text up to the end of the declaration whose name starts at `name_offset`, and what follows.
fn signature(text: &str, name_offset: usize, kind: Kind) -> (String, &str) {
    let (mut depth, mut end) = (0, text.len());
    for (offset, byte) in text.bytes().enumerate().skip(name_offset) {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        let is_continued = || {
            text[..offset].trim_end().ends_with([',', '=', '\\']) || text[offset..].trim_start().starts_with([':', '-'])
        };
        let is_initializer =
            || kind == Kind::Function && text[offset..].starts_with(": ") && text[..offset].ends_with(' ');
        let ends = match byte {
            b'{' | b';' => true,
            b',' => kind == Kind::Enumerator,
            b':' => is_initializer(),
            b'\n' => !is_continued(),
            _ => false,
        };
        if depth < 0 || (depth == 0 && ends) {
            end = offset + usize::from(depth < 0);
            break;
        }
    }
    // Other members may share its line.
    let head = &text[..text.floor_char_boundary(name_offset.min(end))];
    let is_member = matches!(kind, Kind::Function | Kind::Member);
    let start = head.rfind(['{', ';']).filter(|&at| is_member && !head[at..].contains('}')).map_or(0, |at| at + 1);
    let start = head.rfind("} ").filter(|_| kind == Kind::Function).map_or(start, |at| start.max(at + 1));
    let words: Vec<&str> = text[start..end].split_whitespace().filter(|&word| word != "\\").collect();
    (clip(&words.join(" ").replace("( ", "("), 0..0, LONGEST_SIGNATURE_BYTES).to_string(), &text[end..])
}
