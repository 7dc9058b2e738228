//! Addresses, as offsets from the first one seen with the same variable part.
//!
//! Two with one anchor compare at once. The contract also keeps pointers away from memory that a program has to
//! itself: its constants, what the runtime hands a kernel, and a function's frame. An address is *foreign* to those if
//! nothing that it is computed from could lead there.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Id, Int, Op, Space, Type};

use super::{Lowered, Lowering};
use crate::algebra::Polynomial;
use crate::execute::Access;
use crate::terms::{Application, Symbol, deeper};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub space: Space,
    pub anchor: [Id; 2],
    /// Modulo the size of the space.
    pub offset: u64,
    /// Outside global memory: which copy of the space.
    bank: Id,
    pub is_foreign: bool,
}

#[derive(Default)]
pub struct Addresses {
    anchors: FxHashMap<(Space, Polynomial), ([Id; 2], u64)>,
    known: FxHashMap<(Space, [Id; 2]), Address>,
    distances: FxHashMap<[[Id; 2]; 2], [Id; 2]>,
    leads: FxHashMap<(Space, Id), bool>,
    from_kernarg: FxHashMap<Id, bool>,
    /// For two anchors in order: the differences of offsets at which they are promised not to meet.
    pub apart: FxHashSet<([[Id; 2]; 2], u64)>,
}

impl Address {
    pub fn plus(self, bytes: u64) -> Address {
        let mask = if self.space == Space::Global { u64::MAX } else { u32::MAX.into() };
        Address { offset: self.offset.wrapping_add(bytes) & mask, ..self }
    }

    /// How far this is past `start`, if that is the same for every input.
    pub fn past(self, start: Address) -> Option<u64> {
        (self.anchor == start.anchor).then(|| self.plus(start.offset.wrapping_neg()).offset)
    }
}

impl<'t> Lowering<'_, 't> {
    pub(super) fn address(&mut self, access: &Access, lane: Id) -> Lowered<Address> {
        // The free bits of a global byte are at the byte's own address.
        let space = match access.op.space().expect("an access has a space") {
            Space::UndefBits => Space::Global,
            space => space,
        };
        let low = self.term(access.args[0], lane)?;
        let high = if space == Space::Scratch { lane } else { self.term(access.args[1], lane)? };
        self.locate(space, [low, high])
    }

    /// Where memory keeps the byte at a global address, which is elsewhere for a kernel's arguments.
    fn home_of(&mut self, words: [Id; 2]) -> [Id; 2] {
        let Some(runtime) = self.claim.memory.layout.runtime() else { return words };
        let builder = self.terms.builder;
        let address = Int::from_words(builder, words);
        let is_hard_coded = address.constant().is_some_and(|it| (runtime.arguments..runtime.range.end).contains(&it));
        if !is_hard_coded && !self.is_from_kernarg(words[0], runtime.pointer[0]) {
            return words;
        }
        let start = (runtime.address)(runtime.pointer.map(|reg| self.terms.apply(Symbol::Register(reg), &[])));
        let [whole, base] = [address, start].map(|value| self.polynomial(value));
        let offset = whole.zip(base).and_then(|(whole, base)| whole.plus(-1, &base)?.divide(64).1.as_constant());
        let home = offset.map_or_else(|| address - start, |offset| builder.long(offset as u64)) + runtime.arguments;
        [0, 1].map(|n| self.terms.canonical(home.word(n).id()))
    }

    fn polynomial(&mut self, value: Int<'t>) -> Option<Polynomial> {
        let [low, high] = [0, 1].map(|n| self.terms.polynomial(value.word(n).id()));
        low.plus(1 << 32, &high)
    }

    /// Whether a word is computed from the address of the kernel's arguments, and not from what is there.
    fn is_from_kernarg(&mut self, word: Id, pointer: Reg) -> bool {
        if let Some(&is_from) = self.addresses.from_kernarg.get(&word) {
            return is_from;
        }
        let node = self.terms.builder.graph()[word];
        let is_from = match self.terms.application(word) {
            Some(application) => application.symbol == Symbol::Register(pointer),
            None => {
                node.ty != Type::Bit && deeper(|| node.args().iter().any(|&arg| self.is_from_kernarg(arg, pointer)))
            }
        };
        self.addresses.from_kernarg.insert(word, is_from);
        is_from
    }

    pub(super) fn locate(&mut self, space: Space, words: [Id; 2]) -> Lowered<Address> {
        if let Some(&address) = self.addresses.known.get(&(space, words)) {
            return Ok(address);
        }
        let zero = self.terms.builder.word(0).id();
        let (own, bank, bits) =
            if space == Space::Global { (self.home_of(words), zero, 64) } else { ([words[0], zero], words[1], 32) };
        let (anchor, offset) = self.polynomial(Int::from_words(self.terms.builder, own)).map_or((own, 0), |whole| {
            let whole = whole.divide(bits).1;
            let offset = whole.offset() as u64;
            let (anchor, base) =
                *self.addresses.anchors.entry((space, whole.without_offset())).or_insert((own, offset));
            (anchor, offset.wrapping_sub(base))
        });
        let is_foreign = match space {
            Space::Global => !self.may_lead_to_own(space, words[1]),
            Space::Scratch => self.frame()?.is_some() && !self.may_lead_to_own(space, words[0]),
            Space::Lds | Space::Attribute | Space::UndefBits => false,
        };
        let address = Address { space, anchor, offset: 0, bank, is_foreign }.plus(offset);
        self.addresses.known.insert((space, words), address);
        Ok(address)
    }

    /// Two words in global memory, and one elsewhere.
    pub(super) fn number(&mut self, address: Address) -> Int<'t> {
        let words = if address.space == Space::Global { 2 } else { 1 };
        let number = Int::from_words(self.terms.builder, address.anchor).resize(words) + address.offset;
        Int::from_words(self.terms.builder, number.words().map(|word| self.terms.canonical(word.id())))
    }

    /// The low word, and the high word or the bank.
    pub(super) fn arguments(&mut self, address: Address) -> [Id; 2] {
        let number = self.number(address);
        [number.id(), if address.space == Space::Global { number.word(1).id() } else { address.bank }]
    }

    /// Whether two addresses in one space name the same byte.
    pub(super) fn same(&mut self, a: Address, b: Address) -> Lowered<Bit<'t>> {
        let builder = self.terms.builder;
        let same_bank = self.int(a.bank).eq(self.int(b.bank));
        if let Some(distance) = a.past(b) {
            return Ok(same_bank & builder.bit(distance == 0));
        }
        let (a, b) = if a.anchor < b.anchor { (a, b) } else { (b, a) };
        if self.addresses.apart.contains(&([a.anchor, b.anchor], b.offset.wrapping_sub(a.offset)))
            && a.space == Space::Global
        {
            return Ok(builder.bit(false));
        }
        let words = if a.space == Space::Global { 2 } else { 1 };
        let distance = *self.addresses.distances.entry([a.anchor, b.anchor]).or_insert_with(|| {
            let distance = Int::from_words(builder, a.anchor) - Int::from_words(builder, b.anchor);
            [0, 1].map(|n| distance.word(n).id())
        });
        let same = same_bank & Int::from_words(builder, distance).resize(words).eq(b.offset.wrapping_sub(a.offset));
        Ok(match (a.is_foreign, b.is_foreign) {
            (true, false) if a.space == Space::Scratch => same & !self.is_in_frame(b)?,
            (false, true) if a.space == Space::Scratch => same & !self.is_in_frame(a)?,
            _ => same,
        })
    }

    /// The frame's first address and its size, if it is sure to be whole words that do not wrap round.
    fn frame(&mut self) -> Lowered<Option<(Int<'t>, u64)>> {
        let Some(frame) = self.claim.memory.frame else { return Ok(None) };
        let (start, bytes) = (self.word(frame.start, self.lanes[0])?, frame.bytes);
        let is_plain =
            start.known().max() % 4 == 0 && bytes % 4 == 0 && start.known().max().checked_add(bytes).is_some();
        Ok((is_plain && self.may_lead_to_own(Space::Scratch, start.id())).then_some((start, bytes.into())))
    }

    pub(super) fn is_in_frame(&mut self, address: Address) -> Lowered<Bit<'t>> {
        let builder = self.terms.builder;
        let frame = if address.space == Space::Scratch && !address.is_foreign { self.frame()? } else { None };
        let Some((start, bytes)) = frame else { return Ok(builder.bit(false)) };
        Ok(match address.past(self.locate(Space::Scratch, [start.id(), address.bank])?) {
            Some(distance) => builder.bit(distance < bytes),
            None => (self.number(address) - start).lt(bytes),
        })
    }

    /// Whether a global address is in one of these ranges, which foreign ones are not.
    pub(super) fn is_within(&mut self, address: Address, ranges: impl IntoIterator<Item = Range<u64>>) -> Bit<'t> {
        let ranges = ranges
            .into_iter()
            .filter(|range| address.space == Space::Global && !address.is_foreign && !range.is_empty());
        ranges.fold(self.terms.builder.bit(false), |any, range| {
            any | (self.number(address) - range.start).lt(range.end - range.start)
        })
    }

    /// Whether the value of a word, and not just a choice in it, comes from something that may point at the
    /// program's own memory in this space.
    fn may_lead_to_own(&mut self, space: Space, word: Id) -> bool {
        if let Some(&leads) = self.addresses.leads.get(&(space, word)) {
            return leads;
        }
        let node = self.terms.builder.graph()[word];
        let is_near = |value: u32, own: &Range<u64>| {
            ((own.start >> 32) - 2..=(own.end >> 32) + 1).contains(&u64::from(value & 0xffff))
        };
        let leads = match (self.terms.application(word), node.op) {
            (Some(Application { symbol, args }), _) => match *symbol {
                Symbol::Register(reg) => {
                    space == Space::Scratch && self.claim.memory.frame.is_some_and(|it| it.pointer == reg)
                }
                Symbol::Lane(_) => false,
                Symbol::Memory { stores, .. } => stores > 0,
                Symbol::Summary(_) => !args.is_empty(),
                Symbol::Image(_) | Symbol::Returned { .. } => true,
            },
            (None, Op::Const(value)) => {
                space == Space::Global
                    && self.claim.memory.layout.private_windows().iter().any(|own| is_near(value, own))
            }
            _ => node.ty != Type::Bit && deeper(|| node.args().iter().any(|&arg| self.may_lead_to_own(space, arg))),
        };
        self.addresses.leads.insert((space, word), leads);
        leads
    }
}
