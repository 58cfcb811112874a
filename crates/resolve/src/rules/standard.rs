//! A built-in model of the C++ standard library: the types that its common templates and functions yield.
//!
//! The other families use it too, for the names that their libraries share with it, such as `std`, `list` and `set`.

use refscope_syntax::Builtin;

use crate::engine::{Call, External, RefKind, Shape, StandardLibrary, Ty};

/// A group of standard classes whose members are modelled alike.
#[derive(Clone, Copy, PartialEq)]
enum ClassKind {
    Sequence,
    Map,
    /// Holds or points to one value.
    Holder,
    Tuple,
    Text,
    Callable,
    /// A type trait, whose member `type` is computed from its arguments.
    Trait,
}

fn class_kind(name: &str) -> Option<ClassKind> {
    Some(match name {
        "vector" | "deque" | "list" | "forward_list" | "array" | "span" | "initializer_list" | "set" | "multiset"
        | "unordered_set" | "unordered_multiset" | "queue" | "stack" | "priority_queue" | "valarray" => {
            ClassKind::Sequence
        }
        "map" | "multimap" | "unordered_map" | "unordered_multimap" => ClassKind::Map,
        "unique_ptr" | "shared_ptr" | "weak_ptr" | "optional" | "expected" | "atomic" | "reference_wrapper" => {
            ClassKind::Holder
        }
        "pair" | "tuple" => ClassKind::Tuple,
        "string" | "string_view" | "basic_string" | "wstring" => ClassKind::Text,
        "function" | "move_only_function" => ClassKind::Callable,
        "conditional"
        | "enable_if"
        | "decay"
        | "remove_const"
        | "remove_cv"
        | "remove_cvref"
        | "remove_reference"
        | "remove_pointer"
        | "add_const"
        | "add_pointer"
        | "add_lvalue_reference"
        | "type_identity" => ClassKind::Trait,
        _ => return None,
    })
}

fn class(name: &str, arguments: impl Into<Vec<Ty>>) -> Ty {
    Ty::external(name, arguments.into(), true)
}

fn nth(types: &[Ty], index: usize) -> Ty {
    types.get(index).cloned().unwrap_or_default()
}

/// The built-in type behind a standard name such as `size_t` or `NULL`.
pub(super) fn integer(name: &str) -> Option<Builtin> {
    Some(match name {
        "size_t" | "uint64_t" | "uintptr_t" | "uintmax_t" => Builtin::UnsignedLong,
        "ssize_t" | "int64_t" | "intptr_t" | "intmax_t" | "ptrdiff_t" | "off_t" => Builtin::Long,
        "uint32_t" => Builtin::Unsigned,
        "int32_t" => Builtin::Int,
        "uint16_t" | "int16_t" => Builtin::Short,
        "uint8_t" | "int8_t" => Builtin::Char,
        "nullptr_t" | "NULL" => Builtin::Null,
        _ => return None,
    })
}

fn trait_result(name: &str, arguments: &[Ty]) -> Ty {
    let first = nth(arguments, 0);
    match (name, &first.shape) {
        ("conditional", Shape::Builtin(Builtin::True)) => nth(arguments, 1),
        ("conditional", Shape::Builtin(Builtin::False)) => nth(arguments, 2),
        ("conditional", _) => {
            let (chosen, other) = (nth(arguments, 1), nth(arguments, 2));
            let is_guess = !chosen.core().has_shape_of(other.core());
            if is_guess || other.core().is_const { chosen.or_else(|| other) } else { other }.guessed_if(is_guess)
        }
        ("enable_if", _) => arguments.get(1).cloned().unwrap_or(Builtin::Void.into()),
        ("remove_pointer", Shape::Pointer(pointee)) => Ty::clone(pointee),
        ("remove_reference", _) => first.with(RefKind::None),
        ("add_const", _) => first.constant_if(true),
        ("add_pointer", _) => first.pointer(),
        ("add_lvalue_reference", _) => first.with(RefKind::Lvalue),
        ("type_identity" | "remove_pointer", _) => first,
        _ => first.copied(),
    }
}

fn standard(ty: &Ty) -> Option<(&External, ClassKind)> {
    match &ty.shape {
        Shape::External(external) if external.is_standard => Some((external, class_kind(&external.name)?)),
        _ => None,
    }
}

pub(super) struct Standard;

impl StandardLibrary for Standard {
    fn owns_namespace(&self, path: &str) -> bool {
        path == "std" || path.starts_with("std::")
    }

    fn unqualified(&self, name: &str, call: &Call) -> Option<Ty> {
        match integer(name) {
            Some(integer) => Some(integer.into()),
            None if self.owns_namespace(name) => Some(Shape::Namespace(name.into()).into()),
            // A header that is not indexed may have said `using namespace std`.
            None => class_kind(name).map(|_| self.qualified(name, call)),
        }
    }

    fn qualified(&self, name: &str, call: &Call) -> Ty {
        let (explicit, values) = (&call.explicit, call.arguments.as_deref().unwrap_or_default());
        let copies = || values.iter().cloned().map(Ty::copied).collect::<Vec<_>>();
        if let Some(template) =
            name.strip_suffix("_t").filter(|&template| class_kind(template) == Some(ClassKind::Trait))
        {
            return trait_result(template, explicit);
        }
        match name {
            "move" | "forward" => nth(values, 0).with(RefKind::Rvalue),
            "as_const" | "cref" => nth(values, 0).constant_if(true),
            "min" | "max" | "clamp" | "abs" | "next" | "prev" | "ref" | "exchange" | "find" | "find_if"
            | "find_if_not" | "lower_bound" | "upper_bound" | "min_element" | "max_element" | "remove_if"
            | "partition_point" => nth(explicit, 0).or_else(|| nth(values, 0)).with(RefKind::None),
            "declval" | "reverse_iterator" | "move_iterator" => nth(explicit, 0),
            "addressof" => nth(values, 0).pointer(),
            "make_unique" | "make_shared" => class(&format!("{}_ptr", &name[5..]), [nth(explicit, 0)]),
            "make_pair" | "make_tuple" | "make_optional" => class(&name[5..], copies()),
            "get" if explicit.first().is_some_and(|ty| ty.core().class().is_some()) => nth(explicit, 0),
            "get_if" => nth(explicit, 0).pointer(),
            "to_string" => class("string", []),
            "distance" | "count" | "count_if" => Builtin::Long.into(),
            "size" => Builtin::UnsignedLong.into(),
            "nullopt" => class("nullopt_t", []),
            _ => match integer(name) {
                Some(integer) => integer.into(),
                None if call.arguments.is_none() || !explicit.is_empty() && class_kind(name).is_some() => {
                    class(name, explicit.clone())
                }
                None if class_kind(name) == Some(ClassKind::Text) => class(name, []),
                None if class_kind(name).is_some() => class(name, copies()),
                None => Ty::default(),
            },
        }
    }

    /// Iterators are modelled as pointers.
    fn member(&self, object: &Ty, name: &str) -> Option<Ty> {
        let (External { arguments, name: template, .. }, class_kind) = standard(object)?;
        let within = |ty: Ty| ty.constant_if(object.is_const).with(RefKind::Lvalue);
        let element = || match class_kind {
            ClassKind::Map => within(class("pair", [nth(arguments, 0), nth(arguments, 1)])),
            ClassKind::Text => within(Builtin::Char.into()),
            ClassKind::Holder if template.ends_with("_ptr") => nth(arguments, 0).with(RefKind::Lvalue),
            _ => within(nth(arguments, 0)),
        };
        let ty = match (class_kind, name) {
            (ClassKind::Trait, "type") => trait_result(template, arguments),
            (ClassKind::Tuple, "first" | "first_type") => within(nth(arguments, 0)),
            (ClassKind::Tuple, "second" | "second_type") | (ClassKind::Map, "at" | "operator []" | "mapped_type") => {
                within(nth(arguments, 1))
            }
            (ClassKind::Callable, "operator ()") => nth(nth(arguments, 0).parts(), 0),
            (ClassKind::Holder, "get") if template == "reference_wrapper" => element(),
            (ClassKind::Holder, "operator []") => nth(element().parts(), 0),
            (ClassKind::Holder, "lock") | (ClassKind::Text, "substr" | "append") => object.clone().copied(),
            (ClassKind::Holder, "get" | "release" | "operator ->") | (_, "data" | "pointer") => element().pointer(),
            (ClassKind::Text, "c_str") => Builtin::String.into(),
            (ClassKind::Text, "find" | "rfind") | (_, "size" | "length" | "count" | "size_type") => {
                Builtin::UnsignedLong.into()
            }
            (_, "empty" | "has_value" | "contains") => Builtin::Bool.into(),
            (_, "value_type" | "element_type") => element().copied(),
            (_, "front" | "back" | "at" | "top" | "value" | "value_or" | "load" | "emplace_back" | "reference") => {
                element()
            }
            (_, "operator []" | "operator *") => element(),
            (_, "const_reference") => element().constant_if(true),
            (_, "cbegin" | "cend" | "const_iterator" | "const_reverse_iterator") => {
                element().constant_if(true).pointer()
            }
            (_, "insert" | "emplace" | "try_emplace") if class_kind == ClassKind::Map || template.ends_with("set") => {
                class("pair", [element().pointer(), Builtin::Bool.into()])
            }
            (_, "begin" | "end" | "rbegin" | "rend" | "find" | "lower_bound" | "upper_bound" | "insert" | "erase")
            | (_, "iterator" | "reverse_iterator") => element().pointer(),
            _ => return None,
        };
        Some(ty.guessed_if(object.is_guess))
    }

    fn part(&self, whole: &Ty, index: usize) -> Option<Ty> {
        let (tuple, class_kind) = standard(whole)?;
        (class_kind == ClassKind::Tuple)
            .then(|| nth(&tuple.arguments, index).constant_if(whole.is_const).guessed_if(whole.is_guess))
    }

    fn constructed_from(&self, target: &Ty, value: &Ty) -> Option<Ty> {
        let (class, class_kind) = standard(target)?;
        match (class_kind, &value.shape) {
            (ClassKind::Text, _) => Some(Ty::from(Builtin::Char).constant_if(true).pointer()),
            (ClassKind::Holder | ClassKind::Callable, Shape::Builtin(Builtin::Null))
            | (ClassKind::Callable, Shape::Function(_) | Shape::Class(_))
            | (ClassKind::Holder | ClassKind::Tuple, Shape::External(_)) => Some(value.clone().copied()),
            (ClassKind::Holder, _) if !class.name.ends_with("_ptr") => Some(nth(&class.arguments, 0)),
            _ => None,
        }
    }
}
