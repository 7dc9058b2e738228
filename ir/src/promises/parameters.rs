//! Whether what an attribute says of a pointer parameter plainly holds of the body.

use std::collections::BTreeSet;

use super::is_checked;
use crate::{Body, Instruction, Opcode, Operand, Prim, Root, Type};

/// How many steps an address may be from its parameter.
const MAX_DEPTH: usize = 5;

/// The ways in which more than the memory behind a pointer may become known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Capture {
    ComparedWithNull,
    Compared,
    Returned,
    Escaped,
}

fn captures(parameter: usize, body: &Body) -> BTreeSet<Capture> {
    let is_derived = |operand: &Operand| {
        matches!(operand.ty.prim(), Some(Prim::Pointer(_))) && body.roots(operand).contains(&Root::Parameter(parameter))
    };
    let capture = |it: &Instruction| {
        it.operands[it.addresses().len()..].iter().any(is_derived).then_some(())?;
        match &it.opcode {
            Opcode::Address(_) | Opcode::Cast("bitcast" | "addrspacecast") | Opcode::ExtractElement => None,
            Opcode::Freeze | Opcode::Select | Opcode::Phi(_) if it.ty.prim().is_some() => None,
            Opcode::IntCompare("eq" | "ne") if it.operands[1].constant() == Some(0) => Some(Capture::ComparedWithNull),
            Opcode::IntCompare(_) => Some(Capture::Compared),
            Opcode::Return => Some(Capture::Returned),
            _ => (!it.calls("ptrmask")).then_some(Capture::Escaped),
        }
    };
    body.instructions.iter().filter_map(capture).collect()
}

pub fn holds_of_parameter(name: &str, value: &str, parameter: usize, body: &Body) -> bool {
    match name {
        // Accesses are checked as they run, as far as the pointer can be followed.
        "readonly" | "writeonly" | "readnone" => !captures(parameter, body).contains(&Capture::Escaped),
        "nocapture" | "captures" => {
            let (anywhere, in_result) = value.split_once("ret:").unwrap_or((value, value));
            let has = |list: &str, part| list.split(',').any(|it| it == part);
            captures(parameter, body).into_iter().all(|capture| match capture {
                Capture::ComparedWithNull => anywhere.contains("address"),
                Capture::Compared => has(anywhere, "address"),
                Capture::Returned => has(in_result, "address") && has(in_result, "provenance"),
                Capture::Escaped => has(anywhere, "address") && has(anywhere, "provenance"),
            })
        }
        "initializes" => {
            let bounds: Vec<_> =
                value.split(['(', ',', ')']).filter(|it| !it.is_empty()).map(str::parse::<u64>).collect();
            let written = first_writes(parameter, body);
            let is_written = |byte| written.iter().any(|range| range.contains(&byte));
            bounds
                .chunks(2)
                .all(|range| matches!(*range, [Ok(start), Ok(end)] if end < 1 << 16 && (start..end).all(is_written)))
        }
        _ => is_checked(name),
    }
}

/// The bytes behind a parameter that the entry block writes before anything may read through it.
fn first_writes(parameter: usize, body: &Body) -> Vec<std::ops::Range<u64>> {
    let may_read = |it: &&Instruction| {
        let sources = it.addresses().iter().skip(usize::from(matches!(it.opcode, Opcode::Store | Opcode::Call(_))));
        sources.flat_map(|it| body.roots(it)).any(|root| root == Root::Parameter(parameter) || root == Root::Unknown)
    };
    let write = |it: &Instruction| {
        let bytes = match (&it.opcode, it.addresses()) {
            (Opcode::Store, _) => it.operands[1].ty.stored_size(),
            (Opcode::Call(_), [_, ..]) => it.operands.get(2)?.constant()? as u64,
            _ => return None,
        };
        let start = offset_from(parameter, &it.operands[0], body, MAX_DEPTH)?;
        Some(start..start.checked_add(bytes)?)
    };
    body.instructions[body.blocks[0].clone()].iter().take_while(|it| !may_read(it)).filter_map(write).collect()
}

fn offset_from(parameter: usize, pointer: &Operand, body: &Body, depth: usize) -> Option<u64> {
    let Some(step) = body.definition(pointer) else { return (pointer.local() == Some(parameter)).then_some(0) };
    let (Opcode::Address(pointee), 1..) = (&step.opcode, depth) else { return None };
    let (mut offset, mut ty) =
        (offset_from(parameter, &step.operands[0], body, depth - 1)?, Type::array(u64::MAX, pointee.clone()));
    for index in &step.operands[1..] {
        let (start, member) = ty.member(index.constant().filter(|&it| it < 1 << 16)? as u64)?;
        (offset, ty) = (offset.checked_add(start)?, member.clone());
    }
    Some(offset)
}
