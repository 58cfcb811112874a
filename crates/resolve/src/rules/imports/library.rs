//! Types from libraries, whose source is not indexed. A table for each language says what their common members give.

use refscope_syntax::Builtin;

use crate::engine::{Call, Shape, StandardLibrary, Ty};

/// The names of the types that have none in the source.
pub(super) const TUPLE: &str = "()";
pub(super) const LIST: &str = "[]";
pub(super) const MAP: &str = "{}";
pub(super) const UNION: &str = "|";
/// Its arguments are a tuple of its parameters, and its result.
pub(super) const CALLABLE: &str = "=>";
/// Some type of a library, and none of the project's.
pub(super) const FOREIGN: &str = "?";

/// What a member gives, in terms of its receiver. For a function, its first argument stands for the receiver.
#[derive(Clone, Copy)]
pub(super) enum Gives {
    Same,
    /// What a loop over it yields.
    Element,
    /// What indexing it yields.
    Value,
    /// One part of a pair, or one type argument.
    Part(usize),
    /// A list of that.
    Many(&'static Gives),
    /// An option of that.
    Maybe(&'static Gives),
    Entry,
    /// A pair of a number and an element.
    Numbered,
    /// A pair of an element and one of the next argument.
    Zipped,
    /// What the last argument returns.
    Returned,
    /// An element of that.
    ElementReturned,
    /// The receiver, holding what the last argument returns.
    Mapped,
    /// The first type argument that is written, or else the receiver.
    Converted,
    Named(&'static str),
    Unknown,
}

/// Each string is a list of names with spaces between them.
pub(super) struct Library {
    pub(super) members: &'static [(Gives, &'static str)],
    pub(super) functions: &'static [(Gives, &'static str)],
    /// Names that every file has without an import.
    pub(super) prelude: &'static str,
    /// Types that give the members of what they hold.
    pub(super) pointers: &'static str,
    /// Types that stand for their first argument.
    pub(super) aliases: &'static str,
    /// Types whose values may be anything.
    pub(super) untyped: &'static str,
    pub(super) maps: &'static str,
    /// Function types that return their last argument, and those whose arguments are all parameters.
    pub(super) callables: [&'static str; 2],
    /// Whether a loop over a map yields its keys rather than its entries.
    pub(super) iterates_keys: bool,
    /// Whether every value has one declared type, so that a library cannot hand out the project's unasked.
    pub(super) is_static: bool,
}

pub(super) fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

pub(super) fn named(name: &str, arguments: Vec<Ty>) -> Ty {
    Ty::external(name, arguments, false)
}

pub(super) fn name_of(ty: &Ty) -> Option<&str> {
    match &ty.shape {
        Shape::External(external) => Some(&external.name),
        _ => None,
    }
}

pub(super) fn part(ty: &Ty, index: usize) -> Ty {
    ty.parts().get(index).cloned().unwrap_or_default().guessed_if(ty.is_guess)
}

pub(super) fn of_builtin(builtin: Builtin) -> Ty {
    let name = match builtin {
        Builtin::Bool | Builtin::True | Builtin::False => "bool",
        Builtin::Char => "char",
        Builtin::Short => "short",
        Builtin::Long => "long",
        Builtin::Float => "float",
        Builtin::Double => "double",
        Builtin::String => "string",
        Builtin::Null => "null",
        _ => "int",
    };
    named(name, Vec::new())
}

/// The choices that say something, without repeats. A single one stands for itself.
pub(super) fn union(choices: impl IntoIterator<Item = Ty>) -> Ty {
    const MOST_CHOICES: usize = 6;
    let mut kept: Vec<Ty> = Vec::new();
    for choice in choices {
        for own in if name_of(&choice) == Some(UNION) { choice.parts() } else { std::slice::from_ref(&choice) } {
            let is_new = name_of(own) != Some("null") && kept.iter().all(|known| known.shape != own.shape);
            kept.extend((is_new && kept.len() < MOST_CHOICES).then(|| own.clone()));
        }
    }
    // Beside one that is unknown, the others are only likely, and a library's type rules nothing out.
    if kept.iter().any(|own| matches!(own.shape, Shape::Unknown)) {
        kept.retain(|own| !matches!(own.shape, Shape::Unknown));
        kept.iter_mut().for_each(|own| own.is_guess |= own.class().is_none() && own.parts().is_empty());
    }
    if kept.len() > 1 { named(UNION, kept) } else { kept.pop().unwrap_or_default() }
}

impl Library {
    pub(super) const NONE: Self = Self {
        members: &[],
        functions: &[],
        prelude: "",
        pointers: "",
        aliases: "",
        untyped: "",
        maps: "",
        callables: ["", ""],
        iterates_keys: false,
        is_static: false,
    };

    /// The type that is written `name<arguments>`.
    pub(super) fn type_named(&self, name: &str, mut arguments: Vec<Ty>) -> Ty {
        match name {
            _ if is_among(self.untyped, name) => Ty::default(),
            _ if is_among(self.aliases, name) => {
                union(arguments.into_iter().take(if name == "Union" { usize::MAX } else { 1 }))
            }
            _ if is_among(self.callables[0], name) => {
                let result = arguments.pop().unwrap_or_default();
                let is_listed = matches!(&arguments[..], [only] if name == "Callable" && name_of(only) == Some(TUPLE));
                named(CALLABLE, vec![if is_listed { arguments.remove(0) } else { named(TUPLE, arguments) }, result])
            }
            _ if is_among(self.callables[1], name) => named(CALLABLE, vec![named(TUPLE, arguments), Ty::default()]),
            "Tuple" | "tuple" | "KeyValuePair" | "Entry" => named(TUPLE, arguments),
            "String" => named("string", arguments),
            _ => named(name, arguments),
        }
    }

    fn is_map(&self, ty: &Ty) -> bool {
        name_of(ty).is_some_and(|name| name == MAP || is_among(self.maps, name))
    }

    pub(super) fn element(&self, container: &Ty) -> Ty {
        match self.is_map(container) && !self.iterates_keys {
            true => named(TUPLE, vec![part(container, 0), part(container, 1)]),
            false if name_of(container) == Some("string") => named("char", Vec::new()),
            false => part(container, 0),
        }
    }

    pub(super) fn value(&self, container: &Ty) -> Ty {
        if self.is_map(container) { part(container, 1) } else { self.element(container) }
    }

    pub(super) fn look_up(table: &[(Gives, &str)], name: &str) -> Option<Gives> {
        table.iter().find(|(_, names)| is_among(names, name)).map(|row| row.0)
    }

    /// `returned` is what the last of `others`, the further arguments, returns.
    pub(super) fn apply(
        &self,
        gives: Gives,
        receiver: &Ty,
        (explicit, others): (&[Ty], &[Ty]),
        returned: &dyn Fn() -> Ty,
    ) -> Ty {
        let inner = |gives: &Gives| self.apply(*gives, receiver, (explicit, others), returned);
        match gives {
            Gives::Same => receiver.clone(),
            Gives::Element => self.element(receiver),
            Gives::Value => self.value(receiver),
            Gives::Part(index) => part(receiver, index),
            Gives::Many(each) => named(LIST, vec![inner(each)]),
            Gives::Maybe(held) => named("Option", vec![inner(held)]),
            Gives::Entry => named(TUPLE, vec![part(receiver, 0), part(receiver, 1)]),
            Gives::Numbered => named(TUPLE, vec![named("int", Vec::new()), self.element(receiver)]),
            Gives::Zipped => named(TUPLE, [receiver].into_iter().chain(others).map(|own| self.element(own)).collect()),
            Gives::Returned => returned(),
            Gives::ElementReturned => self.element(&returned()),
            Gives::Mapped => {
                let name = name_of(receiver).filter(|_| !self.is_map(receiver)).unwrap_or(LIST);
                named(name, [returned()].into_iter().chain(receiver.parts().iter().skip(1).cloned()).collect())
            }
            Gives::Converted => explicit.first().unwrap_or(receiver).clone(),
            Gives::Named(name) => named(name, Vec::new()),
            Gives::Unknown => Ty::default(),
        }
    }
}

/// The engine's model is for C++. These languages answer through [`Rules`](crate::engine::Rules) instead.
impl StandardLibrary for Library {
    fn owns_namespace(&self, _: &str) -> bool {
        false
    }

    fn qualified(&self, _: &str, _: &Call) -> Ty {
        Ty::default()
    }

    fn unqualified(&self, _: &str, _: &Call) -> Option<Ty> {
        None
    }

    fn member(&self, _: &Ty, _: &str) -> Option<Ty> {
        None
    }

    fn part(&self, _: &Ty, _: usize) -> Option<Ty> {
        None
    }

    fn constructed_from(&self, _: &Ty, _: &Ty) -> Option<Ty> {
        None
    }
}
