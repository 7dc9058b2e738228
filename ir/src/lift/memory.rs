//! Loads, stores and atomics.

use std::cell::Cell;

use waveproof_sim::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use waveproof_sim::uop::{AtomicOp, Bit, Event, Int, Op, Space};

use super::value::{Scalar, check_width, regroup};
use super::{ILL_TYPED, Lifter, Result};
use crate::types::address_space::{CONSTANT, CONSTANT_32};
use crate::{CallingConvention, Flags, Instruction, Opcode, Prim, Type};

/// The most bytes that `llvm.memcpy` or `llvm.memset` may move.
pub(super) const MAX_COPY: u128 = 1024;

/// One of the memories that an access may reach, and the lanes in which it does.
#[derive(Clone, Copy)]
pub struct Route<'b> {
    pub space: Space,
    pub address: Int<'b>,
    pub lanes: Bit<'b>,
}

/// What the stores so far mean for later accesses.
pub struct History {
    has_stored: Cell<bool>,
    /// Whether memory may hold free bits, so that accesses have to go to [`Space::UndefBits`] as well.
    is_loose: Cell<bool>,
    /// Whether that was first found inside a loop, whose earlier accesses then lack it.
    found_late: Cell<bool>,
}

impl History {
    pub fn new(is_loose: bool) -> History {
        History { has_stored: Cell::new(false), is_loose: Cell::new(is_loose), found_late: Cell::new(false) }
    }

    pub fn is_settled(&self) -> bool {
        !self.found_late.get()
    }
}

impl<'b> Route<'b> {
    pub fn offset(self, bytes: u64) -> Self {
        Route { address: self.address + bytes, ..self }
    }

    pub fn add(self, op: Op, values: &[Int<'b>]) -> Int<'b> {
        let place = [self.address.id(), self.address.word(1).id(), self.lanes.id()];
        let args: Vec<_> = place.into_iter().chain(values.iter().map(|value| value.packed())).collect();
        Int::unpack(self.address.builder(), self.address.builder().add(op, &args))
    }

    /// Where its free bits are, as [`waveproof_sim::memory::Location::undef_bits`] has it.
    fn undef_bits(self) -> Self {
        let builder = self.address.builder();
        let address = match self.space {
            Space::Lds => self.address.join(builder.word(SHARED_APERTURE)),
            Space::Scratch => self.address.join(builder.lane_id() + u64::from(PRIVATE_APERTURE)),
            _ => self.address,
        };
        Route { space: Space::UndefBits, address, ..self }
    }
}

/// The offset and the size of each access that moves so many bytes.
fn accesses(bytes: u64) -> impl Iterator<Item = (u64, u8)> {
    let rest = [(bytes & !3, bytes as u8 & 2), (bytes & !1, bytes as u8 & 1)];
    (0..bytes / 4).map(|n| (4 * n, 4)).chain(rest.into_iter().filter(|&(_, size)| size > 0))
}

impl<'b> Lifter<'b> {
    pub(super) fn access(&self, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (pointer, values) = (&instruction.operands[0], &instruction.operands[1..]);
        let ty = values.first().map_or(&instruction.ty, |value| &value.ty);
        let align = instruction.facts.align.unwrap_or(ty.align());
        if let Some(space) = instruction.stores_nowhere(self.body) {
            self.store_nowhere(instruction, space, align)?;
            return Ok(Vec::new());
        }
        let routes = self.routes(pointer, ty.stored_size(), align)?;
        let fence = || instruction.has(Flags::ORDERED).then(|| self.fence());
        fence();
        let result = match &instruction.opcode {
            Opcode::Load => {
                let is_dead = self.is_dead(&routes);
                let value = self.loaded(pointer, self.load(&routes, ty)?).into_iter().map(|it| it.poison_if(is_dead));
                self.unless_given_away(pointer, ty, value.collect())?
            }
            Opcode::Store => {
                self.keep_writable(pointer, &routes, ty.stored_size())?;
                self.store(&routes, ty, &self.stored(instruction)?);
                Vec::new()
            }
            _ => {
                self.keep_writable(pointer, &routes, ty.stored_size())?;
                self.atomic(&routes, instruction)?
            }
        };
        fence();
        if matches!(pointer.ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32))) {
            self.require_global(&result);
        }
        self.declare_dereferenceable(&result, instruction.facts.dereferenceable);
        Ok(result)
    }

    /// Orders the active lanes' accesses before it with those after it.
    pub(super) fn fence(&self) {
        self.builder.add(Op::Emit(Event::Fence), &[self.word(self.at as u32 + 1).id(), self.active.id()]);
    }

    /// In an alloca, where nothing is defined at first, [`Space::UndefBits`] has the bits that are not free.
    fn slack_polarity(&self, route: Route<'b>, bytes: u8) -> Int<'b> {
        match route.space == Space::Scratch && self.has_allocas {
            true => self.is_among_allocas(route.address).select(u64::MAX >> (64 - 8 * bytes), 0),
            false => self.word(0),
        }
    }

    fn tracks_slack(&self, route: Route<'b>) -> bool {
        self.memory.is_loose.get() || route.space == Space::Scratch && self.has_allocas
    }

    fn free_bits_at(&self, route: Route<'b>, bytes: u8) -> Int<'b> {
        let undef_bits = route.undef_bits().add(Op::Load { space: Space::UndefBits, bytes }, &[]);
        route.lanes.select(undef_bits ^ self.slack_polarity(route, bytes), 0)
    }

    pub(super) fn load_word(&self, mut route: Route<'b>, bytes: u8) -> Scalar<'b> {
        // Until something is stored, lanes that load one address can do so as one.
        let is_uniform = route.address.words().all(|word| self.builder.graph()[word.id()].uniform);
        if is_uniform
            && route.lanes.id() == self.active.id()
            && route.space != Space::Scratch
            && !self.memory.has_stored.get()
            && self.loop_depth == 0
        {
            route.lanes =
                if self.body.blocks[0].contains(&self.at) { self.bit(true) } else { route.lanes.any(self.wave()) };
        }
        let word = Scalar::new(Prim::WORD, route.add(Op::Load { space: route.space, bytes }, &[]));
        if !self.tracks_slack(route) {
            return word;
        }
        let free = self.free_bits_at(route, bytes);
        if self.pairing().is_none() {
            self.doubt_if(free.ne(0), "memory that is loaded has free bits, which may be poison");
        }
        word.with_free(free)
    }

    pub(super) fn store_word(&self, route: Route<'b>, bytes: u8, word: Scalar<'b>) {
        let free = word.free & u64::MAX >> (64 - 8 * bytes);
        self.memory.has_stored.set(true);
        self.avoid_tag(route.lanes, bytes, word);
        if free.constant() != Some(0) && !self.memory.is_loose.replace(true) {
            self.memory.found_late.set(self.loop_depth > 0);
        }
        route.add(Op::Store { space: route.space, bytes }, &[word.bits]);
        if self.tracks_slack(route) {
            route
                .undef_bits()
                .add(Op::Store { space: Space::UndefBits, bytes }, &[free ^ self.slack_polarity(route, bytes)]);
        }
    }

    /// Makes bytes of an alloca undef.
    pub(super) fn forget(&self, route: Route<'b>, count: u64) {
        for (offset, bytes) in accesses(count) {
            route.offset(offset).undef_bits().add(Op::Store { space: Space::UndefBits, bytes }, &[self.word(0)]);
        }
    }

    /// So many bytes, as words.
    fn load_bytes(&self, routes: &[Route<'b>], start: u64, count: u64) -> Vec<Scalar<'b>> {
        let mut words = vec![Scalar::constant(self.builder, Prim::WORD, 0); count.div_ceil(4) as usize];
        for ((offset, bytes), route) in
            accesses(count).flat_map(|access| routes.iter().map(move |route| (access, route)))
        {
            let (word, part) = (&mut words[offset as usize / 4], self.load_word(route.offset(start + offset), bytes));
            (word.bits, word.free) =
                (word.bits | part.bits << (offset % 4 * 8), word.free | part.free << (offset % 4 * 8));
        }
        words
    }

    fn store_bytes(&self, routes: &[Route<'b>], start: u64, count: u64, words: &[Scalar<'b>]) {
        for ((offset, bytes), route) in
            accesses(count).flat_map(|access| routes.iter().map(move |route| (access, route)))
        {
            self.store_word(
                route.offset(start + offset),
                bytes,
                words[offset as usize / 4].rearranged(Prim::WORD, |bits| bits >> (offset % 4 * 8)),
            );
        }
    }

    pub(super) fn load(&self, routes: &[Route<'b>], ty: &Type) -> Result<Vec<Scalar<'b>>> {
        let mut value = Vec::new();
        for (offset, leaf) in ty.leaves() {
            let (prim, count) = (check_width(leaf.prim().ok_or(ILL_TYPED)?)?, leaf.element_count() as usize);
            let words = self.load_bytes(routes, offset, leaf.stored_size());
            // Only a store of the same type may have written the last byte, and LLVM's clear the rest of it.
            let used = u64::from(prim.bits()) * count as u64;
            let has_excess = if used.is_multiple_of(8) {
                self.bit(false)
            } else {
                (words[words.len() - 1].bits >> (used % 32)).ne(0)
            };
            value.extend(
                regroup(self.builder, &words, prim, count).into_iter().map(|element| element.poison_if(has_excess)),
            );
        }
        let may_have_stored = self.memory.has_stored.get() || self.loop_depth > 0;
        let is_kernel = self.config.function.convention == CallingConvention::Kernel;
        let is_from_lds = routes.iter().all(|route| route.space == Space::Lds);
        if is_kernel && !is_from_lds && !(may_have_stored && self.config.objects.has_flat_segment_pointers) {
            self.require_global(&value);
        }
        Ok(value)
    }

    pub(super) fn store(&self, routes: &[Route<'b>], ty: &Type, value: &[Scalar<'b>]) {
        let (mut elements, mut end) = (value.iter().map(|element| element.settled()), 0);
        let pad = |start: u64, end: u64| {
            let padding = regroup(self.builder, &[], Prim::WORD, (end - start).div_ceil(4) as usize);
            self.store_bytes(routes, start, end - start, &padding);
        };
        for (offset, leaf) in ty.leaves() {
            let mut own: Vec<_> = elements.by_ref().take(leaf.element_count() as usize).collect();
            // A load counts on the rest of an integer's last byte being clear.
            if let (&Type::Scalar(Prim::Int(bits)), [narrow]) = (leaf, &mut own[..])
                && !bits.is_multiple_of(8)
            {
                let wide = narrow.rearranged(Prim::Int(bits.next_multiple_of(8)), |it| it);
                *narrow = wide.with_free(wide.free | narrow.free.ne(0).select(wide.all_ones() ^ narrow.all_ones(), 0));
            }
            pad(end, offset);
            self.store_bytes(
                routes,
                offset,
                leaf.stored_size(),
                &regroup(self.builder, &own, Prim::WORD, leaf.stored_size().div_ceil(4) as usize),
            );
            end = offset + leaf.stored_size();
        }
        pad(end, ty.stored_size());
    }

    /// `llvm.memcpy`, `llvm.memmove` and `llvm.memset`
    pub(super) fn copy_or_fill(&self, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let [to, from, length, ..] = &call.operands[..] else { return Err(ILL_TYPED.into()) };
        let count = length.constant().filter(|&count| count <= MAX_COPY);
        let count =
            count.ok_or(format!("copying a length that is not a constant up to {MAX_COPY} is not modelled"))? as u64;
        let align = |operand: usize| call.arguments.get(operand).and_then(|it| it.facts.align).unwrap_or(1);
        let words = match call.addresses() {
            [_] => regroup(
                self.builder,
                &vec![self.scalar(from)?.settled(); count as usize],
                Prim::WORD,
                count.div_ceil(4) as usize,
            ),
            _ => {
                let routes = self.routes(from, count, align(1))?;
                self.keep_copyable(from, &routes, count)?;
                self.copied([to, from], self.load_bytes(&routes, 0, count))
            }
        };
        if call.intrinsic().is_some_and(|name| name.starts_with("memcpy")) && to.ty == from.ty {
            let distance = (self.scalar(to)?.bits - self.scalar(from)?.bits).abs();
            self.undefined_if(distance.ne(0) & distance.lt(count), "the operands of `llvm.memcpy` overlap");
        }
        let routes = self.routes(to, count, align(0))?;
        self.keep_writable(to, &routes, count)?;
        self.store_bytes(&routes, 0, count, &words);
        Ok(Vec::new())
    }

    fn atomic(&self, routes: &[Route<'b>], instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let values =
            instruction.operands[1..].iter().map(|operand| self.scalar(operand)).collect::<Result<Vec<_>>>()?;
        let (expected, new) = (values[0], values[values.len() - 1]);
        let name = if let Opcode::Atomic(name) = &instruction.opcode { name } else { "cmpxchg" };
        let op = atomic_op(name).filter(|_| [32, 64].contains(&new.width()));
        let op = op.ok_or_else(|| format!("an atomic `{name:.20}` of {} bits is not modelled", new.width()))?;
        let (several, is_used) = (
            self.active.ballot(self.wave()).count_ones().gt(1),
            instruction.result.is_some_and(|local| !self.users[local].is_empty()),
        );
        let commutes =
            !matches!(op, AtomicOp::Swap | AtomicOp::CompareSwap | AtomicOp::Increment | AtomicOp::Decrement);
        self.doubt_if(several & self.bit(is_used || !commutes), "lanes may take their turns at an atomic in any order");
        let tracked = routes.iter().filter(|&&route| self.tracks_slack(route));
        let words = tracked.flat_map(|route| (0..new.width() / 32).map(|n| route.offset(4 * u64::from(n))));
        let is_loose = words.fold(self.bit(false), |any, word| any | self.free_bits_at(word, 4).ne(0));
        self.doubt_if(new.poison | expected.poison | is_loose, "an atomic may meet poison or free bits");
        self.memory.has_stored.set(true);
        let mut arguments = [self.exact(new), self.exact(expected)];
        if name.starts_with('f') {
            self.doubt("memory's float arithmetic may treat NaNs, zeros and denormals in its own way");
            let value = self.view(new)?;
            arguments = [if name == "fsub" { -value } else { value }.bits(), new.all_ones()];
        }
        let update = |others, route: &Route<'b>| {
            others | route.add(Op::Atomic { space: route.space, op, double: new.width() == 64 }, &arguments)
        };
        let old = Scalar::new(new.prim, routes.iter().fold(self.word(0), update));
        Ok([old, Scalar::from_bit(old.bits.eq(expected.bits))][..values.len()].to_vec())
    }
}

fn atomic_op(name: &str) -> Option<AtomicOp> {
    Some(match name {
        "xchg" => AtomicOp::Swap,
        "cmpxchg" => AtomicOp::CompareSwap,
        "add" => AtomicOp::Add,
        "sub" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "min" | "umin" => AtomicOp::Min { signed: name == "min" },
        "max" | "umax" => AtomicOp::Max { signed: name == "max" },
        "uinc_wrap" => AtomicOp::Increment,
        "udec_wrap" => AtomicOp::Decrement,
        "fadd" | "fsub" => AtomicOp::FloatAdd,
        "fmin" => AtomicOp::FloatMin,
        "fmax" => AtomicOp::FloatMax,
        "usub_cond" => AtomicOp::ConditionalSub,
        "usub_sat" => AtomicOp::SaturatingSub,
        _ => return None,
    })
}
