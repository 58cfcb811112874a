//! Types, as far as they decide which member or overload a name means.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use refscope_syntax::{Builtin, Kind};

use super::outline::SymbolRef;

/// The most nodes in a type. A larger one, as recursive templates produce, becomes unknown.
const LARGEST_TYPE: usize = 200;

/// For a type, its kind of reference. For an expression, its value category: `None` is a temporary.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum RefKind {
    #[default]
    None,
    Lvalue,
    Rvalue,
}

/// A type without its `const` and reference qualifiers. Namespaces and modules count, as they too qualify names.
#[derive(Clone, Default)]
pub(crate) enum Shape {
    #[default]
    Unknown,
    /// A template parameter with no argument.
    Dependent(SymbolRef),
    Builtin(Builtin),
    Namespace(Arc<str>),
    /// The files of a module.
    Module(Rc<[refscope_store::Slot]>),
    /// A class or an enum.
    Class(Rc<Instance>),
    /// A pointer, an array or a standard iterator.
    Pointer(Rc<Ty>),
    /// Something callable. Only its return type is kept.
    Function(Rc<Ty>),
    /// A class that the indexed source does not define.
    External(Rc<External>),
}

/// Instances are interned, so classes are compared by address.
impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) => true,
            (Self::Dependent(left), Self::Dependent(right)) => left == right,
            (Self::Builtin(left), Self::Builtin(right)) => left == right,
            (Self::Namespace(left), Self::Namespace(right)) => left == right,
            (Self::Module(left), Self::Module(right)) => left == right,
            (Self::Class(left), Self::Class(right)) => Rc::ptr_eq(left, right),
            (Self::Pointer(left), Self::Pointer(right)) | (Self::Function(left), Self::Function(right)) => {
                left == right
            }
            (Self::External(left), Self::External(right)) => left == right,
            _ => false,
        }
    }
}

impl Eq for Shape {}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Dependent(parameter) => parameter.hash(state),
            Self::Builtin(builtin) => builtin.hash(state),
            Self::Class(instance) => Rc::as_ptr(instance).hash(state),
            Self::Pointer(part) | Self::Function(part) => part.hash(state),
            Self::External(external) => external.hash(state),
            Self::Unknown | Self::Namespace(_) | Self::Module(_) => {}
        }
    }
}

/// A class that the indexed source does not define, known only by its name and template arguments.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct External {
    pub(crate) name: String,
    pub(crate) arguments: Vec<Ty>,
    pub(crate) is_standard: bool,
}

/// An instantiation of a class, function or alias: its template arguments and, in `outer`, those of enclosing
/// templates.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) symbol: SymbolRef,
    pub(crate) arguments: Vec<Ty>,
    pub(crate) outer: Option<Rc<Instance>>,
}

impl Instance {
    /// The instance of `symbol`, which is either this one or an enclosing one.
    pub(crate) fn of(self: &Rc<Self>, symbol: &SymbolRef) -> Option<&Rc<Self>> {
        std::iter::successors(Some(self), |instance| instance.outer.as_ref()).find(|outer| outer.symbol == *symbol)
    }
}

/// A type, or the type and value category of an expression.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub(crate) shape: Shape,
    pub(crate) is_const: bool,
    pub(crate) reference: RefKind,
    /// Whether a heuristic chose it.
    pub(crate) is_guess: bool,
}

impl From<Shape> for Ty {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl From<Builtin> for Ty {
    fn from(builtin: Builtin) -> Self {
        Shape::Builtin(builtin).into()
    }
}

impl Ty {
    pub(crate) fn external(name: &str, arguments: Vec<Ty>, is_standard: bool) -> Self {
        Shape::External(Rc::new(External { name: name.to_owned(), arguments: bounded(arguments), is_standard })).into()
    }

    pub(crate) fn pointer(self) -> Self {
        let is_guess = self.is_guess;
        let pointee = if self.is_too_large() { Self::default() } else { self.with(RefKind::None) };
        Self { is_guess, ..Shape::Pointer(Rc::new(pointee)).into() }
    }

    pub(crate) fn with(self, reference: RefKind) -> Self {
        Self { reference, ..self }
    }

    pub(crate) fn constant_if(self, is_const: bool) -> Self {
        Self { is_const: self.is_const || is_const, ..self }
    }

    pub(crate) fn guessed_if(self, is_guess: bool) -> Self {
        Self { is_guess: self.is_guess || is_guess, ..self }
    }

    /// The type of a copy of the value: neither `const` nor a reference.
    pub(crate) fn copied(self) -> Self {
        Self { is_const: false, reference: RefKind::None, ..self }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.shape, Shape::Unknown | Shape::Dependent(_))
    }

    pub(crate) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_unknown() { other() } else { self }
    }

    pub(crate) fn class(&self) -> Option<&Rc<Instance>> {
        match &self.shape {
            Shape::Class(instance) => Some(instance),
            _ => None,
        }
    }

    pub(crate) fn is_enum(&self) -> bool {
        self.class().is_some_and(|instance| instance.symbol.kind == Kind::Enum)
    }

    /// The type with every level of pointer removed.
    pub(crate) fn core(&self) -> &Self {
        match &self.shape {
            Shape::Pointer(pointee) => pointee.core(),
            _ => self,
        }
    }

    /// A class's template arguments, a pointer's pointee or a function's return type.
    pub(crate) fn parts(&self) -> &[Ty] {
        match &self.shape {
            Shape::Class(instance) => &instance.arguments,
            Shape::External(external) => &external.arguments,
            Shape::Pointer(part) | Shape::Function(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    /// Whether two types have the same outermost type constructor, ignoring their [`Ty::parts`].
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        match (&self.shape, &other.shape) {
            (Shape::Builtin(left), Shape::Builtin(right)) => left == right,
            (Shape::Class(left), Shape::Class(right)) => left.symbol == right.symbol,
            (Shape::External(left), Shape::External(right)) => left.name == right.name,
            (Shape::Pointer(_), Shape::Pointer(_)) | (Shape::Function(_), Shape::Function(_)) => true,
            _ => false,
        }
    }

    /// Whether two types may be equal, ignoring `const` and references. An unknown part matches anything.
    pub(crate) fn may_equal(&self, other: &Self) -> bool {
        let parts_agree = || self.parts().iter().zip(other.parts()).all(|(left, right)| left.may_equal(right));
        self.is_unknown() || other.is_unknown() || (self.has_shape_of(other) && parts_agree())
    }

    /// The type and its parts, however deep.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut pending) = (Some(self), Vec::new());
        std::iter::from_fn(move || first.take().or_else(|| pending.pop()).inspect(|ty| pending.extend(ty.parts())))
    }

    fn is_too_large(&self) -> bool {
        self.walk().nth(LARGEST_TYPE).is_some()
    }
}

/// Replaces each argument that is too large to compare quickly with the unknown type.
pub(crate) fn bounded(mut arguments: Vec<Ty>) -> Vec<Ty> {
    arguments.iter_mut().filter(|ty| ty.is_too_large()).for_each(|ty| *ty = Ty::default());
    arguments
}
