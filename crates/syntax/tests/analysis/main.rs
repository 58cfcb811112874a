//! What each language's analyser finds, as small sources with the answers written into them.

mod broken;
mod check;
mod cpp_declarations;
mod cpp_functions;
mod fixtures;
mod render;
mod tablegen;
