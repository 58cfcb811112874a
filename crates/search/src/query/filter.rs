//! Conditions on a file's path and language, which need no text.

use std::fmt;

use refscope_syntax::{Language, OPENGROK_TYPES, has_opengrok_type};
use regex::Regex;

use super::pattern::{compile, parse_regex};
use crate::QueryError;
use crate::error::closest;

#[derive(Clone, Debug)]
pub(crate) enum Filter {
    Everything,
    /// A substring of the path, with its case folded.
    PathText(String),
    /// An expression that is tried on the path with and without its project.
    PathRegex {
        written: String,
        regex: Regex,
    },
    Language(Language),
    Type(&'static str),
    Project(String),
    /// A wildcard for projects' whole names.
    Projects {
        written: String,
        regex: Regex,
    },
    /// A named set of projects, which only the planner's sources know.
    Group(String),
}

impl Filter {
    pub(crate) fn path_regex(written: &str, source: &str) -> Result<Self, QueryError> {
        parse_regex(source, true)?;
        Ok(Self::PathRegex { written: written.to_owned(), regex: compile(&format!("(?i){source}"))? })
    }

    /// A glob for whole names anywhere in the path: `*` stays within a name and `**` does not.
    pub(crate) fn path_glob(glob: &str) -> Result<Self, QueryError> {
        let names = glob.trim_matches('/');
        let between = |part: &str| {
            let pieces = part.split("**").map(|piece| super::token::wildcard_regex(piece, "[^/]"));
            pieces.collect::<Vec<_>>().join(".*")
        };
        let mut body = names.split("**/").map(between).collect::<Vec<_>>().join("(?:.*/)?");
        while let Some((before, rest)) = body.split_once(r"\{")
            && let Some((choices, after)) = rest.split_once(r"\}")
        {
            body = format!("{before}(?:{}){after}", choices.replace(',', "|"));
        }
        let end = if glob.ends_with('/') { "/" } else { "(?:/|$)" };
        Self::path_regex(glob, &format!("/{body}{end}"))
    }

    /// One project by its name, or those that `*` and `?` make it match, in any case.
    pub(crate) fn project(name: &str) -> Result<Self, QueryError> {
        if !name.contains(['*', '?']) {
            return Ok(Self::Project(name.to_owned()));
        }
        let regex = compile(&format!("(?i)^{}$", super::token::wildcard_regex(name, ".")))?;
        Ok(Self::Projects { written: name.to_owned(), regex })
    }

    pub(crate) fn language(word: &str) -> Result<Self, QueryError> {
        Language::from_word(word).map(Self::Language).ok_or_else(|| {
            let hint = "Give a name or an extension, such as c++, python or td.";
            QueryError::new(format!("there is no language called `{word}`"), hint)
        })
    }

    /// One of OpenGrok's types, or else any language.
    pub(crate) fn file_type(word: &str) -> Result<Self, QueryError> {
        let names = || OPENGROK_TYPES.iter().map(|row| row.0);
        names().find(|name| *name == word).map(Self::Type).map_or_else(|| Self::language(word), Ok).map_err(|_| {
            let hint = match closest(word, names()) {
                Some(name) => format!("Did you mean `{name}`?"),
                None => "Give a type such as c, cxx, java or plain, or a language's name.".to_owned(),
            };
            QueryError::new(format!("there is no type called `{word}`"), hint)
        })
    }

    /// Tests a file, whose `path` starts with `/` and its project.
    pub(crate) fn matches(&self, path: &str, language: Language) -> bool {
        let project_and_rest = || path[1..].split_once('/').unwrap_or_default();
        match self {
            Self::Everything => true,
            Self::PathText(text) => refscope_syntax::words::fold(path).contains(text),
            Self::PathRegex { regex, .. } => {
                regex.is_match(&refscope_syntax::words::composed(path))
                    || (regex.as_str().contains('^') && regex.is_match(project_and_rest().1))
            }
            Self::Language(wanted) => language == *wanted,
            Self::Type(wanted) => has_opengrok_type(path, language, wanted),
            Self::Project(name) => project_and_rest().0 == name,
            Self::Projects { regex, .. } => regex.is_match(project_and_rest().0),
            Self::Group(_) => false,
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Everything => formatter.write_str("*:*"),
            Self::PathText(written) | Self::PathRegex { written, .. } => write!(formatter, "path:{written}"),
            Self::Language(language) => write!(formatter, "lang:{}", language.name()),
            Self::Type(name) => write!(formatter, "type:{name}"),
            Self::Project(name) | Self::Projects { written: name, .. } => write!(formatter, "project:{name}"),
            Self::Group(name) => write!(formatter, "group:{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_of_choices_in_a_glob_counts() {
        let glob = Filter::path_glob("{lib,include}/**/*.{h,c{c,pp}}").unwrap();
        let paths = ["/p/lib/a.h", "/p/include/b/a.cpp", "/p/lib/a.c", "/p/test/a.h"];
        assert_eq!(paths.map(|path| glob.matches(path, Language::C)), [true, true, false, false]);
    }
}
