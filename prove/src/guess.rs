//! What a solver's model says of the programs' inputs.

use waveproof_reg::{Reg, Wave};
use waveproof_uop::Space;

use crate::terms::{Application, Model, Symbol};

/// An input on which the claim may fail. It speaks of few lanes, and of the bytes that those load.
#[derive(Clone, Debug, Default)]
pub struct Guess {
    /// Each with its lane, if it has lanes, and its value.
    pub registers: Vec<(Reg, Option<u32>, u32)>,
    pub bytes: Vec<GuessedByte>,
    pub failing_lane: Option<u32>,
    /// The mask of all the lanes that it speaks of.
    pub lanes: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct GuessedByte {
    pub space: Space,
    /// The low word, and then the high word in global memory and the bank elsewhere.
    pub address: [u32; 2],
    pub value: u8,
    /// Whether it was loaded before any store, so that it is surely what memory started with.
    pub is_initial: bool,
}

impl Guess {
    pub(crate) fn of(model: &Model, wave: Wave) -> Guess {
        let mut guess = Guess::default();
        for &(Application { symbol, ref args }, value) in model {
            match (symbol, &args[..]) {
                (Symbol::Lane(number), _) => {
                    let lane = value % wave.lanes() as u32;
                    guess.lanes |= 1 << lane;
                    guess.failing_lane = guess.failing_lane.or((number == 0).then_some(lane));
                }
                (Symbol::Register(reg), _) => {
                    guess.lanes |= args.first().map_or(0, |&lane| 1u64.wrapping_shl(lane));
                    guess.registers.push((reg, args.first().copied(), value));
                }
                (Symbol::Memory { space, stores }, &[low, high]) => {
                    let (address, value) = ([low, high], value as u8);
                    guess.bytes.push(GuessedByte { space, address, value, is_initial: stores == 0 });
                }
                _ => {}
            }
        }
        guess
    }
}
