//! `refscope token`: makes, lists and revokes API tokens.

use std::process::ExitCode;

use anyhow::ensure;
use jiff::Timestamp;
use refscope_store::{Store, Token};

use crate::arguments::Data;
use crate::config::Period;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token and print its secret, which is not kept
    Create(NewToken),
    /// List the tokens
    List,
    /// Stop a token from working, at once
    Revoke {
        /// The token's name
        name: String,
    },
}

#[derive(clap::Args)]
struct NewToken {
    /// What to call it, such as the program that will use it
    #[arg(value_parser = name)]
    name: String,
    /// The user that it acts as [default: token:NAME]
    #[arg(long, value_parser = name)]
    user: Option<String>,
    /// A group that it acts in; may be repeated
    #[arg(long = "group", value_name = "GROUP", value_parser = name)]
    groups: Vec<String>,
    /// How long it works, such as 12h or 90d [default: until it is revoked]
    #[arg(long, value_name = "TIME")]
    expires_in: Option<Period>,
}

pub(super) fn run(Arguments { data, action }: Arguments) -> anyhow::Result<ExitCode> {
    let store = data.open()?;
    match action {
        Action::Create(token) => create(&store, token)?,
        Action::List => list(&store.tokens()?),
        Action::Revoke { name } => {
            ensure!(store.revoke_token(&name)?, "there is no token named `{name}`; see `refscope token list`");
            anstream::println!("Revoked {name}.");
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn create(store: &Store, NewToken { name, user, groups, expires_in }: NewToken) -> anyhow::Result<()> {
    let now = Timestamp::now();
    let expires = expires_in.map(|period| now.checked_add(period.0)).transpose()?.map(Timestamp::as_second);
    let user = user.unwrap_or_else(|| format!("token:{name}"));
    let token = Token { name, user, groups, created: now.as_second(), expires, revoked: None };
    let secret = refscope_server::new_token_secret()?;
    ensure!(
        store.add_token(&token, &secret)?,
        "a token named `{}` is in use; revoke it or choose another name",
        token.name
    );
    anstream::eprintln!("This token acts as {}. Copy it now; it cannot be shown again.", token.user);
    anstream::println!("{secret}");
    Ok(())
}

fn list(tokens: &[Token]) {
    let date = |seconds| Timestamp::from_second(seconds).unwrap_or_default().strftime("%F %R UTC");
    let row = |token: &Token| {
        let state = match (token.revoked, token.expires) {
            (Some(revoked), _) => format!("revoked {}", date(revoked)),
            (None, Some(expires)) if token.has_expired() => format!("expired {}", date(expires)),
            (None, Some(expires)) => format!("until {}", date(expires)),
            (None, None) => "until revoked".to_owned(),
        };
        [token.name.clone(), token.user.clone(), token.groups.join(","), state]
    };
    let rows: Vec<_> =
        [["NAME", "USER", "GROUPS", "STATE"].map(String::from)].into_iter().chain(tokens.iter().map(row)).collect();
    let [names, users, groups] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for [name, user, group, state] in rows {
        anstream::println!("{name:names$}  {user:users$}  {group:groups$}  {state}");
    }
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.trim().is_empty() && !text.contains(char::is_control);
    is_plain.then(|| text.trim().to_owned()).ok_or("a name cannot be empty or hold control characters")
}
