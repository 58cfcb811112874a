//! The languages that are built together with C and share its names: assembly, device trees and Kconfig.

use refscope_store::{Declared, Slot};
use refscope_syntax::{Include, Kind, Language, words};

use super::imports::Imports;
use super::standard::Standard;
use crate::engine::{
    Call, Candidate, Context, Meaning, NameAtSite, Rules, Semantics, SnapshotFacts, StandardLibrary, SymbolRef,
    TermSite,
};
use crate::{Certainty, Entity};

/// What a build puts before the name of a Kconfig option, and after it if the option is built as a module.
const OPTION_PREFIX: &str = "CONFIG_";
const MODULE_SUFFIX: &str = "_MODULE";
/// A name that more files than this declare is a placeholder in tests, such as `foo`, and links nothing.
const MOST_LINKED_FILES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BesideC {
    Assembly,
    DeviceTree,
    Kconfig,
}

fn is_c(language: Language) -> bool {
    language.family() == Language::C
}

impl SnapshotFacts<'_> {
    /// The functions and variables of this name that other files can link to, in the languages that are wanted.
    fn globals(&self, name: &str, is_wanted: fn(Language) -> bool) -> Vec<SymbolRef> {
        let mut slots = self.declaring(Declared::Member(name, ""));
        slots.retain(|&slot| is_wanted(self.view().file(slot).language));
        let sources = self.sources(if slots.len() <= MOST_LINKED_FILES { &slots } else { &[] });
        let is_global = |own: &SymbolRef| {
            matches!(own.kind, Kind::Function | Kind::Variable) && own.namespace() == Some("") && !own.is_internal()
        };
        sources.iter().flat_map(|source| source.named(name)).filter(is_global).collect()
    }

    /// The labels of this name that assembly exports, or that a macro such as `ENTRY` makes.
    pub(super) fn assembly_labels(&self, name: &str) -> Vec<SymbolRef> {
        let is_assembly = |language: Language| language.name() == "Assembly";
        let mut labels = self.globals(name, is_assembly);
        labels.retain(|label| self.is_exported(label));
        let made = self.made_by_macros(name, None).into_iter();
        labels.extend(made.filter(|own| is_assembly(self.view().file(own.source.slot).language)));
        labels
    }

    fn is_exported(&self, label: &SymbolRef) -> bool {
        let exports = |line: &str| {
            let directive = line.trim_start().trim_start_matches('.').split_whitespace().next().unwrap_or_default();
            ["globl", "global", "weak", "public"].iter().any(|own| own.eq_ignore_ascii_case(directive))
                && words::identifiers(line).any(|word| &line[word] == label.name())
        };
        let frames = || self.read(self.view().frames(&Vec::from_iter(self.view().frames_of(label.source.slot))));
        label.is_made() || frames().iter().any(|frame| frame.text.lines().any(exports))
    }

    /// The Kconfig option that a macro such as `CONFIG_TURBO` stands for.
    pub(super) fn kconfig_option(&self, from: Slot, macro_name: &str) -> Meaning {
        let Some(name) = macro_name.strip_prefix(OPTION_PREFIX) else { return Meaning::unknown() };
        let nearest = |name| self.options(name).into_iter().max_by_key(|own| self.nearness(from, own.source.slot));
        Meaning::of_symbols(Certainty::Exact, nearest(name).or_else(|| nearest(name.strip_suffix(MODULE_SUFFIX)?)))
    }

    fn options(&self, name: &str) -> Vec<SymbolRef> {
        self.globals(name, |language| language.name() == "Kconfig")
    }
}

impl Rules for BesideC {
    fn semantics(&self) -> Semantics {
        Semantics { macros_make_labels: *self == Self::Assembly, ..Imports::NONE.semantics() }
    }

    fn library(&self) -> &'static dyn StandardLibrary {
        &Standard
    }

    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot> {
        facts.header(from, include)
    }

    fn finish_lookup(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        found: Meaning,
    ) -> Meaning {
        let (facts, own) = (context.facts, context.file.source.slot);
        if *self == Self::Kconfig {
            return facts.kconfig_option(own, &format!("{OPTION_PREFIX}{}", name.name));
        }
        let in_c = || {
            let mut globals = if *self == Self::Assembly { facts.globals(name.name, is_c) } else { Vec::new() };
            globals.sort_by_key(|global| (global.role, std::cmp::Reverse(facts.nearness(own, global.source.slot))));
            let is_one = globals.iter().filter(|global| global.is_definition()).count() <= 1;
            globals.truncate(if is_one { 1 } else { usize::MAX });
            Meaning::of_symbols(if is_one { Certainty::Likely } else { Certainty::Name }, globals)
        };
        let found = found.or_else(|| context.macro_named(name.name, context.line.get(), true));
        let found = found.or_else(|| facts.kconfig_option(own, name.name));
        Imports::NONE.finish_lookup(context, site, name, call, found).or_else(in_c)
    }

    fn made_by_macros(&self, context: &Context, _: &TermSite, name: &NameAtSite) -> Vec<Candidate> {
        let made = context.facts.made_by_macros(name.name, Some(&context.file.visible));
        made.into_iter().map(Into::into).collect()
    }

    /// A label is the definition of a C prototype that C does not define. Each architecture may define an option.
    fn redeclarations(&self, context: &Context, symbol: &SymbolRef) -> Vec<SymbolRef> {
        let mut family = match self {
            Self::Assembly if context.facts.is_exported(symbol) => context.facts.globals(symbol.name(), is_c),
            Self::Kconfig => return [vec![symbol.clone()], context.facts.options(symbol.name())].concat(),
            _ => Vec::new(),
        };
        family.truncate(if family.iter().any(SymbolRef::is_definition) { 0 } else { usize::MAX });
        family.push(symbol.clone());
        family
    }

    fn spellings(&self, _: &SnapshotFacts, entity: &Entity) -> Vec<String> {
        let name = entity.name.clone();
        match self {
            Self::Kconfig => {
                vec![format!("{OPTION_PREFIX}{name}"), format!("{OPTION_PREFIX}{name}{MODULE_SUFFIX}"), name]
            }
            _ => vec![name],
        }
    }

    fn is_exported_to(&self, entity: &Entity, language: Language) -> bool {
        match self {
            Self::Assembly => is_c(language) && entity.locations.len() > 1,
            Self::DeviceTree => false,
            Self::Kconfig => {
                is_c(language) || matches!(language.name(), "Assembly" | "Device Tree" | "Makefile" | "CMake")
            }
        }
    }
}
