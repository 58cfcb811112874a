//! What a webhook is about. It only says what to ask the host, so an old one that is sent again changes nothing.

use serde_json::Value;

/// What may have changed at a host.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notification {
    /// One repository.
    Repository {
        /// Its id.
        id: i64,
        /// Its path at the time.
        path: String,
        /// Whether only its branches or tags have changed.
        is_push: bool,
    },
    /// Anything, such as who is in a team.
    Anything,
}

impl Notification {
    /// Reads the JSON that any kind of host sends.
    pub fn of(payload: &[u8]) -> Self {
        let payload: Value = serde_json::from_slice(payload).unwrap_or_default();
        // GitLab's project hooks, its system hooks, and those of the others.
        let places = [
            ("/project/id", "/project/path_with_namespace"),
            ("/project_id", "/path_with_namespace"),
            ("/project_id", "/project_path_with_namespace"),
            ("/repository/id", "/repository/full_name"),
        ];
        let named = places
            .into_iter()
            .find_map(|(id, path)| Some((payload.pointer(id)?.as_i64()?, payload.pointer(path)?.as_str()?.to_owned())));
        named.map_or(Self::Anything, |(id, path)| Self::Repository { id, path, is_push: payload["ref"].is_string() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_webhook_names_one_repository_or_else_stands_for_anything() {
        let about = |is_push| Notification::Repository { id: 7, path: "acme/a".to_owned(), is_push };
        for (payload, meant) in [
            (r#"{"ref": "refs/heads/main", "repository": {"id": 7, "full_name": "acme/a"}}"#, about(true)),
            (r#"{"ref": "r", "project": {"id": 7, "path_with_namespace": "acme/a"}, "repository": {}}"#, about(true)),
            (
                r#"{"event_name": "user_add_to_team", "project_id": 7, "project_path_with_namespace": "acme/a"}"#,
                about(false),
            ),
            (r#"{"action": "removed", "scope": "team", "member": {"id": 7}}"#, Notification::Anything),
            (r#"{"ref": "refs/heads/main", "commits": [{"#, Notification::Anything),
        ] {
            assert_eq!(Notification::of(payload.as_bytes()), meant);
        }
    }
}
