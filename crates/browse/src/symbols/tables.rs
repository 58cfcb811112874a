//! Every symbol and reference of a project, a few files at a time, for `refscope export`.

use std::collections::HashMap;

use refscope_resolve::{Certainty, Entity, Group, Place};
use refscope_store::Slot;

use crate::{Error, Result, Visit};

/// Enough to keep every core busy, and few enough to hold in memory.
const FILES_PER_STEP: usize = 128;

/// One row of an export. A symbol comes before any row that has its id.
#[non_exhaustive]
pub enum TableRow<'a> {
    /// Something that is declared, in this project or in one that it uses.
    Symbol {
        /// From 1.
        id: u32,
        /// Its name, qualified name and kind.
        entity: &'a Entity,
        /// The project that declares it.
        project: &'a str,
        /// Inside that project.
        path: &'a str,
        /// Of its definition, or else of a declaration.
        line: u32,
    },
    /// An occurrence of a symbol.
    Reference {
        /// `None` if it is not decided which symbol of this name is meant.
        symbol: Option<u32>,
        /// As it is spelt.
        name: &'a str,
        /// Inside the project.
        path: &'a str,
        /// From 1.
        line: u32,
        /// In bytes, from 1.
        column: u32,
        /// `definition`, `declaration`, `call`, `write` or `use`.
        role: &'static str,
        /// `exact` or `likely`.
        certainty: &'static str,
        /// The enclosing function.
        function: Option<&'a str>,
    },
    /// A method, and one that it overrides.
    Override(u32, u32),
    /// So many of so many files are done.
    Progress(usize, usize),
}

impl Visit {
    /// Gives `take` the rows of a project in the revision that is read.
    pub fn tables<E: From<Error>>(
        &self,
        project: &str,
        mut take: impl FnMut(TableRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let snapshot = self
            .project_of(project)
            .ok_or_else(|| Error::not_found(format!("There is no project called {project}.")))?;
        let files: Vec<Slot> =
            snapshot.slots.clone().filter(|&slot| self.view.file(slot).language.is_analysed()).collect();
        let inside = |place: Place| self.view.file(place.slot).path[1..].split_once('/').unwrap_or_default();
        let mut ids: HashMap<Place, u32> = HashMap::new();
        for (step, slots) in files.chunks(FILES_PER_STEP).enumerate() {
            for found in self.resolver.uses_in(&self.view, slots).map_err(Error::from)? {
                let mut id_of = |index: usize, take: &mut dyn FnMut(TableRow) -> Result<(), E>| {
                    let (entity, next) = (&found.entities[index], ids.len() as u32 + 1);
                    let (id, (project, path)) = (*ids.entry(entity.place()).or_insert(next), inside(entity.place()));
                    let line = entity.place().position.line;
                    if id == next {
                        take(TableRow::Symbol { id, entity, project, path, line }).map(|()| id)
                    } else {
                        Ok(id)
                    }
                };
                for own in &found.uses {
                    let symbol = (own.group != Group::Undecided).then(|| id_of(own.entity, &mut take)).transpose()?;
                    take(TableRow::Reference {
                        symbol,
                        name: &found.entities[own.entity].name,
                        path: inside(own.place).1,
                        line: own.place.position.line,
                        column: own.place.position.column + 1,
                        role: role(own.group),
                        certainty: if own.certainty == Certainty::Exact { "exact" } else { "likely" },
                        function: own.function.as_deref(),
                    })?;
                }
                for &(method, base) in &found.overrides {
                    let row = TableRow::Override(id_of(method, &mut take)?, id_of(base, &mut take)?);
                    take(row)?;
                }
            }
            take(TableRow::Progress(step * FILES_PER_STEP + slots.len(), files.len()))?;
        }
        Ok(())
    }
}

fn role(group: Group) -> &'static str {
    match group {
        Group::Definitions => "definition",
        Group::Declarations => "declaration",
        Group::Calls => "call",
        Group::Writes => "write",
        _ => "use",
    }
}
