//! How long an answer says that the host must be left alone.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ureq::http::HeaderMap;

/// GitHub's advice for a limit that names no time. It doubles with each refusal in a row.
const UNSTATED_PAUSE: Duration = Duration::from_secs(60);
/// The hosts count by the hour at most.
const LONGEST_PAUSE: Duration = Duration::from_secs(3660);

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// `refusals` counts the answers before this one that were about a limit. A good answer that used the last of the
/// allowance asks for a pause too.
pub(crate) fn pause(status: u16, headers: &HeaderMap, message: &str, refusals: u32) -> Option<Duration> {
    let date = |text| httpdate::parse_http_date(text).ok();
    // The host's clock sets its times, and may differ from ours.
    let now = header(headers, "date").and_then(date).unwrap_or_else(SystemTime::now);
    let until = |time: SystemTime| time.duration_since(now).unwrap_or_default() + Duration::from_secs(1);
    let retry_after = header(headers, "retry-after")
        .filter(|_| status >= 400)
        .and_then(|text| text.parse().ok().map(Duration::from_secs).or_else(|| date(text).map(until)));
    // GitHub's prefix, and GitLab's.
    let reset = ["x-ratelimit", "ratelimit"].into_iter().find_map(|prefix| {
        header(headers, &format!("{prefix}-remaining")).filter(|left| *left == "0")?;
        let seconds = header(headers, &format!("{prefix}-reset"))?.parse().ok()?;
        UNIX_EPOCH.checked_add(Duration::from_secs(seconds)).map(until)
    });
    let is_limit = status == 429 || status == 403 && message.to_ascii_lowercase().contains("rate limit");
    let unstated = is_limit.then(|| UNSTATED_PAUSE.saturating_mul(2u32.saturating_pow(refusals)));
    retry_after.max(reset).or(unstated).map(|pause| pause.min(LONGEST_PAUSE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_naming_a_pause_is_obeyed() {
        let now = ("date", "Thu, 01 Jan 1970 00:16:40 GMT");
        let used_up = [now, ("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1300")];
        for (status, headers, message, refusals, seconds) in [
            (403, &used_up[..], "", 0, Some(301)),
            (200, &used_up, "", 0, Some(301)),
            (200, &[now, ("x-ratelimit-remaining", "1"), ("x-ratelimit-reset", "1300")], "", 0, None),
            (429, &[now, ("ratelimit-remaining", "0"), ("ratelimit-reset", "1030")], "", 0, Some(31)),
            (429, &[("retry-after", "30")], "", 4, Some(30)),
            (503, &[now, ("retry-after", "Thu, 01 Jan 1970 00:17:00 GMT")], "", 0, Some(21)),
            (403, &[], "You have exceeded a secondary rate limit.", 0, Some(60)),
            (429, &[], "", 2, Some(240)),
            (429, &[("retry-after", "18446744073709551615")], "", 0, Some(3660)),
            (403, &[], "Must have push access", 0, None),
        ] {
            let map = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            assert_eq!(pause(status, &map, message, refusals), seconds.map(Duration::from_secs), "{headers:?}");
        }
    }
}
