//! Finds the references that do not spell an entity's name: operators, and names that a macro pastes together.

use rayon::prelude::*;
use refscope_store::{Declared, Field, Slot};
use refscope_syntax::{Callee, ImplicitCall, Kind, Language, Lookup, Operator};

use super::references::{FILES_PER_BATCH, Wanted};
use super::{Group, Reference};
use crate::engine::{Context, FileNames, NameInFile, SnapshotFacts, is_list, word_runs};
use crate::{Deadline, Entity, Place};

/// The uses of an operator in some files.
#[derive(Default)]
pub(super) struct OperatorUses {
    pub(super) rows: Vec<Reference>,
    /// How many have operands of unknown type, and so may call any overload.
    pub(super) untyped: usize,
    pub(super) unread_files: usize,
}

impl SnapshotFacts<'_> {
    /// Resolves every use of `operator` in the files that see one of the wanted overloads.
    pub(super) fn operator_uses(&self, operator: Operator, wanted: &Wanted, deadline: &dyn Deadline) -> OperatorUses {
        let is_it = |call: &ImplicitCall| matches!(call.callee, Callee::Operator(own) | Callee::NamedOperator(own, _) if own == operator);
        let in_files = |files: &[Slot]| {
            let (mut uses, mut headers) = (OperatorUses::default(), Default::default());
            for &slot in files {
                if deadline.check().is_err() {
                    uses.unread_files += 1;
                    continue;
                }
                let visible = self.include_closure(slot);
                if wanted.homes.is_disjoint(&visible) {
                    continue;
                }
                let context = Context::with_headers(headers, self, slot);
                for (unit, call) in context.file.names.implicit_calls(is_it) {
                    let meaning = context.meaning_of_call(&unit, &call);
                    uses.untyped += usize::from(meaning.targets.is_empty() && !meaning.is_external);
                    let within = unit.scope.map(|scope| context.file.source.symbol(scope).place());
                    let place = Place { slot, position: call.position };
                    let row =
                        |group| Reference { group, place, length: call.token_length(), within, is_qualified: false };
                    uses.rows.extend(wanted.group_of_call(&context, &meaning).map(row));
                }
                headers = context.headers.clone();
            }
            uses
        };
        let files =
            Vec::from_iter(self.cache.slots.clone().filter(|&slot| self.view().file(slot).language == Language::CPP));
        files.par_chunks(*FILES_PER_BATCH.end()).map(in_files).reduce(OperatorUses::default, |mut all, more| {
            all.rows.extend(more.rows);
            OperatorUses {
                untyped: all.untyped + more.untyped,
                unread_files: all.unread_files + more.unread_files,
                ..all
            }
        })
    }

    /// The places where a macro may paste an entity's name together, as `visit##OPCODE` does when it is given `Add`.
    /// `None` if time ran out.
    pub(super) fn pasted_uses(&self, entity: &Entity, deadline: &dyn Deadline) -> Option<Vec<Reference>> {
        let (view, name, mut rows) = (self.view(), &*entity.name, Vec::new());
        if entity.kind.is_local() || !self.rules(entity.place().slot).semantics().has_headers {
            return Some(rows);
        }
        let pasting = self.read(view.frames_containing(b"##")) & &self.cache.frames;
        for run in word_runs(name).into_iter().filter(|run| run.len() < name.len()) {
            let (prefix, argument, suffix) = (&name[..run.start], &name[run.clone()], &name[run.end..]);
            let anchor = if prefix.is_empty() { suffix } else { prefix };
            for (slot, frame) in self.in_files(self.read(view.frames_with(Field::Refs, anchor)) & &pasting) {
                deadline.check().ok()?;
                let names = FileNames::new(self, slot);
                for piece in names.in_frame(frame).filter(|own| own.text == anchor) {
                    if let Some(pasting_macro) = self.macro_that_pastes(&names, piece, prefix, suffix) {
                        rows.extend(self.calls_with(slot, &pasting_macro, argument, piece));
                    }
                }
            }
        }
        Some(rows)
    }

    /// The macro in whose body `piece` is the fixed part of `prefix##parameter##suffix`.
    fn macro_that_pastes(&self, names: &FileNames, piece: NameInFile, prefix: &str, suffix: &str) -> Option<String> {
        let parameter = names.get(if prefix.is_empty() { piece.id.checked_sub(1)? } else { piece.id + 1 })?;
        let (unit, term) = names.use_of(parameter.id)?;
        let is_parameter = matches!(unit.name(term)?.lookup, Lookup::Local(_));
        let line = piece.place.position.line;
        let text: String = self.lines(piece.place.slot, line..=line).first()?.split_whitespace().collect();
        let pieces: Vec<&str> = [prefix, parameter.text, suffix].into_iter().filter(|own| !own.is_empty()).collect();
        let chain = pieces.join("##");
        let is_whole = text
            .match_indices(&chain)
            .any(|(at, _)| !text[..at].ends_with('#') && !text[at + chain.len()..].starts_with('#'));
        let scope = self.source(piece.place.slot).symbol(unit.scope?);
        (is_parameter && is_whole && scope.kind == Kind::Macro).then(|| scope.name().to_owned())
    }

    /// The calls that pass `argument` to a macro. If a list that the macro's file includes does so, the row is `piece`.
    fn calls_with(&self, home: Slot, pasting_macro: &str, argument: &str, piece: NameInFile) -> Vec<Reference> {
        let (view, mut rows) = (self.view(), Vec::new());
        let row = |name: NameInFile| {
            let length = name.length;
            Reference { group: Group::Undecided, place: name.place, length, within: None, is_qualified: false }
        };
        let summary = self.read(view.summary(home));
        let next_include = summary.includes.iter().find(|include| include.line > piece.place.position.line);
        let mut lists =
            next_include.filter(|include| is_list(include)).into_iter().flat_map(|own| self.included(home, own));
        if lists.any(|list| self.shared_declaring(Declared::MacroArgument(argument)).contains(list)) {
            return vec![row(piece)];
        }
        let [calls, passes] = [pasting_macro, argument].map(|name| self.read(view.frames_with(Field::Refs, name)));
        for (slot, frame) in self.in_files(calls & passes).filter(|own| self.include_closure(own.0).contains(home)) {
            let names = FileNames::new(self, slot);
            for (unit, call) in
                names.in_frame(frame).filter(|own| own.text == pasting_macro).filter_map(|own| names.use_of(own.id))
            {
                let passed = unit.name(call).and_then(|call| call.arguments.as_deref()).unwrap_or_default();
                let passed = passed.iter().filter_map(|&term| names.get(unit.name(term)?.name));
                rows.extend(passed.filter(|own| own.text == argument).map(row));
            }
        }
        rows
    }
}
