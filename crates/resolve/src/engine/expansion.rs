//! Feeds a snapshot's files to the preprocessor, and caches the outlines that it extends.

use std::sync::Arc;

use refscope_store::{Declared, Slot};
use refscope_syntax::preprocess::{
    ExpandedCall, ExpandedName, Macro, MacroSources, MacroTable, Origin, Preprocessor, ScannedText,
};
use refscope_syntax::{Include, PackedUnit, SymbolId};
use roaring::RoaringBitmap;

use super::context::{Memo, memo};
use super::outline::{IndexedOutline, SourceFile};
use super::snapshot::SnapshotFacts;
use crate::Place;

/// One declaration with its macros expanded, to be resolved in place of the text that was indexed.
pub(crate) struct ExpandedCode {
    /// The file's outline, with what the declaration declares added once more.
    pub(crate) source: SourceFile,
    /// The first of those added symbols.
    pub(crate) first_symbol: SymbolId,
    pub(super) names: Vec<ExpandedName>,
    pub(super) units: Vec<PackedUnit>,
    /// The line at which it stands.
    pub(super) line: u32,
}

struct VisibleFiles<'a> {
    facts: &'a SnapshotFacts<'a>,
    slot: Slot,
    visible: Arc<RoaringBitmap>,
    /// The tables that this question has used, since one may be too large for the shared cache.
    tables: Memo<Slot, Arc<MacroTable>>,
}

/// Whether an included file is written for the macros of its includer, rather than to stand alone.
pub(crate) fn is_list(include: &Include) -> bool {
    let extension = include.path.rsplit_once('.').map_or("h", |parts| parts.1);
    include.parent.is_some() || !extension.starts_with(['h', 'H', 'c'])
}

impl MacroSources for VisibleFiles<'_> {
    fn text(&self, slot: Slot) -> Arc<ScannedText> {
        let (facts, view) = (self.facts, self.facts.view());
        facts.cached(&facts.shared.texts, view.file(slot).document(), || {
            let frames = facts.read(view.scan_frames(&Vec::from_iter(view.frames_of(slot))));
            Arc::new(ScannedText::new(frames.into_iter().map(|frame| frame.text).collect()))
        })
    }

    fn list_included(&self, slot: Slot, line: u32) -> Option<Slot> {
        let summary = self.facts.read(self.facts.view().summary(slot));
        let include = summary.includes.get(summary.includes.partition_point(|include| include.line < line))?;
        (include.line == line && is_list(include)).then(|| self.facts.included(slot, include))?.first().copied()
    }

    fn header_macro(&self, name: &str) -> Option<Macro> {
        let defining = self.facts.shared_declaring(Declared::Macro(name));
        let mut headers = defining.iter().filter(|&slot| slot != self.slot && self.visible.contains(slot));
        headers.find_map(|header| self.macros_of(header).get(name).copied())
    }
}

impl VisibleFiles<'_> {
    fn macros_of(&self, header: Slot) -> Arc<MacroTable> {
        let facts = self.facts;
        let read = || Arc::new(Preprocessor::new(self, header).defined_macros());
        memo(&self.tables, header, || facts.cached(&facts.shared.macros, (facts.cache.id, header), read))
    }
}

impl SnapshotFacts<'_> {
    fn preprocess<T>(&self, slot: Slot, question: impl FnOnce(Preprocessor) -> T) -> T {
        let files = VisibleFiles { facts: self, slot, visible: self.include_closure(slot), tables: Memo::default() };
        question(Preprocessor::new(&files, slot))
    }

    /// A file with the declarations that its macro calls make.
    pub(crate) fn with_macros_expanded(&self, source: &SourceFile) -> SourceFile {
        let slot = source.slot;
        if source.is_expanded() {
            return source.clone();
        }
        let declarations = self.cached(&self.shared.expanded, (self.cache.id, slot), || {
            let (outline, makes_labels) = (source.outline(), self.rules(slot).semantics().macros_make_labels);
            let expanded = self
                .preprocess(slot, |file| if makes_labels { file.labels(outline) } else { file.declarations(outline) });
            if expanded.is_cut {
                tracing::warn!(
                    "the macros of {} expand beyond the limit, so names that they make may be unknown",
                    self.path(slot)
                );
            }
            Arc::new(IndexedOutline::extending(&source.declarations, expanded))
        });
        SourceFile { slot, declarations }
    }

    /// The declaration that holds `place`, which is a member of `parent`.
    pub(crate) fn expand_declaration(&self, place: Place, parent: Option<SymbolId>, origin: Origin) -> ExpandedCode {
        let (Place { slot, position }, base) = (place, self.with_macros_expanded(&self.source(place.slot)));
        let parent = parent.or_else(|| base.namespace_opened_at(position.line));
        let mut expanded = self.preprocess(slot, |file| file.declaration_at(base.outline(), position, parent, origin));
        ExpandedCode {
            first_symbol: base.outline().symbols.len() as SymbolId,
            names: std::mem::take(&mut expanded.names),
            units: std::mem::take(&mut expanded.units),
            source: SourceFile {
                slot,
                declarations: Arc::new(IndexedOutline::extending(&base.declarations, expanded)),
            },
            line: position.line,
        }
    }

    /// What the macro that is called at `place` turns into.
    pub(crate) fn expand_call(&self, place: Place) -> Option<ExpandedCall> {
        self.preprocess(place.slot, |file| file.call(place.position))
    }
}
