//! The systems that are read, their programs, and what each can do.

use std::fmt;
use std::process::{Command, Stdio};

use crate::{Error, Result};

pub(crate) const MAX_REVISION_BYTES: usize = 1024;

/// A kind of version control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum System {
    /// `git`.
    Git,
    /// `hg`.
    Mercurial,
    /// `svn`.
    Subversion,
}

impl System {
    /// Whether it has [`crate::VersionControl::line_log`] and [`crate::LogFilter::changed`].
    pub fn searches_changes(self) -> bool {
        self != Self::Subversion
    }

    /// Whether blame says which number a line had in its origin. If not, it gives the number in the blamed commit.
    pub fn numbers_origins(self) -> bool {
        self != Self::Subversion
    }

    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Git => "git",
            Self::Mercurial => "hg",
            Self::Subversion => "svn",
        }
    }

    pub(crate) fn running(command: &Command) -> Self {
        let mut others = [Self::Mercurial, Self::Subversion].into_iter();
        others.find(|system| command.get_program() == system.program()).unwrap_or(Self::Git)
    }

    pub(crate) fn oldest_version(self) -> &'static str {
        match self {
            Self::Git => "2.32",
            Self::Mercurial => "5.6",
            Self::Subversion => "1.10",
        }
    }

    /// Refuses a program that is too old. It runs outside any repository, and in no queue, since its caller holds a turn.
    pub(crate) fn check_version(self) -> Result<()> {
        let mut command = Command::new(self.program());
        command.arg("--version").current_dir("/").envs([("LC_ALL", "C"), ("HGRCPATH", ""), ("HGPLAIN", "1")]);
        let output = command.stdin(Stdio::null()).output().map_err(|_| Error::Missing(self))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let found = text.split([' ', '(', ')', '\n']).skip_while(|word| *word != "version").nth(1).unwrap_or_default();
        let numbers = |version: &str| {
            Vec::from_iter(version.split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse::<u32>().ok()))
        };
        if numbers(found) < numbers(self.oldest_version()) {
            let found = if found.is_empty() { "unknown" } else { found }.to_owned();
            return Err(Error::TooOld { system: self, found });
        }
        Ok(())
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Git => "git",
            Self::Mercurial => "Mercurial",
            Self::Subversion => "Subversion",
        })
    }
}
