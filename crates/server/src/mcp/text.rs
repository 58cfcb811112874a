//! Lays out answers as plain text, in pages small enough for a model's context.

use refscope_browse::{Error, Result, format};

/// A page ends after the item that takes it past this.
const PAGE_BYTES: usize = 24_000;
const MOST_ITEMS: usize = 2000;

/// One page of a list.
pub(super) struct Paged {
    /// How many items come before it.
    pub(super) start: usize,
    /// The most items on it.
    pub(super) limit: usize,
    /// The argument that names a page, and its value on the first.
    cursor: (&'static str, usize),
}

impl Paged {
    /// By `start`, from 0.
    pub(super) fn list(start: Option<u32>, limit: usize) -> Self {
        Self { start: start.unwrap_or(0) as usize, limit: limit.clamp(1, MOST_ITEMS), cursor: ("start", 0) }
    }

    /// By `line`, from 1.
    pub(super) fn lines(line: Option<u32>, limit: usize) -> Self {
        Self { cursor: ("line", 1), ..Self::list(line.map(|line| line.saturating_sub(1)), limit) }
    }

    /// The heading of a page of a file's lines, or a refusal if the page lies past them.
    pub(super) fn heading_of_lines(&self, title: &str, lines: u32) -> Result<String> {
        if self.start >= lines.max(1) as usize {
            return Err(Error::invalid(format!("{title} ends at line {lines}.")));
        }
        Ok(format!("{title}: {}", format::count(lines, "line")))
    }

    /// Draws `items`, which begin at [`Self::start`], and says how to go on if some are left.
    pub(super) fn draw<T>(
        &self,
        heading: String,
        items: impl IntoIterator<Item = T>,
        mut draw: impl FnMut(T) -> Result<String>,
    ) -> Result<String> {
        let mut page = heading;
        for (shown, item) in items.into_iter().enumerate() {
            if shown == self.limit || (shown > 0 && page.len() > PAGE_BYTES) {
                let (name, first) = self.cursor;
                return Ok(format!("{page}\n[More: call again with {name}={}]", first + self.start + shown));
            }
            page.push('\n');
            page.push_str(&draw(item)?);
        }
        Ok(page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_ends_at_its_limit_or_its_size_and_names_the_next() {
        let page = |limit, item: &str| {
            let paged = Paged { start: 4, limit, cursor: ("line", 1) };
            paged.draw("h".to_owned(), [item; 3], |item| Ok(item.to_owned())).unwrap()
        };
        assert_eq!(page(3, "x"), "h\nx\nx\nx");
        assert_eq!(page(2, "x"), "h\nx\nx\n[More: call again with line=7]");
        assert!(page(3, &"x".repeat(PAGE_BYTES)).ends_with("x\n[More: call again with line=6]"));
    }
}
