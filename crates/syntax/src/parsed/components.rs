//! Lets the TypeScript grammar read a component of Vue or Svelte.
//!
//! The scripts stay as they are. Of the markup, only the names in its expressions and the tags of other components are
//! kept, each as a statement of its own, so that no expression's syntax can harm the scripts. Offsets hold.

use std::ops::Range;

use crate::facts::{Class, Mark};
use crate::words::is_word_character;

/// What may stand in an expression and is no name.
const KEYWORDS: &str = "as async await break case catch class const continue debugger default delete do else enum export \
                        extends false finally for function if import in instanceof let new null of return super switch \
                        then this throw true try typeof undefined var void while with yield";

/// The code that a text holds, and the colours of the rest.
pub(crate) struct Extracted {
    /// As long as the text.
    pub(super) code: Vec<u8>,
    pub(super) marks: Vec<Mark>,
}

pub(crate) fn vue(text: &str) -> Extracted {
    Markup::read(text, true)
}

pub(crate) fn svelte(text: &str) -> Extracted {
    Markup::read(text, false)
}

struct Markup<'a> {
    text: &'a str,
    at: usize,
    is_vue: bool,
    extracted: Extracted,
}

fn is_name_character(character: char) -> bool {
    is_word_character(character) || character == '$'
}

impl<'a> Markup<'a> {
    fn read(text: &'a str, is_vue: bool) -> Extracted {
        let extracted = Extracted { code: vec![b' '; text.len()], marks: Vec::new() };
        let mut markup = Self { text, at: 0, is_vue, extracted };
        while let Some(distance) = markup.rest().find(['<', '{']) {
            markup.at += distance;
            match markup.rest().as_bytes() {
                [b'<', b'!', b'-', b'-', ..] => markup.take(markup.until("-->") + 3, Class::Comment),
                [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] => markup.tag(),
                [b'{', second, ..] if *second == b'{' || !is_vue => markup.braces(),
                _ => markup.at += 1,
            }
        }
        markup.extracted
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn until(&self, ending: &str) -> usize {
        self.rest().find(ending).unwrap_or(self.rest().len())
    }

    fn until_any(&self, endings: &str) -> usize {
        self.rest().find(|own: char| own.is_ascii_whitespace() || endings.contains(own)).unwrap_or(self.rest().len())
    }

    fn take(&mut self, length: usize, class: Class) {
        let end = self.text.len().min(self.at + length);
        self.extracted.marks.extend((end > self.at).then_some(Mark { start: self.at as u32, end: end as u32, class }));
        self.at = end;
    }

    /// Something that is not code precedes every such range, and makes room for a semicolon.
    fn keep(&mut self, range: Range<usize>) {
        self.extracted.code[range.start - 1] = b';';
        self.extracted.code[range.clone()].copy_from_slice(self.text[range].as_bytes());
    }

    fn tag(&mut self) {
        let is_closing = self.rest().starts_with("</");
        self.at += 1 + usize::from(is_closing);
        let name = &self.rest()[..self.until_any("/>")];
        if name.starts_with(char::is_uppercase) && !name.contains('-') {
            self.names(self.at + name.len());
        } else {
            self.take(name.len(), Class::Keyword);
        }
        while let Some(first) = self.rest().chars().next().filter(|&first| first != '>') {
            match first {
                '{' if !self.is_vue => self.braces(),
                _ if first == '/' || first.is_ascii_whitespace() => self.at += 1,
                _ => self.attribute(),
            }
        }
        let is_empty = is_closing || self.text[..self.at].ends_with('/');
        self.at += usize::from(self.at < self.text.len());
        if !is_empty && matches!(name, "script" | "style") {
            let end = self.at + self.until(&format!("</{name}"));
            if name == "script" {
                self.keep(self.at..end);
                // A comment on the script's last line must not run on into the markup.
                self.extracted.code.get_mut(end).into_iter().for_each(|next| *next = b'\n');
            }
            self.at = end;
        }
    }

    fn attribute(&mut self) {
        let name = &self.rest()[..self.until_any("=>")];
        let has_value = self.rest()[name.len()..].starts_with('=');
        // `use:tooltip` calls a function, and `bind:value` and `:value` are short for `…={value}`.
        let named = name.split_once(':').filter(|(directive, _)| match *directive {
            "use" | "transition" | "in" | "out" | "animate" => !self.is_vue,
            "" | "v-bind" | "bind" | "class" | "style" => !has_value,
            _ => false,
        });
        if let Some((directive, target)) = named {
            self.take(directive.len() + 1, Class::Directive);
            self.names(self.at + target.len());
        } else {
            self.take(name.len(), Class::Directive);
        }
        if !has_value {
            return;
        }
        self.at += 1;
        let Some(quote) = self.rest().get(..1).filter(|first| matches!(*first, "\"" | "'")) else {
            return if self.rest().starts_with('{') {
                self.braces()
            } else {
                self.take(self.until_any(">"), Class::String)
            };
        };
        self.take(1, Class::String);
        if self.is_vue && (name.starts_with([':', '@', '#']) || name.starts_with("v-")) {
            self.names(self.at + self.until(quote));
        }
        while let Some(brace) = self.rest().find(|own| quote.contains(own) || (own == '{' && !self.is_vue))
            && self.rest()[brace..].starts_with('{')
        {
            self.take(brace, Class::String);
            self.braces();
        }
        self.take(self.until(quote) + 1, Class::String);
    }

    /// An expression in braces, or one of Svelte's blocks, such as `{#each items as item}`.
    fn braces(&mut self) {
        let mut depth = 0;
        let length = self.rest().find(|character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        });
        let end = length.map_or(self.text.len(), |length| self.at + length + 1);
        self.at += 1;
        if self.rest().starts_with(['#', ':', '/', '@']) {
            self.take(self.until_any("}"), Class::Keyword);
        }
        self.names(end);
    }

    /// Keeps each `name` or `name.member` up to `end`.
    fn names(&mut self, end: usize) {
        let mut is_in_template = false;
        while let Some(first) = self.text[self.at..end].chars().next() {
            let (before, rest) = (&self.text[..self.at], &self.text[self.at..end]);
            let word = &rest[..rest.find(|own| !is_name_character(own)).unwrap_or(rest.len())];
            match first {
                '\'' | '"' => self.take(rest[1..].find(first).map_or(1, |length| length + 2), Class::String),
                '`' | '}' if first == '`' || is_in_template => {
                    let length = rest[1..].find(['`', '{']).map_or(rest.len(), |length| length + 2);
                    is_in_template = rest[..length].ends_with('{');
                    self.take(length, Class::String);
                }
                '0'..='9' => self.take(word.len(), Class::Number),
                _ if word.is_empty() => self.at += first.len_utf8(),
                _ => {
                    let is_member = before.ends_with('.') && !before.ends_with("..");
                    let is_key = rest[word.len()..].starts_with(':') && before.trim_ascii_end().ends_with(['{', ',']);
                    if !is_member && KEYWORDS.split(' ').any(|keyword| keyword == word) {
                        self.take(word.len(), Class::Keyword);
                    } else if is_key {
                        self.take(word.len(), Class::Directive);
                    } else {
                        self.keep(self.at..self.at + word.len());
                        let receiver = before.trim_end_matches(['.', '?', '!']).len();
                        // A member of anything but a name stands as a name of its own.
                        if is_member && receiver > 0 && self.extracted.code[receiver - 1] != b' ' {
                            self.extracted.code[self.at - 1] = b'.';
                        }
                        self.at += word.len();
                    }
                }
            }
        }
    }
}
