//! What the configuration says of one code host: which repositories become projects, and who may see them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use refscope_forge::{Address, Host, Repository, Visibility};
use refscope_store::{Hosted, Store};
use refscope_vcs::Remote;

use crate::{Options, Source};

const LISTING_PERIOD: Duration = Duration::from_secs(600);
const SHORTEST_DEFAULT_TRUST: Duration = Duration::from_secs(3 * 3600);
/// A mirror is fetched when its host tells of a change. This is for the changes that it does not tell of.
const FETCH_PERIOD: Duration = Duration::from_secs(24 * 3600);

/// A glob for names, in any case. One with a slash is for whole paths, in which `*` matches slashes too.
#[derive(Clone, Debug)]
pub struct NamePattern(GlobMatcher);

impl std::str::FromStr for NamePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains(['^', '$', '|', '(']) || text.contains("-.*") {
            return Err(format!("`{text}` looks like a regular expression; write a pattern such as svc-* or {{a,b}}"));
        }
        let glob = GlobBuilder::new(text).case_insensitive(true).build();
        glob.map(|glob| Self(glob.compile_matcher())).map_err(|cause| format!("`{text}`: {}", cause.kind()))
    }
}

impl PartialEq for NamePattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.glob() == other.0.glob()
    }
}

impl NamePattern {
    /// Tests a project's name, or a repository's path.
    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(if self.0.glob().glob().contains('/') { path } else { last_name(path) })
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// One code host, and what to take from it.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Forge {
    /// What the status page and its webhook call it.
    pub name: String,
    /// Where it is.
    pub address: Address,
    /// For its API, and for git over HTTP.
    pub token: String,
    /// A file of PEM certificates to trust instead of the public ones, and its content.
    pub authorities: Option<(PathBuf, Vec<u8>)>,
    /// Organisations, or groups with those below them.
    pub organisations: Vec<String>,
    /// The repositories to take. With no pattern, all.
    pub include: Vec<NamePattern>,
    /// Those to leave out all the same.
    pub exclude: Vec<NamePattern>,
    /// Whether to take forks.
    pub takes_forks: bool,
    /// Whether to take archived repositories.
    pub takes_archived: bool,
    /// Stands before each project's name.
    pub prefix: String,
    /// Whether git uses SSH.
    pub uses_ssh: bool,
    /// Patterns of branches and tags to index, beside the site's.
    pub refs: Vec<String>,
    /// The time from one listing to the next.
    pub every: Duration,
    /// How long readers count without being confirmed. The default is three hours, or three listings if that is longer.
    pub trust_for: Option<Duration>,
    /// Whether the host says who may see each project. If not, `allow` alone does.
    pub follows_permissions: bool,
    /// Who may see every project, whatever the host says.
    pub allow: Option<Vec<String>>,
    /// Whether internal repositories are for whoever signs in.
    pub opens_internal: bool,
    /// Follows a login at the host to make a user's name here.
    pub user_suffix: String,
    /// The users here whose logins follow no such rule, each with that login.
    pub users: BTreeMap<String, String>,
    /// What its webhook is signed with.
    pub webhook_secret: Option<String>,
    /// What the rest of the configuration says.
    pub site: Surroundings,
}

/// What a [`Forge`] must know of the rest of the configuration.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Surroundings {
    /// Whether anyone can sign in.
    pub has_sign_in: bool,
    /// The names of all forges.
    pub forges: BTreeSet<String>,
    /// The names of the projects that are described one by one.
    pub projects: BTreeSet<String>,
    remotes: BTreeSet<String>,
}

impl Surroundings {
    /// Notes that one of those is a mirror of `url`, which is then not mirrored a second time.
    pub fn add_remote(&mut self, url: &str) {
        self.remotes.insert(comparable(url));
    }
}

/// The same for the usual spellings of one address.
fn comparable(url: &str) -> String {
    Remote::new(url.trim()).to_string().trim_end_matches('/').trim_end_matches(".git").to_lowercase()
}

/// A host must not make git read a path on this machine.
fn is_ssh(url: &str) -> bool {
    let is_short_form = |(host, path): (&str, &str)| !host.contains('/') && !path.starts_with([':', '/']);
    url.starts_with("ssh://") || url.split_once(':').is_some_and(is_short_form)
}

impl Forge {
    /// A host with the default settings and no organisation.
    pub fn new(name: &str, address: Address, token: &str) -> Self {
        Self {
            name: name.to_owned(),
            address,
            token: token.to_owned(),
            authorities: None,
            organisations: Vec::new(),
            include: Vec::new(),
            exclude: Vec::new(),
            takes_forks: false,
            takes_archived: false,
            prefix: String::new(),
            uses_ssh: false,
            refs: Vec::new(),
            every: LISTING_PERIOD,
            trust_for: None,
            follows_permissions: true,
            allow: None,
            opens_internal: false,
            user_suffix: String::new(),
            users: BTreeMap::new(),
            webhook_secret: None,
            site: Surroundings::default(),
        }
    }

    /// Refuses a token or authorities that cannot work. It asks nothing of the host.
    pub fn check(&self) -> Result<(), refscope_forge::Error> {
        self.connect().map(drop)
    }

    pub(super) fn connect(&self) -> Result<Host, refscope_forge::Error> {
        Host::new(&self.address, &self.token, self.authorities.as_ref().map(|(_, pem)| &pem[..]))
    }

    /// The projects that the record has from it, with their options laid over `common`.
    pub fn sources(&self, store: &Store, common: &Options) -> Result<Vec<Source>, crate::Error> {
        store.all_hosted()?.iter().filter_map(|hosted| self.source(store, common, hosted).transpose()).collect()
    }

    /// The one of those that has this name.
    pub(crate) fn source_named(
        &self,
        store: &Store,
        common: &Options,
        name: &str,
    ) -> Result<Option<Source>, crate::Error> {
        store.hosted_as(name)?.map_or(Ok(None), |hosted| self.source(store, common, &hosted))
    }

    fn source(&self, store: &Store, common: &Options, hosted: &Hosted) -> Result<Option<Source>, crate::Error> {
        if hosted.forge != self.name || !self.is_host_of(hosted) {
            return Ok(None);
        }
        let mut source = Source::new(&hosted.project, store.hosted_mirror(hosted.id))?;
        (source.may_be_empty, source.forge) = (true, Some(self.name.clone()));
        source.options = Options { refs: [&common.refs[..], &self.refs].concat(), ..common.clone() };
        (source.updates.remote, source.updates.every) = (Some(self.remote(hosted)), Some(FETCH_PERIOD));
        Ok(Some(source))
    }

    fn remote(&self, hosted: &Hosted) -> Remote {
        let remote = match &self.authorities {
            _ if self.uses_ssh && is_ssh(&hosted.details.ssh_url) => Remote::new(&hosted.details.ssh_url),
            None => self.over_http(hosted),
            Some((file, _)) => self.over_http(hosted).trusting(file),
        };
        remote.known_as(&format!("repository {} of {}", hosted.host_id, hosted.host))
    }

    fn over_http(&self, hosted: &Hosted) -> Remote {
        Remote::new(&self.address.clone_url(&hosted.details.path)).with_password(&self.token)
    }

    pub(super) fn is_host_of(&self, hosted: &Hosted) -> bool {
        hosted.host == self.address.url()
    }

    /// Whether `url` is an address of `repository`.
    pub(super) fn leads_to(&self, url: &str, repository: &Repository) -> bool {
        self.addresses(repository).contains(&comparable(url))
    }

    fn addresses(&self, repository: &Repository) -> [String; 2] {
        [comparable(&self.address.clone_url(&repository.path)), comparable(&repository.ssh_url)]
    }

    pub(super) fn has_organisation_of(&self, path: &str) -> bool {
        self.organisations.iter().any(|own| path.to_lowercase().starts_with(&format!("{}/", own.to_lowercase())))
    }

    /// Whether a repository of one of its organisations should be a project.
    pub(super) fn wants(&self, repository: &Repository) -> bool {
        let matches = |patterns: &[NamePattern]| patterns.iter().any(|pattern| pattern.matches(&repository.path));
        repository.has_code
            && (self.takes_forks || !repository.is_fork)
            && (self.takes_archived || !repository.is_archived)
            && (self.include.is_empty() || matches(&self.include))
            && !matches(&self.exclude)
            && !self.addresses(repository).iter().any(|url| self.site.remotes.contains(url))
    }

    /// The name for a repository's project, and the one to use if that is taken.
    pub(super) fn names_for(&self, path: &str) -> [String; 2] {
        [last_name(path), &path.replace('/', "-")].map(|name| format!("{}{name}", self.prefix))
    }

    /// `hosted` as it should be now that the host has said this.
    pub(super) fn describe(&self, mut hosted: Hosted, repository: &Repository) -> Hosted {
        (hosted.host, hosted.host_id) = (self.address.url().to_owned(), repository.id);
        hosted.forge.clone_from(&self.name);
        let details = &mut hosted.details;
        (details.path, details.description) = (repository.path.clone(), repository.description.clone());
        (details.stamp, details.ssh_url) = (repository.stamp.clone(), repository.ssh_url.clone());
        details.visibility = repository.visibility.name().to_owned();
        [details.file_url, details.commit_url, details.issue_url] = self.address.links(&repository.path);
        self.with_rules(hosted)
    }

    fn with_rules(&self, mut hosted: Hosted) -> Hosted {
        (hosted.allow, hosted.admits_readers) = match Visibility::from_name(&hosted.details.visibility) {
            _ if !self.follows_permissions => (self.allow.clone(), false),
            Visibility::Public => (None, false),
            Visibility::Internal if self.opens_internal => (Some(vec![Hosted::SIGNED_IN_RULE.to_owned()]), false),
            _ => (Some(self.allow.clone().unwrap_or_default()), true),
        };
        hosted
    }

    /// Puts its settings in force for the projects that the record has, whether or not the host answers.
    pub(super) fn save_rules(&self, store: &Store) -> refscope_store::Result<()> {
        let own = store.all_hosted()?.into_iter().filter(|own| own.forge == self.name);
        store.save_hosted(&Vec::from_iter(
            own.filter_map(|old| Some(self.with_rules(old.clone())).filter(|new| *new != old)),
        ))
    }

    pub(super) fn trust(&self) -> Duration {
        self.trust_for.unwrap_or(SHORTEST_DEFAULT_TRUST.max(self.every.saturating_mul(3)))
    }

    /// The users here who have these logins. A user or a login in `users` is matched in no other way.
    pub(super) fn users_of(&self, logins: &[String]) -> Vec<String> {
        let mut logins = BTreeSet::from_iter(logins.iter().map(|login| login.to_ascii_lowercase()));
        let listed = self.users.iter().map(|(user, login)| (user.to_ascii_lowercase(), login.to_ascii_lowercase()));
        let listed = BTreeMap::from_iter(listed);
        let mut users = Vec::from_iter(listed.iter().filter(|own| logins.contains(own.1)).map(|own| own.0.clone()));
        listed.values().for_each(|login| _ = logins.remove(login));
        let by_rule = logins.iter().map(|login| format!("{login}{}", self.user_suffix.to_ascii_lowercase()));
        users.extend(by_rule.filter(|user| !listed.contains_key(user)));
        users
    }
}

#[cfg(test)]
mod tests {
    use refscope_forge::Kind;

    use super::*;

    #[test]
    fn a_listed_user_has_only_the_listed_login() {
        let mut forge = Forge::new("git", Address::new(Kind::Gitea, "https://git.example").unwrap(), "token");
        forge.user_suffix = "@Example.org".to_owned();
        forge.users.insert("Bo@example.org".to_owned(), "The-Bo".to_owned());
        let users = |login: &str| forge.users_of(&[login.to_owned()]);
        assert_eq!(users("Ann"), ["ann@example.org"]);
        assert_eq!(users("the-bo"), ["bo@example.org"]);
        assert!(users("bo").is_empty());
    }

    #[test]
    fn a_pattern_is_for_the_name_unless_it_has_a_slash() {
        let matches = |pattern: &str| pattern.parse::<NamePattern>().unwrap().matches("acme/tools/Svc-a");
        assert_eq!(
            ["svc-*", "acme/*", "*/tools/*", "{x,svc-a}", "acme*", "tools/*"].map(matches),
            [true, true, true, true, false, false]
        );
        assert!(["svc-.*", "^svc", "a|b", "[a"].iter().all(|text| text.parse::<NamePattern>().is_err()));
    }

    #[test]
    fn only_an_ssh_address_is_taken_from_a_host() {
        assert!(["git@git.example:acme/a.git", "ssh://git@git.example:22/a.git"].into_iter().all(is_ssh));
        assert!(!["", "/srv/a.git", "file:///srv/a.git", "./a:b", "ext::sh", "http://a/b"].into_iter().any(is_ssh));
    }
}
