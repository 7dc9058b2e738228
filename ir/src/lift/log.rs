//! Values that LLVM's tests keep alive without giving them a place: `; use` comments, and stores to `poison`.
//!
//! On both sides each lane appends them to a log of its own in global memory, where they are compared like any store.

use std::cell::Cell;
use std::ops::Range;

use waveproof_sim::asm::{Encoding, Module};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Bit, Builder, Event, Folding, Int, Op, Program, Space};

use super::memory::Route;
use super::splice::copy;
use super::value::{Scalar, regroup};
use super::variables::{Known, Variable, Variables};
use super::{ILL_TYPED, Lifter, Result};
use crate::types::address_space::{LOCAL, PRIVATE};
use crate::{Comment, Instruction, Prim};

/// A lane's entries start at `LOG.start + (stream << 28) + (lane << 20)`.
pub const LOG: Range<u64> = 0x7c00_0000_0000..0x7c01_0000_0000;

/// The streams, each in its own order: stores to each kind of memory, and uses.
const STREAMS: usize = 4;
const USES: u8 = 3;

pub fn stream_of(address_space: u32) -> u8 {
    match address_space {
        LOCAL => 1,
        PRIVATE => 2,
        _ => 0,
    }
}

/// The input that stands for one word of what a `; def` defines.
pub fn definition_register(definition: usize, word: usize, is_vector: bool) -> Reg {
    let number = (1 << 26) + 100 * definition as u32 + word as u32;
    if is_vector { Reg::VectorTemp(number) } else { Reg::ScalarTemp(number) }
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

/// Makes compiled code log its [`Event::Use`]s, and all its stores to these address spaces.
pub fn redirect_to_log(program: &mut Program, module: &Module, address_spaces: &[u32], folding: Folding) {
    let streams: Vec<u8> = address_spaces.iter().map(|&space| stream_of(space)).collect();
    let builder = Builder::new(folding);
    let mut variables = Variables::new(&builder, Known::exhaustive());
    let loops_to_start = !program.predecessors()[0].is_empty();
    if loops_to_start {
        variables.flush(false);
    }
    for block in &mut program.blocks {
        let (log, graph) = (Log::default(), &block.graph);
        let store = |stream, lanes, bytes: u8, value| {
            let address = log.append(&variables, stream, lanes, bytes.into());
            builder.add(
                Op::Store { space: Space::Global, bytes },
                &[address.id(), address.word(1).id(), lanes.id(), value],
            )
        };
        // A flat store is three, one for each memory that it may reach, and they become one again.
        let mut earlier_routes = builder.bit(false);
        let ids = copy(&builder, graph, |node, args| {
            builder.set_origin(node.origin as usize);
            let lanes = |index: usize| Bit::new(&builder, args[index]);
            let is_flat =
                || module.instructions.get(node.origin as usize).is_some_and(|it| it.encoding == Encoding::Flat);
            match node.op {
                Op::Emit(Event::Use) => Some(store(USES, lanes(1), 4, args[0])),
                Op::Store { .. } if block.instructions.is_empty() => None,
                Op::Store { space, bytes } if is_flat() && streams.contains(&0) => {
                    let all = std::mem::replace(&mut earlier_routes, builder.bit(false)) | lanes(2);
                    if space == Space::Scratch
                        || graph[node.args()[1]].known.constant().is_some() && space == Space::Global
                    {
                        return Some(store(0, all, bytes, args[3]));
                    }
                    earlier_routes = all;
                    Some(args[3])
                }
                Op::Store { space, bytes } => {
                    let stream = [Space::Global, Space::Lds, Space::Scratch].iter().position(|&it| it == space)? as u8;
                    streams.contains(&stream).then(|| store(stream, lanes(2), bytes, args[3]))
                }
                _ => None,
            }
        });
        log.flush(&variables);
        block.writes.iter_mut().for_each(|(_, id)| *id = ids[id.index()]);
        block.writes.extend(variables.flush(false));
        if let waveproof_sim::uop::Terminator::Branch { condition, .. } = &mut block.terminator {
            *condition = ids[condition.index()];
        }
        block.graph = builder.take();
    }
    if !loops_to_start {
        variables.initialise(&mut program.blocks[0]);
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn log_route(&self, stream: u8, bytes: u64) -> Route<'b> {
        Route {
            space: Space::Global,
            address: self.log.append(&self.variables, stream, self.active, bytes),
            lanes: self.active,
        }
    }

    pub(super) fn inline_assembly(&self, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let words_of = |ty: &crate::Type| match ty.prim().ok_or(ILL_TYPED)? {
            prim if prim.bits() < 16 || prim.bits() == 16 && self.setting.dialect.widens_halves => {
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
                let number = self.setting.choices.definitions.get(own).copied().unwrap_or(own);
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
