//! The `definition`, `references` and `callers` tools.
//!
//! Models count columns badly, so a place is a name and the line that it stands on.

use std::sync::Arc;

use refscope_search::{Certainty, Entity, Place, References};
use refscope_syntax::{Position, Role};

use super::text::Paged;
use crate::format::clipped;
use crate::symbols::line_text;
use crate::{Error, Reader, Result, format};

const DEFAULT_DEFINITIONS: usize = 10;
const DEFAULT_ROWS: usize = 50;
const MOST_LISTED: usize = 10;
const LINE_BYTES: usize = 200;
const DOCUMENTATION_BYTES: usize = 600;
const NARROWING: &str = "Give a qualified name (::name if it is global), a project, or a path and line";

/// What the arguments may mean, best first, and how sure that is if they give a place.
fn candidates(reader: &Reader) -> Result<(Vec<Entity>, Option<Certainty>)> {
    let (params, resolver) = (&reader.params, &reader.app.resolver);
    let name = params.required("name")?.trim().trim_end_matches("()");
    let (entities, certainty) = if let Some(line) = params.number("line")? {
        let slot = reader.file(params.required("path")?)?;
        let text = line_text(reader, slot, line)?.unwrap_or_default();
        let own_name = name.rsplit([':', '.']).next().unwrap_or(name);
        let answers = text.match_indices(own_name).map(|(column, _)| Position { line, column: column as u32 });
        let mut answers = answers.filter_map(|position| resolver.answer(&reader.view, slot, position).transpose());
        let answer = answers.find(|answer| answer.as_ref().map_or(true, |answer| answer.name == own_name));
        let absent = || format!("`{own_name}` is not a name on line {line}: {}", clipped(text.trim(), 0, LINE_BYTES));
        let answer = answer.ok_or_else(|| Error::not_found(absent()))??;
        (answer.candidates, Some(answer.certainty))
    } else {
        let only = params.get("project").or(params.get("path"));
        only.map(|path| reader.locate(path)).transpose()?;
        let is_wanted = |project: &str| only.is_none_or(|path| crate::tree::project(path) == project);
        let mut entities = Vec::new();
        for snapshot in reader.projects().filter(|own| is_wanted(&own.project) && !own.slots.is_empty()) {
            reader.budget.check()?;
            let too_common = || Error::bad_request(format!("Very many files declare `{name}`. {NARROWING}."));
            let namesakes = resolver.namesakes(&reader.view, snapshot.slots.start, name, &reader.budget)?;
            entities.extend(namesakes.ok_or_else(too_common)?);
        }
        (entities, None)
    };
    if entities.is_empty() {
        return Err(Error::not_found(format!("`{name}` is not declared in the indexed source. Try search.")));
    }
    Ok((entities, certainty))
}

fn doubt(certainty: Option<Certainty>) -> &'static str {
    match certainty {
        Some(Certainty::Likely) => " (likely, not certain)",
        Some(Certainty::Name) => " (matched by spelling alone)",
        _ => "",
    }
}

fn address(reader: &Reader, place: Place) -> String {
    format!("{}:{}", reader.view.file(place.slot).path, place.position.line)
}

pub(super) fn definition(reader: &Reader) -> Result<String> {
    let ((entities, certainty), paged) = (candidates(reader)?, Paged::list(reader, DEFAULT_DEFINITIONS)?);
    let heading = format!("{}{}", format::count(entities.len(), "candidate"), doubt(certainty));
    paged.draw(heading, entities.iter().skip(paged.start), |entity| {
        let description = reader.app.resolver.describe(&reader.view, entity)?;
        let mut text = format!(
            "{} {}\n  {}",
            entity.kind.name(),
            entity.qualified_name,
            clipped(&description.signature, 0, DOCUMENTATION_BYTES)
        );
        text.extend(
            clipped(&description.documentation, 0, DOCUMENTATION_BYTES).lines().map(|line| format!("\n  | {line}")),
        );
        for location in entity.locations.iter().take(MOST_LISTED) {
            let role = if location.role == Role::Definition { "defined" } else { "declared" };
            text += &format!("\n  {role} at {}", address(reader, location.place));
        }
        text.extend(rest(entity.locations.len()).map(|rest| format!("\n  {rest}")));
        Ok(text)
    })
}

fn rest(count: usize) -> Option<String> {
    (count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED))
}

/// The references to the one symbol that is meant, with its overloads if it is given by name alone, and their title.
fn references_to(reader: &Reader) -> Result<(Arc<References>, String)> {
    let (mut entities, certainty) = candidates(reader)?;
    let symbol =
        |entity: &Entity| (reader.view.snapshot_of(entity.place().slot).slots.start, entity.qualified_name.clone());
    let mut symbols: Vec<&Entity> = entities.iter().collect();
    symbols.sort_by_cached_key(|entity| symbol(entity));
    symbols.dedup_by_key(|entity| symbol(entity));
    if certainty.is_some() {
        entities.truncate(1);
    } else if symbols.len() > 1 {
        let choice = |entity: &&Entity| format!("{} at {}", entity.qualified_name, address(reader, entity.place()));
        let choices: Vec<_> = symbols.iter().take(MOST_LISTED).map(choice).chain(rest(symbols.len())).collect();
        let choices = choices.join("\n");
        return Err(Error::bad_request(format!("Several symbols have that name. {NARROWING}:\n{choices}")));
    }
    let references = reader.app.resolver.references(&reader.view, &entities, &reader.budget)?;
    let mut title = format!("{}{}", entities[0].qualified_name, doubt(certainty));
    if references.unread_files > 0 {
        title += &format!("; time ran out with {} unread", format::count(references.unread_files, "file"));
    }
    Ok((references, title))
}

pub(super) fn references(reader: &Reader) -> Result<String> {
    let ((references, title), paged) = (references_to(reader)?, Paged::list(reader, DEFAULT_ROWS)?);
    let heading = format!("{} to {title}", format::count(references.rows.len(), "reference"));
    let (mut group, mut file) = (None, None);
    paged.draw(heading, references.rows.iter().skip(paged.start), |row| {
        let (Place { slot, position, .. }, mut text) = (row.place, String::new());
        if group.replace(row.group) != Some(row.group) {
            let size = references.rows.iter().filter(|other| other.group == row.group).count();
            (text, file) = (format!("# {} ({size})\n", row.group.name()), None);
        }
        if file.replace(slot) != Some(slot) {
            text += &format!("{}\n", reader.view.file(slot).path);
        }
        let line = line_text(reader, slot, position.line)?.unwrap_or_default();
        Ok(format!("{text}  {}: {}", position.line, clipped(&line, position.column as usize, LINE_BYTES).trim()))
    })
}

pub(super) fn callers(reader: &Reader) -> Result<String> {
    let ((references, title), paged) = (references_to(reader)?, Paged::list(reader, DEFAULT_ROWS)?);
    let callers = reader.app.resolver.callers(&reader.view, &references)?;
    let heading = format!("{} of {title}", format::count(callers.len(), "caller"));
    paged.draw(heading, callers.iter().skip(paged.start), |calls| {
        let first = calls.sites.first().copied().unwrap_or(calls.function.place());
        let lines = calls.sites.iter().take(MOST_LISTED).skip(1).map(|site| site.position.line.to_string());
        let sites: Vec<_> = [address(reader, first)].into_iter().chain(lines).chain(rest(calls.sites.len())).collect();
        let doubt = if calls.is_undecided { " (may call a namesake)" } else { "" };
        Ok(format!("{} at {}{doubt}", calls.function.qualified_name, sites.join(", ")))
    })
}
