//! Reads a name as compilers, debuggers and runtimes print it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use refscope_syntax::words::{self, is_identifier, is_word_character};
use regex::Regex;

use super::pattern;

/// What says nothing of where a name is declared.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(\(anonymous namespace\)|\{anonymous\}|`anonymous namespace')::|\[(abi:\w+|\.\.\.|[0-9a-f]+)\]|::\{+\w+(#\d+)?\}+|\blambda\$",
    )
});
/// Rust's `<Type as Trait>::method` and Go's `(*Type).Method`.
static RECEIVER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<&?(?:mut |dyn )?([\w:]+).*>(::\w+)|\(\*(\w+)\)(\.)"));
static OPERATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^operator\s*(\(\)|\[\]|[-+*/%^&|~!=<>,]+| [\w ]+)"));
/// What compilers call a closure, a clone or a hash.
static GENERATED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(func\d+|\d+|h[0-9a-f]{16}|cold|part|isra|constprop)?$"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct PrintedName {
    /// Its scopes and then its own name, without template arguments. A closure has the name of the function around it.
    pub(super) parts: Vec<String>,
    pub(super) parameters: Option<Vec<String>>,
    is_const: bool,
}

impl PrintedName {
    /// The name before the first parameter list in `text`, or else its last word.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = NOISE.replace_all(text.trim(), "");
        let text = RECEIVER.replace(&text, "$1$2$3$4");
        let (mut rest, mut name, mut last_word, mut parameters) = (&*text, String::new(), String::new(), None);
        while let Some(next) = rest.chars().next() {
            let operator = OPERATOR.find(rest).filter(|_| !name.ends_with(is_word_character));
            let length = match next {
                _ if let Some(operator) = operator => {
                    name += operator.as_str().trim_end();
                    operator.len()
                }
                '<' | '[' => bracketed(rest).len(),
                '(' if !name.is_empty() || !last_word.is_empty() => {
                    let list = bracketed(rest);
                    (parameters, rest) = (Some(split_list(list)), &rest[list.len()..]);
                    break;
                }
                _ if is_word_character(next) || ":.$/~#-".contains(next) => {
                    name.push(next);
                    next.len_utf8()
                }
                _ => {
                    last_word = Some(std::mem::take(&mut name)).filter(|name| !name.is_empty()).unwrap_or(last_word);
                    next.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        let name = if name.is_empty() { last_word } else { name };
        // An operator may hold any of the separators.
        let operator =
            name.match_indices("operator").map(|found| found.0).find(|&start| OPERATOR.is_match(&name[start..]));
        let (path, operator) = name.split_at(operator.unwrap_or(name.len()));
        let parts = path.split([':', '.', '$', '/', '#']).chain([operator]).filter(|part| !part.is_empty());
        let mut parts: Vec<String> = parts.map(str::to_owned).collect();
        while parts.len() > 1 && parts.pop_if(|last| GENERATED.is_match(last)).is_some() {}
        let own = parts.last()?;
        let is_name = !operator.is_empty() || is_identifier(own.trim_start_matches('~'));
        is_name.then(|| Self { parts, parameters, is_const: rest.trim_start().starts_with("const") })
    }

    pub(super) fn own(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    /// The name of the scope that it is in.
    pub(super) fn owner(&self) -> Option<&str> {
        self.parts.iter().nth_back(1).map(String::as_str)
    }

    /// How well a declaration's parameters fit the printed ones. Aliases are spelt out in those, so this is by likeness.
    pub(super) fn fit(&self, declared: &Self) -> usize {
        let lists = self.parameters.as_ref().zip(declared.parameters.as_ref());
        let Some((printed, own)) = lists.filter(|(printed, own)| printed.len() == own.len()) else { return 0 };
        let likeness = |(printed, own): (&String, &String)| {
            let own = own.split('=').next().unwrap_or(own);
            let marks = |text: &str| text.matches(['*', '&']).collect::<String>();
            let names = |text| BTreeSet::<&str>::from_iter(words::identifiers(text).map(|word| &text[word]));
            let head = printed.split('<').next().unwrap_or(printed);
            let type_name = words::identifiers(head)
                .map(|word| &head[word])
                .filter(|word| !word.starts_with("__") && *word != "const")
                .last();
            let (printed_names, own_names) = (names(printed), names(own));
            4 * usize::from(type_name.is_some_and(|name| own_names.contains(name)))
                + 2 * usize::from(marks(printed) == marks(own))
                + printed_names.intersection(&own_names).count()
        };
        1 + usize::from(self.is_const == declared.is_const) + 2 * printed.iter().zip(own).map(likeness).sum::<usize>()
    }
}

/// The start of `text`, from its opening bracket to the one that closes it, or else to its end.
fn bracketed(text: &str) -> &str {
    let (open, mut depth) = (text.as_bytes()[0], 0);
    let close = if open == b'(' { b')' } else { open + 2 };
    let closes = |byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    text.bytes().position(closes).map_or(text, |end| &text[..=end])
}

fn split_list(list: &str) -> Vec<String> {
    let (inner, mut depth) = (list[1..].strip_suffix(')').unwrap_or(&list[1..]), 0);
    let is_separator = |character| {
        depth += i32::from("(<[{".contains(character)) - i32::from(")>]}".contains(character));
        character == ',' && depth == 0
    };
    inner.split(is_separator).map(str::trim).filter(|item| !matches!(*item, "" | "void")).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::super::demangle::demangled;
    use super::*;

    #[test]
    fn a_name_is_read_as_each_tool_prints_it() {
        for (printed, expected) in [
            ("_ZN3zoo4Cage4lockEPS0_b", "zoo Cage lock/2"),
            ("__ZNK3zoo4CageeqERKS0_", "zoo Cage operator==/1"),
            ("?lock@Cage@zoo@@QEAAXH@Z", "zoo Cage lock/1"),
            ("_ZN3zoo4cage4lock17h0123456789abcdefE", "zoo cage lock"),
            ("_RNvNtCs1234_3zoo4cage4lock", "zoo cage lock"),
            ("(anonymous namespace)::Keeper::feed(zoo::Cage*)", "Keeper feed/1"),
            ("std::pair<int, int> zoo::Map<int, 4u>::at<char>(Key<a, b>, int) const [clone .cold]", "zoo Map at/2"),
            ("zoo::name[abi:cxx11]()", "zoo name/0"),
            ("zoo::run(int)::$_0::operator()() const", "zoo run/1"),
            ("zoo::Cage::operator()(int)", "zoo Cage operator()/1"),
            ("zoo::operator<<(Out&, Cage)", "zoo operator<</2"),
            ("zoo::Cage::~Cage()", "zoo Cage ~Cage/0"),
            ("undefined reference to `zoo::open(void)'", "zoo open/0"),
            ("<zoo::Cage<T> as core::fmt::Debug>::fmt::{{closure}}", "zoo Cage fmt"),
            ("example.org/big-zoo/cage.(*Door).Lock.func1", "example org big-zoo cage Door Lock"),
            ("org.zoo.Cage$Door.lambda$lock$0", "org zoo Cage Door lock"),
            ("async Cage.lock [as close]", "Cage lock"),
        ] {
            let name = PrintedName::parse(demangled(printed).as_deref().unwrap_or(printed)).expect(printed);
            let arity = name.parameters.map(|list| format!("/{}", list.len())).unwrap_or_default();
            assert_eq!(name.parts.join(" ") + &arity, expected, "{printed}");
        }
        assert_eq!(["<module>", "??", "0x12"].map(PrintedName::parse), [None, None, None]);
    }
}
