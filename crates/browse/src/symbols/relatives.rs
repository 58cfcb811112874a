//! A symbol's callers and callees, its bases and derived classes, and its overrides.

use std::collections::HashSet;

use refscope_resolve::{Base, Calls, Entity, Place};
use refscope_syntax::clip;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Narrowing, PlaceCounts, Spot, Symbol};
use crate::{Result, Visit};

const MOST_RELATIVES: usize = 3000;
const LONGEST_CALL_BYTES: usize = 200;

/// Callers or callees.
#[non_exhaustive]
pub struct CallList {
    /// By function.
    pub calls: Vec<Calls>,
    /// How many files there was no time to read. The list is whole only if this is 0.
    pub unread_files: usize,
    /// The kinds of call that the list cannot see, each as a sentence.
    pub blind_spots: Vec<String>,
    /// How many functions lie in the files that were narrowed away.
    pub left_out: usize,
}

/// One row of a tree that is listed depth first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Relative {
    /// With the scopes around it.
    pub qualified_name: String,
    /// The same as its language writes it.
    pub display_name: String,
    /// 0 for a direct relative.
    pub depth: usize,
    /// Absent for a base that the indexed source does not define.
    #[serde(flatten)]
    pub spot: Option<Spot>,
}

/// The relatives of a class or a method.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hierarchy {
    /// Bases, or overridden methods.
    pub above: Vec<Relative>,
    /// Derived classes, or overriding methods.
    pub below: Vec<Relative>,
    /// False if the tree was too large or too slow to list whole.
    pub is_complete: bool,
    /// What else it may lack, each as a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blind_spots: Vec<&'static str>,
}

impl Visit {
    /// The functions that call a function, call a virtual method that it overrides, or take its address.
    pub fn callers(&self, symbol: &Symbol, narrowing: &Narrowing) -> Result<CallList> {
        let references = self.resolver.call_sites(&self.view, &symbol.entities, &self.budget)?;
        Ok(CallList {
            unread_files: references.unread_files,
            blind_spots: references.blind_spots.iter().map(ToString::to_string).collect(),
            ..self.narrowed(self.resolver.callers(&self.view, &references)?, narrowing)?
        })
    }

    /// The functions of the indexed source that a function calls.
    pub fn callees(&self, symbol: &Symbol, narrowing: &Narrowing) -> Result<CallList> {
        let bodies = symbol.entities.iter().map(|entity| self.resolver.callees(&self.view, entity));
        self.narrowed(bodies.collect::<Result<Vec<_>, _>>()?.concat(), narrowing)
    }

    fn narrowed(&self, mut calls: Vec<Calls>, narrowing: &Narrowing) -> Result<CallList> {
        let is_wanted = self.path_test(narrowing)?;
        let left_out = calls.extract_if(.., |own| !is_wanted(&self.view.file(own.function.place().slot).path)).count();
        Ok(CallList { calls, unread_files: 0, blind_spots: Vec::new(), left_out })
    }

    /// How many of a list's functions lie in each project and directory.
    pub fn call_places(&self, list: &CallList) -> PlaceCounts {
        PlaceCounts::of(list.calls.iter().map(|own| &*self.view.file(own.function.place().slot).path))
    }

    /// The line of one call, without its indentation.
    pub fn call_text(&self, site: Place) -> Result<String> {
        Ok(clip(self.file_of(site).line(site.position.line)?.trim(), 0..0, LONGEST_CALL_BYTES).as_str().to_owned())
    }

    /// The bases and derived classes of a class, or the overridden and overriding methods of a method.
    pub fn hierarchy(&self, symbol: &Symbol) -> Result<Hierarchy> {
        let (resolver, view) = (&self.resolver, &self.view);
        let known = |entities: Vec<Entity>| entities.into_iter().map(Base::Known).collect();
        let is_class = symbol.entity().kind.is_class();
        let mut is_complete = true;
        let mut tree = |next: &dyn Fn(&Entity) -> Result<Vec<Base>>| {
            let (mut rows, mut seen) = (Vec::new(), HashSet::new());
            let direct = symbol.entities.iter().map(next).collect::<Result<Vec<_>>>()?.concat();
            let mut pending: Vec<(Base, usize)> = direct.into_iter().rev().map(|relative| (relative, 0)).collect();
            while let Some((relative, depth)) = pending.pop() {
                if rows.len() == MOST_RELATIVES || self.budget.check().is_err() {
                    is_complete = false;
                    break;
                }
                let entity = match relative {
                    Base::Known(entity) => entity,
                    Base::Named(qualified_name) => {
                        rows.push(Relative { display_name: qualified_name.clone(), qualified_name, depth, spot: None });
                        continue;
                    }
                };
                if is_class && seen.insert(entity.place()) {
                    pending.extend(next(&entity)?.into_iter().rev().map(|relative| (relative, depth + 1)));
                }
                rows.push(Relative {
                    spot: Some(self.spot(entity.place())?),
                    display_name: self.display_name(&entity),
                    qualified_name: entity.qualified_name,
                    depth,
                });
            }
            Ok::<_, crate::Error>(rows)
        };
        let above = tree(&|entity| {
            Ok(if is_class { resolver.bases(view, entity)? } else { known(resolver.overridden(view, entity)?) })
        })?;
        let below = tree(&|entity| {
            Ok(known(if is_class { resolver.derived(view, entity) } else { resolver.overrides(view, entity) }?))
        })?;
        Ok(Hierarchy { above, below, is_complete, blind_spots: self.unnamed_projects().into_iter().collect() })
    }
}
