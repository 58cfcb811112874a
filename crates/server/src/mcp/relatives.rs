//! The `hierarchy`, `members` and `paths` tools.

use refscope_browse::{Relative, Result, Symbol, Visit, format};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::symbols::{symbol_at, title};
use super::text::Paged;

const DEFAULT_ROWS: usize = 100;
const DEFAULT_CHAINS: usize = 3;

/// Declares a tool's arguments: those that name a symbol and a page, and its own.
macro_rules! arguments {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        #[schemars(crate = "rmcp::schemars")]
        pub(super) struct $name {
            /// Such as Value or llvm::Value::getName
            name: String,
            /// With line: a file in which the name stands, to mean just what it means there
            path: Option<String>,
            /// The line of that file, from 1
            line: Option<u32>,
            /// Keep to this project
            project: Option<String>,
            /// An indexed branch or tag, instead of the default
            pub(super) rev: Option<String>,
            /// How many results to skip
            start: Option<u32>,
            /// How many results to give
            limit: Option<usize>,
            $($own)*
        }

        impl $name {
            /// The symbol, what to call it, and the page.
            fn open(&self, visit: &Visit, default_limit: usize) -> Result<(Symbol, String, Paged)> {
                let at = symbol_at(&self.name, &self.path, self.line, &self.project)?;
                let symbol = visit.symbol(&at)?;
                let title = title(visit, &at, &symbol, 0, &[]);
                Ok((symbol, title, Paged::list(self.start, self.limit.unwrap_or(default_limit))))
            }
        }
    };
}

arguments!(HierarchyArguments {});
arguments!(MemberArguments {
    /// Words that a member's signature or comment must hold
    words: Option<String>,
});
arguments!(PathArguments {
    /// The function to reach
    to: String,
});

pub(super) fn hierarchy(visit: &Visit, arguments: &HierarchyArguments) -> Result<String> {
    let (symbol, title, paged) = arguments.open(visit, DEFAULT_ROWS)?;
    let hierarchy = visit.hierarchy(&symbol)?;
    let [above, below] =
        if symbol.entity().kind.is_class() { ["bases", "derived"] } else { ["overrides", "overridden by"] };
    let heading = format!(
        "{title}: {above} {}, {below} {}{}",
        hierarchy.above.len(),
        hierarchy.below.len(),
        if hierarchy.is_complete { "" } else { "; the tree is too large to list whole" }
    );
    let heading = [&[&*heading], &hierarchy.blind_spots[..]].concat().join("\n");
    let rows = [(above, &hierarchy.above), (below, &hierarchy.below)];
    let (rows, mut last) = (rows.into_iter().flat_map(|(side, rows)| rows.iter().map(move |row| (side, row))), "");
    paged.draw(heading, rows.skip(paged.start), |(side, Relative { qualified_name, depth, spot, .. })| {
        let head = if std::mem::replace(&mut last, side) == side { String::new() } else { format!("# {side}\n") };
        let place =
            spot.as_ref().map_or("(not in the indexed source)".to_owned(), |at| format!("at {}:{}", at.path, at.line));
        Ok(format!("{head}{}{qualified_name} {place}", "  ".repeat(*depth)))
    })
}

pub(super) fn members(visit: &Visit, arguments: &MemberArguments) -> Result<String> {
    let (symbol, title, paged) = arguments.open(visit, DEFAULT_ROWS)?;
    let members = visit.members(&symbol, arguments.words.as_deref().unwrap_or_default())?;
    let mut heading = format!("{} of {title}", format::count(members.all().count(), "member"));
    heading.extend((members.left_out > 0).then(|| format!("; {} more lack those words", members.left_out)));
    heading.extend(
        members
            .unknown_bases()
            .iter()
            .map(|base| format!("\nThe base {base} is not indexed, so its members are missing.")),
    );
    let mut last = None;
    paged.draw(heading, members.all().skip(paged.start), |member| {
        let home = (&member.declared_in, &member.spot.path);
        let mut text =
            if last.replace(home) == Some(home) { String::new() } else { format!("# {} in {}\n", home.0, home.1) };
        text += &format!("  {}: ", member.spot.line);
        text.extend((!member.signature.contains(&member.name)).then(|| format!("{} from ", member.name)));
        text += &member.signature;
        text.extend(member.marks().iter().map(|mark| format!(" [{mark}]")));
        text.extend((!member.summary.is_empty()).then(|| format!(" | {}", member.summary)));
        Ok(text)
    })
}

pub(super) fn paths(visit: &Visit, arguments: &PathArguments) -> Result<String> {
    let (symbol, title, paged) = arguments.open(visit, DEFAULT_CHAINS)?;
    let found = visit.call_paths(&symbol, &arguments.to, false)?;
    let heading = format!("From {title}\n{}\n{}", found.summary, found.blind_spots.join("\n"));
    paged.draw(heading, (1..).zip(&found.paths).skip(paged.start), |(number, chain)| {
        let calls = chain.iter().map(|call| {
            let how = if call.is_virtual { " (virtual)" } else { "" };
            format!("\n  {}:{} calls {}{how}", call.spot.path, call.spot.line, call.callee)
        });
        Ok(format!("# chain {number}{}", String::from_iter(calls)))
    })
}
