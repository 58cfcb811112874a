//! Searches, completions and the finding of names, all within what a visitor may see.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use refscope_resolve::{Entity, Place};
use refscope_search::{
    Budget, Completions, FileHit, FoundFile, FoundSymbol, HistoryQuery, LineOptions, Occurrence, Occurrences, Options,
    Query, Request, Sample, Search, SearchError, Sort, Sources,
};
use refscope_store::{Field, Slot, Snapshot, View};
use refscope_syntax::words;
use roaring::RoaringBitmap;

use crate::{Error, IndexedFile, ProjectGroup, Result, SearchFor, Site, SymbolAt, Visit, history, paths};

/// For reading the lines of places that are known, of which a page has a bounded number.
const TIME_TO_SHOW: std::time::Duration = std::time::Duration::from_secs(10);

/// Occurrences by file, in the order in which they are listed.
pub(crate) type Places = Vec<(Slot, Vec<Occurrence>)>;

/// Answers the parts of a query that a file's own text cannot: its history, and what a qualified name means.
struct SiteSources {
    site: Arc<Site>,
    view: Arc<View>,
}

impl Sources for SiteSources {
    fn history(
        &self,
        view: &View,
        within: &RoaringBitmap,
        query: &HistoryQuery,
        budget: &Budget,
    ) -> Result<RoaringBitmap, SearchError> {
        history::files_with_commits(&self.site.store, view, within, query, budget)
    }

    fn qualified(
        &self,
        _: &View,
        within: &RoaringBitmap,
        name: &str,
        definitions_only: bool,
        budget: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        refscope_search::occurrences_of_name(&self.site.resolver, &self.view, within, name, definitions_only, budget)
    }

    fn group(&self, visible: &RoaringBitmap, name: &str) -> Option<RoaringBitmap> {
        let settings = self.site.settings.read().clone();
        let named = |fits: fn(&str, &str) -> bool| settings.groups.iter().filter(move |group| fits(&group.name, name));
        named(|left, right| left == right).chain(named(str::eq_ignore_ascii_case)).find_map(|group| {
            let members = self.view.snapshots().iter().filter(|snapshot| group.holds(&snapshot.project));
            Some(Snapshot::slots_of(members) & visible).filter(|files| !files.is_empty())
        })
    }

    fn means_default(&self, visible: &RoaringBitmap, revision: &str) -> Result<bool, SearchError> {
        Ok(crate::revisions::means_default(&self.view, visible, revision)?)
    }

    fn unmarked_definitions(&self, within: &RoaringBitmap, name: &str) -> Result<Occurrences, SearchError> {
        let mut found = Occurrences::new();
        for entity in self.site.resolver.unmarked_definitions(&self.view, within, name)? {
            let Place { slot, position, .. } = entity.place();
            let columns = position.column..position.column;
            found.entry(slot).or_default().push(Occurrence { line: position.line, columns });
        }
        Ok(found)
    }
}

impl SearchFor {
    pub(crate) fn query(&self) -> Result<Query> {
        let query = Query::parse(&self.request)?;
        let kept = self.reading.and_then(|index| query.readings().nth_back(index));
        Ok(kept.unwrap_or(query))
    }
}

impl Site {
    /// What searches of `view` know beyond the text, for a program that runs a [`Search`] by itself.
    pub fn search_sources(self: &Arc<Self>, view: &Arc<View>) -> Arc<dyn Sources> {
        Arc::new(SiteSources { site: self.clone(), view: view.clone() })
    }
}

impl Visit {
    /// Each group with its projects, in the order of the settings. A group with no visible project does not exist.
    pub fn groups(&self) -> Vec<(String, Vec<&Snapshot>)> {
        let with_members = |group: &ProjectGroup| {
            let members: Vec<_> = self.projects().filter(|snapshot| group.holds(&snapshot.project)).collect();
            (!members.is_empty()).then(|| (group.name.clone(), members))
        };
        self.site.settings.read().groups.iter().filter_map(with_members).collect()
    }

    /// The projects of one group.
    pub fn group(&self, name: &str) -> Option<Vec<&str>> {
        let (_, members) = self.groups().into_iter().find(|group| group.0 == name)?;
        Some(members.into_iter().map(|snapshot| &*snapshot.project).collect())
    }

    /// The same search, with the projects of its groups named one by one.
    pub fn expand_groups(&self, mut search: SearchFor) -> Result<SearchFor> {
        for name in BTreeSet::from_iter(std::mem::take(&mut search.groups)) {
            let projects = self.group(&name).ok_or_else(|| Error::invalid(format!("There is no group `{name}`.")))?;
            search.request.projects.extend(projects.into_iter().map(str::to_owned));
        }
        Ok(search)
    }

    /// Plans a search. Files are read only as pages or counts are asked of the result.
    pub fn search(&self, search: &SearchFor) -> Result<Search> {
        let query = self.expand_groups(search.clone())?.query()?;
        Ok(Search::new(self.view.clone(), &self.visible, &query, self.search_options(search.sort))?)
    }

    /// As [`Self::search`], for OpenGrok's clients. They offer types that no file has, and expect no files of those.
    pub fn search_of_any_type(&self, search: &SearchFor) -> Result<Search> {
        let query = Query::parse_with_any_type(&self.expand_groups(search.clone())?.request)?;
        let query = search.reading.and_then(|index| query.readings().nth_back(index)).unwrap_or(query);
        Ok(Search::new(self.view.clone(), &self.visible, &query, self.search_options(search.sort))?)
    }

    /// The lines of one file that a query selects.
    pub fn matching_lines(&self, file: IndexedFile, query: &Query, options: &LineOptions) -> Result<FileHit> {
        Ok(refscope_search::lines_of(&self.view, file.slot, query, options, self.search_options(Sort::default()))?)
    }

    /// The file and line that a search stands for, if it has just one hit. `prefers_definition` lets one definition do.
    pub fn single_hit(
        &self,
        search: &mut Search,
        prefers_definition: bool,
    ) -> Result<Option<(&str, refscope_search::Jump)>> {
        Ok(search.single_hit(prefers_definition)?.map(|jump| (&*self.view.file(jump.slot).path, jump)))
    }

    /// For a query that looks for one name by its spelling, the symbol that its first match in `hit` means.
    pub fn symbol_spelt(&self, query: &Query, hit: &FileHit) -> Option<SymbolAt> {
        let name = query.spelt_name()?;
        if name.contains("::") {
            return Some(SymbolAt::Name {
                path: format!("/{}/", paths::project(&hit.path)),
                name: name.to_owned(),
                signature: None,
            });
        }
        hit.lines.iter().find_map(|line| {
            let is_name =
                |found: &&Range<usize>| line.marks.iter().any(|mark| mark.class.is_name() && mark.range() == **found);
            let column = line.text[..line.matches.iter().find(is_name)?.start].chars().count() as u32 + 1;
            Some(SymbolAt::position(&hit.path, line.number, column))
        })
    }

    /// Words of the visible source, for examples that find something in it.
    pub fn sample(&self) -> Result<Sample> {
        Ok(Sample::of(&self.view, &self.visible)?)
    }

    fn search_options(&self, sort: Sort) -> Options {
        Options { sort, budget: self.budget.clone(), sources: Some(self.site.search_sources(&self.view)) }
    }

    /// Places that are already known, as a search that can be paged and exported.
    pub(crate) fn listing(&self, places: Places) -> Search {
        Search::of_list(self.view.clone(), &self.visible, places, self.search_options(Sort::default()))
    }

    /// The lines of all these places, or a refusal if there is no time to read them.
    pub(crate) fn lines_at(&self, places: Places, options: &LineOptions) -> Result<Vec<FileHit>> {
        let (count, mut search) = (places.len(), self.listing(places));
        // Finding the places may have taken all the time, and those that were found are still to be shown.
        search.set_budget(self.budget.renewed_for(TIME_TO_SHOW));
        let hits = search.page(0, count, options)?;
        if (hits.len() as u64) < search.total().files { Err(SearchError::OutOfTime.into()) } else { Ok(hits) }
    }

    /// Completes the word at `caret`, in characters, of one field of `request`.
    pub fn complete(&self, request: &Request, field: &str, caret: usize) -> Result<Completions> {
        Ok(refscope_search::complete(&self.view, &self.visible, request, field, caret)?)
    }

    /// The files whose paths best fit a few typed letters.
    pub fn find_files(&self, text: &str, limit: usize) -> Result<Vec<FoundFile>> {
        Ok(if limit == 0 {
            Vec::new()
        } else {
            refscope_search::best_files(&self.view, &self.all_files()?, text, limit)
        })
    }

    /// The definitions whose names best fit a few typed letters.
    pub fn find_symbols(&self, text: &str, limit: usize) -> Result<Vec<FoundSymbol>> {
        if limit == 0 {
            return Ok(Vec::new());
        }
        let (files, text) = (self.all_files()?, text.trim());
        let mut found = refscope_search::best_symbols(&self.view, &files, text, limit)?;
        if found.is_empty() && text.contains('.') {
            return self.find_symbols(&text.replace('.', "::"), limit);
        }
        // Looking for what macros make is costly, so it waits for a whole name that the code uses.
        let name = text.rsplit("::").next().unwrap_or(text);
        let is_whole =
            !words::is_identifier(name) || !self.view.focused_on(&files).frames_with(Field::Refs, name)?.is_empty();
        if is_whole && found.iter().all(|own| own.name != name) {
            let as_found = |entity: Entity| FoundSymbol {
                container: entity.qualified_name.rsplit_once("::").map_or("", |parts| parts.0).to_owned(),
                kind: entity.kind,
                slot: entity.place().slot,
                path: self.file_of(entity.place()).path.to_string(),
                line: entity.place().position.line,
                matches: std::iter::once(0..entity.name.len()).collect(),
                name: entity.name,
            };
            found.splice(
                ..0,
                self.site.resolver.unmarked_definitions(&self.view, &files, text)?.into_iter().map(as_found),
            );
            found.truncate(limit);
        }
        found.iter_mut().for_each(|own| own.container = self.file_at(own.slot).display_name(&own.container));
        Ok(found)
    }
}
