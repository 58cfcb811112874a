//! What is particular to C#: partial classes, extension methods, attributes, and its library.

use std::ops::Range;
use std::rc::Rc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Flags, Kind, Lookup, Term, TermId};

use super::library::Gives::*;
use super::library::Library;
use super::lookup::ImportCache;
use crate::Certainty;
use crate::engine::{Candidate, Context, Instance, Meaning, OpenUnit, SymbolRef, Target, Want, memo};

pub(super) const LIBRARY: Library = Library {
    members: &[
        (Named("string"), "ToString Substring Trim Message Name FullName ToLower ToUpper"),
        (Named("int"), "Count Length IndexOf GetHashCode CompareTo"),
        (Named("bool"), "Equals Contains StartsWith EndsWith HasValue Any All"),
        (Named("Type"), "GetType"),
        (Named("CultureInfo"), "InvariantCulture CurrentCulture"),
        (
            Element,
            "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt Peek Pop Dequeue Current Result Find",
        ),
        (Part(0), "Key Item1"),
        (Part(1), "Value Item2"),
        (
            Many(&Element),
            "Where ToList ToArray OrderBy OrderByDescending ThenBy Skip Take Distinct Reverse Concat Union GetEnumerator",
        ),
        (Same, "ConfigureAwait GetValueOrDefault AsReadOnly"),
        (Many(&Converted), "Cast OfType"),
        (Many(&Part(0)), "Keys"),
        (Many(&Part(1)), "Values"),
        (Many(&Returned), "Select"),
        (Many(&ElementReturned), "SelectMany"),
    ],
    aliases: "Nullable",
    untyped: "dynamic",
    maps: "Dictionary IDictionary IReadOnlyDictionary SortedDictionary ConcurrentDictionary KeyedCollection",
    callables: ["Func", "Action Predicate"],
    is_static: true,
    ..Library::NONE
};

pub(super) fn are_parts(left: &SymbolRef, right: &SymbolRef) -> bool {
    let are_partial = left.has(Flags::PARTIAL) && right.has(Flags::PARTIAL) && left.name() == right.name();
    are_partial
        && left.written_scopes() == right.written_scopes()
        && left.template_parameters().count() == right.template_parameters().count()
}

/// Every part of a partial class, itself among them.
pub(super) fn parts(context: &Context, class: &SymbolRef) -> Vec<SymbolRef> {
    if !(class.has(Flags::PARTIAL) && class.kind.is_class()) {
        return vec![class.clone()];
    }
    let sources = context.facts.sources(&context.facts.declaring(Declared::Anywhere(class.name())));
    sources.iter().flat_map(|source| source.named(class.name())).filter(|other| are_parts(class, other)).collect()
}

/// The members that the other parts of a class declare, or inherit from bases that only they name.
pub(super) fn members_of_other_parts(
    context: &Context,
    class: &Rc<Instance>,
    name: &str,
    want: Want,
) -> Vec<Candidate> {
    let others = parts(context, &class.symbol).into_iter().filter(|other| *other != class.symbol);
    let members = |other: SymbolRef| {
        let owner = context.instance(&other, class.arguments.clone(), class.outer.clone());
        let is_member =
            |own: &SymbolRef| own.parent == Some(other.id) && want.allows(own) && own.kind != Kind::TemplateParameter;
        other
            .source
            .named(name)
            .filter(is_member)
            .map(|symbol| Candidate { symbol, owner: Some(owner.clone()) })
            .collect::<Vec<_>>()
    };
    others.flat_map(members).collect()
}

/// The extension methods of this name that the file can see.
pub(super) fn extension_methods(context: &Context, name: &str) -> Vec<Candidate> {
    let sources: Vec<_> = context.visible_sources(Declared::Anywhere(name)).collect();
    sources
        .iter()
        .flat_map(|source| source.named(name))
        .filter(|own| own.has(Flags::EXTENSION))
        .map(Candidate::from)
        .collect()
}

/// In `Colour.Red`, where a property `Colour` has the type `Colour`, the type is meant if the member is static.
pub(super) fn type_before_static_member(
    context: &Context,
    unit: &OpenUnit,
    term: TermId,
    meaning: &Meaning,
) -> Option<Meaning> {
    let Target::Symbol(property) = meaning.targets.first()? else { return None };
    let property = &property.symbol;
    let is_namesake =
        property.kind == Kind::Member && property.source.outline().last_name(property.ty?) == Some(property.name());
    let is_member = |own: &Term| matches!(own, Term::Name(name) if name.lookup == Lookup::Dot(term));
    let member = unit.unit.terms.iter().skip(term as usize).take(64).position(is_member).filter(|_| is_namesake)?
        as TermId
        + term;
    let found = context.declarations(&context.site_in(unit), member, Want::Anything);
    let is_static =
        found.first().is_some_and(|own| own.symbol.kind == Kind::Enumerator || own.symbol.has(Flags::STATIC));
    match context.declared_type(property, None).class() {
        Some(class) => is_static.then(|| Meaning::of_symbols(Certainty::Exact, [class.symbol.clone()])),
        // The members of a library's type are not known.
        None => Some(meaning.clone().at_most(Certainty::Name)),
    }
}

/// The lines of a file that are compiled only if some symbol is defined.
fn conditional_lines(context: &Context, slot: Slot) -> Rc<[Range<u32>]> {
    memo(&context.cache.of_rules::<ImportCache>().conditional_lines, slot, || {
        let (mut open, mut found) = (Vec::new(), Vec::new());
        for (text, line) in context.facts.lines(slot, 1..=u32::MAX).iter().zip(1..) {
            let Some(directive) = text.trim_start().strip_prefix('#') else { continue };
            let (keyword, condition) = directive.trim().split_once([' ', '(']).unwrap_or((directive.trim(), ""));
            let closed = matches!(keyword, "elif" | "else" | "endif").then(|| open.pop()).flatten();
            found.extend(closed.filter(|&(_, needs_symbol)| needs_symbol).map(|(start, _)| start..line));
            match keyword {
                "if" | "elif" => open.push((line, !condition.trim_start_matches([' ', '(']).starts_with('!'))),
                "else" => open.push((line, closed.is_some_and(|(_, needs_symbol)| !needs_symbol))),
                _ => {}
            }
        }
        found.into()
    })
}

/// Whether a type or an extension method is under an `#if` that the line being resolved is not. It then stands in for
/// the library's on some platforms only, and nothing says which is meant.
pub(super) fn is_stand_in(context: &Context, symbol: &SymbolRef) -> bool {
    let is_conditional = |slot, line| conditional_lines(context, slot).iter().any(|lines| lines.contains(&line));
    let is_top = symbol.kind == Kind::Enumerator || symbol.namespace().is_some() || symbol.has(Flags::EXTENSION);
    is_top
        && symbol.kind != Kind::Namespace
        && !symbol.has(Flags::PARTIAL)
        && is_conditional(symbol.source.slot, symbol.position.line)
        && !is_conditional(context.file.source.slot, context.line.get())
}
