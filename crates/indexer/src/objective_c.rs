//! Finds Objective-C's methods. Ctags loses one whose brace is on the next line, and names others by a wrong keyword.

use refscope_syntax::words::is_word_character;
use refscope_syntax::{Kind, Tag};

/// Puts a tag on the first keyword of each method, in place of whatever Ctags found on its line.
pub(crate) fn replace_methods(tags: &mut Vec<Tag>, text: &str) {
    let (mut methods, mut class) = (Vec::new(), None);
    for (line, number) in text.lines().zip(1..) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("@interface" | "@implementation" | "@protocol", rest) => class = first_word(rest),
            ("@end", _) => class = None,
            _ => methods.extend(first_keyword(line).filter(|_| class.is_some()).map(|name| Tag {
                name: name.to_owned(),
                line: number,
                last_line: None,
                kind: Kind::Function,
                container: class.map(str::to_owned),
            })),
        }
    }
    tags.retain(|tag| methods.binary_search_by_key(&tag.line, |method| method.line).is_err());
    tags.extend(methods);
    tags.sort_by_key(|tag| tag.line);
}

fn first_word(text: &str) -> Option<&str> {
    text.trim_start().split(|character| !is_word_character(character)).next().filter(|word| !word.is_empty())
}

/// The name in `- (Type)name:…`.
fn first_keyword(line: &str) -> Option<&str> {
    let result = line.strip_prefix(['-', '+'])?.trim_start().strip_prefix('(')?;
    let mut depth = 1;
    let close = result.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    })?;
    first_word(&result[close + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_is_named_by_its_first_keyword_wherever_its_brace_is() {
        let text =
            "@implementation Pen\n- (void)lift\n{\n}\n+ (void (^)(int))draw:(int)x with:(id)ink {\n}\n@end\n- (a)b;\n";
        let wrong = Tag { name: "with".into(), line: 5, last_line: None, kind: Kind::Function, container: None };
        let mut tags = vec![wrong];
        replace_methods(&mut tags, text);
        let found = Vec::from_iter(tags.iter().map(|tag| (&*tag.name, tag.line, tag.container.as_deref())));
        assert_eq!(found, [("lift", 2, Some("Pen")), ("draw", 5, Some("Pen"))]);
    }
}
