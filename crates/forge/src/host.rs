//! One code host, whatever its kind.

use std::collections::HashMap;
use std::str::FromStr;

use crate::client::{Client, segments, split_origin};
use crate::{Error, Repository, Result, gitea, github, gitlab};

/// The program that a host runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// With its Enterprise editions.
    GitHub,
    /// In any edition.
    GitLab,
    /// Or Forgejo, which has the same API.
    Gitea,
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "github" => Ok(Self::GitHub),
            "gitlab" => Ok(Self::GitLab),
            "gitea" | "forgejo" => Ok(Self::Gitea),
            _ => Err(Error::Setting(format!("`{text}` is no kind of host; write github, gitlab, gitea or forgejo"))),
        }
    }
}

/// Where a host's pages, repositories and API are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    kind: Kind,
    url: String,
}

impl Address {
    /// Takes the address of the host's front page, or of its API.
    pub fn new(kind: Kind, url: &str) -> Result<Self> {
        let (origin, path) = split_origin(url.trim().trim_end_matches('/'));
        let origin = origin.to_ascii_lowercase();
        let authority = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://")).unwrap_or_default();
        let is_odd = |letter: char| !letter.is_ascii_graphic() || "@?#{}<>\"\\".contains(letter);
        if authority.is_empty() || authority.contains(is_odd) || path.contains(is_odd) {
            let advice = "`url` is the host's front page, such as https://git.example.org, with no login in it";
            return Err(Error::Setting(advice.to_owned()));
        }
        let path = ["/api/v1", "/api/v3", "/api/v4"].iter().find_map(|api| path.strip_suffix(api)).unwrap_or(path);
        if kind == Kind::GitHub && !path.is_empty() {
            return Err(Error::Setting(format!("`url` is only {origin}; an organisation goes in `organisations`")));
        }
        let cloud = ["api.", "www."].iter().find_map(|part| authority.strip_prefix(part));
        let cloud = cloud.filter(|name| kind == Kind::GitHub && is_github_cloud(name));
        Ok(Self { kind, url: cloud.map_or_else(|| format!("{origin}{path}"), |name| format!("https://{name}")) })
    }

    /// The front page, with no slash at the end.
    pub fn url(&self) -> &str {
        &self.url
    }

    fn api(&self) -> String {
        match (self.kind, self.url.strip_prefix("https://")) {
            (Kind::GitHub, Some(name)) if is_github_cloud(name) => format!("https://api.{name}"),
            (Kind::GitHub, _) => format!("{}/api/v3", self.url),
            (Kind::GitLab, _) => format!("{}/api/v4", self.url),
            (Kind::Gitea, _) => format!("{}/api/v1", self.url),
        }
    }

    /// Where git reaches the repository at `path` over HTTP, with the user whose password is the token.
    pub fn clone_url(&self, path: &str) -> String {
        let user = if self.kind == Kind::GitHub { "x-access-token" } else { "oauth2" };
        format!("{}/{}.git", self.url.replacen("://", &format!("://{user}@"), 1), segments(path))
    }

    /// The pages of its files, commits and issues, with `{commit}`, `{path}` and `{1}` to be filled in.
    pub fn links(&self, path: &str) -> [String; 3] {
        let (scope, files) = match self.kind {
            Kind::GitHub => ("", "blob"),
            Kind::GitLab => ("/-", "blob"),
            Kind::Gitea => ("", "src/commit"),
        };
        let top = format!("{}/{}{scope}", self.url, segments(path));
        [
            format!("{top}/{files}/{{commit}}/{{path}}"),
            format!("{top}/commit/{{commit}}"),
            format!("{top}/issues/{{1}}"),
        ]
    }
}

/// These have their API under a name of its own.
fn is_github_cloud(name: &str) -> bool {
    name == "github.com" || name.ends_with(".ghe.com")
}

/// The members of teams and organisations, which many repositories share, by the route that lists them.
#[derive(Default)]
pub(crate) struct Memberships(HashMap<String, Vec<String>>);

impl Memberships {
    pub(crate) fn get(&mut self, route: &str, ask: impl FnOnce() -> Result<Vec<String>>) -> Result<Vec<String>> {
        if let Some(known) = self.0.get(route) {
            return Ok(known.clone());
        }
        Ok(self.0.entry(route.to_owned()).or_insert(ask()?).clone())
    }
}

/// A connection to one host.
pub struct Host {
    kind: Kind,
    client: Client,
    memberships: Memberships,
}

impl Host {
    /// It sends nothing yet. `authorities` are PEM certificates to trust instead of the public ones.
    pub fn new(address: &Address, token: &str, authorities: Option<&[u8]>) -> Result<Self> {
        if !token.chars().all(|letter| letter.is_ascii_graphic()) {
            return Err(Error::Setting("the token must be one word, with nothing else in its file or variable".into()));
        }
        let (scheme, accept) = match address.kind {
            Kind::GitHub => ("Bearer", "application/vnd.github+json"),
            Kind::GitLab => ("Bearer", "application/json"),
            Kind::Gitea => ("token", "application/json"),
        };
        let headers = vec![("authorization", format!("{scheme} {token}")), ("accept", accept.to_owned())];
        let client = Client::new(address.api(), headers, authorities)?;
        Ok(Self { kind: address.kind, client, memberships: Memberships::default() })
    }

    /// Adds the repositories of an organisation, or of a group and those below it. After a failure it has added only some.
    pub fn list(&mut self, organisation: &str, found: &mut Vec<Repository>) -> Result<()> {
        self.client.drop_unused_answers();
        match self.kind {
            Kind::GitHub => github::list(&mut self.client, organisation, found),
            Kind::GitLab => gitlab::list(&mut self.client, organisation, found),
            Kind::Gitea => gitea::list(&mut self.client, organisation, found),
        }
    }

    /// The repository with this id, which was last known at `path`. `None` if it is gone, or hidden from the token.
    pub fn find(&mut self, id: i64, path: &str) -> Result<Option<Repository>> {
        let found = match self.kind {
            Kind::GitHub => github::find(&mut self.client, path),
            Kind::GitLab => gitlab::find(&mut self.client, id),
            Kind::Gitea => gitea::find(&mut self.client, id),
        };
        Ok(found?.filter(|found| found.id == id))
    }

    /// The logins of those who may read a repository's code, beside what its visibility allows. Some may come twice.
    pub fn readers(&mut self, repository: &Repository) -> Result<Vec<String>> {
        match self.kind {
            Kind::GitHub => github::readers(&mut self.client, &mut self.memberships, repository),
            Kind::GitLab => gitlab::readers(&mut self.client, repository),
            Kind::Gitea => gitea::readers(&mut self.client, &mut self.memberships, repository),
        }
    }

    /// Makes [`Self::readers`] ask again who is in each team and organisation.
    pub fn forget_memberships(&mut self) {
        self.memberships = Memberships::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_people_type_it() {
        for (kind, typed, api) in [
            (Kind::GitHub, "https://GitHub.com/", "https://api.github.com"),
            (Kind::GitHub, "https://api.github.com", "https://api.github.com"),
            (Kind::GitHub, "https://acme.ghe.com", "https://api.acme.ghe.com"),
            (Kind::GitHub, "https://api.example.org/api/v3/", "https://api.example.org/api/v3"),
            (Kind::GitLab, " https://example.org:8443/gitlab ", "https://example.org:8443/gitlab/api/v4"),
            (Kind::Gitea, "http://example.org/api/v1", "http://example.org/api/v1"),
        ] {
            assert_eq!(Address::new(kind, typed).unwrap().api(), api);
        }
        for typed in
            ["", "git.example.org", "https://ann:pw@example.org", "https://example.org/acme", "ssh://example.org"]
        {
            assert!(Address::new(Kind::GitHub, typed).is_err(), "{typed}");
        }
    }
}
