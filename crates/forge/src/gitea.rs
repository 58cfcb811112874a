//! The API of Gitea and Forgejo.

use std::collections::HashMap;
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
    owner: Owner,
    description: Option<String>,
    private: bool,
    fork: bool,
    archived: bool,
    has_code: Option<bool>,
    ssh_url: Option<String>,
    updated_at: Option<String>,
    default_branch: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Owner {
    visibility: Option<String>,
}

impl From<Listed> for Repository {
    fn from(listed: Listed) -> Self {
        Self {
            id: listed.id,
            path: listed.full_name,
            description: listed.description.unwrap_or_default(),
            // A repository that is not private is as visible as its organisation.
            visibility: match listed.owner.visibility.as_deref().filter(|_| !listed.private) {
                Some("public") => Visibility::Public,
                Some("limited") => Visibility::Internal,
                _ => Visibility::Private,
            },
            is_fork: listed.fork,
            is_archived: listed.archived,
            has_code: listed.has_code != Some(false),
            ssh_url: listed.ssh_url.unwrap_or_default(),
            stamp: stamp(listed.updated_at.as_deref(), listed.default_branch.as_deref(), LAG),
            is_open_to_members: !listed.private,
        }
    }
}

#[derive(Clone, Deserialize)]
struct Team {
    id: i64,
    permission: String,
    units_map: Option<HashMap<String, String>>,
}

impl Team {
    /// A team can be given a repository's issues or wiki alone.
    fn may_read_code(&self) -> bool {
        let own = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        matches!(&*self.permission, "admin" | "owner") || own.is_some_and(|access| access != "none")
    }
}

/// The flags are all false unless the token is an administrator's.
#[derive(Clone, Deserialize)]
struct User {
    login: String,
    #[serde(default)]
    active: bool,
    #[serde(default)]
    restricted: bool,
    #[serde(default)]
    prohibit_login: bool,
}

pub(crate) fn list(client: &mut Client, organisation: &str, found: &mut Vec<Repository>) -> Result<()> {
    client.each(&format!("/orgs/{}/repos", segment(organisation)), |listed: Listed| found.push(listed.into()))
}

pub(crate) fn find(client: &mut Client, id: i64) -> Result<Option<Repository>> {
    Ok(client.find::<Listed>(&format!("/repositories/{id}"))?.map(Into::into))
}

pub(crate) fn readers(client: &mut Client, known: &mut Memberships, repository: &Repository) -> Result<Vec<String>> {
    let own = format!("/repos/{}", segments(&repository.path));
    let mut readers = logins(client, &format!("{own}/collaborators"), |_| true)?;
    for team in client.get::<Vec<Team>>(&format!("{own}/teams"))?.iter().filter(|team| team.may_read_code()) {
        let route = format!("/teams/{}/members", team.id);
        readers.extend(known.get(&route, || logins(client, &route, |_| true))?);
    }
    if repository.is_open_to_members {
        // A restricted user reads only what they are given, so a member counts only if they are known not to be one.
        let route = format!("/orgs/{}/members", segment(repository.organisation()));
        readers.extend(known.get(&route, || logins(client, &route, |user| user.active && !user.restricted))?);
    }
    Ok(readers)
}

fn logins(client: &mut Client, route: &str, counts: fn(&User) -> bool) -> Result<Vec<String>> {
    let users = client.all::<User>(route)?.into_iter();
    Ok(users.filter(|user| !user.prohibit_login && counts(user)).map(|user| user.login).collect())
}
