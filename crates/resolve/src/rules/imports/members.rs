//! Narrows and widens what lookup finds: constructors, keyword arguments, extensions and repeated declarations.

use std::rc::Rc;

use refscope_store::Declared;
use refscope_syntax::{Flags, Kind, Lookup, TermId};

use super::library::{is_among, name_of};
use super::lookup::{is_import, original_name};
use super::{Dialect, Imports, ModuleKind, csharp, rust, typing};
use crate::engine::{
    Call, Candidate, Context, FileNames, Instance, Meaning, NameAtSite, NameInFile, OpenUnit, Shape, SnapshotFacts,
    SymbolRef, Target, TermSite, Want,
};
use crate::{Certainty, Entity};

/// The most names that one entity is followed under.
const MOST_ALIASES: usize = 32;

impl Imports {
    pub(super) fn constructors(&self, context: &Context, class: &Rc<Instance>) -> Vec<Candidate> {
        if !self.has_overloads() {
            return ["__init__", "constructor"]
                .iter()
                .flat_map(|name| context.members(class, name, Want::Anything))
                .collect();
        }
        let of_part = |part: SymbolRef| {
            let is_own =
                |own: &SymbolRef| own.parent == Some(part.id) && own.has(Flags::CONSTRUCTOR) && !own.has(Flags::STATIC);
            part.source.named(part.name()).filter(is_own).collect::<Vec<_>>()
        };
        let symbols = csharp::parts(context, &class.symbol).into_iter().flat_map(of_part);
        symbols.map(|symbol| Candidate { symbol, owner: Some(class.clone()) }).collect()
    }

    /// The constructor that `new Type(…)` calls. `operands` are the type and the arguments.
    pub(super) fn constructor_called(
        &self,
        context: &Context,
        unit: &OpenUnit,
        operands: &[TermId],
    ) -> Option<Meaning> {
        let site = context.site_in(unit);
        let class = context.declarations(&site, *operands.first()?, Want::Anything).into_iter().next()?;
        let ty = context.evaluate(&site, operands[0], Want::Anything);
        let found = self.constructors(
            context,
            ty.class().filter(|_| class.symbol.kind.is_class() || class.symbol.kind == Kind::Typedef)?,
        );
        let arguments = operands[1..].iter().map(|&own| context.evaluate(&site, own, Want::Anything)).collect();
        let (chosen, certainty) =
            context.resolve_overloads(&found, &Call { arguments: Some(arguments), ..Call::default() });
        Some(Meaning::of_symbols(certainty, chosen))
    }

    /// What a name in an import statement stands for in its module, whatever the file itself calls so.
    pub(super) fn imported_at(&self, context: &Context, name: NameInFile) -> Option<Meaning> {
        let at = name.place.position;
        let names_it =
            |own: &SymbolRef| own.position.line == at.line && own.position >= at && original_name(own) == name.text;
        let import = context.file.source.imports().find(|own| own.qualifier.is_some() && names_it(own))?;
        let found = self.through_import(context, import, Want::Anything, 0);
        let is_followed = found.first().is_some_and(|own| !is_import(&own.symbol));
        let own = || Meaning::of_symbols(Certainty::Name, found.clone());
        match is_followed {
            true => Some(Meaning::of_symbols(Certainty::Likely, found.into_iter().take(1))),
            // The file's own declaration of the name is not what is imported.
            false => context.file.source.named(name.text).any(|other| !is_import(&other)).then(own),
        }
    }

    /// The parameter that `f(name = value)` names, or the field of a class that has no constructor of its own.
    pub(super) fn keyword_argument(
        &self,
        context: &Context,
        unit: &OpenUnit,
        term: TermId,
        name: &str,
    ) -> Option<Meaning> {
        let site = context.site_in(unit);
        let Lookup::Dot(parameters) = unit.name(term)?.lookup else { return None };
        let callee = typing::callee_of(&site, parameters)?;
        let of_function = |function: &SymbolRef| {
            let names = FileNames::new(context.facts, function.source.slot);
            let declared = names.at(function.position)?;
            let units = names.units_of(function.id).chain(names.units_around(declared.id));
            let arguments = |unit: Rc<OpenUnit>| {
                unit.unit.locals.iter().filter(|own| own.kind == Kind::Argument).map(|own| own.name).collect::<Vec<_>>()
            };
            let own = units
                .flat_map(arguments)
                .filter(|&id| id > declared.id)
                .filter_map(|id| names.get(id))
                .find(|own| own.text == name)?;
            Some(Target::Synthesised(Entity::defined_at(name, name.to_owned(), Kind::Argument, own.place)))
        };
        let parameter =
            self.callees(context, &site, callee).0.iter().find_map(|function| of_function(&function.symbol));
        let field = || {
            let class = context
                .declarations(&site, callee, Want::Anything)
                .into_iter()
                .find(|own| own.symbol.kind.is_class())?;
            context
                .members(&context.plain_instance(&class.symbol), name, Want::Anything)
                .into_iter()
                .next()
                .map(Target::Symbol)
        };
        Some(Meaning { is_external: true, ..Meaning::new(Certainty::Likely, parameter.or_else(field)) })
    }

    pub(super) fn adjust(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        found: &mut Vec<Candidate>,
    ) {
        let mut prefer = |is_better: &dyn Fn(&SymbolRef) -> bool| {
            if found.iter().any(|own| is_better(&own.symbol)) {
                found.retain(|own| is_better(&own.symbol));
            }
        };
        // A field and a method may share a name, and so may a macro or a private member and another.
        prefer(&|own| (own.kind == Kind::Macro) == (name.written.lookup == Lookup::Initializer));
        prefer(&|own| own.has(Flags::PRIVATE) == matches!(name.written.lookup, Lookup::Arrow(_)));
        prefer(&|own| call.arguments.is_none() && own.kind == Kind::Member);
        if self.dialect == Dialect::CSharp {
            prefer(&|own| own.is_tag() && own.template_parameters().count() == call.explicit.len());
        }
        if name.written.lookup == Lookup::Initializer
            && found.iter().all(|own| own.symbol.kind != Kind::Macro && !is_import(&own.symbol))
        {
            // A macro inside a module or a function serves only what lies there.
            let around = Vec::from_iter(std::iter::successors(
                site.scope.map(|id| site.source.symbol(id)),
                SymbolRef::container,
            ));
            let reaches_here = |own: &SymbolRef| {
                own.kind == Kind::Macro && own.container().is_none_or(|scope| around.contains(&scope))
            };
            let sources = context.facts.sources(&context.facts.declaring(Declared::Macro(name.name)));
            *found = sources
                .iter()
                .flat_map(|source| source.named(name.name))
                .filter(reaches_here)
                .map(Candidate::from)
                .collect();
        }
        let may_be_extended = self.dialect == Dialect::CSharp && name.is_member_access() && call.arguments.is_some();
        if may_be_extended
            && !call.object.is_unknown()
            && !found.iter().any(|own| own.symbol.kind != Kind::Function || self.may_take(context, own, call))
        {
            let mut extensions = csharp::extension_methods(context, name.name);
            extensions.retain(|own| self.may_take(context, own, call));
            if !extensions.is_empty() {
                *found = extensions;
            }
        }
        if let Some(ty) =
            name.owner.as_ref().and_then(name_of).filter(|_| self.dialect == Dialect::Rust && found.is_empty())
        {
            *found = rust::added_to(context, Some(ty), name.name);
        }
        if let [only] = &mut found[..] {
            only.symbol = self.first_assignment(context, only.symbol.clone());
        }
    }

    /// `this.count = 1` makes no new member if a base class has one.
    pub(super) fn first_assignment(&self, context: &Context, symbol: SymbolRef) -> SymbolRef {
        let class = symbol.container().filter(|_| symbol.kind == Kind::Member && symbol.has(Flags::ASSIGNED));
        let is_parameter = || context.facts.view().file(symbol.source.slot).language.name() == "TypeScript";
        let Some(class) =
            class.filter(|_| matches!(self.dialect, Dialect::Script | Dialect::Python) && !is_parameter())
        else {
            return symbol;
        };
        let class = context.plain_instance(&class);
        let bases = context.self_and_bases(&class).skip(1);
        let inherited =
            bases.filter_map(|(base, _)| context.own_members(base.class()?, symbol.name(), Want::Anything).pop());
        inherited.last().map_or(symbol, |found| found.symbol)
    }

    /// The overload signatures of a function, a property's accessors, the parts of a class, or the variants of a
    /// declaration for several platforms.
    pub(super) fn declarations_of(&self, context: &Context, symbol: &SymbolRef) -> Vec<SymbolRef> {
        let is_same =
            |other: &SymbolRef| other.kind == symbol.kind && other.written_scopes() == symbol.written_scopes();
        match self.dialect {
            Dialect::CSharp => csharp::parts(context, symbol),
            Dialect::Python | Dialect::Script
                if symbol.namespace().is_some() || symbol.container().is_some_and(|own| own.is_tag()) =>
            {
                // An interface and a constant of one name are one class.
                let is_twin = |other: &SymbolRef| {
                    !is_import(other)
                        && other.parent == symbol.parent
                        && other.has(Flags::PRIVATE) == symbol.has(Flags::PRIVATE)
                };
                symbol.source.named(symbol.name()).filter(is_twin).chain([symbol.clone()]).collect()
            }
            Dialect::Go
                if symbol.namespace().is_some()
                    && symbol.name() != "init"
                    && symbol.name() != "main"
                    && symbol.kind != Kind::Namespace =>
            {
                let beside = self.exported(
                    context,
                    &super::files::siblings(context.facts, symbol.source.slot),
                    symbol.name(),
                    Want::Anything,
                    0,
                );
                beside.into_iter().map(|own| own.symbol).filter(is_same).chain([symbol.clone()]).collect()
            }
            _ => vec![symbol.clone()],
        }
    }

    /// An entity's name, and those under which files import it.
    pub(super) fn names_of(&self, facts: &SnapshotFacts, entity: &Entity) -> Vec<String> {
        let mut names = vec![entity.name.clone()];
        if self.dialect == Dialect::CSharp {
            names.extend(entity.name.strip_suffix("Attribute").filter(|short| !short.is_empty()).map(str::to_owned));
        }
        if self.kind != ModuleKind::File || entity.kind.is_local() {
            return names;
        }
        let Some(symbol) =
            facts.symbol_at(entity.place()).filter(|own| own.namespace().is_some() || own.kind == Kind::Enumerator)
        else {
            return names;
        };
        let leads_here = |import: &SymbolRef| {
            let context = Context::new(facts, import.source.slot);
            let found = self.through_import(&context, import.clone(), Want::Anything, 0);
            found.iter().any(|own| entity.locations.iter().any(|location| location.place == own.symbol.place()))
        };
        let mut next = 0;
        while let Some(name) = names.get(next).filter(|_| next < MOST_ALIASES).cloned() {
            let is_default = next == 0 && symbol.has(Flags::DEFAULT);
            let files = if is_default {
                facts.related_files(symbol.source.slot).iter().collect()
            } else {
                facts.files_naming(&name)
            };
            for source in facts.sources(&files) {
                let is_renamed =
                    |own: &SymbolRef| original_name(own) == name || (is_default && own.has(Flags::DEFAULT));
                for import in source.imports().filter(is_renamed) {
                    names.extend(
                        (!names.iter().any(|known| known == import.name()) && leads_here(&import))
                            .then(|| import.name().to_owned()),
                    );
                }
            }
            next += 1;
        }
        names
    }

    /// Whether a name that lookup did not find can only be a library's.
    pub(super) fn is_foreign(&self, context: &Context, name: &NameAtSite) -> bool {
        let Some(owner) = &name.owner else {
            // A macro that the project has is found wherever it is.
            return is_among(self.library.prelude, name.name)
                || name.written.lookup == Lookup::Initializer && self.dialect == Dialect::Rust;
        };
        let is_closed = match &owner.shape {
            _ if owner.is_guess => false,
            Shape::External(_) => true,
            // A build tool may map a script's import into the tree.
            Shape::Module(files) => files.is_empty() && !matches!(self.dialect, Dialect::Script | Dialect::Other),
            Shape::Class(_) if self.dialect == Dialect::Rust => return is_among(rust::DERIVED, name.name),
            Shape::Class(class) => self.library.is_static && context.has_unseen_members(class),
            _ => false,
        };
        // The project can add methods to a library's type, by a trait or as extensions.
        is_closed
            && !self.has_extensions
            && (self.dialect != Dialect::Rust || rust::added_to(context, None, name.name).is_empty())
    }
}
