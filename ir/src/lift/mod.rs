//! From a function's body to micro-ops, with one lane for each work-item.
//!
//! The program has the register interface of the compiled function, so that it can be compared with it as any other
//! program is. IR allows several results in three ways, which are kept apart:
//!
//! - Undefined behaviour is a halt, and the input does not count.
//! - Poison, undef and the payloads of NaNs leave bits *free*. Each value carries a mask of them, which is constant
//!   zero wherever there can be none. It ends in a result's [`undef_bits_register`], or in [`Space::UndefBits`] for a store.
//! - Where the allowed results are not just a mask, the program computes one of them and sets [`NONDET_REASON`]. Code that
//!   agrees with it is right; of code that does not, nothing is known.
//!
//! The result is thus always one that the IR allows, and without doubt every allowed result differs only in its free bits.
//!
//! [`Space::UndefBits`]: waveproof_sim::uop::Space::UndefBits

mod amdgcn;
mod boundary;
mod bounds;
mod cast;
mod elementary;
mod events;
mod exact;
mod float;
mod flow;
mod instruction;
mod integer;
mod intrinsic;
mod lanes;
mod lifetime;
mod log;
mod matrix;
mod memory;
mod objects;
pub(crate) mod order;
mod pointers;
mod poison;
mod promises;
mod splice;
mod value;
mod variables;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

pub use log::{EVENT_LOG, LOG, definition_register, mark_stores, redirect_to_log, stream_of};
pub use objects::Objects;
pub use poison::{Oracle, Pairing};
use rustc_hash::FxHashMap;
use waveproof_sim::asm::Descriptor;
use waveproof_sim::bit_set::Member;
use waveproof_sim::lift::Options;
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::target::{Feature, Wave};
use waveproof_sim::uop::{Bit, Block, Builder, Halt, HaltKind, Int, Mode, Op, Program};

use self::value::Scalar;
use self::variables::{Variable, Variables};
use crate::abi::{Abi, Interface};
use crate::{Body, Flags, Function, Instruction, Module, Opcode, Unsupported};

/// At the end: zero, or one more than the index in [`Program::halts`] of a reason to doubt any difference.
pub const NONDET_REASON: Reg = Temp::Nondeterminism.scalar(0);

/// Where the free bits of the result in a register are at the end.
pub fn undef_bits_register(result: Reg) -> Reg {
    match result {
        Reg::VectorTemp(Temp::Shadow, number) => Temp::UndefShadowBits.vector(number),
        _ => Temp::UndefBits.reg(result.bit() as u32, result.is_vector()),
    }
}

/// Which of the allowed results to compute, where that is not a matter of free bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// Whether `llvm.fmuladd` and `contract` round once.
    pub fuses: bool,
    /// For each `; def`, the number of the one in the compiled code that it became. By default, its own.
    pub definitions: Vec<usize>,
    /// How many registers the code's indexed writes reach, if `insertelement` has a variable index. See
    /// [`Body::indexed_registers`].
    pub indexed_registers: Option<u32>,
    /// If a store to `poison` is split and starts from its end: the size of its pieces.
    pub descending_pieces: Option<u64>,
    pub signalling_nans: SignallingNans,
    /// Whether `ubfe` and `sbfe` of uniform operands take seven bits of the width, as the scalar instructions do.
    pub has_scalar_fields: bool,
    /// Whether an approximate function of a constant is left to its instruction, and not worked out by the compiler.
    pub runs_constant_functions: bool,
    /// Counts only with [`Abi::is_abstract`].
    pub pairing: Pairing,
}

/// What arithmetic gives for a signalling NaN. It may be any quiet NaN or the operand itself, which no mask can say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SignallingNans {
    /// Any quiet NaN.
    #[default]
    Quieted,
    /// Any NaN that keeps the top bit of the operand's payload.
    Propagated,
    /// Any NaN, and with them an infinity. This is more than the IR allows, so it can only refute.
    Free,
}

/// The [`Choices`] that made a difference to a program.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenChoices {
    pub fusion: bool,
    pub signalling_nans: bool,
    pub field_widths: bool,
    pub constant_functions: bool,
}

/// A function, with all that its program depends on.
#[derive(Clone, Debug)]
pub struct LiftConfig<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    pub abi: Abi,
    pub interface: Interface,
    pub objects: Objects,
    /// For a kernel: the dispatches that it allows, and its hidden arguments.
    pub descriptor: Option<Descriptor>,
    pub choices: Choices,
    /// Whether the program must stand for every allowed result, so that any doubt stops it.
    pub is_exhaustive: bool,
}

/// Why an instruction is beyond us.
pub(crate) type Result<T, E = String> = std::result::Result<T, E>;

const ILL_TYPED: &str = "these types do not fit this operation";

struct Lifter<'b> {
    builder: &'b Builder,
    config: &'b LiftConfig<'b>,
    options: &'b Options,
    body: &'b Body,
    users: &'b [Vec<usize>],
    fast_math: Flags,
    has_allocas: bool,
    has_one_return: bool,
    /// Whether free bits may be undef, and not just a NaN's or a frozen value's.
    has_undef: bool,
    /// How many uses of arguments have had a value of their own for undef.
    undef_uses: Cell<usize>,
    /// How many operations have had an input choose their result.
    shared_choices: Cell<usize>,
    /// The allocas that have lifetime markers, each with whether one is a start.
    marked_allocas: &'b BTreeMap<usize, bool>,
    /// For each local, whether it is computed in lanes that are otherwise inactive.
    in_wider_mode: &'b [bool],
    variables: Variables<'b>,
    /// The locals that this block of the program has computed or read.
    values: RefCell<FxHashMap<usize, Vec<Scalar<'b>>>>,
    /// The lanes that run the current instruction, and its index.
    active: Bit<'b>,
    at: usize,
    loop_depth: usize,
    blocks: Vec<Block>,
    /// The first instruction of the block under construction, and how many it has.
    extent: (usize, usize),
    halts: RefCell<Vec<Halt>>,
    memory: memory::History,
    log: log::Log<'b>,
    snippets: &'b RefCell<BTreeMap<String, Program>>,
    open_choices: Cell<OpenChoices>,
}

pub struct Lifted {
    pub program: Program,
    pub open_choices: OpenChoices,
}

/// The instructions that a program's halts and blocks name are indices into [`Body::instructions`].
pub fn lift(config: &LiftConfig, options: &Options) -> Result<Lifted, Unsupported> {
    let body = config.function.body.as_ref().map_err(Clone::clone)?;
    let unsupported = |reason, at: usize| Unsupported { reason, offset: body.instructions[at].offset };
    let steps = order::of(body).map_err(|reason| unsupported(reason, 0))?;
    let users = if config.abi.is_abstract { body.users_with_undefined_behaviour() } else { body.users() };
    let (in_wider_mode, snippets) = (lanes::in_wider_mode(body), RefCell::default());
    let marked_allocas = if config.abi.is_abstract { lifetime::marked_allocas(body) } else { BTreeMap::new() };
    // A loop's first pass takes for zero what its end may then set, and so there may be more passes.
    let (mut known, mut loose_stores) = (variables::Known::default(), false);
    loop {
        let builder = Builder::new(options.folding);
        let mut lifter = Lifter {
            builder: &builder,
            config,
            options,
            body,
            users: &users,
            fast_math: config.function.fast_math(),
            has_allocas: body.has_allocas(),
            has_one_return: body.instructions.iter().filter(|it| it.opcode == Opcode::Return).count() == 1,
            has_undef: body.has_undef() || config.choices.pairing.has_undef_arguments,
            undef_uses: Cell::new(0),
            shared_choices: Cell::new(0),
            marked_allocas: &marked_allocas,
            in_wider_mode: &in_wider_mode,
            variables: Variables::new(&builder, known),
            values: RefCell::default(),
            active: builder.bit(true),
            at: 0,
            loop_depth: 0,
            blocks: Vec::new(),
            extent: (0, 0),
            halts: RefCell::default(),
            memory: memory::History::new(loose_stores),
            log: log::Log::default(),
            snippets: &snippets,
            open_choices: Cell::default(),
        };
        lifter.run(&steps).map_err(|reason| unsupported(reason, lifter.at))?;
        if lifter.variables.is_settled() && lifter.memory.is_settled() {
            lifter.variables.initialise(&mut lifter.blocks[0]);
            let program = Program { wave: lifter.wave(), blocks: lifter.blocks, halts: lifter.halts.take() };
            return Ok(Lifted { program, open_choices: lifter.open_choices.get() });
        }
        (loose_stores, known) = (loose_stores || !lifter.memory.is_settled(), lifter.variables.into_known());
    }
}

impl<'b> Lifter<'b> {
    fn wave(&self) -> Wave {
        self.config.abi.target.wave()
    }

    fn word(&self, value: u32) -> Int<'b> {
        self.builder.word(value)
    }

    fn bit(&self, value: bool) -> Bit<'b> {
        self.builder.bit(value)
    }

    /// A register as the function found it.
    fn input(&self, reg: Reg) -> Int<'b> {
        let fixed = self.options.fixed.iter().find(|&&(fixed, _)| fixed == reg);
        fixed.map_or_else(|| self.builder.read(reg), |&(_, value)| self.word(value))
    }

    fn mode(&self) -> Mode<'b> {
        let (target, function) = (self.config.abi.target, self.config.function);
        let mode = Mode(self.word(function.mode(target)));
        if target.has(Feature::IeeeMode) { mode } else { mode.with_ieee_and_clamp() }
    }

    fn current(&self) -> &'b Instruction {
        &self.body.instructions[self.at]
    }

    /// The lowest active lane's value.
    fn first_lane(&self, value: Int<'b>) -> Int<'b> {
        value.read_lane(self.active.ballot(self.wave()).trailing_zeros())
    }

    fn add_halt(&self, kind: HaltKind, reason: &str) -> u32 {
        let mut halts = self.halts.borrow_mut();
        let halt = Halt { kind, reason: reason.to_owned(), instruction: self.at };
        if halts.last() != Some(&halt) {
            halts.push(halt);
        }
        halts.len() as u32 - 1
    }

    fn halt_if(&self, condition: Bit<'b>, kind: HaltKind, reason: &str) {
        if condition.constant() != Some(false) {
            self.halt_if_in_any_lane(condition & self.active, kind, reason);
        }
    }

    fn halt_if_in_any_lane(&self, condition: Bit<'b>, kind: HaltKind, reason: &str) {
        self.builder.add(Op::Halt(self.add_halt(kind, reason)), &[condition.any(self.wave()).id()]);
    }

    /// Rules out the inputs on which an active lane meets `condition`.
    fn undefined_if(&self, condition: Bit<'b>, reason: &str) {
        self.halt_if(condition, HaltKind::Undefined, reason);
    }

    /// Notes that where an active lane meets `condition`, the IR allows other results than ours.
    fn doubt_if(&self, condition: Bit<'b>, reason: &str) {
        if self.config.is_exhaustive {
            self.halt_if(condition, HaltKind::Unmodelled, reason);
        } else if condition.constant() != Some(false) {
            let code = u64::from(self.add_halt(HaltKind::Unmodelled, reason)) + 1;
            self.variables.set_where(condition & self.active, Variable::Doubt, code);
        }
    }

    fn doubt(&self, reason: &str) {
        self.doubt_if(self.bit(true), reason);
    }
}
