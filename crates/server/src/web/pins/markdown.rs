//! A pinned page as Markdown, for a review or a chat. Its links name the pinned state, and last as long as the pin.

use std::fmt::Write;

use refscope_browse::{OpenPin, PinnedList, Topic, format, rows};
use refscope_search::{LineKind, LineOptions};
use refscope_syntax::{Language, clip};

use crate::http::{HttpRequest, Result};

const MOST_LINES: usize = 10_000;
const LONGEST_ROW_BYTES: usize = 200;

pub(super) fn of(request: &HttpRequest, opened: &OpenPin) -> Result<String> {
    let (question, link) = (&opened.question, request.absolute(request.urls.pin(&opened.pin.id, "")));
    let state = plain(&opened.describe_moment());
    let title = if opened.pin.title.is_empty() { String::new() } else { format!("**{}**: ", plain(&opened.pin.title)) };
    if let Some(list) = &opened.list {
        let head = format!("{title}[{}]({link}): {} of {state}\n", span(&list.title), rows::summary(&list.files));
        return Ok(head + &items(request, list)?);
    }
    let mut out = format!("{title}[{}]({link}) in {state}\n", span(&super::own::describe(question).1));
    if let Topic::Path { path, lines: Some(range), .. } = &question.topic {
        let text = match &opened.text {
            Some(bytes) => opened.visit.committed_text(path, bytes),
            None => opened.visit.file(path)?.text()?,
        };
        let (lines, count) =
            (text.as_str().lines().skip((*range.start() as usize).saturating_sub(1)), range.clone().count());
        let code: String = lines.take(count.min(MOST_LINES)).flat_map(|line| [line, "\n"]).collect();
        let (fence, language) = (ticks(&code, 3), Language::detect(path, &text).name().to_lowercase());
        let _ = write!(out, "\n{fence}{}\n{code}{fence}\n{}", language.replace(' ', "-"), remainder(count));
    }
    Ok(out)
}

fn items(request: &HttpRequest, list: &PinnedList) -> Result<String> {
    let files = rows::window(&list.files, 0, MOST_LINES);
    let (mut out, mut group) = (String::new(), None);
    for (file, hit) in files.iter().zip(request.visit.pinned_hits(&files, &LineOptions::default())?) {
        if group.replace(&file.group) != Some(&file.group) {
            out += &if file.group.is_empty() { "\n".to_owned() } else { format!("\n**{}**\n\n", plain(&file.group)) };
        }
        let url = request.urls.xref(&hit.path);
        if hit.lines.is_empty() {
            let _ = writeln!(out, "- [{}]({})", span(&hit.path), request.absolute(url.clone()));
        }
        for line in hit.lines.iter().filter(|line| line.kind != LineKind::Context) {
            let (place, link) =
                (format!("{}:{}", hit.path, line.number), request.absolute(url.clone().line(line.number)));
            let scope = line.scope.as_ref().map(|scope| format!(" in {}", span(&format!("{}()", scope.name))));
            let text = span(&clip(line.text.trim(), 0..0, LONGEST_ROW_BYTES).to_string());
            let _ = writeln!(out, "- [{}]({link}){}: {text}", span(&place), scope.unwrap_or_default());
        }
    }
    Ok(out + &remainder(list.files.iter().map(rows::count_of).sum()))
}

fn remainder(count: usize) -> String {
    match count.saturating_sub(MOST_LINES) {
        0 => String::new(),
        rest => format!("\nThe link has {}.\n", format::count(rest, "further line")),
    }
}

/// More backticks than `text` has in a row, and at least `least`.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A code span, in which nothing is markup, a mention or an emoji.
fn span(text: &str) -> String {
    let (text, ticks) = (text.replace(['\n', '\r'], " "), ticks(text, 1));
    let padding = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn plain(text: &str) -> String {
    let escaped = |character: char| "\\`*_[]<>&~".contains(character).then_some('\\').into_iter().chain([character]);
    text.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn text_stays_text() {
        for text in ["a * b * c", "`quoted`", "x ``` y", "](http://example.org)", "<b>@all</b>", "a_b_ &amp; \\"] {
            let (as_code, as_words) = (format!("[{}](u)", span(text)), plain(text));
            assert_eq!(Parser::new(&as_code).nth(2), Some(Event::Code(text.into())));
            let word = |event| if let Event::Text(text) = event { text.to_string() } else { String::new() };
            assert_eq!(Parser::new(&as_words).map(word).collect::<String>(), text);
        }
    }
}
