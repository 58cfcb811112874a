//! The `[[forge]]` tables: code hosts whose repositories become projects.

use std::collections::BTreeSet;

use refscope_indexer::{Forge, ForgeAddress, NamePattern, Source, Surroundings, Updates};

use super::Config;
use super::file::{ForgeTable, rule_texts};
use super::values::Parsed;

impl ForgeTable {
    pub(super) fn name(&self) -> String {
        self.name.as_ref().map_or_else(|| self.kind.get_ref().trim().to_lowercase(), |name| name.get_ref().clone())
    }
}

impl Config {
    fn forge_tables(&self) -> impl Iterator<Item = (&Self, &ForgeTable)> {
        self.tables(|file| &file.forge)
    }

    pub(super) fn check_forges(&self) -> anyhow::Result<()> {
        let mut names = BTreeSet::new();
        for (part, table) in self.forge_tables() {
            let forge = part.forge_without_secrets(table, &self.updates())?;
            let (name, place) = (&forge.name, table.name.as_ref().unwrap_or(&table.kind).span());
            let mut with_webhooks = self.projects().filter(|(_, project)| project.webhook_secret.is_some());
            if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
                return Err(part.mistake(place, "a forge's `name` is made of letters, digits, `-` and `_`"));
            } else if !names.insert(name.clone()) {
                return Err(part.mistake(place, format!("two forges are named `{name}`; give one another `name`")));
            } else if with_webhooks.any(|(_, project)| project.name.get_ref() == name) {
                return Err(part.mistake(place, format!("/hooks/{name} is a project's; give the forge another `name`")));
            }
            table.allow.iter().try_for_each(|allow| self.check_has_sign_in(part, allow.span()))?;
        }
        Ok(())
    }

    fn forge_without_secrets(&self, table: &ForgeTable, common: &Updates) -> anyhow::Result<Forge> {
        let kind = table.kind.get_ref().trim().parse().map_err(|error| self.mistake(table.kind.span(), error))?;
        let address =
            ForgeAddress::new(kind, table.url.get_ref()).map_err(|error| self.mistake(table.url.span(), error))?;
        let mut forge = Forge::new(&table.name(), address, "");
        let organisations = table.organisations.get_ref().iter().map(|name| name.trim().trim_matches('/').to_owned());
        forge.organisations = organisations.collect();
        if forge.organisations.is_empty()
            || forge.organisations.iter().any(|own| own.is_empty() || own.contains([':', '*']))
        {
            let advice = r#"name each organisation or group as it stands in its address, such as ["acme"]"#;
            return Err(self.mistake(table.organisations.span(), advice));
        }
        let patterns = |list: &[Parsed<NamePattern>]| list.iter().map(|pattern| pattern.0.clone()).collect();
        (forge.include, forge.exclude) = (patterns(&table.include), patterns(&table.exclude));
        (forge.takes_forks, forge.takes_archived, forge.uses_ssh) = (table.forks, table.archived, table.ssh);
        if let Some(prefix) = &table.prefix {
            Source::new(format!("{}name", prefix.get_ref()), "").map_err(|error| self.mistake(prefix.span(), error))?;
            forge.prefix.clone_from(prefix.get_ref());
        }
        forge.refs.clone_from(&table.refs);
        forge.every = table.update_every.as_ref().map(|period| period.0.0).or(common.every).unwrap_or(forge.every);
        forge.trust_for = table.trust_for.as_ref().map(|period| period.get_ref().0.0);
        if let Some(period) = table.trust_for.as_ref().filter(|period| period.get_ref().0.0 <= forge.every) {
            let message = "`trust_for` must be longer than `update_every`, or projects would close between listings";
            return Err(self.mistake(period.span(), message));
        }
        forge.follows_permissions = table.follow_permissions.unwrap_or(true);
        (forge.allow, forge.opens_internal) = (table.allow.as_ref().map(rule_texts), table.open_internal);
        (forge.user_suffix, forge.users) = (table.user_suffix.trim().to_owned(), table.users.clone());
        Ok(forge)
    }

    /// The code hosts, with their tokens. Only a server reads the secrets of their webhooks.
    pub(crate) fn forges(&self, common: &Updates, is_serving: bool) -> anyhow::Result<Vec<Forge>> {
        let forge = |(part, table): (&Self, &ForgeTable)| {
            let mut forge = part.forge_without_secrets(table, common)?;
            forge.token = part.kept_secret(&table.token)?;
            forge.check().map_err(|error| part.mistake(table.token.span(), error))?;
            if let Some(key) = &table.ca_file {
                forge.authorities = Some((part.resolve(key.get_ref()), part.read_file(key)?));
                forge.check().map_err(|error| part.mistake(key.span(), error))?;
            }
            let secret = table.webhook_secret.as_ref().filter(|_| is_serving);
            forge.webhook_secret = secret.map(|secret| part.kept_secret(secret)).transpose()?;
            forge.site = self.surroundings();
            Ok(forge)
        };
        self.forge_tables().map(forge).collect()
    }

    fn surroundings(&self) -> Surroundings {
        let mut site = Surroundings::default();
        site.has_sign_in = self.file.auth.is_some();
        site.forges = self.forge_tables().map(|(_, table)| table.name()).collect();
        site.projects = self.projects().map(|(_, project)| project.name.get_ref().clone()).collect();
        self.projects().filter_map(|(_, project)| project.git.as_ref()).for_each(|url| site.add_remote(url));
        site
    }

    /// Warns of settings under which no user could be one of a host's.
    pub(crate) fn check_user_matching(&self, forges: &[Forge]) {
        let oidc = self.file.auth.as_ref().and_then(|auth| auth.oidc.as_ref());
        let uses_addresses = oidc.is_some_and(|oidc| oidc.user_claim.as_deref().is_none_or(|claim| claim == "email"));
        let uses_logins = |own: &&Forge| own.follows_permissions && own.user_suffix.is_empty() && own.users.is_empty();
        for forge in forges.iter().filter(|_| uses_addresses).filter(uses_logins) {
            tracing::warn!(
                "users sign in by e-mail address, but `{}` knows them by login, so its private projects stay closed; \
                 set `user_claim` in [auth.oidc], or `user_suffix` or `users` in [[forge]]",
                forge.name
            );
        }
    }
}
