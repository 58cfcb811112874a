//! Reads LLVM's TableGen.

use crate::facts::FactsBuilder;

pub(crate) fn read(_facts: &mut FactsBuilder) {}
