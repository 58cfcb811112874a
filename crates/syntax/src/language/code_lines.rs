//! Counts the lines that hold something other than white space and comments.

use super::Language;
use crate::{Class, FrameFacts};

impl Language {
    /// The lines of code in one frame. With no lexer, a comment is known only by how its line starts.
    pub fn code_lines(self, text: &str, facts: &FrameFacts) -> u32 {
        if !self.is_analysed() {
            let comments = self.tagged().map_or("", |row| row.comments);
            let is_code = |line: &&str| !comments.split_terminator(' ').any(|start| line.starts_with(start));
            return text.lines().map(str::trim_ascii_start).filter(|line| !line.is_empty()).filter(is_code).count()
                as u32;
        }
        let bytes = text.as_bytes();
        let mut comments = facts.marks.iter().filter(|mark| mark.class == Class::Comment).peekable();
        let (mut at, mut count) = (0, 0);
        while let Some(blanks) = bytes.get(at..).and_then(|rest| rest.iter().position(|own| !own.is_ascii_whitespace()))
        {
            at += blanks;
            while comments.next_if(|comment| comment.range().end <= at).is_some() {}
            if let Some(comment) = comments.next_if(|comment| comment.range().start <= at) {
                at = comment.range().end;
            } else {
                count += 1;
                at += memchr::memchr(b'\n', &bytes[at..]).unwrap_or(bytes.len());
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Text, analyse};

    #[test]
    fn blank_lines_and_comments_do_not_count() {
        for (language, source, count) in [
            ("C", "/* a\n b */\n\nint a; /* c\n d */\n/* e */ int b;\n  // f\nchar *s = \"// g\";", 3),
            ("Python", "# a\nx = 1  # b\n\n", 1),
            ("Lua", "-- a\n  -- b\nx = 1 -- c\n\n", 1),
            ("Plain Text", "a\n \n# b\n", 2),
        ] {
            let (language, text) = (Language::from_name(language).unwrap(), Text::decode(source.as_bytes()));
            assert_eq!(language.code_lines(source, &analyse(language, &text).frames[0]), count, "{source}");
        }
    }
}
