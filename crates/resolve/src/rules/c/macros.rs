//! Finds the declarations that X-macros and the like make of their arguments.

use std::rc::Rc;

use refscope_store::Declared;
use refscope_syntax::{Expansion, Kind, MacroTemplate, SymbolId};

use crate::engine::{
    Context, Meaning, Memo, Shape, SourceFile, SymbolRef, Target, TermSite, Ty, enclosing, join, last_name, memo,
};
use crate::{Certainty, Entity, Place};

/// The macro calls that a file can see, by the name that is passed to them.
type MacroCalls = Memo<String, Rc<[(SourceFile, Expansion)]>>;

/// The classes and namespaces in which a name was looked for.
#[derive(Default)]
struct Searched {
    classes: Vec<SymbolRef>,
    namespaces: Vec<String>,
}

impl Searched {
    /// The qualified name of the searched scope, if any, that a declaration in `parent` is a member of.
    fn holding(&self, source: &SourceFile, parent: Option<SymbolId>) -> Option<String> {
        let class =
            self.classes.iter().find(|class| class.source.slot == source.slot && source.is_within(parent, class.id));
        let namespace = || source.namespace_within(parent).filter(|path| self.namespaces.iter().any(|own| own == path));
        class.map(SymbolRef::written_name).or_else(|| namespace().map(str::to_owned))
    }
}

impl Context<'_> {
    fn searched(&self, site: &TermSite, owner: Option<&Ty>) -> Searched {
        let self_and_bases =
            |class| self.self_and_bases(class).filter_map(|(base, _)| Some(base.class()?.symbol.clone()));
        match owner.map(|owner| &owner.shape) {
            Some(Shape::Class(class)) => Searched { classes: self_and_bases(class).collect(), ..Searched::default() },
            Some(Shape::Namespace(path)) => Searched { namespaces: vec![path.to_string()], ..Searched::default() },
            Some(_) => Searched::default(),
            None => {
                let scopes = self.scopes(site);
                let mut classes: Vec<SymbolRef> = scopes.symbols.iter().map(|scope| scope.0.clone()).collect();
                for class in scopes.symbols.iter().filter_map(|scope| scope.1.as_ref()) {
                    classes
                        .extend(self.self_and_bases(class).filter_map(|(base, _)| Some(base.class()?.symbol.clone())));
                }
                let mut namespaces: Vec<String> = enclosing(&scopes.namespace).map(str::to_owned).collect();
                namespaces.extend(self.all_nominated(site, &scopes).map(|path| path.to_string()));
                Searched { classes, namespaces }
            }
        }
    }

    /// The macro call that declares `name` in one of the scopes that were searched for it.
    pub(super) fn made_by_macro(&self, site: &TermSite, owner: Option<&Ty>, name: &str) -> Meaning {
        let searched = self.searched(site, owner);
        let mut scopes: Vec<&str> = searched.classes.iter().map(SymbolRef::name).collect();
        scopes.extend(searched.namespaces.iter().map(|path| last_name(path)));
        if scopes.is_empty() {
            return Meaning::unknown();
        }
        let mut sources: Vec<SourceFile> = Vec::new();
        for source in
            scopes.into_iter().chain([""]).flat_map(|scope| self.visible_sources(Declared::DeclaringMacroIn(scope)))
        {
            sources.extend(sources.iter().all(|known| known.slot != source.slot).then_some(source));
        }
        let templates =
            sources.iter().flat_map(|source| source.outline().macro_templates.iter().map(move |t| (source, t)));
        let mut made: Vec<(Certainty, Entity)> = Vec::new();
        for (source, template) in templates {
            let argument = name.strip_prefix(&template.prefix).and_then(|rest| rest.strip_suffix(&template.suffix));
            made.extend(argument.and_then(|argument| self.expansion_of(source, template, argument, &searched)));
        }
        let best = made.into_iter().min_by_key(|(certainty, _)| std::cmp::Reverse(*certainty));
        best.map_or_else(Meaning::unknown, |(certainty, entity)| Meaning::new(certainty, [Target::Synthesised(entity)]))
    }

    /// Finds the macro call that passes `argument` to `template`, and so declares the name in a searched scope.
    fn expansion_of(
        &self,
        home: &SourceFile,
        template: &MacroTemplate,
        argument: &str,
        searched: &Searched,
    ) -> Option<(Certainty, Entity)> {
        let definition = home.symbol(template.symbol);
        let name = format!("{}{argument}{}", template.prefix, template.suffix);
        self.macro_calls(argument).iter().find_map(|(source, call)| {
            let is_direct = source.outline().name(call.callee) == definition.name();
            // An X-macro list often calls more specific macros, which default to the one that its includer defines.
            let is_forwarded = || {
                definition.parent.is_some()
                    && source.slot != home.slot
                    && source.named(definition.name()).next().is_some()
            };
            if call.argument != template.argument || !(is_direct || is_forwarded()) {
                return None;
            }
            // A list in its own file, such as a `.def`, is taken to expand in the scope where its macro is defined. If
            // that is file scope, the scope of the expansion is unknown.
            let is_listed_apart = call.parent.is_none() && !self.facts.is_translation_unit(source.slot);
            let (certainty, scope) = match (is_listed_apart, definition.parent) {
                (false, _) => (Certainty::Exact, searched.holding(source, call.parent)?),
                (true, Some(_)) => (Certainty::Exact, searched.holding(home, definition.parent)?),
                (true, None) => (Certainty::Likely, String::new()),
            };
            let place = Place { slot: source.slot, position: call.position };
            let certainty = if is_direct { certainty } else { Certainty::Likely };
            Some((certainty, Entity::defined_at(&name, join(&scope, &name), template.kind, place)))
        })
    }

    /// The visible macro calls in declaration position that have this name as an argument.
    fn macro_calls(&self, argument: &str) -> Rc<[(SourceFile, Expansion)]> {
        memo(self.cache.of_rules::<MacroCalls>(), argument.to_owned(), || {
            let mut calls = Vec::new();
            for source in self.visible_sources(Declared::MacroArgument(argument)) {
                let passing =
                    source.outline().expansions.iter().filter(|call| source.outline().name(call.name) == argument);
                calls.extend(passing.map(|call| (source.clone(), call.clone())));
            }
            calls.into()
        })
    }

    /// Guesses that a name with no declaration is declared by the first macro call that it is passed to.
    pub(super) fn passed_to_macro(&self, name: &str) -> Meaning {
        let made = |(source, call): &(SourceFile, Expansion)| {
            let place = Place { slot: source.slot, position: call.position };
            Target::Synthesised(Entity::defined_at(name, name.to_owned(), Kind::Variable, place))
        };
        Meaning::new(Certainty::Likely, self.macro_calls(name).first().map(made))
    }
}
