//! Simpler programs that may fail in the same way.
//!
//! They are valid, but need not be defined for every input: a counterexample is always one for which they are.

use rustc_hash::FxHashSet;

use super::program::{Class, Id, Node, Op, Passing, Program, Ty};

/// What other operations are turned into where the failure does not need them, the plainest first.
const PLAIN: [&str; 7] = ["add", "fmul", "and", "or", "xor", "fadd", "select"];

/// Falls with every step, so that reduction ends.
fn cost(program: &Program) -> (usize, usize, usize) {
    let oddity = |node: &Node| {
        let of_op = match (&node.op, node.op.name()) {
            (Op::Argument(_, passing), _) => *passing as usize,
            (_, Some(name)) => PLAIN.iter().position(|&plain| plain == name).unwrap_or(PLAIN.len()),
            _ => 1,
        };
        of_op + 8 * (node.ty.elements as usize - 1) + usize::from(![1, 32].contains(&node.ty.bits))
    };
    (program.instructions(), program.nodes.iter().map(oddity).sum(), program.nodes.len())
}

/// Every program that is one step simpler, the simplest first.
pub fn simpler(program: &Program) -> Vec<Program> {
    let mut all = vec![Program { is_kernel: false, ..program.clone() }];
    for (id, node) in program.nodes.iter().enumerate().filter(|(_, node)| node.ty.class != Class::Flagged) {
        let changed =
            |op, operands: &[Id]| replaced(program, id, Node { op, ty: node.ty, operands: operands.to_vec() });
        if let Op::Argument(..) = node.op {
            all.push(changed(Op::Argument(id, Passing::Divergent), &[]));
        }
        if node.op.name().is_none() {
            continue;
        }
        all.push(program.computing(id));
        all.push(changed(Op::Argument(id, Passing::Divergent), &[]));
        all.extend(is_uniform(program, id).then(|| changed(Op::Argument(id, Passing::Uniform), &[])));
        // llc may find a value to be constant, and then the pass that does so would get the blame.
        let truths = if node.ty.bits == 1 { 0..2 } else { 0..u128::from(node.ty.class == Class::Int) };
        all.extend(truths.map(|bits| changed(Op::Constant(vec![bits; node.ty.elements as usize]), &[])));
        let alike = |&operand: &Id| {
            program.nodes[operand].ty == node.ty && !matches!(program.nodes[operand].op, Op::Immediate(_))
        };
        let near = node.operands.iter().flat_map(|&it| [&[it], &program.nodes[it].operands[..]].concat());
        all.extend(near.filter(alike).map(|other| bypassed(program, id, other)));
        all.extend((node.op == Op::Branch).then(|| changed(Op::Mixed("select"), &node.operands)));
        let operands: Vec<Id> = node.operands.iter().copied().filter(alike).collect();
        let plain = Op::Simple(if node.ty.class == Class::Float { "fmul" } else { "add" });
        all.extend(operands.windows(2).map(|pair| changed(plain.clone(), pair)));
        all.extend(if let &[only] = &operands[..] { Some(changed(plain, &[only, only])) } else { None });
    }
    all.extend(retyped(program, |ty| ty.times(1)));
    let widths: FxHashSet<u32> = program.nodes.iter().map(|node| node.ty.bits).collect();
    for width in (2..=128).filter(|width| widths.contains(width)) {
        all.extend(retyped(program, |ty| if ty.bits == width { Ty { bits: 32, ..ty } } else { ty }));
    }
    let (limit, mut seen) = (cost(program), FxHashSet::default());
    all.retain(|it| cost(it) < limit && seen.insert(it.clone()));
    all.sort_by_cached_key(cost);
    all
}

fn is_uniform(program: &Program, id: Id) -> bool {
    let is_source = |node: &Node| matches!(node.op, Op::Argument(_, Passing::Uniform) | Op::Intrinsic(..));
    program.computing(id).nodes.iter().any(is_source)
}

fn replaced(program: &Program, id: Id, node: Node) -> Program {
    let mut changed = program.clone();
    changed.nodes[id] = node;
    changed.computing(program.result())
}

/// With an earlier node used in place of one.
fn bypassed(program: &Program, id: Id, other: Id) -> Program {
    let mut changed = program.clone();
    let operands = changed.nodes.iter_mut().flat_map(|node| &mut node.operands);
    operands.filter(|operand| **operand == id).for_each(|operand| *operand = other);
    changed.computing(if id == program.result() { other } else { program.result() })
}

/// The same operations on other types, if they all take those.
fn retyped(program: &Program, new: impl Fn(Ty) -> Ty) -> Option<Program> {
    let mut changed = program.clone();
    for node in &mut changed.nodes {
        let (old, ty) = (node.ty, new(node.ty));
        let from = node.operands.first().map(|&it| new(program.nodes[it].ty));
        let is_touched = old != ty || node.operands.iter().any(|&it| new(program.nodes[it].ty) != program.nodes[it].ty);
        let fits = match (&mut node.op, from) {
            (Op::Constant(elements), _) => {
                elements.truncate(ty.elements as usize);
                elements.iter_mut().for_each(|bits| *bits = converted(*bits, old, ty));
                true
            }
            (Op::Cast("zext" | "sext" | "fpext"), Some(from)) => from.bits < ty.bits,
            (Op::Cast("trunc" | "fptrunc"), Some(from)) => from.bits > ty.bits,
            (Op::Cast("bitcast"), Some(from)) => from.size() == ty.size(),
            (Op::Mixed(name), _) => *name == "select" || !is_touched,
            (Op::Intrinsic(name, _), _) => !is_touched || !name.starts_with("vector.") && *name != "amdgcn.ballot",
            _ => true,
        };
        node.ty = fits.then_some(ty)?;
    }
    Some(changed.computing(program.result()))
}

fn converted(bits: u128, from: Ty, to: Ty) -> u128 {
    use super::print::format_of;
    match from.class {
        Class::Float => format_of(to).encode(format_of(from).decode(bits as u64)).into(),
        _ => ((bits << (128 - from.bits)).cast_signed() >> (128 - from.bits)).cast_unsigned() & to.ones(),
    }
}
