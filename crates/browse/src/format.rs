//! Numbers, sizes and dates as messages and pages show them.

use std::fmt::Display;
use std::time::Duration;

use jiff::Timestamp;

/// `1,234`.
pub fn number(value: impl Display) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 file`, `1,234 files`.
pub fn count(value: impl Display, noun: &str) -> String {
    let value = number(value);
    format!("{value} {noun}{}", if value == "1" { "" } else { "s" })
}

/// `812 B`, `4.2 KiB`.
pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

/// `05-Mar-2026`, in UTC: the form that OpenGrok's scrapers parse.
pub fn date(unix_seconds: i64) -> String {
    time(unix_seconds, "%d-%b-%Y")
}

/// A time in UTC, by a `strftime` pattern.
pub fn time(unix_seconds: i64, pattern: &str) -> String {
    Timestamp::from_second(unix_seconds).unwrap_or_default().strftime(pattern).to_string()
}

/// `Name <address>`, as OpenGrok's clients expect an author.
pub fn person(person: &refscope_vcs::Person) -> String {
    person.to_string()
}

/// `40 seconds`, `3 minutes`, `2 days`.
pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..90 => count(seconds.max(1), "second"),
        seconds @ 90..5400 => count((seconds + 30) / 60, "minute"),
        seconds @ 5400..172_800 => count((seconds + 1800) / 3600, "hour"),
        seconds => count(seconds / 86_400, "day"),
    }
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
}
