//! Decides how each file is read: by the settings, by git's attributes, and last by what it holds.

use std::str::FromStr;

use refscope_store::{Preparer, Stamp};
use refscope_syntax::{Attributes, CheckoutAttributes, Decoding, Language, LfsPointer, ReadAs, Text, WhyBinary};

use crate::plan::{Read, Remark, Unread};
use crate::{Error, Exclusions, Notice, Options, SourceError, ctags};

/// `GLOB=LANGUAGE`: the files that match are read as that language. An [`EncodingRule`] converts to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LanguageRule {
    pattern: String,
    declares: Declares,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Declares {
    Language(Language),
    Encoding(Decoding),
}

/// `GLOB=ENCODING`: the files that match are in that encoding. It takes its place among [`Options::languages`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodingRule(LanguageRule);

impl From<EncodingRule> for LanguageRule {
    fn from(rule: EncodingRule) -> Self {
        rule.0
    }
}

impl LanguageRule {
    fn new(pattern: &str, declares: Declares) -> Result<Self, String> {
        let pattern = pattern.trim().to_owned();
        Attributes::with_languages(&[(pattern.clone(), Language::TEXT)])?;
        Ok(Self { pattern, declares })
    }
}

impl FromStr for LanguageRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (pattern, name) = text.rsplit_once('=').ok_or("write a pattern and a language, such as '*.inc=PHP'")?;
        let language = Language::from_word(name.trim()).filter(|&language| language != Language::BINARY);
        let language = language.ok_or_else(|| format!("`{name}` is not a language that Refscope knows"))?;
        Self::new(pattern, Declares::Language(language))
    }
}

impl FromStr for EncodingRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (pattern, name) =
            text.rsplit_once('=').ok_or("write a pattern and an encoding, such as '*.c=Shift_JIS'")?;
        let unknown =
            || format!("`{name}` is not an encoding that Refscope knows, as Shift_JIS, GBK or windows-1251 is");
        LanguageRule::new(pattern, Declares::Encoding(Decoding::from_label(name).ok_or_else(unknown)?)).map(Self)
    }
}

/// What decides how the files of one snapshot are read.
pub(crate) struct Rules {
    attributes: Attributes,
    /// For the members of archives.
    pub(crate) exclusions: Exclusions,
    /// Stands for all that the rules were made of.
    pub(crate) stamp: Stamp,
    pub(crate) notices: Vec<Notice>,
}

impl Rules {
    pub(crate) fn new(options: &Options, checkouts: &[CheckoutAttributes]) -> Result<Self, SourceError> {
        let (mut languages, mut encodings) = (Vec::new(), Vec::new());
        for LanguageRule { pattern, declares } in &options.languages {
            match *declares {
                Declares::Language(language) => languages.push((pattern.clone(), language)),
                Declares::Encoding(decoding) => encodings.push((pattern.clone(), decoding)),
            }
        }
        let attributes = Attributes::with_languages(&languages).and_then(|own| own.and_encodings(&encodings));
        let made_of =
            format!("{:?} {:?} {} {checkouts:?}", options.exclude, options.languages, options.max_file_size.as_u64());
        let mut rules = Self {
            attributes: attributes.map_err(SourceError::BadPattern)?,
            exclusions: Exclusions::new(&options.exclude)?,
            stamp: Stamp::of(&[made_of.as_bytes()]),
            notices: Vec::new(),
        };
        for checkout in checkouts {
            let faults = rules.attributes.add_checkout(checkout);
            rules.note(&checkout.mount, faults);
        }
        Ok(rules)
    }

    /// Follows the `.gitattributes` at `path`. One that cannot be read is reported when its turn comes as a file.
    pub(crate) fn add_attributes(&mut self, path: &str, size: u64, read: impl FnOnce() -> Option<Vec<u8>>) {
        let read = || read().inspect(|bytes| self.stamp = self.stamp.and(path.as_bytes()).and(bytes));
        let faults = self.attributes.add(path, size, read);
        self.note(path, faults);
    }

    fn note(&mut self, path: &str, faults: Vec<String>) {
        let notice = |fault| Notice { path: path.to_owned(), reason: format!("not followed: {fault}") };
        self.notices.extend(faults.into_iter().map(notice));
    }

    pub(crate) fn applied_to(&self, file: Unread) -> Unread {
        let declared = self.attributes.of(&file.path);
        let decoding = if file.on_disk.as_os_str().is_empty() { declared.in_repository } else { declared.in_checkout };
        Unread { language: declared.language, decoding, ..file }
    }
}

impl Unread {
    pub(crate) fn prepare(&self, preparer: &Preparer, bytes: &[u8]) -> Result<Read, Error> {
        let is_pointer = LfsPointer::parse(bytes).is_some();
        let text = Text::decode_as(bytes, if is_pointer { Decoding::default() } else { self.decoding });
        let mut read_as = ReadAs::from(match self.language {
            _ if is_pointer => Language::TEXT,
            Some(language) if !text.is_binary() => language,
            _ => Language::detect(&self.path, &text),
        });
        (read_as.decoding, read_as.has_tags) = (text.decoding(), ctags::reads(read_as.language));
        let is_unexpected = |cause: &WhyBinary| {
            !matches!(cause, WhyBinary::Nul(_)) || self.language.or_else(|| Language::of_path(&self.path)).is_some()
        };
        let binary = text.is_binary().then(|| WhyBinary::of(bytes)).flatten().filter(is_unexpected);
        let remark = is_pointer.then_some(Remark::LfsPointer).or(binary.map(Remark::Binary));
        Ok(Read::Prepared { prepared: preparer.prepare_text(bytes, &text, read_as)?, size: bytes.len() as u64, remark })
    }
}
