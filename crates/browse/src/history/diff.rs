//! Two versions of a file, compared by line and then by word.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

use indexmap::IndexMap;
use refscope_syntax::{Decoding, Facts, Language, Mark, Scope, Text};
use refscope_vcs::{Edit, Hunk};
use similar::{
    Algorithm, DiffOp, DiffTag, InlineChangeMode, InlineChangeOptions, TextDiff, capture_diff_slices_deadline,
};

use crate::line_map::DIFF_TIME;

const LARGEST_COLOURED_BYTES: usize = 4 << 20;
const LARGEST_COMPARED_BYTES: usize = 16 << 20;
const MOST_COMPARED_LINES: usize = 300_000;
/// In a longer run of changed lines no words are marked.
const LARGEST_RUN_BYTES: usize = 256 << 10;

/// The lines that differ, or a sentence that says why there are none to show.
pub type Diff = Result<LineDiff, &'static str>;

/// Two texts that differ.
#[non_exhaustive]
pub struct LineDiff {
    /// The old and the new.
    pub sides: [DiffSide; 2],
    /// Together they cover every line of both, in order.
    pub runs: Vec<DiffRun>,
}

/// One version of the file.
pub struct DiffSide {
    /// Its text.
    pub text: Text,
    /// Its colours.
    pub marks: Vec<Mark>,
    /// The words that the other version lacks, in order. Lines that have little in common get none.
    pub changed_words: Vec<Range<usize>>,
    /// The number of its first line in the file.
    pub first_line: usize,
    /// Each function's qualified name and lines. `None` if there was no time or room to read them.
    functions: Option<Vec<(String, RangeInclusive<u32>)>>,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

/// Lines that are the same in both versions, or that replace one another.
#[non_exhaustive]
pub struct DiffRun {
    /// The old and the new, counted from 0.
    pub lines: [Range<usize>; 2],
    /// Whether they differ.
    pub is_change: bool,
}

/// A function that a diff touches.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedFunction {
    /// With the scopes around it.
    pub name: String,
    /// Its lines in the old version and in the new, if it is there.
    pub lines: [Option<RangeInclusive<u32>>; 2],
}

impl LineDiff {
    /// Compares two contents of the file at `path`. Past `deadline`, the comparison is coarse and nothing more is coloured.
    pub fn new(path: &str, old: &[u8], new: &[u8], deadline: Instant) -> Diff {
        Self::with_edits(path, [old, new], Decoding::default(), None, deadline)
    }

    /// Gives the diff of a hunk of the file at a path. All of its calls share one time limit.
    pub fn of_hunks() -> impl Fn(&str, &Hunk) -> Diff {
        let deadline = Instant::now() + DIFF_TIME;
        move |path, hunk| {
            let texts = hunk.texts();
            let mut diff = Self::with_edits(
                path,
                texts.each_ref().map(String::as_bytes),
                Decoding::default(),
                Some(hunk.edits()),
                deadline,
            )?;
            diff.sides.iter_mut().zip(hunk.first_lines).for_each(|(side, line)| side.first_line = line as usize);
            Ok(diff)
        }
    }

    /// As [`Self::new`], but it keeps to `edits` if they fit the lines that a reader sees.
    pub(super) fn with_edits(
        path: &str,
        [old, new]: [&[u8]; 2],
        decoding: Decoding,
        edits: Option<Vec<Edit>>,
        deadline: Instant,
    ) -> Diff {
        let (bytes, texts) = ([old, new], [old, new].map(|bytes| Text::decode_as(bytes, decoding)));
        let is_too_large = |text: &Text| {
            text.as_str().len() > LARGEST_COMPARED_BYTES || text.line_count() as usize > MOST_COMPARED_LINES
        };
        if old == new {
            return Err(if old.is_empty() { "The file is empty." } else { "The content is the same." });
        } else if texts.iter().any(Text::is_binary) {
            return Err("The file is binary, and its content differs.");
        } else if texts[0].as_str() == texts[1].as_str() {
            return Err("Only line endings or the encoding differ.");
        } else if texts.iter().any(is_too_large) {
            return Err("The file is too large to compare here. The patch has the changes.");
        }
        let [old, new] = texts.each_ref().map(|text| text.as_str().split_inclusive('\n').collect::<Vec<_>>());
        let runs = edits.and_then(|edits| runs_around(edits, [&old, &new])).unwrap_or_else(|| {
            let run = |step: DiffOp| DiffRun {
                lines: [step.old_range(), step.new_range()],
                is_change: step.tag() != DiffTag::Equal,
            };
            capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(deadline)).into_iter().map(run).collect()
        });
        let mut sides = bytes.map(|bytes| DiffSide::new(path, Text::decode_as(bytes, decoding), deadline));
        let mut options = InlineChangeOptions::default();
        options.mode(InlineChangeMode::UnicodeWords);
        for DiffRun { lines, .. } in runs.iter().filter(|run| run.is_change) {
            let is_marked = |(side, lines): (&DiffSide, &Range<usize>)| {
                (1..=LARGEST_RUN_BYTES).contains(&side.bytes_of(lines.clone()).len())
            };
            if sides.iter().zip(lines).all(is_marked) {
                let run = TextDiff::configure()
                    .deadline(deadline)
                    .diff_slices(&old[lines[0].clone()], &new[lines[1].clone()]);
                let whole =
                    DiffOp::Replace { old_index: 0, old_len: lines[0].len(), new_index: 0, new_len: lines[1].len() };
                for line in run.iter_inline_changes_with_options_deadline(&whole, options, Some(deadline)) {
                    let side = usize::from(line.new_index().is_some());
                    sides[side].note_words(
                        lines[side].start + line.new_index().or(line.old_index()).unwrap_or_default(),
                        line.values(),
                    );
                }
            }
        }
        Ok(Self { sides, runs })
    }

    /// The functions in which a line was added or removed. `None` if there was no time or room to read them.
    pub fn changed_functions(&self) -> Option<Vec<ChangedFunction>> {
        let functions = [self.sides[0].functions.as_ref()?, self.sides[1].functions.as_ref()?];
        let mut changed = IndexMap::<&str, [Option<RangeInclusive<u32>>; 2]>::new();
        for side in [1, 0] {
            let edits = Vec::from_iter(
                self.runs.iter().filter(|run| run.is_change && !run.lines[side].is_empty()).map(|run| &run.lines[side]),
            );
            for (name, lines) in functions[side] {
                let next = edits.get(edits.partition_point(|edit| edit.end < *lines.start() as usize));
                if next.is_some_and(|edit| edit.start < *lines.end() as usize) {
                    changed.entry(name).or_default()[side].get_or_insert(lines.clone());
                }
            }
        }
        // A function that only gained lines, or only lost some, is on the other side too.
        for side in [0, 1] {
            for (name, lines) in functions[side] {
                if let Some(own) = changed.get_mut(&**name) {
                    own[side].get_or_insert(lines.clone());
                }
            }
        }
        Some(changed.into_iter().map(|(name, lines)| ChangedFunction { name: name.to_owned(), lines }).collect())
    }

    /// How many lines were removed, and how many added.
    pub fn changed_lines(&self) -> [usize; 2] {
        [0, 1].map(|side| self.runs.iter().filter(|run| run.is_change).map(|run| run.lines[side].len()).sum())
    }
}

/// `None` unless all the other lines are the same, which a lone CR or UTF-16 can upset.
pub(super) fn runs_around(edits: Vec<Edit>, texts: [&[&str]; 2]) -> Option<Vec<DiffRun>> {
    let (mut runs, mut next) = (Vec::new(), [0, 0]);
    for edit in edits.into_iter().chain([texts.map(|lines| lines.len()..lines.len())]) {
        let same = [0, 1].map(|side| next[side]..edit[side].start);
        if texts[0].get(same[0].clone())? != texts[1].get(same[1].clone())? {
            return None;
        }
        next = [edit[0].end, edit[1].end];
        runs.extend([DiffRun { lines: same, is_change: false }, DiffRun { lines: edit, is_change: true }]);
    }
    runs.retain(|run| run.lines.iter().any(|lines| !lines.is_empty()));
    Some(runs)
}

impl DiffSide {
    fn new(path: &str, text: Text, deadline: Instant) -> Self {
        let language = Language::detect(path, &text);
        let (marks, functions) = if text.as_str().len() > LARGEST_COLOURED_BYTES || Instant::now() > deadline {
            (Vec::new(), (!language.is_analysed()).then(Vec::new))
        } else if language.is_analysed() {
            let Facts { frames, outline, .. } = refscope_syntax::analyse(language, &text);
            let shifted = |mark: &Mark, by: u32| Mark { start: mark.start + by, end: mark.end + by, ..*mark };
            let marks = frames.iter().zip(text.frames());
            let marks =
                marks.flat_map(|(facts, frame)| facts.marks.iter().map(|mark| shifted(mark, frame.text.start as u32)));
            let symbols: HashMap<_, _> = outline
                .symbols
                .iter()
                .map(|symbol| ((symbol.position.line, outline.name(symbol.name)), symbol))
                .collect();
            let function = |scope: &Scope| {
                let symbol = symbols.get(&(scope.first_line, &*scope.name));
                let mut names = symbol.map(|symbol| outline.written_scopes(symbol)).unwrap_or_default();
                names.push(&scope.name);
                (names.join(language.scope_separator()), scope.first_line..=scope.last_line)
            };
            (marks.collect(), Some(frames.iter().flat_map(|facts| &facts.scopes).map(function).collect()))
        } else {
            (refscope_syntax::highlight(language, text.as_str(), deadline).marks, Some(Vec::new()))
        };
        let mut starts = vec![0];
        for line in text.as_str().split_inclusive('\n') {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { text, starts, marks, functions, first_line: 1, changed_words: Vec::new() }
    }

    /// Where some lines, counted from 0, lie in the text, with their line breaks.
    pub fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end]
    }

    /// `pieces` make up the line, and each says whether it has changed.
    fn note_words(&mut self, line: usize, pieces: &[(bool, &str)]) {
        let mut end = self.starts[line];
        for (has_changed, piece) in pieces {
            end += piece.len();
            self.changed_words.extend(has_changed.then(|| end - piece.len()..end));
        }
    }
}
