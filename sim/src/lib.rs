//! A bit-accurate simulator of AMD GCN, CDNA and RDNA wavefronts.

pub mod asm;
pub mod diagnostic;
pub mod reg;
pub mod target;
