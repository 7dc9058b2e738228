//! Values that LLVM's tests keep alive without giving them a place: `; use` comments, and stores to `poison`.
//!
//! On both sides each lane appends them to a log of its own in global memory, where they are compared like any store.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use waveproof_sim::asm::{Encoding, Module};
use waveproof_sim::lift::AsmStub;
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Bit, Builder, Event, Folding, HaltKind, Id, Int, Op, Program, Space};

use super::memory::Route;
use super::value::{Scalar, regroup};
use super::variables::{Known, Variable, Variables};
use super::{ILL_TYPED, Lifter, Result};
use crate::types::address_space::{LOCAL, PRIVATE};
use crate::{Comment, Flags, Instruction, Prim};

/// A lane's entries start at `LOG.start + (stream << 28) + (lane << 20)`.
pub const LOG: Range<u64> = 0x7c00_0000_0000..0x7c01_0000_0000;

/// The streams, each in its own order: stores to each kind of memory, uses, and events.
const STREAMS: usize = 5;
const USES: u8 = 3;
pub(super) const EVENTS: u8 = 4;
/// Where each side of a pair of IR lists its volatile accesses.
pub const EVENT_LOG: Range<u64> = LOG.start + ((EVENTS as u64) << 28)..LOG.start + ((EVENTS as u64 + 1) << 28);

pub fn stream_of(address_space: u32) -> u8 {
    match address_space {
        LOCAL => 1,
        PRIVATE => 2,
        _ => 0,
    }
}

/// The input that stands for one word of what a `; def` defines.
pub fn definition_register(definition: usize, word: usize, is_vector: bool) -> Reg {
    Temp::AsmResult.reg(100 * definition as u32 + word as u32, is_vector)
}

/// For each stream, the lanes that wrote last and how much. Keeping that apart keeps straight code's offsets constant.
#[derive(Default)]
pub struct Log<'b>([Cell<Option<(Bit<'b>, u64)>>; STREAMS]);

impl<'b> Log<'b> {
    /// The address for the next `bytes` of these lanes.
    pub fn append(&self, variables: &Variables<'b>, stream: u8, lanes: Bit<'b>, bytes: u64) -> Int<'b> {
        let recent = &self.0[usize::from(stream)];
        if recent.get().is_some_and(|(earlier, _)| earlier.id() != lanes.id()) {
            self.flush(variables);
        }
        let (offset, length) =
            (recent.get().map_or(0, |(_, offset)| offset), variables.get(Variable::LogLength(stream)));
        recent.set(Some((lanes, offset + bytes)));
        let builder = length.builder();
        ((builder.lane_id() << 20) + length + (offset + (u64::from(stream) << 28)))
            .join(builder.word((LOG.start >> 32) as u32))
    }

    pub fn flush(&self, variables: &Variables<'b>) {
        for (recent, stream) in self.0.iter().zip(0..) {
            if let Some((lanes, bytes)) = recent.take() {
                variables.set_where(
                    lanes,
                    Variable::LogLength(stream),
                    variables.get(Variable::LogLength(stream)) + bytes,
                );
            }
        }
    }
}

/// Whether its lanes are sorted by an address or a descriptor, either of which is anything for a store to `poison`.
fn is_routed(module: &Module, instruction: usize) -> bool {
    module.instructions.get(instruction).is_some_and(|it| matches!(it.encoding, Encoding::Flat | Encoding::Mubuf))
}

/// Adds the marks from which [`redirect_to_log`] learns the lanes that run such an instruction.
pub fn mark_stores(asm_stubs: &mut BTreeMap<usize, AsmStub>, module: &Module) {
    let routed = (0..module.instructions.len()).filter(|&index| is_routed(module, index));
    asm_stubs.extend(routed.map(|index| (index, AsmStub::Use(vec![Reg::ExecLo]))));
}

/// Makes compiled code log its [`Event::Use`]s, and all its stores to these address spaces.
pub fn redirect_to_log(program: &mut Program, module: &Module, address_spaces: &[u32], folding: Folding) {
    let streams: Vec<u8> = address_spaces.iter().map(|&space| stream_of(space)).collect();
    let builder = Builder::new(folding);
    let mut variables = Variables::new(&builder, Known::exhaustive());
    let loops_to_start = !program.predecessors()[0].is_empty();
    if loops_to_start {
        variables.flush(false);
    }
    let halts = &program.halts;
    for block in &mut program.blocks {
        let (log, graph) = (Log::default(), &block.graph);
        let store = |stream, lanes, bytes: u8, value| {
            let address = log.append(&variables, stream, lanes, bytes.into());
            builder.add(
                Op::Store { space: Space::Global, bytes },
                &[address.id(), address.word(1).id(), lanes.id(), value],
            )
        };
        let stream_in = |space| [Space::Global, Space::Lds, Space::Scratch].iter().position(|&it| it == space);
        let is_logged = |space| stream_in(space).is_some_and(|stream| streams.contains(&(stream as u8)));
        let logged: BTreeSet<_> = graph
            .nodes()
            .filter(|(_, node)| matches!(node.op, Op::Store { space, .. } if is_logged(space)))
            .map(|(_, node)| node.origin)
            .filter(|_| !block.instructions.is_empty())
            .collect();
        // The pieces of a routed store wait for its mark. It has each once for every memory that it may reach.
        let (mut pieces, mut in_scratch) = (Vec::<(Space, u8, Id)>::new(), builder.bit(false));
        let ids = builder.splice(graph, |node, args| {
            let origin = node.origin as usize;
            builder.set_origin(origin);
            let lanes = |index: usize| Bit::new(&builder, args[index]);
            let is_flat = || module.instructions[origin].encoding == Encoding::Flat;
            match node.op {
                Op::Emit(Event::Use) if is_routed(module, origin) => {
                    let active = lanes(1) & !std::mem::replace(&mut in_scratch, builder.bit(false));
                    let route = pieces.first().map(|&(space, ..)| space);
                    for (_, bytes, value) in pieces.drain(..).filter(|&(space, ..)| Some(space) == route) {
                        store(0, active, bytes, value);
                    }
                    Some(args[0])
                }
                Op::Emit(Event::Use) => Some(store(USES, lanes(1), 4, args[0])),
                // No rule for addresses applies where there is none.
                Op::Halt(halt) if logged.contains(&node.origin) && halts[halt as usize].kind == HaltKind::Undefined => {
                    Some(args[0])
                }
                Op::Store { .. } if block.instructions.is_empty() => None,
                Op::Store { space, bytes } => {
                    if is_routed(module, origin) && streams.contains(&0) {
                        if is_flat() || space == Space::Global {
                            pieces.push((space, bytes, args[3]));
                            return Some(args[3]);
                        }
                        in_scratch = lanes(2);
                    }
                    let stream = stream_in(space).filter(|_| is_logged(space))?;
                    Some(store(stream as u8, lanes(2), bytes, args[3]))
                }
                _ => None,
            }
        });
        log.flush(&variables);
        block.writes.iter_mut().for_each(|(_, id)| *id = ids[*id]);
        block.writes.extend(variables.flush(false));
        if let waveproof_sim::uop::Terminator::Branch { condition, .. } = &mut block.terminator {
            *condition = ids[*condition];
        }
        block.graph = builder.take();
    }
    if !loops_to_start {
        variables.initialise(&mut program.blocks[0]);
    }
}

impl<'b> Lifter<'b> {
    /// A store to `poison` in this address space.
    pub(super) fn store_nowhere(&self, store: &Instruction, space: u32, align: u64) -> Result<()> {
        let (ty, bytes) = (&store.operands[1].ty, store.operands[1].ty.stored_size());
        // Nothing orders stores that go nowhere, so that only one of them, in one piece, is sure to be found.
        let has_others = self.body.instructions.iter().filter(|it| it.stores_nowhere(self.body).is_some()).count() > 1;
        let widest = [16, 8, 4][usize::from(stream_of(space))];
        let is_one_piece = ty.prim().is_some() && bytes.is_power_of_two() && bytes <= align.min(widest);
        self.doubt_if(
            self.bit(!is_one_piece || has_others && !store.has(Flags::VOLATILE)),
            "stores to `poison` may be split, reordered or dropped",
        );
        let (route, value) = (self.log_route(stream_of(space), bytes), self.escaping(&store.operands[1])?);
        match self.config.choices.descending_pieces.filter(|&piece| piece < bytes && ty.prim().is_some()) {
            Some(piece) => {
                let settled: Vec<_> = value.into_iter().map(Scalar::settled).collect();
                let in_order = regroup(self.builder, &settled, Prim::Int(8), bytes as usize);
                let reversed: Vec<_> = in_order.chunks(piece as usize).rev().flatten().copied().collect();
                self.store(&[route], &crate::Type::Vector(bytes as u32, Prim::Int(8)), &reversed);
            }
            None => self.store(&[route], ty, &value),
        }
        Ok(())
    }

    pub(super) fn log_route(&self, stream: u8, bytes: u64) -> Route<'b> {
        Route {
            space: Space::Global,
            address: self.log.append(&self.variables, stream, self.active, bytes),
            lanes: self.active,
        }
    }

    pub(super) fn inline_assembly(&self, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let words_of = |ty: &crate::Type| match ty.prim().ok_or(ILL_TYPED)? {
            prim if prim.bits() < 16 || prim.bits() == 16 && self.config.abi.widens_halves => {
                Err("inline assembly with such a narrow operand is not modelled")
            }
            prim => Ok((prim, ty.stored_size().div_ceil(4) as usize)),
        };
        match instruction.comment().ok_or("inline assembly is not modelled")? {
            Comment::Idle => Ok(Vec::new()),
            Comment::Define { is_vector } => {
                let (prim, words) = words_of(&instruction.ty)?;
                let own = self.body.instructions[..self.at]
                    .iter()
                    .filter(|it| matches!(it.comment(), Some(Comment::Define { .. })))
                    .count();
                let number = self.config.choices.definitions.get(own).copied().unwrap_or(own);
                let word = |n| Scalar::new(Prim::WORD, self.builder.read(definition_register(number, n, is_vector)));
                Ok(regroup(
                    self.builder,
                    &(0..words).map(word).collect::<Vec<_>>(),
                    prim,
                    instruction.ty.element_count() as usize,
                ))
            }
            Comment::Use { is_vector } => {
                let operand = &instruction.operands[0];
                let elements: Vec<_> = self.escaping(operand)?.into_iter().map(Scalar::settled).collect();
                for word in regroup(self.builder, &elements, Prim::WORD, words_of(&operand.ty)?.1) {
                    if !is_vector {
                        self.doubt_divergence(word);
                    }
                    self.store_word(self.log_route(USES, 4), 4, word);
                }
                Ok(Vec::new())
            }
        }
    }
}
