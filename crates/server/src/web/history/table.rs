//! Lays out a diff as a table: side by side, unified, or one side alone.

use std::cell::Cell as Counter;
use std::ops::Range;

use askama::Template;
use refscope_browse::{Diff, DiffRun, LineDiff};

use crate::http::{Result, Url, markup};
use crate::web::render::Painter;

/// An unchanged run of this many lines is cut down to its ends, as in OpenGrok.
const LONG_RUN: usize = 20;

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
    /// Where a gap leads.
    pub(super) whole_url: String,
    /// For the old side and the new, where names lead. Each lacks only the name and its place.
    pub(super) name_urls: [Option<Url>; 2],
    /// A link is ten times as long as its name, so those past this many get none.
    pub(super) most_names: usize,
}

#[derive(Default, Template)]
#[template(path = "history/drawn_diff.html")]
pub(super) struct DrawnDiff {
    /// Empty if no line differs.
    pub(super) html: String,
    /// Why no line differs.
    pub(super) remark: Option<&'static str>,
    pub(super) added: usize,
    pub(super) removed: usize,
}

impl DrawnDiff {
    pub(super) fn remark(remark: &'static str) -> Self {
        Self { remark: Some(remark), ..Self::default() }
    }

    pub(super) fn new(diff: &Diff, style: &Style) -> Result<Self> {
        let diff = match diff {
            Ok(diff) => diff,
            Err(remark) => return Ok(Self::remark(remark)),
        };
        let [removed, added] = diff.changed_lines();
        let table = Table { diff, style, painter: Painter::default(), names_left: Counter::new(style.most_names) };
        Ok(Self { html: table.render()?, remark: None, added, removed })
    }
}

#[derive(Template)]
#[template(path = "history/table.html")]
struct Table<'a> {
    diff: &'a LineDiff,
    style: &'a Style,
    painter: Painter,
    names_left: Counter<usize>,
}

/// A name, or what stands between two.
struct Stretch {
    url: Option<Url>,
    /// HTML, each with whether it is a changed word.
    pieces: Vec<(bool, String)>,
}

enum Row {
    /// Stands for this many unchanged lines.
    Gap(usize),
    /// `None` is an empty cell, beside a longer run on the other side.
    Cells(Vec<Option<Cell>>),
}

struct Cell {
    /// 0 for the old text and 1 for the new.
    side: usize,
    /// Counted from 0.
    line: usize,
}

impl Table<'_> {
    fn rows(&self, &index: &usize, run: &DiffRun) -> Vec<Row> {
        let sides: &[usize] = match self.style.layout {
            Layout::Old => &[0],
            Layout::New => &[1],
            Layout::Unified if !run.is_change => &[1],
            Layout::Unified | Layout::Split => &[0, 1],
        };
        let cell = |side: usize, step| run.lines[side].clone().nth(step).map(|line| Cell { side, line });
        let mut rows: Vec<Row> = if self.style.layout == Layout::Split {
            let length = run.lines[0].len().max(run.lines[1].len());
            (0..length).map(|step| Row::Cells(vec![cell(0, step), cell(1, step)])).collect()
        } else {
            sides
                .iter()
                .flat_map(|&side| (0..run.lines[side].len()).map(move |step| Row::Cells(vec![cell(side, step)])))
                .collect()
        };
        if let Some(context) =
            self.style.context.filter(|context| !run.is_change && rows.len() >= LONG_RUN.min(3 * context))
        {
            let kept = |is_at_edge| if is_at_edge { 0 } else { context };
            let gap = kept(index == 0)..rows.len() - kept(index + 1 == self.diff.runs.len());
            rows.splice(gap.clone(), [Row::Gap(gap.len())]);
        }
        rows
    }

    fn number(&self, cell: &Cell) -> usize {
        self.diff.sides[cell.side].first_line + cell.line
    }

    /// A line's stretches, and whether it ends in a line break.
    fn stretches(&self, cell: &Cell) -> (Vec<Stretch>, bool) {
        let side = &self.diff.sides[cell.side];
        let (text, line) = (side.text.as_str(), side.bytes_of(cell.line..cell.line + 1));
        let is_ended = text[line.clone()].ends_with('\n');
        let marks = side.marks[side.marks.partition_point(|mark| mark.range().start < line.start)..].iter();
        let names = marks.take_while(|mark| mark.range().start < line.end).filter(|mark| mark.class.is_name());
        let names = Vec::from_iter(names.map(|mark| mark.range()).take(self.names_left.get()));
        self.names_left.update(|left| left - names.len());
        let mut column = 1;
        let stretch = |(is_name, range): (bool, Range<usize>)| {
            let url = self.style.name_urls[cell.side].as_ref().filter(|_| is_name).map(|url| {
                url.clone().param("line", self.number(cell)).param("column", column).param("name", &text[range.clone()])
            });
            column += text[range.clone()].chars().count();
            let pieces = markup::split_at_matches(range, &side.changed_words).into_iter();
            let pieces =
                pieces.map(|(is_changed, range)| (is_changed, self.painter.coloured(text, range, &side.marks)));
            Stretch { url, pieces: pieces.collect() }
        };
        let stretches = markup::split_at_matches(line.start..line.end - usize::from(is_ended), &names);
        (stretches.into_iter().map(stretch).collect(), is_ended)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use proptest::prelude::*;

    use super::*;

    /// The text of each cell, with a sign for its kind and brackets for its marks.
    fn cells(old: &str, new: &str, layout: Layout, context: Option<usize>) -> Vec<String> {
        let style = Style { layout, context, whole_url: String::new(), name_urls: [None, None], most_names: 0 };
        let diff = LineDiff::new("notes.txt", old.as_bytes(), new.as_bytes(), Instant::now() + Duration::from_secs(60));
        let html = DrawnDiff::new(&diff, &style).unwrap().html;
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
        assert!(cells("a\n", &"\n".repeat(300_001), Layout::Unified, None).is_empty());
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
