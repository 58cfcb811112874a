//! How a file's bytes become its text. An encoding is followed only where it is declared, and never guessed.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::notebook;

/// What iconv, and so git, calls some encodings that the WHATWG's list has under other names.
const ALIASES: &[(&str, &str)] = &[
    ("cp932", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("eucjp", "euc-jp"),
    ("cp936", "gbk"),
    ("ms936", "gbk"),
    ("euccn", "gbk"),
    ("cp949", "euc-kr"),
    ("uhc", "euc-kr"),
    ("euckr", "euc-kr"),
    ("cp950", "big5"),
    ("cp874", "windows-874"),
    ("latin1", "iso-8859-1"),
    ("latin2", "iso-8859-2"),
    ("latin9", "iso-8859-15"),
    ("macroman", "macintosh"),
    ("utf16", "utf-16le"),
    ("utf16le", "utf-16le"),
    ("utf16lebom", "utf-16le"),
    ("utf16be", "utf-16be"),
    ("utf16bebom", "utf-16be"),
    ("utf8bom", "utf-8"),
];

/// How bytes become text. The default is UTF-8. A byte order mark overrules any encoding.
///
/// A pin is drawn again from its bytes, so what a stored decoding gives must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decoding(Way);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Way {
    #[default]
    Unicode,
    Declared(&'static Encoding),
    /// The repository holds the file in UTF-8.
    InCheckout(&'static Encoding),
    Notebook,
}

impl Decoding {
    /// The cells of a Jupyter notebook.
    pub const NOTEBOOK: Self = Self(Way::Notebook);

    /// The encoding with this name, such as `Shift_JIS`, `latin1` or `CP1251`.
    pub fn from_label(label: &str) -> Option<Self> {
        let bare = label.trim().to_ascii_lowercase().replace(['-', '_'], "");
        let label = ALIASES.iter().find(|alias| alias.0 == bare).map_or(label, |alias| alias.1);
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        Some(Self(if encoding == UTF_8 { Way::Unicode } else { Way::Declared(encoding) }))
    }

    /// The same encoding, as git's `working-tree-encoding` declares it.
    pub(crate) fn in_checkout_only(self) -> Self {
        if let Way::Declared(encoding) = self.0 { Self(Way::InCheckout(encoding)) } else { self }
    }

    /// How to read the versions of the file that its repository holds, line for line as that has them.
    pub fn in_repository(self) -> Self {
        if matches!(self.0, Way::Declared(_)) { self } else { Self::default() }
    }

    /// The name of the encoding, if one other than UTF-8 is declared.
    pub fn declared_encoding(self) -> Option<&'static str> {
        Some(self.encoding()).filter(|&encoding| encoding != UTF_8).map(Encoding::name)
    }

    pub(super) fn encoding(self) -> &'static Encoding {
        match self.0 {
            Way::Declared(encoding) | Way::InCheckout(encoding) => encoding,
            Way::Unicode | Way::Notebook => UTF_8,
        }
    }

    /// Whether the parts of `file` between line feed bytes decode by themselves.
    pub(super) fn can_cut(self, file: &[u8]) -> bool {
        let encoding = self.encoding();
        match Encoding::for_bom(file) {
            _ if self.0 == Way::Notebook => false,
            Some((marked, _)) => marked == UTF_8 && encoding == UTF_8,
            None => ![UTF_16LE, UTF_16BE, encoding_rs::ISO_2022_JP].contains(&encoding),
        }
    }

    /// Decodes one frame, and says whether any bytes were replaced. Only a first frame has a byte order mark.
    pub fn frame(self, bytes: &[u8], is_first: bool) -> (Cow<'_, str>, bool) {
        let (mut text, replaced) = if is_first {
            let (text, _, replaced) = self.encoding().decode(bytes);
            (text, replaced)
        } else {
            self.encoding().decode_without_bom_handling(bytes)
        };
        if let Some(cells) = (self.0 == Way::Notebook).then(|| notebook::cells(&text)).flatten() {
            text = cells.into();
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return (text, replaced);
        }
        (text.replace("\r\n", "\n").replace('\r', "\n").into(), replaced)
    }

    /// Reads what [`fmt::Display`] writes.
    pub(crate) fn from_stored(word: &str) -> Option<Self> {
        match word.split_once('=') {
            Some(("encoding", label)) => Self::from_label(label),
            Some(("checkout", label)) => Self::from_label(label).map(Self::in_checkout_only),
            _ => (word == "notebook").then_some(Self::NOTEBOOK),
        }
    }
}

/// The stored form, which is empty for the default.
impl fmt::Display for Decoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Way::Unicode => Ok(()),
            Way::Declared(encoding) => write!(formatter, "encoding={}", encoding.name()),
            Way::InCheckout(encoding) => write!(formatter, "checkout={}", encoding.name()),
            Way::Notebook => formatter.write_str("notebook"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Text;

    #[test]
    fn an_encoding_goes_by_the_names_that_git_takes() {
        for (label, name) in [
            ("SHIFT-JIS", "Shift_JIS"),
            ("CP932", "Shift_JIS"),
            ("eucJP", "EUC-JP"),
            ("cp936", "GBK"),
            ("CP1251", "windows-1251"),
            ("Latin-1", "windows-1252"),
            ("UTF-16LE-BOM", "UTF-16LE"),
        ] {
            assert_eq!(Decoding::from_label(label).unwrap().declared_encoding(), Some(name));
        }
        assert_eq!(Decoding::from_label("utf8"), Some(Decoding::default()));
        assert_eq!(["UTF-32", "hz-gb-2312", ""].map(Decoding::from_label), [None; 3]);
    }

    #[test]
    fn each_frame_of_a_declared_file_decodes_alone() {
        let clean = "// 一覧表\nint total;\n".repeat(2000);
        let encoded = |encoding: &'static Encoding| encoding.encode(&clean).0.into_owned();
        for (label, bytes) in [
            ("sjis", encoded(encoding_rs::SHIFT_JIS)),
            ("euc-jp", encoded(encoding_rs::EUC_JP)),
            ("iso-2022-jp", encoded(encoding_rs::ISO_2022_JP)),
            ("utf-16be", clean.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("gbk", format!("\u{feff}{clean}").into_bytes()),
        ] {
            let decoding = Decoding::from_label(label).unwrap();
            let text = Text::decode_as(&bytes, decoding);
            assert!(text.as_str() == clean && !text.has_replacements(), "{label}");
            for frame in text.frames() {
                let alone = decoding.frame(&bytes[frame.bytes.clone()], frame.bytes.start == 0).0;
                assert_eq!(alone, &clean[frame.text.clone()]);
            }
        }
    }
}
