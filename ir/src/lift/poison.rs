//! Poison and undef where both sides are IR, and so can tell them from any fixed value.
//!
//! Arguments and loaded memory are poison as some extra inputs say, which both sides share. Whether a result is poison
//! ends in a [`Shadow`], whose bits are as free as they are set: AFTER may thus set only those that BEFORE does.

use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Bit, Int};

use super::value::{Scalar, number};
use super::variables::{Holder, Variable};
use super::{Lifter, Result};
use crate::abi::{Piece, Place, Shadow};
use crate::{CallingConvention, Flags, Instruction, Opcode, Operand, Prim, Root};

/// The byte that stands for poison in memory.
const TAG: u64 = 0xa5;
/// Whether the lane has stored poison where its caller can see it, and anywhere at all.
const SHOWED_POISON: Variable = Variable::Part(Holder::Entry, 1, 0);
const STORED_POISON: Variable = Variable::Part(Holder::Entry, 1, 1);

/// What one side has to know of a comparison of IR with IR.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    pub is_after: bool,
    /// For each parameter, whether BEFORE lets it be poison.
    pub open_arguments: Vec<bool>,
    /// Whether integer arguments and loads may be undef. AFTER then picks a value at each use, and so can only be refuted.
    pub has_undef_arguments: bool,
    /// Whether either side may load what it has stored.
    pub reloads: bool,
    /// Whether `llvm.memcpy` and `llvm.memmove` may meet poison that memory started with.
    pub copies_poison: bool,
    /// Whether an input says what each multiply-add and `minnum` does. The sides' are matched in order.
    pub shares_choices: bool,
    /// Whether atomics, fences and their kind are compared, and other threads may use memory between them.
    pub compares_order: bool,
    /// How many `freeze`s AFTER has. BEFORE makes the same choices as those, in order.
    pub freezes: usize,
}

/// The inputs that are no part of any machine.
#[derive(Clone, Copy)]
pub enum Oracle {
    /// For a whole argument, or for memory: whether it has poison or undef.
    Gate,
    /// For each of its elements: whether that is spared.
    Element,
    Frozen,
    UndefUse,
}

impl Oracle {
    pub const POISON: u32 = 1;
    pub const UNDEF: u32 = 2;
    /// The bits of a gate that count.
    pub const GATE_MASK: u32 = 7;
    const MEMORY: usize = 4095;
    const CHOICE: usize = 4094;
    pub(super) const HOLE: usize = 4093;

    pub fn register(self, owner: usize, word: usize, is_vector: bool) -> Reg {
        let number = (self as u32) << 26 | (owner as u32 % 4096) << 14 | (word as u32 % (1 << 14));
        Temp::Oracle.reg(number, is_vector)
    }

    pub fn owns(reg: Reg) -> bool {
        reg.temp() == Some(Temp::Oracle)
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn pairing(&self) -> Option<&'b Pairing> {
        self.config.abi.is_abstract.then_some(&self.config.choices.pairing)
    }

    fn is_gate(&self, owner: usize, state: u32) -> Bit<'b> {
        (self.builder.read(Oracle::Gate.register(owner, 0, false)) & u64::from(Oracle::GATE_MASK)).eq(u64::from(state))
    }

    /// Whether an element of an argument is poison, and whether it is undef.
    fn unspecified(&self, parameter: usize, element: usize, prim: Prim) -> [Bit<'b>; 2] {
        let Some(pairing) = self.pairing().filter(|it| it.open_arguments.get(parameter) == Some(&true)) else {
            return [self.bit(false); 2];
        };
        let function = self.config.function;
        let is_uniform = function.convention == CallingConvention::Kernel
            || function.parameters[parameter].facts.flags.has(Flags::INREG);
        let is_hit = !self.builder.read(Oracle::Element.register(parameter, element, !is_uniform)).bit(0);
        let may_be_undef = self.bit(pairing.has_undef_arguments && matches!(prim, Prim::Int(_)));
        [
            is_hit & self.is_gate(parameter, Oracle::POISON),
            is_hit & may_be_undef & self.is_gate(parameter, Oracle::UNDEF),
        ]
    }

    pub(super) fn open_argument(&self, parameter: usize, mut value: Vec<Scalar<'b>>) -> Vec<Scalar<'b>> {
        let Some(pairing) = self.pairing() else { return value };
        for (index, element) in value.iter_mut().enumerate() {
            let [poison, undef] = self.unspecified(parameter, index, element.prim);
            let free = (undef & self.bit(!pairing.is_after)).select(element.all_ones(), element.free);
            *element = element.poison_if(poison).with_free(free);
        }
        value
    }

    /// Each of AFTER's uses of an argument or a load that is undef sees a value of its own.
    pub(super) fn used(&self, local: usize, mut value: Vec<Scalar<'b>>) -> Vec<Scalar<'b>> {
        let definition = self.body.definitions[local].map(|index| &self.body.instructions[index]);
        if self.pairing().is_some_and(|it| it.is_after && it.has_undef_arguments)
            && definition.is_none_or(|it| it.opcode == Opcode::Load && self.is_foreign(&it.operands[0]))
        {
            let owner = self.undef_uses.replace(self.undef_uses.get() + 1);
            for (index, element) in value.iter_mut().enumerate() {
                let undef = match (definition, element.prim) {
                    (None, _) => self.unspecified(local, index, element.prim)[1],
                    (_, Prim::Int(8..)) => {
                        self.is_gate(Oracle::MEMORY, Oracle::UNDEF) & element.bits.eq(self.tag(*element))
                    }
                    _ => continue,
                };
                element.bits = undef.select(self.oracle(Oracle::UndefUse, owner, index, element.prim), element.bits);
            }
        }
        value
    }

    fn oracle(&self, oracle: Oracle, owner: usize, element: usize, prim: Prim) -> Int<'b> {
        let words = (0..prim.words()).map(|n| self.builder.read(oracle.register(owner, 4 * element + n, true)).id());
        Scalar::new(prim, Int::from_words(self.builder, words)).bits
    }

    /// `add`, `sub` or `mul` without flags. With an operand that is undef, it can be anything but for its low zeros.
    pub(super) fn wrapping_undef(&self, name: &str, [a, b]: [Scalar<'b>; 2]) -> Option<Scalar<'b>> {
        self.pairing().filter(|it| it.has_undef_arguments && !it.is_after)?;
        let is_undef = [a, b].map(|it| it.free.eq(it.all_ones()));
        let has_undef = is_undef[0] | is_undef[1];
        let other = Scalar::choose(is_undef[0], b, a);
        let possible = other.bits | other.free;
        let free = if name == "mul" { possible | -possible } else { a.all_ones() };
        let fixed = [a, b].map(|it| it.with_free(has_undef.select(0, it.free)));
        Some(self.wrapping(name, fixed[0], fixed[1]).with_free(has_undef.select(free, 0)))
    }

    fn is_undef(&self, value: Scalar<'b>) -> Bit<'b> {
        self.bit(self.has_undef) & value.free.eq(value.all_ones())
    }

    /// What attributes make of undef.
    pub(super) fn constrain_undef(&self, value: Scalar<'b>, is_noundef: bool) {
        let Some(pairing) = self.pairing() else { return };
        self.undefined_if(self.bit(is_noundef) & self.is_undef(value), "a `noundef` value is undef");
        if pairing.has_undef_arguments || is_noundef && self.has_undef && !value.prim.is_float() {
            self.doubt_if(value.free.ne(0), "undef may or may not meet an attribute");
        }
    }

    /// `freeze` as a choice that is an input. In a loop, it is another each time round.
    pub(super) fn chosen_freeze(&self, pairing: &Pairing, value: Vec<Scalar<'b>>) -> Vec<Scalar<'b>> {
        let owner = self.body.instructions[..self.at].iter().filter(|it| it.opcode == Opcode::Freeze).count();
        let rounds = Variable::Part(Holder::Entry, 2, owner);
        let round = self.variables.get(rounds);
        if self.loop_depth > 0 {
            self.variables.set_where(self.active, rounds, round + 1);
        }
        let freeze = |(index, element): (usize, Scalar<'b>)| {
            let open = element.settled().free;
            if !pairing.is_after {
                self.doubt_if(open.ne(0), "`freeze` of poison or undef allows several results");
            }
            let choice = (self.oracle(Oracle::Frozen, owner, index, element.prim) ^ round) & open;
            Scalar::new(element.prim, if owner < pairing.freezes { element.bits ^ choice } else { element.bits })
        };
        value.into_iter().enumerate().map(freeze).collect()
    }

    /// The value that a store writes.
    pub(super) fn stored(&self, store: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let value = self.escaping(&store.operands[1])?;
        let Some(pairing) = self.pairing() else { return Ok(value) };
        self.note_stored(&value, self.is_shown(pairing, &store.operands[0]));
        let tagged = |it: Scalar<'b>| Scalar { bits: it.poison.select(self.tag(it), it.bits), ..it };
        Ok(value.into_iter().map(tagged).collect())
    }

    /// Whether the caller can see what is stored there: perhaps for BEFORE, and surely for AFTER.
    fn is_shown(&self, pairing: &Pairing, address: &Operand) -> bool {
        let roots = self.body.roots(address);
        let may_be_own = |root: &Root| matches!(root, Root::Alloca(_)) || self.has_allocas && *root == Root::Unknown;
        match pairing.is_after {
            true => !roots.iter().any(may_be_own),
            false => !roots.iter().all(|root| matches!(root, Root::Alloca(_))),
        }
    }

    pub(super) fn note_stored(&self, value: &[Scalar<'b>], is_shown: bool) {
        let lanes = self.active & value.iter().fold(self.bit(false), |any, it| any | it.poison);
        self.variables.set_where(lanes, STORED_POISON, 1);
        self.variables.set_where(lanes & self.bit(is_shown), SHOWED_POISON, 1);
    }

    /// BEFORE's `llvm.memcpy` may pass on any poison that it has stored, and its `llvm.memset` may be given some.
    pub(super) fn note_copy(&self, call: &Instruction) -> Result<()> {
        if self.pairing().is_some_and(|it| !it.is_after) && call.intrinsic().is_some() && !call.addresses().is_empty() {
            self.note_stored(&self.operands(&call.operands)?.concat(), true);
            self.variables.set_where(self.active, SHOWED_POISON, self.variables.get(STORED_POISON));
        }
        Ok(())
    }

    /// Marks the bytes of a copy that are poison in its source, so that they still are where they go.
    pub(super) fn copied(&self, [to, from]: [&Operand; 2], mut words: Vec<Scalar<'b>>) -> Vec<Scalar<'b>> {
        let Some(pairing) = self.pairing().filter(|it| it.copies_poison && self.is_foreign(from)) else { return words };
        let (is_open, mut has_poison) = (self.is_gate(Oracle::MEMORY, Oracle::POISON), self.bit(false));
        for word in &mut words {
            for n in 0..4 {
                let is_poison = is_open & word.bits.byte(n).eq(TAG);
                word.free = word.free | is_poison.select(0xff << (8 * n), 0);
                has_poison = has_poison | is_poison;
            }
        }
        let summary = Scalar::from_bit(has_poison).poison_if(has_poison);
        self.note_stored(&[summary], self.is_shown(pairing, to));
        words
    }

    fn tag(&self, like: Scalar<'b>) -> Int<'b> {
        number(self.builder, u128::MAX / 0xff * u128::from(TAG), like.prim.words()) & like.all_ones()
    }

    /// Whether it points to memory that was there before the call.
    fn is_foreign(&self, address: &Operand) -> bool {
        let is_given = |root: &Root| match root {
            Root::Global(name) => self.config.module.globals.get(name).is_some_and(|it| it.bytes.is_none()),
            _ => matches!(root, Root::Parameter(_) | Root::Unknown),
        };
        self.body.roots(address).iter().all(is_given)
    }

    /// While [`TAG`] stands for poison or undef, no other value may store it. Such inputs count with the gate shut.
    pub(super) fn avoid_tag(&self, lanes: Bit<'b>, bytes: u8, word: Scalar<'b>) {
        let Some(pairing) = self.pairing().filter(|it| it.reloads && !it.is_after) else { return };
        let is_open = self.is_gate(Oracle::MEMORY, Oracle::POISON)
            | self.bit(pairing.has_undef_arguments) & self.is_gate(Oracle::MEMORY, Oracle::UNDEF);
        let is_tag = |n: u32| word.bits.byte(n).eq(TAG) & word.free.byte(n).ne(0xff);
        let has_tag = (0..bytes.into()).fold(self.bit(false), |any, n| any | is_tag(n));
        self.undefined_if(lanes & is_open & has_tag, "a store writes the byte that stands for poison");
    }

    /// One of two results as an input, if the sides share those. In a loop, it is another each time round.
    pub(super) fn shared_choice(&self, matters: Bit<'b>, reason: &str) -> Option<Bit<'b>> {
        let pairing = self.pairing().filter(|it| it.shares_choices);
        if !pairing.is_some_and(|it| it.is_after) {
            self.doubt_if(matters, reason);
        }
        pairing?;
        let number = self.shared_choices.replace(self.shared_choices.get() + 1);
        let rounds = Variable::Part(Holder::Entry, 3, number);
        let round = self.variables.get(rounds);
        if self.loop_depth > 0 {
            self.variables.set_where(self.active, rounds, round + 1);
        }
        Some((self.builder.read(Oracle::Gate.register(Oracle::CHOICE, number, true)) >> (round & 31)).bit(0))
    }

    /// Finds the poison in what a load gave: what was stored, and what memory started with.
    pub(super) fn loaded(&self, address: &Operand, mut value: Vec<Scalar<'b>>) -> Vec<Scalar<'b>> {
        let Some(pairing) = self.pairing() else { return value };
        let is_foreign = self.is_foreign(address);
        let is_open = self.bit(is_foreign) & self.is_gate(Oracle::MEMORY, Oracle::POISON);
        let may_be_undef = self.bit(is_foreign && pairing.has_undef_arguments && !pairing.is_after)
            & self.is_gate(Oracle::MEMORY, Oracle::UNDEF);
        let has_stored = self.variables.get(STORED_POISON).ne(0);
        for element in &mut value {
            let byte = |value: Int<'b>, n: u32| value.word(n as usize / 4).byte(n % 4);
            let any =
                |test: &dyn Fn(u32) -> Bit<'b>| (0..element.width() / 8).fold(self.bit(false), |any, n| any | test(n));
            let has_tag = any(&|n| byte(element.bits, n).eq(TAG));
            let is_whole = element.free.eq(element.all_ones()) & element.bits.eq(self.tag(*element));
            let is_partial = !is_whole & any(&|n| byte(element.bits, n).eq(TAG) & byte(element.free, n).eq(0xff));
            // A byte that was never written may hold the tag by chance. For BEFORE, other inputs make up for that.
            let is_sure = !pairing.is_after || pairing.copies_poison && !element.prim.is_float();
            if !is_sure && !element.prim.is_float() {
                self.doubt_if(has_stored & is_partial, "part of what is loaded may be poison");
            }
            let is_stored = has_stored & (is_whole | is_partial & self.bit(is_sure));
            let free = (may_be_undef & has_tag).select(element.all_ones(), element.free);
            *element = element.poison_if(is_open & has_tag | is_stored).with_free(free);
        }
        value
    }

    /// A shadow's value at the end, and its free bits.
    pub(super) fn shadow(&self, shadow: Shadow, result: &[Scalar<'b>]) -> [Int<'b>; 2] {
        match shadow {
            Shadow::StoredPoison => [self.variables.get(SHOWED_POISON); 2],
            Shadow::Poison(reg) => {
                let pieces = self.config.interface.result.iter().filter(|piece| piece.place == Place::Reg(reg));
                let state = |(n, piece): (usize, &Piece)| {
                    let element = result[piece.element];
                    element.poison.select(u64::from(Shadow::POISON), self.is_undef(element).int()) << (2 * n as u64)
                };
                [pieces.enumerate().map(state).fold(self.word(0), |all, state| all | state); 2]
            }
            Shadow::Twins { element, .. } => [self.word(0), result[element].poison.select(u64::from(u32::MAX), 0)],
        }
    }
}
