//! Finds the place of each frame of a trace. A trace is often from another release, so names count for more than lines.

use refscope_resolve::Place;
use refscope_syntax::{Kind, Role, Scope};

use super::files::Namesakes;
use super::printed_name::PrintedName;
use super::printed_trace::PrintedFrame;
use super::{Destination, Located, PasteKind, StackFrame};
use crate::{IndexedFile, Result, Visit};

const MOST_FRAMES: usize = 1000;
/// The most files of one name in which a frame's function is looked for.
const MOST_FILES: usize = 16;

impl Visit {
    pub(super) fn at_frames(&self, printed: &[PrintedFrame]) -> Result<Located> {
        let read = &printed[..printed.len().min(MOST_FRAMES)];
        let files = Namesakes::new(self, read.iter().filter_map(|frame| frame.place.as_ref()));
        let mut trace = Located { has_more: read.len() < printed.len(), ..Located::default() };
        for frame in read {
            self.budget.check()?;
            let place = self.place_of(frame, &files)?;
            let index = place.is_some().then_some(trace.places.len());
            trace.frames.extend(
                (index.is_some() || !frame.is_mention).then(|| StackFrame { text: frame.text.clone(), place: index }),
            );
            trace.places.extend(place);
        }
        trace.kind = (!trace.places.is_empty() || trace.frames.len() > 1).then_some(PasteKind::Trace);
        Ok(trace)
    }

    /// A frame by itself is a place, with rivals if its path fits several files.
    pub(super) fn at_frame(&self, frame: &PrintedFrame) -> Result<Located> {
        if let (None, Some(place)) = (&frame.function, &frame.place) {
            let located = self.at_printed_path(place)?;
            return Ok(Located { is_sure: located.is_sure && !frame.is_system, ..located });
        }
        let place = self.place_of(frame, &Namesakes::new(self, &frame.place))?;
        Located::new(PasteKind::Place, place.map(Ok), true)
    }

    pub(super) fn place_of(&self, frame: &PrintedFrame, namesakes: &Namesakes) -> Result<Option<Destination>> {
        let (lines, name) = (frame.place.as_ref().and_then(|place| place.lines.clone()), frame.function.as_ref());
        let found = frame.place.as_ref().and_then(|place| namesakes.best(place));
        let found = found.filter(|(_, fit)| !frame.is_system || fit.is_beyond_doubt());
        let (files, is_convincing) = found.map_or((Vec::new(), false), |(files, fit)| (files, fit.is_convincing()));
        let line = lines.as_ref().map_or(0, |lines| *lines.start());
        for (&file, name) in files.iter().take(MOST_FILES).filter_map(|file| Some((file, name?))) {
            let definitions = self.definitions_in(file, name)?;
            let Some(nearest) = definitions.iter().copied().min_by_key(|own| own.abs_diff(line)) else { continue };
            let holds = |scope: &Scope| definitions.iter().any(|own| (scope.first_line..=line).contains(own));
            let is_stale =
                !file.scope_at(line)?.is_some_and(|scope| holds(&scope)) && file.scope_at(nearest)?.is_some();
            if !is_stale || definitions.contains(&(line + 1)) || definitions.contains(&line) {
                return file.destination(lines).map(Some);
            }
            let remark = format!("Line {line} is not in {} here, so this is where that function starts.", name.own());
            return Ok(Some(Destination { remark: Some(remark), ..file.destination(Some(nearest..=nearest))? }));
        }
        // Any program has a `main` and an `abort`, so a bare name leads only to the one thing that has it.
        if let Some(name) = name.filter(|name| !frame.is_system && (name.owner().is_some() || frame.place.is_none()))
            && let (entities, is_sure) = self.entities_printed(name)?
            && let Some(first) =
                entities.first().filter(|own| own.kind == Kind::Function && (is_sure || name.owner().is_some()))
            && !(is_convincing && files.iter().any(|file| file.slot == first.place().slot))
        {
            let remark = match &frame.place {
                _ if !is_sure => format!("{} functions have this name, and this is only the first.", entities.len()),
                Some(place) => format!(
                    "{} does not define {} here, so this is where that function starts.",
                    place.name(),
                    name.own()
                ),
                None => "The frame has no line, so this is where its function starts.".to_owned(),
            };
            return Ok(Some(Destination { remark: Some(remark), ..self.destination_of(first)? }));
        }
        let Some(file) = files.first().filter(|_| is_convincing) else { return Ok(None) };
        let mut place = file.destination(lines)?;
        if files.len() > 1 {
            place.remark = Some(format!("{} files fit this path, and this is only the first.", files.len()));
        } else if let Some(name) = name.filter(|_| place.remark.is_none())
            && !file.scope_at(line)?.is_some_and(|scope| name.parts.contains(&scope.name))
        {
            place.remark = Some(format!("No definition of {} was found here to confirm the line.", name.own()));
        }
        Ok(Some(place))
    }

    /// The lines on which a file defines the function: those of the right class and overload, if it can be told.
    fn definitions_in(&self, file: IndexedFile, name: &PrintedName) -> Result<Vec<u32>> {
        let (outline, mut ranked) = (self.view.outline(file.slot)?, Vec::new());
        let functions = outline.symbols.iter().filter(|own| own.kind == Kind::Function && own.role == Role::Definition);
        for symbol in functions.filter(|own| outline.name(own.name).replace(' ', "") == name.own().replace(' ', "")) {
            let is_in_owner = outline.written_scopes(symbol).last().copied() == name.owner();
            ranked.push((
                (is_in_owner, self.parameter_fit(name, Place::new(file.slot, symbol.position))?),
                symbol.position.line,
            ));
        }
        let best = ranked.iter().map(|own| own.0).max();
        Ok(ranked.into_iter().filter(|own| Some(own.0) == best).map(|own| own.1).collect())
    }
}
