//! Reads what was written for OpenGrok: its indexer's flags and its container's variables.
//!
//! Both become Refscope's own arguments. Whatever has no meaning here is named in a warning.

mod flags;
mod variables;

use std::ffi::OsString;

use flags::translate;
pub(crate) use variables::serve_arguments;

/// A command line in Refscope's own terms.
#[derive(Default)]
pub(crate) struct Translation {
    pub(crate) arguments: Vec<OsString>,
    /// About what was left out.
    pub(crate) warnings: Vec<String>,
}

/// Translates the flags of `index` and `serve`. Other subcommands give the same letters meanings of their own.
pub(crate) fn translate_command_line(arguments: Vec<OsString>) -> anyhow::Result<Translation> {
    match arguments.get(1) {
        Some(subcommand) if subcommand == "index" || subcommand == "serve" => translate(arguments),
        _ => Ok(Translation { arguments, warnings: Vec::new() }),
    }
}

impl Translation {
    fn add(&mut self, flag: &str, value: impl Into<OsString>) {
        let mut argument = OsString::from(format!("{flag}="));
        argument.push(value.into());
        self.arguments.push(argument);
    }

    /// The value is not repeated, since it can be a token.
    fn ignore(&mut self, name: &str, why: &str) {
        self.warnings.push(format!("OpenGrok's {name} has no effect: {why}"));
    }

    pub(crate) fn warn(&self) {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    }
}
