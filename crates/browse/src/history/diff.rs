//! Two versions of a file, compared by line and then by word.

use std::ops::Range;
use std::time::Instant;

use refscope_syntax::{Language, Mark, Text};
use similar::{Algorithm, DiffTag, InlineChangeMode, InlineChangeOptions, TextDiff};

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

impl LineDiff {
    /// Compares two contents of the file at `path`. Past `deadline`, the comparison is coarse and nothing more is coloured.
    pub fn new(path: &str, old: &[u8], new: &[u8], deadline: Instant) -> Diff {
        let (bytes, texts) = ([old, new], [old, new].map(Text::decode));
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
        let diff = TextDiff::configure().algorithm(Algorithm::Patience).deadline(deadline).diff_slices(&old, &new);
        let mut sides = bytes.map(|bytes| DiffSide::new(path, Text::decode(bytes), deadline));
        let mut options = InlineChangeOptions::default();
        options.mode(InlineChangeMode::UnicodeWords);
        let mut runs = Vec::new();
        for step in diff.ops() {
            let lines = [step.old_range(), step.new_range()];
            let is_small =
                sides.iter().zip(&lines).all(|(side, lines)| side.bytes_of(lines.clone()).len() <= LARGEST_RUN_BYTES);
            if step.tag() == DiffTag::Replace && is_small {
                for line in diff.iter_inline_changes_with_options_deadline(step, options, Some(deadline)) {
                    let side = &mut sides[usize::from(line.new_index().is_some())];
                    side.note_words(line.new_index().or(line.old_index()).unwrap_or_default(), line.values());
                }
            }
            runs.push(DiffRun { lines, is_change: step.tag() != DiffTag::Equal });
        }
        Ok(Self { sides, runs })
    }

    /// How many lines were removed, and how many added.
    pub fn changed_lines(&self) -> [usize; 2] {
        [0, 1].map(|side| self.runs.iter().filter(|run| run.is_change).map(|run| run.lines[side].len()).sum())
    }
}

impl DiffSide {
    fn new(path: &str, text: Text, deadline: Instant) -> Self {
        let language = Language::detect(path, &text);
        let marks = if text.as_str().len() > LARGEST_COLOURED_BYTES || Instant::now() > deadline {
            Vec::new()
        } else if language.is_analysed() {
            let frames = refscope_syntax::analyse(language, &text).frames.into_iter().zip(text.frames());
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
        Self { text, starts, marks, changed_words: Vec::new() }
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
