//! GitLab's REST API.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::client::{Client, segment};
use crate::repository::stamp;
use crate::{Repository, Result, Visibility};

/// It notes a project's activity at most once an hour.
const LAG: Duration = Duration::from_secs(65 * 60);
const GUEST: u32 = 10;
/// The lowest role that may read private code.
const REPORTER: u32 = 20;

#[derive(Clone, Deserialize)]
struct Project {
    id: i64,
    path_with_namespace: String,
    description: Option<String>,
    visibility: Option<String>,
    repository_access_level: Option<String>,
    forked_from_project: Option<IgnoredAny>,
    archived: Option<bool>,
    marked_for_deletion_on: Option<String>,
    ssh_url_to_repo: Option<String>,
    last_activity_at: Option<String>,
    default_branch: Option<String>,
}

impl From<Project> for Repository {
    fn from(project: Project) -> Self {
        let code = project.repository_access_level.as_deref();
        // A public project can keep its code to its members.
        let visibility = project.visibility.as_deref().filter(|_| matches!(code, Some("enabled" | "public")));
        Self {
            id: project.id,
            path: project.path_with_namespace,
            description: project.description.unwrap_or_default(),
            visibility: Visibility::from_name(visibility.unwrap_or_default()),
            is_fork: project.forked_from_project.is_some(),
            is_archived: project.archived == Some(true),
            has_code: code != Some("disabled") && project.marked_for_deletion_on.is_none(),
            ssh_url: project.ssh_url_to_repo.unwrap_or_default(),
            stamp: stamp(project.last_activity_at.as_deref(), project.default_branch.as_deref(), LAG),
            is_open_to_members: false,
        }
    }
}

#[derive(Clone, Deserialize)]
struct Member {
    username: String,
    state: String,
    access_level: u32,
    /// `awaiting` while an administrator has yet to approve them.
    membership_state: Option<String>,
    expires_at: Option<String>,
}

pub(crate) fn list(client: &mut Client, group: &str, found: &mut Vec<Repository>) -> Result<()> {
    let route =
        format!("/groups/{}/projects?include_subgroups=true&with_shared=false&order_by=id&sort=asc", segment(group));
    client.each(&route, |project: Project| found.push(project.into()))
}

pub(crate) fn find(client: &mut Client, id: i64) -> Result<Option<Repository>> {
    Ok(client.find::<Project>(&format!("/projects/{id}"))?.map(Into::into))
}

/// The list has the members of the groups above the project, and of those that it is shared with.
pub(crate) fn readers(client: &mut Client, repository: &Repository) -> Result<Vec<String>> {
    let lowest = if repository.visibility == Visibility::Private { REPORTER } else { GUEST };
    let today = Timestamp::now().strftime("%Y-%m-%d").to_string();
    let may_read = |member: &Member| {
        member.access_level >= lowest
            && member.state == "active"
            && member.membership_state.as_deref().is_none_or(|state| state == "active")
            && member.expires_at.as_deref().is_none_or(|end| end.get(..today.len()).is_some_and(|day| *day > *today))
    };
    let members: Vec<Member> = client.all(&format!("/projects/{}/members/all", repository.id))?;
    Ok(members.into_iter().filter(may_read).map(|member| member.username).collect())
}
