//! Released items that have moved or been superseded. They stay here for other programs; nothing of ours uses them.

use std::sync::Arc;

pub use refscope_resolve::{
    Answer, Base, Calls, Certainty, Description, Entity, Group, Location, Place, Reference, References,
};
use refscope_store::{Result, Slot, View};
use refscope_syntax::{Include, Position};
use roaring::RoaringBitmap;

use crate::scope::default_revisions;
use crate::{Budget, FoundFile, FoundSymbol, Occurrences, SearchError, best_files, best_symbols};

/// [`best_files`] of the default revisions.
pub fn find_files(view: &View, visible: &RoaringBitmap, text: &str, limit: usize) -> Vec<FoundFile> {
    best_files(view, &default_revisions(view, visible), text, limit)
}

/// [`best_symbols`] in the default revisions.
pub fn find_symbols(
    view: &View,
    visible: &RoaringBitmap,
    text: &str,
    limit: usize,
) -> Result<Vec<FoundSymbol>, SearchError> {
    best_symbols(view, &default_revisions(view, visible), text, limit)
}

/// [`refscope_resolve::Resolver`], with this crate's [`Budget`] and [`SearchError`].
#[derive(Default)]
pub struct Resolver(refscope_resolve::Resolver);

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`refscope_resolve::Resolver::", stringify!($name), "`].")]
        pub fn $name(&self, view: &Arc<View>, $($argument: $type),*) -> $result {
            self.0.$name(view, $($argument),*).map_err(Into::into)
        }
    )*};
}

impl Resolver {
    forward! {
        fn answer(slot: Slot, position: Position) -> Result<Option<Answer>>;
        fn describe(entity: &Entity) -> Result<Description>;
        fn overloads(function: &Entity) -> Result<Vec<Entity>>;
        fn entities_named(slot: Slot, name: &str, budget: &Budget) -> Result<Vec<Entity>, SearchError>;
        fn namesakes(slot: Slot, name: &str, budget: &Budget) -> Result<Option<Vec<Entity>>, SearchError>;
        fn references(entities: &[Entity], budget: &Budget) -> Result<Arc<References>>;
        fn callers(references: &References) -> Result<Vec<Calls>>;
        fn callees(function: &Entity) -> Result<Vec<Calls>>;
        fn bases(class: &Entity) -> Result<Vec<Base>>;
        fn derived(class: &Entity) -> Result<Vec<Entity>>;
        fn is_method(function: &Entity) -> Result<bool>;
        fn overridden(method: &Entity) -> Result<Vec<Entity>>;
        fn overrides(method: &Entity) -> Result<Vec<Entity>>;
        fn included(slot: Slot, include: &Include) -> Result<Vec<Slot>>;
        fn includers(slot: Slot) -> Result<Vec<(Slot, u32)>>;
        fn counterpart(slot: Slot) -> Result<Option<Slot>>;
    }

    /// See [`occurrences_of_name`](crate::occurrences_of_name).
    pub fn qualified(
        &self,
        view: &Arc<View>,
        within: &RoaringBitmap,
        name: &str,
        definitions_only: bool,
        budget: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        crate::occurrences_of_name(&self.0, view, within, name, definitions_only, budget)
    }
}
