//! Whether an input meets the preconditions that only a run of BEFORE can show.

use std::ops::Range;

use waveproof_ir::Overlap;
use waveproof_sim::asm::Argument;
use waveproof_sim::layout::{ADDRESS_LIMIT, KERNARG, PAGE_BYTES, RUNTIME};
use waveproof_sim::memory::{Action, Bytes, Location, Logged, WaveMemory};
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::state::State;
use waveproof_sim::uop::{DECLARED, Space};

use super::footprint;
use super::harness::Harness;
use super::races::{self, ProgramOrder, Races};
use super::trial::Skip;
use crate::Pair;
use crate::contract::{FRAME_BYTES, Precondition, STACK_POINTER};
use crate::memory_model::{MemoryModel, Order, is_pointer};

/// Two buffers that start this far from each other are taken to be apart.
const BUFFER_REACH: u64 = 1 << 32;
/// What an allocator gives. A buffer that is less aligned has to be so for each of BEFORE's accesses.
const BUFFER_ALIGN: u64 = 16;
const MAX_LDS_BYTES: u64 = 160 << 10;

/// What BEFORE's run on a valid input leaves open.
#[derive(Clone, Debug, Default)]
pub struct Admitted {
    pub races: Races,
    /// Two instructions whose accesses meet, though the IR may have promised otherwise.
    pub overlap: Option<(Overlap, [usize; 2])>,
}

/// For a wave on which BEFORE has just ended.
pub fn admit(harness: &Harness, wave: usize) -> Result<Admitted, Skip> {
    let (pair, memory, mut admitted) = (harness.compiled.pair, &harness.memories[0][wave], Admitted::default());
    if memory.is_full() {
        return Err(Skip::TooManyStores);
    }
    let buffers = buffers(pair, memory);
    for (index, precondition) in pair.preconditions.iter().enumerate() {
        let is_met = match precondition {
            Precondition::Apertures => {
                let apertures = Dispatch::APERTURES.map(|aperture| harness.input(Reg::Dispatch(aperture), wave));
                !global_addresses(memory, false).any(|address| apertures.contains(&Some((address >> 32) as u32)))
            }
            Precondition::ConstantsStay => !global_addresses(memory, true)
                .any(|address| pair.memory.constants.iter().any(|it| it.contains(&address))),
            Precondition::BufferArguments => are_valid_buffers(&buffers, memory),
            Precondition::AliasPromises => {
                admitted.overlap = footprint::broken_promise(&pair.memory, 0, memory);
                !matches!(admitted.overlap, Some((Overlap::Undefined, _)))
            }
            Precondition::NoRaces => {
                let are_apart = buffers.iter().all(|buffer| buffer.is_apart_from(&buffers));
                admitted.races = races::find(memory, &Before { model: &pair.memory, are_apart }).map_err(Skip::Race)?;
                true
            }
            // The intake, the lifted code and the linker see to these.
            Precondition::Holds(_)
            | Precondition::Bits { .. }
            | Precondition::Defined(_)
            | Precondition::FixedImage => true,
            // See `Harness::stray_pointer`.
            Precondition::OwnFrame | Precondition::OwnSegments | Precondition::ArgumentSegment(_) => true,
        };
        if !is_met {
            return Err(Skip::Invalid(index));
        }
    }
    Ok(admitted)
}

fn global_addresses(memory: &WaveMemory, only_writes: bool) -> impl Iterator<Item = u64> {
    let counts = move |it: &&Logged| {
        it.space == Space::Global && !(only_writes && it.action == Action::Load) && it.instruction as usize != DECLARED
    };
    memory.footprint().accesses.iter().filter(counts).flat_map(|access| memory.footprint().addresses(access)).copied()
}

struct Before<'m> {
    model: &'m MemoryModel,
    /// Whether a kernel's buffers are.
    are_apart: bool,
}

impl ProgramOrder for Before<'_> {
    fn binds(&self, earlier: &Logged, later: &Logged) -> bool {
        let order = match (earlier.action, later.action) {
            (Action::Atomic(_), Action::Atomic(_)) => self.model.order_of_atomics(),
            _ => self.model.order(later.space, [earlier, later].map(footprint::site)),
        };
        match order {
            Order::Always => true,
            Order::WithCommonLane => earlier.lanes & later.lanes != 0,
            Order::WithBuffersApart => self.are_apart,
            Order::Never => false,
        }
    }

    fn binds_loads(&self, space: Space) -> bool {
        self.model.orders_all_loads(space, self.are_apart)
    }
}

/// A kernel's pointer argument, with its value.
pub struct Buffer<'d> {
    pub argument: &'d Argument,
    pub start: u64,
}

impl Buffer<'_> {
    fn is_global(&self) -> bool {
        self.argument.size == 8
    }

    /// The addresses that may be its own.
    pub fn reach(&self) -> Range<u64> {
        self.start.saturating_sub(BUFFER_REACH / 2)..self.start.saturating_add(BUFFER_REACH / 2)
    }

    fn is_apart_from(&self, all: &[Buffer]) -> bool {
        let is_near =
            |other: &&Buffer| other.is_global() && other.start != 0 && other.start.abs_diff(self.start) < BUFFER_REACH;
        !self.is_global() || self.start == 0 || all.iter().filter(is_near).count() == 1
    }
}

pub fn buffers<'p>(pair: &'p Pair, memory: &WaveMemory) -> Vec<Buffer<'p>> {
    let arguments = pair.contract.descriptor.iter().flat_map(|descriptor| descriptor.arguments.iter().flatten());
    let buffer = |argument: &'p Argument| {
        let word = |n: u32| {
            u64::from(
                memory.first_value(Location::global(KERNARG + u64::from(argument.offset) + u64::from(4 * n)).word()),
            )
        };
        Buffer { argument, start: word(0) | if argument.size == 8 { word(1) << 32 } else { 0 } }
    };
    arguments.filter(|argument| is_pointer(argument)).map(buffer).collect()
}

fn are_valid_buffers(buffers: &[Buffer], memory: &WaveMemory) -> bool {
    let is_valid = |buffer: &Buffer| match buffer.is_global() {
        true => {
            let is_ours = (RUNTIME.start - BUFFER_REACH..RUNTIME.end).contains(&buffer.start);
            buffer.start < ADDRESS_LIMIT && !is_ours && (!buffer.argument.is_restrict || buffer.is_apart_from(buffers))
        }
        false => buffer.start < MAX_LDS_BYTES,
    };
    let is_aligned = |access: &Logged| {
        access.space == Space::Scratch
            || memory.footprint().addresses(access).iter().all(|at| at.is_multiple_of(access.bytes.into()))
    };
    buffers.iter().all(is_valid)
        && (buffers.iter().all(|it| it.start.is_multiple_of(BUFFER_ALIGN))
            || memory.footprint().accesses.iter().all(is_aligned))
}

impl Harness<'_> {
    /// Whether a pointer that BEFORE is given leads into what is the program's own: its frame, its arguments or its
    /// apertures. To tell such a pointer from the program's, BEFORE runs with those places moved, and must then leave
    /// the old ones alone. That takes wave 0, and is worth it only for an input that would be reported.
    pub fn stray_pointer(&mut self, input: &State) -> Option<Skip> {
        let pair = self.compiled.pair;
        let (mut moved, mut left) = (input.clone(), Vec::new());
        for (index, precondition) in pair.preconditions.iter().enumerate() {
            let mut relocate =
                |reg: Reg, step: u32, space: Space, range: Range<u64>, distance: u64, only_writes: bool| {
                    moved.set(reg, input.get(reg, 0).wrapping_add(step));
                    let contents =
                        input.memory.words().filter(|(at, ..)| at.space == space && range.contains(&at.address));
                    contents.for_each(|(at, value, mask)| moved.memory.set_word(at.offset(distance), value, mask));
                    left.push((index, space, range, only_writes));
                };
            match *precondition {
                Precondition::OwnFrame => {
                    let (shift, distance) = (pair.contract.stack_shift, 2 * FRAME_BYTES);
                    let start = u64::from(input.get(STACK_POINTER, 0) >> shift);
                    relocate(
                        STACK_POINTER,
                        (distance as u32) << shift,
                        Space::Scratch,
                        start..start + FRAME_BYTES,
                        distance,
                        false,
                    );
                }
                Precondition::ArgumentSegment(low) => {
                    let high = low.offset(1).unwrap_or(low);
                    let start = u64::from(input.get(high, 0)) << 32 | u64::from(input.get(low, 0) & !3);
                    relocate(high, 64, Space::Global, start..start.saturating_add(PAGE_BYTES), 64 << 32, true);
                }
                Precondition::OwnSegments => {
                    for aperture in Dispatch::APERTURES.map(Reg::Dispatch) {
                        let start = u64::from(input.get(aperture, 0)) << 32;
                        relocate(aperture, 0x0777_0000, Space::Global, start..start.saturating_add(1 << 32), 0, false);
                    }
                }
                _ => {}
            }
        }
        if left.is_empty() || !self.compiled.has_effects {
            return None;
        }
        moved.load_into(&self.intake, 0);
        let memory = &mut self.memories[0][0];
        let earlier_reads = memory.reads.replace(Bytes::default());
        memory.give(&moved.memory);
        self.run_side(0, 1, self.limits.steps);
        let memory = &mut self.memories[0][0];
        let reads = std::mem::replace(&mut memory.reads, earlier_reads).unwrap_or_default();
        memory.give(&Bytes::default());
        let is_touched = |(_, space, range, only_writes): &&(usize, Space, Range<u64>, bool)| {
            let mut words = memory.written().words().chain(reads.words().filter(|_| !only_writes));
            words.any(|(at, ..)| at.space == *space && range.contains(&at.address))
        };
        left.iter().find(is_touched).map(|&(index, ..)| Skip::Invalid(index))
    }
}
