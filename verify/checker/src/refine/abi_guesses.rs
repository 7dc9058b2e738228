//! Inferring from code what its file does not say.

use std::collections::BTreeMap;
use std::ops::RangeToInclusive;

use waveproof_ir::abi::{Abi, Form, Interface, Passing, Place, System};
use waveproof_ir::lift::Choices;
use waveproof_ir::{Body, CallingConvention, Comment, Flags};
use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Encoding, Instruction, OperandKind, StackAccess};
use waveproof_sim::lift;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Liveness, Op, RegSet, Space};

use super::IrFunction;
use super::compiled::Compiled;
use super::inline_assembly::comments;
use crate::report::Assumed;
use crate::{Assembly, Subject, toolchain};

/// The most ways of matching the IR's `; def`s with the code's that are tried.
const MAX_MATCHINGS: usize = 24;

#[derive(Clone, Debug)]
pub struct AbiGuess {
    pub abi: Abi,
    /// For a kernel without a descriptor: the first SGPR of its argument pointer.
    pub kernarg_register: Option<u8>,
    pub choices: Choices,
    /// What was inferred, for the verdict to state.
    pub assumed: Vec<Assumed>,
    /// Why a difference may be a fault of the guess, even if no other guess is left.
    pub doubt: Option<&'static str>,
}

impl IrFunction<'_> {
    /// llc's flag overrides the IR's own, and the code shows which it got.
    pub(super) fn triple<'a>(&'a self, code: Assembly<'a>) -> Option<&'a str> {
        self.origin.triple.as_deref().or_else(|| toolchain::target_id(code.module)).or(self.module.triple.as_deref())
    }

    /// Whether nothing rules out that one of these releases of LLVM wrote the code.
    fn may_be_from(&self, code: Assembly, releases: RangeToInclusive<u32>) -> bool {
        let earliest = toolchain::releases(code.module).map(|range| *range.start()).or(self.origin.earliest_release);
        earliest.is_none_or(|release| releases.contains(&release))
    }
}

fn instructions(code: Assembly<'_>) -> &[Instruction] {
    code.module.instructions_of(code.function)
}

/// The choices that the code seems to have made.
fn choices(original: &IrFunction, code: Assembly) -> Choices {
    let mut halves = instructions(code).iter().flat_map(|it| [Some(it), it.dual.as_deref()]).flatten();
    let fuses = halves.any(|it| it.is(Trait::FusedMultiplyAdd));
    let indexed_registers = original.function.body.as_ref().ok().and_then(Body::indexed_registers);
    Choices { fuses, indexed_registers, ..Choices::default() }
}

/// Never empty, and the likeliest first.
pub fn of(original: &IrFunction, code: Assembly) -> Vec<AbiGuess> {
    let (function, mut abi) = (&*original.function, Abi::new(code.module.target));
    let uses_scratch_directly = code.module.stack_access == StackAccess::Direct;
    abi.flat_scratch |= uses_scratch_directly || function.has_feature("+enable-flat-scratch");
    let system = original.triple(code).map(System::of_triple);
    abi.system = system.unwrap_or(abi.system);
    let choices = choices(original, code);
    let mut first = AbiGuess { abi, kernarg_register: None, choices, assumed: Vec::new(), doubt: None };
    let has_allocas = function.body.as_ref().is_ok_and(Body::has_allocas);
    if function.convention.is_shader() && system == Some(System::Mesa) && has_allocas && !abi.flat_scratch {
        first.doubt = Some("the scratch descriptor that Mesa passes in memory is not modelled");
    }
    let mut abi_guesses = match function.convention {
        CallingConvention::Kernel => kernel(original, code, first),
        convention if convention.is_shader() && system.is_none() => {
            let as_for = |system, name| AbiGuess {
                abi: Abi { system, ..abi },
                assumed: vec![Assumed::InregAsFor(name)],
                ..first.clone()
            };
            let mut all = vec![first.clone(), as_for(System::Unnamed, "no system"), as_for(System::Mesa, "Mesa")];
            all.dedup_by_key(|it| Interface::of(function, &it.abi).map(|interface| interface.arguments));
            halves(original, all.into_iter().flat_map(|it| registers(original, code, it)).collect())
        }
        _ => halves(
            original,
            registers(original, code, first.clone()).into_iter().chain(without_inreg(original, code, first)).collect(),
        ),
    };
    if let Some(peer) = &original.peer {
        let own = abi_guesses.swap_remove(0);
        abi_guesses = vec![AbiGuess {
            abi: Abi { flat_scratch: own.abi.flat_scratch, ..peer.abi },
            kernarg_register: own.kernarg_register.map(|own| peer.kernarg_register.unwrap_or(own)),
            assumed: peer.assumed.clone(),
            ..own
        }];
    }
    if let Ok(body) = &function.body {
        let (matchings, are_all) = matchings(body, code);
        let doubt = (!are_all).then_some("there are too many ways to match its `; def`s");
        let matched = |guess: &AbiGuess| {
            let with = |definitions: &Vec<usize>| AbiGuess {
                choices: Choices { definitions: definitions.clone(), ..guess.choices.clone() },
                doubt: guess.doubt.or(doubt),
                ..guess.clone()
            };
            matchings.iter().map(with).collect::<Vec<_>>()
        };
        abi_guesses = abi_guesses.iter().flat_map(matched).collect();
        let descending = |piece| {
            abi_guesses.iter().cloned().map(move |mut guess| {
                guess.choices.descending_pieces = Some(piece);
                guess.assumed.push(Assumed::ReversedPieces(piece.into()));
                guess
            })
        };
        let reversed: Vec<_> = piece_size(original, body, code).into_iter().flat_map(descending).collect();
        abi_guesses.extend(reversed);
    }
    abi_guesses
}

/// The size of the pieces that the code makes of stores to `poison`, if it splits one.
fn piece_size(original: &IrFunction, body: &Body, code: Assembly) -> Option<u64> {
    let stores = body.instructions.iter().filter(|it| it.stores_nowhere(body).is_some());
    let largest = stores.map(|it| it.operands[1].ty.stored_size()).max()?;
    let program = Compiled::new(original, code, None).lift(&lift::Options::default());
    let mut sizes = BTreeMap::new();
    for (_, node) in program.blocks.iter().flat_map(|block| block.graph.nodes()) {
        if let Op::Store { space: Space::Global, bytes } = node.op {
            *sizes.entry(node.origin).or_insert(0) += u64::from(bytes);
        }
    }
    sizes.into_values().max().filter(|&piece| piece < largest)
}

/// The registers that the code reads before it writes them.
fn inputs(original: &IrFunction, code: Assembly, observed: &RegSet) -> RegSet {
    Liveness::of(&Compiled::new(original, code, None).lift(&lift::Options::default()), observed).inputs().clone()
}

fn kernel(original: &IrFunction, code: Assembly, mut first: AbiGuess) -> Vec<AbiGuess> {
    let body = original.function.body.as_ref().ok();
    if original.function.may_promote_allocas() && body.is_some_and(Body::may_access_lds) {
        first.doubt = Some("the compiler may keep an `alloca` in LDS");
    }
    let is_open = original.triple(code).is_none() && code.function.descriptor.is_none();
    let systems = if is_open { vec![System::Unnamed, System::Amd] } else { vec![first.abi.system] };
    let mut registers = vec![None];
    if code.function.descriptor.is_none() {
        let calls = |prefix: &str| {
            body.is_some_and(|body| {
                body.instructions.iter().any(|it| it.intrinsic().is_some_and(|name| name.starts_with(prefix)))
            })
        };
        if calls("amdgcn.workgroup.id")
            || calls("amdgcn.dispatch")
            || body.is_some_and(Body::has_allocas)
            || code.module.lacks_data
        {
            first.doubt = Some("without a descriptor the kernel's other inputs are a guess");
        }
        registers = kernarg_registers(original, code).into_iter().map(Some).collect();
    }
    let guess = |(kernarg_register, system): (Option<u8>, System)| {
        let guess = |sgpr: u8| Assumed::KernargPointer { sgpr, offset: system.kernarg_offset() };
        AbiGuess {
            abi: Abi { system, ..first.abi },
            kernarg_register,
            assumed: kernarg_register.map(guess).into_iter().collect(),
            ..first.clone()
        }
    };
    registers
        .into_iter()
        .flat_map(|register| systems.iter().map(move |&system| (register, system)))
        .map(guess)
        .collect()
}

/// The pairs of SGPRs that the code reads as it finds them, with the bases of scalar loads first.
fn kernarg_registers(original: &IrFunction, code: Assembly) -> Vec<u8> {
    let inputs = inputs(original, code, &RegSet::new());
    let loads =
        || instructions(code).iter().filter(|it| it.encoding == Encoding::Smem).filter_map(|it| it.operands.get(1));
    let first_load =
        |n: u8| loads().position(|base| matches!(base.kind, OperandKind::Regs(range) if range.first == Reg::S(n)));
    let possible = possible_kernarg_registers(original, code);
    let mut pairs: Vec<u8> =
        possible.iter().copied().filter(|&n| inputs.contains(&Reg::S(n)) && inputs.contains(&Reg::S(n + 1))).collect();
    pairs.sort_by_key(|&n| first_load(n).unwrap_or(usize::MAX));
    if pairs.is_empty() { vec![possible[0]] } else { pairs }
}

/// Where llc may have put the argument pointer: after the scratch descriptor and the pointers to the dispatch and the
/// queue. Up to 19, it left out those that it found no use for.
fn possible_kernarg_registers(original: &IrFunction, code: Assembly) -> Vec<u8> {
    let Some(triple) = original.triple(code) else { return vec![4, 8, 2, 6, 0] };
    let function = &*original.function;
    let may_have_buffer = (triple.contains("amdhsa") || triple.contains("mesa3d"))
        && !code.module.target.has(Feature::ArchitectedScratch)
        && !function.has_feature("+enable-flat-scratch");
    let starts: &[u8] = match may_have_buffer {
        true if code.module.stack_access == StackAccess::Direct => &[0, 4],
        true => &[4],
        false => &[0],
    };
    let pointers = ["amdgpu-no-dispatch-ptr", "amdgpu-no-queue-ptr"].map(|name| function.attribute(name).is_none());
    let most = pointers.into_iter().map(u8::from).sum();
    let least = if original.may_be_from(code, ..=19) { 0 } else { most };
    starts.iter().flat_map(|start| (least..=most).rev().map(move |count| start + 2 * count)).collect()
}

/// Where a function's or a shader's arguments start.
fn registers(original: &IrFunction, code: Assembly, mut first: AbiGuess) -> Vec<AbiGuess> {
    let function = &*original.function;
    let has_inreg = function.convention == CallingConvention::C
        && function.parameters.iter().any(|it| it.facts.flags.has(Flags::INREG));
    let (true, Ok(body), Ok(interface)) = (
        has_inreg || function.convention == CallingConvention::PixelShader,
        &function.body,
        Interface::of(function, &first.abi),
    ) else {
        return vec![first];
    };
    let in_register = |place: Place| if let Place::Reg(reg) = place { Some(reg) } else { None };
    let inputs =
        inputs(original, code, &interface.result.iter().filter_map(|piece| in_register(piece.place)).collect());
    let users = body.users();
    let is_ignored = |(index, passing): (usize, &Passing), is_vector: bool| {
        let Passing::Pieces(pieces) = passing else { return false };
        let regs: Vec<Reg> = pieces.iter().filter_map(|piece| in_register(piece.place)).collect();
        !users[index].is_empty()
            && regs.first().is_some_and(|reg| reg.is_vector() == is_vector)
            && !regs.iter().any(|reg| inputs.contains(reg))
    };
    if !interface.arguments.iter().enumerate().any(|argument| is_ignored(argument, !has_inreg)) {
        return vec![first];
    }
    if !has_inreg {
        first.doubt =
            Some("the compiler may have found an input of this pixel shader to be unused, and moved the rest");
        return vec![first];
    }
    // Up to 19, llc found out which of the kernel's inputs a function does not need, and passed arguments there.
    let inferred = |implicit: u32| AbiGuess {
        abi: Abi { implicit_inputs: Some(implicit), ..first.abi },
        assumed: vec![Assumed::InregInKernelInputs],
        ..first.clone()
    };
    let mut abi_guesses = vec![first.clone()];
    if original.may_be_from(code, ..=19) {
        abi_guesses.extend([inferred(0x30), inferred(0)]);
    }
    abi_guesses
}

/// Nothing but the marks of a whole file tells this guess from code that reads the wrong registers.
fn without_inreg(original: &IrFunction, code: Assembly, first: AbiGuess) -> Option<AbiGuess> {
    let function = &*original.function;
    let applies = function.convention == CallingConvention::C
        && function.parameters.iter().any(|it| it.facts.flags.has(Flags::INREG))
        && *toolchain::releases(code.module)?.start() <= 17;
    let abi = Abi { ignores_inreg: true, ..first.abi };
    applies.then(|| AbiGuess { abi, assumed: vec![Assumed::InregIgnored], ..first })
}

/// Before gfx8 the selectors pass 16-bit floats differently.
fn halves(original: &IrFunction, abi_guesses: Vec<AbiGuess>) -> Vec<AbiGuess> {
    let is_widened = |interface: Interface| {
        let arguments =
            interface.arguments.iter().flat_map(|it| if let Passing::Pieces(pieces) = it { &pieces[..] } else { &[] });
        arguments.chain(&interface.result).any(|piece| piece.form == Form::Widened)
    };
    if original.origin.global_isel == Some(false)
        || !Interface::of(&original.function, &abi_guesses[0].abi).is_ok_and(is_widened)
    {
        return abi_guesses;
    }
    let both = |widened: AbiGuess| {
        let mut raw = AbiGuess { abi: Abi { widens_halves: false, ..widened.abi }, ..widened.clone() };
        raw.assumed.push(Assumed::RawHalves);
        if original.origin.global_isel == Some(true) { vec![raw] } else { vec![widened, raw] }
    };
    abi_guesses.into_iter().flat_map(both).collect()
}

/// The ways in which the IR's `; def`s may have become the code's, and whether those are all.
///
/// Without `sideeffect` they may be reordered, dropped, or merged if they are alike.
fn matchings(body: &Body, code: Assembly) -> (Vec<Vec<usize>>, bool) {
    let in_code: Vec<_> = comments(code)
        .filter(|&(_, defines, _)| defines)
        .map(|(.., range)| (range.first.is_vector(), u64::from(range.count)))
        .collect();
    let in_ir = body.instructions.iter().filter_map(|it| match it.comment()? {
        Comment::Define { is_vector } => Some(((is_vector, it.ty.stored_size().div_ceil(4)), it.has(Flags::VOLATILE))),
        _ => None,
    });
    let in_ir: Vec<_> = in_ir.collect();
    if in_ir.len() == in_code.len() && in_ir.iter().all(|&(_, is_ordered)| is_ordered) {
        return (vec![Vec::new()], true);
    }
    let (mut matchings, mut are_all) = (vec![Vec::new()], true);
    for (own, &(shape, _)) in in_ir.iter().enumerate() {
        let mut candidates: Vec<usize> = (0..in_code.len()).filter(|&n| in_code[n] == shape).collect();
        let may_share = candidates.len() < in_ir.iter().filter(|(other, _)| *other == shape).count();
        if candidates.is_empty() {
            candidates.push(in_code.len() + own);
        }
        let extended = |earlier: &Vec<usize>| {
            let free = candidates.iter().filter(|n| may_share || !earlier.contains(n));
            free.map(|&n| [&earlier[..], &[n]].concat()).collect::<Vec<_>>()
        };
        matchings = matchings.iter().flat_map(extended).collect();
        are_all &= matchings.len() <= MAX_MATCHINGS;
        matchings.truncate(MAX_MATCHINGS);
    }
    (matchings, are_all)
}
