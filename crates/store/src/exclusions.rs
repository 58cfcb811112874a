//! Remembers which files a project leaves out, so that its repository does not show what its index hides.
//!
//! The patterns are a setting under the project's name. Once that name is free for another, they lie under its row.

use crate::access::set_setting;
use crate::codec::lines;
use crate::sql::{self, Connection};
use crate::{Result, Snapshot, Store};

impl Store {
    /// The patterns that the project of a snapshot was last given, under whatever name.
    pub fn exclusions(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let query = "SELECT {CAST(value AS TEXT)|convert_from(value, 'UTF8')} FROM project AS own JOIN snapshot ON snapshot.project = own.id
                     JOIN project AS last ON last.id = ifnull(own.successor, own.id)
                     JOIN setting ON setting.name = 'exclusions/' || iif(last.removed IS NULL, last.name, '/' || last.id)
                     WHERE own.name = ? AND public_id = ?";
        let lists: Vec<(String,)> = self.record.look_up(query, &[&snapshot.project, &snapshot.id])?;
        Ok(lists.iter().flat_map(|(list,)| lines(list)).collect())
    }

    /// Replaces the patterns of each project. Call it before publishing them.
    pub fn set_exclusions(&self, projects: &[(&str, &[String])]) -> Result<()> {
        let query = "SELECT ifnull({CAST(setting.value AS TEXT)|convert_from(setting.value, 'UTF8')}, '')
                     FROM {json_each|each_name}(?) AS project
                     LEFT JOIN setting ON name = 'exclusions/' || project.value ORDER BY project.key";
        let names = serde_json::json!(Vec::from_iter(projects.iter().map(|project| project.0))).to_string();
        let stored: Vec<(String,)> = self.record.look_up(query, &[&names])?;
        let changed = Vec::from_iter(projects.iter().zip(stored).filter(|((_, new), (old,))| lines(old) != *new));
        if changed.is_empty() {
            return Ok(());
        }
        self.record.write(async |connection| {
            for ((project, patterns), _) in changed {
                set_setting(connection, &format!("exclusions/{project}"), patterns.join("\n").as_bytes()).await?;
            }
            Ok(())
        })
    }
}

/// Moves the patterns of a project that gives up its name.
pub(crate) async fn retire(connection: &mut Connection, name: &str, row: u32) -> Result<()> {
    let update = sql::query("UPDATE setting SET name = 'exclusions//' || ? WHERE name = 'exclusions/' || ?");
    update.bind(row).bind(name).execute(connection).await?;
    Ok(())
}

/// Gives a retired project's patterns to its new name.
pub(crate) async fn hand_on(connection: &mut Connection, row: u32, name: &str) -> Result<()> {
    let update = sql::query(
        "UPDATE setting SET name = 'exclusions/' || ?1 WHERE name = 'exclusions//' || ?2
         AND NOT EXISTS (SELECT 1 FROM setting WHERE name = 'exclusions/' || ?1)",
    );
    update.bind(name).bind(row).execute(connection).await?;
    Ok(())
}
