//! What steers the trials toward inputs that are valid and telling.
//!
//! A hint rules out no input, and may be wrong. Nothing outside [`testing`](super) can see one.

use waveproof_ir::abi::{Passing, Place};
use waveproof_ir::lift::LiftConfig;
use waveproof_ir::{Flags, Prim, Type, address_space};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::reg::{Dispatch, Reg, RegRange};
use waveproof_sim::uop::{self, Block, Op, Program, Space};

use super::spills;
use crate::Pair;
use crate::assume::Assumption;
use crate::contract::{Kind, Precondition};
use crate::memory_model::is_pointer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Its low word and, if it has one, its high word.
    Registers(Reg, Option<Reg>),
    /// At this offset among a kernel's arguments.
    Kernarg(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaches {
    Global,
    Flat,
    Lds,
    Scratch,
    /// Constant memory, by the low word of its address.
    LowGlobal,
}

impl Reaches {
    pub fn bytes(self) -> u32 {
        if matches!(self, Reaches::Global | Reaches::Flat) { 8 } else { 4 }
    }
}

/// An input that is, or seems to be, a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub home: Home,
    pub reaches: Reaches,
    pub is_restrict: bool,
    /// Only the code's use of it says so.
    pub is_guess: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub pointers: Vec<Pointer>,
    /// What most trials should meet.
    pub wishes: Vec<Assumption>,
}

impl Hints {
    pub fn of(pair: &Pair) -> Hints {
        let mut hints = match pair.subjects[0].as_ir() {
            Some(config) => Hints::of_ir(config),
            None => Hints { pointers: pointers_of_code(pair), wishes: Vec::new() },
        };
        let (wave, is_called) =
            (pair.contract.target.wave(), matches!(pair.contract.kind, Kind::Function | Kind::Shader));
        if is_called && pair.programs[0].ops().any(|op| matches!(op, Op::Matrix(_))) {
            let is_whole = format!("{} == {:#x}", RegRange::exec(wave), wave.all_lanes());
            hints.wishes.extend(Assumption::parse(&Source::new("", &is_whole), wave));
        }
        hints
    }

    fn of_ir(config: &LiftConfig) -> Hints {
        let (mut hints, interface) = (Hints::default(), &config.interface);
        let pointer = |home, reaches, is_restrict| Pointer { home, reaches, is_restrict, is_guess: false };
        for (parameter, passing) in config.function.parameters.iter().zip(&interface.arguments) {
            let is_restrict = parameter.facts.flags.has(Flags::NOALIAS);
            match passing {
                &Passing::Kernarg(start) if parameter.facts.pointee.is_none() => {
                    for (offset, leaf) in parameter.ty.leaves() {
                        let Some(reaches) = leaf.prim().and_then(reach_of) else { continue };
                        let offsets =
                            (0..leaf.element_count() as u32).map(|n| start + offset as u32 + n * reaches.bytes());
                        hints
                            .pointers
                            .extend(offsets.map(|offset| pointer(Home::Kernarg(offset), reaches, is_restrict)));
                    }
                }
                Passing::Pieces(pieces) => {
                    for element in pieces.chunk_by(|a, b| a.element == b.element) {
                        let register =
                            |n: usize| if let Place::Reg(reg) = element.get(n)?.place { Some(reg) } else { None };
                        let Some(low) = register(0) else { continue };
                        let home = Home::Registers(low, register(1));
                        hints
                            .pointers
                            .extend(reach_of(element[0].prim).map(|reaches| pointer(home, reaches, is_restrict)));
                        if let (&[(first, end)], Type::Scalar(Prim::Int(bits @ ..=32))) =
                            (&parameter.facts.ranges[..], &parameter.ty)
                        {
                            let mask = u32::MAX >> (32 - bits);
                            let in_range = format!(
                                "({low} - {} & {mask}) < {}",
                                first as u32 & mask,
                                end.wrapping_sub(first) as u32 & mask
                            );
                            hints
                                .wishes
                                .extend(Assumption::parse(&Source::new("", &in_range), config.abi.target.wave()));
                        }
                    }
                }
                _ => {}
            }
        }
        hints
            .pointers
            .extend(interface.result_pointer.map(|reg| pointer(Home::Registers(reg, None), Reaches::Scratch, true)));
        hints
    }
}

fn reach_of(prim: Prim) -> Option<Reaches> {
    let Prim::Pointer(space) = prim else { return None };
    match space {
        address_space::FLAT => Some(Reaches::Flat),
        address_space::GLOBAL | address_space::CONSTANT => Some(Reaches::Global),
        address_space::LOCAL => Some(Reaches::Lds),
        address_space::PRIVATE => Some(Reaches::Scratch),
        address_space::CONSTANT_32 => Some(Reaches::LowGlobal),
        _ => None,
    }
}

/// A kernel's metadata names its pointers. Elsewhere they are the inputs that go into the high word of an address.
fn pointers_of_code(pair: &Pair) -> Vec<Pointer> {
    if let Some(descriptor) = &pair.contract.descriptor {
        let arguments = descriptor.arguments.iter().flatten().filter(|argument| is_pointer(argument));
        let pointers = arguments.map(|argument| Pointer {
            home: Home::Kernarg(argument.offset),
            reaches: if argument.size == 8 { Reaches::Global } else { Reaches::Lds },
            is_restrict: argument.is_restrict,
            is_guess: false,
        });
        return pointers.collect();
    }
    let before = &pair.programs[0];
    let has_pointers = before.ops().any(|op| op.space() == Some(Space::Global));
    let Some(code) = pair.subjects[0].as_assembly().filter(|_| has_pointers) else { return Vec::new() };
    let high_words = |block: &Block| {
        block
            .graph
            .nodes()
            .filter(|(_, node)| node.op.space() == Some(Space::Global))
            .map(|(_, node)| node.args()[1])
            .collect()
    };
    let inputs = spills::sources(code, before, high_words, |node| node.ty != uop::Type::Bit);
    let is_flat = pair.contract.kind != Kind::Kernel && has_flat_accesses(before);
    let pointer = |&high: &Reg| {
        let low = match high {
            Reg::S(n @ 1..) => Reg::S(n - 1),
            Reg::V(n @ 1..) => Reg::V(n - 1),
            _ => return None,
        };
        let is_segment =
            pair.preconditions.iter().any(|it| matches!(*it, Precondition::ArgumentSegment(reg) if reg == low));
        let reaches = if is_flat { Reaches::Flat } else { Reaches::Global };
        Some(Pointer {
            home: Home::Registers(low, Some(high)),
            reaches,
            is_restrict: is_segment,
            is_guess: !is_segment,
        })
    };
    inputs.iter().filter_map(pointer).collect()
}

pub fn has_flat_accesses(program: &Program) -> bool {
    program.ops().any(|op| op == Op::Read(Reg::Dispatch(Dispatch::SharedAperture)))
}
