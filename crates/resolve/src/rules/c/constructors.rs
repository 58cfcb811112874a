//! Chooses the constructor that a declaration, an initialiser or a temporary calls.

use std::rc::Rc;

use refscope_store::Declared;
use refscope_syntax::{Callee, Flags, Initialization, Kind, Lookup, Term, TermId};

use crate::Certainty;
use crate::engine::{
    Call, Candidate, Context, Instance, Meaning, OpenUnit, RefKind, Shape, SnapshotFacts, Spelling, SymbolRef,
    TermSite, Ty, Want,
};

/// Aliases of aliases are followed this far.
const LONGEST_ALIAS_CHAIN: usize = 3;

/// Whether a `using` declaration is `using Base::Base`.
fn inherits_constructors(using: &SymbolRef) -> bool {
    let outline = using.source.outline();
    let base = using.ty.and_then(|term| outline.name_use(term)).and_then(|name| match name.lookup {
        Lookup::Scope(base) => outline.last_name(base),
        _ => None,
    });
    using.kind == Kind::Using && base == Some(using.name())
}

impl Context<'_> {
    /// The constructor that the type or member named by `term` is constructed with, given these arguments.
    pub(super) fn construction(&self, unit: &OpenUnit, term: TermId, callee: Callee, arguments: &[TermId]) -> Meaning {
        let (site, Callee::Constructor(style)) = (self.site_in(unit), callee) else { return Meaning::unknown() };
        let ty = self.constructed_type(&site, term);
        let Some(class) = ty.class().filter(|_| ty.reference == RefKind::None) else { return Meaning::unknown() };
        let constructors = self.constructors(class);
        if constructors.is_empty() {
            return Meaning::unknown();
        }
        let values: Vec<Ty> = arguments.iter().map(|&value| self.evaluate(&site, value, Want::Anything)).collect();
        let is_guess = ty.is_guess || style == Initialization::Factory;
        let meaning = self.choose_constructor(&ty, constructors, style, values);
        meaning.at_most(if is_guess { Certainty::Name } else { Certainty::Exact })
    }

    fn constructed_type(&self, site: &TermSite, term: TermId) -> Ty {
        let Term::Name(written) = site.term(term) else { return Ty::default() };
        if matches!(written.lookup, Lookup::Local(_) | Lookup::Dot(_) | Lookup::Arrow(_)) {
            return Ty::default();
        }
        let found = self.declarations(site, term, Want::Anything);
        let is_type = |own: &Candidate| own.symbol.is_tag() || own.symbol.kind == Kind::Typedef;
        match found.first() {
            Some(member) if member.symbol.kind == Kind::Member && written.lookup == Lookup::Initializer => {
                self.declared_type(&member.symbol, member.owner.clone())
            }
            Some(_) if found.iter().all(is_type) => self.evaluate(site, term, Want::Anything),
            _ => Ty::default(),
        }
    }

    /// A class's own constructors, and those that it inherits with `using`.
    fn constructors(&self, instance: &Rc<Instance>) -> Vec<Candidate> {
        let (class, source) = (&instance.symbol, self.source_of_members(&instance.symbol));
        let is_own = |own: &SymbolRef| own.parent == Some(class.id) && own.has(Flags::CONSTRUCTOR);
        let own = source.named(class.name()).filter(is_own);
        let mut found: Vec<Candidate> = own.map(|symbol| Candidate { symbol, owner: Some(instance.clone()) }).collect();
        let inherits = source.imports_in(class.id).any(|using| inherits_constructors(&using));
        for base in self.bases(instance).iter().filter(|_| inherits).filter_map(Ty::class) {
            found.extend(self.within_budget(|| self.constructors(base)));
        }
        found
    }

    fn choose_constructor(
        &self,
        ty: &Ty,
        mut found: Vec<Candidate>,
        style: Initialization,
        values: Vec<Ty>,
    ) -> Meaning {
        let first_parameter = |own: &Candidate| {
            let site = TermSite::of(&own.symbol, own.owner.clone());
            own.symbol.operands.first().map(|&term| self.evaluate(&site, term, Want::Type)).unwrap_or_default()
        };
        let mut is_unknown = false;
        match &values[..] {
            [only] if only.has_shape_of(ty) && only.may_equal(ty) => {
                // A temporary of the same class becomes the object itself, and a copy may use an implicit constructor.
                found.retain(|own| only.reference != RefKind::None && first_parameter(own).has_shape_of(ty));
            }
            [_, ..] if style == Initialization::List => {
                let takes_list = |own: &&Candidate| match &first_parameter(own).shape {
                    Shape::External(list) if list.name == "initializer_list" => {
                        list.arguments.iter().all(|element| values.iter().all(|value| self.may_convert(value, element)))
                    }
                    _ => false,
                };
                if let Some(list) = found.iter().find(takes_list) {
                    let mut meaning = Meaning::of_symbols(Certainty::Likely, [list.clone()]);
                    if values.iter().any(Ty::is_unknown) {
                        let call = Call { arguments: Some(values), ..Call::default() };
                        meaning.add(self.viable_overloads(&[(&found, &call)]).targets);
                    }
                    return meaning;
                }
            }
            [only] => is_unknown = only.is_unknown() && style == Initialization::Copy,
            _ => {}
        }
        found.retain(|own| style != Initialization::Copy || !own.symbol.has(Flags::EXPLICIT));
        let meaning = self.viable_overloads(&[(&found, &Call { arguments: Some(values), ..Call::default() })]);
        meaning.at_most(if is_unknown { Certainty::Name } else { Certainty::Exact })
    }
}

impl SnapshotFacts<'_> {
    /// The names under which a class is constructed: its own, its aliases, the classes that inherit its constructors,
    /// and the members of any of those types.
    pub(super) fn names_that_construct(&self, class: &str) -> Vec<Spelling> {
        let (mut types, mut newest) = (vec![class.to_owned()], vec![class.to_owned()]);
        for _ in 0..LONGEST_ALIAS_CHAIN {
            for name in std::mem::take(&mut newest) {
                for source in self.sources(&self.declaring(Declared::DerivedFrom(&name))) {
                    let names_it = |&term: &TermId| source.outline().last_name(term) == Some(&name);
                    let stands_for_it = |own: &SymbolRef| match own.kind {
                        Kind::Typedef => own.ty.iter().any(names_it),
                        _ if own.kind.is_class() && own.operands.iter().any(names_it) => {
                            source.imports_in(own.id).any(|using| inherits_constructors(&using))
                        }
                        _ => false,
                    };
                    for alias in source.symbols().filter(stands_for_it) {
                        if !types.iter().any(|own| own == alias.name()) {
                            types.push(alias.name().to_owned());
                            newest.push(alias.name().to_owned());
                        }
                    }
                }
            }
        }
        let mut names: Vec<Spelling> = types.iter().cloned().map(Spelling::anywhere).collect();
        for name in &types {
            for source in self.sources(&self.declaring(Declared::MemberOfType(name))) {
                let is_of_it = |own: &SymbolRef| source.outline().member_type(own) == Some(name);
                for member in source.symbols().filter(is_of_it) {
                    // Only the constructors of the member's own class can initialise it.
                    let files =
                        member.container().map(|owner| self.declaring(Declared::Member(owner.name(), owner.name())));
                    names.push(Spelling { text: member.name().to_owned(), files });
                }
            }
        }
        names
    }
}
