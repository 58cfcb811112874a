//! Places as people count them. The index counts a column in bytes from 0, and people in characters from 1.

use refscope_resolve::{Entity, Place};
use refscope_syntax::Position;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{IndexedFile, Result, Visit};

/// A place in a file.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Spot {
    /// As `/project/directory/name`.
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

/// An entity in brief.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Named)]
#[non_exhaustive]
pub struct SymbolName {
    /// With the scopes around it.
    pub qualified_name: String,
    /// The same as its language writes it, such as `Run.execute` for `Run::execute`.
    pub display_name: String,
    /// Such as `function` or `class`.
    pub kind: &'static str,
    /// Where its name stands, at its definition if it has one.
    #[serde(flatten)]
    pub spot: Spot,
}

impl IndexedFile<'_> {
    /// A qualified name as this file's language writes it.
    pub fn display_name(self, qualified_name: &str) -> String {
        qualified_name.replace("::", self.language.scope_separator())
    }

    /// `None` if the file has no character there.
    pub(super) fn position(self, line: u32, column: u32) -> Result<Option<Position>> {
        let text = self.line(line)?;
        let character = column.checked_sub(1).and_then(|skipped| text.char_indices().nth(skipped as usize));
        Ok(character.map(|(offset, _)| Position { line, column: offset as u32 }))
    }
}

impl Visit {
    /// The file of a place that one of this visit's answers gave.
    pub fn file_of(&self, place: Place) -> IndexedFile<'_> {
        assert!(self.visible.contains(place.slot), "the place is not from this visit");
        self.file_at(place.slot)
    }

    /// That place, by path, line and column.
    pub fn spot(&self, place: Place) -> Result<Spot> {
        let (file, Position { line, column }) = (self.file_of(place), place.position);
        let text = file.line(line)?;
        let column = text[..text.floor_char_boundary(column as usize)].chars().count() as u32 + 1;
        Ok(Spot { path: file.path.to_string(), line, column })
    }

    /// An entity's qualified name as its language writes it.
    pub fn display_name(&self, entity: &Entity) -> String {
        self.file_of(entity.place()).display_name(&entity.qualified_name)
    }

    /// An entity in brief.
    pub fn name_of(&self, entity: &Entity) -> Result<SymbolName> {
        Ok(SymbolName {
            qualified_name: entity.qualified_name.clone(),
            display_name: self.display_name(entity),
            kind: entity.kind.name(),
            spot: self.spot(entity.place())?,
        })
    }
}
