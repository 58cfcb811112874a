//! Rewrites valid source that a grammar is known to fail on. Each keeps the length, so offsets hold.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// Puts `with` at the start of the first group of each match.
fn overwrite(text: &mut [u8], pattern: &Regex, with: &[u8]) {
    let start = |found: Captures| found.get(1).map(|group| group.start());
    for start in pattern.captures_iter(text).filter_map(start).collect::<Vec<_>>() {
        text[start..start + with.len()].copy_from_slice(with);
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The grammar allows `#if` only around whole members and statements. As comments, all arms are read in turn.
pub(crate) fn csharp(text: &mut [u8]) {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m-u)^[ \t]*(#(?:if|el|endif))"));
    overwrite(text, &DIRECTIVE, b"//");
}

/// A notebook's cell may hold IPython's `%magic` and `!command` lines.
pub(crate) fn python(text: &mut [u8]) {
    static MAGIC: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m-u)^([%!])%?[a-z]"));
    overwrite(text, &MAGIC, b"#");
}

/// The grammar wants a primary constructor on the line of its class.
pub(crate) fn kotlin(text: &mut [u8]) {
    static BREAK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?-u)\bclass [^\n{(/]*(\n)[ \t]*(?:[@\w]+ )*constructor\b"));
    overwrite(text, &BREAK, b" ");
    // The grammar wants a member to end before the brace that closes its class.
    static ONE_LINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m-u)\b(?:class|object|interface) [^\n{]*\{[^\n]*\S( )\}[ \t]*\r?$"));
    overwrite(text, &ONE_LINE, b";");
}

/// The grammar takes the `<` of a generic call signature to continue the type on the line before.
pub(crate) fn typescript(text: &mut [u8]) {
    static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?-u)[\w>\]](?:\s*\n[ \t]*(?://|/?\*)[^\n]*)*\s*\n[ \t]*([ \t])<(?:\n|\w+(?: extends |, | = |>\())")
    });
    overwrite(text, &SIGNATURE, b";");
}

/// The grammar ends a command at the `;` in `${list:+$list;}`.
pub(crate) fn shell(text: &mut [u8]) {
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\$\{\w+:?[-+=](?:\$\{\w+\}|[^\n{};])*(;)"));
    overwrite(text, &SEPARATOR, b",");
}
