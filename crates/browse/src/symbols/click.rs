//! Where a click in a file leads, and how files relate through their includes.

use refscope_resolve::{Answer, Certainty, Entity, Place};
use refscope_syntax::{Class, Include, Kind};

use super::lookup::no_name;
use crate::{Error, IndexedFile, Result, Topic, Visit};

/// Where a click leads.
pub enum Click<'v> {
    /// To the one thing that the name means.
    Declaration(Place),
    /// To the references of the name here, since it is declared nowhere else.
    References(Place),
    /// To a choice, since the source does not settle what the name means.
    Candidates(Answer),
    /// To the files that fit an include.
    Include(Include, Vec<IndexedFile<'v>>),
}

impl Click<'_> {
    pub(super) fn on(mut answer: Answer) -> Self {
        // In `new Box(1)` the constructor is wanted more often than the class.
        let is_type = |first: &Entity| first.kind.is_class() || first.kind == Kind::Typedef;
        if !answer.constructors.is_empty() && answer.candidates.first().is_some_and(is_type) {
            if let [only] = &answer.constructors[..] {
                return Self::Declaration(only.place());
            }
            answer.candidates.splice(..0, std::mem::take(&mut answer.constructors));
        }
        match &answer.candidates[..] {
            [only] if answer.certainty > Certainty::Name => {
                let elsewhere = only.locations.iter().map(|own| own.place).find(|&to| to != answer.place);
                elsewhere.map_or(Self::References(answer.place), Self::Declaration)
            }
            _ => Self::Candidates(answer),
        }
    }
}

impl Visit {
    /// Follows a click on a name or an include. Lines and columns count from 1.
    pub fn click(&self, file: IndexedFile, line: u32, column: u32) -> Result<Click<'_>> {
        let (resolver, view, nothing) = (&self.resolver, &self.view, || no_name(&file.path, line, column));
        let position = file.position(line, column)?.ok_or_else(nothing)?;
        let Some(answer) = resolver.answer(view, file.slot, position)? else {
            let include = include_on(file, line)?.ok_or_else(nothing)?;
            let files = resolver.included(view, file.slot, &include)?;
            return Ok(Click::Include(include, files.into_iter().map(|slot| self.file_at(slot)).collect()));
        };
        Ok(Click::on(answer))
    }

    /// Each file that includes this one directly, with the line.
    pub fn includers(&self, file: IndexedFile) -> Result<Vec<(&str, u32)>> {
        let includers = self.resolver.includers(&self.view, file.slot)?;
        Ok(includers.into_iter().map(|(slot, line)| (&*self.view.file(slot).path, line)).collect())
    }

    /// The source file of a header, or the header of a source file.
    pub fn counterpart(&self, file: IndexedFile) -> Result<IndexedFile<'_>> {
        let other = self.resolver.counterpart(&self.view, file.slot)?;
        other.map(|slot| self.file_at(slot)).ok_or_else(|| {
            let back = self.suggestion(format!("Back to {}", file.name()), Topic::path(&file.path));
            Error::not_found(format!("No header or source file has the name of {}.", file.name())).suggesting([back])
        })
    }
}

fn include_on(file: IndexedFile, line: u32) -> Result<Option<Include>> {
    let Some(frame) = file.view.frame_at_line(file.slot, line)? else { return Ok(None) };
    let has_includes = file.view.frame_facts(frame)?.marks.iter().any(|mark| mark.class == Class::Include);
    Ok(file.view.summary(file.slot)?.includes.iter().find(|include| has_includes && include.line == line).cloned())
}
