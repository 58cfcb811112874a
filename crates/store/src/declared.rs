//! The keys under which the index says which files declare what, so that resolving a name reads few outlines.

use refscope_syntax::{Expansion, Facts, Flags, Kind, Outline, Role, Symbol, Term, TermId};

/// Something that a file may declare. Scopes go by their last name, so the outline has the last word.
#[derive(Clone, Copy, Debug, Hash)]
#[non_exhaustive]
pub enum Declared<'a> {
    /// A name, and the namespace or class that it is visible in; `""` is the global scope.
    Member(&'a str, &'a str),
    /// A name in any scope, other than a macro or a forward declaration.
    Anywhere(&'a str),
    /// `class name;` and its scope. Hundreds of files may say it.
    Forward(&'a str, &'a str),
    /// `class name;` in any scope.
    ForwardAnywhere(&'a str),
    /// A macro.
    Macro(&'a str),
    /// A name that is passed to a macro where a declaration belongs.
    MacroArgument(&'a str),
    /// A class with a base of this name, or an alias for it.
    DerivedFrom(&'a str),
    /// An include of a file with this name.
    IncludeOf(&'a str),
    /// `using namespace` within the scope of this name.
    UsingIn(&'a str),
    /// A macro that declares its argument, defined within the scope of this name, as an X-macro is.
    DeclaringMacroIn(&'a str),
    /// A specialisation of the first name, a class template, whose arguments mention the second.
    Specialization(&'a str, &'a str),
    /// A macro without arguments on a line of its own in a file or a namespace, which may open a namespace.
    LoneMacro,
    /// A macro whose body declares a variable of this name.
    MacroVariable(&'a str),
    /// A data member of the type of this name, whose initialiser constructs that type without naming it.
    MemberOfType(&'a str),
    /// A TableGen record whose name is pasted together in a loop.
    PastedRecord,
    /// A file whose count of code lines has this bit set. So a few look-ups give the counts of a whole snapshot.
    CodeLinesBit(u32),
}

impl Declared<'_> {
    /// The term. That of `Anywhere` is a prefix of those of `Member`, and likewise for `Forward`.
    pub(crate) fn term(self) -> String {
        match self {
            Self::Member(name, scope) => format!("m{name}\t{}", start_of(scope)),
            Self::Anywhere(name) => format!("m{name}\t"),
            Self::Forward(name, scope) => format!("f{name}\t{}", start_of(scope)),
            Self::ForwardAnywhere(name) => format!("f{name}\t"),
            Self::Macro(name) => format!("#{name}"),
            Self::MacroArgument(name) => format!("a{name}"),
            Self::DerivedFrom(name) => format!("d{name}"),
            Self::IncludeOf(name) => format!("i{name}"),
            Self::UsingIn(scope) => format!("u{scope}"),
            Self::DeclaringMacroIn(scope) => format!("x{scope}"),
            Self::Specialization(template, argument) => format!("s{template}\t{argument}"),
            Self::MacroVariable(name) => format!("v{name}"),
            Self::MemberOfType(name) => format!("t{name}"),
            Self::CodeLinesBit(bit) => format!("c{bit}"),
            Self::LoneMacro => "l".to_owned(),
            Self::PastedRecord => "p".to_owned(),
        }
    }
}

/// The name in a term of [`Declared::Member`] or [`Declared::Forward`].
pub(crate) fn declared_name(term: &str) -> Option<&str> {
    Some(term.strip_prefix(['m', 'f'])?.split_once('\t')?.0)
}

/// What a term has in common with those for the same name in other scopes.
pub(crate) fn without_scope(term: &str) -> &str {
    term.split_once('\t').map_or(term, |(name, _)| name)
}

/// Every member repeats its scope, so a very long one is cut. A term says only which files may declare a name.
fn start_of(scope: &str) -> &str {
    &scope[..scope.floor_char_boundary(128)]
}

pub(crate) fn declarations<'a>(facts: &'a Facts, mut found: impl FnMut(Declared<'a>)) {
    let outline = &facts.outline;
    for symbol in &outline.symbols {
        let name = outline.name(symbol.name);
        match symbol.kind {
            Kind::Macro => found(Declared::Macro(name)),
            Kind::UsingNamespace => visible_in(outline, symbol, |scope| found(Declared::UsingIn(scope))),
            kind if kind.is_local() || name.is_empty() => {}
            kind if kind.is_class() && symbol.role == Role::Declaration => {
                visible_in(outline, symbol, |scope| found(Declared::Forward(name, scope)));
            }
            _ => visible_in(outline, symbol, |scope| found(Declared::Member(name, scope))),
        }
        if let Some(own) = symbol.ty.filter(|_| symbol.kind.is_class() && symbol.flags.has(Flags::SPECIALIZATION)) {
            names_in_arguments(outline, own, |argument| found(Declared::Specialization(name, argument)));
        }
        if matches!(symbol.kind, Kind::Record | Kind::Records) && symbol.parent.is_none() && name.contains('*') {
            found(Declared::PastedRecord);
        }
        outline.member_type(symbol).into_iter().for_each(|ty| found(Declared::MemberOfType(ty)));
        let bases = match symbol.kind {
            Kind::Function | Kind::Macro => &[],
            Kind::Typedef => symbol.ty.as_slice(),
            _ => &*symbol.operands,
        };
        bases.iter().filter_map(|&base| outline.last_name(base)).for_each(|base| found(Declared::DerivedFrom(base)));
    }
    for template in &outline.macro_templates {
        visible_in(outline, outline.symbol(template.symbol), |scope| found(Declared::DeclaringMacroIn(scope)));
    }
    for expansion in &outline.expansions {
        let key =
            if expansion.argument == Expansion::DECLARED { Declared::MacroVariable } else { Declared::MacroArgument };
        found(key(outline.name(expansion.name)));
    }
    if outline.has_lone_macro() {
        found(Declared::LoneMacro);
    }
    for include in &facts.includes {
        found(Declared::IncludeOf(include.path.rsplit('/').next().unwrap_or_default()));
    }
}

fn names_in_arguments<'a>(outline: &'a Outline, template: TermId, mut found: impl FnMut(&'a str)) {
    const MOST_TERMS: usize = 64;
    let mut pending = outline.name_use(template).map_or(Vec::new(), |own| own.template_arguments.to_vec());
    for _ in 0..MOST_TERMS {
        let Some(term) = pending.pop() else { return };
        match &outline.terms[term as usize] {
            Term::Name(name) => {
                found(outline.name(name.name));
                pending.extend(&name.template_arguments);
            }
            Term::Pointer(inner) | Term::Reference(inner) | Term::Const(inner) => pending.push(*inner),
            _ => {}
        }
    }
}

fn visible_in<'a>(outline: &'a Outline, symbol: &Symbol, mut found: impl FnMut(&'a str)) {
    if let Some(qualifier) = symbol.qualifier.and_then(|qualifier| outline.last_name(qualifier)) {
        return found(qualifier);
    }
    for scope in outline.ancestors(symbol) {
        let (name, is_transparent) = (outline.name(scope.name), scope.flags.has(Flags::TRANSPARENT));
        if !is_transparent || !name.is_empty() {
            found(name);
        }
        if !is_transparent {
            return;
        }
    }
    found("");
}
