//! Asks a host who may read each repository, one after the other, so that a rate limit delays all of them alike.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use refscope_forge::{Error, Host, Repository};
use refscope_store::Hosted;

use super::Forge;

/// Answers are saved together, since each transaction waits for the disk.
const SAVING_PERIOD: Duration = Duration::from_secs(1);

/// Repositories are known by their rows.
#[derive(Default)]
pub(super) struct Readers {
    order: VecDeque<u32>,
    queued: BTreeMap<u32, Repository>,
    /// Those among them that are closed until the answer comes.
    closed: BTreeSet<u32>,
    answers: Vec<(u32, Vec<String>, i64)>,
    first_answer: Option<Instant>,
    /// Those for which the last asking failed, each with whether the host refused.
    faults: BTreeMap<u32, bool>,
}

impl Readers {
    /// One that is queued keeps its place, unless it is urgent. Those that are closed for want of an answer go first.
    pub(super) fn queue(&mut self, hosted: &Hosted, repository: &Repository, is_urgent: bool) {
        let is_queued = self.queued.insert(hosted.id, repository.clone()).is_some();
        let is_closed = hosted.trusted_until <= Timestamp::now().as_second() && !self.faults.contains_key(&hosted.id);
        self.closed.extend(is_closed.then_some(hosted.id));
        if is_urgent {
            self.order.retain(|id| *id != hosted.id);
            self.order.push_front(hosted.id);
        } else if !is_queued && is_closed {
            self.order.push_front(hosted.id);
        } else if !is_queued {
            self.order.push_back(hosted.id);
        }
    }

    pub(super) fn keep_only(&mut self, rows: &BTreeSet<u32>) {
        self.order.retain(|id| rows.contains(id));
        self.queued.retain(|id, _| rows.contains(id));
        self.closed.retain(|id| rows.contains(id));
        self.faults.retain(|id, _| rows.contains(id));
    }

    pub(super) fn unasked(&self) -> usize {
        self.order.len()
    }

    /// Whether some project is closed only because its first answer has yet to be saved.
    pub(super) fn awaits_first_answers(&self) -> bool {
        !self.closed.is_empty()
    }

    /// Fails only for a cause that holds for every repository, and this one then stays first.
    pub(super) fn ask_next(&mut self, host: &mut Host, forge: &Forge) -> Result<(), Error> {
        let Some((&id, repository)) = self.order.front().and_then(|id| self.queued.get_key_value(id)) else {
            return Ok(());
        };
        let until = Timestamp::now().as_second().saturating_add_unsigned(forge.trust().as_secs());
        match host.readers(repository) {
            Ok(logins) => {
                self.faults.remove(&id);
                self.answers.push((id, forge.users_of(&logins), until));
            }
            Err(cause @ (Error::RateLimited(_) | Error::BadToken)) => return Err(cause),
            Err(cause) => {
                // A refusal is an answer. After any other failure the last readers stand, until their time is over.
                let is_refused = matches!(cause, Error::NotFound | Error::Forbidden(_));
                self.answers.extend(is_refused.then_some((id, Vec::new(), 0)));
                if self.faults.insert(id, is_refused) != Some(is_refused) {
                    tracing::warn!("cannot learn who may read {} at {}: {cause}", repository.path, forge.name);
                }
            }
        }
        self.order.pop_front();
        self.queued.remove(&id);
        Ok(())
    }

    /// The answers that should be saved now.
    pub(super) fn take_answers(&mut self, is_pausing: bool) -> Vec<(u32, Vec<String>, i64)> {
        let has_waited = self.first_answer.get_or_insert_with(Instant::now).elapsed() >= SAVING_PERIOD;
        if !(is_pausing || has_waited || self.order.is_empty()) {
            return Vec::new();
        }
        self.first_answer = None;
        self.closed.retain(|id| self.queued.contains_key(id));
        std::mem::take(&mut self.answers)
    }

    pub(super) fn notices(&self) -> Vec<String> {
        let notice = |(is_refused, what)| {
            let count = self.faults.values().filter(|&&own| own == is_refused).count();
            (count > 0).then(|| format!("{what}: {count}. The log names them, with the cause."))
        };
        let kinds = [
            (true, "Repositories that are closed, since the token may not list their readers"),
            (false, "Repositories whose readers could not be confirmed, and which close if that lasts"),
        ];
        kinds.into_iter().filter_map(notice).collect()
    }
}
