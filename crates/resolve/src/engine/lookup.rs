//! Unqualified name lookup, qualified lookup in namespaces, and using-directives.

use std::rc::Rc;
use std::sync::Arc;

use refscope_store::Declared;
use refscope_syntax::{Flags, Kind};

use super::context::{Candidate, Context, LookupStart, TermSite, memo};
use super::headers::Viewpoint;
use super::outline::{SourceFile, SymbolRef, last_name};
use super::types::{Instance, Shape};

/// When a class's definition is not visible, this many of the nearest files that declare its name are searched.
const DEFINITIONS_CONSIDERED: usize = 32;

/// The kinds of symbol that a lookup accepts, given where the name is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    Anything,
    /// A type or a namespace.
    Type,
    /// A class or an enum.
    Tag,
}

impl Want {
    pub(crate) fn allows(self, symbol: &SymbolRef) -> bool {
        match symbol.kind {
            Kind::Macro => false,
            Kind::Using => true,
            Kind::Typedef | Kind::Namespace | Kind::NamespaceAlias | Kind::TemplateParameter => self != Self::Tag,
            _ => symbol.is_tag() || (self == Self::Anything && !symbol.has(Flags::CONSTRUCTOR)),
        }
    }
}

/// A namespace that `using namespace` makes visible.
#[derive(Clone)]
pub(crate) struct Nominated {
    namespace: Arc<str>,
    /// Its names appear as if declared in the nearest namespace that encloses both it and the directive. This is the
    /// length of that namespace's path, which identifies it among the enclosing ones.
    appears_in: usize,
}

impl Nominated {
    fn new(namespace: Arc<str>, directive_in: &str) -> Self {
        let shared = enclosing(directive_in).find(|outer| enclosing(&namespace).any(|other| other == *outer));
        Self { appears_in: shared.map_or(0, str::len), namespace }
    }
}

/// A namespace and those around it, innermost first.
pub(crate) fn enclosing(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        (!path.is_empty()).then(|| path.rsplit_once("::").map_or("", |parts| parts.0))
    })
}

/// The scopes around a place, innermost first.
#[derive(Default)]
pub(crate) struct Scopes {
    /// Functions, classes and templates; each class with its instance.
    pub(crate) symbols: Vec<(SymbolRef, Option<Rc<Instance>>)>,
    pub(crate) namespace: Arc<str>,
}

impl Context<'_> {
    /// The scopes that unqualified lookup searches. From an out-of-line definition, they continue in its qualifier.
    pub(crate) fn scopes(&self, site: &TermSite) -> Scopes {
        let mut scopes = Scopes::default();
        let (mut next, mut start) = (site.scope.map(|id| site.source.symbol(id)), site.start);
        let mut instance = site.instance.clone();
        while let Some(symbol) = next.take() {
            if let Some(path) = symbol.namespace_path() {
                scopes.namespace = path;
                break;
            }
            if scopes.symbols.iter().any(|seen| seen.0 == symbol) {
                break;
            }
            let own = (symbol.is_tag() && start == LookupStart::Inside).then(|| {
                let known = instance.as_ref().and_then(|instance| instance.of(&symbol)).cloned();
                known.unwrap_or_else(|| self.plain_instance(&symbol))
            });
            scopes.symbols.push((symbol.clone(), own));
            next = symbol.container();
            let owner = if start == LookupStart::Qualifier { Shape::Unknown } else { self.written_owner(&symbol) };
            match owner {
                Shape::Namespace(path) => {
                    scopes.namespace = path;
                    break;
                }
                Shape::Class(class) => {
                    next = Some(class.symbol.clone());
                    instance = instance.filter(|known| known.of(&class.symbol).is_some()).or(Some(class));
                }
                _ => {}
            }
            start = LookupStart::Inside;
        }
        scopes
    }

    /// The class or namespace that a symbol's qualifier names. `TEST_F(Fixture, Case)` counts as a method of `Fixture`.
    pub(crate) fn written_owner(&self, symbol: &SymbolRef) -> Shape {
        let Some(term) = symbol.qualifier.or(symbol.ty.filter(|_| symbol.has(Flags::MACRO_HEADED))) else {
            return Shape::Unknown;
        };
        self.evaluate(&TermSite { start: LookupStart::Qualifier, ..TermSite::of(symbol, None) }, term, Want::Type).shape
    }

    /// Unqualified lookup: searches the enclosing functions and classes, then the enclosing namespaces.
    pub(crate) fn lookup(&self, site: &TermSite, name: &str, want: Want) -> Vec<Candidate> {
        let scopes = self.scopes(site);
        // The lookup of a name in `Type Type;` or `using ns::name;` must not find that same declaration.
        let is_declaring = |symbol: &SymbolRef| {
            let is_own_scope = symbol.source.slot == site.source.slot && Some(symbol.id) == site.scope;
            is_own_scope && (site.unit.is_none() || symbol.kind != Kind::Function) && !symbol.is_tag()
        };
        let usable = |mut found: Vec<Candidate>| {
            found.retain(|found| !is_declaring(&found.symbol));
            Some(found).filter(|found| !found.is_empty())
        };
        let mut passed_over = None;
        for (symbol, instance) in &scopes.symbols {
            let is_parameter = |parameter: &SymbolRef| parameter.name() == name && want != Want::Tag;
            if let Some(parameter) = symbol.template_parameters().find(is_parameter) {
                // In `template <side::type side>`, the value does not hide the namespace. But a concept may stand where
                // that type does, so the parameter is kept in case nothing else is found.
                let may_be_value = parameter.has(Flags::VALUE_PARAMETER) && want == Want::Type;
                let found = vec![Candidate { symbol: parameter, owner: instance.clone().or(site.instance.clone()) }];
                if !may_be_value {
                    return found;
                }
                passed_over.get_or_insert(found);
            }
            let found = match instance {
                Some(instance)
                    if self.rules.semantics().has_implicit_this
                        || (site.scope == Some(symbol.id) && !self.rules.semantics().hides_members_from_class) =>
                {
                    self.members(instance, name, want)
                }
                None if symbol.kind == Kind::Function && site.start == LookupStart::Inside => {
                    let local =
                        symbol.source.named(name).filter(|local| symbol.source.is_within(local.parent, symbol.id));
                    self.follow_imports(self.nearest_before(local.filter(|local| want.allows(local)), site), None, want)
                }
                _ => continue,
            };
            if let Some(found) = usable(found) {
                return found;
            }
        }
        if let Some(found) = self.rules.at_top_level(self, site, &scopes, name, want) {
            return found;
        }
        let (from, mut nominated) = (self.viewpoint(site), self.nominated_in_functions(site, &scopes));
        let in_namespace = |namespace| {
            nominated.extend_from_slice(&self.nominated_in(&from, namespace));
            let here = nominated.iter().filter(|used| used.appears_in == namespace.len()).map(|used| &*used.namespace);
            usable(self.in_namespaces(&from, std::iter::once(namespace).chain(here), name, want))
        };
        let found = enclosing(&scopes.namespace).find_map(in_namespace);
        let is_namespace = |found: &Vec<Candidate>| found[0].symbol.kind == Kind::Namespace;
        found.filter(|found| passed_over.is_none() || is_namespace(found)).or(passed_over).unwrap_or_default()
    }

    /// Picks the last local declaration before the use, since several blocks of a function may declare the same name.
    fn nearest_before(&self, locals: impl Iterator<Item = SymbolRef>, site: &TermSite) -> Vec<SymbolRef> {
        let locals: Vec<SymbolRef> = locals.collect();
        let declared_at =
            site.scope.map(|scope| site.source.outline().symbol(scope)).filter(|own| own.kind != Kind::Function);
        let line = if site.unit.is_some() { Some(self.line.get()) } else { declared_at.map(|own| own.position.line) };
        if let Some(line) = line.filter(|_| locals.iter().all(|local| local.kind != Kind::Using)) {
            let before = locals.partition_point(|local| local.position.line <= line);
            return Vec::from_iter(locals[..before].last().cloned());
        }
        locals
    }

    /// Qualified lookup of `namespace::name`.
    pub(crate) fn lookup_in_namespace(
        &self,
        site: &TermSite,
        namespace: &str,
        name: &str,
        want: Want,
    ) -> Vec<Candidate> {
        let from = self.viewpoint(site);
        let own = self.in_namespaces(&from, [namespace], name, want);
        if !own.is_empty() {
            return own;
        }
        if let Some(found) = self.rules.beyond_namespace(self, namespace, name, want) {
            return found;
        }
        self.in_namespaces(&from, self.nominated_in(&from, namespace).iter().map(|used| &*used.namespace), name, want)
    }

    pub(crate) fn in_namespaces<'a>(
        &self,
        from: &Viewpoint,
        namespaces: impl IntoIterator<Item = &'a str>,
        name: &str,
        want: Want,
    ) -> Vec<Candidate> {
        let mut symbols = Vec::new();
        for namespace in namespaces {
            for symbol in self.namespace_members(from, namespace, name).iter().filter(|symbol| want.allows(symbol)) {
                if !symbols.contains(symbol) {
                    symbols.push(symbol.clone());
                }
            }
        }
        self.follow_imports(symbols, None, want)
    }

    fn namespace_members(&self, from: &Viewpoint, namespace: &str, name: &str) -> Rc<[SymbolRef]> {
        if let Some((_, known)) = from.members.borrow().get(name).into_iter().flatten().find(|own| *own.0 == *namespace)
        {
            return known.clone();
        }
        let is_member = |symbol: &SymbolRef| {
            symbol.kind != Kind::Macro && symbol.namespace() == Some(namespace) && !symbol.is_deduction_guide()
        };
        let declared_in = |sources: &mut dyn Iterator<Item = SourceFile>| {
            let mut members: Vec<SymbolRef> = Vec::new();
            for source in sources {
                members.extend(source.named(name).filter(is_member));
                // Many files reopen a namespace, and one of its declarations is enough.
                if members.iter().any(|member| member.kind == Kind::Namespace) {
                    members.truncate(1);
                    break;
                }
            }
            members
        };
        let member = Declared::Member(name, last_name(namespace));
        let mut members = declared_in(&mut self.sources_seen(from, member));
        let is_class = |member: &SymbolRef| member.kind.is_class() && !member.has(Flags::SPECIALIZATION);
        if !members.iter().any(is_class) {
            let mut sources = self.sources_seen(from, Declared::Forward(name, last_name(namespace)));
            members.extend(sources.find_map(|source| source.named(name).find(|s| is_member(s) && is_class(s))));
        }
        if members.is_empty()
            && !self.rules.library().owns_namespace(if namespace.is_empty() { name } else { namespace })
        {
            members = declared_in(&mut self.sources_from_includer(from, member).into_iter());
        }
        let members: Rc<[SymbolRef]> = members.into();
        from.members.borrow_mut().entry(name.into()).or_default().push((namespace.into(), members.clone()));
        members
    }

    /// Replaces each `using outer::name` by what it names.
    pub(crate) fn follow_imports(
        &self,
        symbols: Vec<SymbolRef>,
        owner: Option<&Rc<Instance>>,
        want: Want,
    ) -> Vec<Candidate> {
        let mut found = Vec::new();
        for symbol in symbols {
            match symbol.kind {
                Kind::Using => found.extend(self.rules.follow_using(self, symbol, owner, want)),
                _ => found.push(Candidate { symbol, owner: owner.cloned() }),
            }
        }
        found
    }

    fn nominated_by(&self, directive: &SymbolRef) -> Option<Arc<str>> {
        match self.evaluate(&TermSite::of(directive, None), directive.ty?, Want::Type).shape {
            Shape::Namespace(namespace) => Some(namespace),
            _ => None,
        }
    }

    fn nominated_in_functions(&self, site: &TermSite, scopes: &Scopes) -> Vec<Nominated> {
        // A function's using-directives do not apply to its own qualifier or default template arguments.
        let inside = scopes.symbols.iter().skip(usize::from(site.start != LookupStart::Inside));
        let functions = inside.map(|scope| &scope.0).filter(|scope| scope.kind == Kind::Function);
        let directives = functions.flat_map(|function| {
            function.source.using_directives().filter(|directive| directive.parent == Some(function.id))
        });
        // A directive sees only those before it.
        let own = scopes.symbols.first().filter(|scope| scope.0.kind == Kind::UsingNamespace).and(site.scope);
        let directives = directives.filter(|directive| own.is_none_or(|own| directive.id < own));
        directives
            .filter_map(|directive| Some(Nominated::new(self.nominated_by(&directive)?, &scopes.namespace)))
            .collect()
    }

    /// The namespaces that the using-directives in scope at `site` nominate.
    pub(crate) fn all_nominated(&self, site: &TermSite, scopes: &Scopes) -> impl Iterator<Item = Arc<str>> {
        let mut nominated = self.nominated_in_functions(site, scopes);
        for namespace in enclosing(&scopes.namespace) {
            nominated.extend_from_slice(&self.nominated_in(&self.viewpoint(site), namespace));
        }
        nominated.into_iter().map(|used| used.namespace)
    }

    /// The namespaces that the using-directives in `namespace` nominate, transitively.
    fn nominated_in(&self, from: &Viewpoint, namespace: &str) -> Rc<[Nominated]> {
        if let Some(known) = from.nominated.borrow().get(namespace) {
            return known.clone();
        }
        // Looking up a directive's target re-enters this function and needs the earlier directives, so the partial list
        // is cached as it grows.
        let publish = |list: &[Nominated]| from.nominated.borrow_mut().insert(namespace.into(), list.into());
        let mut nominated = Vec::new();
        publish(&nominated);
        let sources: Vec<_> = self.sources_seen(from, Declared::UsingIn(last_name(namespace))).collect();
        for source in sources.iter().rev() {
            for directive in source.using_directives().filter(|directive| directive.namespace() == Some(namespace)) {
                // Build the list for the directive's own file first. Otherwise it would be built, and cached, while
                // this directive is only partly evaluated.
                self.within_budget(|| self.nominated_in(&self.viewpoint(&TermSite::of(&directive, None)), namespace));
                let Some(target) = self.nominated_by(&directive) else { continue };
                let further = self.within_budget(|| self.nominated_in(from, &target));
                for target in further.iter().map(|further| &further.namespace).chain([&target]) {
                    if nominated.iter().all(|known| known.namespace != *target) {
                        nominated.push(Nominated::new(target.clone(), namespace));
                    }
                }
                publish(&nominated);
            }
        }
        nominated.into()
    }

    /// `friend class name;` and `typedef struct name name;` declare a class that any other file may define.
    pub(super) fn tag_defined_elsewhere(&self, site: &TermSite, name: &str) -> Option<SymbolRef> {
        let namespace = self.scopes(site).namespace;
        let declared = Declared::Member(name, last_name(&namespace));
        let is_it = |own: &SymbolRef| own.is_tag() && own.is_definition() && own.namespace() == Some(&namespace);
        let seen = self.sources_from_includer(&self.viewpoint(site), declared);
        seen.iter().find_map(|source| source.named(name).find(is_it)).or_else(|| {
            // A system header may define a struct in the global namespace, but not one in the project's own.
            let slots = self.facts.shared_declaring(declared);
            let only = slots.min().filter(|_| slots.len() == 1)?;
            self.source_at(only).named(name).find(is_it).filter(|_| !namespace.is_empty())
        })
    }

    /// The definition of a forward-declared class or enum, even if it is not visible; failing that, `forward` itself.
    pub(crate) fn definition(&self, forward: &SymbolRef) -> SymbolRef {
        if forward.is_definition() {
            return forward.clone();
        }
        memo(&self.headers.definitions, forward.clone(), || {
            let (name, scopes, home) = (forward.name(), forward.written_scopes(), forward.source.slot);
            let defines = |other: &SymbolRef| {
                let written = other.written_scopes();
                let is_in_scope =
                    if other.qualifier.is_some() { scopes.ends_with(&written) } else { scopes == written };
                other.is_tag() && other.is_definition() && !other.has(Flags::SPECIALIZATION) && is_in_scope
            };
            let defined_in = |slot| self.source_at(slot).named(name).find(defines);
            let declared = Declared::Member(name, scopes.last().unwrap_or(&""));
            let from = self.viewpoint(&TermSite::of(forward, None));
            if let Some(own) = self.sources_seen(&from, declared).find_map(|source| defined_in(source.slot)) {
                return own;
            }
            let slots = self.facts.nearest_first((*self.facts.shared_declaring(declared)).clone(), home).enumerate();
            let slots = slots.filter(|&(rank, slot)| rank < DEFINITIONS_CONSIDERED || self.includer_sees(slot));
            let defined = slots.filter_map(|(_, slot)| defined_in(slot));
            let defined: Vec<SymbolRef> = defined.filter(|other| !other.is_internal()).collect();
            let seen = defined.iter().find(|other| defined.len() > 1 && self.includer_sees(other.source.slot));
            seen.or(defined.first()).unwrap_or(forward).clone()
        })
    }
}
