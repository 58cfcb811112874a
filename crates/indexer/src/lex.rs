//! Parts a Lex file into its own definitions and the C code that Ctags can read.

use refscope_syntax::words::is_identifier;
use refscope_syntax::{Kind, Tag};

/// The C code, line for line, and the tags of the named patterns and start conditions.
pub(crate) fn split(text: &str) -> (String, Vec<Tag>) {
    let (mut code, mut tags, mut section, mut closing) = (String::new(), Vec::new(), 0, None);
    for (line, number) in text.lines().zip(1..) {
        let tag =
            |name: &str, kind| Tag { name: name.to_owned(), line: number, last_line: None, kind, container: None };
        let mut words = line.split_whitespace();
        match (closing, words.next().unwrap_or_default()) {
            _ if section >= 2 => code.push_str(line),
            (Some("*/"), _) => closing = closing.filter(|_| !line.contains("*/")),
            (Some(end), _) if line.starts_with(end) => closing = None,
            (Some(_), _) if section == 0 => code.push_str(line),
            (Some(_), _) => {}
            _ if line.starts_with("%%") => section += 1,
            _ if line.starts_with("%{") => closing = Some("%}"),
            _ if section > 0 => {}
            _ if line.starts_with("%top") => closing = Some("}"),
            _ if line.starts_with("/*") => closing = Some("*/").filter(|end| !line.contains(end)),
            _ if line.starts_with([' ', '\t']) => code.push_str(line),
            (_, "%s" | "%x" | "%S" | "%X" | "%start" | "%Start") => {
                tags.extend(words.take_while(|word| is_identifier(word)).map(|name| tag(name, Kind::Enumerator)));
            }
            (_, name) => tags.extend(is_identifier(name).then(|| tag(name, Kind::Macro))),
        }
        code.push('\n');
    }
    (code, tags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_neither_code_nor_definitions() {
        let text =
            "/* A\nscanner */\n%{\nint depth;\n%}\nDIGIT [0-9]\n%x QUOTE NOTE\n%%\nend { f(); }\n%%\nint f() {}\n";
        let (code, tags) = split(text);
        assert_eq!(code, "\n\n\nint depth;\n\n\n\n\n\n\nint f() {}\n");
        assert_eq!(
            Vec::from_iter(tags.iter().map(|tag| (&*tag.name, tag.line))),
            [("DIGIT", 6), ("QUOTE", 7), ("NOTE", 7)]
        );
    }
}
