//! A bit-accurate simulator of AMD GCN, CDNA and RDNA wavefronts.
//!
//! Text goes one way: [`asm`] parses it, [`lift`] turns each instruction into the micro-ops of [`uop`] as [`isa`]
//! defines it, and [`engine`] runs those. [`run`] does all that for one wave, and [`launch`] for a kernel's grid.

pub mod asm;
pub mod bit_set;
pub mod diagnostic;
pub mod engine;
pub mod expr;
mod functions;
pub mod hazard;
pub mod isa;
pub mod launch;
pub mod layout;
pub mod lift;
pub mod memory;
pub mod reg;
pub mod run;
pub mod state;
pub mod target;
pub mod uop;
