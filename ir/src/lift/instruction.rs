//! Operands, and the instructions that only move elements about.

use waveproof_sim::uop::Bit;

use super::value::{Scalar, check_width, exactly, fit, number};
use super::variables::Holder;
use super::{ILL_TYPED, Lifter, Result};
use crate::{Facts, Flags, Instruction, Opcode, Operand, Prim, Type, Value, address_space};

pub fn prims(ty: &Type) -> Result<Vec<Prim>> {
    ty.elements().into_iter().map(check_width).collect()
}

impl<'b> Lifter<'b> {
    pub(super) fn operand(&self, Operand { ty, value }: &Operand) -> Result<Vec<Scalar<'b>>> {
        let each = |make: &dyn Fn(Prim) -> Scalar<'b>| Ok(prims(ty)?.into_iter().map(make).collect());
        let zero = |prim| Scalar::constant(self.builder, prim, 0);
        match value {
            Value::Local(local) if let Some(value) = self.values.borrow().get(local) => {
                Ok(self.used(*local, value.clone()))
            }
            Value::Local(local) => Ok(self.used(*local, self.variables.load(Holder::Local(*local), &prims(ty)?))),
            Value::Global(name) => self.address_of_global(name, ty).map(|address| vec![address]),
            Value::Bits(bits) => each(&|prim| Scalar::constant(self.builder, prim, *bits)),
            Value::Undef => each(&|prim| zero(prim).with_free(zero(prim).all_ones())),
            Value::Poison => each(&|prim| Scalar::poison(self.builder, prim)),
            Value::Elements(members) => Ok(self.operands(members)?.concat()),
            Value::Expression(instruction) => self.evaluate(instruction),
        }
    }

    pub(super) fn operands(&self, operands: &[Operand]) -> Result<Vec<Vec<Scalar<'b>>>> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    pub(super) fn scalar(&self, operand: &Operand) -> Result<Scalar<'b>> {
        exactly(&self.operand(operand)?).map(|[only]| only)
    }

    pub(super) fn evaluate(&self, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let expected = prims(&instruction.ty)?;
        self.keep_access_promises(instruction)?;
        self.note_copy(instruction)?;
        let mut value = self.compute(instruction)?;
        self.keep_call_promises(instruction, &mut value)?;
        self.keep_pointer_promises(&value, &instruction.attributes);
        if !value.iter().map(|element| element.prim).eq(expected) {
            return Err(ILL_TYPED.into());
        }
        self.constrained(value, &Facts { align: instruction.result_align(), ..instruction.facts.clone() })
    }

    fn compute(&self, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (operands, flags) = (&instruction.operands, instruction.facts.flags);
        match &instruction.opcode {
            Opcode::Arithmetic(name) if name.starts_with('f') => self.float_instruction(name, instruction),
            Opcode::Arithmetic(name) => self.elementwise(operands, |it| self.integer_arithmetic(name, flags, it)),
            Opcode::IntCompare(predicate) => self.elementwise(operands, |it| {
                self.compare_with_alloca(operands, it);
                self.compare_integers(predicate, flags, it)
            }),
            Opcode::FloatCompare(outcomes) => {
                self.elementwise(operands, |it| self.compare_floats(*outcomes, flags, it))
            }
            Opcode::Cast(name) => self.cast(name, instruction),
            Opcode::Select => self.elementwise(operands, |it| {
                let [condition, a, b] = exactly(it)?;
                let is_first = self.exact(condition).ne(0);
                self.doubt_other_arm(Scalar::choose(is_first, b, a), flags)?;
                self.under_fast_math(Scalar::choose(is_first, a, b).poison_if(condition.poison), flags)
            }),
            Opcode::Freeze => Ok(self.freeze(self.operand(&operands[0])?, instruction)),
            Opcode::Phi(_) => {
                self.take_provenance(instruction);
                let incoming = self
                    .variables
                    .load(Holder::Incoming(instruction.result.ok_or(ILL_TYPED)?), &prims(&instruction.ty)?);
                incoming.into_iter().map(|element| self.under_fast_math(element, flags)).collect()
            }
            Opcode::ExtractElement => {
                let (vector, index) = (self.operand(&operands[0])?, self.scalar(&operands[1])?);
                let (is_at, is_beyond) = self.index(index, vector.len());
                let chosen =
                    vector.iter().zip(is_at).fold(vector[0], |others, (&it, is_at)| Scalar::choose(is_at, it, others));
                Ok(vec![chosen.poison_if(is_beyond)])
            }
            Opcode::InsertElement => {
                let (vector, new) = (self.operand(&operands[0])?, self.scalar(&operands[1])?);
                let (is_at, is_beyond) = self.index(self.scalar(&operands[2])?, vector.len());
                self.exclude_stray_write(&operands[2], vector.len(), new.width())?;
                Ok(vector
                    .into_iter()
                    .zip(is_at)
                    .map(|(old, is_at)| Scalar::choose(is_at, new, old).poison_if(is_beyond))
                    .collect())
            }
            Opcode::Shuffle => {
                let both = self.operands(&operands[..2])?.concat();
                let pick = |index: Scalar| {
                    let place = index.bits.constant().filter(|_| index.settled().free.constant() == Some(0));
                    place
                        .and_then(|place| both.get(place as usize).copied())
                        .unwrap_or(Scalar::poison(self.builder, both[0].prim))
                };
                Ok(self.operand(&operands[2])?.into_iter().map(pick).collect())
            }
            Opcode::ExtractValue(range) => Ok(self.operand(&operands[0])?[range.clone()].to_vec()),
            Opcode::InsertValue(range) => {
                let mut aggregate = self.operand(&operands[0])?;
                aggregate.splice(range.clone(), self.operand(&operands[1])?);
                Ok(aggregate)
            }
            Opcode::Alloca(_) => self.address_of_alloca(&instruction.ty).map(|address| vec![address]),
            Opcode::Address(pointee) => self.elementwise(operands, |it| {
                let address = self.element_address(pointee, flags, it)?;
                Ok(address.poison_if(self.leaves_objects(instruction, [it[0], address])))
            }),
            Opcode::Load | Opcode::Store | Opcode::Atomic(_) | Opcode::CompareExchange => self.access(instruction),
            Opcode::Call(callee) => match instruction.intrinsic() {
                Some(name) => self.intrinsic(name, instruction),
                None => Err(format!("a call to `@{callee:.80}` is not modelled")),
            },
            Opcode::Assembly { .. } => self.inline_assembly(instruction),
            Opcode::Fence | Opcode::Branch(_) | Opcode::Return | Opcode::Unreachable => Ok(Vec::new()),
        }
    }

    /// Applies `f` to the operands' first elements, then to their second, and so on. A scalar goes with each.
    pub(super) fn elementwise<T>(
        &self,
        operands: &[Operand],
        f: impl Fn(&[Scalar<'b>]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let values = self.operands(operands)?;
        let element = |index: usize| {
            let picked: Option<Vec<_>> =
                values.iter().map(|value| value.get(if value.len() == 1 { 0 } else { index }).copied()).collect();
            f(&picked.ok_or(ILL_TYPED)?)
        };
        (0..values.iter().map(Vec::len).max().unwrap_or(1)).map(element).collect()
    }

    /// Whether an index is each of `count` places, and whether it is none.
    fn index(&self, index: Scalar<'b>, count: usize) -> (impl Iterator<Item = Bit<'b>> + use<'b>, Bit<'b>) {
        let value = self.exact(index);
        let is_beyond = value.ge(count as u64) | index.poison;
        ((0..count as u64).map(move |place| value.eq(place)), is_beyond)
    }

    /// llc writes an element by indexing registers, whatever the index. We drop such a write if it is beyond
    /// [`Choices::indexed_registers`](super::Choices), which leaves those that land just past this vector.
    fn exclude_stray_write(&self, index: &Operand, count: usize, element_bits: u32) -> Result<()> {
        let (Some(registers), None) = (self.config.choices.indexed_registers, index.constant()) else { return Ok(()) };
        // A constant that is added to the index moves the first register instead.
        let sum = self.body.definition(index).filter(|it| matches!(it.opcode, Opcode::Arithmetic("add" | "or")));
        let folded = sum.and_then(|it| it.operands.iter().find_map(Operand::constant)).filter(|&it| it < count as u128);
        let reach = u64::from(32 * registers).div_ceil(element_bits.into()) + folded.unwrap_or(0) as u64;
        if reach > count as u64 {
            let index = self.scalar(index)?.bits;
            self.undefined_if(index.ge(count as u64) & index.lt(reach), "an element is inserted just past its vector");
        }
        Ok(())
    }

    fn freeze(&self, value: Vec<Scalar<'b>>, instruction: &Instruction) -> Vec<Scalar<'b>> {
        let is_seen_once = self.is_seen_once(instruction);
        match self.pairing() {
            Some(pairing) if pairing.is_after || self.has_undef || !is_seen_once => self.chosen_freeze(pairing, value),
            _ if is_seen_once => value.into_iter().map(Scalar::settled).collect(),
            _ => {
                let reason = "`freeze` of poison or undef allows several results";
                value.iter().for_each(|it| self.doubt_if(it.settled().free.ne(0), reason));
                value.into_iter().map(|it| Scalar::new(it.prim, it.bits)).collect()
            }
        }
    }

    /// A frozen value is one choice for all its uses, which free bits can say only if each bit is seen once: it must
    /// reach a return or a store by single uses that run as often as it does, and that copy no bit.
    fn is_seen_once(&self, instruction: &Instruction) -> bool {
        const MAX_CHAIN: usize = 64;
        /// Their first operand is what a lane keeps, and so stays in that lane.
        const KEEP_FIRST: [&str; 3] = ["amdgcn.permlane16", "amdgcn.permlanex16", "amdgcn.update.dpp"];
        let mut user = instruction;
        let block = self.body.blocks.iter().find(|block| block.contains(&self.at)).filter(|_| self.loop_depth == 0);
        let copies_bits = |user: &Instruction, local| match user.intrinsic() {
            Some(name) if KEEP_FIRST.contains(&name.trim_end_matches(".var")) => {
                user.operands.first().and_then(Operand::local) != Some(local)
            }
            name => user.opcode == Opcode::Shuffle || name.is_some_and(|name| name.starts_with("amdgcn.")),
        };
        for _ in 0..MAX_CHAIN {
            match (user.result.map(|local| (local, &self.users[local][..])), &user.opcode) {
                (Some((local, &[only])), _) if block.is_some_and(|block| block.contains(&only)) => {
                    user = &self.body.instructions[only];
                    if copies_bits(user, local) {
                        break;
                    }
                }
                (None, Opcode::Return) => return !self.config.function.result.facts.flags.has(Flags::SIGNEXT),
                // Other IR could hide poison in the free bits, unless this is all that there is to store.
                (None, Opcode::Store) if self.pairing().is_some() => {
                    let writes = self.body.instructions.iter().filter(|it| it.opcode != Opcode::Load);
                    return writes.flat_map(Instruction::addresses).count() == 1
                        && user.operands[1].ty.element_count() == 1;
                }
                (None, Opcode::Store) => return !self.has_allocas,
                _ => break,
            }
        }
        false
    }

    /// Makes poison what breaks the promises of its attributes.
    pub(super) fn constrained(&self, value: Vec<Scalar<'b>>, facts: &Facts) -> Result<Vec<Scalar<'b>>> {
        let constrain = |mut element: Scalar<'b>| {
            let is_noundef = facts.flags.has(Flags::NOUNDEF);
            if is_noundef || !facts.ranges.is_empty() || facts.excluded_classes != 0 {
                self.constrain_undef(element, is_noundef);
            }
            let constant = |value: u128| number(self.builder, value, element.prim.words());
            let within = |&(low, high): &(u128, u128)| {
                fit(element.bits - constant(low), element.width())
                    .lt(fit(constant(high.wrapping_sub(low)), element.width()))
            };
            if let Some(inside) = facts.ranges.iter().map(within).reduce(|any, inside| any | inside) {
                element = element.poison_if(!inside);
            }
            if facts.excluded_classes != 0 {
                element = element.poison_if(self.is_in_classes(element, facts.excluded_classes)?);
            }
            if facts.flags.has(Flags::NONNULL) {
                // The backend takes it to rule out the null of LDS and scratch too, which is all ones.
                let has_own_null = matches!(element.prim, Prim::Pointer(address_space::LOCAL | address_space::PRIVATE));
                element = element
                    .poison_if(element.bits.eq(0) | self.bit(has_own_null) & element.bits.eq(element.all_ones()));
            }
            if let (Some(align), Prim::Pointer(_)) = (facts.align, element.prim) {
                element = element.poison_if((element.bits & (align - 1)).ne(0));
            }
            if is_noundef {
                self.undefined_if(element.poison, "a `noundef` value is poison");
                element.poison = self.bit(false);
            }
            Ok(element)
        };
        value.into_iter().map(constrain).collect()
    }
}
