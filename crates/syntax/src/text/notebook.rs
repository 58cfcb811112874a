//! Writes a Jupyter notebook as its cells, in the "percent" form that editors know. Outputs are left out.

use serde::Deserialize;

use crate::Language;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notebook {
    cells: Option<Vec<Cell>>,
    /// Where version 3 of the format has its cells.
    worksheets: Vec<Notebook>,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(alias = "input")]
    source: Option<Source>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    language_info: Option<Kernel>,
    kernelspec: Option<Kernel>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kernel {
    name: Option<String>,
    language: Option<String>,
}

/// The kernels in whose languages a comment does not start with `#`.
const COMMENTS: &[(&str, &str)] = &[
    ("//", "c c++ c++11 c++14 c++17 c++20 c# csharp f# go groovy java javascript kotlin rust scala swift typescript"),
    ("--", "haskell lua sql"),
    ("%", "matlab octave"),
    (";;", "clojure racket scheme"),
];

impl Notebook {
    fn parse(json: &str) -> Option<Self> {
        serde_json::from_str::<Self>(json).ok().filter(|own| own.cells.is_some() || !own.worksheets.is_empty())
    }

    fn language(&self) -> String {
        let Metadata { language_info, kernelspec } = &self.metadata;
        let name = language_info.as_ref().and_then(|kernel| kernel.name.as_deref());
        name.or_else(|| kernelspec.as_ref()?.language.as_deref()).unwrap_or("python").to_lowercase()
    }
}

/// `None` if `json` is no notebook.
pub(super) fn cells(json: &str) -> Option<String> {
    let notebook = Notebook::parse(json)?;
    let language = notebook.language();
    let comment = COMMENTS.iter().find(|row| row.1.split(' ').any(|name| name == language)).map_or("#", |row| row.0);
    let mut text = String::new();
    for cell in notebook.worksheets.iter().chain([&notebook]).flat_map(|sheet| sheet.cells.iter().flatten()) {
        let (gap, is_code) = (if text.is_empty() { "" } else { "\n" }, cell.cell_type == "code");
        let kind = if is_code { String::new() } else { format!(" [{}]", cell.cell_type.escape_default()) };
        text.extend([gap, comment, " %%", &kind, "\n"]);
        let source = match &cell.source {
            Some(Source::Whole(source)) => source.clone(),
            Some(Source::Lines(lines)) => lines.concat(),
            None => continue,
        };
        for line in source.lines() {
            match (is_code, line) {
                (true, _) => text.extend([line, "\n"]),
                (false, "") => text.extend([comment, "\n"]),
                (false, _) => text.extend([comment, " ", line, "\n"]),
            }
        }
    }
    Some(text)
}

/// The language of the code cells, if `json` is a notebook.
pub(super) fn language(json: &str) -> Option<Language> {
    let name = Notebook::parse(json)?.language();
    let known = Language::from_word(name.trim_end_matches(|last: char| last.is_ascii_digit()));
    Some(known.filter(|&language| language != Language::BINARY).unwrap_or(Language::TEXT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_written_in_order_without_their_outputs() {
        let json = r##"{"metadata": {"kernelspec": {"language": "Scala", "name": "almond"}}, "cells": [
            {"cell_type": "markdown", "source": "# Jars\n\nand lids"},
            {"cell_type": "code", "source": ["val a = 1\n", "a"], "outputs": [{"data": {"image/png": "AAAA"}}]}]}"##;
        assert_eq!(cells(json).unwrap(), "// %% [markdown]\n// # Jars\n//\n// and lids\n\n// %%\nval a = 1\na\n");
        assert_eq!(language(json).unwrap().name(), "Scala");
    }

    #[test]
    fn the_old_format_is_read_and_other_text_is_not() {
        let old = r#"{"worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"]}]}]}"#;
        assert_eq!((cells(old).unwrap().as_str(), language(old).unwrap().name()), ("# %%\nx = 1\n", "Python"));
        assert_eq!(["{}", "<<<<<<< HEAD", "{\"cells\": 1}"].map(cells), [None, None, None]);
    }
}
