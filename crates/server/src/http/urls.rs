//! Builds every address that the site gives out, so that none forgets the base path or an escape.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

use super::{Preview, markup};

/// Parameters that choose what is being read. Links carry them along.
const CARRIED: [&str; 2] = ["at", "rev"];

/// A longer file is shown in parts of this many lines.
pub(crate) const PART_LINES: u32 = 200_000;

const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const PATH: &AsciiSet = &COMPONENT.remove(b'/').remove(b'+').remove(b'@').remove(b',');
const VALUE: &AsciiSet = &COMPONENT.remove(b'/').remove(b':').remove(b'@').remove(b'*');

pub(crate) fn encode_component(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, COMPONENT)
}

#[derive(Clone, Debug)]
pub(crate) struct Urls {
    base_path: Arc<str>,
    carried: Vec<(&'static str, String)>,
}

impl Urls {
    pub(crate) fn new(base_path: Arc<str>) -> Self {
        Self { base_path, carried: Vec::new() }
    }

    /// Links that stay in this state, if there is one, and in this revision.
    pub(crate) fn within(self, state: Option<&str>, revision: &str) -> Self {
        let values = CARRIED.into_iter().zip([state.unwrap_or_default(), revision]).filter(|pair| !pair.1.is_empty());
        Self { carried: values.map(|(name, value)| (name, value.to_owned())).collect(), ..self }
    }

    /// The start of a sign-in that ends at `next`, an address with its base path.
    pub(crate) fn sign_in(&self, next: Option<&str>) -> Url {
        Self::new(self.base_path.clone()).route("/auth/sign-in").params(next.map(|next| ("next", next)))
    }

    pub(crate) fn base_path(&self) -> &str {
        &self.base_path
    }

    /// The parameters that every link carries, and that forms repeat as hidden fields.
    pub(crate) fn carried(&self) -> &[(&'static str, String)] {
        &self.carried
    }

    /// A route that takes no path, such as `/search`.
    pub(crate) fn route(&self, route: &str) -> Url {
        self.to(route, "")
    }

    /// A route and the path that it is about, such as `/history` and `/project/file`.
    pub(crate) fn to(&self, route: &str, path: &str) -> Url {
        self.starting(format!("{}{route}{}", self.base_path, utf8_percent_encode(path, PATH)))
    }

    pub(crate) fn xref(&self, path: &str) -> Url {
        self.to("/xref", path)
    }

    /// A pin's short link, or with a `part` such as `/changes` a page below it. It names no state and no revision.
    pub(crate) fn pin(&self, id: &str, part: &str) -> Url {
        Self::new(self.base_path.clone()).route(&format!("/p/{id}{part}"))
    }

    /// A path beside the current page, or with an empty one the page itself.
    pub(crate) fn relative(&self, path: &str) -> Url {
        self.starting(utf8_percent_encode(path, PATH).to_string())
    }

    fn starting(&self, path: String) -> Url {
        Url { path, query: String::new(), fragment: String::new() }
            .params(self.carried.iter().map(|(name, value)| (*name, value)))
    }
}

/// An address. It holds no quote, space or angle bracket.
#[derive(Clone, Debug)]
pub(crate) struct Url {
    path: String,
    query: String,
    fragment: String,
}

impl Url {
    /// Adds a parameter. A carried one replaces the value that the address had.
    pub(crate) fn param(mut self, name: &str, value: impl Display) -> Self {
        if CARRIED.contains(&name) {
            self = self.without(name);
        }
        let separator = if self.query.is_empty() { "" } else { "&" };
        let value = value.to_string();
        let _ = write!(self.query, "{separator}{}={}", encode_component(name), utf8_percent_encode(&value, VALUE));
        self
    }

    pub(crate) fn params<'a>(self, pairs: impl IntoIterator<Item = (&'a str, impl Display)>) -> Self {
        pairs.into_iter().fold(self, |url, (name, value)| url.param(name, value))
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        let is_other = |pair: &&str| pair.split('=').next() != Some(name);
        self.query = self.query.split('&').filter(is_other).collect::<Vec<_>>().join("&");
        self
    }

    pub(crate) fn fragment(mut self, fragment: impl Display) -> Self {
        self.fragment = encode_component(&fragment.to_string()).to_string();
        self
    }

    /// Asks for the numbered lines of a file that is previewed by default.
    pub(crate) fn source(self) -> Self {
        if Preview::of(&self.path).is_some_and(Preview::has_source) {
            self.without("source").param("source", true)
        } else {
            self
        }
    }

    /// Leads to a line of the source page that this address names.
    pub(crate) fn line(self, line: u32) -> Self {
        self.source().params((line > PART_LINES).then(|| ("part", line.div_ceil(PART_LINES)))).fragment(line)
    }

    /// The address as the value of an HTML attribute.
    pub(crate) fn html(&self) -> String {
        let mut html = String::new();
        markup::escape(&mut html, &self.to_string());
        html
    }
}

impl Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.path)?;
        for (sign, part) in [('?', &self.query), ('#', &self.fragment)] {
            if !part.is_empty() {
                write!(formatter, "{sign}{part}")?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) label: String,
    pub(crate) url: String,
    /// Whether it leads to what is already shown.
    pub(crate) is_current: bool,
}

impl Link {
    pub(crate) fn new(label: impl Into<String>, url: impl Display) -> Self {
        Self { label: label.into(), url: url.to_string(), is_current: false }
    }

    pub(crate) fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_and_the_view_is_carried() {
        let urls = Urls::new("/code".into()).within(Some("abc"), "");
        let url = urls.xref("/F#/a b%20?.c++").param("full", "a+b & \"c\"").fragment("operator<");
        assert_eq!(url.to_string(), "/code/xref/F%23/a%20b%2520%3F.c++?at=abc&full=a%2Bb%20%26%20%22c%22#operator%3C");
        assert_eq!(urls.relative("ns::f.c").param("at", "def").to_string(), "ns%3A%3Af.c?at=def");
    }
}
