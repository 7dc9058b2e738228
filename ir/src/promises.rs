//! The attributes and metadata that a rewrite of IR adds, and that no run of it can check.
//!
//! Each must be a mere hint, have its meaning in [`lift`](crate::lift), be there before, or plainly hold of the body.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::{
    Attributes, Body, CallingConvention, Flags, Function, Instruction, Opcode, Operand, Prim, Root, Type, Value,
};

/// They promise nothing, or nothing that a body without calls can break.
const HINTS: &str = "alwaysinline builtin cold comdat convergent dso_local dso_preemptable hidden hot immarg inlinehint \
    internal linkonce linkonce_odr local_unnamed_addr minsize nobuiltin nocallback noduplicate nofree noimplicitfloat \
    noinline nomerge norecurse nounwind optnone optsize private protected unnamed_addr uwtable weak weak_odr fastcc ccc \
    amdgpu_kernel spir_kernel amdgpu_gfx amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_cs amdgpu_hs amdgpu_es amdgpu_ls \
    null_pointer_is_valid frame-pointer no-trapping-math stack-protector-buffer-size min-legal-vector-width target-cpu \
    target-features amdgpu-waves-per-eu amdgpu-num-vgpr amdgpu-num-sgpr amdgpu-agpr-alloc amdgpu-no-agpr \
    amdgpu-memory-bound amdgpu-wave-limiter nocreateundeforpoison \
    !dbg !prof !annotation !unpredictable !nontemporal !srcloc !DIAssignID !llvm.loop !nosanitize";
/// The lifted program has their meaning, or the calling convention has.
const LIFTED: &str = "noundef nonnull range align nofpclass returned inreg zeroext signext noalias byval byref sret \
    nnan ninf nsz arcp contract afn reassoc fast sideeffect \
    memory readnone readonly writeonly argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly noreturn \
    denormal-fp-math denormal-fp-math-f32 denormal_fpenv \
    inbounds unordered monotonic acquire release acq_rel seq_cst syncscope \
    !noundef !nonnull !range !align !nofpclass !fpmath !tbaa !tbaa.struct !noalias !alias.scope";
/// Callers rely on these, so that they may no more go than come.
const BINDING: [&str; 4] = ["amdgpu-ieee", "amdgpu-dx10-clamp", "strictfp", "InitialPSInputAddr"];
const HIDDEN_ARGUMENTS: [&str; 6] = [
    "amdgpu-no-hostcall-ptr",
    "amdgpu-no-heap-ptr",
    "amdgpu-no-queue-ptr",
    "amdgpu-no-multigrid-sync-arg",
    "amdgpu-no-default-queue",
    "amdgpu-no-completion-action",
];
/// These allow rewrites that may reach into a caller, once the function is inlined.
const LICENCES: [(&str, Flags); 4] =
    [("reassoc", Flags::REASSOC), ("contract", Flags::CONTRACT), ("arcp", Flags::ARCP), ("afn", Flags::AFN)];
/// How deeply the operands of two instructions are compared.
const MAX_DEPTH: usize = 5;

fn is_checked(name: &str) -> bool {
    [HINTS, LIFTED].iter().any(|names| names.split(' ').any(|it| it == name))
}

fn added<'a>(before: &'a Attributes, after: &'a Attributes) -> impl Iterator<Item = (&'a str, &'a str)> {
    let changed = after.iter().filter(|&(name, value)| before.get(name) != Some(value));
    changed.map(|(name, value)| (name.as_str(), value.as_str()))
}

/// The first promise of `after` that may be false although it computes what `before` does.
///
/// `bodies` are theirs with their callees inlined. With `always_ends`, that is known of `after`.
pub fn unchecked_promise(functions: [&Function; 2], bodies: [&Body; 2], always_ends: bool) -> Option<String> {
    let [before, after] = functions;
    if let Some(name) = BINDING.iter().find(|name| before.attribute(name) != after.attribute(name)) {
        return Some(format!("changes `{name}`"));
    }
    let drops_convergence = before.attribute("convergent").is_some() && after.attribute("convergent").is_none();
    if drops_convergence && calls_target(bodies[1]) {
        return Some("drops `convergent`".into());
    }
    let mut kept = ordered_accesses(bodies[1]);
    if !ordered_accesses(bodies[0]).all(|access| kept.any(|other| other == access)) {
        return Some("drops, moves or changes a volatile access, an atomic or a fence".into());
    }
    let has = |side: usize, flag| {
        functions[side].fast_math().has(flag) || bodies[side].instructions.iter().any(|it| it.has(flag))
    };
    if let Some((name, _)) = LICENCES.into_iter().find(|&(_, flag)| has(1, flag) && !has(0, flag)) {
        return Some(format!("adds `{name}`"));
    }
    // An address that wraps is poison with either flag, and the size of its object is not known.
    if !addresses(bodies[0], false).is_disjoint(&(&addresses(bodies[1], true) - &addresses(bodies[0], true))) {
        return Some("adds `inbounds`".into());
    }
    let ends = always_ends || !bodies[1].has_loops();
    let of_function = added(&before.attributes, &after.attributes)
        .find(|&(name, value)| !holds_of_function(name, value, functions, bodies[1], ends))
        .map(|(name, _)| format!("adds `{name:.80}`"));
    let of_result = added(&before.result.attributes, &after.result.attributes)
        .find(|&(name, value)| {
            name == "noalias" || !is_checked(name) && !is_implied(name, value, &before.result.attributes)
        })
        .map(|(name, _)| format!("adds `{name:.80}` to its result"));
    let mut parameters = before.parameters.iter().zip(&after.parameters).enumerate();
    let of_parameter = parameters.find_map(|(index, (old, new))| {
        let holds = |&(name, value): &(&str, &str)| {
            is_implied(name, value, &old.attributes) || holds_of_parameter(name, value, index, bodies[1])
        };
        let (name, _) = added(&old.attributes, &new.attributes).find(|it| !holds(it))?;
        Some(format!("adds `{name:.80}` to `%{:.80}`", new.name))
    });
    of_function.or(of_result).or(of_parameter).or_else(|| {
        let [old, new] = functions.map(|it| it.body.as_ref().map(instruction_promises).unwrap_or_default());
        let is_unclobbered = after.convention == CallingConvention::Kernel && bodies[1].loads_only_first_contents();
        new.difference(&old)
            .find(|(name, _)| !(is_unclobbered && *name == "!amdgpu.noclobber"))
            .map(|(name, _)| format!("has `{name:.80}` on an instruction where BEFORE has none"))
    })
}

/// What other threads or the hardware may see of each access besides its value, in the order of the text.
fn ordered_accesses(body: &Body) -> impl Iterator<Item = impl PartialEq> {
    let is_ordered = |it: &&Instruction| {
        matches!(it.opcode, Opcode::Atomic(_) | Opcode::CompareExchange | Opcode::Fence)
            || it.has(Flags::VOLATILE | Flags::ATOMIC) && !it.addresses().is_empty()
    };
    body.instructions.iter().filter(is_ordered).map(|it| {
        let orderings: Vec<_> = it.attributes.iter().filter(|(name, _)| !name.starts_with('!')).collect();
        let roots = it.addresses().iter().flat_map(|address| body.roots(address));
        let shared: Vec<_> = roots.filter(|root| !matches!(root, Root::Alloca(_))).collect();
        (std::mem::discriminant(&it.opcode), it.has(Flags::VOLATILE), orderings, shared)
    })
}

/// A hash of each `getelementptr` that does not wrap, and that is `inbounds` or is not.
fn addresses(body: &Body, are_inbounds: bool) -> BTreeSet<u64> {
    let is_wanted = |it: &&Instruction| {
        matches!(it.opcode, Opcode::Address(_))
            && it.has(Flags::NSW)
            && it.attributes.contains_key("inbounds") == are_inbounds
    };
    let hash = |instruction| {
        let mut hasher = FxHasher::default();
        hash_instruction(instruction, body, MAX_DEPTH, &mut hasher);
        hasher.finish()
    };
    body.instructions.iter().filter(is_wanted).map(hash).collect()
}

fn is_implied(name: &str, value: &str, before: &Attributes) -> bool {
    let covers = |name: &str| {
        let sizes = before.get(name).and_then(|old| old.parse::<u64>().ok()).zip(value.parse::<u64>().ok());
        sizes.is_some_and(|(old, new)| old >= new)
    };
    match name {
        "dereferenceable" | "dereferenceable_or_null" => covers("dereferenceable") || covers(name),
        "captures" | "nocapture" => {
            before.contains_key("nocapture") || before.get("captures").is_some_and(|it| it == "none")
        }
        _ => false,
    }
}

/// Whether it has an intrinsic that may involve other lanes or waves.
fn calls_target(body: &Body) -> bool {
    body.instructions.iter().any(|it| it.has_effect() && it.intrinsic().is_some_and(|name| name.starts_with("amdgcn.")))
}

fn holds_of_function(name: &str, value: &str, [before, after]: [&Function; 2], body: &Body, ends: bool) -> bool {
    let synchronises = body.has_atomics() || body.has_volatile_accesses();
    let has = |name| before.attribute(name).is_some();
    let is_kernel = after.convention == CallingConvention::Kernel;
    let ([least, most], [old_least, old_most]) = (after.group_sizes(), before.group_sizes());
    match name {
        "willreturn" => ends || has("mustprogress") && !synchronises,
        "mustprogress" => ends || has("willreturn"),
        "nosync" => {
            !synchronises
                && !body.instructions.iter().any(|it| it.intrinsic().is_some_and(|it| it.contains("s.barrier")))
        }
        _ if value == "false" && (name == "uniform-work-group-size" || name.ends_with("-fp-math")) => true,
        "amdgpu-flat-work-group-size" => is_kernel || least <= old_least && most >= old_most,
        "!reqd_work_group_size" => is_kernel,
        // The inputs that have an intrinsic are lifted. The others are among the hidden arguments.
        _ if name.starts_with("amdgpu-no-") => {
            !HIDDEN_ARGUMENTS.contains(&name) || !body.calls("amdgcn.implicitarg.ptr")
        }
        // A node's number, or the name of metadata that is listed with its sigil too.
        _ if !name.starts_with(|c: char| c.is_alphabetic() || c == '!') => true,
        _ => is_checked(name) || name.starts_with("!kernel_arg_") || after.attribute(&format!("!{name}")).is_some(),
    }
}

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

fn holds_of_parameter(name: &str, value: &str, parameter: usize, body: &Body) -> bool {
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

/// Each by name, with a hash of its value and of what the instruction computes.
fn instruction_promises(body: &Body) -> BTreeSet<(&str, u64)> {
    let mut promises = BTreeSet::new();
    for instruction in &body.instructions {
        // An intrinsic's own attributes hold whatever a call says. Those of other calls are lost when they are inlined.
        let is_intrinsic = instruction.intrinsic().is_some();
        let length =
            instruction.operands.get(2).and_then(Operand::constant).filter(|_| !instruction.addresses().is_empty());
        let is_unchecked = |name: &str, value: &str| match name {
            "willreturn" | "nosync" | "speculatable" | "nocapture" | "captures" => !is_intrinsic,
            "dereferenceable" => length.zip(value.parse().ok()).is_none_or(|(length, size)| length < size),
            _ => !is_checked(name),
        };
        let own =
            instruction.attributes.iter().filter(|(name, value)| is_unchecked(name, value)).map(|it| (usize::MAX, it));
        let of_arguments = instruction.arguments.iter().enumerate().flat_map(|(position, argument)| {
            let attributes = argument.attributes.iter();
            attributes
                .filter(move |(name, value)| !is_intrinsic || is_unchecked(name, value))
                .map(move |it| (position, it))
        });
        let marker = instruction.intrinsic().filter(|name| name.starts_with("lifetime."));
        let all = own.chain(of_arguments).map(|(position, (name, value))| (name.as_str(), position, value.as_str()));
        for (name, position, value) in all.chain(marker.map(|name| (name, 0, ""))) {
            let mut hasher = FxHasher::default();
            (position, value).hash(&mut hasher);
            hash_instruction(instruction, body, MAX_DEPTH, &mut hasher);
            promises.insert((name, hasher.finish()));
        }
    }
    promises
}

fn hash_instruction(instruction: &Instruction, body: &Body, depth: usize, hasher: &mut FxHasher) {
    match &instruction.opcode {
        Opcode::Phi(_) | Opcode::Branch(_) => return,
        opcode => format!("{opcode:?} {:?}", instruction.ty).hash(hasher),
    }
    for operand in instruction.operands.iter().take(4) {
        match (&operand.value, body.definition(operand)) {
            (_, Some(_)) if depth == 0 => {}
            (_, Some(inner)) => hash_instruction(inner, body, depth - 1, hasher),
            (Value::Expression(inner), _) => hash_instruction(inner, body, depth, hasher),
            (value, _) => format!("{value:?}").hash(hasher),
        }
    }
}

/// The most times that any one value depends on one element of a parameter. Each use of undef may see another value.
pub fn most_uses(body: &Body, parameter: usize, element: u128) -> u32 {
    const MANY: u32 = 16;
    let (mut counts, mut most) = (vec![0; body.definitions.len()], 1);
    counts[parameter] = 1;
    for _ in 0..MANY {
        let mut has_grown = false;
        for it in &body.instructions {
            let count = |operand: &Operand| operand.local().map_or(0, |local| counts[local]);
            let largest = |operands: &[Operand]| operands.iter().map(count).max().unwrap_or(0);
            let total = match &it.opcode {
                Opcode::Freeze => 0,
                Opcode::ExtractElement
                    if it.operands[0].local() == Some(parameter)
                        && it.operands[1].constant().is_some_and(|index| index != element) =>
                {
                    0
                }
                Opcode::Phi(_) | Opcode::Shuffle | Opcode::InsertElement | Opcode::InsertValue(_) => {
                    largest(&it.operands)
                }
                Opcode::Select => count(&it.operands[0]) + largest(&it.operands[1..]),
                // An address that is undef is undefined behaviour.
                _ => it.operands[it.addresses().len()..].iter().map(count).fold(0, u32::saturating_add),
            };
            most = most.max(total.min(MANY));
            if let Some(local) = it.result.filter(|&local| total.min(MANY) > counts[local]) {
                (counts[local], has_grown) = (total.min(MANY), true);
            }
        }
        if !has_grown {
            break;
        }
    }
    most
}
