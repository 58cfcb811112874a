//! Finds the symbol of an old state in another, and never one of its overloads or namesakes instead.

use std::collections::{BTreeSet, HashSet};

use refscope_resolve::{Entity, Place};
use refscope_store::Slot;
use refscope_syntax::{Outline, Role, words};

use super::Drift;
use super::follow::Follower;
use crate::{Error, IndexedFile, Node, Result, Symbol, SymbolAt, Visit};

/// A name that stands for many entities is gone once this many of them are.
const MOST_FOLLOWED: usize = 16;

/// What a symbol has become.
pub(super) struct Heir {
    pub(super) symbol: Symbol,
    pub(super) at: SymbolAt,
    pub(super) drift: Option<Drift>,
    pub(super) remark: Option<String>,
    /// Its old and new name, if those differ.
    pub(super) renamed: Option<(String, String)>,
}

impl Visit {
    /// The same symbol, named in a way that survives edits, unless `at` already is one. A local has no such name.
    pub(super) fn lasting_address(&self, at: &SymbolAt, symbol: &Symbol) -> Result<Option<SymbolAt>> {
        let entity = symbol.entity();
        let signature = match at {
            _ if !self.is_nameable(entity)? => return Ok(None),
            SymbolAt::Name { name, .. } if name.contains("::") || *name == entity.qualified_name => return Ok(None),
            SymbolAt::Name { signature, .. } => signature.clone(),
            SymbolAt::Position { with_overloads: true, .. } => None,
            _ => Some(self.describe(entity)?.signature),
        };
        Ok(Some(self.by_name(entity, signature)))
    }

    /// The file tells namesakes apart. A header is preferred, since it has all the overloads.
    fn by_name(&self, entity: &Entity, signature: Option<String>) -> SymbolAt {
        let declaration = entity.locations.iter().find(|location| location.role == Role::Declaration);
        let path = self.file_of(declaration.map_or(entity.place(), |location| location.place)).path.to_string();
        SymbolAt::Name { path, name: entity.qualified_name.clone(), signature }
    }

    /// Everything of the same qualified name as `entity`, in the snapshot that holds `slot`.
    fn namesakes_of(&self, slot: Slot, entity: &Entity) -> Result<Vec<Entity>> {
        let name = format!("::{}", entity.qualified_name);
        Ok(self.resolver.entities_named(&self.view, slot, &name, &self.budget)?)
    }

    fn is_nameable(&self, entity: &Entity) -> Result<bool> {
        Ok(self.namesakes_of(entity.place().slot, entity)?.iter().any(|other| other.place() == entity.place()))
    }

    fn overload_key(&self, entity: &Entity) -> Result<String> {
        Ok(self.resolver.overload_key(&self.view, entity)?)
    }
}

/// An entity of the old state, with what it is known by in the other.
struct Trail<'e> {
    entity: &'e Entity,
    key: String,
    /// The files that carry on those of its declarations.
    homes: BTreeSet<Slot>,
}

impl Trail<'_> {
    fn is_home_of(&self, other: &Entity) -> bool {
        other.locations.iter().any(|own| self.homes.contains(&own.place.slot))
    }
}

impl Follower<'_> {
    pub(super) fn symbol(&self, at: &SymbolAt) -> Result<Heir> {
        let old = self.then.symbol(at)?;
        let name = &old.entity().qualified_name;
        let gone = || Error::not_found(format!("`{name}` is gone, and nothing in its project today resembles it."));
        if !self.then.is_nameable(old.entity())? {
            let (symbol, at) = self.by_position(at, old.entity())?.ok_or_else(gone)?;
            return Ok(Heir { symbol, at, drift: None, remark: None, renamed: None });
        }
        let mut heirs = old.entities.iter().take(MOST_FOLLOWED).filter_map(|own| self.heirs(own).transpose());
        let (entities, drift) = heirs.next().ok_or_else(gone)??;
        let (first, is_renamed) = (&entities[0], drift == Some(Drift::Name));
        let renamed = is_renamed.then(|| (old.entity().name.clone(), first.name.clone()));
        let remark = is_renamed.then(|| {
            format!("`{name}` is gone. `{}` is so like it that it is taken for its new name.", first.qualified_name)
        });
        let means_all =
            matches!(at, SymbolAt::Name { signature: None, .. } | SymbolAt::Position { with_overloads: true, .. });
        if means_all || old.entities.len() > 1 {
            let at = match self.then.find(at.path()) {
                Some(Node::File(_)) => self.now.by_name(first, None),
                _ => {
                    SymbolAt::Name { path: self.path(at.path())?, name: first.qualified_name.clone(), signature: None }
                }
            };
            return Ok(Heir {
                symbol: self.now.symbol(&at)?,
                at,
                drift: drift.filter(|_| is_renamed),
                remark,
                renamed,
            });
        }
        let signatures =
            entities.iter().map(|own| Ok(self.now.describe(own)?.signature)).collect::<Result<Vec<_>>>()?;
        let redeclared =
            || format!("The parameters of `{name}` have changed. It is now `{}`.", signatures.join("` and `"));
        let remark = remark.or_else(|| drift.map(|_| redeclared()));
        let at = self.now.by_name(first, (signatures.len() == 1).then(|| signatures.concat()));
        Ok(Heir { symbol: Symbol::of(entities), at, drift, remark, renamed })
    }

    /// The same entity; or the overloads that replace it; or itself under another name.
    fn heirs(&self, old: &Entity) -> Result<Option<(Vec<Entity>, Option<Drift>)>> {
        let project = self.now.project_of(&self.path(&self.then.file_of(old.place()).path)?);
        let Some(slot) = project.and_then(|snapshot| snapshot.slots.clone().next()) else { return Ok(None) };
        let (own, mut today) = (self.trail(old)?, Vec::new());
        for entity in self.now.namesakes_of(slot, old)? {
            let key = self.now.overload_key(&entity)?;
            if key == own.key && own.is_home_of(&entity) && entity.kind.is_class() == old.kind.is_class() {
                return Ok(Some((vec![entity], None)));
            }
            today.push((key, entity));
        }
        let (siblings, mut orphans) = (self.then.namesakes_of(old.place().slot, old)?, Vec::new());
        for sibling in siblings.iter().filter(|sibling| sibling.place() != old.place()) {
            let trail = self.trail(sibling)?;
            if today.extract_if(.., |(key, entity)| *key == trail.key && trail.is_home_of(entity)).count() == 0 {
                orphans.push(trail);
            }
        }
        // What is left belongs to whichever of the old entities it is most like.
        let (mut moved, mut redeclared) = (Vec::new(), Vec::new());
        for (key, entity) in today {
            let signature = self.now.describe(&entity)?.signature;
            let likeness = |trail: &Trail| {
                let text = strsim::normalized_levenshtein(&self.then.describe(trail.entity)?.signature, &signature);
                Result::<_>::Ok((trail.is_home_of(&entity), trail.key == key, text))
            };
            let ours = likeness(&own)?;
            if orphans.iter().map(likeness).collect::<Result<Vec<_>>>()?.into_iter().all(|theirs| theirs <= ours) {
                moved.extend(ours.1.then(|| entity.clone()));
                redeclared.extend(ours.0.then_some(entity));
            }
        }
        Ok(match (moved.len(), redeclared.is_empty()) {
            (_, false) => Some((redeclared, Some(Drift::Signature))),
            (1, _) => Some((moved, None)),
            _ => self.renamed(old)?.map(|entity| (vec![entity], Some(Drift::Name))),
        })
    }

    fn trail<'e>(&self, entity: &'e Entity) -> Result<Trail<'e>> {
        self.now.budget.check()?;
        let homes = entity.locations.iter().filter_map(|own| self.file(self.then.file_of(own.place)).transpose());
        let homes = homes.map(|file| Ok(file?.slot)).collect::<Result<_>>()?;
        Ok(Trail { entity, key: self.then.overload_key(entity)?, homes })
    }

    /// A new name in the same file, whose definition reads as the old one did.
    fn renamed(&self, old: &Entity) -> Result<Option<Entity>> {
        let (before, line) = (self.then.file_of(old.place()), old.place().position.line);
        let Some((after, nearest)) = self.lines(before, line as usize - 1..line as usize)? else { return Ok(None) };
        let outlines = [self.then.view.outline(before.slot)?, self.now.view.outline(after.slot)?];
        let names = |outline: &Outline, symbol: &refscope_syntax::Symbol| {
            (
                outline.written_scopes(symbol).last().copied().unwrap_or_default().to_owned(),
                outline.name(symbol.name).to_owned(),
            )
        };
        let known: HashSet<_> = outlines[0].symbols.iter().map(|symbol| names(&outlines[0], symbol)).collect();
        let (old_text, old_owner) =
            (before.definition_at(line)?, old.qualified_name.rsplit("::").nth(1).unwrap_or_default());
        let mut best = None;
        for symbol in
            outlines[1].symbols.iter().filter(|own| own.kind == old.kind && !known.contains(&names(&outlines[1], own)))
        {
            self.now.budget.check()?;
            let ((owner, name), text) = (names(&outlines[1], symbol), after.definition_at(symbol.position.line)?);
            let reworded =
                |line: &&String| with_word_replaced(&with_word_replaced(line, &old.name, &name), old_owner, &owner);
            let lines: HashSet<&String> = text.iter().collect();
            let percent = 100 * old_text.iter().filter(|line| lines.contains(&reworded(line))).count()
                / old_text.len().max(text.len());
            let distance = symbol.position.line.abs_diff(*nearest.numbers().start());
            // A single line says too little unless it also stands in the same place.
            if percent > 75 && (old_text.len() > 2 || distance <= 1) {
                best = best.max(Some((percent, std::cmp::Reverse(distance), symbol.position)));
            }
        }
        let answer = best.map(|(.., position)| self.now.resolver.answer(&self.now.view, after.slot, position));
        Ok(answer.transpose()?.flatten().and_then(|answer| answer.candidates.into_iter().next()))
    }

    /// For what no qualified name finds, such as a local: whatever still stands at the place that was asked about, or
    /// at its declaration.
    fn by_position(&self, at: &SymbolAt, old: &Entity) -> Result<Option<(Symbol, SymbolAt)>> {
        let declared = self.then.spot(old.place())?;
        let is_same =
            |place: Place| {
                let followed =
                    self.lines(self.then.file_of(old.place()), declared.line as usize - 1..declared.line as usize)?;
                Result::<_>::Ok(followed.is_some_and(|(file, lines)| {
                    file.slot == place.slot && lines.numbers().contains(&place.position.line)
                }))
            };
        for at in [at.clone(), SymbolAt::position(&declared.path, declared.line, declared.column)] {
            let Some(at) = self.address(at)? else { continue };
            if let Ok(symbol) = self.now.symbol(&at)
                && symbol.entity().name == old.name
                && is_same(symbol.entity().place())?
            {
                return Ok(Some((symbol, at)));
            }
        }
        Ok(None)
    }

    /// The same word in the same line, wherever that has gone.
    fn address(&self, at: SymbolAt) -> Result<Option<SymbolAt>> {
        Ok(match at {
            SymbolAt::Position { path, line, column, with_overloads } => {
                let before = self.then.file(&path)?;
                let Some((after, followed)) = self.lines(before, line as usize - 1..line as usize)? else {
                    return Ok(None);
                };
                let (text, line) = (before.line(line)?, *followed.numbers().start());
                let column = same_word(&text, column, &after.line(line)?);
                column.map(|column| SymbolAt::Position { path: after.path.to_string(), line, column, with_overloads })
            }
            SymbolAt::Name { path, name, signature } => {
                Some(SymbolAt::Name { path: self.path(&path)?, name, signature })
            }
            SymbolAt::OnLine { .. } => None,
        })
    }
}

impl IndexedFile<'_> {
    /// The trimmed lines of the function that starts on `line`, or else that line alone.
    fn definition_at(self, line: u32) -> Result<Vec<String>> {
        let last = self.scope_at(line)?.filter(|scope| scope.first_line == line).map_or(line, |scope| scope.last_line);
        Ok(self.read_lines(line..=last)?.iter().map(|line| line.text().trim().to_owned()).collect())
    }
}

pub(super) fn with_word_replaced(text: &str, old: &str, new: &str) -> String {
    let (mut replaced, mut end) = (String::new(), 0);
    for word in words::identifiers(text).filter(|word| text[word.clone()] == *old) {
        replaced.extend([&text[std::mem::replace(&mut end, word.end)..word.start], new]);
    }
    replaced + &text[end..]
}

/// The column in `after` of the word that stands at `column` in `before`. Columns count characters from 1.
fn same_word(before: &str, column: u32, after: &str) -> Option<u32> {
    let words = |line: &str| -> Vec<(u32, String)> {
        let (characters, mut end) = (Vec::from_iter(line.chars()), 1);
        let is_in_name = |character: &char| character.is_alphanumeric() || *character == '_';
        let word = |run: &[char]| {
            end += run.len() as u32;
            (end - run.len() as u32, String::from_iter(run))
        };
        characters.chunk_by(|left, right| is_in_name(left) && is_in_name(right)).map(word).collect()
    };
    let mut before = words(before);
    before.retain(|word| word.0 <= column);
    let (_, name) = before.pop()?;
    let earlier = before.iter().filter(|word| word.1 == name).count();
    words(after).into_iter().filter(|word| word.1 == name).take(earlier + 1).last().map(|word| word.0)
}
