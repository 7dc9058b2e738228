//! Replacing calls by the bodies of the functions that they call.
//!
//! A call's block is cut in two. Arguments and results cross over in phis, which take the attributes of the parameters
//! and of the result, so that a broken promise is poison or undefined as it would have been. A call that is left in
//! place is not modelled.

use std::ops::Range;

use crate::{
    Attributes, Body, CallingConvention, Facts, Flags, Function, Instruction, Module, Opcode, Operand, Type, Value,
};

/// These also end recursion.
const MAX_CALLS: usize = 64;
const MAX_INSTRUCTIONS: usize = 1 << 16;

impl Module {
    /// The body of a function with those of its callees in it. `None` if there is no call that can be replaced.
    pub fn inlined(&self, caller: &Function) -> Option<Body> {
        let (own, mut inlined) = (caller.body.as_ref().ok()?, None);
        for _ in 0..MAX_CALLS {
            let body: &Body = inlined.as_ref().unwrap_or(own);
            let mut calls =
                body.instructions.iter().enumerate().take_while(|_| body.instructions.len() < MAX_INSTRUCTIONS);
            let Some((at, callee)) = calls.find_map(|(at, call)| Some((at, self.callee(caller, call)?))) else { break };
            inlined = Some(splice(body, at, callee));
        }
        inlined
    }

    /// The function that an instruction calls, if its body would mean the same in the caller.
    fn callee(&self, caller: &Function, call: &Instruction) -> Option<(&Function, &Body)> {
        let (Opcode::Call(name), None) = (&call.opcode, call.intrinsic()) else { return None };
        let callee = self.function(name).filter(|it| !it.linkage().is_interposable())?;
        let body = callee.body.as_ref().ok()?;
        let fits = callee.result.ty == call.ty
            && callee.parameters.iter().map(|it| &it.ty).eq(call.operands.iter().map(|it| &it.ty));
        let is_plain =
            callee.parameters.iter().all(|it| it.facts.pointee.is_none() && !it.facts.flags.has(Flags::INREG))
                && body.instructions.iter().all(|it| !matches!(it.opcode, Opcode::Assembly { .. }));
        // A shader runs in another float mode than what it calls, and its inputs depend on which are passed on.
        let may_call = !caller.convention.is_shader()
            && matches!(callee.convention, CallingConvention::C | CallingConvention::Graphics);
        (fits && is_plain && may_call && caller.treats_floats_like(callee)).then_some((callee, body))
    }
}

/// The caller's locals and blocks keep their numbers. Then come the callee's, and two blocks: one gathers the returns,
/// and the other is the rest of the call's block.
fn splice(caller: &Body, at: usize, (callee, inner): (&Function, &Body)) -> Body {
    let (call, instructions) =
        (&caller.instructions[at], |body: &Body, range: &Range<usize>| body.instructions[range.clone()].to_vec());
    let (first_local, first_block) = (caller.definitions.len(), caller.blocks.len());
    let (returned, exit) = (first_local + inner.definitions.len(), first_block + inner.blocks.len());
    let home = caller.blocks.iter().position(|block| block.contains(&at)).expect("each instruction is in a block");
    let bare = Instruction {
        ty: Type::Void,
        result: None,
        operands: Vec::new(),
        facts: Facts::default(),
        attributes: Default::default(),
        arguments: Vec::new(),
        ..call.clone()
    };
    let jump = |to: usize| Instruction { opcode: Opcode::Branch(vec![to]), ..bare.clone() };
    let phi = |result: usize, ty: &Type, facts: &Facts, incoming: Vec<(usize, Operand)>| {
        let (blocks, operands) = incoming.into_iter().unzip();
        Instruction {
            opcode: Opcode::Phi(blocks),
            ty: ty.clone(),
            result: Some(result),
            operands,
            facts: facts.clone(),
            ..bare.clone()
        }
    };

    let mut blocks: Vec<Vec<Instruction>> = caller.blocks.iter().map(|range| instructions(caller, range)).collect();
    for instruction in blocks.iter_mut().flatten() {
        if let Opcode::Phi(sources) = &mut instruction.opcode {
            sources.iter_mut().filter(|source| **source == home).for_each(|source| *source = exit + 1);
        }
    }
    let mut rest = blocks[home].split_off(at - caller.blocks[home].start).split_off(1);
    let is_defined = convention(&call.attributes) == convention(&callee.result.attributes);
    let undefined = Instruction { opcode: Opcode::Unreachable, ..bare.clone() };
    blocks[home].push(if is_defined { jump(first_block) } else { undefined });

    let mut returns = Vec::new();
    for range in &inner.blocks {
        let mut block = instructions(inner, range);
        block.iter_mut().for_each(|instruction| renumber(instruction, first_local, first_block));
        if let Some(end) = block.last_mut().filter(|end| end.opcode == Opcode::Return) {
            returns.extend(end.operands.pop().map(|value| (blocks.len(), value)));
            *end = jump(exit);
        }
        blocks.push(block);
    }
    let arguments = callee.parameters.iter().zip(&call.operands).zip(first_local..);
    let arguments = arguments.map(|((it, value), local)| phi(local, &it.ty, &it.facts, vec![(home, value.clone())]));
    blocks[first_block].splice(0..0, arguments);

    let mut gather = vec![jump(exit + 1)];
    if let Some(result) = call.result {
        let value = Operand { ty: call.ty.clone(), value: Value::Local(returned) };
        gather.insert(0, phi(returned, &call.ty, &callee.result.facts, returns));
        rest.insert(0, phi(result, &call.ty, &call.facts, vec![(exit, value)]));
    }
    blocks.extend([gather, rest]);
    assemble(blocks, returned + usize::from(call.result.is_some()))
}

/// The keyword of a calling convention other than C's.
fn convention(attributes: &Attributes) -> Option<&String> {
    let is_convention = |word: &&String| word.ends_with("cc") || CallingConvention::from_keyword(word).is_some();
    attributes.keys().find(is_convention).filter(|&word| word != "ccc")
}

fn renumber(instruction: &mut Instruction, first_local: usize, first_block: usize) {
    let operands = instruction.operands.iter_mut();
    let locals = operands.filter_map(|it| if let Value::Local(local) = &mut it.value { Some(local) } else { None });
    locals.chain(&mut instruction.result).for_each(|local| *local += first_local);
    if let Opcode::Phi(blocks) | Opcode::Branch(blocks) = &mut instruction.opcode {
        blocks.iter_mut().for_each(|block| *block += first_block);
    }
}

fn assemble(blocks: Vec<Vec<Instruction>>, locals: usize) -> Body {
    let mut body = Body { definitions: vec![None; locals], ..Body::default() };
    for block in blocks {
        body.blocks.push(body.instructions.len()..body.instructions.len() + block.len());
        body.instructions.extend(block);
    }
    for (index, instruction) in body.instructions.iter().enumerate() {
        instruction.result.inspect(|&local| body.definitions[local] = Some(index));
    }
    body
}
