//! The checks that tests are written in.
//!
//! A mark follows a name in a source:
//! - `name§1`, with any other number: a local. All names with one number mean the same one, and no others do.
//! - `name§0`: a reference, but to no local.
//! - `name§-`: no reference at all.
//! - `name§(tag)`: a definition with that tag.
//! - `name§[function]`: it lies in that function, or in none if the brackets are empty.
//! - `name§{term}`: how it is used, or the type of the local that it declares.

use std::collections::BTreeMap;

use crate::render::Analysed;

#[track_caller]
pub(crate) fn check(path: &str, marked: &str) -> Analysed {
    let (source, marks) = strip(marked);
    let analysed = Analysed::new(path, source.as_bytes());
    assert_eq!(analysed.facts.shortfall, None);
    let (mut locals, mut numbers) = (BTreeMap::new(), BTreeMap::new());
    for (end, mark) in marks {
        let place = format!("§{mark} after `{}`", source[..end].rsplit('\n').next().unwrap_or_default().trim_start());
        let found = analysed.names.iter().position(|name| name.end == end);
        assert_eq!(found.is_none(), mark == "-", "{place}: is it a reference?");
        let Some(found) = found else { continue };
        let name = &analysed.names[found];
        let inside = || &mark[1..mark.len() - 1];
        match mark.as_bytes()[0] {
            b'(' => assert_eq!(name.tag.as_deref().unwrap_or_default(), inside(), "{place}"),
            b'[' => assert_eq!(name.scope.as_deref().unwrap_or_default(), inside(), "{place}"),
            b'{' => assert_eq!(analysed.usage(found).unwrap_or_default(), inside(), "{place}"),
            b'0' => assert_eq!(name.local, None, "{place}"),
            _ => {
                let local = name.local.unwrap_or_else(|| panic!("{place} is no local"));
                assert_eq!(*locals.entry(mark).or_insert(local), local, "{place} means another local");
                assert_eq!(*numbers.entry(local).or_insert(mark), mark, "{place} means another local");
            }
        }
    }
    analysed
}

/// Checks the marks, and that the symbols are just these lines.
#[track_caller]
pub(crate) fn check_outline(path: &str, marked: &str, expected: &str) -> Analysed {
    let analysed = check(path, marked);
    let expected: Vec<&str> = expected.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let found = analysed.outline();
    assert!(found == expected, "the outline is\n{}\n", found.join("\n"));
    analysed
}

pub(crate) fn includes(analysed: &Analysed) -> Vec<&str> {
    analysed.facts.includes.iter().map(|include| include.path.as_str()).collect()
}

/// The source without its marks, and each mark with its offset there.
pub(crate) fn strip(marked: &str) -> (String, Vec<(usize, &str)>) {
    let mut pieces = marked.split('§');
    let (mut source, mut marks) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let closing = |bracket| piece.find(bracket).expect("a mark is closed") + 1;
        let length = match piece.as_bytes()[0] {
            b'(' => closing(')'),
            b'[' => closing(']'),
            b'{' => closing('}'),
            b'-' => 1,
            _ => piece.bytes().take_while(u8::is_ascii_digit).count(),
        };
        marks.push((source.len(), &piece[..length]));
        source.push_str(&piece[length..]);
    }
    (source, marks)
}
