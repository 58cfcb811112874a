//! Named sets of projects. A group of which a reader sees no project does not exist for them.

use std::collections::BTreeSet;

use axum::response::Response;
use regex::Regex;

use crate::params::Params;
use crate::{Error, InvalidSetting, Reader, Result, respond};

const SEARCH_ROUTES: [&str; 6] = ["/", "/search", "/s", "/export", "/api/v1/search", "/api/v2/export"];

/// A named set of projects, for the home page and for `group=` in a search.
#[derive(Clone, Debug)]
pub struct ProjectGroup {
    name: String,
    projects: Vec<String>,
    pattern: Option<Regex>,
}

impl ProjectGroup {
    /// A group of `projects`, and of those whose whole name matches the regular expression `pattern`.
    pub fn new(name: &str, projects: Vec<String>, pattern: Option<&str>) -> Result<Self, InvalidSetting> {
        let whole = |pattern| Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
        let refusal = |cause| InvalidSetting(format!("the pattern is not a valid regular expression: {cause}"));
        Ok(Self { name: name.to_owned(), projects, pattern: pattern.map(whole).transpose().map_err(refusal)? })
    }

    fn holds(&self, project: &str) -> bool {
        self.projects.iter().any(|name| name == project) || self.pattern.as_ref().is_some_and(|p| p.is_match(project))
    }
}

impl Reader {
    /// Each group with the projects of it that this request may see, in the order of the configuration.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let members = |group: &ProjectGroup| -> Vec<_> {
            self.projects().map(|snapshot| snapshot.project.as_str()).filter(|project| group.holds(project)).collect()
        };
        let groups = self.policy.groups.iter().map(move |group| (group.name.as_str(), members(group)));
        groups.filter(|(_, projects)| !projects.is_empty())
    }

    fn group(&self, name: &str) -> Option<Vec<&str>> {
        self.groups().find(|group| group.0 == name).map(|group| group.1)
    }

    /// Replaces each `group=` among the parameters with a `project=` for each of its projects.
    pub(crate) fn expand_groups(&mut self) -> Result<()> {
        // A list of references has groups of its own.
        if self.params.get("group").is_none() || !SEARCH_ROUTES.contains(&self.path.as_str()) {
            return Ok(());
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.params.iter().filter(|pair| pair.0 != "group"));
        for name in BTreeSet::from_iter(self.params.all("group").flat_map(|names| names.split(','))) {
            let projects =
                self.group(name).ok_or_else(|| Error::bad_request(format!("There is no group `{name}`.")))?;
            query.extend_pairs(projects.iter().map(|project| ("project", project)));
        }
        self.params = Params::parse(&query.finish());
        Ok(())
    }

    fn group_in_path(&self) -> Result<Vec<&str>> {
        let name = self.path.strip_prefix("/api/v1/groups/").and_then(|rest| rest.rsplit_once('/'));
        name.and_then(|(name, _)| self.group(name)).ok_or_else(|| Error::not_found("There is no group of that name."))
    }
}

/// The names of the groups of projects.
#[utoipa::path(get, path = "/api/v1/groups", tag = "projects", responses((status = 200, body = [String])))]
pub(crate) fn groups(reader: &Reader) -> Result<Response> {
    respond::json(&reader.groups().map(|group| group.0).collect::<Vec<_>>())
}

/// The names of a group's projects.
#[utoipa::path(
    get, path = "/api/v1/groups/{group}/allprojects", tag = "projects",
    params(("group" = String, Path)), responses((status = 200, body = [String]))
)]
pub(crate) fn group_projects(reader: &Reader) -> Result<Response> {
    respond::json(&reader.group_in_path()?)
}

/// A regular expression that matches the names of a group's projects.
#[utoipa::path(
    get, path = "/api/v1/groups/{group}/pattern", tag = "projects",
    params(("group" = String, Path)), responses((status = 200, body = String, content_type = "text/plain"))
)]
pub(crate) fn group_pattern(reader: &Reader) -> Result<Response> {
    // Not the configured pattern, which can name a project that this reader may not see.
    let names: Vec<_> = reader.group_in_path()?.into_iter().map(regex::escape).collect();
    Ok(respond::bytes("text/plain; charset=utf-8", names.join("|")))
}
