//! Shows what a wave does.
//!
//! [`trace`] records one run on the simulator's engine, and [`listing`] describes the instructions in it. Every view
//! draws on those two: [`text`], [`html`] and the [`debugger`]. [`comparison`] lines up two runs of one input, and
//! [`explain`] tells what one instruction means.

pub mod comparison;
pub mod debugger;
pub mod explain;
pub mod html;
mod json;
pub mod lanes;
pub mod lessons;
pub mod listing;
mod matrix;
pub mod text;
pub mod trace;
