//! Rewords serde's messages for someone who is editing the file.

use super::File;

const UNKNOWN_KEY: &str = "unknown field `";

pub(super) fn explain(message: &str) -> String {
    if let Some((key, valid)) = message.strip_prefix(UNKNOWN_KEY).and_then(|rest| rest.rsplit_once("`, expected")) {
        return unknown_key(key, &valid.split('`').skip(1).step_by(2).collect::<Vec<_>>());
    }
    if let Some(key) = message.strip_prefix("missing field ") {
        return format!("this table needs the key {key}");
    }
    match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid type")) {
        Some((found, "a sequence")) if found.contains(": map") => {
            "this table can repeat, so it is written in double brackets, such as [[project]]".to_owned()
        }
        Some((_, "a sequence")) => r#"this must be a list, such as ["one", "two"]"#.to_owned(),
        Some((_, "a string" | "path string")) => "this must be text in quotes".to_owned(),
        Some((_, "a boolean")) => "this must be true or false, without quotes".to_owned(),
        Some((_, "u32")) => "this must be a whole number, without quotes".to_owned(),
        Some((_, wanted)) if wanted.starts_with("struct") => "this must be a table".to_owned(),
        _ if message.contains("escape") || message.contains("unicode value") => {
            format!(r"{message}; write a Windows path in single quotes, such as 'C:\src'")
        }
        _ => message.to_owned(),
    }
}

/// Names a character that came with text from a web page or a word processor, on the line of the offset `place`.
pub(super) fn look_alike(text: &str, place: usize) -> Option<String> {
    let start = text.get(..place)?.rfind('\n').map_or(0, |end| end + 1);
    let mut quote = None;
    for (character, column) in text[start..].lines().next()?.chars().zip(1..) {
        let (name, remedy) = match character {
            '"' | '\'' if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character));
                continue;
            }
            _ if quote.is_some() => continue,
            '#' => return None,
            '`' if column == 1 => ("the start of a Markdown fence", "delete the fence's lines"),
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a no-break space", "type an ordinary space"),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character", "delete it"),
            '“' | '”' | '„' | '‘' | '’' => ("a curly quote", "type a straight one"),
            _ if character.is_whitespace() && !character.is_ascii() => ("an unusual space", "type an ordinary one"),
            _ => continue,
        };
        return Some(format!("column {column} has {name} (U+{:04X}); {remedy}", u32::from(character)));
    }
    None
}

fn unknown_key(key: &str, valid: &[&str]) -> String {
    if is_top_level(key) {
        return format!("`{key}` does not belong to this table; move it above the first line in brackets");
    }
    let likeness = |name: &str| strsim::jaro_winkler(&key.to_lowercase(), name);
    let nearest = valid.iter().max_by(|left, right| likeness(left).total_cmp(&likeness(right)));
    format!(
        "unknown key `{key}`; the nearest valid one is `{}` (valid here: {})",
        nearest.unwrap_or(&""),
        valid.join(", ")
    )
}

fn is_top_level(key: &str) -> bool {
    let alone = toml::Table::from_iter([(key.to_owned(), toml::Value::Boolean(true))]);
    !alone.try_into::<File>().is_err_and(|error| error.message().starts_with(UNKNOWN_KEY))
}
