//! Each step of the engine on its own.

#[path = "../model/input.rs"]
#[allow(dead_code)]
mod input;

mod cipher;
mod codecs;
mod ledger;
mod loser_tree;
mod parking;
mod pipe;
mod support;
