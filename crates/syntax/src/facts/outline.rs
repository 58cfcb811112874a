//! What a file declares for other files to use. It can be read without the file's text.

use serde::{Deserialize, Serialize};

use super::{NameId, NameUse, Term, TermId};

/// An index into [`Outline::symbols`]. A parent comes before its children.
pub type SymbolId = u32;

/// A place in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// Bytes from the start of the line.
    pub column: u32,
}

/// What sort of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A namespace.
    Namespace,
    /// A class.
    Class,
    /// A struct.
    Struct,
    /// A union.
    Union,
    /// An enumeration.
    Enum,
    /// One of an enumeration's values.
    Enumerator,
    /// A function or method.
    Function,
    /// A field.
    Member,
    /// A variable outside any function or class.
    Variable,
    /// Another name for a type, by `typedef` or `using`.
    Typedef,
    /// Another name for a namespace.
    NamespaceAlias,
    /// A preprocessor macro.
    Macro,
    /// A variable in a function.
    Local,
    /// A parameter of a function, lambda or macro.
    Argument,
    /// A target of `goto`.
    Label,
    /// A parameter of a template.
    TemplateParameter,
    /// A C++ concept.
    Concept,
    /// `using outer::name`.
    Using,
    /// `using namespace name`.
    UsingNamespace,
    /// A TableGen `def`.
    Record,
    /// A TableGen `defm`.
    Records,
    /// A TableGen `multiclass`.
    Multiclass,
    /// An interface or a trait.
    Interface,
    /// A target of a build.
    Target,
}

impl Kind {
    /// The word for it, which is Universal Ctags' word where that has one.
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespace => "namespace",
            Self::Class => "class",
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
            Self::Enumerator => "enumerator",
            Self::Function => "function",
            Self::Member => "member",
            Self::Variable => "variable",
            Self::Typedef => "typedef",
            Self::NamespaceAlias => "alias",
            Self::Macro => "macro",
            Self::Local => "local",
            Self::Argument => "argument",
            Self::Label => "label",
            Self::TemplateParameter => "tparam",
            Self::Concept => "concept",
            Self::Using | Self::UsingNamespace => "using",
            Self::Record => "def",
            Self::Records => "defm",
            Self::Multiclass => "multiclass",
            Self::Interface => "interface",
            Self::Target => "target",
        }
    }

    /// Whether it is a class, struct, union or interface.
    pub fn is_class(self) -> bool {
        matches!(self, Self::Class | Self::Struct | Self::Union | Self::Interface)
    }

    /// Whether it has no meaning outside one function, macro or template.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::Argument | Self::Label | Self::TemplateParameter)
    }

    /// Whether it only makes names from elsewhere visible.
    pub fn is_import(self) -> bool {
        matches!(self, Self::Using | Self::UsingNamespace)
    }
}

/// Whether a place defines a thing or only announces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// It has the body, value or storage.
    Definition,
    /// A prototype, `extern` or forward declaration.
    Declaration,
}

impl Role {
    /// The word that pages and the API use.
    pub fn name(self) -> &'static str {
        if self == Self::Definition { "definition" } else { "declaration" }
    }
}

/// Properties of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(u16);

impl Flags {
    /// A `const` method.
    pub const CONST: Self = Self(1);
    /// Declared `static`.
    pub const STATIC: Self = Self(1 << 1);
    /// Declared `virtual`, `override` or `final`.
    pub const VIRTUAL: Self = Self(1 << 2);
    /// Its members are also members of its parent: a plain enum, an inline or nameless scope.
    pub const TRANSPARENT: Self = Self(1 << 3);
    /// A function, or a template parameter, that takes any number of arguments.
    pub const VARIADIC: Self = Self(1 << 4);
    /// A template.
    pub const TEMPLATE: Self = Self(1 << 5);
    /// A specialisation of a template.
    pub const SPECIALIZATION: Self = Self(1 << 6);
    /// A constructor or conversion that is never used implicitly.
    pub const EXPLICIT: Self = Self(1 << 7);
    /// A constructor.
    pub const CONSTRUCTOR: Self = Self(1 << 8);
    /// A macro that takes arguments.
    pub const FUNCTION_LIKE: Self = Self(1 << 9);
    /// A method that is for temporaries only (`&&`), or is deleted.
    pub const RARELY_CHOSEN: Self = Self(1 << 10);
    /// A conversion operator.
    pub const CONVERSION: Self = Self(1 << 11);
    /// A function whose head is a macro call, such as `TEST(Suite, Case)`. Its type is the first argument.
    pub const MACRO_HEADED: Self = Self(1 << 12);
    /// A macro that its file has defined before, with no `#undef` since. The two stand in different arms of an `#if`.
    pub const LATER_ARM: Self = Self(1 << 13);
    /// A function that is defined in a class as its friend, and so is not a member.
    pub const FRIEND: Self = Self(1 << 14);
    /// A `mutable` member.
    pub const MUTABLE: Self = Self(1 << 15);
    /// A template parameter that is not declared with `typename` or `class`. It shares its bit with a member's flag.
    pub const VALUE_PARAMETER: Self = Self::MUTABLE;
    /// A member that an assignment made. It shares a bit, as the next ones do, with a flag of C++ alone.
    pub const ASSIGNED: Self = Self::MUTABLE;
    /// A function that is read as a field is.
    pub const GETTER: Self = Self::CONST;
    /// A function that is called as a method of its first parameter.
    pub const EXTENSION: Self = Self::FRIEND;
    /// A module's default export, or the import of one.
    pub const DEFAULT: Self = Self::EXPLICIT;
    /// A member whose name starts with `#`.
    pub const PRIVATE: Self = Self::RARELY_CHOSEN;
    /// One of the parts of a class.
    pub const PARTIAL: Self = Self::LATER_ARM;

    /// Whether `flag` is set.
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    pub(crate) fn set(&mut self, flag: Self, on: bool) {
        self.0 |= if on { flag.0 } else { 0 };
    }
}

/// One declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// Its name, which is empty if it has none.
    pub name: NameId,
    /// What it is.
    pub kind: Kind,
    /// Whether this is its definition.
    pub role: Role,
    /// Its properties.
    pub flags: Flags,
    /// Where its name stands.
    pub position: Position,
    /// The namespace, class or function that it is written in.
    pub parent: Option<SymbolId>,
    /// What stands before `::` in its name.
    pub qualifier: Option<TermId>,
    /// A variable's type, a function's result, an alias's target, a template parameter's default,
    /// or for a specialised class its own name with the template arguments.
    pub ty: Option<TermId>,
    /// A function's parameter types, or a class's bases.
    pub operands: Box<[TermId]>,
    /// How many of the parameters have a default.
    pub optional_parameters: u8,
}

/// An `#include`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Include {
    /// The path as written.
    pub path: String,
    /// Whether it stands in angle brackets.
    pub is_system: bool,
    /// Its line.
    pub line: u32,
    /// The enum, class or namespace that it adds to.
    pub parent: Option<SymbolId>,
}

/// A declaration that a macro makes out of one of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MacroTemplate {
    /// The macro.
    pub symbol: SymbolId,
    /// Which argument becomes the name.
    pub argument: u32,
    /// What is pasted before it.
    pub prefix: String,
    /// What is pasted after it.
    pub suffix: String,
    /// What the declaration looks like.
    pub kind: Kind,
}

/// An argument, being one name, of a macro that is called where a declaration belongs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expansion {
    /// The macro's name.
    pub callee: NameId,
    /// Which argument this is, or one of the constants of this type.
    pub argument: u32,
    /// The name passed.
    pub name: NameId,
    /// Where that name stands.
    pub position: Position,
    /// What the call is written in.
    pub parent: Option<SymbolId>,
}

impl Expansion {
    /// The entry is for the call as a whole, and `name` is the macro's. An include in a class or a namespace is one too.
    pub const CALL: u32 = u32::MAX;
    /// The name is passed to another macro in the body of `callee`, as an item of a list is.
    pub const LISTED: u32 = u32::MAX - 1;
    /// The body of `callee` declares a variable of this name.
    pub const DECLARED: u32 = u32::MAX - 2;
    /// As [`Self::CALL`], for a macro that has no arguments and a line of its own.
    pub const LONE: u32 = u32::MAX - 3;

    /// Whether the entry stands for a whole call.
    pub fn is_call(&self) -> bool {
        matches!(self.argument, Self::CALL | Self::LONE)
    }
}

/// The declarations of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// Each spelling once.
    pub names: Vec<Box<str>>,
    /// Each type once.
    pub terms: Vec<Term>,
    /// The declarations.
    pub symbols: Vec<Symbol>,
    /// What its macros declare.
    pub macro_templates: Vec<MacroTemplate>,
    /// What its macro calls may declare. The entries for arguments come first.
    pub expansions: Vec<Expansion>,
}

impl Outline {
    /// The spelling of a name.
    pub fn name(&self, name: NameId) -> &str {
        &self.names[name as usize]
    }

    /// A symbol.
    pub fn symbol(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol as usize]
    }

    /// The term, if it is a name.
    pub fn name_use(&self, term: TermId) -> Option<&NameUse> {
        match &self.terms[term as usize] {
            Term::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The last name of a term such as `llvm::Value`.
    pub fn last_name(&self, term: TermId) -> Option<&str> {
        self.name_use(term).map(|name| self.name(name.name))
    }

    /// The last name of a data member's type, if it is held by value.
    pub fn member_type(&self, member: &Symbol) -> Option<&str> {
        let ty = member.ty.filter(|_| member.kind == Kind::Member)?;
        self.last_name(if let Term::Const(inner) = self.terms[ty as usize] { inner } else { ty })
    }

    /// Whether a macro stands alone in the file or in one of its namespaces, as `BEGIN_NAMESPACE` does.
    pub fn has_lone_macro(&self) -> bool {
        let is_in_namespace = |call: &Expansion| call.parent.is_none_or(|own| self.symbol(own).kind == Kind::Namespace);
        self.expansions.iter().any(|call| call.argument == Expansion::LONE && is_in_namespace(call))
    }

    /// The symbols that `symbol` is written in, innermost first.
    pub fn ancestors(&self, symbol: &Symbol) -> impl Iterator<Item = &Symbol> {
        let parent = |symbol: &Symbol| symbol.parent.map(|parent| self.symbol(parent));
        std::iter::successors(parent(symbol), move |symbol| parent(symbol))
    }

    /// The names of the scopes around `symbol` as they are written, outermost first.
    pub fn written_scopes(&self, symbol: &Symbol) -> Vec<&str> {
        let mut names = Vec::new();
        self.push_qualifiers(symbol, &mut names);
        for ancestor in self.ancestors(symbol) {
            names.push(self.name(ancestor.name));
            self.push_qualifiers(ancestor, &mut names);
        }
        names.retain(|name| !name.is_empty());
        names.reverse();
        names
    }

    fn push_qualifiers<'a>(&'a self, symbol: &Symbol, names: &mut Vec<&'a str>) {
        let mut next = symbol.qualifier;
        while let Some(name) = next.and_then(|term| self.name_use(term)) {
            names.push(self.name(name.name));
            next = match name.lookup {
                super::Lookup::Scope(outer) => Some(outer),
                _ => None,
            };
        }
    }
}
