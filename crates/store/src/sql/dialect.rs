//! How each engine reads a statement.
//!
//! Where the two must differ, a statement says `{for SQLite|for PostgreSQL}`. PostgreSQL's schema defines the small
//! functions that only SQLite has, such as `ifnull` and `iif`, and the spellings below are put right on the way.

use std::borrow::Cow;

fn choose(text: &str, side: usize) -> Cow<'_, str> {
    let Some((before, rest)) = text.split_once('{') else { return text.into() };
    let (choices, after) = rest.split_once('}').unwrap_or((rest, ""));
    // `||` joins text, so a bar that parts two choices has no other beside it.
    let is_lone = |&(at, _): &(usize, &str)| !choices[..at].ends_with('|') && !choices[at + 1..].starts_with('|');
    let bar = choices.match_indices('|').find(is_lone).map_or(choices.len(), |(at, _)| at);
    let chosen = [&choices[..bar], choices.get(bar + 1..).unwrap_or_default()][side];
    format!("{before}{chosen}{}", choose(after, side)).into()
}

pub(crate) fn for_sqlite(text: &str) -> Cow<'_, str> {
    choose(text, 0)
}

/// Whether it is a query, or a change that returns rows.
pub(super) fn gives_rows(text: &str) -> bool {
    let text = text.trim_start();
    let is_change = ["INSERT", "UPDATE", "DELETE", "VACUUM"].iter().any(|verb| text.starts_with(verb));
    !(is_change || text.contains(" UPDATE ") && text.starts_with("WITH")) || text.contains("RETURNING")
}

#[cfg(feature = "cluster")]
pub(super) fn for_postgres(text: &str) -> String {
    let text = choose(text, 1);
    let (mut rest, mut translated, mut parameters) = (&*text, String::new(), 0);
    while let Some(first) = rest.chars().next() {
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let length = match first {
            '\'' => rest[1..].find('\'').map_or(rest.len(), |end| end + 2),
            _ if first == '?' || is_in_word(first) => {
                rest[1..].find(|own| !is_in_word(own)).map_or(rest.len(), |end| end + 1)
            }
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        match token {
            "user" => translated += "\"user\"",
            "json_each" => translated += "each_id",
            "json_array" => translated += "json_build_array",
            "json_group_array" => translated += "json_agg",
            // It only keeps SQLite from reordering a join.
            "CROSS" => {}
            _ if first == '?' => {
                // As in SQLite, one without a number comes after the highest so far.
                let number = token[1..].parse().unwrap_or(parameters + 1);
                parameters = number.max(parameters);
                translated += &format!("${number}");
            }
            _ => translated += token,
        }
    }
    translated
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATEMENT: &str =
        "SELECT user, 'user?' || {a || b|c} FROM t{ INDEXED BY i|} CROSS JOIN json_each(?2) ON ? = ?1";

    #[test]
    fn each_engine_reads_its_own_side() {
        assert_eq!(
            for_sqlite(STATEMENT),
            "SELECT user, 'user?' || a || b FROM t INDEXED BY i CROSS JOIN json_each(?2) ON ? = ?1"
        );
        #[cfg(feature = "cluster")]
        assert_eq!(for_postgres(STATEMENT), "SELECT \"user\", 'user?' || c FROM t  JOIN each_id($2) ON $3 = $1");
    }
}
