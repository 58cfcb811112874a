//! The table of tools, and the arguments that each takes.

use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::{files, search, symbols};
use crate::{Error, Reader, Result};

pub(super) struct Tool {
    pub(super) name: &'static str,
    description: &'static str,
    /// The first is required.
    arguments: &'static [Argument],
    pub(super) answer: fn(&Reader) -> Result<String>,
}

/// Its name, its JSON type and its description.
type Argument = (&'static str, &'static str, &'static str);

const PROJECT: Argument = ("project", "string", "Keep to this project");
const REVISION: Argument = ("rev", "string", "An indexed branch or tag, instead of the default");
const START: Argument = ("start", "integer", "How many results to skip");
const LIMIT: Argument = ("limit", "integer", "How many results to give");

const SYMBOL: &[Argument] = &[
    ("name", "string", "Such as getName or llvm::Value::getName"),
    ("path", "string", "With line: a file in which the name stands, to mean just what it means there"),
    ("line", "integer", "The line of that file, from 1"),
    PROJECT,
    REVISION,
    START,
    LIMIT,
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "search",
        description: "Finds the files that match a query, best first, with their matching lines.",
        arguments: &[
            (
                "query",
                "string",
                "Text as it stands in the code, \"exact text\" or /regex/. Join with and, or, -. \
                 Filters: refs:NAME def:NAME path:GLOB lang:NAME",
            ),
            PROJECT,
            REVISION,
            ("lines", "integer", "The most matching lines of each file; 5 by default"),
            ("context", "integer", "Lines to show on each side of a match"),
            START,
            LIMIT,
        ],
        answer: search::search,
    },
    Tool {
        name: "definition",
        description: "Says where a symbol is defined and declared, with its signature and doc comment.",
        arguments: SYMBOL,
        answer: symbols::definition,
    },
    Tool {
        name: "references",
        description: "Lists the uses of a symbol, without its namesakes, grouped as calls, writes and so on.",
        arguments: SYMBOL,
        answer: symbols::references,
    },
    Tool {
        name: "callers",
        description: "Lists the functions that call a function, with the lines of the calls.",
        arguments: SYMBOL,
        answer: symbols::callers,
    },
    Tool {
        name: "read_file",
        description: "Gives numbered lines of a file, or the entries of a directory. / lists the projects.",
        arguments: &[
            ("path", "string", "/project/directory/file"),
            ("line", "integer", "The first line or entry, from 1"),
            ("limit", "integer", "How many to give; 200 by default"),
            REVISION,
        ],
        answer: files::read,
    },
    Tool {
        name: "history",
        description: "Lists the commits that changed a file or directory, newest first.",
        arguments: &[("path", "string", "/project/directory/file"), REVISION, START, LIMIT],
        answer: files::history,
    },
];

impl Tool {
    pub(super) fn definition(&self) -> rmcp::model::Tool {
        let property = |(name, kind, description): &Argument| {
            (name.to_string(), json!({ "type": kind, "description": description }))
        };
        let schema = JsonObject::from_iter([
            ("type".to_owned(), json!("object")),
            ("properties".to_owned(), self.arguments.iter().map(property).collect()),
            ("required".to_owned(), json!([self.arguments[0].0])),
            ("additionalProperties".to_owned(), json!(false)),
        ]);
        let annotations = ToolAnnotations::new().read_only(true).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }

    /// The arguments as a query string. Models send numbers as strings at times, and null for what they leave out.
    pub(super) fn query(&self, arguments: &JsonObject) -> Result<String> {
        let names: Vec<_> = self.arguments.iter().map(|argument| argument.0).collect();
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in arguments {
            if !names.contains(&name.as_str()) {
                return Err(Error::bad_request(format!("{} takes {}, but not `{name}`.", self.name, names.join(", "))));
            }
            match value {
                Value::Null => continue,
                Value::String(text) => query.append_pair(name, text),
                Value::Number(number) => query.append_pair(name, &number.to_string()),
                _ => return Err(Error::bad_request(format!("`{name}` must be one string or number."))),
            };
        }
        Ok(query.finish())
    }
}
