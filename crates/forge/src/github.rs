//! GitHub's REST API.

use std::time::Duration;

use serde::Deserialize;

use crate::client::{Client, segment, segments};
use crate::host::Memberships;
use crate::repository::stamp;
use crate::{Repository, Result, Visibility};

/// Its times have whole seconds, and its clock is not ours.
const LAG: Duration = Duration::from_secs(60);

#[derive(Clone, Deserialize)]
struct Listed {
    id: i64,
    full_name: String,
    description: Option<String>,
    private: bool,
    visibility: Option<String>,
    fork: bool,
    archived: Option<bool>,
    disabled: Option<bool>,
    ssh_url: Option<String>,
    pushed_at: Option<String>,
    default_branch: Option<String>,
}

impl From<Listed> for Repository {
    fn from(listed: Listed) -> Self {
        Self {
            id: listed.id,
            path: listed.full_name,
            description: listed.description.unwrap_or_default(),
            visibility: match listed.visibility.as_deref() {
                Some("internal") => Visibility::Internal,
                None | Some("public") if !listed.private => Visibility::Public,
                _ => Visibility::Private,
            },
            is_fork: listed.fork,
            is_archived: listed.archived == Some(true),
            has_code: listed.disabled != Some(true),
            ssh_url: listed.ssh_url.unwrap_or_default(),
            stamp: stamp(listed.pushed_at.as_deref(), listed.default_branch.as_deref(), LAG),
            is_open_to_members: false,
        }
    }
}

#[derive(Clone, Deserialize)]
struct Organisation {
    /// Only its owners are told.
    default_repository_permission: Option<String>,
}

#[derive(Clone, Deserialize)]
struct User {
    login: String,
}

pub(crate) fn list(client: &mut Client, organisation: &str, found: &mut Vec<Repository>) -> Result<()> {
    // In this order a new repository moves no other to another page.
    let route = format!("/orgs/{}/repos?type=all&sort=created&direction=asc", segment(organisation));
    client.each(&route, |listed: Listed| found.push(listed.into()))
}

/// The old path of a repository that has moved redirects to it.
pub(crate) fn find(client: &mut Client, path: &str) -> Result<Option<Repository>> {
    Ok(client.find::<Listed>(&format!("/repos/{}", segments(path)))?.map(Into::into))
}

/// The list of all collaborators includes teams and owners. Where every member may read, it would repeat the whole
/// organisation for each repository, so the members are then listed once.
pub(crate) fn readers(client: &mut Client, known: &mut Memberships, repository: &Repository) -> Result<Vec<String>> {
    let organisation = format!("/orgs/{}", segment(repository.organisation()));
    let mut readers = known.get(&organisation, || {
        let base = client.get::<Organisation>(&organisation)?.default_repository_permission;
        let all_may_read = matches!(base.as_deref(), Some("read" | "write" | "admin"));
        if all_may_read { logins(client, &format!("{organisation}/members")) } else { Ok(Vec::new()) }
    })?;
    let affiliation = if readers.is_empty() { "all" } else { "direct" };
    let route = format!("/repos/{}/collaborators?affiliation={affiliation}", segments(&repository.path));
    readers.extend(logins(client, &route)?);
    Ok(readers)
}

fn logins(client: &mut Client, route: &str) -> Result<Vec<String>> {
    Ok(client.all::<User>(route)?.into_iter().map(|user| user.login).collect())
}
