//! Finds what pasted text stands for: a place, a commit, a name, a flag, a message or a stack trace.
//!
//! The `printed_` modules only read text. The others look in the index for what those have read.

mod commits;
mod demangle;
mod files;
mod frames;
mod located;
mod names;
mod printed_name;
mod printed_place;
mod printed_trace;
mod texts;

use std::sync::LazyLock;

use refscope_search::{FileHit, Search, is_test};
use regex::Regex;

pub use located::{Destination, Located, PasteKind, StackFrame};
use printed_name::PrintedName;
pub use printed_place::without_line;
use printed_place::{PrintedPlace, is_hash};

use crate::{Error, Result, SearchFor, Visit, format};

const LONGEST_PASTE_BYTES: usize = 256 << 10;

/// The colours of a terminal, which a log file keeps.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[mK]"));
static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^--?[A-Za-z][\w.+-]+(=\S*)?$"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

/// Whether text has a few words of a human language in a row.
fn is_prose(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\s)\pL+[:,]?\s+\pL+[:,]?\s+\S*\pL"));
    WORDS.is_match(text)
}

/// What the search box does with pasted text.
#[non_exhaustive]
pub enum Pasted {
    /// It cannot be meant as a search, so its one place or its trace is opened.
    Unmistakable(Located),
    /// It is searched for, and these places, if there are any, are offered first.
    Possible(Located),
}

impl Visit {
    /// Everything that pasted text may stand for.
    pub fn locate_text(&self, text: &str) -> Result<Located> {
        let text = &tidy(text)?;
        self.all_files()?;
        let (Pasted::Unmistakable(located) | Pasted::Possible(located)) = self.by_form(text, false)?;
        let as_name = || PrintedName::parse(text).filter(|name| name.owner().is_some() || !text.contains(' '));
        located
            .or_else(|| self.at_printed_path(&PrintedPlace::new(text, None, None)))?
            .or_else(|| self.at_message(text))?
            .or_else(|| as_name().map_or(Ok(Located::default()), |name| self.at_name(&name)))
    }

    /// As [`Self::locate_text`], but only for text whose form gives it away, so that it costs an ordinary search nothing.
    pub fn locate_query(&self, search: &SearchFor) -> Result<Pasted> {
        match search.request.pasted_text().filter(|_| !self.is_too_wide()) {
            Some(text) => self.by_form(&tidy(text)?, true),
            None => Ok(Pasted::Possible(Located::default())),
        }
    }

    /// Takes a query for a message, if `search` has found it nowhere as it stands, or only in tests.
    pub fn locate_message(&self, search_for: &SearchFor, search: &Search, hits: &[FileHit]) -> Result<Located> {
        let is_unsettled = !search.is_literal() || hits.iter().all(|hit| is_test(&hit.path));
        match search_for.request.pasted_text().filter(|text| is_unsettled && is_prose(text) && !self.is_too_wide()) {
            Some(text) => self.at_message(text),
            None => Ok(Located::default()),
        }
    }

    /// `is_typed` is for text that may as well be code that someone looks for.
    fn by_form(&self, text: &str, is_typed: bool) -> Result<Pasted> {
        let if_sure =
            |located: Located| if located.is_sure { Pasted::Unmistakable(located) } else { Pasted::Possible(located) };
        if let Some(link) = PrintedPlace::of_link(text) {
            let commit = || link.commit.as_deref().map_or(Ok(Located::default()), |hash| self.at_commit(hash));
            return Ok(if_sure(self.at_printed_path(&link)?.or_else(commit)?));
        }
        if let Some(hash) = Some(text.trim_start_matches("commit ")).filter(|word| is_hash(word)) {
            return Ok(if_sure(self.at_commit(hash)?));
        }
        if FLAG.is_match(text) {
            return Ok(Pasted::Possible(self.at_flag(text)?));
        }
        let frames = printed_trace::frames(text);
        let located = match &frames[..] {
            [] => Located::default(),
            [_] => self.at_assertion(text)?.or_else(|| self.at_frame(&frames[0]))?,
            _ => self.at_frames(&frames)?,
        };
        // A place in the middle of a sentence may be what a comment says.
        let starts_with_place = || PrintedPlace::find(text).is_some_and(|(_, bytes)| !is_prose(&text[..bytes.start]));
        match located.kind {
            Some(PasteKind::Trace) => return Ok(Pasted::Unmistakable(located)),
            Some(_) if !frames[0].is_mention || starts_with_place() => return Ok(if_sure(located)),
            Some(_) => return Ok(Pasted::Possible(located)),
            None => {}
        }
        if let Some(name) = demangle::demangled(text).as_deref().and_then(PrintedName::parse) {
            return Ok(if_sure(self.at_name(&name)?));
        }
        let path = PrintedPlace::new(text, None, None);
        if !text.contains(char::is_whitespace) && path.path.starts_with('/') && path.name().contains('.') {
            let located = self.at_printed_path(&path)?;
            // The end of a path, such as `/sys/io.h`, is more often text to look for.
            let is_whole = located
                .places
                .first()
                .is_some_and(|first| !first.path.ends_with(&path.path) || first.path == path.path);
            if located.kind.is_some() {
                return Ok(if is_whole { if_sure(located) } else { Pasted::Possible(located) });
            }
        }
        let is_qualified =
            |name: &PrintedName| name.owner().is_some_and(|owner| text.contains(owner)) && text.contains("::");
        let head = text.split('(').next().unwrap_or(text);
        let name = PrintedName::parse(text).filter(|name| is_qualified(name) && !is_prose(head));
        let name = name.filter(|_| !(is_typed && text.contains([';', '=']) && !text.contains("operator")));
        let is_sentence = text.rsplit_once(')').is_some_and(|(_, rest)| is_prose(rest) || rest.ends_with(['.', '!']));
        Ok(Pasted::Possible(name.filter(|_| !is_sentence).map_or(Ok(Located::default()), |name| self.at_name(&name))?))
    }
}

fn tidy(text: &str) -> Result<String> {
    if text.len() > LONGEST_PASTE_BYTES {
        let most = format::size(LONGEST_PASTE_BYTES as u64);
        return Err(Error::invalid(format!("A paste has at most {most}. Paste the part that matters.")));
    }
    let text = ESCAPE.replace_all(text, "").replace("\r\n", "\n").replace('\u{a0}', " ");
    // Chat programs put code between backticks.
    let text = text.trim();
    let is_fenced = text.starts_with('`') && text.ends_with('`');
    Ok(if is_fenced { text.trim_matches('`').trim() } else { text }.to_owned())
}
