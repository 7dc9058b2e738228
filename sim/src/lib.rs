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

pub mod expr;
pub mod launch;
pub mod memory;
pub mod run;
pub mod state;

pub use waveproof_asm::{self as asm, diagnostic, target};
pub use waveproof_engine as engine;
pub use waveproof_hazard as hazard;
pub use waveproof_isa::{isa, layout, lift};
pub use waveproof_reg::{self as reg, bit_set};
pub use waveproof_uop as uop;
