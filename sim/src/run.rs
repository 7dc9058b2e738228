//! Running one wave from a state.

use std::fmt;
use std::sync::Arc;

use crate::asm::{Function, Module};
use crate::diagnostic::SourceLocation;
use crate::engine::{Code, Machine, MemoryError, Simd, Status};
use crate::hazard::Watches;
use crate::lift::{self, Instrumentation, lift};
use crate::memory::{Emitted, PerWaveMemory};
use crate::reg::Reg;
use crate::state::State;
use crate::uop::{Ending, Folding, HaltKind, Program, RegSet};

/// How many instructions a wave may execute unless told otherwise.
pub const DEFAULT_STEP_LIMIT: u32 = 100_000_000;

/// How to [`run`]. The defaults suit most callers.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub folding: Folding,
    pub step_limit: u32,
}

impl Default for Options {
    fn default() -> Options {
        Options { folding: Folding::On, step_limit: DEFAULT_STEP_LIMIT }
    }
}

/// What a wave did.
pub struct Outcome {
    /// The registers as they are at the end, and the bytes that were written.
    pub state: State,
    pub changed: RegSet,
    pub events: Vec<Emitted>,
    pub ending: Ending,
    /// Whether it came to the place at which its state says that this code orders memory too little.
    is_unordered: bool,
}

/// Why a run has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stopped {
    pub reason: String,
    /// That of the instruction, if one is to blame.
    pub location: Option<SourceLocation>,
    /// Whether the program or its input is at fault, and not the simulator's reach.
    pub is_invalid: bool,
}

impl Stopped {
    /// How a wave ended, or else why it did not.
    pub fn check(status: Status, program: &Program, module: &Module, step_limit: u32) -> Result<Ending, Stopped> {
        match status {
            Status::Ended(ending) => Ok(ending),
            Status::Halted(index) => {
                let halt = &program.halts[index];
                let (reason, location) = (halt.reason.clone(), module.location(halt.instruction));
                Err(Stopped { reason, location, is_invalid: halt.kind == HaltKind::Undefined })
            }
            _ => {
                let reason =
                    format!("a wave was still running after {step_limit} instructions; --max-steps raises the limit");
                Err(Stopped { reason, location: None, is_invalid: false })
            }
        }
    }

    pub fn by_fault(fault: MemoryError, module: &Module) -> Stopped {
        Stopped { reason: fault.reason, location: module.location(fault.instruction), is_invalid: true }
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Stopped {}

/// The MODE that a function starts with: its descriptor's, or else LLVM's default.
pub fn entry_mode(module: &Module, function: &Function) -> u32 {
    function.mode.unwrap_or(lift::default_mode(module.target))
}

/// Runs one wave of a function.
///
/// ```
/// use waveproof_sim::asm::{self, TargetRequest};
/// use waveproof_sim::{diagnostic::Source, reg::Reg, run, state::State};
///
/// let source = Source::new("example.s", "v_mbcnt_lo_u32_b32 v0, -1, s0");
/// let module = asm::parse(&source, &TargetRequest { mcpu: Some("gfx1100".into()), wave: None })?;
/// let mut state = State::new(module.target.wave());
/// state.set(Reg::S(0), 100);
/// let outcome = run::run(&module, &module.functions[0], &state, run::Options::default())?;
/// assert_eq!(outcome.state.get(Reg::V(0), 7), 107);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(module: &Module, function: &Function, state: &State, options: Options) -> Result<Outcome, Stopped> {
    run_watched(module, function, state, options, None)
}

/// The missing wait that a wave meets because of its addresses or indices, or that its state names, if it meets one.
pub fn missing_wait(module: &Module, function: &Function, state: &State, options: Options) -> Option<Stopped> {
    if let Some(witness) = &state.unordered
        && run(module, function, state, options).is_ok_and(|outcome| outcome.is_unordered)
    {
        return Some(Stopped { reason: witness.reason.clone(), location: None, is_invalid: true });
    }
    let watches = Some(Arc::new(Watches::for_run(module, function))).filter(|watches| !watches.is_empty())?;
    let stopped = run_watched(module, function, state, options, Some(watches.clone())).err()?;
    let is_watched = watches.stops().any(|(_, reason)| reason == stopped.reason);
    is_watched.then_some(stopped)
}

fn run_watched(
    module: &Module,
    function: &Function,
    state: &State,
    options: Options,
    instrumentation: Option<Arc<dyn Instrumentation>>,
) -> Result<Outcome, Stopped> {
    let placed = (!state.symbols.0.is_empty()).then(|| module.placed(&state.symbols)).transpose();
    let placed = placed.map_err(|error| Stopped { reason: error.to_string(), location: None, is_invalid: true })?;
    let module = placed.as_deref().unwrap_or(module);
    let mut start = state.clone();
    if !start.has(Reg::Mode) {
        start.set(Reg::Mode, entry_mode(module, function));
    }
    let fixed = vec![(Reg::Mode, start.get(Reg::Mode, 0))];
    let dynamic_lds = state.dynamic_lds.map_or(lift::DynamicLds::Any, lift::DynamicLds::Bytes);
    let environment = lift::Environment { dynamic_lds, ..Default::default() };
    let program = lift(
        module,
        function,
        &lift::Options { folding: options.folding, fixed, instrumentation, environment, ..Default::default() },
    );
    let written = program.written();

    let mut machine = Machine::new(Arc::new(Code::compile(&program, &written)), Simd::widest());
    let mut memory = [state.wave_memory(module.data.as_slice().into())];
    start.load_into(&machine, 0);
    machine.start(1, options.step_limit);
    machine.run(&mut PerWaveMemory(&mut memory)).map_err(|fault| Stopped::by_fault(fault, module))?;
    let ending = Stopped::check(machine.status(0), &program, module, options.step_limit)?;

    let mut end = start.clone();
    end.read_from(&machine, 0, written.iter().copied());
    end.memory = memory[0].written().clone();
    let changed = written.into_iter().filter(|&reg| end.values(reg) != start.values(reg)).collect();
    let named = end.unordered.take().and_then(|witness| witness.instruction_in(module, function));
    let mut reached = program.blocks.iter().zip(machine.reached()).filter(|&(_, waves)| waves & 1 == 1);
    let is_unordered = named.is_some_and(|at| reached.any(|(block, _)| block.instructions.contains(&at)));
    Ok(Outcome { state: end, changed, events: memory[0].events().to_vec(), ending, is_unordered })
}
