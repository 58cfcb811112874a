//! Matching lines and result rows, in the markup that OpenGrok's scrapers read.

use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;
use refscope_search::{FileHit, Line, LineKind};

use super::text::{code, coloured, escape, push_number};
use crate::Reader;
use crate::pages::shortcuts;
use crate::urls::{PART_LINES, Url};

/// A result list shows this many bytes of a line.
const RESULT_LINE_BYTES: usize = 200;

/// Appends lines of the file at `path`, each cut to about `longest` bytes around its first match.
pub(crate) fn matching_lines(out: &mut String, reader: &Reader, path: &str, lines: &[Line], longest: usize) {
    let file = reader.urls.xref(path).source();
    let (plain, has_context) = (file.html(), lines.iter().any(|line| line.kind == LineKind::Context));
    let href = |out: &mut String, number: u32| match number {
        ..=PART_LINES => {
            out.extend([plain.as_str(), "#"]);
            push_number(out, number);
        }
        _ => out.push_str(&file.clone().line(number).html()),
    };
    let mut previous = None;
    for line in lines {
        if has_context && previous.replace(line.number).is_some_and(|previous| previous + 1 < line.number) {
            out.push_str(r#"<span class="gap"></span>"#);
        }
        out.push_str(if line.kind == LineKind::Context {
            r#"<a class="ctx" href=""#
        } else {
            r#"<a class="s" href=""#
        });
        href(out, line.number);
        out.push_str(r#""><span class="l">"#);
        push_number(out, line.number);
        out.push_str("</span> ");
        write_text(out, line, longest);
        out.push_str("</a>");
        if let Some(scope) = line.scope.as_ref().filter(|_| line.kind != LineKind::Context) {
            out.push_str(r#"  <a class="scope" href=""#);
            href(out, scope.first_line);
            out.push_str("\">in ");
            code(out, &scope.name);
            out.push_str("()</a>");
        }
        if let Some(tag) = line.tag.as_deref().or((line.kind == LineKind::Split).then_some("split string")) {
            out.push_str("  <i>");
            code(out, tag);
            out.push_str("</i>");
        }
        out.push_str("<br/>");
    }
}

fn write_text(out: &mut String, line: &Line, longest: usize) {
    let shown = window(&line.text, line.matches.first(), longest);
    if !line.text[..shown.start].trim_start().is_empty() {
        out.push('…');
    }
    let mut at = shown.start;
    for found in line.matches.iter().take_while(|found| found.start < shown.end) {
        let found = found.start.max(at)..found.end.min(shown.end);
        if !found.is_empty() {
            coloured(out, &line.text, at..found.start, &line.marks);
            out.push_str("<b>");
            code(out, &line.text[found.clone()]);
            out.push_str("</b>");
            at = found.end;
        }
    }
    coloured(out, &line.text, at..shown.end, &line.marks);
    if shown.end < line.text.len() {
        out.push('…');
    }
}

/// The part of a line to show. Indentation goes first, then the tail, then the head.
fn window(text: &str, first_match: Option<&Range<usize>>, longest: usize) -> Range<usize> {
    if text.len() <= longest {
        return 0..text.len();
    }
    let mut start = text.len() - text.trim_start().len();
    if let Some(found) = first_match.filter(|found| found.start < start || found.end > start + longest) {
        start = text.floor_char_boundary(found.start.saturating_sub(longest / 4).min(text.len() - longest));
    }
    start..text.ceil_char_boundary(start + longest)
}

/// A table of files, grouped by directory in order of first appearance. `all_lines` gives the address of the
/// rest of a file's lines.
pub(crate) fn result_table(
    reader: &Reader,
    hits: &[FileHit],
    commits: &crate::history::MatchingCommits,
    all_lines: impl Fn(&str) -> Url,
) -> String {
    let mut directories: IndexMap<&str, Vec<&FileHit>> = IndexMap::new();
    for hit in hits {
        directories.entry(crate::tree::parent(&hit.path)).or_default().push(hit);
    }
    let mut out = String::with_capacity(hits.iter().map(|hit| 600 + 400 * hit.lines.len()).sum());
    out.push_str(r#"<table class="results"><tbody class="search-result">"#);
    for (directory, hits) in directories {
        let _ =
            write!(out, "\n<tr class=\"dir\"><td colspan=\"3\"><a href=\"{}\">", reader.urls.xref(directory).html());
        code(&mut out, directory);
        out.push_str("</a></td></tr>");
        for hit in hits {
            out.push_str("\n<tr class=\"file\" data-path=\"");
            escape(&mut out, &hit.path);
            let (links, url) = (shortcuts(reader, &hit.path), reader.urls.xref(&hit.path).html());
            let _ = write!(out, r#""><td class="q">{links}</td><td class="f"><a href="{url}">"#);
            code(&mut out, &hit.path[directory.len()..]);
            out.push_str(r#"</a></td><td><tt class="con">"#);
            matching_lines(&mut out, reader, &hit.path, &hit.lines, RESULT_LINE_BYTES);
            if hit.has_more {
                let _ = write!(out, r#"<a class="all" href="{}">[all …]</a>"#, all_lines(&hit.path).html());
            }
            out.extend(commits.lines(hit.slot));
            out.push_str("</tt></td></tr>");
        }
    }
    out + "\n</tbody></table>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_first_match() {
        let shown = |text: &'static str| {
            let start = text.find('X').unwrap();
            &text[window(text, Some(&(start..start + 1)), 8)]
        };
        assert_eq!(shown("  aX"), "  aX");
        assert_eq!(shown("      abcXdefghi"), "abcXdefg");
        assert_eq!(shown("abcdefghijXklmnopqrs"), "ijXklmno");
        assert_eq!(shown("abcdefghijklmnX"), "hijklmnX");
        assert_eq!(shown("ööööööööaXöööööö"), "öaXöö");
    }
}
