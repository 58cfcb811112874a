//! The snapshots in which a view looks terms up, and what makes that cost no more than their size.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use roaring::{MultiOps, RoaringBitmap};

use super::State;
use crate::holdings::Home;
use crate::memo::Memos;
use crate::text_index::Segment;
use crate::{FrameId, Slot};

/// A focus that holds at least one frame in this many finds them by position, and a smaller one by search.
const DENSE_SHARE: usize = 16;

/// Everything here is worked out at its first use, so that a new state costs nothing for each file.
#[derive(Default)]
pub(super) struct Focus {
    /// Places in the state's list of snapshots, or `None` for all of them.
    chosen: Option<Vec<usize>>,
    /// In order of home.
    groups: OnceLock<Vec<Group>>,
    pub(super) memos: Memos,
}

/// The snapshots in focus that have one home. In a data directory that is all of them.
pub(super) struct Group {
    pub(super) home: Home,
    places: Vec<usize>,
    holders: OnceLock<Holders>,
    /// For each of the home's segments, the runs of its entries that may be of these snapshots.
    runs: OnceLock<Vec<Vec<Range<u32>>>>,
}

/// The files that hold each frame.
pub(super) struct Holders {
    /// In order of frame, then of slot.
    slots: Vec<Slot>,
    index: Index,
}

enum Index {
    /// For each frame, where its slots start, and last where they all end.
    Starts(Vec<u32>),
    /// For each of the slots, its frame.
    Frames(Vec<FrameId>),
}

impl Focus {
    pub(super) fn on(chosen: Vec<usize>) -> Self {
        Self { chosen: Some(chosen), ..Self::default() }
    }

    pub(super) fn places(&self, state: &State) -> impl Iterator<Item = usize> + Clone {
        let all = 0..if self.chosen.is_none() { state.snapshots.len() } else { 0 };
        self.chosen.iter().flatten().copied().chain(all)
    }

    pub(super) fn groups(&self, state: &State) -> &[Group] {
        self.groups.get_or_init(|| {
            let (mut places, home) = (Vec::from_iter(self.places(state)), |place: usize| state.table(place).home);
            places.sort_by_key(|&place| home(place));
            let group = |places: &[usize]| Group {
                home: home(places[0]),
                places: places.to_vec(),
                holders: OnceLock::new(),
                runs: OnceLock::new(),
            };
            places.chunk_by(|&left, &right| home(left) == home(right)).map(group).collect()
        })
    }

    #[inline]
    pub(super) fn group_of<'a>(&'a self, state: &'a State, frame: FrameId) -> Option<&'a Group> {
        match self.groups(state) {
            [only] => Some(only),
            groups => {
                let home = state.caches.catalog.frames.stored(frame).home;
                Some(groups[groups.binary_search_by_key(&home, |group| group.home).ok()?].shared(state))
            }
        }
    }
}

impl Group {
    /// The same group in the focus that outlasts a search, if there is one.
    pub(super) fn shared<'a>(&'a self, state: &'a State) -> &'a Self {
        if let [only] = self.places[..] { &state.focus_on(only).groups(state)[0] } else { self }
    }

    /// Each file, with its frames.
    pub(super) fn files<'a>(&'a self, state: &'a State) -> impl Iterator<Item = (Slot, Range<FrameId>)> + Clone {
        self.places.iter().flat_map(|&place| {
            let frames = state.table(place).rows().stored.iter().map(|file| file.frames.clone());
            (state.starts[place]..).zip(frames)
        })
    }

    #[inline]
    pub(super) fn holders(&self, state: &State) -> &Holders {
        self.holders.get_or_init(|| {
            Holders::new(self.files(state).flat_map(|(slot, frames)| frames.map(move |frame| (frame, slot))))
        })
    }

    /// `None` if every entry may be of these snapshots.
    pub(super) fn runs(&self, state: &State, segments: &[Arc<Segment>]) -> Option<&[Vec<Range<u32>>]> {
        let runs = || {
            let documents: RoaringBitmap =
                self.places.iter().map(|&place| &state.table(place).rows().documents).union();
            segments.iter().map(|segment| segment.runs_holding(&documents)).collect()
        };
        (self.places.len() < state.snapshots.len()).then(|| &self.runs.get_or_init(runs)[..])
    }
}

impl Holders {
    fn new(pairs: impl Iterator<Item = (FrameId, Slot)> + Clone) -> Self {
        let (count, frame_count) =
            pairs.clone().fold((0, 0), |(count, end), (frame, _)| (count + 1, (frame as usize + 1).max(end)));
        if count * DENSE_SHARE < frame_count {
            let mut pairs: Vec<_> = pairs.collect();
            pairs.sort_unstable();
            let (frames, slots) = pairs.into_iter().unzip();
            return Self { slots, index: Index::Frames(frames) };
        }
        // A counting sort. Filling moves each start one place down, to where it belongs.
        let (mut starts, mut slots) = (vec![0u32; frame_count + 2], vec![0; count]);
        pairs.clone().for_each(|(frame, _)| starts[frame as usize + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        pairs.for_each(|(frame, slot)| {
            let next = &mut starts[frame as usize + 1];
            slots[*next as usize] = slot;
            *next += 1;
        });
        starts.pop();
        Self { slots, index: Index::Starts(starts) }
    }

    pub(super) fn of(&self, frame: FrameId) -> &[Slot] {
        match &self.index {
            Index::Starts(starts) => match starts.get(frame as usize..frame as usize + 2) {
                Some(&[start, end]) => &self.slots[start as usize..end as usize],
                _ => &[],
            },
            Index::Frames(frames) => {
                let start = frames.partition_point(|&own| own < frame);
                &self.slots[start..][..frames[start..].iter().take_while(|&&own| own == frame).count()]
            }
        }
    }
}
