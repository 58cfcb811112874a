//! Which commits of a log a reader asks for, as they typed it.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use refscope_vcs::LogFilter;

use crate::{Error, Result};

const LONGEST_TEXT_BYTES: usize = 1000;

/// Narrows a log. What is empty keeps every commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogNarrowing {
    /// The lines of a file, counted from 1 in the version that the log starts from.
    pub lines: Option<RangeInclusive<u32>>,
    /// Text that a commit added or removed, in this case.
    pub changed: String,
    /// Part of the author's name or address, in any case.
    pub author: String,
    /// A date, or a time ago.
    pub since: String,
}

impl LogNarrowing {
    /// Whether it keeps every commit.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn filter(&self) -> Result<LogFilter> {
        let checked = |name, text: &str| {
            if text.len() > LONGEST_TEXT_BYTES || text.contains(|c: char| c.is_control() && c != '\t') {
                return Err(Error::invalid(format!("`{name}` is one line of at most {LONGEST_TEXT_BYTES} bytes.")));
            }
            Ok((!text.is_empty()).then(|| text.to_owned()))
        };
        let unreadable = |text| {
            Error::invalid(format!("`since` is a date such as 2024-03-05, 2024-03 or `6 months ago`, not `{text}`."))
        };
        let mut filter = LogFilter::default();
        (filter.changed, filter.author) = (checked("changed", &self.changed)?, checked("author", &self.author)?);
        if let Some(text) = checked("since", &self.since)? {
            filter.since = Some(moment(&text, Timestamp::now()).ok_or_else(|| unreadable(&text))?.as_second());
        }
        Ok(filter)
    }
}

/// A date without a zone is in UTC, as on the pages.
fn moment(text: &str, now: Timestamp) -> Option<Timestamp> {
    if let Ok(exact) = text.parse() {
        return Some(exact);
    } else if let Ok(span) = text.to_lowercase().parse::<Span>() {
        return Some(now.to_zoned_datetime(TimeZone::UTC).checked_sub(span.abs()).ok()?.timestamp());
    }
    let dashed = text.replace(['/', '.'], "-");
    let date = |pattern, text: &str| Date::strptime(pattern, text).ok().filter(|date| date.year() >= 1000);
    let day = ["", "-01", "-01-01"].iter().find_map(|rest| date("%Y-%m-%d", &format!("{dashed}{rest}")));
    let start = day.or_else(|| date("%d-%b-%Y", text)).map(DateTime::from).or_else(|| text.parse().ok())?;
    TimeZone::UTC.to_timestamp(start).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_write_them() {
        let now = "2024-09-10T12:00:00Z".parse().unwrap();
        for (typed, meant) in [
            ("2024-03-05", "2024-03-05T00:00:00Z"),
            ("2024/3/5", "2024-03-05T00:00:00Z"),
            ("05-Mar-2024", "2024-03-05T00:00:00Z"),
            ("2024-03", "2024-03-01T00:00:00Z"),
            ("2024", "2024-01-01T00:00:00Z"),
            ("2024-03-05 10:30", "2024-03-05T10:30:00Z"),
            ("2024-03-05T10:30:00+02:00", "2024-03-05T08:30:00Z"),
            ("6 Months ago", "2024-03-10T12:00:00Z"),
            ("2 weeks", "2024-08-27T12:00:00Z"),
        ] {
            assert_eq!(moment(typed, now).map(|time| time.to_string()).as_deref(), Some(meant), "{typed}");
        }
        for typed in ["soon", "03/05/2024", "3/5/24", "2024-13-01", "5"] {
            assert_eq!(moment(typed, now), None, "{typed}");
        }
    }
}
