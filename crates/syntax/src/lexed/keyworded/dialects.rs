//! What differs between the languages in which a keyword starts each declaration.

use crate::facts::Kind;

pub(crate) struct Dialect {
    /// The words that declare the next name. A variable in a type is a member, and in a function a local.
    pub(super) declarers: &'static [(&'static str, Kind)],
    /// The other reserved words, parted by spaces.
    pub(super) keywords: &'static str,
    /// Words that are reserved only before another word, and are names elsewhere.
    pub(super) modifiers: &'static str,
    pub(super) interpolation: Interpolation,
    /// Whether a body may go by indentation, `'a'` is a character, and a class lists its fields in brackets.
    pub(super) is_scala: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    /// `$name` and `${code}`, in a string that follows a word.
    Dollar,
    /// `\(code)`.
    Backslash,
}

pub(crate) static SCALA: Dialect = Dialect {
    declarers: &[
        ("class", Kind::Class),
        ("object", Kind::Class),
        ("trait", Kind::Interface),
        ("enum", Kind::Enum),
        ("type", Kind::Typedef),
        ("def", Kind::Function),
        ("val", Kind::Variable),
        ("var", Kind::Variable),
        ("given", Kind::Variable),
        ("package", Kind::Namespace),
    ],
    keywords: "abstract case catch do else export extends false final finally for forSome if implicit import lazy match \
               new null override private protected return sealed super then this throw true try while with yield _",
    modifiers: "derives end extension infix inline opaque open transparent using",
    interpolation: Interpolation::Dollar,
    is_scala: true,
};

pub(crate) static SWIFT: Dialect = Dialect {
    declarers: &[
        ("class", Kind::Class),
        ("actor", Kind::Class),
        ("struct", Kind::Struct),
        ("protocol", Kind::Interface),
        ("enum", Kind::Enum),
        ("typealias", Kind::Typedef),
        ("associatedtype", Kind::Typedef),
        ("func", Kind::Function),
        ("let", Kind::Variable),
        ("var", Kind::Variable),
    ],
    keywords: "as async await break case catch continue default defer deinit do else extension fallthrough false \
               fileprivate for guard if import in init inout internal is nil operator private public repeat rethrows \
               return self Self static subscript super switch throw throws true try where while _",
    modifiers: "any convenience dynamic final indirect lazy mutating nonisolated nonmutating open optional override \
                required some unowned weak",
    interpolation: Interpolation::Backslash,
    is_scala: false,
};

pub(crate) static WGSL: Dialect = Dialect {
    declarers: &[
        ("struct", Kind::Struct),
        ("alias", Kind::Typedef),
        ("fn", Kind::Function),
        ("const", Kind::Variable),
        ("override", Kind::Variable),
        ("let", Kind::Variable),
        ("var", Kind::Variable),
    ],
    keywords: "bool break case const_assert continue continuing default diagnostic discard else enable f16 f32 false for \
               i32 if loop requires return switch true u32 while _",
    modifiers: "",
    interpolation: Interpolation::Backslash,
    is_scala: false,
};
