//! The attributes and metadata that a rewrite of IR adds, and that no run of it can check.
//!
//! Each must be a mere hint, have its meaning in [`lift`](crate::lift), be there before, or plainly hold of the body.

mod accesses;
mod hoisting;
mod instructions;
mod merges;
mod parameters;

use std::collections::BTreeSet;

use self::parameters::holds_of_parameter;
use crate::effects::{Effects, Memory};
use crate::{Attributes, Body, CallingConvention, Flags, Function, Instruction, Module, Opcode, Root};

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
const BINDING: [&str; 5] = ["...", "amdgpu-ieee", "amdgpu-dx10-clamp", "strictfp", "InitialPSInputAddr"];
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
pub fn unchecked_promise(
    modules: [&Module; 2],
    functions: [&Function; 2],
    bodies: [&Body; 2],
    always_ends: bool,
) -> Option<String> {
    let [before, after] = functions;
    if let Some(name) = BINDING.iter().find(|name| before.attribute(name) != after.attribute(name)) {
        return Some(format!("changes `{name}`"));
    }
    let is_exported = modules[0].symbols.get(&before.name).is_none_or(|it| !it.linkage.is_local());
    if is_exported && before.result.attributes.get("fastcc") != after.result.attributes.get("fastcc") {
        return Some("changes the calling convention of a function that others may call".into());
    }
    if weak_tests(modules[1], bodies[1]) < weak_tests(modules[0], bodies[0]) {
        return Some("drops a test of an `extern_weak` symbol that may be null".into());
    }
    if modules[0].code_object_version != modules[1].code_object_version && bodies[1].calls("amdgcn.implicitarg.ptr") {
        return Some("reads the hidden arguments of another code object version".into());
    }
    let features =
        functions.map(|it| it.attribute("target-features").unwrap_or("").split(',').collect::<BTreeSet<_>>());
    let processors = before.attribute("target-cpu").zip(after.attribute("target-cpu"));
    if features[0] != features[1] || processors.is_some_and(|(old, new)| old != new) {
        return Some("changes its processor or `target-features`".into());
    }
    let drops_convergence = before.attribute("convergent").is_some() && after.attribute("convergent").is_none();
    if drops_convergence && calls_target(bodies[1]) {
        return Some("drops `convergent`".into());
    }
    let has = |side: usize, flag| {
        functions[side].fast_math().has(flag) || bodies[side].instructions.iter().any(|it| it.has(flag))
    };
    if let Some((name, _)) = LICENCES.into_iter().find(|&(_, flag)| has(1, flag) && !has(0, flag)) {
        return Some(format!("adds `{name}`"));
    }
    if let Some(name) = inferred_from_body(functions).filter(|_| after.linkage().is_inexact()) {
        return Some(format!("adds `{name:.80}` to a function of which the linker may pick another copy"));
    }
    if !before.must_progress() && hoisting::passes_endless_loop(before, bodies) {
        return Some("moves what may be undefined above a loop that need not end".into());
    }
    let ends = always_ends || !bodies[1].has_loops();
    if !ends
        && bodies[1].has_loop_that_must_progress()
        && !before.must_progress()
        && !bodies[0].has_loop_that_must_progress()
    {
        return Some("adds `llvm.loop.mustprogress`".into());
    }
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
    (of_function.or(of_result).or(of_parameter))
        .or_else(|| instructions::unchecked(modules, functions, bodies))
        .or_else(|| accesses::unchecked(modules[1], functions, bodies))
        .or_else(|| merges::unshared_promise(bodies))
        .or_else(|| merges::speculated_promise(bodies))
}

/// An attribute that AFTER adds, and that only its body can justify.
fn inferred_from_body([before, after]: [&Function; 2]) -> Option<&str> {
    const OF_THE_BODY: [&str; 4] = ["willreturn", "noreturn", "norecurse", "speculatable"];
    // These follow from what it may do to memory.
    let is_of_memory = |name: &str| ["nosync", "nofree"].contains(&name) && before.attribute("memory").is_none();
    let own = added(&before.attributes, &after.attributes)
        .filter(|(name, _)| OF_THE_BODY.contains(name) || instructions::EFFECTS.contains(name) || is_of_memory(name));
    let values = before.parameters.iter().zip(&after.parameters).chain([(&before.result, &after.result)]);
    let of_values = values.flat_map(|(old, new)| {
        let is_promise = |name: &str| !HINTS.split(' ').any(|it| it == name);
        added(&old.attributes, &new.attributes)
            .filter(move |(name, value)| is_promise(name) && !is_implied(name, value, &old.attributes))
    });
    own.chain(of_values).map(|(name, _)| name).next()
}

/// How often it asks where an `extern_weak` symbol is. No run has one at null.
fn weak_tests(module: &Module, body: &Body) -> usize {
    let is_weak = |root: &Root| matches!(root, Root::Global(name) if module.symbols.get(name).is_some_and(|it| it.linkage.has_any(&["extern_weak"])));
    let users = body.users();
    let tests = body.instructions.iter().filter(|it| {
        let is_used = it.result.is_some_and(|local| !users[local].is_empty());
        is_used && matches!(it.opcode, Opcode::IntCompare(_) | Opcode::Cast("ptrtoint"))
    });
    tests.filter(|it| it.operands.iter().any(|operand| body.roots(operand).iter().any(is_weak))).count()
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

/// To LLVM, what orders memory writes it, and what is volatile or has a side effect writes inaccessible memory.
fn allows_ordering(function: &Function, instruction: &Instruction) -> bool {
    match instruction.addresses() {
        _ if instruction.opcode == Opcode::Fence || instruction.is_barrier() => {
            function.effects_on(Memory::Other) == Effects::ALL
        }
        [] => !instruction.orders() || function.writes_inaccessible_memory(),
        _ if instruction.is_volatile() => function.writes_inaccessible_memory(),
        _ => {
            !instruction.orders() || [Memory::Arguments, Memory::Other].iter().any(|&it| function.effects_on(it).writes)
        }
    }
}

fn holds_of_function(name: &str, value: &str, [before, after]: [&Function; 2], body: &Body, ends: bool) -> bool {
    let synchronises = body.has_atomics() || body.has_volatile_accesses();
    let has = |name| before.attribute(name).is_some();
    let is_kernel = after.convention == CallingConvention::Kernel;
    let ([least, most], [old_least, old_most]) = (after.group_sizes(), before.group_sizes());
    match name {
        "willreturn" => ends || has("mustprogress") && !synchronises,
        "mustprogress" => ends || has("willreturn"),
        "nosync" => !synchronises && !body.instructions.iter().any(Instruction::is_barrier),
        _ if value == "false" && (name == "uniform-work-group-size" || name.ends_with("-fp-math")) => true,
        _ if instructions::EFFECTS.contains(&name) => body.instructions.iter().all(|it| allows_ordering(after, it)),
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
