//! Runs a language's query, and gathers what it says about each node.

use std::ops::Range;
use std::time::Instant;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator, Tree};

use crate::facts::{Form, Kind};

pub(super) type NodeId = usize;

/// What a token is. Of several patterns that give a node one, the last in the file wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name(NameRole),
    This,
    Keyword,
    Number,
    Comment,
    String,
    /// A string in which `{name}` is a reference.
    Format,
    /// A piece of a string whose first word is a reference.
    Leading,
    /// Code inside a string.
    Code,
    /// A path in an import.
    Path,
    /// A keyword that stands for a base class or a module.
    Place(Form),
    /// The number in `pair.0`.
    Position,
}

/// Where a name is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameRole {
    /// Among the locals first.
    Identifier,
    /// Anywhere but among the locals.
    Free,
    /// Outside every class.
    Global,
    /// Among types only.
    Tag,
    /// In the value before it.
    Member,
    /// Among the private members of the value before it, whose names are apart from the others.
    Private,
    /// In the type or module before it.
    Scoped,
    /// In `this`.
    Own,
    /// In something unknown.
    Key,
    /// In what its context expects: the type of a literal, the value of a pattern, or a callee's parameters.
    Field,
    /// As an identifier, and as a field too.
    Shorthand,
    /// Among macros only.
    Macro,
}

/// What else a node may be, any number at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trait {
    Arguments,
    Through,
    Aside,
    Joins,
    Written,
    Pattern,
    Use,
    Scope,
    Unscoped,
    Function,
    Isolated,
    Outside,
    Optional,
    Variadic,
    Receiver,
    /// Its term is part of a declaration.
    Wanted,
    /// The siblings after it are expected to be of its type.
    Expects,
    /// The siblings after it are the fields of the variant that it names.
    Variant,
    /// It is expected to be an element of what its parent is.
    Element,
    /// It names the parameter that it is for.
    Named,
    /// It is the one parameter of a closure.
    Input,
    /// It is the type that its function declares that it returns.
    Result,
    Returned,
    /// It is a type, though it is written as an expression.
    Annotation,
    /// A test inside it holds for its first branch.
    Branch,
    Static,
    Getter,
    Extends,
    Default,
    Partial,
    Hidden,
    /// It calls the name before it, with no arguments.
    Constructs,
}

/// How a node's value is made of its children's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    Compound(Form),
    /// A tuple, unless there is only one.
    Values,
    /// The tuple of a function's parameters.
    Inputs,
    /// They are the type arguments of the name before it.
    TypeArguments,
    /// That of the child that is `@expects`.
    Declared,
    Last,
    Index,
    Operator,
    Boolean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Define {
    Symbol(Kind),
    /// A function's signature, whose body is elsewhere.
    Signature,
    Constructor,
    /// A namespace that lasts to the end of the file.
    Package,
    /// A member of the nearest class, made by assigning to it.
    Attribute,
    /// More bases or flags for a symbol that is declared elsewhere.
    Extension,
    /// A field that is named after its type.
    Embedded,
}

/// Where a local is visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bind {
    After,
    AfterOnce,
    Block,
    Function,
    Inner,
    Argument,
    Assigned,
    Global,
    /// It is the enclosing function's.
    Outer,
    /// It is the file's.
    Top,
    /// It is a local already, and is tested for a type here.
    Narrowed,
}

#[derive(Clone, Copy)]
enum Capture {
    Token(Token),
    Trait(Trait),
    Fold(Fold),
    Define(Define),
    Bind(Bind),
    Name,
    Type,
    Value,
    Iterated,
    Base,
    Qualifier,
    Module,
    /// One that only a predicate reads.
    Private,
}

impl Capture {
    fn from_name(name: &str) -> Option<Self> {
        let role = |role| Self::Token(Token::Name(role));
        let symbol = |kind| Self::Define(Define::Symbol(kind));
        Some(match name {
            "identifier" => role(NameRole::Identifier),
            "free" => role(NameRole::Free),
            "global" => role(NameRole::Global),
            "tag" => role(NameRole::Tag),
            "member" => role(NameRole::Member),
            "private" => role(NameRole::Private),
            "scoped" => role(NameRole::Scoped),
            "own" => role(NameRole::Own),
            "key" => role(NameRole::Key),
            "field" => role(NameRole::Field),
            "shorthand" => role(NameRole::Shorthand),
            "macro" => role(NameRole::Macro),
            "super" => Self::Token(Token::Place(Form::Super)),
            "crate" => Self::Token(Token::Place(Form::Crate)),
            "outer_module" => Self::Token(Token::Place(Form::OuterModule)),
            "this_module" => Self::Token(Token::Place(Form::Module)),
            "position" => Self::Token(Token::Position),
            "tuple" => Self::Fold(Fold::Compound(Form::Tuple)),
            "list" => Self::Fold(Fold::Compound(Form::List)),
            "map" => Self::Fold(Fold::Compound(Form::Map)),
            "union" => Self::Fold(Fold::Compound(Form::Union)),
            "unwrap" => Self::Fold(Fold::Compound(Form::Unwrapped)),
            "values" => Self::Fold(Fold::Values),
            "inputs" => Self::Fold(Fold::Inputs),
            "type_arguments" => Self::Fold(Fold::TypeArguments),
            "declared" => Self::Fold(Fold::Declared),
            "last" => Self::Fold(Fold::Last),
            "index" => Self::Fold(Fold::Index),
            "operator" => Self::Fold(Fold::Operator),
            "boolean" => Self::Fold(Fold::Boolean),
            "expects" => Self::Trait(Trait::Expects),
            "variant" => Self::Trait(Trait::Variant),
            "element" => Self::Trait(Trait::Element),
            "named" => Self::Trait(Trait::Named),
            "input" => Self::Trait(Trait::Input),
            "result" => Self::Trait(Trait::Result),
            "returned" => Self::Trait(Trait::Returned),
            "annotation" => Self::Trait(Trait::Annotation),
            "branch" => Self::Trait(Trait::Branch),
            "static" => Self::Trait(Trait::Static),
            "getter" => Self::Trait(Trait::Getter),
            "extends" => Self::Trait(Trait::Extends),
            "default" => Self::Trait(Trait::Default),
            "constructs" => Self::Trait(Trait::Constructs),
            "hidden" => Self::Trait(Trait::Hidden),
            "partial" => Self::Trait(Trait::Partial),
            "this" => Self::Token(Token::This),
            "keyword" => Self::Token(Token::Keyword),
            "number" => Self::Token(Token::Number),
            "comment" => Self::Token(Token::Comment),
            "string" => Self::Token(Token::String),
            "format" => Self::Token(Token::Format),
            "leading" => Self::Token(Token::Leading),
            "code" => Self::Token(Token::Code),
            "path" => Self::Token(Token::Path),
            "arguments" => Self::Trait(Trait::Arguments),
            "through" => Self::Trait(Trait::Through),
            "aside" => Self::Trait(Trait::Aside),
            "joins" => Self::Trait(Trait::Joins),
            "unscoped" => Self::Trait(Trait::Unscoped),
            "written" => Self::Trait(Trait::Written),
            "pattern" => Self::Trait(Trait::Pattern),
            "use" => Self::Trait(Trait::Use),
            "scope" => Self::Trait(Trait::Scope),
            "function" => Self::Trait(Trait::Function),
            "isolated" => Self::Trait(Trait::Isolated),
            "outside" => Self::Trait(Trait::Outside),
            "optional" => Self::Trait(Trait::Optional),
            "variadic" => Self::Trait(Trait::Variadic),
            "receiver" => Self::Trait(Trait::Receiver),
            "define.namespace" => symbol(Kind::Namespace),
            "define.class" => symbol(Kind::Class),
            "define.struct" => symbol(Kind::Struct),
            "define.union" => symbol(Kind::Union),
            "define.interface" => symbol(Kind::Interface),
            "define.enum" => symbol(Kind::Enum),
            "define.enumerator" => symbol(Kind::Enumerator),
            "define.function" => symbol(Kind::Function),
            "define.member" => symbol(Kind::Member),
            "define.variable" => symbol(Kind::Variable),
            "define.typedef" => symbol(Kind::Typedef),
            "define.macro" => symbol(Kind::Macro),
            "define.type_parameter" => symbol(Kind::TemplateParameter),
            "define.import" => symbol(Kind::Using),
            "define.import_all" => symbol(Kind::UsingNamespace),
            "define.import_module" => symbol(Kind::NamespaceAlias),
            "define.signature" => Self::Define(Define::Signature),
            "define.constructor" => Self::Define(Define::Constructor),
            "define.package" => Self::Define(Define::Package),
            "define.attribute" => Self::Define(Define::Attribute),
            "define.extension" => Self::Define(Define::Extension),
            "bind.after" => Self::Bind(Bind::After),
            "bind.after_once" => Self::Bind(Bind::AfterOnce),
            "bind.block" => Self::Bind(Bind::Block),
            "bind.function" => Self::Bind(Bind::Function),
            "bind.inner" => Self::Bind(Bind::Inner),
            "bind.argument" => Self::Bind(Bind::Argument),
            "bind.assigned" => Self::Bind(Bind::Assigned),
            "bind.global" => Self::Bind(Bind::Global),
            "bind.outer" => Self::Bind(Bind::Outer),
            "define.embedded" => Self::Define(Define::Embedded),
            "bind.narrowed" => Self::Bind(Bind::Narrowed),
            "iterated" => Self::Iterated,
            "bind.top" => Self::Bind(Bind::Top),
            "name" => Self::Name,
            "type" => Self::Type,
            "value" => Self::Value,
            "base" => Self::Base,
            "qualifier" => Self::Qualifier,
            "module" => Self::Module,
            _ => return name.starts_with('_').then_some(Self::Private),
        })
    }
}

/// What the query says about one node.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    pub(super) token: Option<Token>,
    token_pattern: usize,
    traits: u64,
    pub(super) fold: Option<Fold>,
    fold_pattern: usize,
    /// The declaration whose name, or pattern of names, it is.
    pub(super) names: Option<usize>,
    /// The definition that it is the whole of.
    pub(super) holds: Option<usize>,
}

impl Notes {
    pub(super) fn has(&self, wanted: Trait) -> bool {
        self.traits & (1 << wanted as u32) != 0
    }
}

/// What all matches with one `@name` say together.
#[derive(Default)]
pub(super) struct Declaration {
    pub(super) define: Option<Define>,
    define_pattern: usize,
    pub(super) bind: Option<Bind>,
    bind_pattern: usize,
    pub(super) is_named: bool,
    /// The node captured as `@define.…`, or else as `@bind.…`.
    pub(super) extent: Range<usize>,
    holder: Option<NodeId>,
    pub(super) ty: Option<NodeId>,
    pub(super) value: Option<NodeId>,
    /// What it is an element of.
    pub(super) iterated: Option<NodeId>,
    pub(super) qualifier: Option<NodeId>,
    pub(super) bases: Vec<NodeId>,
    pub(super) module: Option<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Captured {
    pub(super) notes: FxHashMap<NodeId, Notes>,
    pub(super) declarations: Vec<Declaration>,
    /// Each imported module or file as it is written, without quotes.
    pub(super) modules: Vec<Range<usize>>,
}

pub(super) struct Rules {
    query: Query,
    captures: Vec<Capture>,
}

impl Rules {
    /// Query files are part of the program, and each language's test compiles its own.
    pub(super) fn new(language: &Language, source: &str) -> Self {
        let query = Query::new(language, source).unwrap_or_else(|error| panic!("{error}"));
        let capture = |name: &&str| Capture::from_name(name).unwrap_or_else(|| panic!("unknown capture @{name}"));
        Self { captures: query.capture_names().iter().map(capture).collect(), query }
    }

    /// `None` if it ran past `deadline`.
    pub(super) fn run(&self, tree: &Tree, text: &str, deadline: Instant) -> Option<Captured> {
        let mut captured = Captured::default();
        let mut cursor = QueryCursor::new();
        let mut progress = |_: &QueryCursorState| super::until(deadline);
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let mut matches = cursor.matches_with_options(&self.query, tree.root_node(), text.as_bytes(), options);
        let mut nodes = Vec::new();
        while let Some(found) = matches.next() {
            nodes.clear();
            nodes.extend(found.captures().iter().map(|capture| (self.captures[capture.index as usize], capture.node)));
            captured.add(&nodes, found.pattern_index, text);
        }
        for (index, declaration) in captured.declarations.iter().enumerate() {
            if let Some(holder) = declaration.holder {
                captured.notes.entry(holder).or_default().holds.get_or_insert(index);
            }
        }
        captured.modules.sort_by_key(|module| module.start);
        captured.modules.dedup();
        (Instant::now() < deadline).then_some(captured)
    }
}

impl Captured {
    fn add(&mut self, nodes: &[(Capture, Node)], pattern: usize, text: &str) {
        let name = nodes.iter().find(|(capture, _)| matches!(capture, Capture::Name));
        let key = name.or_else(|| nodes.iter().find(|(capture, _)| matches!(capture, Capture::Define(_))));
        let index = key.map(|(_, node)| {
            let notes = self.notes.entry(node.id()).or_default();
            *(if name.is_some() { &mut notes.names } else { &mut notes.holds }).get_or_insert_with(|| {
                self.declarations.push(Declaration { is_named: name.is_some(), ..Declaration::default() });
                self.declarations.len() - 1
            })
        });
        for &(capture, node) in nodes {
            let notes = self.notes.entry(node.id()).or_default();
            match capture {
                Capture::Token(token) if pattern >= notes.token_pattern => {
                    (notes.token, notes.token_pattern) = (Some(token), pattern);
                }
                Capture::Trait(found) => notes.traits |= 1 << found as u32,
                Capture::Fold(fold) if pattern >= notes.fold_pattern => {
                    (notes.fold, notes.fold_pattern) = (Some(fold), pattern)
                }
                Capture::Type | Capture::Value | Capture::Iterated | Capture::Base | Capture::Qualifier => {
                    notes.traits |= 1 << Trait::Wanted as u32;
                }
                Capture::Module => self.modules.push(unquoted(text, node.byte_range())),
                _ => {}
            }
            if let Some(index) = index {
                self.declarations[index].add(capture, node, pattern, text);
            }
        }
    }
}

impl Declaration {
    fn add(&mut self, capture: Capture, node: Node, pattern: usize, text: &str) {
        match capture {
            Capture::Define(define) if pattern >= self.define_pattern => {
                (self.define, self.define_pattern) = (Some(define), pattern);
                (self.holder, self.extent) = (Some(node.id()), node.byte_range());
            }
            Capture::Bind(bind) if pattern >= self.bind_pattern => {
                (self.bind, self.bind_pattern) = (Some(bind), pattern);
                if self.define.is_none() {
                    self.extent = node.byte_range();
                }
            }
            Capture::Type => self.ty = Some(node.id()),
            Capture::Value => _ = self.value.get_or_insert(node.id()),
            Capture::Iterated => self.iterated = Some(node.id()),
            Capture::Qualifier => self.qualifier = Some(node.id()),
            Capture::Base => self.bases.push(node.id()),
            Capture::Module => self.module = Some(unquoted(text, node.byte_range())),
            _ => {}
        }
    }
}

pub(super) fn unquoted(text: &str, range: Range<usize>) -> Range<usize> {
    match text.as_bytes()[range.clone()] {
        [open @ (b'"' | b'\'' | b'`'), .., close] if open == close => range.start + 1..range.end - 1,
        _ => range,
    }
}
