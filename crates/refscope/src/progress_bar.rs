//! Shows an indexing run on standard error: as a bar on a terminal, and as a log line now and then elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bytesize::ByteSize;
use indicatif::{HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressStyle};
use refscope_indexer::{Phase, Progress, Status};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
pub(crate) const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

static TERMINAL: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Writes log lines above the bar instead of through it.
#[derive(Default)]
pub(crate) struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        TERMINAL.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A bar that counts files. It is drawn only on a terminal.
pub(crate) fn counting(label: &'static str) -> ProgressBar {
    counting_in(label, "files")
}

pub(crate) fn counting_in(label: &'static str, unit: &str) -> ProgressBar {
    let template = "{prefix:.bold} {bar:24.cyan/blue} {human_pos}/{human_len} UNIT, {eta} left";
    let style = ProgressStyle::with_template(&template.replace("UNIT", unit));
    let style = style.expect("the template is valid").progress_chars("━╸─");
    TERMINAL.add(ProgressBar::new(0).with_style(style).with_prefix(label))
}

/// Shows `progress` for as long as `work` runs.
pub(crate) fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let runs_after = |interval| finished.recv_timeout(interval) == Err(RecvTimeoutError::Timeout);
            if io::stderr().is_terminal() {
                let style = ProgressStyle::with_template("{prefix:.bold} {bar:24.cyan/blue} {wide_msg}");
                let style = style.expect("the template is valid").progress_chars("━╸─");
                let bar = TERMINAL.add(ProgressBar::new(BAR_STEPS).with_style(style));
                while runs_after(BAR_INTERVAL) {
                    let status = progress.status();
                    bar.set_prefix(status.phase.to_string());
                    bar.set_message(describe(&status));
                    bar.set_position((status.fraction() * BAR_STEPS as f64) as u64);
                }
                bar.finish_and_clear();
                TERMINAL.remove(&bar);
            } else {
                while runs_after(LOG_INTERVAL) {
                    let status = progress.status();
                    tracing::info!("{} {}", status.phase, describe(&status));
                }
            }
        });
        work()
    })
}

fn describe(status: &Status) -> String {
    let done = HumanCount(status.files_done);
    let unit = if status.phase == Phase::History { "commits" } else { "files" };
    let parts = [
        (status.files_total > 0).then(|| format!("{done}/{} {unit}", HumanCount(status.files_total))),
        (status.files_total == 0 && status.files_done > 0).then(|| format!("{done} files")),
        (status.bytes_done > 0).then(|| format!("{}/s", ByteSize(status.bytes_per_second()))),
        status.time_left().map(|left| format!("{:#} left", HumanDuration(left))),
        (!status.project.is_empty()).then(|| status.project.clone()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_gives_rate_and_time_left() {
        let status = Status {
            project: "demo".into(),
            files_done: 1500,
            files_total: 6000,
            bytes_done: 8 << 20,
            bytes_total: 32 << 20,
            elapsed: Duration::from_secs(4),
            ..Status::default()
        };
        assert_eq!(describe(&status), "1,500/6,000 files, 2.0 MiB/s, 12s left, demo");
    }
}
