//! The rules of each family of languages. A new language needs no change here if its [`Linkage`] picks the right rules.

mod beside_c;
mod c;
mod imports;
mod standard;
mod tablegen;

pub(crate) use c::is_standard_header;
pub(crate) use imports::path_of_import;

use beside_c::BesideC;
use imports::Imports;
use refscope_syntax::{Language, Linkage};

use crate::engine::Rules;

/// The one place where a language chooses its rules.
pub(crate) fn of(language: Language) -> &'static dyn Rules {
    match language.name() {
        "C" => &c::CFamily { has_overloads: false },
        "C++" => &c::CFamily { has_overloads: true },
        "TableGen" => &tablegen::TableGen,
        "Assembly" => &BesideC::Assembly,
        "Device Tree" => &BesideC::DeviceTree,
        "Kconfig" => &BesideC::Kconfig,
        "Objective-C" | "Objective-C++" => &Imports::OBJECTIVE_C,
        "Java" => &Imports::JAVA,
        "C#" => &Imports::CSHARP,
        "Rust" => &Imports::RUST,
        "JavaScript" | "TypeScript" | "TSX" | "Vue Component" | "Svelte" => &Imports::SCRIPT,
        "Scala" | "Swift" | "WGSL" => &Imports::BY_SPELLING,
        "Go" => &Imports::GO,
        "Kotlin" => &Imports::KOTLIN,
        "Python" => &Imports::PYTHON,
        _ => match language.linkage() {
            Linkage::Includes => &c::CFamily { has_overloads: true },
            Linkage::Packages => &Imports::PACKAGES,
            Linkage::Modules => &Imports::MODULES,
            Linkage::Files => &Imports::NONE,
        },
    }
}
