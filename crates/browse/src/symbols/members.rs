//! The members of a class, by the class or base that declares them.

use refscope_resolve::{Base, ClassMembers};
use refscope_syntax::clip;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Spot, Symbol};
use crate::{Error, Result, Visit};

/// A class's members, inherited ones included.
#[non_exhaustive]
pub struct Members {
    /// The class first, and then its bases, depth first.
    pub groups: Vec<MemberGroup>,
    /// How many members the filter leaves out.
    pub left_out: usize,
}

/// What one class declares.
#[non_exhaustive]
pub struct MemberGroup {
    /// The class, as its language writes it.
    pub display_name: String,
    /// `None` for a base that the indexed source does not define, whose members are therefore missing.
    pub spot: Option<Spot>,
    /// In the order of their declarations.
    pub members: Vec<Member>,
}

/// One member. Each overload is one.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// Without its scopes.
    pub name: String,
    /// Such as `function` or `member`.
    pub kind: &'static str,
    /// The qualified name of the class that declares it.
    pub declared_in: String,
    /// Its declaration there.
    #[serde(flatten)]
    pub spot: Spot,
    /// That declaration on one line.
    pub signature: String,
    /// The first line of its comment, and the rest of a sentence that the line breaks off.
    pub summary: String,
    /// Whether it leaves its body to the derived classes.
    pub is_pure: bool,
    /// Whether it overrides a method of a base.
    pub is_override: bool,
    /// The qualified name of the nearest listed class that overrides it.
    pub overridden_in: Option<String>,
    /// That of the nearest which declares it again although it is not virtual.
    pub hidden_in: Option<String>,
}

impl Members {
    /// The members of every group.
    pub fn all(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    /// The bases whose members are missing.
    pub fn unknown_bases(&self) -> Vec<&str> {
        self.groups.iter().filter(|group| group.spot.is_none()).map(|group| &*group.display_name).collect()
    }
}

impl Member {
    /// Its marks as words, such as `pure` and `overridden in Box`.
    pub fn marks(&self) -> Vec<String> {
        let bare = |class: &String| class.rsplit("::").next().unwrap_or(class).to_owned();
        let marks = [
            self.is_pure.then(|| "pure".to_owned()),
            self.is_override.then(|| "override".to_owned()),
            self.overridden_in.as_ref().map(|class| format!("overridden in {}", bare(class))),
            self.hidden_in.as_ref().map(|class| format!("hidden in {}", bare(class))),
        ];
        marks.into_iter().flatten().collect()
    }

    fn fits(&self, words: &[String]) -> bool {
        let text = [&*self.name, &self.signature, &self.summary, &self.marks().join(" ")].join(" ").to_lowercase();
        words.iter().all(|word| text.contains(word))
    }
}

impl Visit {
    /// The members of a class whose signature, summary or marks hold every word of `filter`, in any case.
    pub fn members(&self, symbol: &Symbol, filter: &str) -> Result<Members> {
        let (entity, kind) = (symbol.entity(), symbol.entity().kind.name());
        let class = symbol.entities.iter().find(|own| own.kind.is_class());
        let class = class.ok_or_else(|| {
            Error::invalid(format!("`{}` has no members: its kind is {kind}.", self.display_name(entity)))
        })?;
        let (words, mut left_out) = (Vec::from_iter(filter.split_whitespace().map(str::to_lowercase)), 0);
        let group = |ClassMembers { class, members, .. }| {
            let class = match class {
                Base::Known(class) => class,
                Base::Named(display_name) => return Ok(MemberGroup { display_name, spot: None, members: Vec::new() }),
            };
            let member = |own: refscope_resolve::Member| {
                Ok(Member {
                    spot: self.spot(own.entity.place())?,
                    kind: own.entity.kind.name(),
                    name: own.entity.name.replace(
                        "operator ",
                        if own.description.signature.contains(&own.entity.name) { "operator " } else { "operator" },
                    ),
                    declared_in: class.qualified_name.clone(),
                    summary: summary(&own.description.documentation),
                    signature: own.description.signature,
                    is_pure: own.is_pure,
                    is_override: own.is_override,
                    overridden_in: own.overridden_in,
                    hidden_in: own.hidden_in,
                })
            };
            let mut members = members.into_iter().map(member).collect::<Result<Vec<_>>>()?;
            left_out += members.extract_if(.., |member| !member.fits(&words)).count();
            Ok(MemberGroup { display_name: self.display_name(&class), spot: Some(self.spot(class.place())?), members })
        };
        let groups = self.resolver.members(&self.view, class)?.into_iter().map(group).collect::<Result<_>>()?;
        Ok(Members { groups, left_out })
    }
}

fn summary(comment: &str) -> String {
    const LONGEST_SUMMARY_BYTES: usize = 300;
    let lines = Vec::from_iter(
        comment.lines().map(str::trim).take_while(|line| !line.is_empty() && !line.starts_with(['@', '\\'])),
    );
    let (first, text) = (comment.lines().next().unwrap_or_default(), lines.join(" ") + " ");
    let end = text.match_indices(". ").map(|(at, _)| at + 1).find(|&end| end >= first.len()).unwrap_or(text.len());
    clip(if lines.is_empty() { first } else { text[..end].trim_end() }, 0..0, LONGEST_SUMMARY_BYTES).to_string()
}
