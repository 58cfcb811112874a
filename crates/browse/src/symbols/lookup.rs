//! Finds the symbol that a place or a name stands for. Every adapter finds one by these rules.

use refscope_resolve::{Answer, Certainty, Description, Entity, MacroExpansion};
use refscope_search::Request;
use refscope_store::Slot;
use refscope_syntax::{Kind, Position, clip};

use crate::{Error, Narrowing, Result, SymbolAt, Topic, Visit, paths};

const MOST_CHOICES: usize = 10;
const LONGEST_QUOTED_BYTES: usize = 200;
const HOW_TO_NARROW: &str = "Give a qualified name (::name if it is global), a project, or a path and line";

/// What a list is of.
#[non_exhaustive]
pub struct Symbol {
    /// One entity, or several that share the name that was asked for, such as overloads. Never empty.
    pub entities: Vec<Entity>,
    /// For a symbol that was given by a place, how sure it is that the name there means this one.
    pub certainty: Option<Certainty>,
    /// Whether that name may well mean something else.
    pub is_in_doubt: bool,
}

impl Symbol {
    pub(crate) fn of(entities: Vec<Entity>) -> Self {
        Self { entities, certainty: None, is_in_doubt: false }
    }

    /// The first of its entities.
    pub fn entity(&self) -> &Entity {
        &self.entities[0]
    }
}

impl Visit {
    /// What the name at a place means. Lines and columns count from 1.
    pub fn meaning_at(&self, path: &str, line: u32, column: u32) -> Result<Answer> {
        let file = self.file(path)?;
        let answer = file.position(line, column)?.map(|at| self.resolver.answer(&self.view, file.slot, at));
        answer.transpose()?.flatten().ok_or_else(|| no_name(path, line, column))
    }

    fn meaning_on_line(&self, path: &str, line: u32, name: &str) -> Result<Answer> {
        let (file, name) = (self.file(path)?, name.rsplit([':', '.']).next().unwrap_or(name));
        let text = file.line(line)?;
        for (column, _) in text.match_indices(name) {
            let answer = self.resolver.answer(&self.view, file.slot, Position { line, column: column as u32 })?;
            if let Some(answer) = answer.filter(|answer| answer.name == name) {
                return Ok(answer);
            }
        }
        let text = clip(text.trim(), 0..0, LONGEST_QUOTED_BYTES);
        Err(Error::not_found(format!("`{name}` is not a name on line {line}: {text}")))
    }

    /// Everything that may be meant, best first, and for a place how sure the first is. There is at least one.
    pub fn candidates(&self, at: &SymbolAt) -> Result<(Vec<Entity>, Option<Certainty>)> {
        let (name, entities, certainty) = match at {
            SymbolAt::Position { path, line, column, .. } => parts(self.meaning_at(path, *line, *column)?),
            SymbolAt::OnLine { path, line, name } => parts(self.meaning_on_line(path, *line, name)?),
            SymbolAt::Name { path, name, .. } => {
                let too_common = || Error::invalid(format!("Very many files declare `{name}`. {HOW_TO_NARROW}."));
                let in_any_scope = |slot, name: &str| {
                    self.resolver.namesakes(&self.view, slot, name, &self.budget)?.ok_or_else(too_common)
                };
                (name.clone(), self.in_projects(path, name, in_any_scope)?, None)
            }
        };
        if entities.is_empty() {
            let projects = Vec::from_iter(Some(paths::project(at.path()).to_owned()).filter(|name| !name.is_empty()));
            let search = Request { refs: format!("\"{name}\""), projects, ..Request::default() };
            let by_spelling = self.suggestion(format!("Everything spelt {name}"), Topic::Search(search.into()));
            return Err(
                Error::not_found(format!("`{name}` is not declared in the indexed source.")).suggesting([by_spelling])
            );
        }
        Ok((entities, certainty))
    }

    /// The one symbol that is meant, or a refusal that lists the choices.
    pub fn symbol(&self, at: &SymbolAt) -> Result<Symbol> {
        if let SymbolAt::Name { path, name, signature } = at {
            return self.named(at, path, name, signature.as_deref()).map(Symbol::of);
        }
        let (mut entities, certainty) = self.candidates(at)?;
        let is_in_doubt = certainty == Some(Certainty::Name) || entities.len() > 1;
        entities.truncate(1);
        if matches!(at, SymbolAt::Position { with_overloads: true, .. }) {
            entities = self.overloads(&entities[0])?;
        }
        Ok(Symbol { entities, certainty, is_in_doubt })
    }

    /// A name means what it would in code at the top level. Only a bare name that nothing there has is looked for in
    /// other scopes, and then it must fit just one.
    fn named(&self, at: &SymbolAt, path: &str, name: &str, signature: Option<&str>) -> Result<Vec<Entity>> {
        let mut entities = self.in_projects(path, name, |slot, name| {
            Ok(self.resolver.entities_reached_by(&self.view, slot, name, &self.budget)?)
        })?;
        let is_in_any_scope = entities.is_empty();
        if is_in_any_scope {
            entities = self.candidates(at)?.0;
        }
        let file = paths::normal(path);
        let is_in_file = |entity: &Entity| entity.locations.iter().any(|own| *self.file_of(own.place).path == file);
        if entities.iter().any(is_in_file) {
            entities.retain(is_in_file);
        }
        for (index, entity) in entities.iter().enumerate().filter(|_| signature.is_some()) {
            if Some(&*self.describe(entity)?.signature) == signature {
                return Ok(vec![entities.swap_remove(index)]);
            }
        }
        let identity = |entity: &Entity| {
            let project = self.view.snapshot_of(entity.place().slot).slots.start;
            (project, is_in_any_scope.then(|| entity.qualified_name.clone()))
        };
        let mut choices = Vec::from_iter(&entities);
        choices.sort_by_cached_key(|entity| identity(entity));
        choices.dedup_by_key(|entity| identity(entity));
        if choices.len() > 1 { Err(self.ambiguous(&choices)) } else { Ok(entities) }
    }

    fn ambiguous(&self, choices: &[&Entity]) -> Error {
        let suggestion = |entity: &&Entity| {
            let (path, line) = (self.file_of(entity.place()).path.to_string(), entity.place().position.line);
            let label = format!("{} at {path}:{line}", self.display_name(entity));
            self.suggestion(
                label,
                Topic::References(
                    SymbolAt::Name { path, name: entity.qualified_name.clone(), signature: None },
                    Narrowing::default(),
                ),
            )
        };
        let listed = if choices.len() > MOST_CHOICES {
            format!("; these are {MOST_CHOICES} of {}", choices.len())
        } else {
            String::new()
        };
        Error::invalid(format!("Several symbols have that name{listed}. {HOW_TO_NARROW}:"))
            .suggesting(Vec::from_iter(choices.iter().take(MOST_CHOICES).map(suggestion)))
    }

    /// Asks the project of `path`, or with an empty path every project. `find` is given one file of each, and the name.
    fn in_projects(
        &self,
        path: &str,
        name: &str,
        find: impl Fn(Slot, &str) -> Result<Vec<Entity>>,
    ) -> Result<Vec<Entity>> {
        let (only, mut entities) = (paths::project(path), Vec::new());
        self.locate(only)?;
        if only.is_empty() {
            self.view.require_narrow(&self.visible)?;
        }
        for snapshot in self.projects().filter(|own| (only.is_empty() || own.project == only) && !own.slots.is_empty())
        {
            self.budget.check()?;
            entities.extend(find(snapshot.slots.start, name)?);
        }
        // A dot parts scopes in many languages, but is a letter of some names, such as a build's targets.
        if entities.is_empty() && name.contains('.') {
            return self.in_projects(path, &name.replace('.', "::"), find);
        }
        Ok(entities)
    }

    /// The project that declares an entity, and the commit of it that is read.
    pub fn home_of(&self, entity: &Entity) -> (String, Option<String>) {
        let snapshot = self.view.snapshot_of(entity.place().slot);
        (snapshot.project.clone(), snapshot.commit.clone())
    }

    /// An entity's signature and doc comment.
    pub fn describe(&self, entity: &Entity) -> Result<Description> {
        Ok(self.resolver.describe(&self.view, entity)?)
    }

    /// What the name turns into, if it is a call of a macro.
    pub fn expansion(&self, answer: &Answer) -> Result<Option<MacroExpansion>> {
        let is_macro = answer.candidates.first().is_some_and(|first| first.kind == Kind::Macro);
        Ok(if is_macro { self.resolver.expansion(&self.view, answer.place)? } else { None })
    }

    /// Every overload of a function, itself among them.
    pub fn overloads(&self, function: &Entity) -> Result<Vec<Entity>> {
        Ok(self.resolver.overloads(&self.view, function)?)
    }
}

fn parts(answer: Answer) -> (String, Vec<Entity>, Option<Certainty>) {
    (answer.name, answer.candidates, Some(answer.certainty))
}

pub(super) fn no_name(path: &str, line: u32, column: u32) -> Error {
    Error::not_found(format!("No name stands at line {line}, column {column} of {path}."))
}
