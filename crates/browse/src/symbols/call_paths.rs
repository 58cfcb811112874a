//! How one function comes to call another.

use refscope_resolve::Call;
use refscope_syntax::Kind;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Spot, Symbol, SymbolName};
use crate::{Error, ErrorKind, Result, SymbolAt, Visit, format, paths};

const BLIND_SPOT: &str =
    "Calls through a pointer or a callback, and calls that may be of a namesake, are not followed.";

/// The shortest chains of calls from one function to another.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallPaths {
    /// Where they start.
    pub from: SymbolName,
    /// Where they end.
    pub to: SymbolName,
    /// Up to 20, all of one length.
    pub paths: Vec<Vec<CallStep>>,
    /// Whether there are more of that length.
    pub has_more: bool,
    /// False if time ran out. Chains that were found are still the shortest.
    pub is_complete: bool,
    /// What was found and what may be missing, as sentences.
    pub summary: String,
    /// The kinds of call that are not followed, each as a sentence.
    pub blind_spots: Vec<&'static str>,
}

/// One call of a chain.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallStep {
    /// The qualified name of the function that is called.
    pub callee: String,
    /// Where the call stands.
    #[serde(flatten)]
    pub spot: Spot,
    /// Its line.
    pub text: String,
    /// Whether it names a virtual method, and reaches the callee only for an object that has this override.
    pub is_virtual: bool,
    /// The function that holds the call.
    pub from: SymbolName,
    /// The callee, at its definition.
    pub to: SymbolName,
}

impl Visit {
    /// The functions that a name means for someone who reads `symbol`: those of its project, or else of any.
    fn symbol_beside(&self, symbol: &Symbol, name: &str) -> Result<Symbol> {
        let name = name.trim().trim_end_matches("()");
        let named = |path: &str| self.symbol(&SymbolAt::Name { path: path.into(), name: name.into(), signature: None });
        match named(&format!("/{}/", paths::project(&self.file_of(symbol.entity().place()).path))) {
            Err(error) if error.kind == ErrorKind::NotFound => named(""),
            found => found,
        }
    }

    /// The shortest chains of calls from a function to the one that is named, or with `is_reversed` from that one to it.
    pub fn call_paths(&self, symbol: &Symbol, other: &str, is_reversed: bool) -> Result<CallPaths> {
        let other = &self.symbol_beside(symbol, other)?;
        let (from, to) = if is_reversed { (other, symbol) } else { (symbol, other) };
        let [start, goal] = [from, to].map(|symbol| self.display_name(symbol.entity()));
        for (symbol, name) in [(from, &start), (to, &goal)] {
            if !symbol.entities.iter().any(|own| matches!(own.kind, Kind::Function | Kind::Macro)) {
                let kind = symbol.entity().kind.name();
                return Err(Error::invalid(format!("A path joins two functions, but the kind of `{name}` is {kind}.")));
            }
        }
        if from.entities.iter().all(|own| to.entities.iter().any(|other| other.locations.contains(&own.locations[0]))) {
            return Err(Error::invalid(format!("Both ends of the path are `{start}`. Name another function.")));
        }
        let found = self.resolver.call_paths(&self.view, &from.entities, &to.entities, &self.budget)?;
        let step = |call: &Call| {
            Ok(CallStep {
                callee: call.callee.qualified_name.clone(),
                spot: self.spot(call.site)?,
                text: self.call_text(call.site)?,
                is_virtual: call.is_virtual,
                from: self.name_of(&call.caller)?,
                to: self.name_of(&call.callee)?,
            })
        };
        let summary = match (found.chains.first(), found.stopped_after) {
            (None, None) => format!("No chain of sure calls leads from {start} to {goal}."),
            (None, Some(0)) => format!("Time ran out before any chain from {start} to {goal} was found."),
            (None, Some(length)) => format!(
                "Time ran out. No chain of up to {} leads from {start} to {goal}, but a longer one may.",
                format::count(length, "sure call")
            ),
            (Some(chain), stopped_after) => format!(
                "{start} reaches {goal} in {}, by {}{}.{}",
                format::count(chain.len(), "call"),
                if found.has_more { "more than " } else { "" },
                format::count(found.chains.len(), "chain"),
                if stopped_after.is_some() { " Time ran out, so there may be others as short." } else { "" }
            ),
        };
        Ok(CallPaths {
            from: self.name_of(from.entity())?,
            to: self.name_of(to.entity())?,
            paths: found.chains.iter().map(|chain| chain.iter().map(step).collect()).collect::<Result<_>>()?,
            has_more: found.has_more,
            is_complete: found.stopped_after.is_none(),
            summary,
            blind_spots: [BLIND_SPOT].into_iter().chain(self.unnamed_projects()).collect(),
        })
    }
}
