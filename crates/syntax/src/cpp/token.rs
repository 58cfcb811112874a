//! The tokens of C and C++, told apart only as far as the reader needs.

use logos::{Lexer, Logos};

use super::Dialect;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Tok,
    pub(super) starts_line: bool,
    pub(super) start: u32,
    pub(super) end: u32,
    /// For a name, its occurrence. For a bracket, the index of its partner.
    pub(super) link: u32,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C]+")]
#[logos(skip r"\\[ \t]*\n")]
pub(super) enum Tok {
    #[token("\n")]
    Newline,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*", rest_of_name)]
    Name,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z]|[eEpP][+-])*")]
    Number,
    #[regex(r"(u8|u|U|L)?'", character)]
    Character,
    #[regex(r#"(u8|u|U|L)?""#, string)]
    #[regex(r#"(u8|u|U|L)?R""#, raw_string)]
    String,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    Less,
    /// `>>` is two of these, because it may close two template argument lists.
    #[token(">")]
    Greater,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token("::")]
    Scope,
    #[token(".")]
    Dot,
    #[token("->")]
    Arrow,
    #[token("...")]
    Ellipsis,
    #[token("*")]
    Star,
    #[token("&")]
    Amp,
    #[token("&&")]
    AmpAmp,
    #[token("~")]
    Tilde,
    #[token("!")]
    Not,
    #[token("?")]
    Question,
    #[token("=")]
    Equals,
    #[regex(r"([-+*/%&|^]|<<|>>)=")]
    Assign,
    #[regex(r"\+\+|--")]
    Increment,
    #[regex(r"[-+]")]
    Sign,
    #[regex(r"[/%|^]|<<|\.\*|->\*")]
    Arithmetic,
    #[regex(r"[=!<>]=|<=>|\|\|")]
    Comparison,
    #[token("#")]
    Hash,
    #[token("##")]
    Paste,
    Other,
    End,

    Access,
    /// A keyword with bracketed arguments that say nothing about a type, such as `alignas`.
    Attribute,
    Auto,
    Boolean,
    Builtin,
    Case,
    Cast,
    Catch,
    Class,
    Concept,
    Const,
    /// `if`, `while` and `switch`.
    Condition,
    Decltype,
    Enum,
    Explicit,
    Extern,
    For,
    Friend,
    Goto,
    Inline,
    Namespace,
    New,
    Null,
    Operator,
    /// An operator that is a word, such as `throw`.
    Prefix,
    Requires,
    Return,
    Sizeof,
    /// One that the reader has no use for, such as `volatile`.
    Specifier,
    /// Any other keyword that starts a statement.
    Statement,
    Static,
    StaticAssert,
    Template,
    This,
    Try,
    Typedef,
    Typename,
    Using,
    Virtual,
}

impl Tok {
    pub(super) fn opens(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBracket | Self::OpenBrace)
    }

    pub(super) fn closes(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace)
    }

    pub(super) fn is_pointer(self) -> bool {
        matches!(self, Self::Star | Self::Amp | Self::AmpAmp)
    }

    pub(super) fn is_literal(self) -> bool {
        matches!(self, Self::Number | Self::Character | Self::String | Self::Boolean | Self::Null)
    }

    pub(super) fn is_keyword(self) -> bool {
        self as u8 > Self::End as u8
    }

    /// Whether it qualifies a declaration without naming its type.
    pub(super) fn is_specifier(self) -> bool {
        use Tok::*;
        matches!(self, Const | Explicit | Extern | Friend | Inline | Specifier | Static | Typedef | Typename | Virtual)
    }

    /// Whether it is a keyword that can only be part of a type.
    pub(super) fn starts_type(self) -> bool {
        use Tok::*;
        matches!(self, Auto | Builtin | Class | Const | Decltype | Enum | Specifier | Typename)
    }

    pub(super) fn starts_statement(self) -> bool {
        use Tok::*;
        matches!(self, Case | Catch | Condition | For | Goto | Return | Statement | Try)
    }
}

/// The keyword that `word` is, if any.
pub(super) fn keyword(word: &str, dialect: Dialect) -> Option<Tok> {
    if word.as_bytes()[0].is_ascii_uppercase() {
        return None;
    }
    Some(match word {
        "if" | "while" | "switch" => Tok::Condition,
        "return" => Tok::Return,
        "const" => Tok::Const,
        "auto" | "__auto_type" => Tok::Auto,
        "void" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned" | "float" | "double" | "_Bool"
        | "__int128" => Tok::Builtin,
        "true" | "false" => Tok::Boolean,
        "case" => Tok::Case,
        "else" | "do" | "break" | "continue" | "default" => Tok::Statement,
        "for" => Tok::For,
        "goto" => Tok::Goto,
        "struct" | "union" => Tok::Class,
        "enum" => Tok::Enum,
        "static" => Tok::Static,
        "extern" => Tok::Extern,
        "typedef" => Tok::Typedef,
        "sizeof" | "_Alignof" => Tok::Sizeof,
        "inline" | "__inline" | "__inline__" => Tok::Inline,
        "volatile" | "register" | "__restrict" | "__restrict__" | "__volatile__" | "__extension__" | "__thread"
        | "_Complex" | "_Imaginary" | "_Noreturn" | "_Thread_local" => Tok::Specifier,
        "typeof" | "__typeof" | "__typeof__" => Tok::Decltype,
        "__attribute__" | "__attribute" | "__declspec" | "_Alignas" | "_Pragma" | "asm" | "__asm" | "__asm__" => {
            Tok::Attribute
        }
        "_Static_assert" => Tok::StaticAssert,
        "restrict" if dialect == Dialect::C => Tok::Specifier,
        _ if dialect == Dialect::C => return None,
        "nullptr" => Tok::Null,
        "this" => Tok::This,
        "class" => Tok::Class,
        "public" | "protected" | "private" => Tok::Access,
        "namespace" => Tok::Namespace,
        "using" => Tok::Using,
        "template" => Tok::Template,
        "typename" => Tok::Typename,
        "operator" => Tok::Operator,
        "virtual" => Tok::Virtual,
        "explicit" => Tok::Explicit,
        "friend" => Tok::Friend,
        "new" => Tok::New,
        "delete" | "throw" | "co_await" | "co_yield" => Tok::Prefix,
        "co_return" => Tok::Return,
        "static_cast" | "const_cast" | "dynamic_cast" | "reinterpret_cast" => Tok::Cast,
        "constexpr" | "consteval" | "constinit" | "mutable" | "thread_local" => Tok::Specifier,
        "wchar_t" | "char8_t" | "char16_t" | "char32_t" => Tok::Builtin,
        "decltype" => Tok::Decltype,
        "alignas" | "noexcept" => Tok::Attribute,
        "alignof" | "typeid" => Tok::Sizeof,
        "static_assert" => Tok::StaticAssert,
        "try" => Tok::Try,
        "catch" => Tok::Catch,
        "concept" => Tok::Concept,
        "requires" => Tok::Requires,
        _ => return None,
    })
}

fn rest_of_name(lexer: &mut Lexer<Tok>) {
    if lexer.remainder().as_bytes().first().is_some_and(|byte| !byte.is_ascii()) {
        lexer.bump(crate::words::word_length(lexer.remainder()));
    }
}

fn line_comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder().as_bytes();
    let end = memchr::memchr_iter(b'\n', rest).find(|&end| !rest[..end].ends_with(b"\\"));
    lexer.bump(end.unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder().as_bytes();
    let end = memchr::memchr_iter(b'/', rest).find(|&end| rest[..end].ends_with(b"*"));
    lexer.bump(end.map_or(rest.len(), |end| end + 1));
}

/// The length of a literal's remainder with its closing quote, or `Err` with the rest of the line.
fn quoted_length(rest: &[u8], quote: u8) -> Result<usize, usize> {
    let mut at = 0;
    while let Some(distance) = rest.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
        at += distance;
        match rest[at] {
            b'\\' => at += 2,
            b'\n' => return Err(at),
            _ => return Ok(at + 1),
        }
    }
    Err(rest.len())
}

fn character(lexer: &mut Lexer<Tok>) {
    // An apostrophe in `#error` or `#if 0` prose stands alone, and hides nothing after it.
    lexer.bump(quoted_length(lexer.remainder().as_bytes(), b'\'').unwrap_or(0));
}

fn string(lexer: &mut Lexer<Tok>) {
    let (Ok(length) | Err(length)) = quoted_length(lexer.remainder().as_bytes(), b'"');
    lexer.bump(length);
}

fn raw_string(lexer: &mut Lexer<Tok>) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = lexer.remainder();
    let Some(open) = rest.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(') else {
        return string(lexer);
    };
    let closing = format!("){}\"", &rest[..open]);
    lexer.bump(rest.find(&closing).map_or(rest.len(), |end| end + closing.len()));
}
