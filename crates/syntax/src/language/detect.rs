//! Tells a file's language from its name and its first and last lines.

use super::{Language, SYNTAXES};
use crate::Text;

/// How much of each end of a file is searched for a mode line.
const END_BYTES: usize = 512;

impl Language {
    /// Goes by mode line, file name, extension and `#!` line, in that order.
    pub fn detect(path: &str, text: &Text) -> Self {
        if text.is_binary() {
            return Self::BINARY;
        }
        if let Some(language) = text.stated_language() {
            return language;
        }
        let text = text.as_str();
        let head = &text[..text.floor_char_boundary(END_BYTES)];
        let tail = &text[text.floor_char_boundary(text.len().saturating_sub(END_BYTES))..];
        let by_mode = head.lines().take(2).find_map(emacs_mode);
        let by_mode = by_mode.or_else(|| head.lines().take(5).chain(tail.lines().rev().take(5)).find_map(vim_mode));
        match (by_mode, by_name(&path.rsplit('/').next().unwrap_or(path).to_lowercase(), head)) {
            // A header is read as C++ whatever it says, and Emacs users put a C++ mode line on anything with braces.
            (Some(Self::C | Self::CPP), Some(named)) if named.is_analysed() && named != Self::C => named,
            (Some(language), _) | (None, Some(language)) => language,
            (None, None) => head.lines().next().and_then(by_first_line).unwrap_or(Self::TEXT),
        }
    }

    /// The language that a file of this name is usually in.
    pub fn of_path(path: &str) -> Option<Self> {
        by_name(&path.rsplit('/').next().unwrap_or(path).to_lowercase(), "")
    }
}

fn by_name(name: &str, head: &str) -> Option<Language> {
    // `config.h.in` is a template for a file of its own language.
    let name = name.strip_suffix(".in").filter(|stem| stem.contains('.')).unwrap_or(name);
    let by_content = match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("inc") if head.starts_with("<?php") => "PHP",
        Some("ts") if head.starts_with("<?xml") => "XML",
        Some("cl") if !head.trim_start().starts_with([';', '(']) => "C",
        Some("ll") if head.contains("%{\n") => "Lex",
        // LaTeX has classes too.
        Some("cls") if head.lines().any(starts_basic_class) => "Basic",
        _ if name == "kconfig" || name.starts_with("kconfig.") && !has_code_extension(name) => "Kconfig",
        _ => "",
    };
    let extensions = || name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
    let is_makefile = name.starts_with("makefile.") && !name.ends_with(".pl") || name == "kbuild";
    Language::from_name(if is_makefile { "Makefile" } else { by_content })
        .or_else(|| Language::of_syntect_extension(name).filter(|_| name.len() > 3))
        .or_else(|| extensions().find_map(Language::from_extension))
}

fn starts_basic_class(line: &str) -> bool {
    let starts =
        ["VERSION 1.0 CLASS", "Attribute VB_", "Option Explicit", "Public Sub ", "Private Sub ", "Public Function "];
    starts.iter().any(|start| line.starts_with(start))
}

/// `Kconfig.debug` is Kconfig, but `kconfig.h` and `kconfig.rst` are not.
fn has_code_extension(name: &str) -> bool {
    let language = name.rsplit('.').next().and_then(Language::from_extension);
    language.is_some_and(|language| language.is_analysed() || language.is_prose() || language.name() == "Perl")
}

fn by_first_line(line: &str) -> Option<Language> {
    let program = line.strip_prefix("#!").and_then(|command| {
        let mut words = command.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word));
        words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))
    });
    let unversioned = program.map(|name| name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.'));
    unversioned.and_then(Language::from_word).or_else(|| {
        let is_telling = line.starts_with("#!") || line.starts_with("<?");
        is_telling.then(|| SYNTAXES.find_syntax_by_first_line(line))?.map(Language::of_syntax)
    })
}

/// Reads `-*- C++ -*-` or `-*- mode: c++ -*-`.
fn emacs_mode(line: &str) -> Option<Language> {
    let settings = line.split_once("-*-")?.1.split_once("-*")?.0.to_lowercase();
    let mode = settings.split_once("mode:").map_or(settings.as_str(), |(_, mode)| mode);
    Language::from_word(mode.split(';').next()?.trim_matches([' ', '-']))
}

/// Reads `vim: set ft=cpp:`.
fn vim_mode(line: &str) -> Option<Language> {
    let mut settings = line.split_once(" vim:")?.1.split([' ', ':']);
    let value = |setting| ["ft=", "filetype=", "syntax="].iter().find_map(|key| str::strip_prefix(setting, key));
    Language::from_word(settings.find_map(value)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detection() {
        for (path, text, name) in [
            ("a/b.h", "", "C++"),
            ("UPPER.CPP", "", "C++"),
            ("Kinds.def", "", "C++"),
            ("config.h.in", "", "C++"),
            ("io.c", "", "C"),
            ("deque", "// -*- C++ -*-\n", "C++"),
            ("ring", "//===-- ring -----*- C++ -*-===//\n", "C++"),
            ("ring.h", "/* -*- mode: c; tab-width: 8 -*- */\n", "C++"),
            ("tool", "// vim: ft=cpp\n", "C++"),
            ("tool.txt", "a\nb\nc\nd\ne\nf\n# vim: set filetype=python:\n", "Python"),
            ("Ops.td", "// -*- C++ -*-\n", "TableGen"),
            ("Ops.inc", "// -*- tablegen -*-\n", "TableGen"),
            ("head.inc", "<?php\n", "PHP"),
            ("CMakeLists.txt", "", "CMake"),
            ("GNUmakefile", "", "Makefile"),
            ("Makefile.rules", "", "Makefile"),
            ("Makefile.PL", "", "Perl"),
            ("start.S", "", "Assembly"),
            ("add.ll", "", "LLVM IR"),
            ("scan.ll", "%{\n", "Lex"),
            ("Jar.cls", "VERSION 1.0 CLASS\r\n", "Basic"),
            ("thesis.cls", "\\NeedsTeXFormat{LaTeX2e}\n", "TeX"),
            ("Gemfile", "", "Ruby"),
            (".bashrc", "", "Shell"),
            ("view.jsx", "", "JavaScript"),
            ("view.tsx", "", "TSX"),
            ("types.d.ts", "", "TypeScript"),
            ("german.ts", "<?xml version=\"1.0\"?>\n", "XML"),
            ("setup.py", "# -*- coding: utf-8 -*-\n", "Python"),
            ("run", "#!/usr/bin/env python3.11\n", "Python"),
            ("run", "#!/usr/bin/env -S node --harmony\n", "JavaScript"),
            ("run", "#! /bin/sh -e\n", "Shell"),
            ("run", "#!/usr/bin/perl -w\n", "Perl"),
            ("NOTES", "hello\n", "Plain Text"),
            ("logo.c", "\0", "Binary"),
        ] {
            let language = Language::detect(path, &Text::decode(text.as_bytes()));
            assert_eq!(language.name(), name, "{path}");
            assert_eq!(Language::from_name(name), Some(language));
        }
    }
}
