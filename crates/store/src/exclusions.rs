//! Remembers which files a project leaves out, so that its repository does not show what its index hides.

use crate::{Result, Store};

impl Store {
    /// The patterns last given to [`Store::set_exclusions`].
    pub fn exclusions(&self, project: &str) -> Result<Vec<String>> {
        let query = "SELECT CAST(value AS TEXT) FROM setting WHERE name = 'exclusions/' || ?";
        let patterns: Vec<String> = self.record.look_up(query, [project], |row| Ok(row.get(0)?))?;
        Ok(patterns.concat().lines().map(str::to_owned).collect())
    }

    /// Replaces a project's patterns. Call it before publishing the project.
    pub fn set_exclusions(&self, project: &str, patterns: &[String]) -> Result<()> {
        if self.exclusions(project)? == patterns {
            return Ok(());
        }
        self.record.write(async |connection| {
            let upsert = "INSERT OR REPLACE INTO setting VALUES ('exclusions/' || ?, CAST(? AS BLOB))";
            sqlx::query(upsert).bind(project).bind(patterns.join("\n")).execute(connection).await?;
            Ok(())
        })
    }
}
