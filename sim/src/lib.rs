//! A bit-accurate simulator of AMD GCN, CDNA and RDNA wavefronts.
//!
//! Text goes one way: [`asm`] parses it, [`lift`] turns each instruction into the micro-ops of [`uop`] as [`isa`]
//! defines it, and [`engine`] runs those. [`run`] does all that for one wave, and [`launch`] for a kernel's grid.
//!
//! ```
//! use waveproof_sim::asm::{self, TargetRequest};
//! use waveproof_sim::{diagnostic::Source, reg::Reg, run, state::State};
//!
//! // Each lane whose v0 is not zero takes v1 = v0 + 10.
//! let source = Source::new("if.s", "v_cmpx_ne_u32 0, v0\nv_add_nc_u32 v1, 10, v0");
//! let module = asm::parse(&source, &TargetRequest { mcpu: Some("gfx1100".into()), wave: None })?;
//! let mut input = State::new(module.target.wave());
//! input.set_lane(Reg::V(0), 2, 5);
//!
//! let end = run::run(&module, &module.functions[0], &input, run::Options::default())?.state;
//! assert_eq!(end.exec(), 0b100);
//! assert_eq!(end.values(Reg::V(1))[..4], [0, 0, 15, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Name a processor, a register or an input | [`target`], [`reg`], [`state`] |
//! | Find missing waits | [`hazard`] |
//! | Show an error in a file | [`diagnostic`] |
//! | Write an analysis that knows no opcode | [`lift::single`], [`uop`], [`expr`] |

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
