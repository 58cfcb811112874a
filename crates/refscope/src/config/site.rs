//! Turns the file's settings for the web site into the server's own.

use std::collections::BTreeSet;
use std::time::Duration;

use refscope_server::{Policy, ProjectGroup, Provider, ProviderSettings, Proxy, PublicUrl, Rule, SignIn};
use refscope_store::Store;

use super::{Config, file};

const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);

fn rules_of(auth: &file::Auth) -> SignIn {
    let rules = |rules: &file::Rules| -> Vec<Rule> { rules.iter().map(|rule| rule.0.clone()).collect() };
    let mut sign_in = SignIn::default();
    sign_in.allows_anonymous = auth.anonymous;
    sign_in.allow = auth.allow.as_ref().map(|allow| rules(allow.get_ref()));
    sign_in.admins = rules(&auth.admins);
    sign_in.token_recheck = auth.token_recheck.as_ref().map(|time| time.0.0);
    sign_in
}

impl Config {
    pub(super) fn check_site(&self) -> anyhow::Result<()> {
        self.groups()?;
        let Some(auth) = &self.file.auth else { return Ok(()) };
        if let Some(allow) = auth.allow.as_ref().filter(|_| auth.anonymous) {
            return Err(self.mistake(allow.span(), "`allow` keeps nobody out while `anonymous` lets everyone in"));
        }
        auth.proxy.as_ref().map(|proxy| self.proxy(proxy)).transpose().map(drop)
    }

    pub(crate) fn public_url(&self) -> Option<PublicUrl> {
        self.file.public_url.as_ref().map(|url| url.0.clone())
    }

    pub(crate) fn base_path(&self) -> Option<String> {
        self.file.base_path.clone()
    }

    /// What the file says of the site at `public_url`. This reads the secrets.
    pub(crate) fn policy(&self, public_url: Option<PublicUrl>, store: &Store) -> anyhow::Result<Policy> {
        let mut policy = self.policy_for_tokens()?;
        if let Some((sign_in, auth)) = policy.sign_in.as_mut().zip(self.file.auth.as_ref()) {
            sign_in.proxy = auth.proxy.as_ref().map(|proxy| self.proxy(proxy)).transpose()?;
            let provider = auth.oidc.as_ref().map(|oidc| self.provider(oidc, public_url.as_ref(), store));
            sign_in.provider = provider.transpose()?;
        }
        policy.public_url = public_url;
        Ok(policy)
    }

    /// As [`Self::policy`], with API tokens as the only way to sign in. This needs no secret.
    pub(crate) fn policy_for_tokens(&self) -> anyhow::Result<Policy> {
        let (mut policy, limits) = (Policy::default(), &self.file.limits);
        policy.hosts = self.file.hosts.clone();
        policy.has_strict_hosts = self.file.strict_hosts;
        policy.sign_in = self.file.auth.as_ref().map(rules_of);
        policy.groups = self.groups()?;
        let with_depends = self.projects().map(|(_, project)| project).filter(|project| !project.depends.is_empty());
        policy.depends =
            with_depends.map(|project| (project.name.get_ref().clone(), project.depends.clone())).collect();
        policy.primary_url = self.file.primary_url.as_ref().map(|url| url.0.clone());
        policy.limits.search_time = limits.search_time.as_ref().map_or(policy.limits.search_time, |time| time.0.0);
        policy.limits.request_memory =
            limits.request_memory.as_ref().map_or(policy.limits.request_memory, |size| size.0.0);
        policy.limits.pins_per_hour = limits.pins_per_hour.unwrap_or(policy.limits.pins_per_hour);
        Ok(policy)
    }

    pub(crate) fn groups(&self) -> anyhow::Result<Vec<ProjectGroup>> {
        let mut names = BTreeSet::new();
        let group = |(part, group): (&Self, &file::Group)| {
            let (name, pattern) = (group.name.get_ref(), group.pattern.as_ref());
            if !names.insert(name.clone()) {
                return Err(part.mistake(group.name.span(), format!("two groups are named `{name}`")));
            }
            if name.is_empty() || name.contains([',', '/']) {
                return Err(part.mistake(group.name.span(), "a group's name cannot be empty or hold `,` or `/`"));
            }
            if group.projects.is_empty() && pattern.is_none() {
                return Err(
                    part.mistake(group.name.span(), format!("the group `{name}` needs `projects` or `pattern`"))
                );
            }
            ProjectGroup::new(name, group.projects.clone(), pattern.map(|pattern| pattern.get_ref().as_str()))
                .map_err(|error| part.mistake(pattern.unwrap_or(&group.name).span(), error))
        };
        self.tables(|file| &file.group).map(group).collect()
    }

    fn proxy(&self, keys: &file::Proxy) -> anyhow::Result<Proxy> {
        let mut proxy =
            Proxy::new(keys.user_header.get_ref()).map_err(|error| self.mistake(keys.user_header.span(), error))?;
        if let Some(name) = &keys.groups_header {
            proxy = proxy.with_groups_header(name.get_ref()).map_err(|error| self.mistake(name.span(), error))?;
        }
        if keys.trusted.get_ref().is_empty() {
            return Err(
                self.mistake(keys.trusted.span(), r#"`trusted` needs the proxy's address, such as "127.0.0.1""#)
            );
        }
        keys.trusted.get_ref().iter().try_fold(proxy, |proxy, network| {
            proxy.trusting(network.get_ref().trim()).map_err(|error| self.mistake(network.span(), error))
        })
    }

    fn provider(&self, keys: &file::Oidc, site: Option<&PublicUrl>, store: &Store) -> anyhow::Result<Provider> {
        let site = site.ok_or_else(|| {
            self.mistake(keys.issuer.span(), "[auth.oidc] needs `public_url`, to which the provider sends users back")
        })?;
        let authorities = keys.ca_file.as_ref().map(|key| self.read_file(key));
        let settings = ProviderSettings {
            issuer: keys.issuer.get_ref().clone(),
            client_id: keys.client_id.clone(),
            client_secret: keys.client_secret.as_ref().map(|secret| self.secret(secret)).transpose()?,
            scopes: keys.scopes.clone().unwrap_or_else(|| ["email", "profile"].map(String::from).into()),
            user_claim: keys.user_claim.as_deref().unwrap_or("email").to_owned(),
            groups_claim: keys.groups_claim.as_deref().unwrap_or("groups").to_owned(),
            session_lifetime: keys.session_lifetime.as_ref().map_or(SESSION_LIFETIME, |time| time.0.0),
            authorities: authorities.transpose()?,
        };
        Provider::new(settings, site, &store.secret()?).map_err(|error| self.mistake(keys.issuer.span(), error))
    }
}
