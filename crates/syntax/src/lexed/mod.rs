//! Languages that a lexer is enough for. Their files are many and large, so each is read in one pass.

pub(crate) mod assembly;
pub(crate) mod cmake;
pub(crate) mod device_tree;
mod ir_token;
pub(crate) mod kconfig;
pub(crate) mod keyworded;
pub(crate) mod llvm;
pub(crate) mod make;
pub(crate) mod mir;
pub(crate) mod mlir;
mod recorder;
