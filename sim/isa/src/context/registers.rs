//! The registers' values part of the way through a block.

use std::cell::RefCell;
use std::collections::BTreeMap;

use waveproof_reg::Reg;
use waveproof_uop::{Builder, Id, Int, Op, RegSet};

/// The registers that an instruction reads and writes, named or implied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// A destination is not here merely because inactive lanes keep their values.
    pub reads: RegSet,
    pub writes: RegSet,
}

/// The registers that hold the same value on every path to some point.
pub(crate) type Constants = BTreeMap<Reg, u32>;

pub(crate) struct Registers<'b> {
    pub builder: &'b Builder,
    constants: &'b Constants,
    values: RefCell<BTreeMap<Reg, Id>>,
    /// An instruction reads all its operands before it writes any.
    pending: RefCell<Vec<(Reg, Id)>>,
    usage: Option<RefCell<Usage>>,
}

impl<'b> Registers<'b> {
    pub fn new(builder: &'b Builder, constants: &'b Constants) -> Self {
        Registers { builder, constants, values: RefCell::default(), pending: RefCell::default(), usage: None }
    }

    pub fn recording(self) -> Self {
        Registers { usage: Some(RefCell::default()), ..self }
    }

    pub fn into_usage(self) -> Usage {
        self.usage.map(RefCell::into_inner).unwrap_or_default()
    }

    /// The value, without counting as a read.
    pub fn peek(&self, reg: Reg) -> Int<'b> {
        match (self.values.borrow().get(&reg), self.constants.get(&reg)) {
            (Some(&id), _) => Int::new(self.builder, id),
            (None, Some(&constant)) => self.builder.word(constant),
            (None, None) => self.builder.read(reg),
        }
    }

    /// The same, but counting what the current instruction has written.
    pub fn latest(&self, reg: Reg) -> Int<'b> {
        let pending = self.pending.borrow().iter().rfind(|&&(written, _)| written == reg).copied();
        pending.map_or_else(|| self.peek(reg), |(_, id)| Int::new(self.builder, id))
    }

    pub fn read(&self, reg: Reg) -> Int<'b> {
        if let Some(usage) = &self.usage {
            usage.borrow_mut().reads.insert(reg);
        }
        self.peek(reg)
    }

    /// Changes the value, without counting as a write.
    pub fn poke(&self, reg: Reg, value: Int<'b>) {
        self.pending.borrow_mut().push((reg, value.id()));
    }

    pub fn write(&self, reg: Reg, value: Int<'b>) {
        if let Some(usage) = &self.usage {
            usage.borrow_mut().writes.insert(reg);
        }
        self.poke(reg, value);
    }

    /// Ends an instruction.
    pub fn commit(&self) {
        self.values.borrow_mut().extend(self.pending.borrow_mut().drain(..));
    }

    pub fn writes(&self) -> Vec<(Reg, Id)> {
        let graph = self.builder.graph();
        self.values
            .borrow()
            .iter()
            .map(|(&reg, &id)| (reg, id))
            .filter(|&(reg, id)| graph[id].op != Op::Read(reg))
            .collect()
    }

    pub fn constants(&self) -> Constants {
        let mut constants = self.constants.clone();
        for &reg in self.values.borrow().keys() {
            match self.peek(reg).constant() {
                Some(value) => constants.insert(reg, value as u32),
                None => constants.remove(&reg),
            };
        }
        constants
    }
}
