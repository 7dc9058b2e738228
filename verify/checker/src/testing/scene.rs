//! What a trial's registers and its memory have to agree on. All of it follows from the trial's seed.
//!
//! Pointers mostly lie far apart, anywhere in the address space. But some trials make them equal or nearly so, or aim
//! them at a global variable, and others make them null, barely aligned, or flat pointers to LDS and scratch.

use std::ops::Range;

use waveproof_sim::layout::{PAGE_BYTES, PRIVATE_APERTURE, SHARED_APERTURE};

use super::hints::{Home, Pointer, Reaches};
use super::inputs::mix;
use crate::contract::FRAME_BYTES;

#[derive(Clone, Copy)]
pub struct Scene(pub u64);

/// The things that a scene decides, each from its own random number.
#[derive(Clone, Copy)]
pub enum Topic {
    Apertures,
    Layout,
    Size,
    Stack,
    Region(usize),
    Corner(usize),
    Argument(u64),
    Distance(usize),
}

/// A pointer's value in lane 0, and what each further lane adds.
#[derive(Clone, Copy)]
pub struct Aim {
    pub start: u64,
    pub stride: u64,
}

/// Takes choices from a random number, a few bits at a time.
pub struct Choices(u64);

impl Choices {
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        let chosen = self.0 % count;
        self.0 /= count;
        chosen
    }

    #[inline]
    pub fn among<T: Copy, const N: usize>(&mut self, options: [T; N]) -> T {
        options[self.below(N as u64) as usize]
    }
}

impl Scene {
    #[inline]
    pub fn choices(self, topic: Topic) -> Choices {
        let (kind, index) = match topic {
            Topic::Apertures => (1, 0),
            Topic::Layout => (2, 0),
            Topic::Size => (3, 0),
            Topic::Stack => (4, 0),
            Topic::Region(pointer) => (5, pointer as u64),
            Topic::Corner(pointer) => (6, pointer as u64),
            Topic::Argument(offset) => (7, offset),
            Topic::Distance(pointer) => (0, pointer as u64),
        };
        Choices(mix(self.0 ^ (index << 3 | kind).wrapping_mul(0xe703_7ed1_a0b4_28db)))
    }

    /// The same scene, but for its [`Scene::turn`].
    pub fn in_turn(self, turn: usize) -> Scene {
        Scene(self.0 & u64::MAX >> 8 | (turn as u64) << 56)
    }

    /// Its place in a list of fewer than 256 things that are tried one after another.
    #[inline]
    pub fn turn(self) -> usize {
        (self.0 >> 56) as usize
    }

    /// Whether a kernel gets small sizes, tame floats and an early group, as it takes for all of its code to run.
    #[inline]
    pub fn is_realistic(self) -> bool {
        self.0 >> 20 & 3 != 0
    }

    /// For half of the other scenes: the wave is this far along the grid, and the kernel's sizes are a little beyond.
    #[inline]
    pub fn far_position(self) -> Option<u32> {
        let is_far = !self.is_realistic() && self.0 >> 34 & 1 == 0;
        is_far.then(|| 1 << [15, 16, 23, 24, 29, 30, 30, 31][(self.0 >> 35 & 7) as usize])
    }

    /// Mostly the usual ones, which are among the values that any word may take.
    pub fn apertures(self) -> [u32; 2] {
        let mut choices = self.choices(Topic::Apertures);
        let any = 1 + choices.below(0xfff0) as u32;
        let others = choices.among([[0x1_0000, 0x2_0000], [0x2000_0000, 0x1000_0000], [any << 16, (any + 1) << 16]]);
        if choices.below(4) == 0 { others } else { [SHARED_APERTURE, PRIVATE_APERTURE] }
    }

    /// `None` leaves it an ordinary value. A frame that is `at_zero` is a kernel's or a shader's.
    pub fn aim(
        self,
        index: usize,
        pointer: Pointer,
        variables: &[Range<u64>],
        frame_at_zero: bool,
        has_loops: bool,
    ) -> Option<Aim> {
        let (mut layout, mut corner) = (self.choices(Topic::Layout), self.choices(Topic::Corner(index)));
        let is_in_register = matches!(pointer.home, Home::Registers(..));
        if is_in_register && layout.below(if pointer.is_guess { 2 } else { 12 }) == 0 {
            return None;
        }
        let (arrangement, stride) =
            (layout.below(8), layout.among([0, 0x100, 0x1100, 0x1100, 0x0400_0000, 0x1_0000_1000]));
        let apart = |index: usize| self.region(index, pointer.reaches, stride, frame_at_zero);
        Some(match arrangement {
            0 | 1 if !pointer.is_restrict && corner.below(4) != 0 => {
                let variable = variables.get(layout.below(2 * variables.len().max(1) as u64) as usize);
                let shared = match variable.filter(|_| pointer.reaches.bytes() == 8) {
                    Some(variable) => Aim { start: variable.start, stride: 0 },
                    None => apart(0),
                };
                let distance: i64 = corner.among([0, 0, 0, 0, 0, 4, -4, 8, -8, 16, -16, 16, 32, 64, 1, 2]);
                // A loop's arrays may overlap from any round on.
                let mut far = self.choices(Topic::Distance(index));
                let reach = 4 << far.below(8);
                let distance =
                    if has_loops && far.below(3) == 0 { 4 * (reach + far.below(reach)) as i64 } else { distance };
                Aim { start: shared.start.wrapping_add_signed(distance), ..shared }
            }
            2 | 3 => {
                let own = apart(index + 1);
                let in_segment =
                    |aperture: u32, offset: u64, stride| Aim { start: u64::from(aperture) << 32 | offset, stride };
                let [shared, private] = self.apertures();
                match (corner.below(8), pointer.reaches) {
                    (0, Reaches::Global | Reaches::Flat) => Aim { start: 0, stride: 0 },
                    (0, Reaches::Lds | Reaches::Scratch) => {
                        Aim { start: corner.among([0, u32::MAX.into()]), stride: 0 }
                    }
                    (1 | 2, Reaches::Flat) if is_in_register => {
                        in_segment(shared, corner.among([0, 4, 16, 0x100]), 0x100)
                    }
                    (3, Reaches::Flat) if is_in_register => in_segment(private, corner.among([0, 4, 16, 0x100]), 0),
                    (4, _) => Aim { start: own.start + corner.among([1, 2, 3, 4, 4, 8, 8, 12]), ..own },
                    (5, Reaches::Global | Reaches::Flat) => Aim {
                        start: (own.start | (PAGE_BYTES - 1)) + 1 - corner.among([1, 2, 4, 4, 8, 12, 16, 32]),
                        ..own
                    },
                    _ => own,
                }
            }
            _ => apart(index + 1),
        })
    }

    /// A place that is well aligned, and far from those with other numbers.
    fn region(self, number: usize, reaches: Reaches, stride: u64, frame_at_zero: bool) -> Aim {
        let (mut choices, number) = (self.choices(Topic::Region(number)), number as u64);
        let anywhere = choices.below(1 << 24) << 8;
        // Now and then just below a carry into the high word.
        let low = choices.among([0, 0xffff_ff80, anywhere, 0x1000]);
        match reaches {
            Reaches::Global | Reaches::Flat => {
                let high = choices.among([0x100, 0x100, 0x2a00, 0x5500, 0x7f00]);
                Aim {
                    start: (if number < 3 || high < 0x7f00 { high + 0x50 * number } else { 0x100 * number } % 0x8000)
                        << 32
                        | low,
                    stride,
                }
            }
            Reaches::LowGlobal => Aim { start: (number + 1) << 24 | low & 0xff_ffff, stride: stride & 0xffff },
            Reaches::Lds => Aim { start: 0x8000 + number % 8 * 0x1000, stride: stride.min(0x40) },
            Reaches::Scratch => Aim {
                start: if frame_at_zero { FRAME_BYTES } else { 0 } + 0x400 + number % 15 * 0x1000,
                stride: stride.min(0x10),
            },
        }
    }
}
