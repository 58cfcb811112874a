//! Finds a few of the places where a macro is expanded, through which the names in its body are resolved.

use std::cmp::Reverse;

use refscope_store::{Declared, Field, Slot};
use refscope_syntax::{Class, Kind, Position, SymbolId};

use crate::Place;
use crate::engine::{FileNames, SnapshotFacts, SymbolRef, is_list};

pub(super) const MOST_USES: usize = 4;
/// The most frames that the search reads, for the macro and the macros that use it together.
const MOST_FRAMES: usize = 32;

pub(super) struct Uses {
    /// Each place, with the class or namespace of the declaration there.
    pub(super) found: Vec<(Place, Option<SymbolId>)>,
    /// Whether the macro has no other use.
    pub(super) is_whole: bool,
}

/// The class or namespace in which the declaration around `scope` stands.
pub(super) fn container(scope: Option<SymbolRef>) -> Option<SymbolId> {
    let chain: Vec<SymbolRef> = std::iter::successors(scope, SymbolRef::container).collect();
    let outer = chain.iter().rev().take_while(|own| own.is_tag() || own.kind == Kind::Namespace);
    outer.last().map(|own| own.id)
}

impl SnapshotFacts<'_> {
    /// The nearest uses of a macro, be they direct or through other macros.
    pub(super) fn uses_of(&self, definition: &SymbolRef) -> Uses {
        let (mut macros, mut found, mut frames_read) = (vec![definition.clone()], Vec::new(), 0);
        for next in 0.. {
            let Some(definition) = macros.get(next).cloned() else { break };
            let (home, line) = (definition.source.slot, definition.position.line);
            let frames = self.frames_naming(&definition);
            if let Some(list) = self.list_after(&definition, &frames) {
                found.push((list, definition.parent));
                continue;
            }
            for (slot, frame) in frames {
                frames_read += 1;
                if frames_read > MOST_FRAMES {
                    return Uses { found, is_whole: false };
                }
                if !self.include_closure(slot).contains(home)
                    && self.shared_declaring(Declared::Macro(definition.name())).len() > 1
                {
                    continue;
                }
                let (names, source) = (FileNames::new(self, slot), self.source(slot));
                for used in
                    names.in_frame(frame).filter(|own| own.text == definition.name() && own.class == Class::Name)
                {
                    let Some((unit, _)) = names.use_of(used.id) else { continue };
                    match unit.scope.map(|scope| source.symbol(scope)) {
                        Some(outer) if outer.kind == Kind::Macro => {
                            macros.extend(Some(outer).filter(|own| !macros.contains(own)))
                        }
                        _ if (slot == home && used.place.position.line < line) || self.is_in_directive(used.place) => {}
                        _ if found.len() >= MOST_USES => return Uses { found, is_whole: false },
                        scope => found.push((used.place, container(scope))),
                    }
                }
            }
        }
        let is_whole = found.len() <= MOST_USES;
        found.truncate(MOST_USES);
        Uses { found, is_whole }
    }

    /// The frames that hold a macro's name, its own file's first and then the nearest.
    fn frames_naming(&self, definition: &SymbolRef) -> Vec<(Slot, u32)> {
        let home = definition.source.slot;
        let frames = self.read(self.view().frames_with(Field::Refs, definition.name()));
        let mut frames: Vec<_> = self.in_files(frames).filter(|&(slot, _)| self.are_related(home, slot)).collect();
        frames.sort_by_cached_key(|&(slot, _)| (slot != home, Reverse(self.nearness(home, slot))));
        frames
    }

    /// A macro that is defined just before the include of a list that names it is for that list.
    fn list_after(&self, definition: &SymbolRef, frames: &[(Slot, u32)]) -> Option<Place> {
        let (slot, summary) = (definition.source.slot, self.read(self.view().summary(definition.source.slot)));
        let list =
            summary.includes.iter().find(|own| own.line > definition.position.line).filter(|own| is_list(own))?;
        let names_it = self.included(slot, list).iter().any(|list| frames.iter().any(|frame| frame.0 == *list));
        names_it.then_some(Place { slot, position: Position { line: list.line, column: 0 } })
    }

    fn is_in_directive(&self, Place { slot, position }: Place) -> bool {
        self.lines(slot, position.line..=position.line).iter().any(|line| line.trim_start().starts_with('#'))
    }
}
