//! How far a pinned list is from empty: a plot of its length, and what is left in each directory.

use askama::Template;
use refscope_browse::{Changes, DirectoryProgress, OpenPin, TrendPoint, format};

use crate::http::Result;

/// The rest are folded away.
const DIRECTORIES_SHOWN: usize = 12;
/// The plot's measures, in pixels. Points stand at even steps, since tags and states are far from even in time.
const STEP: usize = 84;
const TOP: usize = 22;
const BASELINE: usize = 102;

#[derive(Template)]
#[template(path = "pins/progress.html")]
pub(super) struct Progress {
    /// Each with its x and y.
    points: Vec<(usize, usize, TrendPoint)>,
    uncounted: usize,
    directories: Vec<DirectoryProgress>,
}

impl Progress {
    pub(super) fn new(opened: &OpenPin, changes: &Changes) -> Result<Self> {
        let trend = opened.trend(changes)?;
        let highest = trend.points.iter().map(|point| point.count).max().unwrap_or(0).max(1);
        let placed = |(index, point): (usize, TrendPoint)| {
            (index * STEP + STEP / 2, BASELINE - point.count * (BASELINE - TOP) / highest, point)
        };
        let points = trend.points.into_iter().enumerate().map(placed).collect();
        Ok(Self { points, uncounted: trend.uncounted, directories: changes.by_directory() })
    }

    fn width(&self) -> usize {
        self.points.len() * STEP
    }

    /// Those that are shown, and those that are folded.
    fn tables(&self) -> [&[DirectoryProgress]; 2] {
        self.directories.split_at(self.directories.len().min(DIRECTORIES_SHOWN)).into()
    }
}
