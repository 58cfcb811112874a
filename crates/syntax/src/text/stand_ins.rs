//! Says why a file's page does not show what its name promises.

use std::fmt;

use super::BINARY_PROBE_BYTES;

/// Why bytes are taken for binary. It prints as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhyBinary {
    /// The offset of its first NUL byte.
    Nul(usize),
    /// Its NUL bytes stand where UTF-16 has them in Latin text.
    UnmarkedUtf16 {
        /// The name to declare.
        encoding: &'static str,
    },
    /// It starts with the byte order mark of UTF-32.
    Utf32,
}

impl WhyBinary {
    /// Goes by the first bytes of a file that is binary.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let probe = &bytes[..bytes.len().min(BINARY_PROBE_BYTES)];
        let units = probe.as_chunks::<2>().0;
        let is_utf16 = |unit: fn([u8; 2]) -> u16| {
            let units = units.iter().map(|&bytes| unit(bytes));
            let is_text = |unit| unit >= 0x20 || matches!(unit, 0x9..=0xd);
            units.clone().all(is_text) && units.clone().filter(|&unit| unit < 0x80).count() * 3 > units.len()
        };
        let first = memchr::memchr(0, probe)?;
        Some(match probe {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Self::Utf32,
            _ if is_utf16(u16::from_le_bytes) => Self::UnmarkedUtf16 { encoding: "UTF-16LE" },
            _ if is_utf16(u16::from_be_bytes) => Self::UnmarkedUtf16 { encoding: "UTF-16BE" },
            _ => Self::Nul(first),
        })
    }
}

impl fmt::Display for WhyBinary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nul(offset) => write!(formatter, "it has a NUL byte at offset {offset}"),
            Self::UnmarkedUtf16 { encoding } => write!(
                formatter,
                "it has NUL bytes, as UTF-16 without a byte order mark does; if it is that, declare \
                 `encoding={encoding}` in .gitattributes, or add it to the `encodings` setting"
            ),
            Self::Utf32 => formatter.write_str("it has NUL bytes, being UTF-32, which is not read; save it as UTF-8"),
        }
    }
}

/// The few lines that Git LFS commits in place of a large file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LfsPointer {
    /// The hash of the real content, with its method: `sha256:…`.
    pub object: String,
    /// Its size in bytes.
    pub size: u64,
}

impl LfsPointer {
    /// Git LFS takes no larger file for a pointer.
    pub const LARGEST_BYTES: u64 = 1023;

    /// `None` for any other file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() as u64 > Self::LARGEST_BYTES {
            return None;
        }
        let mut lines = str::from_utf8(bytes.strip_prefix(b"version https://")?).ok()?.lines();
        lines.next().filter(|url| matches!(*url, "git-lfs.github.com/spec/v1" | "hawser.github.com/spec/v1"))?;
        let value = |key| lines.clone().find_map(|line| line.strip_prefix(key));
        Some(Self { object: value("oid ")?.to_owned(), size: value("size ")?.parse().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_told_from_where_the_nul_bytes_are() {
        let utf16 = |unit: fn(u16) -> [u8; 2]| Vec::from_iter("int größe;\r\n".encode_utf16().flat_map(unit));
        assert_eq!(WhyBinary::of(&utf16(u16::to_le_bytes)), Some(WhyBinary::UnmarkedUtf16 { encoding: "UTF-16LE" }));
        assert_eq!(WhyBinary::of(&utf16(u16::to_be_bytes)), Some(WhyBinary::UnmarkedUtf16 { encoding: "UTF-16BE" }));
        assert_eq!(WhyBinary::of(b"/* \0 */\nint a;\n"), Some(WhyBinary::Nul(3)));
        assert_eq!(WhyBinary::of(b"\xff\xfe\0\0a\0\0\0"), Some(WhyBinary::Utf32));
        assert_eq!(WhyBinary::of(b"text"), None);
    }

    #[test]
    fn a_pointer_is_known_by_all_its_lines() {
        let pointer = "version https://git-lfs.github.com/spec/v1\r\noid sha256:0f\r\nsize 12\r\n";
        assert_eq!(LfsPointer::parse(pointer.as_bytes()), Some(LfsPointer { object: "sha256:0f".into(), size: 12 }));
        assert_eq!(LfsPointer::parse(format!("A pointer:\n{pointer}").as_bytes()), None);
        assert_eq!(LfsPointer::parse(pointer.replace("size", "length").as_bytes()), None);
    }
}
