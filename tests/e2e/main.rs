//! Runs the real binary on small trees, as a user would. One binary keeps linking short.

mod harness;

mod agreement;
mod api;
mod call_paths;
mod classes;
mod faults;
mod first_start;
mod growth;
mod history;
mod hosts;
mod indexing;
mod languages;
mod limits;
mod narrowing;
mod neighbours;
mod pages;
mod pasting;
mod permalinks;
mod portal;
mod released_api;
mod serving;
mod symbols;
mod terminal;
mod trees;
mod updates;
