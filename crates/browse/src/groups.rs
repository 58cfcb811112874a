//! Named sets of projects.

use regex::Regex;

use crate::InvalidSetting;

/// A named set of projects, for the home page and for `group:` in a search.
#[derive(Clone, Debug)]
pub struct ProjectGroup {
    pub(crate) name: String,
    projects: Vec<String>,
    pattern: Option<Regex>,
}

impl ProjectGroup {
    /// A group of `projects`, and of those whose whole name matches the regular expression `pattern`.
    pub fn new(name: &str, projects: Vec<String>, pattern: Option<&str>) -> Result<Self, InvalidSetting> {
        let whole = |pattern| Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
        let refusal = |cause| InvalidSetting::new(format!("the pattern is not a valid regular expression: {cause}"));
        Ok(Self { name: name.to_owned(), projects, pattern: pattern.map(whole).transpose().map_err(refusal)? })
    }

    pub(crate) fn holds(&self, project: &str) -> bool {
        self.projects.iter().any(|name| name == project) || self.pattern.as_ref().is_some_and(|p| p.is_match(project))
    }
}
