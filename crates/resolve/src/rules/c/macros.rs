//! Finds the declarations that macros make. They are in no stored outline, so the index only says which files to expand.

use refscope_store::{Declared, Slot};
use refscope_syntax::{Expansion, Kind};
use roaring::RoaringBitmap;

use crate::engine::{
    Candidate, Context, Meaning, NameAtSite, Shape, SnapshotFacts, SymbolRef, Target, TermSite, enclosing, is_list,
    memo, word_runs,
};
use crate::{Certainty, Entity, Place};

/// The most files that are expanded in search of one name.
const MOST_HOSTS: usize = 24;

impl SnapshotFacts<'_> {
    /// The files in whose expansion an argument in `slot` ends up: that file, those that include it as a list, and
    /// those that call a macro of its own that lists the argument.
    fn hosts(&self, slot: Slot, argument: &str) -> Vec<Slot> {
        let (source, mut hosts) = (self.source(slot), vec![slot]);
        let outline = source.outline();
        let is_listed = |own: &&Expansion| own.argument == Expansion::LISTED && outline.name(own.name) == argument;
        for item in outline.expansions.iter().filter(is_listed) {
            hosts.extend(self.declaring(Declared::MacroArgument(outline.name(item.callee))));
        }
        if !self.is_translation_unit(slot) {
            hosts.extend(self.list_includers(slot));
        }
        hosts
    }

    fn list_includers(&self, slot: Slot) -> Vec<Slot> {
        let name = self.view().file(slot).name();
        let includers = self.declaring(Declared::IncludeOf(name));
        if includers.len() > 4 * MOST_HOSTS {
            return Vec::new();
        }
        let summaries = self.read(self.view().summaries(&includers));
        let lists_it = |summary: &refscope_store::Summary| {
            summary.includes.iter().any(|include| include.path.ends_with(name) && is_list(include))
        };
        let mut hosts: Vec<Slot> =
            includers.into_iter().zip(summaries).filter(|pair| lists_it(&pair.1)).map(|pair| pair.0).collect();
        hosts.sort_by_key(|&host| self.is_translation_unit(host));
        hosts
    }

    /// The declarations of `name` that macros make in the files of `among`, or in any file.
    pub(crate) fn made_by_macros(&self, name: &str, among: Option<&RoaringBitmap>) -> Vec<SymbolRef> {
        let is_wanted = |slot: &Slot| among.is_none_or(|among| among.contains(*slot));
        let (mut tried, mut made) = (Vec::new(), Vec::new());
        // With all files to choose from, a short word would match too many.
        for run in word_runs(name).into_iter().filter(|run| among.is_some() || run.len() * 5 >= name.len()) {
            let argument = &name[run];
            for passing in self.shared_declaring(Declared::MacroArgument(argument)).iter().filter(is_wanted) {
                for host in self.hosts(passing, argument).into_iter().filter(is_wanted) {
                    if !tried.contains(&host) && tried.len() < MOST_HOSTS {
                        tried.push(host);
                        made.extend(self.with_macros_expanded(&self.source(host)).made(name));
                    }
                }
                if tried.len() == MOST_HOSTS {
                    return made;
                }
            }
            // Across all files, namesakes in other scopes may be made from other parts of the name.
            if among.is_some() && !made.is_empty() {
                break;
            }
        }
        made
    }

    /// The declarations that are made of the macro argument `name`, which stands at `place`. Its namesakes come first.
    pub(super) fn made_of_argument(&self, place: Place, name: &str) -> Vec<SymbolRef> {
        let hosts = self.hosts(place.slot, name).into_iter().take(MOST_HOSTS);
        let expanded = hosts.map(|host| self.with_macros_expanded(&self.source(host)));
        let is_it = |made: &SymbolRef| made.place() == place && !made.kind.is_local() && made.name().contains(name);
        let mut made: Vec<SymbolRef> =
            expanded.flat_map(|host| Vec::from_iter(host.all_made().filter(is_it))).collect();
        made.sort_by_key(|made| made.name() != name);
        made
    }
}

impl Context<'_> {
    /// The members of the searched namespaces that macros make.
    pub(super) fn made_in_namespaces(&self, site: &TermSite, name: &NameAtSite) -> Vec<Candidate> {
        let from = self.viewpoint(site);
        let made = memo(&from.made, name.name.into(), || {
            let visible = self.included_by(&from);
            let mut made = self.facts.made_by_macros(name.name, Some(visible));
            // A macro with no arguments may declare a name too, such as the namespace that it opens.
            let with_lone_macros = &*self.facts.shared_declaring(Declared::LoneMacro) & visible;
            let lone = with_lone_macros.iter().take(if made.is_empty() { MOST_HOSTS } else { 0 });
            made.extend(lone.flat_map(|slot| Vec::from_iter(self.source_at(slot).made(name.name))));
            made.into()
        });
        if made.is_empty() {
            return Vec::new();
        }
        let searched: Vec<String> = match name.owner.as_ref().map(|owner| &owner.shape) {
            Some(Shape::Namespace(path)) => vec![path.to_string()],
            Some(_) => Vec::new(),
            None => {
                let scopes = self.scopes(site);
                let nominated = self.all_nominated(site, &scopes).map(|path| path.to_string());
                enclosing(&scopes.namespace).map(str::to_owned).chain(nominated).collect()
            }
        };
        let members = |namespace: &String| {
            let is_member = |own: &&SymbolRef| own.namespace() == Some(namespace) && name.want.allows(own);
            Vec::from_iter(made.iter().filter(is_member).cloned().map(Candidate::from))
        };
        searched.iter().map(members).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// For a name that no visible file declares: what a macro makes elsewhere or, if it is passed to a macro that the
    /// source does not define, that argument.
    pub(super) fn made_elsewhere(&self, name: &str) -> Meaning {
        let is_reachable = |own: &SymbolRef| own.source.slot == self.file.source.slot || !own.is_internal();
        let mut made = self.facts.made_by_macros(name, None);
        made.retain(|own| own.namespace().is_some() && is_reachable(own));
        let certainty = if made.len() == 1 { Certainty::Likely } else { Certainty::Name };
        Meaning::of_symbols(certainty, made).or_else(|| {
            let passed = self.visible_sources(Declared::MacroArgument(name)).find_map(|source| {
                let outline = source.outline();
                let is_unknown = |callee| self.facts.shared_declaring(Declared::Macro(outline.name(callee))).is_empty();
                let is_it =
                    |own: &&Expansion| !own.is_call() && outline.name(own.name) == name && is_unknown(own.callee);
                Some(Place { slot: source.slot, position: outline.expansions.iter().find(is_it)?.position })
            });
            let variable =
                |place| Target::Synthesised(Entity::defined_at(name, name.to_owned(), Kind::Variable, place));
            Meaning::new(Certainty::Likely, passed.map(variable))
        })
    }
}
