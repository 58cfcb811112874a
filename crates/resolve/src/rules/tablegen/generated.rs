//! Maps a generated C++ name to the TableGen record that it comes from, and back.

use std::ops::ControlFlow;

use refscope_store::{Declared, Field, Slot};
use refscope_syntax::{Kind, Language};

use super::naming::NameRule;
use crate::engine::{Meaning, SnapshotFacts, SymbolRef, Target, directory, word_runs};
use crate::{Certainty, Entity, Location};

/// Longer names are not traced through multiclasses, since each substring tried as a `defm`'s name costs a lookup.
const LONGEST_PASTED_NAME: usize = 48;
const DEEPEST_MULTICLASS: u32 = 6;
/// The budget of multiclass expansions for tracing one name.
const MOST_EXPANSIONS: u32 = 2000;

/// The name of a `def` or `defm` in a multiclass that is instantiated as `outer`. TableGen substitutes `outer` for
/// `NAME`, or prepends it if the name has no `NAME`.
fn expand(pattern: &str, outer: &str) -> String {
    if pattern.contains("{NAME}") { pattern.replace("{NAME}", outer) } else { format!("{outer}{pattern}") }
}

/// Whether `name` fits a pattern in which `*` is any text.
fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = name.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

/// Whether `name` contains a match of the pattern, as it would after further pasting on either side.
fn may_hold(pattern: &str, name: &str) -> bool {
    fits(&format!("*{pattern}*"), name)
}

/// How much of a record's name is written out in the `defm`s and the `def` that make it.
fn fixed_length(chain: &[SymbolRef]) -> usize {
    chain.iter().map(|link| link.name().replace("{NAME}", "").replace('*', "").len()).sum()
}

impl SnapshotFacts<'_> {
    /// The record that generates a C++ name with no declaration, according to the naming rules.
    pub(crate) fn generated(&self, from: Slot, scope: Option<&str>, name: &str) -> Meaning {
        let naming = self.naming_rules();
        if !naming.has_tablegen {
            return Meaning::unknown();
        }
        let by_rule = |rule: &NameRule| {
            let is_in_scope =
                rule.scope.as_ref().is_none_or(|wanted| scope.is_some_and(|scope| wanted == "*" || wanted == scope));
            let stem = rule.code.capture(name).filter(|_| is_in_scope)?;
            let mut record_chains = match &rule.spelled {
                Some(spelled) => self.records_spelling(&spelled.fill(stem)),
                None => self.record_chains(from, &rule.record.fill(stem)),
            };
            record_chains.retain(|chain| self.path(chain[0].source.slot).contains(&rule.files));
            Some(self.nearest_makers(from, scope, name, record_chains)).filter(|meaning| !meaning.targets.is_empty())
        };
        naming.names.iter().find_map(by_rule).unwrap_or_else(Meaning::unknown)
    }

    /// The record of this name, be it written out or pasted together by multiclasses.
    pub(in crate::rules) fn records_named(&self, from: Slot, scope: Option<&str>, name: &str) -> Meaning {
        self.nearest_makers(from, scope, name, self.record_chains(from, name))
    }

    /// LLVM's back ends reuse record names, so prefer a record in a directory named like `scope`, and then the nearest.
    fn nearest_makers(
        &self,
        from: Slot,
        scope: Option<&str>,
        name: &str,
        record_chains: Vec<Vec<SymbolRef>>,
    ) -> Meaning {
        let rank = |chain: &Vec<SymbolRef>| {
            let slot = chain[0].source.slot;
            let is_named = scope.is_some_and(|scope| self.path(slot).split('/').any(|part| part == scope));
            (is_named, self.nearness(from, slot), fixed_length(chain), chain[0].name().len())
        };
        let best = record_chains.iter().map(rank).max();
        let entity = |chain: &Vec<SymbolRef>| {
            let mut entity = Entity::defined_at(name, chain[0].name().to_owned(), chain[0].kind, chain[0].place());
            if let [_, .., last] = &chain[..] {
                entity.qualified_name = name.to_owned();
                entity.locations.push(Location { role: last.role, place: last.place() });
            } else if chain[0].name().contains('*') {
                entity.qualified_name = name.to_owned();
            } else {
                entity.name = entity.qualified_name.clone();
            }
            Target::Synthesised(entity)
        };
        Meaning::new(Certainty::Likely, record_chains.iter().filter(|chain| Some(rank(chain)) == best).map(entity))
    }

    fn top_level(&self, name: &str, kind: Kind) -> Vec<SymbolRef> {
        let mut slots = self.declaring(Declared::Member(name, ""));
        slots.retain(|&slot| self.view().file(slot).language == Language::TABLEGEN);
        let sources = self.sources(&slots);
        sources
            .iter()
            .flat_map(|source| source.named(name))
            .filter(|own| own.kind == kind && own.parent.is_none())
            .collect()
    }

    /// Each way to make a record of this name: a `def`, or a `defm` with the chain that leads to a `def`.
    fn record_chains(&self, from: Slot, name: &str) -> Vec<Vec<SymbolRef>> {
        let mut record_chains: Vec<Vec<SymbolRef>> =
            self.top_level(name, Kind::Record).into_iter().map(|record| vec![record]).collect();
        let is_local =
            |chain: &Vec<SymbolRef>| self.nearness(from, chain[0].source.slot) + 1 >= self.nearness(from, from);
        if record_chains.iter().any(is_local) || name.len() > LONGEST_PASTED_NAME || !name.is_ascii() {
            return record_chains;
        }
        let mut expansions_left = MOST_EXPANSIONS;
        // A multiclass may paste whole words before the name, or else a letter or two.
        let mut starts: Vec<usize> =
            word_runs(name).into_iter().map(|run| run.start).chain(0..name.len().min(3)).collect();
        starts.sort_unstable();
        starts.dedup();
        for start in starts {
            for end in (start + 1..=name.len()).rev() {
                for defm in self.top_level(&name[start..end], Kind::Records) {
                    let chain = self.trace(&defm, defm.name(), name, DEEPEST_MULTICLASS, &mut expansions_left);
                    record_chains.extend(chain.map(|chain| [vec![defm], chain].concat()));
                }
            }
        }
        let is_spelt_out =
            |chain: &Vec<SymbolRef>| is_local(chain) && chain.iter().all(|link| !link.name().contains('*'));
        if !record_chains.iter().any(is_spelt_out) {
            record_chains.extend(self.made_in_loops(from, name));
        }
        record_chains
    }

    /// The records whose names a `foreach` pastes together, as `def F#Index#_F` does. The loop's values are not worked
    /// out, so only the name's fixed parts are matched, and only in the directories above `from` and in shared files.
    fn made_in_loops(&self, from: Slot, name: &str) -> Vec<Vec<SymbolRef>> {
        let (mut slots, mut record_chains) = (self.declaring(Declared::PastedRecord), Vec::new());
        slots.retain(|&slot| {
            self.path(from).starts_with(directory(self.path(slot))) || self.path(slot).contains("/include/")
        });
        // A loop mostly counts, so digits may fill a name; otherwise half of it must be written out.
        let letters = name.bytes().filter(|byte| !byte.is_ascii_digit()).count();
        let mut expansions_left = MOST_EXPANSIONS;
        for source in self.sources(&slots) {
            for own in source.symbols().filter(|own| own.parent.is_none() && own.name().contains('*')) {
                let chain = match own.kind {
                    Kind::Record if fits(own.name(), name) => Some(Vec::new()),
                    Kind::Records if may_hold(own.name(), name) => {
                        self.trace(&own, own.name(), name, DEEPEST_MULTICLASS, &mut expansions_left)
                    }
                    _ => None,
                };
                let chain = chain.map(|chain| [vec![own], chain].concat());
                record_chains.extend(chain.filter(|chain| fixed_length(chain) * 2 >= letters.max(1)));
            }
        }
        record_chains
    }

    /// Expands the multiclasses of `user` with `outer` as `NAME`, and returns the chain of inner `defm`s and the `def`
    /// that yields `name`. A chain with no wildcard is preferred.
    fn trace(&self, user: &SymbolRef, outer: &str, name: &str, depth: u32, left: &mut u32) -> Option<Vec<SymbolRef>> {
        let mut vague = None;
        for parent in user.operands.iter().filter_map(|&parent| user.source.outline().last_name(parent)) {
            *left = left.checked_sub(1).filter(|_| depth > 0)?;
            let namesakes = self.top_level(parent, Kind::Multiclass).into_iter();
            let Some(multiclass) = namesakes.max_by_key(|own| self.nearness(own.source.slot, user.source.slot)) else {
                continue;
            };
            let following = multiclass.source.symbols().skip(multiclass.id as usize + 1);
            for child in
                following.take_while(|next| next.parent.is_some()).filter(|next| next.parent == Some(multiclass.id))
            {
                let pasted = expand(child.name(), outer);
                let chain = match child.kind {
                    Kind::Record if fits(&pasted, name) => Some(Vec::new()),
                    Kind::Records if may_hold(&pasted, name) => self.trace(&child, &pasted, name, depth - 1, left),
                    _ => None,
                };
                let Some(chain) = chain.map(|chain| [vec![child], chain].concat()) else { continue };
                if chain.iter().all(|link| !link.name().contains('*')) {
                    return Some(chain);
                }
                vague.get_or_insert(chain);
            }
            if let Some(inherited) = self.trace(&multiclass, outer, name, depth - 1, left) {
                return Some(inherited);
            }
        }
        vague
    }

    /// The records whose bodies hold this string.
    fn records_spelling(&self, spelling: &str) -> Vec<Vec<SymbolRef>> {
        let (view, quoted) = (self.view(), format!("\"{spelling}\""));
        let mut records = Vec::new();
        for frame in self.read(view.frames_containing(quoted.as_bytes())) {
            let is_ours =
                |slot: &&Slot| self.cache.slots.contains(slot) && view.file(**slot).language == Language::TABLEGEN;
            let Some(&slot) = view.slots_of_frame(frame).iter().find(is_ours) else { continue };
            let Some(frame) = self.read(view.frame(frame).map(Some)) else { continue };
            let Some((_, line)) = frame.text.lines().zip(frame.first_line..).find(|(text, _)| text.contains(&quoted))
            else {
                continue;
            };
            let source = self.source(slot);
            let before = source.symbols().filter(|own| own.parent.is_none() && own.position.line <= line).last();
            records.extend(before.filter(|own| own.kind == Kind::Record).map(|record| vec![record]));
        }
        records
    }

    /// The C++ names that may be generated from a record. Each use is still resolved, so a wrong one does no harm.
    pub(in crate::rules) fn generated_spellings(&self, record: &Entity) -> Vec<String> {
        let mut stems = vec![record.name.clone()];
        if record.kind == Kind::Records && record.locations.len() == 1 {
            self.read(self.view().terms(Field::Refs, &record.name, |term| {
                stems.push(term.to_owned());
                ControlFlow::Continue(())
            }));
        }
        let strings = self.strings_in(record);
        let mut spellings = stems.clone();
        for rule in &self.naming_rules().names {
            let (pattern, names) = rule.spelled.as_ref().map_or((&rule.record, &stems), |spelled| (spelled, &strings));
            spellings.extend(names.iter().filter_map(|name| pattern.capture(name)).map(|stem| rule.code.fill(stem)));
        }
        spellings.sort_unstable();
        spellings.dedup();
        spellings
    }

    /// The string literals in a record's body.
    fn strings_in(&self, record: &Entity) -> Vec<String> {
        let (view, place) = (self.view(), record.place());
        let Some(frame) = self.read(view.frame_at_line(place.slot, place.position.line)) else { return Vec::new() };
        let last_line =
            self.read(view.frame_facts(frame)).scope_at(place.position.line).map_or(0, |scope| scope.last_line);
        let body = self.lines(place.slot, place.position.line..=last_line).join("\n");
        body.split('"').skip(1).step_by(2).map(str::to_owned).collect()
    }
}
