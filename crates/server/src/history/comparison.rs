//! Draws two versions of a file as a table of coloured lines, with the changed words marked.

use std::fmt::Write;
use std::ops::Range;
use std::time::Instant;

use refscope_syntax::{Language, Mark, Text};
use similar::DiffTag;

use super::lines;
use crate::format;
use crate::render::coloured;

/// An unchanged run of this many lines is cut down to its ends, as in OpenGrok.
const LONG_RUN: usize = 20;
const LARGEST_COLOURED_BYTES: usize = 4 << 20;
const LARGEST_COMPARED_BYTES: usize = 16 << 20;
const MOST_COMPARED_LINES: usize = 300_000;
/// In a longer run of changed lines no words are marked.
const LARGEST_PASSAGE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Split,
    Unified,
    Old,
    New,
}

pub(super) struct Style {
    pub(super) layout: Layout,
    /// How many unchanged lines stay beside a change; `None` keeps all.
    pub(super) context: Option<usize>,
    /// Where a gap leads, escaped for HTML.
    pub(super) whole_url: String,
    /// Past this, comparing is coarse and nothing more is coloured.
    pub(super) deadline: Instant,
}

#[derive(Default)]
pub(super) struct Comparison {
    /// Empty if no line differs.
    pub(super) html: String,
    /// Why no line differs.
    pub(super) remark: Option<&'static str>,
    pub(super) added: usize,
    pub(super) removed: usize,
}

impl Comparison {
    pub(super) fn remark(remark: &'static str) -> Self {
        Self { remark: Some(remark), ..Self::default() }
    }

    pub(super) fn new(path: &str, old: &[u8], new: &[u8], style: &Style) -> Self {
        let texts = [old, new].map(Text::decode);
        if old == new {
            return Self::remark(if old.is_empty() { "The file is empty." } else { "The content is the same." });
        } else if texts.iter().any(Text::is_binary) {
            return Self::remark("The file is binary, and its content differs.");
        } else if texts[0].as_str() == texts[1].as_str() {
            return Self::remark("Only line endings or the encoding differ.");
        } else if texts.iter().any(is_too_large) {
            return Self::remark("The file is too large to compare here. The patch has the changes.");
        }
        let [old_lines, new_lines] =
            texts.each_ref().map(|text| text.as_str().split_inclusive('\n').collect::<Vec<_>>());
        let runs = lines::compare(&old_lines, &new_lines, style.deadline);
        let [old, new] = texts.each_ref().map(|text| Side::new(path, text, style.deadline));
        let mut table = Table { old, new, style, drawn: Self::default() };
        let class = if style.layout == Layout::Split { "split" } else { "unified" };
        let _ = write!(table.drawn.html, r#"<table class="diff {class}">"#);
        for (index, run) in runs.iter().enumerate() {
            match run.as_tag_tuple() {
                (DiffTag::Equal, old, new) => table.unchanged(old, new.start, index == 0, index + 1 == runs.len()),
                (_, old, new) => table.changed(old, new),
            }
        }
        table.drawn.html.push_str("</table>");
        table.drawn
    }
}

fn is_too_large(text: &Text) -> bool {
    text.as_str().len() > LARGEST_COMPARED_BYTES || text.line_count() as usize > MOST_COMPARED_LINES
}

/// One version of the file.
struct Side<'a> {
    text: &'a str,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
    marks: Vec<Mark>,
}

impl<'a> Side<'a> {
    fn new(path: &str, text: &'a Text, deadline: Instant) -> Self {
        let language = Language::detect(path, text);
        let marks = if text.as_str().len() > LARGEST_COLOURED_BYTES || Instant::now() > deadline {
            Vec::new()
        } else if language.is_analysed() {
            let frames = refscope_syntax::analyse(language, text).frames.into_iter().zip(text.frames());
            let shifted = |mark: Mark, by: u32| Mark { start: mark.start + by, end: mark.end + by, ..mark };
            frames
                .flat_map(|(facts, frame)| {
                    facts.marks.into_iter().map(move |mark| shifted(mark, frame.text.start as u32))
                })
                .collect()
        } else {
            refscope_syntax::highlight(language, text.as_str(), deadline).marks
        };
        let mut starts = vec![0];
        for line in text.as_str().split_inclusive('\n') {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { text: text.as_str(), starts, marks }
    }

    fn span(&self, lines: &Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end]
    }

    /// One cell. Its number is in the element by which OpenGrok's scrapers tell the kind of line.
    fn cell(&self, out: &mut String, kind: &str, index: usize, words: &[Range<usize>]) {
        let number = index + 1;
        let _ = match kind {
            "removed" => write!(out, r#"<td class="removed"><del class="d">{number}</del>"#),
            "added" => write!(out, r#"<td class="added"><span class="a it">{number}</span>"#),
            _ => write!(out, r#"<td><span class="it">{number}</span>"#),
        };
        let line = self.span(&(index..number));
        let is_ended = self.text[line.clone()].ends_with('\n');
        let (mut at, end) = (line.start, line.end - usize::from(is_ended));
        for word in
            words[words.partition_point(|word| word.end <= line.start)..].iter().take_while(|word| word.start < end)
        {
            let word = word.start.max(at)..word.end.min(end);
            if !word.is_empty() {
                coloured(out, self.text, at..word.start, &self.marks);
                at = word.end;
                out.push_str("<mark>");
                coloured(out, self.text, word, &self.marks);
                out.push_str("</mark>");
            }
        }
        coloured(out, self.text, at..end, &self.marks);
        if !is_ended && !kind.is_empty() {
            out.push_str(r#"<span class="unended" role="img" aria-label="No line break at the end"></span>"#);
        }
        out.push_str("<br/></td>");
    }
}

struct Table<'a> {
    old: Side<'a>,
    new: Side<'a>,
    style: &'a Style,
    drawn: Comparison,
}

impl Table<'_> {
    fn unchanged(&mut self, old: Range<usize>, new_start: usize, is_first: bool, is_last: bool) {
        let (out, layout) = (&mut self.drawn.html, self.style.layout);
        let gap =
            self.style.context.filter(|&context| old.len() >= LONG_RUN.min(3 * context)).map_or(0..0, |context| {
                (if is_first { 0 } else { context })..old.len() - if is_last { 0 } else { context }
            });
        out.push_str("<tbody>");
        for step in (0..old.len()).filter(|step| *step == gap.start || !gap.contains(step)) {
            out.push_str("<tr>");
            if gap.contains(&step) {
                let (columns, url) = (if layout == Layout::Split { 2 } else { 1 }, &self.style.whole_url);
                let hidden = format::count(gap.len(), "unchanged line").replace(',', "");
                let _ = write!(out, r#"<td class="gap" colspan="{columns}"><a href="{url}">{hidden} hidden</a></td>"#);
            } else {
                if matches!(layout, Layout::Split | Layout::Old) {
                    self.old.cell(out, "", old.start + step, &[]);
                }
                if layout != Layout::Old {
                    self.new.cell(out, "", new_start + step, &[]);
                }
            }
            out.push_str("</tr>\n");
        }
        out.push_str("</tbody>");
    }

    fn changed(&mut self, old: Range<usize>, new: Range<usize>) {
        let Comparison { html: out, added, removed, .. } = &mut self.drawn;
        (*added, *removed) = (*added + new.len(), *removed + old.len());
        let spans = [(self.old.text, self.old.span(&old)), (self.new.text, self.new.span(&new))];
        let [old_words, new_words] = changed_words(spans, self.style.deadline);
        let sides =
            [(&self.old, "removed", old, old_words, Layout::New), (&self.new, "added", new, new_words, Layout::Old)];
        out.push_str(r#"<tbody class="change">"#);
        if self.style.layout == Layout::Split {
            for step in 0..sides[0].2.len().max(sides[1].2.len()) {
                out.push_str("<tr>");
                for (side, kind, lines, words, _) in &sides {
                    match lines.clone().nth(step) {
                        Some(line) => side.cell(out, kind, line, words),
                        None => out.push_str(r#"<td class="none"></td>"#),
                    }
                }
                out.push_str("</tr>\n");
            }
        } else {
            for (side, kind, lines, words, _) in sides.iter().filter(|side| side.4 != self.style.layout) {
                for line in lines.clone() {
                    out.push_str("<tr>");
                    side.cell(out, kind, line, words);
                    out.push_str("</tr>\n");
                }
            }
        }
        out.push_str("</tbody>");
    }
}

/// The words of each passage that the other lacks. Passages with little in common get none, since it would be noise.
fn changed_words(passages: [(&str, Range<usize>); 2], deadline: Instant) -> [Vec<Range<usize>>; 2] {
    if passages.iter().any(|(_, span)| span.is_empty() || span.len() > LARGEST_PASSAGE_BYTES) {
        return Default::default();
    }
    let tokens = passages.each_ref().map(|(text, span)| tokens(text, span.clone()));
    let [old, new] =
        [0, 1].map(|side| tokens[side].iter().map(|token| &passages[side].0[token.clone()]).collect::<Vec<_>>());
    let (mut changed, mut shared) = ([Vec::<Range<usize>>::new(), Vec::new()], 0);
    for run in lines::compare(&old, &new, deadline) {
        if run.tag() == DiffTag::Equal {
            shared += old[run.old_range()].iter().map(|token| token.trim().len()).sum::<usize>();
            continue;
        }
        for (side, range) in
            [run.old_range(), run.new_range()].into_iter().enumerate().filter(|(_, range)| !range.is_empty())
        {
            let words = tokens[side][range.start].start..tokens[side][range.end - 1].end;
            match changed[side].last_mut() {
                Some(last) if matches!(&passages[side].0[last.end..words.start], "" | " ") => last.end = words.end,
                _ => changed[side].push(words),
            }
        }
    }
    let shorter =
        [old, new].map(|tokens| tokens.iter().map(|token| token.trim().len()).sum::<usize>()).into_iter().min();
    if 3 * shared < shorter.unwrap_or(0) { Default::default() } else { changed }
}

/// Words, runs of blanks, and every other character by itself.
fn tokens(text: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let class = |c: char| (c.is_alphanumeric() || c == '_', c == ' ' || c == '\t');
    let (mut tokens, mut previous) = (Vec::<Range<usize>>::new(), (false, false));
    for (offset, character) in text[span.clone()].char_indices() {
        let range = span.start + offset..span.start + offset + character.len_utf8();
        match tokens.last_mut().filter(|_| class(character) == previous && previous != (false, false)) {
            Some(last) => last.end = range.end,
            None => tokens.push(range),
        }
        previous = class(character);
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The text of each cell, with a sign for its kind and brackets for its marks.
    fn cells(old: &str, new: &str, layout: Layout, context: Option<usize>) -> Vec<String> {
        let style =
            Style { layout, context, whole_url: String::new(), deadline: Instant::now() + 30 * lines::COMPARING_TIME };
        let html = Comparison::new("notes.txt", old.as_bytes(), new.as_bytes(), &style).html;
        let signs = [("<mark>", "["), ("</mark>", "]"), (r#"<del class="d">"#, "-"), (r#"<span class="a it">"#, "+")];
        let html = signs.iter().fold(html.replace('\n', ""), |html, (tag, sign)| html.replace(tag, sign));
        let tag = regex::Regex::new("<[^>]*>").unwrap();
        html.split_inclusive("</td>")
            .filter(|cell| cell.ends_with("</td>"))
            .map(|cell| tag.replace_all(cell, "").into_owned())
            .collect()
    }

    #[test]
    fn changed_words_are_marked_in_similar_lines_only() {
        let (old, new) = ("call(größe, b);\nsame\nthis line\n", "call(size, b);\nsame\nanother one\nmore\n");
        let unified = ["-1call([größe], b);", "+1call([size], b);", "2same", "-3this line", "+3another one", "+4more"];
        assert_eq!(cells(old, new, Layout::Unified, None), unified);
        assert_eq!(cells(old, new, Layout::Split, None)[6..], ["", "+4more"]);
    }

    #[test]
    fn a_file_past_the_limit_is_left_to_the_patch() {
        assert!(cells("a\n", &"\n".repeat(MOST_COMPARED_LINES + 1), Layout::Unified, None).is_empty());
    }

    #[test]
    fn long_runs_keep_their_ends() {
        let run = |letter: char| (0..20).map(|line| format!("{letter}{line}\n")).collect::<String>();
        let (old, new) = (format!("{}{}", run('a'), run('b')), format!("{}x\n{}y\n", run('a'), run('b')));
        let shown = cells(&old, &new, Layout::Unified, Some(8));
        assert_eq!(
            (shown.len(), &*shown[0], &*shown[18]),
            (28, "12 unchanged lines hidden", "4 unchanged lines hidden")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn each_side_holds_exactly_its_text(old in "[aé ,\n]{1,40}", new in "[aé ,\n]{0,40}") {
            prop_assume!(old != new);
            for (layout, text) in [(Layout::Old, &old), (Layout::New, &new)] {
                let plain: Vec<_> = cells(&old, &new, layout, None).iter().map(|cell| cell.replace(['[', ']', '+', '-'], "")).collect();
                let numbered: Vec<_> = text.lines().zip(1..).map(|(line, number)| format!("{number}{line}")).collect();
                prop_assert_eq!(plain, numbered);
            }
        }
    }
}
