//! Takes names and words from one function of a site, so that the examples of the help page find something there.

use std::sync::LazyLock;

use refscope_store::{Slot, View};
use refscope_syntax::{Class, Language, words};
use regex::{Captures, Regex};
use roaring::RoaringBitmap;

use crate::demoted::Demoted;
use crate::{Example, SearchError, scope};

/// Spread over the whole site.
const MOST_FILES_TRIED: usize = 200;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\b|\w+").expect("it is fixed"));
static PROSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b([a-z]{3,}) ([a-z]{2,}) ([a-z]{6,})\b").expect("it is fixed"));

/// A site's own words for those of [`EXAMPLES`](crate::EXAMPLES). The default changes none.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    replacements: Vec<(&'static str, String)>,
}

impl Sample {
    /// Finds a function that has a few words of prose in it.
    pub fn of(view: &View, visible: &RoaringBitmap) -> Result<Self, SearchError> {
        // Any batch of projects will do.
        let files = view.candidates(&scope::default_revisions(view, visible), Default::default, false)?.remove(0).files;
        let files = &files - &Demoted::of(&view.focused_on(&files)).0;
        let step = (files.len() as usize).div_ceil(MOST_FILES_TRIED).max(1);
        for slot in files.iter().step_by(step).filter(|&slot| view.file(slot).language.is_analysed()) {
            if let Some(sample) = Self::of_file(view, slot)? {
                return Ok(sample);
            }
        }
        Ok(Self::default())
    }

    fn of_file(view: &View, slot: Slot) -> Result<Option<Self>, SearchError> {
        let (file, Some(id)) = (view.file(slot), view.frames_of(slot).next()) else { return Ok(None) };
        let (frame, facts) = (view.frame(id)?, view.frame_facts(id)?);
        let starts: Vec<usize> =
            [0].into_iter().chain(frame.text.match_indices('\n').map(|found| found.0 + 1)).collect();
        let is_plain = |name: &str| name.len() >= 4 && name.is_ascii() && words::is_identifier(name);
        let in_function = |function: &refscope_syntax::Scope| {
            let start = |line: u32| starts.get(line.checked_sub(frame.first_line)? as usize).copied();
            let marks = facts.marks_in(start(function.first_line)?..start(function.last_line + 1)?);
            let texts = |wanted: &'static [Class]| {
                marks.iter().filter(|mark| wanted.contains(&mark.class)).map(|mark| &frame.text[mark.range()])
            };
            let is_word = |word: &str| !matches!(word, "and" | "or");
            let mut prose = texts(&[Class::Comment, Class::String]).flat_map(|text| PROSE.captures_iter(text));
            let [first, second, last] = prose.find(|found| is_word(&found[1]) && is_word(&found[2]))?.extract().1;
            let used = texts(&[Class::Name])
                .filter(|&name| is_plain(name) && name != function.name)
                .max_by_key(|name| name.len())?;
            let name = Some(function.name.as_str())
                .filter(|name| is_plain(name) && frame.text.contains(&format!("{name}(")))?;
            let (stem, extension) = file.name().split_once('.').filter(|parts| is_plain(parts.0))?;
            let (directory, project) = (file.path.rsplit('/').nth(1)?, &view.snapshot_of(slot).project);
            let is_fit = Language::from_word(extension) == Some(file.language)
                && words::is_identifier(directory)
                && !project.contains(' ')
                && !file.path.to_lowercase().contains("test");
            let replacements = [
                ("grow", name),
                ("gro", &name[..name.len() - 1]),
                ("size", used),
                ("out", first),
                ("of", second),
                ("memory", last),
                ("memor", &last[..last.len() - 1]),
                ("emory", &last[1..]),
                ("pool", stem),
                ("cpp", extension),
                ("lib", directory),
                ("demo", project),
            ];
            is_fit.then(|| Self { replacements: replacements.map(|(old, new)| (old, new.to_owned())).into() })
        };
        Ok(facts.scopes.iter().find_map(in_function))
    }

    /// What to type for an example on this site.
    pub fn reword(&self, example: &Example) -> String {
        let replace = |word: &Captures| {
            self.replacements.iter().find(|pair| pair.0 == &word[0]).map_or(&word[0], |pair| &pair.1).to_owned()
        };
        WORD.replace_all(example.text, replace).into_owned()
    }
}
