//! Numbers, sizes, dates and long lines as pages show them.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use jiff::Timestamp;

/// `1,234`.
pub(crate) fn number(value: impl Display) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 file`, `1,234 files`.
pub(crate) fn count(value: impl Display, noun: &str) -> String {
    let value = number(value);
    format!("{value} {noun}{}", if value == "1" { "" } else { "s" })
}

/// `812 B`, `4.2 KiB`.
pub(crate) fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

/// `05-Mar-2026`, in UTC: the form that OpenGrok's scrapers parse.
pub(crate) fn date(unix_seconds: i64) -> String {
    Timestamp::from_second(unix_seconds).unwrap_or_default().strftime("%d-%b-%Y").to_string()
}

/// `40 seconds`, `3 minutes`.
pub(crate) fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..90 => count(seconds.max(1), "second"),
        seconds => count((seconds + 30) / 60, "minute"),
    }
}

/// About `most` bytes of a line, from a little before `focus`.
pub(crate) fn clipped(line: &str, focus: usize, most: usize) -> Cow<'_, str> {
    if line.len() <= most {
        return line.into();
    }
    let start = line.floor_char_boundary(focus.saturating_sub(most / 3).min(line.len() - most));
    let end = line.ceil_char_boundary(start + most);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms() {
        assert_eq!([0, 999, 1000, 123_456, 1_234_567].map(number), ["0", "999", "1,000", "123,456", "1,234,567"]);
        assert_eq!([count(1, "file"), count(2, "file")], ["1 file", "2 files"]);
        assert_eq!([size(812), size(4300)], ["812 B", "4.2 KiB"]);
        assert_eq!(date(1_772_668_800), "05-Mar-2026");
    }

    #[test]
    fn a_long_line_is_cut_around_its_match_between_characters() {
        assert_eq!(clipped("short", 0, 9), "short");
        assert_eq!(clipped("ééééééhitéééééé", 12, 9), "…ééhité…");
        assert_eq!(clipped("0123456789hit", 10, 6), "…789hit");
    }
}
