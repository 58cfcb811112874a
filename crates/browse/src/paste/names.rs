//! Finds the symbol that a printed name stands for.

use std::cmp::Reverse;

use refscope_resolve::{Entity, Place};
use refscope_search::is_test;
use refscope_store::{Field, Slot};
use refscope_syntax::{Kind, Role};

use super::printed_name::PrintedName;
use super::{Destination, Located, PasteKind};
use crate::{Result, Visit};

const LONGEST_SIGNATURE_LINES: u32 = 12;

impl Visit {
    pub(super) fn at_name(&self, name: &PrintedName) -> Result<Located> {
        let (entities, is_sure) = self.entities_printed(name)?;
        Located::new(PasteKind::Name, entities.iter().map(|entity| self.destination_of(entity)), is_sure)
    }

    pub(super) fn destination_of(&self, entity: &Entity) -> Result<Destination> {
        let line = entity.place().position.line;
        Ok(Destination {
            label: self.describe(entity)?.signature,
            ..self.file_of(entity.place()).destination(Some(line..=line))?
        })
    }

    /// Best first, with whether the first is the only one that fits so well.
    pub(super) fn entities_printed(&self, name: &PrintedName) -> Result<(Vec<Entity>, bool)> {
        // Only a project that spells the name or its scope can have it.
        let view = self.view.focused_on(&self.all_files()?);
        let mut frames = view.frames_with(Field::Refs, name.own())?;
        frames |= view.frames_with(Field::Refs, name.owner().unwrap_or(name.own()))?;
        let (holders, mut ranked) = (view.slots_of(&frames), Vec::new());
        for snapshot in self.projects().filter(|own| holders.range_cardinality(own.slots.clone()) > 0) {
            for entity in self.in_snapshot(snapshot.slots.start, name)? {
                let fit = if entity.kind == Kind::Function { self.parameter_fit(name, entity.place())? } else { 0 };
                let is_defined = entity.locations[0].role == Role::Definition;
                ranked.push(((Reverse(fit), is_test(&self.file_of(entity.place()).path), !is_defined), entity));
            }
        }
        ranked.sort_by_key(|(rank, entity)| (*rank, entity.place()));
        let is_sure = ranked.get(1).is_none_or(|second| second.0.0 != ranked[0].0.0);
        Ok((ranked.into_iter().map(|(_, entity)| entity).collect(), is_sure))
    }

    fn in_snapshot(&self, slot: Slot, name: &PrintedName) -> Result<Vec<Entity>> {
        let (resolver, view, parts) = (&self.resolver, &self.view, &name.parts);
        if parts.len() == 1 {
            return Ok(resolver.namesakes(view, slot, name.own(), &self.budget)?.unwrap_or_default());
        }
        // A module or a package is a scope in a printed name, but only a file or a directory in the source.
        for start in 0..parts.len() {
            let rest = parts[start..].join("::");
            let mut entities = match parts.len() - start {
                1 => resolver.namesakes(view, slot, &rest, &self.budget)?.unwrap_or_default(),
                _ => resolver.entities_reached_by(view, slot, &rest, &self.budget)?,
            };
            if let Some(module) = parts[..start].last() {
                let lies_in_module = |entity: &Entity| {
                    let path = self.file_of(entity.place()).path.replace('-', "_");
                    path.split(['/', '.']).any(|own| own == module.replace('-', "_"))
                };
                entities.retain(|entity| {
                    lies_in_module(entity) && entity.qualified_name.split("::").count() <= parts.len()
                });
            }
            if !entities.is_empty() {
                return Ok(entities);
            }
        }
        Ok(Vec::new())
    }

    /// How well the function whose name is at `place` takes the printed parameters.
    pub(super) fn parameter_fit(&self, name: &PrintedName, place: Place) -> Result<usize> {
        if name.parameters.is_none() {
            return Ok(0);
        }
        let (line, column) = (place.position.line, place.position.column as usize);
        let lines = self.file_of(place).read_lines(line..=line + LONGEST_SIGNATURE_LINES)?;
        let text = lines.iter().map(|line| line.text()).collect::<Vec<_>>().join(" ");
        Ok(text.get(column..).and_then(PrintedName::parse).map_or(0, |declared| name.fit(&declared)))
    }
}
