//! Attributes whose breach is undefined behaviour, where both sides are IR.
//!
//! Code is held to what its IR does, whatever that promises. But a promise that a rewrite adds is trusted by callers.
//! What no run can show is left to [`crate::unchecked_promise`].

use waveproof_sim::reg::{Dispatch, Reg};

use super::value::Scalar;
use super::variables::Holder;
use super::{Lifter, Result};
use crate::address_space::{CONSTANT, CONSTANT_32, FLAT};
use crate::effects::{Effects, Memory};
use crate::{Attributes, Facts, Flags, Instruction, Opcode, Operand, Prim, Root};

impl<'b> Lifter<'b> {
    /// Those about the work-group of a kernel.
    pub(super) fn keep_entry_promises(&self) {
        let function = self.config.function;
        // Code is tried only on groups that are not too large, but they may be too small.
        let has_least = function.required_group_size.is_none() && function.group_sizes()[0] > 1;
        if self.pairing().is_none() && !has_least || self.config.descriptor.is_none() {
            return;
        }
        let sizes = [0, 1, 2].map(|axis| self.input(Reg::Dispatch(Dispatch::GroupSize(axis))));
        let reason = "the size of the group is not one that the attributes allow";
        match (function.required_group_size, function.group_sizes()) {
            (Some(required), _) => {
                sizes.iter().zip(required).for_each(|(size, it)| self.undefined_if(size.ne(u64::from(it)), reason))
            }
            (None, [least, most]) => {
                let count = sizes[0] * sizes[1] * sizes[2];
                self.undefined_if(count.lt(u64::from(least)) | count.gt(u64::from(most)), reason);
            }
        }
    }

    /// What `dereferenceable` implies of the pointer itself.
    pub(super) fn keep_pointer_promises(&self, value: &[Scalar<'b>], attributes: &Attributes) {
        let has = |name: &str| attributes.keys().any(|key| key.trim_start_matches('!') == name);
        let (Some(_), [pointer]) = (self.pairing(), value) else { return };
        if has("dereferenceable") || has("dereferenceable_or_null") {
            let is_null = self.bit(has("dereferenceable")) & self.is_invalid_null(*pointer);
            self.undefined_if(pointer.poison | is_null, "a `dereferenceable` pointer is poison or null");
        }
    }

    fn is_invalid_null(&self, pointer: Scalar<'b>) -> waveproof_sim::uop::Bit<'b> {
        let is_valid = self.config.function.attribute("null_pointer_is_valid").is_some();
        self.bit(pointer.prim == Prim::Pointer(FLAT) && !is_valid) & pointer.bits.eq(0)
    }

    /// Those about the memory that an instruction touches, and the pointer that it stores.
    pub(super) fn keep_access_promises(&self, instruction: &Instruction) -> Result<()> {
        if self.pairing().is_none() {
            return Ok(());
        }
        for (position, address) in instruction.addresses().iter().enumerate() {
            self.undefined_if(self.is_invalid_null(self.scalar(address)?), "an address is null");
            let needed = Effects::of(instruction, position);
            let is_constant = matches!(address.ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32)));
            let allowed: Vec<_> = self.body.roots(address).iter().flat_map(|root| self.allowed_effects(root)).collect();
            let breaks = |effects: &Effects| !is_constant && !effects.covers(needed);
            if allowed.iter().all(breaks) {
                self.undefined_if(self.bit(true), "it touches memory in a way that its attributes rule out");
            } else if allowed.iter().any(breaks) {
                self.doubt("whether an access is one that the attributes allow is not known");
            }
        }
        if instruction.opcode == Opcode::Store {
            let is_shown = |root: &Root| matches!(root, Root::Parameter(_) | Root::Global(_));
            if self.body.roots(&instruction.operands[0]).iter().all(is_shown) {
                self.keep_uncaptured(&instruction.operands[1]);
            }
        }
        Ok(())
    }

    /// One entry for each kind of memory that it may be.
    fn allowed_effects(&self, root: &Root) -> Vec<Effects> {
        let function = self.config.function;
        match root {
            Root::Parameter(index) => vec![function.effects_through(*index)],
            Root::Global(name) if self.config.module.globals.get(name).is_none_or(|it| it.bytes.is_none()) => {
                vec![function.effects_on(Memory::Other)]
            }
            Root::Unknown => [function.effects_on(Memory::Other), function.effects_on(Memory::Arguments)]
                .into_iter()
                .chain(self.has_allocas.then_some(Effects::ALL))
                .collect(),
            _ => vec![Effects::ALL],
        }
    }

    fn keep_uncaptured(&self, value: &Operand) {
        let parameters = &self.config.function.parameters;
        let is_private =
            |root: &Root| matches!(root, Root::Parameter(index) if parameters[*index].captures() == "none");
        if matches!(value.ty.prim(), Some(Prim::Pointer(_))) && self.body.roots(value).iter().all(is_private) {
            self.undefined_if(self.bit(true), "it captures a pointer that its attributes say it does not");
        }
    }

    pub(super) fn keep_return_promises(&self, instruction: &Instruction) -> Result<()> {
        let function = self.config.function;
        let is_barred = function.attribute("noreturn").is_some();
        self.undefined_if(self.bit(is_barred), "a `noreturn` function returns");
        let Some(operand) = instruction.operands.first() else { return Ok(()) };
        self.keep_uncaptured(operand);
        let result = self.operand(operand)?;
        self.keep_pointer_promises(&result, &function.result.attributes);
        if let Some(local) = function.parameters.iter().position(|it| it.attributes.contains_key("returned")) {
            let prims: Vec<Prim> = result.iter().map(|it| it.prim).collect();
            for (own, given) in result.iter().zip(self.variables.load(Holder::Local(local), &prims)) {
                let differs = own.bits.ne(given.bits) & !own.poison & !given.poison & (own.free | given.free).eq(0);
                self.undefined_if(differs, "it does not return its `returned` argument");
            }
        }
        Ok(())
    }

    /// Applies the attributes of a call's operands. One that they make poison makes the result so.
    pub(super) fn keep_call_promises(&self, call: &Instruction, result: &mut [Scalar<'b>]) -> Result<()> {
        let must_not_return = self.pairing().is_some() && call.attributes.contains_key("noreturn");
        self.undefined_if(self.bit(must_not_return), "a `noreturn` call returns");
        let described = call.operands.iter().zip(&call.arguments).filter(|(_, it)| !it.attributes.is_empty());
        for (operand, argument) in described.filter(|_| self.pairing().is_some()) {
            let is_address = !call.addresses().is_empty() && matches!(operand.ty.prim(), Some(Prim::Pointer(_)));
            let flags = argument.facts.flags | if is_address { Flags::NOUNDEF } else { Flags::default() };
            let given = self.operand(operand)?;
            let kept = self.constrained(given.clone(), &Facts { flags, ..argument.facts.clone() })?;
            let is_elementwise = given.len() == result.len();
            for (n, (given, kept)) in given.iter().zip(kept).enumerate() {
                let tainted = result.iter_mut().enumerate().filter(|&(index, _)| index == n || !is_elementwise);
                tainted.for_each(|(_, element)| *element = element.poison_if(kept.poison & !given.poison));
            }
        }
        Ok(())
    }
}
