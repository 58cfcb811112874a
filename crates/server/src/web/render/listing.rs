//! The numbered, coloured and linked lines of a source page.
//!
//! This is the one page that is written without a template, since it is the inner loop of the site.
//! A large file has 150,000 names, so each byte of a link counts: lines have no element of their own, uses are bare
//! relative links, and only definitions that other files can see carry OpenGrok's attributes.

use std::ops::{Range, RangeInclusive};

use refscope_browse::{ObjectId, Piece, find_web_address};
use refscope_syntax::{Class, Mark};

use super::text::{code, opening_tag, push_number};
use crate::http::markup::escape;
use crate::http::{Urls, encode_component};

/// The browser lays out only the chunks that are in sight.
const CHUNK_LINES: u32 = 256;
/// On a page of more lines, the inner chunks go inside `<noscript>`. A browser with scripts skips over them as plain
/// text, and the page's script builds the ones in sight first. Any other reader sees ordinary elements.
const EAGER_LINES: u32 = 16 * CHUNK_LINES;

/// Whether a page of these lines leaves its inner chunks to a script.
pub(crate) fn defers_chunks(lines: &RangeInclusive<u32>) -> bool {
    lines.end().saturating_sub(*lines.start()) >= EAGER_LINES
}

/// Writes what stands between a line's number and its text, such as its blame.
pub(crate) type Gutter<'a> = &'a dyn Fn(&mut String, u32);

/// The addresses behind names, escaped for HTML once.
pub(crate) struct Links {
    /// What follows `?go=LINE:COLUMN`; `None` for a text that is not in the index, whose names are looked up by spelling.
    position_suffix: Option<String>,
    /// Each of these lacks only the name.
    local_references: String,
    references: String,
    definitions: String,
    included_file: String,
}

impl Links {
    /// `view` is the id of the view that holds the text, if one does.
    pub(crate) fn new(urls: &Urls, project: &str, view: Option<&str>) -> Self {
        let search = |field| urls.route("/s").param("project", project).param(field, "").html();
        Self {
            // `&at=` is no character reference, so it needs no escape.
            position_suffix: view.map(|id| urls.relative("").param("at", id).to_string().replacen('?', "&", 1)),
            local_references: if view.is_some() { urls.relative("").param("refs", "").html() } else { search("refs") },
            references: search("refs"),
            definitions: search("defs"),
            included_file: search("path"),
        }
    }

    /// Keeps the names of the file at `path` in a commit that is not indexed.
    pub(crate) fn in_commit(self, urls: &Urls, path: &str, commit: &ObjectId) -> Self {
        let search = |field| urls.to("/definition", path).param("r", commit).param(field, "").html();
        Self {
            position_suffix: self.position_suffix.map(|suffix| format!("{suffix}&r={commit}")),
            definitions: search("name"),
            included_file: search("file"),
            ..self
        }
    }
}

/// A run of whole lines and what is known about it. A page may be written as several, one after another.
pub(crate) struct Listing<'a> {
    pub(crate) text: &'a str,
    /// The number of the line that `text` starts with.
    pub(crate) first_line: u32,
    pub(crate) marks: &'a [Mark],
    /// For each name among the marks: the line of the local that it means, or 0.
    pub(crate) local_lines: &'a [u32],
    /// The lines that the whole page shows.
    pub(crate) lines: RangeInclusive<u32>,
    pub(crate) links: &'a Links,
    pub(crate) gutter: Option<Gutter<'a>>,
}

/// How far a line has been written.
struct Cursor {
    /// The line's number, as text.
    line: String,
    /// An offset in the line and its column in characters, from which the next column is counted.
    counted: (usize, u32),
    /// Whether the whole text has a byte for each character.
    is_ascii: bool,
}

impl<'a> Listing<'a> {
    /// `local_lines` are those of the piece's document, and `lines` those of the whole page.
    pub(crate) fn new(piece: &'a Piece, local_lines: &'a [u32], lines: RangeInclusive<u32>, links: &'a Links) -> Self {
        let local_lines = local_lines.get(piece.facts.names_before as usize..).unwrap_or_default();
        Self {
            text: piece.text(),
            first_line: piece.first_line,
            marks: &piece.facts.marks,
            local_lines,
            lines,
            links,
            gutter: None,
        }
    }

    pub(crate) fn write(&self, out: &mut String) {
        let (mut marks, mut names, mut line_start) = (self.marks, 0, 0);
        let mut cursor = Cursor { line: String::new(), counted: (0, 1), is_ascii: self.text.is_ascii() };
        let unterminated = Some(self.text.len()).filter(|_| !self.text.is_empty() && !self.text.ends_with('\n'));
        let line_ends = memchr::memchr_iter(b'\n', self.text.as_bytes()).chain(unterminated);
        for (line_end, number) in line_ends.zip(self.first_line..=*self.lines.end()) {
            let range = line_start..line_end;
            line_start = line_end + 1;
            let on_line = &marks[..marks.iter().take_while(|mark| mark.range().start < range.end).count()];
            if self.lines.contains(&number) {
                let place = (number - self.lines.start()) % CHUNK_LINES;
                let (chunk_start, chunk_end) = self.chunk_tags(number - place);
                if place == 0 {
                    out.push_str(chunk_start);
                }
                cursor.line.clear();
                push_number(&mut cursor.line, number);
                cursor.counted = (range.start, 1);
                out.push_str(if number.is_multiple_of(10) {
                    r#"<a class="hl" name=""#
                } else {
                    r#"<a class="l" name=""#
                });
                out.extend([cursor.line.as_str(), "\" href=\"#", &cursor.line, "\">", &cursor.line, "</a>"]);
                if let Some(gutter) = self.gutter {
                    gutter(out, number);
                }
                self.write_line(out, range, on_line, names, &mut cursor);
                out.push_str(if place + 1 == CHUNK_LINES || number == *self.lines.end() { chunk_end } else { "\n" });
            }
            let finished = on_line.iter().take_while(|mark| mark.range().end <= line_start).count();
            names += marks[..finished].iter().filter(|mark| mark.class.is_name()).count();
            marks = &marks[finished..];
        }
    }

    /// What opens the chunk that starts at `first_line`, and what ends its last line.
    fn chunk_tags(&self, first_line: u32) -> (&'static str, &'static str) {
        if self.lines.end() - first_line < CHUNK_LINES {
            (r#"<span class="chunk last">"#, "\n</span>")
        } else if first_line == *self.lines.start() || !defers_chunks(&self.lines) {
            (r#"<span class="chunk">"#, "\n</span>")
        } else {
            (r#"<span class="chunk deferred"><noscript>"#, "\n</noscript></span>")
        }
    }

    fn write_line(
        &self,
        out: &mut String,
        range: Range<usize>,
        marks: &[Mark],
        mut name_number: usize,
        cursor: &mut Cursor,
    ) {
        let mut at = range.start;
        for mark in marks {
            let token = mark.range().start.max(at)..mark.range().end.min(range.end);
            if !token.is_empty() {
                code(out, &self.text[at..token.start]);
                at = token.end;
                self.write_token(out, mark.class, token, name_number, cursor);
            }
            name_number += usize::from(mark.class.is_name());
        }
        code(out, &self.text[at..range.end]);
    }

    fn write_token(&self, out: &mut String, class: Class, token: Range<usize>, name: usize, cursor: &mut Cursor) {
        let text = &self.text[token.clone()];
        match class {
            Class::Keyword => return enclose(out, "<b>", text, "</b>"),
            Class::Comment => return write_comment(out, text),
            Class::String | Class::Number | Class::Directive => {
                return enclose(out, opening_tag(class).unwrap_or("<span>"), text, "</span>");
            }
            Class::Include => {
                out.push_str(r#"<a class="inc" href=""#);
                self.write_target(out, token, cursor, &self.links.included_file);
            }
            Class::Name => {
                out.push_str(r#"<a href=""#);
                match self.local_lines.get(name).filter(|line| self.lines.contains(line)) {
                    Some(&line) => {
                        out.push('#');
                        push_number(out, line);
                    }
                    None => self.write_target(out, token, cursor, &self.links.definitions),
                }
            }
            Class::Declares(kind) if !kind.is_local() => {
                out.extend([r#"<a class=""#, definition_class(kind.name()), r#"" href=""#]);
                self.write_target(out, token, cursor, &self.links.definitions);
            }
            Class::Defines(kind) if !kind.is_local() => {
                out.extend([r#"<a class=""#, definition_class(kind.name()), r#" intelliWindow-symbol" name=""#]);
                escape(out, text);
                out.push_str(r#"" data-definition-place="def" href=""#);
                write_search(out, &self.links.references, text);
            }
            Class::Defines(kind) | Class::Declares(kind) => {
                out.extend([r#"<a class=""#, definition_class(kind.name()), r#"" href=""#]);
                write_search(out, &self.links.local_references, text);
            }
        }
        enclose(out, "\">", text, "</a>");
    }

    /// Links by position, which the server resolves on a click, or else to `search`.
    fn write_target(&self, out: &mut String, token: Range<usize>, cursor: &mut Cursor, search: &str) {
        let Some(suffix) = &self.links.position_suffix else { return write_search(out, search, &self.text[token]) };
        let (offset, column) = cursor.counted;
        let characters =
            if cursor.is_ascii { token.start - offset } else { self.text[offset..token.start].chars().count() };
        cursor.counted = (token.start, column + characters as u32);
        out.push_str("?go=");
        out.push_str(&cursor.line);
        out.push(':');
        push_number(out, cursor.counted.1);
        out.push_str(suffix);
    }
}

/// Quotes whatever the query language would read as more than a name.
fn write_search(out: &mut String, search: &str, name: &str) {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_') && !matches!(name, "AND" | "OR" | "NOT");
    let quote = if is_plain { "" } else { "%22" };
    out.extend([search, quote]);
    out.extend(encode_component(name.trim_start_matches(['.', '/'])));
    out.push_str(quote);
}

/// A comment, with its web addresses as links.
fn write_comment(out: &mut String, mut text: &str) {
    out.push_str(r#"<span class="c">"#);
    while let Some(address) = find_web_address(text) {
        code(out, &text[..address.start]);
        out.push_str(r#"<a class="url" href=""#);
        escape(out, &text[address.clone()]);
        enclose(out, "\">", &text[address.clone()], "</a>");
        text = &text[address.end..];
    }
    enclose(out, "", text, "</span>");
}

/// Inlined, its tags are copied as constants.
#[inline(always)]
fn enclose(out: &mut String, before: &str, text: &str, after: &str) {
    out.push_str(before);
    code(out, text);
    out.push_str(after);
}

/// OpenGrok's class for a kind of definition.
pub(crate) fn definition_class(kind: &str) -> &'static str {
    match kind {
        "function" | "func" => "xf",
        "method" => "xmt",
        "macro" => "xm",
        "class" | "multiclass" | "concept" => "xc",
        "struct" => "xs",
        "union" => "xu",
        "enum" => "xe",
        "enumerator" => "xer",
        "typedef" | "type" | "tparam" => "xt",
        "namespace" | "alias" | "using" | "module" => "xn",
        "interface" | "trait" => "xi",
        "package" => "xp",
        "local" | "label" => "xl",
        "argument" => "xa",
        "member" => "xmb",
        "field" => "xfld",
        _ => "xv",
    }
}
