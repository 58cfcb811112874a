//! One search from its plan to its pages. Files are read only as far as a caller's question needs.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use refscope_store::{Candidates, Slot, View};
use roaring::RoaringBitmap;

use crate::lines::{Matcher, verifier};
use crate::plan::{Leaf, Plan, Planner};
use crate::query::{Field, Interpretation, TokenPattern};
use crate::sources::TextOnly;
use crate::{Budget, FileHit, LineOptions, Occurrence, Query, Reading, SearchError, Sort, Sources, scope};

type Result<T> = std::result::Result<T, SearchError>;

/// How many files are verified, or have their lines made, in one step.
const FILES_PER_STEP: usize = 64;
/// No file is read faster than this, so a count that would need to is not begun.
const LEAST_TIME_PER_FILE: Duration = Duration::from_micros(30);

/// How to run a search.
#[derive(Clone, Default)]
pub struct Options {
    /// The order of the files.
    pub sort: Sort,
    /// The time for finding the files. Making the lines of a page gets as much again.
    pub budget: Budget,
    /// Who answers for history and qualified names.
    pub sources: Option<Arc<dyn Sources>>,
}

/// How many files match, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Total {
    /// The files that are known to match.
    pub files: u64,
    /// Whether there can be no more.
    pub is_exact: bool,
    /// The files that may match and have not been read.
    pub unread: u64,
    /// Whether time ran out, so that pages lack files.
    pub out_of_time: bool,
}

/// A search of one view.
pub struct Search {
    pub(crate) view: Arc<View>,
    pub(crate) visible: RoaringBitmap,
    /// A list has none.
    pub(crate) asked: Option<Asked>,
    pub(crate) options: Options,
    /// One for each batch that has been planned. No two speak of one file.
    pub(crate) plans: Vec<Plan>,
    pub(crate) unplanned: VecDeque<Candidates>,
    pub(crate) leaves: Vec<Arc<Leaf>>,
    /// Every candidate, best first.
    pub(crate) order: Vec<Slot>,
    pub(crate) matching: RoaringBitmap,
    pub(crate) unread: RoaringBitmap,
    /// The names whose definitions are shown even if they lie beyond a file's first lines, and their files.
    pub(crate) featured: (Vec<String>, RoaringBitmap),
    pub(crate) out_of_time: bool,
}

pub(crate) struct Asked {
    pub(crate) query: Query,
    interpretation: usize,
    pub(crate) scope: RoaringBitmap,
    /// See [`Planner::known_names`].
    pub(crate) known_names: Vec<String>,
}

impl Asked {
    pub(crate) fn interpretation(&self) -> &Interpretation {
        &self.query.interpretations[self.interpretation]
    }
}

impl Search {
    /// Plans a search of the `visible` files. Nothing else is counted, ranked or suggested.
    pub fn new(view: Arc<View>, visible: &RoaringBitmap, query: &Query, options: Options) -> Result<Self> {
        let scope_in = |revision: &str| {
            let is_default = options.sources.as_deref().unwrap_or(&TextOnly).means_default(visible, revision)?;
            Ok(scope::of_query(&view, visible, query, if is_default { "" } else { revision })?)
        };
        Self::within(&view, visible, &scope_in, query, &options)
    }

    fn within(
        view: &Arc<View>,
        visible: &RoaringBitmap,
        scope_in: &dyn Fn(&str) -> Result<RoaringBitmap>,
        query: &Query,
        options: &Options,
    ) -> Result<Self> {
        let mut scopes = HashMap::new();
        let mut attempt = |interpretation: usize| {
            let revision = query.revision_of(&query.interpretations[interpretation]);
            let scope = scopes.remove(revision).map_or_else(|| scope_in(revision), Ok)?;
            scopes.insert(revision, scope.clone());
            Self::planned(
                view,
                visible,
                Asked { query: query.clone(), interpretation, scope, known_names: Vec::new() },
                options,
            )
        };
        let loosest = query.interpretations.len() - 1;
        for interpretation in 0..loosest {
            let mut search = attempt(interpretation)?;
            let one_line = LineOptions { limit: Some(1), ..LineOptions::default() };
            if search.has_files(1)? || search.out_of_time || !search.split_hits(1, &one_line)?.is_empty() {
                return Ok(search);
            }
        }
        attempt(loosest)
    }

    /// Pages, counts and exports places that are already known. By relevance, files keep the order given.
    pub fn of_list(
        view: Arc<View>,
        visible: &RoaringBitmap,
        files: Vec<(Slot, Vec<Occurrence>)>,
        options: Options,
    ) -> Self {
        let (mut order, mut places) = (Vec::new(), crate::Occurrences::new());
        for (slot, more) in files.into_iter().filter(|file| visible.contains(file.0)) {
            let first_seen = || {
                order.push(slot);
                Vec::new()
            };
            places.entry(slot).or_insert_with(first_seen).extend(more);
        }
        let plan = Plan::settled(places.keys().collect());
        let mut search = Self::empty(view, visible, options);
        search.add_plan(plan, vec![Leaf::listed(places).into()], order);
        search
    }

    pub(crate) fn empty(view: Arc<View>, visible: &RoaringBitmap, options: Options) -> Self {
        Self {
            view,
            visible: visible.clone(),
            asked: None,
            options,
            matching: RoaringBitmap::new(),
            unread: RoaringBitmap::new(),
            plans: Vec::new(),
            unplanned: VecDeque::new(),
            leaves: Vec::new(),
            order: Vec::new(),
            featured: Default::default(),
            out_of_time: false,
        }
    }

    /// Its files come after those that are there.
    pub(crate) fn add_plan(&mut self, plan: Plan, leaves: Vec<Arc<Leaf>>, mut order: Vec<Slot>) {
        self.options.sort.arrange(&self.view, &mut order);
        self.matching |= &plan.sure;
        self.unread |= &plan.maybe - &plan.sure;
        self.leaves.extend(leaves);
        self.order.append(&mut order);
        self.plans.push(plan);
    }

    /// The query as it was read, in the form in which OpenGrok echoes one.
    pub fn echo(&self) -> String {
        self.asked.iter().map(|asked| asked.interpretation().root.to_string()).collect()
    }

    /// How the search box was read.
    pub fn reading(&self) -> Vec<Reading> {
        self.asked.iter().flat_map(|asked| asked.interpretation().reading.clone()).collect()
    }

    /// What was asked. A list of known places has no query.
    pub fn query(&self) -> Option<&Query> {
        self.asked.as_ref().map(|asked| &asked.query)
    }

    /// The branch or tag that is searched, or nothing for each project's default.
    pub fn revision(&self) -> &str {
        self.asked.as_ref().map_or("", |asked| asked.query.revision_of(asked.interpretation()))
    }

    /// Whether the query was taken in its most literal reading.
    pub fn is_literal(&self) -> bool {
        self.asked.as_ref().is_none_or(|asked| asked.interpretation == 0)
    }

    /// How many files match, as far as they have been read.
    pub fn total(&self) -> Total {
        let unplanned = self.unplanned.iter().map(|batch| batch.estimate).sum::<u64>();
        let (files, unread) = (self.matching.len(), self.unread.len() + unplanned);
        Total { files, is_exact: unread == 0, unread, out_of_time: self.out_of_time }
    }

    /// Reads until the total is exact or time runs out.
    pub fn count_all(&mut self) -> Result<()> {
        self.count_for(Duration::MAX)?;
        self.out_of_time |= !self.total().is_exact;
        Ok(())
    }

    /// Reads on for at most about `time`, to make the total exact if that is cheap.
    pub fn count_for(&mut self, time: Duration) -> Result<()> {
        if time / self.total().unread.max(1) as u32 <= LEAST_TIME_PER_FILE {
            return Ok(());
        }
        let budget = self.options.budget.at_most(time);
        while self.plan_more(&budget)? {}
        // Small steps at first, so that a short time is not overrun by much.
        let mut step = 8;
        while !self.unread.is_empty() && self.settle(self.unread.iter().take(step).collect(), &budget, false)? {
            step = (step * 2).min(FILES_PER_STEP);
        }
        Ok(())
    }

    /// Reads `files` to learn whether they match. Returns whether there was time.
    fn settle(&mut self, files: RoaringBitmap, budget: &Budget, will_show: bool) -> Result<bool> {
        for plan in &self.plans {
            match plan.verify(&files, verifier(&self.view, budget, will_show)) {
                Err(SearchError::OutOfTime) => return Ok(false),
                verified => self.matching |= verified?,
            }
        }
        self.unread -= files;
        Ok(true)
    }

    /// Takes up to `count` matching files from the order, starting at the candidate `*next`.
    fn take(&mut self, next: &mut usize, count: usize, budget: &Budget) -> Result<Vec<Slot>> {
        let (mut taken, mut least_step) = (Vec::new(), 1);
        while taken.len() < count {
            let Some(&slot) = self.order.get(*next) else {
                if !self.out_of_time && self.plan_more(budget)? {
                    continue;
                }
                self.out_of_time |= !self.unplanned.is_empty();
                break;
            };
            if self.unread.contains(slot) && !self.out_of_time {
                let step = (count - taken.len()).clamp(least_step, FILES_PER_STEP);
                let files = self.order[*next..].iter().filter(|&&slot| self.unread.contains(slot)).take(step);
                let will_show = count <= FILES_PER_STEP && least_step < FILES_PER_STEP;
                self.out_of_time = !self.settle(files.collect(), budget, will_show)?;
                least_step = (least_step * 2).min(FILES_PER_STEP);
            }
            taken.extend(self.matching.contains(slot).then_some(slot));
            *next += 1;
        }
        Ok(taken)
    }

    /// Whether at least `count` files match.
    pub(crate) fn has_files(&mut self, count: usize) -> Result<bool> {
        Ok(self.matching.len() >= count as u64
            || self.take(&mut 0, count, &self.options.budget.clone())?.len() == count)
    }

    /// The files from `start` on. The page is short only at the end, or if time ran out.
    pub fn page(&mut self, start: usize, count: usize, lines: &LineOptions) -> Result<Vec<FileHit>> {
        // One more, so that the total shows whether there is a next page.
        let wanted = start.saturating_add(count).saturating_add(1);
        let slots = self.take(&mut 0, wanted, &self.options.budget.clone())?;
        let slots: Vec<Slot> = slots.into_iter().skip(start).take(count).collect();
        let (budget, mut hits) = (self.options.budget.renewed(), Vec::new());
        for slots in slots.chunks(FILES_PER_STEP) {
            match self.lines(slots, lines, &budget) {
                Err(SearchError::OutOfTime) if !hits.is_empty() => {
                    self.out_of_time = true;
                    break;
                }
                more => hits.extend(more?),
            }
        }
        Ok(hits)
    }

    /// How many of the `count` files after the first `start` come to about `bytes`, and their size. It is at least one,
    /// if there is one.
    pub fn files_within(&mut self, start: usize, count: usize, bytes: u64) -> Result<(usize, u64)> {
        let slots = self.take(&mut 0, start.saturating_add(count), &self.options.budget.clone())?;
        let (mut files, mut size) = (0, 0);
        for own in slots.into_iter().skip(start).map(|slot| self.view.file(slot).size) {
            if files > 0 && size + own > bytes {
                break;
            }
            (files, size) = (files + 1, size + own);
        }
        Ok((files, size))
    }

    /// Gives the rest of the search another deadline, as when it outlasts the call that began it.
    pub fn set_budget(&mut self, budget: Budget) {
        self.options.budget = budget;
    }

    /// The lines of one file, whether or not it matches as a whole.
    pub fn file(&self, slot: Slot, lines: &LineOptions) -> Result<FileHit> {
        Ok(self.lines(&[slot], lines, &self.options.budget.renewed())?.remove(0))
    }

    /// Every file in order, with little in memory. The time limit holds for each step, not for the whole.
    pub fn hits(&mut self, lines: LineOptions) -> impl Iterator<Item = Result<FileHit>> {
        let (mut next, mut ready) = (0, Vec::new().into_iter());
        self.out_of_time = false;
        std::iter::from_fn(move || {
            while ready.len() == 0 && next < self.order.len() + usize::from(!self.unplanned.is_empty()) {
                match self.step(&mut next, &lines) {
                    Ok(hits) => ready = hits.into_iter(),
                    Err(error) => {
                        next = usize::MAX;
                        return Some(Err(error));
                    }
                }
            }
            ready.next().map(Ok)
        })
    }

    fn step(&mut self, next: &mut usize, lines: &LineOptions) -> Result<Vec<FileHit>> {
        let budget = self.options.budget.renewed();
        budget.check()?;
        if *next == self.order.len() && !self.plan_more(&budget)? {
            return Err(SearchError::OutOfTime);
        }
        let candidates: Vec<Slot> = self.order[*next..].iter().copied().take(FILES_PER_STEP / 2).collect();
        *next += candidates.len();
        if !self.settle(candidates.iter().collect::<RoaringBitmap>() & &self.unread, &budget, true)? {
            self.out_of_time = true;
            return Err(SearchError::OutOfTime);
        }
        let slots: Vec<Slot> = candidates.into_iter().filter(|&slot| self.matching.contains(slot)).collect();
        self.lines(&slots, lines, &budget.renewed())
    }

    fn lines(&self, slots: &[Slot], options: &LineOptions, budget: &Budget) -> Result<Vec<FileHit>> {
        let bare = LineOptions { context: 0, ..*options };
        let matcher = Matcher { view: &self.view, leaves: &self.leaves, options: bare, budget };
        let mut hits = matcher.files(slots)?;
        self.feature_definitions(&mut hits, &matcher)?;
        let matcher = Matcher { options: *options, ..matcher };
        hits.into_iter().map(|hit| matcher.with_context(hit)).collect()
    }

    /// A file that is listed first for its definition should show it.
    fn feature_definitions(&self, hits: &mut [FileHit], matcher: &Matcher) -> Result<()> {
        let (names, files) = &self.featured;
        let mut hits: Vec<_> = hits.iter_mut().filter(|hit| hit.has_more && files.contains(hit.slot)).collect();
        if hits.is_empty() {
            return Ok(());
        }
        let options = Options { budget: matcher.budget.clone(), ..Options::default() };
        let planner = planner(&self.view, &self.visible, &options);
        let leaf = |name: &String| planner.token(Field::Defs, &TokenPattern::Exact(name.clone())).map(Arc::new);
        let leaves = names.iter().map(leaf).collect::<Result<Vec<_>>>()?;
        let options = LineOptions { limit: Some(1), ..matcher.options };
        let slots: Vec<Slot> = hits.iter().map(|hit| hit.slot).collect();
        for (hit, definitions) in hits.iter_mut().zip(Matcher { leaves: &leaves, options, ..*matcher }.files(&slots)?) {
            if let (Some(last), Some(definition)) = (hit.lines.last_mut(), definitions.lines.into_iter().next())
                && definition.number > last.number
                && self.leaves.iter().any(|leaf| leaf.matches_code(&definition.text))
            {
                *last = definition;
            }
        }
        Ok(())
    }
}

pub(crate) fn planner<'a>(view: &'a View, visible: &'a RoaringBitmap, options: &'a Options) -> Planner<'a> {
    let sources = options.sources.as_deref().unwrap_or(&TextOnly);
    Planner {
        view,
        visible,
        budget: &options.budget,
        sources,
        assumes_code: false,
        region: None,
        known_names: &[],
        wanted: Vec::new(),
    }
}

/// The lines of one file that match any wanted term, split strings among them.
pub fn lines_of(view: &Arc<View>, slot: Slot, query: &Query, lines: &LineOptions, options: Options) -> Result<FileHit> {
    let file = RoaringBitmap::from([slot]);
    let query = query.of_text_only();
    let search = Search::within(view, &file, &|_| Ok(file.clone()), &query, &options)?;
    let mut hit = search.file(slot, lines)?;
    for line in search.split_hits(1, lines)?.into_iter().flat_map(|split| split.lines) {
        match hit.lines.binary_search_by_key(&line.number, |line| line.number) {
            Ok(index) if hit.lines[index].kind == crate::LineKind::Context => hit.lines[index] = line,
            Ok(_) => {}
            Err(index) => hit.lines.insert(index, line),
        }
    }
    Ok(hit)
}
