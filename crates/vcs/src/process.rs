//! Runs one process within a time limit, and bounds how many run at once.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::{Error, Result, System};

/// The most that one answer may have, unless it is for indexing.
pub(crate) const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const MAX_COMPLAINT_BYTES: u64 = 4096;
const CHUNK_BYTES: usize = 64 * 1024;

// Separate queues, so that neither indexing nor a slow remote holds up a page.
static REQUESTS: Queue = Queue::new(8);
static INDEXING: Queue = Queue::new(4);
static TRANSFERS: Queue = Queue::new(8);

/// Who waits for a call, which decides its queue and how its time is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    /// A reader waits. The limit covers the queue and the whole call.
    Request(Duration),
    /// The output grows with the repository, so the limit is on silence.
    Indexing(Duration),
    /// A call to a remote. The limit covers the call alone.
    Transfer(Duration),
}

impl Lane {
    pub(crate) const REQUEST: Self = Self::Request(Duration::from_secs(60));
    pub(crate) const INDEXING: Self = Self::Indexing(Duration::from_secs(600));
}

/// Lets a fixed number of processes run at once, and makes the rest wait.
struct Queue {
    free: Mutex<usize>,
    freed: Condvar,
}

struct Permit(&'static Queue);

impl Queue {
    const fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    fn take(&'static self, patience: Duration) -> Result<Permit> {
        let mut free = self.free.lock();
        self.freed.wait_while_for(&mut free, |free| *free == 0, patience);
        *free = free.checked_sub(1).ok_or(Error::Busy)?;
        Ok(Permit(self))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.free.lock() += 1;
        self.0.freed.notify_one();
    }
}

/// A running program and its output. Dropping it ends the process.
pub(crate) struct Process {
    child: Child,
    system: System,
    may_find_nothing: bool,
    chunks: Receiver<io::Result<Vec<u8>>>,
    complaint: Receiver<String>,
    chunk: Vec<u8>,
    consumed: usize,
    bytes_left: u64,
    limit: Duration,
    deadline: Option<Instant>,
    _group: Option<Group>,
    _permit: Permit,
}

/// A process group that ends when this is dropped, or when this process dies in any way. Git waits for a silent remote
/// for ever, and so do the helpers that it starts.
struct Group(Child);

impl Group {
    /// Its leader waits for the end of a pipe that only this process can write to.
    fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read line; kill -s TERM 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe.
        let _ = self.0.wait();
    }
}

impl Process {
    pub(crate) fn start(command: &mut Command, input: Vec<u8>, lane: Lane) -> Result<Self> {
        let asked = Instant::now();
        let (permit, limit, deadline) = match lane {
            Lane::Request(limit) => (REQUESTS.take(limit / 2)?, limit, Some(asked + limit)),
            Lane::Indexing(limit) => (INDEXING.take(Duration::MAX)?, limit, None),

            Lane::Transfer(limit) => (TRANSFERS.take(Duration::MAX)?, limit, Some(Instant::now() + limit)),
        };
        let system = System::running(command);
        let has_remote = matches!(lane, Lane::Transfer(_)) || system == System::Subversion;
        let group = has_remote.then(Group::new).transpose().map_err(Error::Io)?;
        if let Some(Group(leader)) = &group {
            command.process_group(leader.id() as i32);
        }
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let spawned = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if system == System::Git => Error::GitMissing,
            io::ErrorKind::NotFound => Error::Missing(system),
            _ => Error::Io(error),
        })?;

        // Each pipe has a thread, since a read or write cannot be given a time limit.
        if let Some(mut stdin) = child.stdin.take() {
            // If git stops reading, its exit status says why.
            thread::spawn(move || stdin.write_all(&input));
        }
        let chunks = read_chunks(child.stdout.take().expect("stdout is piped"));
        let complaint = read_complaint(child.stderr.take().expect("stderr is piped"));
        let bytes_left = if matches!(lane, Lane::Indexing(_)) { u64::MAX } else { MAX_OUTPUT_BYTES };
        Ok(Self {
            child,
            system,
            may_find_nothing: false,
            chunks,
            complaint,
            chunk: Vec::new(),
            consumed: 0,
            bytes_left,
            limit,
            deadline,
            _group: group,
            _permit: permit,
        })
    }

    /// Takes the exit status 1 for success, as in a search that finds nothing.
    pub(crate) fn may_find_nothing(mut self) -> Self {
        self.may_find_nothing = true;
        self
    }

    /// Refuses an answer of more than this size.
    pub(crate) fn at_most(mut self, bytes: u64) -> Self {
        self.bytes_left = bytes;
        self
    }

    /// The next byte, which is left to be read.
    pub(crate) fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.refill()?.then(|| self.chunk[self.consumed]))
    }

    /// All of the output of a call that must succeed.
    pub(crate) fn output(mut self) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        while self.refill()? {
            output.extend_from_slice(&self.chunk[self.consumed..]);
            self.consumed = self.chunk.len();
        }
        Ok(output)
    }

    /// The bytes before the next `end`, or `None` once git has finished well.
    pub(crate) fn field(&mut self, end: u8) -> Result<Option<Vec<u8>>> {
        let mut field = Vec::new();
        while self.refill()? {
            let rest = &self.chunk[self.consumed..];
            let length = rest.iter().position(|&byte| byte == end);
            field.extend_from_slice(&rest[..length.unwrap_or(rest.len())]);
            self.consumed += length.map_or(rest.len(), |length| length + 1);
            if length.is_some() {
                return Ok(Some(field));
            }
        }
        Ok((!field.is_empty()).then_some(field))
    }

    /// As [`Self::field`], with bytes that are not UTF-8 replaced.
    pub(crate) fn text(&mut self, end: u8) -> Result<Option<String>> {
        Ok(self.field(end)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Exactly the next `count` bytes.
    pub(crate) fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count);
        while bytes.len() < count {
            if !self.refill()? {
                return Err(Error::Failed("its output ended early".into()));
            }
            let end = self.chunk.len().min(self.consumed + count - bytes.len());
            bytes.extend_from_slice(&self.chunk[self.consumed..end]);
            self.consumed = end;
        }
        Ok(bytes)
    }

    /// Whether output is left. Its end is reported only after a good exit, so a cut answer never looks whole.
    fn refill(&mut self) -> Result<bool> {
        if self.consumed < self.chunk.len() {
            return Ok(true);
        }
        match self.chunks.recv_timeout(self.patience()?) {
            Ok(chunk) => (self.chunk, self.consumed) = (chunk?, 0),
            Err(RecvTimeoutError::Timeout) => return Err(Error::TimedOut(self.limit)),
            Err(RecvTimeoutError::Disconnected) => return self.check_exit().map(|()| false),
        }
        self.bytes_left =
            self.bytes_left.checked_sub(self.chunk.len() as u64).ok_or(Error::TooLarge(MAX_OUTPUT_BYTES))?;
        Ok(true)
    }

    fn patience(&self) -> Result<Duration> {
        let Some(deadline) = self.deadline else { return Ok(self.limit) };
        deadline.checked_duration_since(Instant::now()).ok_or(Error::TimedOut(self.limit))
    }

    fn check_exit(&mut self) -> Result<()> {
        let complaint = match self.complaint.recv_timeout(self.patience()?) {
            Err(RecvTimeoutError::Timeout) => return Err(Error::TimedOut(self.limit)),
            received => received.unwrap_or_default(),
        };
        let status = self.child.wait()?;
        if status.success() || (self.may_find_nothing && status.code() == Some(1)) {
            Ok(())
        } else if complaint.contains("promisor remote") || complaint.contains("lazy fetching disabled") {
            Err(Error::PartialClone)
        } else {
            // A program that is too old fails on some option, and does not say that its age is the cause.
            self.system.check_version()?;
            Err(Error::Failed(if complaint.is_empty() { status.to_string() } else { complaint }))
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_chunks(mut pipe: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let chunk = match pipe.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|count| buffer[..count].to_vec()),
            };
            if sender.send(chunk).is_err() {
                return;
            }
        }
    });
    receiver
}

fn read_complaint(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut start = Vec::new();
        // The rest is drained, or git would block on a full pipe. The exit status reports a failure in any case.
        let _ = pipe.by_ref().take(MAX_COMPLAINT_BYTES).read_to_end(&mut start);
        let _ = io::copy(&mut pipe, &mut io::sink());
        sender.send(String::from_utf8_lossy(&start).trim().to_owned())
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_past_the_bound_waits_for_a_turn() {
        static TWO: Queue = Queue::new(2);
        let (first, _second) = (TWO.take(Duration::ZERO).unwrap(), TWO.take(Duration::ZERO).unwrap());
        assert!(matches!(TWO.take(Duration::from_millis(1)), Err(Error::Busy)));
        let third = thread::spawn(|| TWO.take(Duration::MAX).is_ok());
        drop(first);
        assert!(third.join().unwrap());
    }

    #[test]
    fn an_endless_answer_is_refused() {
        let lane = Lane::Request(Duration::from_secs(600));
        let mut process = Process::start(Command::new("cat").arg("/dev/zero"), Vec::new(), lane).unwrap();
        let error = std::iter::repeat_with(|| process.bytes(1 << 20)).find_map(Result::err);
        assert!(matches!(error, Some(Error::TooLarge(_))));
    }

    #[test]
    fn a_missing_program_is_a_named_error() {
        let nowhere = tempfile::tempdir().unwrap();
        let lane = Lane::Request(Duration::from_secs(60));
        let started = Process::start(Command::new("git").env("PATH", nowhere.path()), Vec::new(), lane);
        assert!(matches!(started, Err(Error::GitMissing)));
    }
}
