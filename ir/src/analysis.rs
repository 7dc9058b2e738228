//! Questions about a body: where its pointers come from, what is live, and which inline assembly is only a comment.

use std::collections::BTreeSet;

use crate::{Body, CallingConvention, Flags, Function, Instruction, Opcode, Operand, Prim, Value, address_space};

/// What a pointer may be based on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Parameter(usize),
    /// With its instruction.
    Alloca(usize),
    Global(String),
    /// The kernel's arguments or its dispatch packet.
    Runtime,
    /// `poison` or `undef`, which LLVM's tests write where the address does not matter.
    Nowhere,
    Unknown,
}

/// Inline assembly that LLVM's tests use to make a value appear or to keep one alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comment {
    /// `; def $0`
    Define { is_vector: bool },
    /// `; use $0`
    Use { is_vector: bool },
    /// Any other comment without operands.
    Idle,
}

impl Instruction {
    pub fn comment(&self) -> Option<Comment> {
        let Opcode::Assembly { text, constraints } = &self.opcode else { return None };
        let constraints: Vec<&str> =
            constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')).collect();
        let is_vector = |constraint: &str| {
            let class = constraint.trim_start_matches(['=', '{']);
            class.starts_with(['v', 'a']) && !class.starts_with("vcc")
        };
        let words: Vec<&str> = text.split_whitespace().collect();
        match (&words[..], &constraints[..], self.operands.len()) {
            // The code around it would run in other lanes.
            _ if text.contains('\n') || constraints.contains(&"={exec}") => None,
            ([";", "def", _], [output], 0) => Some(Comment::Define { is_vector: is_vector(output) }),
            ([";", "use", _], [input], 1) => Some(Comment::Use { is_vector: is_vector(input) }),
            ([] | [";", ..], [], 0) => Some(Comment::Idle),
            _ => None,
        }
    }

    /// The addresses that it reads or writes through.
    pub fn addresses(&self) -> &[Operand] {
        let count = match (&self.opcode, self.intrinsic()) {
            (Opcode::Load | Opcode::Store | Opcode::Atomic(_) | Opcode::CompareExchange, _) => 1,
            (_, Some("memset" | "memset.inline")) => 1,
            (_, Some("memcpy" | "memcpy.inline" | "memmove")) => 2,
            _ => 0,
        };
        self.operands.get(..count).unwrap_or_default()
    }

    /// The address space of a store whose address is `poison` or `undef`.
    pub fn stores_nowhere(&self, body: &Body) -> Option<u32> {
        let address = self.addresses().first().filter(|_| self.opcode == Opcode::Store)?;
        let Some(Prim::Pointer(space)) = address.ty.prim() else { return None };
        body.roots(address).iter().eq([&Root::Nowhere]).then_some(space)
    }

    /// Whether it is a volatile access, which for `llvm.memcpy` and its kind the last operand says.
    pub fn is_volatile(&self) -> bool {
        let by_operand = self.intrinsic().is_some() && self.operands.get(3).and_then(Operand::constant) == Some(1);
        !self.addresses().is_empty() && (self.has(Flags::VOLATILE) || by_operand)
    }

    pub(crate) fn is_barrier(&self) -> bool {
        self.intrinsic().is_some_and(|it| it.starts_with("amdgcn.s.barrier"))
    }

    pub(crate) fn releases(&self) -> bool {
        self.opcode != Opcode::Load
            && ["release", "acq_rel", "seq_cst"].iter().any(|&it| self.attributes.contains_key(it))
    }

    pub(crate) fn acquires(&self) -> bool {
        self.opcode != Opcode::Store
            && ["acquire", "acq_rel", "seq_cst"].iter().any(|&it| self.attributes.contains_key(it))
    }

    /// Whether it is an atomic, a fence, or a call that is there for its effect on the hardware or on the compiler.
    pub fn orders(&self) -> bool {
        match self.opcode {
            Opcode::Atomic(_) | Opcode::CompareExchange | Opcode::Fence => true,
            Opcode::Load | Opcode::Store => self.has(Flags::ATOMIC) && !self.attributes.contains_key("unordered"),
            Opcode::Assembly { .. } => self.has(Flags::VOLATILE),
            _ => self.result.is_none() && self.intrinsic().is_some_and(|name| name.starts_with("amdgcn.")),
        }
    }

    /// Whether it is inline assembly that may read and write any memory.
    pub fn clobbers_memory(&self) -> bool {
        matches!(&self.opcode, Opcode::Assembly { constraints, .. } if constraints.contains("~{memory}"))
    }

    pub(crate) fn has_effect(&self) -> bool {
        // A function, or an intrinsic such as a buffer atomic, may do more than give its result.
        let only_gives = |name: &str| !name.starts_with("amdgcn.") || name.contains(".id.") || name.ends_with(".ptr");
        let writes = match self.opcode {
            Opcode::Atomic(_) | Opcode::CompareExchange => true,
            Opcode::Load => self.acquires(),
            Opcode::Call(_) => !self.intrinsic().is_some_and(only_gives),
            _ => false,
        };
        writes || self.result.is_none() || self.has(Flags::VOLATILE)
    }
}

impl Function {
    /// Whether a half that comes as an f32 may still need rounding. llc's callers pass what they computed as it is, and
    /// its callees round that ahead of strict arithmetic, though not of every other use.
    pub fn rounds_argument(&self, index: usize) -> bool {
        let (Ok(body), Some(Prim::Half)) = (&self.body, self.parameters[index].ty.prim()) else { return false };
        let rounds = |it: &Instruction| {
            matches!(it.opcode, Opcode::Arithmetic("fadd" | "fsub" | "fmul" | "fdiv") | Opcode::FloatCompare(_))
                && it.facts.flags == Flags::default()
                && it.operands.iter().all(|operand| operand.local().is_some())
        };
        let mut users = body.instructions.iter().filter(|it| it.operands.iter().any(|it| it.local() == Some(index)));
        self.convention == CallingConvention::C && self.fast_math() == Flags::default() && users.all(rounds)
    }

    /// Whether the compiler may move an alloca to LDS.
    pub fn may_promote_allocas(&self) -> bool {
        self.convention == CallingConvention::Kernel && self.body.as_ref().is_ok_and(Body::has_allocas)
    }
}

impl Body {
    pub fn definition(&self, operand: &Operand) -> Option<&Instruction> {
        Some(&self.instructions[self.definitions[operand.local()?]?])
    }

    /// A value as it was before inlining passed it on, in phis of one operand.
    pub(crate) fn original<'a>(&'a self, value: &'a Operand) -> &'a Operand {
        let passed = |it: &&'a Operand| match self.definition(it)? {
            Instruction { opcode: Opcode::Phi(_), operands, .. } if operands.len() == 1 => operands.first(),
            _ => None,
        };
        std::iter::successors(Some(value), passed).take(self.instructions.len() + 1).last().unwrap_or(value)
    }

    /// The instructions that may have computed a value, past those that only move it about.
    pub fn producers(&self, value: &Operand) -> Vec<&Instruction> {
        const MAX_STEPS: usize = 256;
        let (mut producers, mut seen, mut frontier) = (Vec::new(), BTreeSet::new(), vec![value]);
        while let Some(operand) = frontier.pop() {
            let Some(instruction) = self.definition(operand).filter(|_| seen.insert(operand.local())) else { continue };
            match instruction.opcode {
                _ if seen.len() > MAX_STEPS => break,
                Opcode::ExtractElement => frontier.extend(instruction.operands.first()),
                Opcode::InsertElement | Opcode::Shuffle => frontier.extend(&instruction.operands[..2]),
                Opcode::Freeze | Opcode::Phi(_) | Opcode::Cast("bitcast") => frontier.extend(&instruction.operands),
                Opcode::ExtractValue(_) | Opcode::InsertValue(_) => frontier.extend(&instruction.operands),
                _ => producers.push(instruction),
            }
        }
        producers
    }

    /// How many registers the largest vector takes that gets an element at a variable index. An alloca may become one.
    ///
    /// `None` also if a `select` tests such an index, since the body then means to cope with one that is out of range.
    pub fn indexed_registers(&self) -> Option<u32> {
        let inserts = |it: &&Instruction| it.opcode == Opcode::InsertElement && it.operands[2].constant().is_none();
        let index_of = |it: &Instruction| self.original(&it.operands[2]).local();
        let indices: BTreeSet<usize> = self.instructions.iter().filter(inserts).filter_map(index_of).collect();
        let tests_index = |select: &Instruction| {
            let test = self.definition(&select.operands[0]).filter(|it| matches!(it.opcode, Opcode::IntCompare(_)));
            let mut operands = test.into_iter().flat_map(|it| &it.operands);
            operands.any(|it| self.original(it).local().is_some_and(|it| indices.contains(&it)))
        };
        if self.instructions.iter().any(|it| it.opcode == Opcode::Select && tests_index(it)) {
            return None;
        }
        let largest = self.instructions.iter().filter(inserts).map(|it| it.ty.stored_size()).max()?;
        let allocas = self.instructions.iter().filter_map(|it| match &it.opcode {
            Opcode::Alloca(ty) => Some(ty.size()),
            _ => None,
        });
        Some(allocas.fold(largest, u64::max).div_ceil(4).min(256) as u32)
    }

    /// Whether it names undef, or has memory that starts so.
    pub(crate) fn has_undef(&self) -> bool {
        fn mentions(operand: &Operand) -> bool {
            match &operand.value {
                Value::Elements(members) => members.iter().any(mentions),
                value => matches!(value, Value::Undef),
            }
        }
        self.has_allocas() || self.instructions.iter().flat_map(|it| &it.operands).any(mentions)
    }

    /// Whether it only loads and stores, and no load may follow a store.
    pub fn loads_only_first_contents(&self) -> bool {
        let writes = |it: &Instruction| it.opcode != Opcode::Load && !it.addresses().is_empty();
        let code = |block: usize| &self.instructions[self.blocks[block].clone()];
        let loads = |code: &[Instruction]| code.iter().any(|it| it.opcode == Opcode::Load);
        let (mut seen, mut frontier) = (vec![false; self.blocks.len()], Vec::new());
        for own in (0..self.blocks.len()).map(code) {
            let Some(first) = own.iter().position(writes) else { continue };
            if loads(&own[first..]) || own.iter().any(|it| writes(it) && it.opcode != Opcode::Store) {
                return false;
            }
            frontier.extend(own[own.len() - 1].successors());
        }
        while let Some(block) = frontier.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                frontier.extend(code(block).iter().flat_map(Instruction::successors));
            }
        }
        (0..self.blocks.len()).all(|block| !seen[block] || !loads(code(block)))
    }

    pub(crate) fn has_loops(&self) -> bool {
        let successors = |block: usize| self.instructions[self.blocks[block].end - 1].successors();
        let mut predecessors = vec![0; self.blocks.len()];
        (0..self.blocks.len()).flat_map(successors).for_each(|&next| predecessors[next] += 1);
        let mut ready: Vec<usize> = (0..self.blocks.len()).filter(|&block| predecessors[block] == 0).collect();
        while let Some(block) = ready.pop() {
            for &next in successors(block) {
                predecessors[next] -= 1;
                ready.extend((predecessors[next] == 0).then_some(next));
            }
        }
        predecessors.iter().any(|&count| count > 0)
    }

    /// The local that an element of a value is a copy of, and which of its elements, if float arithmetic made it.
    pub(crate) fn float_source<'a>(&'a self, mut value: &'a Operand, mut element: usize) -> Option<(usize, usize)> {
        for _ in 0..self.instructions.len() {
            let instruction = self.definition(value)?;
            let operands = &instruction.operands;
            let index = |operand: &Operand| operand.constant().map(|index| index as usize);
            (value, element) = match &instruction.opcode {
                Opcode::InsertValue(range) if range.contains(&element) => (&operands[1], element - range.start),
                Opcode::InsertElement if index(&operands[2])? == element => (&operands[1], 0),
                Opcode::InsertValue(_) | Opcode::InsertElement => (&operands[0], element),
                Opcode::Select if operands[1].local() == operands[2].local() => (&operands[1], element),
                Opcode::Phi(_) if operands.len() == 1 => (&operands[0], element),
                Opcode::ExtractValue(range) => (&operands[0], range.start + element),
                Opcode::ExtractElement => (&operands[0], index(&operands[1])?),
                Opcode::Cast("bitcast") if operands[0].ty.element_count() == instruction.ty.element_count() => {
                    (&operands[0], element)
                }
                Opcode::Shuffle => {
                    let mask = &operands[2];
                    let from = index(if let Value::Elements(all) = &mask.value { all.get(element)? } else { mask })?;
                    let length = operands[0].ty.element_count() as usize;
                    (operands.get(from.checked_div(length)?)?, from % length)
                }
                Opcode::Arithmetic(_) | Opcode::Call(_) | Opcode::Cast("fpext" | "fptrunc") => {
                    let is_arithmetic = instruction.ty.prim()?.is_float() && !instruction.has_effect();
                    return is_arithmetic.then_some((value.local()?, element));
                }
                _ => return None,
            };
        }
        None
    }

    /// Those of its operands, each once.
    pub fn float_types(&self) -> Vec<Prim> {
        let used =
            |prim: &Prim| self.instructions.iter().flat_map(|it| &it.operands).any(|it| it.ty.prim() == Some(*prim));
        [Prim::Half, Prim::BFloat, Prim::Float, Prim::Double].into_iter().filter(used).collect()
    }

    /// Whether it may return a float that no arithmetic made, and of which every bit therefore counts.
    pub fn may_return_exact_nan(&self) -> bool {
        let is_computed = |value: &Operand, element| {
            let source = self.float_source(value, element).and_then(|(local, _)| self.definitions[local]);
            source
                .map(|at| &self.instructions[at])
                .is_some_and(|it| it.opcode != Opcode::Arithmetic("fneg") && !it.calls("fabs") && !it.calls("copysign"))
        };
        let mut results = self.instructions.iter().filter(|it| it.opcode == Opcode::Return).flat_map(|it| &it.operands);
        results.any(|it| (0..).zip(it.ty.elements()).any(|(n, prim)| prim.is_float() && !is_computed(it, n)))
    }

    pub fn has_allocas(&self) -> bool {
        self.instructions.iter().any(|instruction| matches!(instruction.opcode, Opcode::Alloca(_)))
    }

    /// Fences count too.
    pub fn has_atomics(&self) -> bool {
        let is_atomic = |it: &Instruction| {
            it.has(Flags::ATOMIC) || matches!(it.opcode, Opcode::Atomic(_) | Opcode::CompareExchange | Opcode::Fence)
        };
        self.instructions.iter().any(is_atomic)
    }

    pub fn has_volatile_accesses(&self) -> bool {
        self.instructions.iter().any(Instruction::is_volatile)
    }

    /// A volatile store to an alloca, if nothing reads one. Its place in the frame is the compiler's, so no run shows it.
    pub fn unseen_store(&self) -> Option<&Instruction> {
        let in_alloca = |address: &Operand| self.roots(address).iter().any(|root| matches!(root, Root::Alloca(_)));
        let mut accesses = self.instructions.iter().filter(|it| it.addresses().iter().any(in_alloca));
        let is_written_only = self.has_allocas() && accesses.clone().all(|it| it.opcode == Opcode::Store);
        is_written_only.then(|| accesses.find(|it| it.has(Flags::VOLATILE))).flatten()
    }

    pub fn loads_flat_pointer_from_lds(&self) -> bool {
        self.instructions.iter().any(|it| {
            it.opcode == Opcode::Load
                && it.operands[0].ty.prim() == Some(Prim::Pointer(address_space::LOCAL))
                && it.ty.elements().contains(&Prim::Pointer(address_space::FLAT))
        })
    }

    pub fn may_access_lds(&self) -> bool {
        let mut operands = self.instructions.iter().flat_map(|instruction| &instruction.operands);
        operands.any(|operand| operand.ty.prim() == Some(Prim::Pointer(address_space::LOCAL)))
    }

    pub fn calls(&self, intrinsic: &str) -> bool {
        self.instructions.iter().any(|instruction| instruction.calls(intrinsic))
    }

    /// Everything that a pointer may be based on. A search that goes too far ends in [`Root::Unknown`].
    pub fn roots(&self, pointer: &Operand) -> BTreeSet<Root> {
        const MAX_STEPS: usize = 1000;
        let (mut roots, mut seen, mut frontier) = (BTreeSet::new(), BTreeSet::new(), vec![pointer]);
        while let Some(operand) = frontier.pop() {
            let (index, instruction) = match &operand.value {
                Value::Local(local) if !seen.insert(*local) => continue,
                Value::Local(local) if let Some(index) = self.definitions[*local] => (index, &self.instructions[index]),
                Value::Expression(instruction) => (0, &**instruction),
                other => {
                    roots.insert(match other {
                        Value::Local(parameter) => Root::Parameter(*parameter),
                        Value::Global(name) => Root::Global(name.clone()),
                        Value::Poison | Value::Undef => Root::Nowhere,
                        _ => Root::Unknown,
                    });
                    continue;
                }
            };
            match (&instruction.opcode, instruction.intrinsic()) {
                _ if seen.len() > MAX_STEPS => _ = roots.insert(Root::Unknown),
                (Opcode::Alloca(_), _) => _ = roots.insert(Root::Alloca(index)),
                (Opcode::Address(_) | Opcode::Cast("bitcast" | "addrspacecast") | Opcode::Freeze, _)
                | (Opcode::ExtractElement, _)
                | (_, Some("ptrmask")) => frontier.extend(instruction.operands.first()),
                (Opcode::Select, _) => frontier.extend(&instruction.operands[1..]),
                (Opcode::Phi(_), _) => frontier.extend(&instruction.operands),
                (Opcode::Load, _) if let Some(stored) = self.stored_in_slot(instruction) => frontier.extend(stored),
                (_, Some("amdgcn.kernarg.segment.ptr" | "amdgcn.implicitarg.ptr" | "amdgcn.dispatch.ptr")) => {
                    roots.insert(Root::Runtime);
                }
                _ => _ = roots.insert(Root::Unknown),
            }
        }
        roots
    }

    /// For a pointer that is a step from an `inttoptr`: the pointers that went into the integer, and the parameters that
    /// are wide enough to be one. `None` if it has other sources too.
    pub(crate) fn sources_of_integer<'a>(&'a self, pointer: &'a Operand) -> Option<Vec<&'a Operand>> {
        const MAX_STEPS: usize = 64;
        let step = |it: &&'a Operand| match self.definition(self.original(it))? {
            Instruction { opcode: Opcode::Address(_) | Opcode::Cast("addrspacecast"), operands, .. } => {
                operands.first()
            }
            _ => None,
        };
        let start = std::iter::successors(Some(pointer), step).take(MAX_STEPS).last()?;
        let cast = self.definition(self.original(start)).filter(|it| it.opcode == Opcode::Cast("inttoptr"))?;
        let (bits, mut frontier) = (cast.ty.prim()?.bits(), vec![&cast.operands[0]]);
        let (mut sources, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(operand) = frontier.pop() {
            let operand =
                Some(self.original(operand)).filter(|it| it.ty.element_count() == 1 && seen.len() < MAX_STEPS)?;
            let is_wide = operand.ty.prim()?.bits() >= bits;
            match self.definition(operand).map(|it| (&it.opcode, &it.operands[..])) {
                _ if operand.constant().is_some() || !seen.insert(operand.local()?) => {}
                _ if matches!(operand.ty.prim(), Some(Prim::Pointer(_))) => sources.push(operand),
                None => sources.extend(is_wide.then_some(operand)),
                Some((Opcode::Arithmetic(_) | Opcode::Cast(_), operands)) => frontier.extend(operands),
                Some(_) => return None,
            }
        }
        Some(sources)
    }

    /// All that a load may give, if it is from an alloca that is only loaded and stored whole, as a C variable's is.
    fn stored_in_slot(&self, load: &Instruction) -> Option<Vec<&Operand>> {
        let slot_of = |address: &Operand| {
            let cast = self.definition(address).filter(|it| it.opcode == Opcode::Cast("addrspacecast"));
            self.definition(cast.map_or(address, |it| &it.operands[0]))
                .filter(|it| matches!(it.opcode, Opcode::Alloca(_)))?
                .result
        };
        let (slot, mut stored) = (slot_of(&load.operands[0])?, Vec::new());
        for user in &self.instructions {
            let Some(position) = user.operands.iter().rposition(|it| slot_of(it) == Some(slot)) else { continue };
            match (&user.opcode, position) {
                (Opcode::Store, 0) if user.operands[1].ty == load.ty => stored.push(&user.operands[1]),
                (Opcode::Load, _) => {}
                (Opcode::Cast("addrspacecast"), _) if user.operands[0].local() == Some(slot) => {}
                _ if user.calls("lifetime.start") || user.calls("lifetime.end") => {}
                _ => return None,
            }
        }
        Some(stored).filter(|it| !it.is_empty())
    }

    /// For each local, the instructions that use it and are not dead code, once for each use.
    pub fn users(&self) -> Vec<Vec<usize>> {
        self.users_from(Instruction::has_effect)
    }

    /// The same, but what may be undefined is never dead: it is its own user if it has no other.
    pub(crate) fn users_with_undefined_behaviour(&self) -> Vec<Vec<usize>> {
        let may_be_undefined = |it: &Instruction| {
            matches!(it.opcode, Opcode::Load | Opcode::Arithmetic("udiv" | "sdiv" | "urem" | "srem"))
                || it.arguments.iter().map(|it| &it.facts).chain([&it.facts]).any(|it| it.flags.has(Flags::NOUNDEF))
        };
        let mut users = self.users_from(|it| it.has_effect() || may_be_undefined(it));
        for (index, instruction) in self.instructions.iter().enumerate().filter(|(_, it)| may_be_undefined(it)) {
            if let Some(local) = instruction.result.filter(|&local| users[local].is_empty()) {
                users[local].push(index);
            }
        }
        users
    }

    fn users_from(&self, is_needed: impl Fn(&Instruction) -> bool) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.definitions.len()];
        let mut live: Vec<bool> = self.instructions.iter().map(is_needed).collect();
        let mut frontier: Vec<usize> = (0..live.len()).filter(|&index| live[index]).collect();
        while let Some(index) = frontier.pop() {
            for local in self.instructions[index].operands.iter().filter_map(Operand::local) {
                users[local].push(index);
                frontier.extend(self.definitions[local].filter(|&next| !std::mem::replace(&mut live[next], true)));
            }
        }
        users
    }
}
