//! Overrides the detection of languages, by setting and by `.gitattributes`.

use std::str::FromStr;

use refscope_store::{Prepared, Preparer};
use refscope_syntax::{Attributes, Language};

use crate::plan::{Plan, Unread};
use crate::{Error, Notice};

/// `GLOB=LANGUAGE`: the files that match are read as that language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LanguageRule {
    pattern: String,
    language: Language,
}

impl FromStr for LanguageRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (pattern, name) = text.rsplit_once('=').ok_or("write a pattern and a language, such as '*.inc=PHP'")?;
        let language = Language::from_word(name.trim()).filter(|&language| language != Language::BINARY);
        let language = language.ok_or_else(|| format!("`{name}` is not a language that Refscope knows"))?;
        let pattern = pattern.trim().to_owned();
        Attributes::with_languages(&[(pattern.clone(), language)])?;
        Ok(Self { pattern, language })
    }
}

impl Plan {
    /// Must come before any file is considered.
    pub(crate) fn set_languages(&mut self, rules: &[LanguageRule]) {
        let rules: Vec<_> = rules.iter().map(|rule| (rule.pattern.clone(), rule.language)).collect();
        match Attributes::with_languages(&rules) {
            Ok(attributes) => self.attributes = attributes,
            Err(cause) => self.notices.push(Notice { path: String::new(), reason: cause }),
        }
    }

    /// Follows the `.gitattributes` at `path`. One that cannot be read is reported when its turn comes as a file.
    pub(crate) fn add_attributes(&mut self, path: &str, size: u64, read: impl FnOnce() -> Option<Vec<u8>>) {
        let faults = self.attributes.add(path, size, read);
        let notice = |fault| Notice { path: path.to_owned(), reason: format!("not followed: {fault}") };
        self.notices.extend(faults.into_iter().map(notice));
    }
}

impl Unread {
    pub(crate) fn prepare(&self, preparer: &Preparer, bytes: &[u8]) -> Result<Prepared, Error> {
        Ok(preparer.prepare(bytes, |text| self.language.unwrap_or_else(|| Language::detect(&self.path, text)))?)
    }
}
