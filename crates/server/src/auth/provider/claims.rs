//! Reads a user's name and groups from what a provider says of them.

use refscope_browse::Identity;
use serde_json::Value;

use super::Failure;

/// Fills in what the ID token lacks. If either says that the address is not verified, it is not.
pub(super) fn add_user_info(claims: &mut Value, user_info: &Value) -> Result<(), Failure> {
    if user_info["sub"] != claims["sub"] {
        return Err(Failure("userinfo is about another user than the ID token".to_owned()));
    }
    for (name, value) in user_info.as_object().into_iter().flatten() {
        if claims[name].is_null() || (name == "email_verified" && denies(value)) {
            claims[name] = value.clone();
        }
    }
    Ok(())
}

/// Amazon Cognito and Apple write truth values as strings. A value that is not understood verifies nothing.
fn denies(flag: &Value) -> bool {
    !(flag.is_null() || flag == true || flag == "true")
}

/// The user that verified claims describe, or a sentence for them.
pub(in crate::auth) fn identity(claims: &Value, user_claim: &str, groups_claim: &str) -> Result<Identity, String> {
    let user = claim(claims, user_claim).and_then(Value::as_str).filter(|user| !user.is_empty());
    let user = user.ok_or_else(|| format!("The provider sent no `{user_claim}` claim to name you by."))?;
    if user_claim == "email" && denies(&claims["email_verified"]) {
        return Err(format!("The provider has not verified the address {user}."));
    }
    let groups = match claim(claims, groups_claim) {
        Some(Value::Array(groups)) => groups.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        Some(Value::String(group)) => vec![group.clone()],
        _ => Vec::new(),
    };
    Ok(Identity::new(user.to_owned(), groups))
}

/// The whole name comes first, since some providers name claims by URLs.
pub(super) fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    let nested = || name.split('.').try_fold(claims, |value, part| value.get(part));
    claims.get(name).or_else(nested).filter(|value| !value.is_null())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn groups_are_read_as_providers_write_them() {
        let claims = json!({
            "email": "ann@example.org",
            "groups": ["a", "b"],
            "team": "c",
            "realm_access": { "roles": ["d"] },
            "https://example.org/groups": ["e"],
        });
        for (name, groups) in [
            ("groups", "a b"),
            ("team", "c"),
            ("realm_access.roles", "d"),
            ("https://example.org/groups", "e"),
            ("x", ""),
        ] {
            assert_eq!(identity(&claims, "email", name).unwrap().groups.join(" "), groups);
        }
    }

    #[test]
    fn either_source_can_say_that_an_address_is_not_verified() {
        for (token, user_info) in
            [(json!(null), json!(false)), (json!(true), json!("false")), (json!(false), json!(true))]
        {
            let mut claims = json!({ "email": "ann@example.org", "email_verified": token });
            add_user_info(&mut claims, &json!({ "email_verified": user_info })).unwrap();
            assert!(identity(&claims, "email", "groups").is_err(), "{token} {user_info}");
        }
    }

    #[test]
    fn userinfo_about_another_user_adds_nothing() {
        let mut claims = json!({ "sub": "7" });
        for more in [json!({ "sub": "8", "groups": ["a"] }), json!({ "groups": ["a"] }), json!("7")] {
            assert!(add_user_info(&mut claims, &more).is_err());
        }
        assert_eq!(claims, json!({ "sub": "7" }));
    }

    #[test]
    fn a_missing_name_or_an_unverified_address_names_nobody() {
        let claims = json!({ "sub": "7", "email": "ann@example.org", "email_verified": false });
        assert!(identity(&claims, "email", "groups").unwrap_err().contains("not verified"));
        assert!(identity(&claims, "nickname", "groups").unwrap_err().contains("`nickname`"));
        assert_eq!(identity(&claims, "sub", "groups").unwrap().user, "7");
    }
}
