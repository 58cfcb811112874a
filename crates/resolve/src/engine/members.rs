//! Finds members in a class and its bases.

use std::rc::Rc;

use refscope_syntax::{Flags, Kind};

use super::context::{Candidate, Context, LookupStart, TermSite};
use super::entities::{most_alike, signature};
use super::implicit::is_unspelt;
use super::lookup::Want;
use super::outline::SymbolRef;
use super::types::{Instance, Shape, Ty};

/// A walk over base classes stops after this many, because a recursive template can have endless bases.
const MOST_ANCESTORS: usize = 128;

impl Context<'_> {
    /// A class with no template arguments bound, as it is seen from inside its own definition.
    pub(crate) fn plain_instance(&self, class: &SymbolRef) -> Rc<Instance> {
        self.instance(class, Vec::new(), None)
    }

    pub(crate) fn bases(&self, instance: &Rc<Instance>) -> Rc<[Ty]> {
        if instance.symbol.operands.is_empty() {
            return Rc::default();
        }
        let key = Rc::as_ptr(instance);
        if let Some(known) = self.headers.bases.borrow().get(&key) {
            return known.clone();
        }
        // This empty placeholder ends the recursion if a class's bases depend on the class itself.
        self.headers.bases.borrow_mut().insert(key, Rc::default());
        let site = TermSite { start: LookupStart::Bases, ..TermSite::of(&instance.symbol, Some(instance.clone())) };
        let base = |&term| {
            let base = self.evaluate(&site, term, Want::Type);
            self.rules.stand_in_for_base(self, &site, &base).unwrap_or(base)
        };
        let bases: Rc<[Ty]> = instance.symbol.operands.iter().map(base).collect();
        self.headers.bases.borrow_mut().insert(key, bases.clone());
        bases
    }

    /// A class and all its bases, depth first, each with its distance.
    pub(crate) fn self_and_bases(&self, instance: &Rc<Instance>) -> impl Iterator<Item = (Ty, u32)> {
        let (mut first, mut pending) = (Some((Ty::from(Shape::Class(instance.clone())), 0)), Vec::new());
        let mut last: Option<(Rc<Instance>, u32)> = None;
        let next = move || {
            // A class's bases are resolved lazily, only when the caller iterates past it.
            if let Some((class, distance)) = last.take() {
                pending.extend(self.bases(&class).iter().rev().map(|base| (base.clone(), distance + 1)));
            }
            let (ty, distance) = first.take().or_else(|| pending.pop())?;
            last = ty.class().map(|class| (class.clone(), distance));
            Some((ty, distance))
        };
        std::iter::from_fn(next).take(MOST_ANCESTORS)
    }

    /// The members of the nearest class that has any of this name. Some languages add the overloads of its bases.
    pub(crate) fn members(&self, instance: &Rc<Instance>, name: &str, want: Want) -> Vec<Candidate> {
        let own = |(ty, _): (Ty, u32)| {
            let class = ty.class()?;
            let mut found = self.own_members(class, name, want);
            if found.is_empty() {
                found = self.members_of_specializations(class, name, want);
            }
            (!found.is_empty()).then_some(found)
        };
        self.within_budget(|| {
            let mut by_class = self.self_and_bases(instance).filter_map(own);
            let mut found = by_class.next().unwrap_or_default();
            let is_function = |found: &Candidate| found.symbol.kind == Kind::Function;
            if self.rules.semantics().inherits_overloads && found.iter().any(is_function) {
                for mut inherited in by_class {
                    inherited.retain(|base| is_function(base) && !found.iter().any(|own| self.may_override(own, base)));
                    found.extend(inherited);
                }
            }
            found
        })
    }

    /// Whether two methods may have the same parameter types. An unknown type matches anything.
    fn may_override(&self, method: &Candidate, base: &Candidate) -> bool {
        let parameter = |found: &Candidate, index: usize| {
            self.evaluate(&TermSite::of(&found.symbol, found.owner.clone()), found.symbol.operands[index], Want::Type)
        };
        // A header that is not indexed may define a type as an alias of any other.
        let may_be_alias = |ty: &Ty| {
            self.rules.semantics().has_headers && ty.walk().any(|part| matches!(part.shape, Shape::External(_)))
        };
        let may_agree = |index| {
            let (own, theirs) = (parameter(method, index), parameter(base, index));
            own.may_equal(&theirs) || may_be_alias(&own) || may_be_alias(&theirs)
        };
        let [own, theirs] = [method, base].map(|found| signature(&found.symbol).0);
        own.len() == theirs.len() && (0..own.len()).all(|index| own[index] == theirs[index] || may_agree(index))
    }

    /// A class's members of this name, without inherited ones. The class's own name finds it (the injected class name).
    pub(crate) fn own_members(&self, instance: &Rc<Instance>, name: &str, want: Want) -> Vec<Candidate> {
        let class = &instance.symbol;
        if class.name() == name && class.kind != Kind::Enum && self.rules.semantics().has_headers {
            return vec![Candidate { symbol: class.clone(), owner: Some(instance.clone()) }];
        }
        let is_member = |member: &SymbolRef| {
            let is_in_class = (member.qualifier.is_none()
                || class.kind == Kind::Namespace && member.kind == Kind::NamespaceAlias)
                && member.source.is_within(member.parent, class.id);
            let is_friend_operator = member.has(Flags::FRIEND) && is_unspelt(name);
            is_in_class && member.kind != Kind::TemplateParameter && want.allows(member) && !is_friend_operator
        };
        let members = self.source_of_members(class).named(name).filter(is_member).collect();
        let mut found = self.follow_imports(members, Some(instance), want);
        found.extend(self.rules.members_elsewhere(self, instance, name, want));
        found
    }

    /// The constructors that allow an implicit conversion from one value. Inherited constructors are not included.
    pub(crate) fn converting_constructors(&self, instance: &Rc<Instance>) -> Vec<Candidate> {
        let class = &instance.symbol;
        let converts = |member: &SymbolRef| {
            let required = member.operands.len().saturating_sub(member.optional_parameters.into());
            member.parent == Some(class.id)
                && member.has(Flags::CONSTRUCTOR)
                && !member.has(Flags::EXPLICIT)
                && !member.has(Flags::RARELY_CHOSEN)
                && required <= 1
                && !member.operands.is_empty()
        };
        let constructors = class.source.named(class.name()).filter(converts);
        constructors.map(|symbol| Candidate { symbol, owner: Some(instance.clone()) }).collect()
    }

    /// Whether some base is not in the indexed source, and so may have any member.
    pub(crate) fn has_unseen_members(&self, instance: &Rc<Instance>) -> bool {
        self.self_and_bases(instance).any(|(ty, _)| ty.class().is_none_or(|class| !class.symbol.is_definition()))
    }

    /// The class or namespace that a symbol is a member of, wherever it is written.
    pub(crate) fn owner(&self, symbol: &SymbolRef) -> Shape {
        if symbol.qualifier.is_some() {
            return self.written_owner(symbol);
        }
        match (symbol.namespace(), symbol.container()) {
            (Some(namespace), _) => Shape::Namespace(namespace.into()),
            (None, Some(class)) if class.is_tag() => Shape::Class(self.plain_instance(&class)),
            _ => Shape::Unknown,
        }
    }

    /// The classes that a class derives from directly, and the names of those that are not in the source.
    pub(crate) fn direct_bases(&self, class: &SymbolRef) -> Vec<Result<SymbolRef, String>> {
        self.budget.reset();
        let written = |index: usize| class.source.outline().last_name(class.operands[index]).unwrap_or("?").to_owned();
        let bases = self.bases(&self.plain_instance(class));
        let base =
            |(index, base): (usize, &Ty)| base.class().map(|base| base.symbol.clone()).ok_or_else(|| written(index));
        bases.iter().enumerate().map(base).collect()
    }

    /// The methods of the bases of a method's class that it would override if they are virtual, nearest first.
    pub(crate) fn overridden(&self, method: &SymbolRef) -> Vec<SymbolRef> {
        self.budget.reset();
        let Shape::Class(class) = self.owner(method) else { return Vec::new() };
        let own = Candidate { symbol: method.clone(), owner: Some(class.clone()) };
        let in_base = |(base, _): (Ty, u32)| {
            let mut namesakes = self.own_members(base.class()?, method.name(), Want::Anything);
            if !self.rules.semantics().has_overloads {
                return namesakes.into_iter().map(|found| found.symbol).find(|found| found.kind == method.kind);
            }
            namesakes.retain(|namesake| self.may_override(&own, namesake));
            most_alike(method, namesakes.into_iter().map(|found| found.symbol))
        };
        self.self_and_bases(&class).skip(1).filter_map(in_base).collect()
    }
}
