//! A kernel's own arguments, as the metadata describes them to the host.

use serde_json::Value;
use waveproof_ir::abi::Passing;
use waveproof_ir::address_space::LOCAL;
use waveproof_ir::lift::LiftConfig;
use waveproof_ir::{Flags, Opcode, Parameter, Prim, Root, Type};
use waveproof_sim::asm::{Argument, Descriptor, Settings, setting};

use super::{Before, Obligation, fields, own_descriptor};
use crate::Assembly;

/// Every runtime aligns the arguments at least so.
const KERNARG_ALIGNMENT: u64 = 16;

/// What BEFORE has for one argument.
struct Expected {
    offset: u32,
    size: u32,
    /// `None` where OpenCL's type names decide between a buffer, an image, a queue and so on.
    kind: Option<String>,
    is_restrict: bool,
    may_read: bool,
    may_write: bool,
    pointee_align: u64,
    /// `None` for IR, which is compared with none of the other keys.
    metadata: Option<Settings>,
}

pub fn compare(before: Before, after: Assembly) -> Vec<Obligation> {
    let Some(own) = own_descriptor(after) else { return Vec::new() };
    let (expected, size, alignment) = match before {
        Before::Code(code) => {
            let Some(descriptor) = own_descriptor(code) else { return Vec::new() };
            let expected = descriptor.arguments.as_ref().map(|_| explicit(descriptor).map(of_code).collect());
            (expected, descriptor.fields.get("kernarg_size").copied().unwrap_or(0), alignment_of(descriptor))
        }
        Before::Ir(ir) => {
            let alignments =
                ir.function.parameters.iter().filter_map(|it| it.facts.pointee.as_ref().and(it.facts.align));
            (Some(of_ir(ir)), ir.interface.kernarg_size.into(), alignments.max().unwrap_or(0))
        }
    };
    let mut findings = Vec::new();
    if alignment_of(own) < alignment {
        findings.push(narrowed(".kernarg_segment_align", alignment_of(own)));
    }
    match (expected, &own.arguments, before) {
        (Some(expected), Some(_), _) => {
            let arguments: Vec<&Argument> = explicit(own).collect();
            if arguments.len() != expected.len() {
                return Vec::from_iter(changed("the number of arguments".into(), expected.len(), arguments.len()));
            }
            for (number, (expected, argument)) in (1..).zip(expected.iter().zip(arguments)) {
                findings.extend(compare_layout(number, expected, argument));
                findings.extend(compare_promises(number, expected, argument));
            }
        }
        (Some(_), None, Before::Code(_)) => findings.push(Obligation::NoMetadata),
        (_, None, Before::Ir(ir)) if own.is_unlisted && ir.descriptor.is_some() => {
            findings.push(Obligation::NoMetadata)
        }
        _ => {
            let own_size = own.fields.get("kernarg_size").filter(|&&own_size| (1..size).contains(&own_size));
            findings.extend(own_size.map(|own_size| narrowed("kernarg_size", own_size)));
        }
    }
    findings
}

fn explicit(descriptor: &Descriptor) -> impl Iterator<Item = &Argument> {
    descriptor.arguments.iter().flatten().filter(|argument| !argument.is_hidden())
}

fn alignment_of(descriptor: &Descriptor) -> u64 {
    let old = descriptor.fields.get("kernarg_segment_alignment").map(|&log| 1 << log.min(32));
    setting(&descriptor.metadata, ".kernarg_segment_align").or(old).unwrap_or(0).max(KERNARG_ALIGNMENT)
}

/// Whether the runtime has to reckon with reads and with writes through an argument.
fn accesses(argument: &Argument) -> (bool, bool) {
    let says = |access: &str| {
        [".access", ".actual_access"]
            .iter()
            .any(|&key| argument.metadata.get(key).and_then(Value::as_str) == Some(access))
    };
    (!says("write_only"), !says("read_only") && setting(&argument.metadata, ".is_const") != Some(1))
}

fn of_code(argument: &Argument) -> Expected {
    let (may_read, may_write) = accesses(argument);
    Expected {
        offset: argument.offset,
        size: argument.size,
        kind: Some(argument.kind.clone()),
        is_restrict: argument.is_restrict,
        may_read,
        may_write,
        pointee_align: setting(&argument.metadata, ".pointee_align").unwrap_or(1),
        metadata: Some(argument.metadata.clone()),
    }
}

fn of_ir(ir: &LiftConfig) -> Vec<Expected> {
    let (mut read, mut written) = (Vec::new(), Vec::new());
    for (body, instruction) in
        ir.function.body.iter().flat_map(|body| body.instructions.iter().map(move |it| (body, it)))
    {
        for (position, address) in instruction.addresses().iter().enumerate() {
            // The destination of a copy comes first.
            let (reads, writes) = match instruction.opcode {
                Opcode::Load => (true, false),
                Opcode::Store | Opcode::Call(_) => (position > 0, position == 0),
                _ => (true, true),
            };
            read.extend(body.roots(address).into_iter().filter(|_| reads));
            written.extend(body.roots(address).into_iter().filter(|_| writes));
        }
    }
    let expected = |(index, (parameter, passing)): (usize, (&Parameter, &Passing))| {
        let &Passing::Kernarg(offset) = passing else { return None };
        let ty = parameter.facts.pointee.as_ref().unwrap_or(&parameter.ty);
        let kind = match ty {
            Type::Scalar(Prim::Pointer(LOCAL)) => Some("dynamic_shared_pointer"),
            Type::Scalar(Prim::Pointer(_)) => None,
            _ => Some("by_value"),
        };
        Some(Expected {
            offset,
            size: ty.size().min(u32::MAX.into()) as u32,
            kind: kind.map(str::to_owned),
            is_restrict: parameter.facts.flags.has(Flags::NOALIAS),
            may_read: read.contains(&Root::Parameter(index)),
            may_write: written.contains(&Root::Parameter(index)),
            pointee_align: parameter.facts.align.filter(|_| kind == Some("dynamic_shared_pointer")).unwrap_or(1),
            metadata: None,
        })
    };
    ir.function.parameters.iter().zip(&ir.interface.arguments).enumerate().filter_map(expected).collect()
}

fn changed<T: PartialEq + ToString>(what: String, before: T, after: T) -> Option<Obligation> {
    (before != after).then(|| Obligation::Interface { what, values: [before.to_string(), after.to_string()] })
}

fn narrowed(field: &str, value: impl ToString) -> Obligation {
    Obligation::Narrowed { field: field.to_owned(), value: value.to_string() }
}

fn compare_layout(number: usize, expected: &Expected, argument: &Argument) -> impl Iterator<Item = Obligation> {
    let kind = match (expected.kind.as_deref(), &*argument.kind) {
        (Some("by_value"), "sampler") if expected.metadata.is_none() => "sampler",
        (Some(kind), _) => kind,
        (None, own @ ("image" | "sampler" | "queue" | "pipe")) => own,
        (None, _) => "global_buffer",
    };
    let changes = [
        changed(format!("the offset of argument {number}"), expected.offset, argument.offset),
        changed(format!("the size of argument {number}"), expected.size, argument.size),
        changed(format!("the kind of argument {number}"), kind, &argument.kind),
    ];
    changes.into_iter().flatten()
}

fn compare_promises(number: usize, expected: &Expected, argument: &Argument) -> Vec<Obligation> {
    let (may_read, may_write) = accesses(argument);
    let pointee_align = setting(&argument.metadata, ".pointee_align").unwrap_or(1);
    let promises = [
        (argument.is_restrict && !expected.is_restrict, "restrict".to_owned()),
        (expected.may_read && !may_read, "write-only".to_owned()),
        (expected.may_write && !may_write, "read-only".to_owned()),
        (pointee_align < expected.pointee_align, format!("aligned to {pointee_align}")),
    ];
    let broken = promises.into_iter().filter(|(is_new, _)| *is_new);
    let narrower = broken.map(|(_, value)| narrowed(&format!(".args[{}]", number - 1), value));
    narrower.chain(fields::compare_argument(expected.metadata.as_ref(), &argument.metadata)).collect()
}
