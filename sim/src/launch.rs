//! Launching a kernel over a grid.
//!
//! The grid is cut into chunks of whole work-groups that fill the engine's sixteen waves, and threads take chunks
//! in turn. A group of more than sixteen waves spans several machines, which meet at barriers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::asm::{Argument, Descriptor, Function, Module};
use crate::diagnostic::Diagnostic;
use crate::engine::{Code, Machine, Simd, Status, WAVES};
use crate::layout;
use crate::lift::{self, lift};
use crate::memory::{Buffers, GridMemory, Private};
use crate::reg::{Dispatch, Reg};
use crate::run::{self, Stopped};
use crate::state::{State, parse_number};
use crate::uop::{Program, RegSet};

pub const MAX_WORK_ITEMS: u64 = 1 << 34;
pub const MAX_BUFFER_BYTES: u64 = u32::MAX as u64;
const MAX_KERNARG_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
}

pub enum Value {
    /// A number in any form that a state file takes. The kernel's metadata says how wide it is.
    Number(String),
    /// A buffer's first contents. The kernel gets its address.
    Buffer(Vec<u8>),
}

pub struct Launch<'m> {
    module: &'m Module,
    grid: Grid,
    program: Program,
    code: Arc<Code>,
    /// The registers that every wave starts with.
    start: State,
    buffers: Buffers,
    step_limit: u32,
}

/// What one thread keeps between chunks.
struct Worker {
    machines: Vec<(Machine, [Private; WAVES])>,
    lds: [Private; WAVES],
}

impl<'m> Launch<'m> {
    /// `values` are the kernel's explicit arguments, in order.
    pub fn new(
        module: &'m Module,
        kernel: &Function,
        grid: Grid,
        values: &[Value],
        options: run::Options,
    ) -> Result<Self, Diagnostic> {
        let descriptor = kernel.descriptor.as_ref().ok_or_else(|| {
            Diagnostic::new("a launch needs the kernel's descriptor")
                .help("give the whole file from `llc -mtriple=amdgcn-amd-amdhsa` or `clang -S`")
        })?;
        check_grid(grid, descriptor)?;
        let mut start = State::new(module.target.wave());
        start.set(Reg::Mode, run::entry_mode(module, kernel));
        for axis in 0..3 {
            start.set(Reg::Dispatch(Dispatch::Groups(axis)), grid.groups[usize::from(axis)]);
            start.set(Reg::Dispatch(Dispatch::GroupSize(axis)), grid.group_size[usize::from(axis)]);
        }
        let addresses = Dispatch::KERNARG.into_iter().chain(Dispatch::APERTURES).chain(Dispatch::SCRATCH);
        let fixed = start.regs().chain(addresses.map(Reg::Dispatch)).map(|reg| (reg, start.get(reg, 0))).collect();
        let program = lift(module, kernel, &lift::Options { folding: options.folding, fixed, ..Default::default() });
        let code = Arc::new(Code::compile(&program, &RegSet::new()));
        let buffers = allocate(module, descriptor, values)?;
        Ok(Launch { module, grid, program, code, start, buffers, step_limit: options.step_limit })
    }

    pub fn group_count(&self) -> u64 {
        self.grid.groups.iter().map(|&count| u64::from(count)).product()
    }

    /// Runs the grid on rayon's threads, and returns how many instructions its waves executed. `progress` is told
    /// of the groups that finish.
    pub fn run(&self, progress: impl Fn(u64) + Sync) -> Result<u64, Stopped> {
        let per_chunk = (WAVES / self.waves_per_group()).max(1) as u64;
        let chunks = (0..self.group_count().div_ceil(per_chunk) as usize).into_par_iter().with_max_len(16);
        let outcomes = chunks.map_init(
            || self.worker(),
            |worker, chunk| {
                let first = chunk as u64 * per_chunk;
                let groups = per_chunk.min(self.group_count() - first);
                self.run_chunk(worker, first, groups as usize).inspect(|_| progress(groups))
            },
        );
        let executed = AtomicU64::new(0);
        let count = |instructions| _ = executed.fetch_add(instructions, Ordering::Relaxed);
        // The first failure in grid order, so that the message does not depend on the threads.
        outcomes.find_map_first(|outcome| outcome.map(count).err()).map_or_else(|| Ok(executed.into_inner()), Err)
    }

    /// The buffer that was passed as this argument.
    pub fn buffer(&self, argument: usize) -> Vec<u8> {
        self.buffers.contents(buffer_address(argument))
    }

    fn waves_per_group(&self) -> usize {
        (self.grid.group_size.iter().product::<u32>() as usize).div_ceil(self.start.wave.lanes())
    }

    fn worker(&self) -> Worker {
        let machine = |_| (Machine::new(self.code.clone(), Simd::widest()), Default::default());
        let machines = (0..self.waves_per_group().div_ceil(WAVES)).map(machine).collect();
        Worker { machines, lds: Default::default() }
    }

    fn run_chunk(&self, worker: &mut Worker, first_group: u64, groups: usize) -> Result<u64, Stopped> {
        let per_group = self.waves_per_group();
        let zero = |words: &mut Private| words.iter_mut().for_each(|word| *word.get_mut() = 0);
        worker.lds.iter_mut().for_each(zero);
        for (index, (machine, scratch)) in worker.machines.iter_mut().enumerate() {
            scratch.iter_mut().for_each(zero);
            let waves = index * WAVES..(groups * per_group).min((index + 1) * WAVES);
            machine.start(((1u32 << waves.len()) - 1) as u16, self.step_limit);
            self.set_inputs(machine, waves.map(|wave| (first_group + (wave / per_group) as u64, wave % per_group)));
        }
        let mut instructions = 0;
        loop {
            for (index, (machine, scratch)) in worker.machines.iter_mut().enumerate() {
                let lds_of_wave = std::array::from_fn(|wave| (index * WAVES + wave) / per_group);
                let mut memory = GridMemory::new(&self.buffers, &mut worker.lds, lds_of_wave, scratch);
                machine.run(&mut memory).map_err(|fault| Stopped::by_fault(fault, self.module))?;
            }
            // Every wave has now ended or is at a barrier.
            if worker.machines.iter_mut().map(|(machine, _)| machine.release_barrier()).filter(|&any| any).count() == 0
            {
                break;
            }
        }
        for (machine, _) in &worker.machines {
            for wave in (0..WAVES).filter(|&wave| machine.status(wave) != Status::Idle) {
                Stopped::check(machine.status(wave), &self.program, self.module, self.step_limit)?;
                instructions += u64::from(self.step_limit - machine.steps_left(wave));
            }
        }
        Ok(instructions)
    }

    /// `waves` has the group, and the place in it, of each of the machine's waves.
    fn set_inputs(&self, machine: &Machine, waves: impl Iterator<Item = (u64, usize)> + Clone) {
        let [width, height, _] = self.grid.groups.map(u64::from);
        for (reg, column) in self.code.inputs().iter().filter_map(|&reg| Some((reg, machine.reg(reg)?))) {
            column.0.iter().for_each(|row| row.set([self.start.get(reg, 0); WAVES]));
            for (wave, (group, place)) in waves.clone().enumerate() {
                match reg {
                    Reg::Dispatch(Dispatch::Wave) => column.set(wave, 0, place as u32),
                    Reg::Dispatch(Dispatch::Group(axis)) => {
                        column.set(
                            wave,
                            0,
                            [group % width, group / width % height, group / width / height][usize::from(axis)] as u32,
                        );
                    }
                    _ => break,
                }
            }
        }
    }
}

fn check_grid(grid: Grid, descriptor: &Descriptor) -> Result<(), Diagnostic> {
    let product = |sizes: [u32; 3]| sizes.into_iter().map(u128::from).product::<u128>();
    let (size, limit) = (product(grid.group_size), lift::max_group_size(descriptor));
    let problem = match descriptor.required_group_size {
        _ if size == 0 || product(grid.groups) == 0 => "the grid is empty".to_owned(),
        Some([x, y, z]) if [x, y, z] != grid.group_size => format!("this kernel requires a group size of {x},{y},{z}"),
        _ if size > limit.into() => format!("a group of {size} work-items is over this kernel's limit of {limit}"),
        _ if size * product(grid.groups) > MAX_WORK_ITEMS.into() => {
            format!("the grid is over the limit of {MAX_WORK_ITEMS} work-items")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(problem))
}

fn buffer_address(argument: usize) -> u64 {
    (0x100 + argument as u64) << 32
}

fn allocate(module: &Module, descriptor: &Descriptor, values: &[Value]) -> Result<Buffers, Diagnostic> {
    let arguments = descriptor
        .arguments
        .as_ref()
        .ok_or_else(|| Diagnostic::new("the file has no metadata for this kernel's arguments"))?;
    let explicit: Vec<&Argument> = arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_")).collect();
    let describe = |argument: &Argument| {
        format!("{} ({}, {} bytes)", argument.name.as_deref().unwrap_or("unnamed"), argument.kind, argument.size)
    };
    if explicit.len() != values.len() {
        let error = Diagnostic::new(format!("this kernel takes {} arguments, not {}", explicit.len(), values.len()));
        return Err(
            error.help(format!("they are: {}", explicit.into_iter().map(describe).collect::<Vec<_>>().join(", ")))
        );
    }
    let ends = arguments.iter().map(|argument| u64::from(argument.offset) + u64::from(argument.size));
    let size = ends.fold(lift::kernarg_size(descriptor), u64::max);
    if size > MAX_KERNARG_BYTES {
        return Err(Diagnostic::new(format!("the kernel's arguments are over the limit of {MAX_KERNARG_BYTES} bytes")));
    }
    // Compilers round a load of the last arguments up to a size that exists.
    let mut kernarg = vec![0; size as usize + 64];
    let mut buffers = Buffers::default();
    let mut lds_used = descriptor.fields.get("group_segment_fixed_size").copied().unwrap_or(0);
    for (index, (argument, value)) in explicit.into_iter().zip(values).enumerate() {
        let invalid =
            |problem: String| Diagnostic::new(format!("argument {}, {}: {problem}", index + 1, describe(argument)));
        let bytes = match value {
            Value::Buffer(bytes) if argument.kind == "by_value" && bytes.len() == argument.size as usize => {
                bytes.clone()
            }
            Value::Buffer(_) if argument.kind != "global_buffer" => {
                return Err(invalid("it takes a number, or a file of exactly that size".into()));
            }
            Value::Buffer(bytes) if bytes.len() as u64 > MAX_BUFFER_BYTES => {
                return Err(invalid("a buffer must be under 4 GiB".into()));
            }
            Value::Buffer(bytes) => {
                buffers.add(buffer_address(index), bytes)?;
                buffer_address(index).to_le_bytes().to_vec()
            }
            Value::Number(text) => {
                let mut number = parse_number(text, 8 * argument.size.clamp(1, 16)).map_err(invalid)?;
                // As in OpenCL, what is given for an LDS pointer is a size.
                if argument.kind == "dynamic_shared_pointer" {
                    let start = lds_used.saturating_add(15) & !15;
                    (number, lds_used) = (start.into(), start.saturating_add(number as u64));
                }
                number.to_le_bytes().to_vec()
            }
        };
        let field = &mut kernarg[argument.offset as usize..][..argument.size as usize];
        field.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
    }
    buffers.add(layout::KERNARG, &kernarg)?;
    buffers.add(layout::DISPATCH_PACKET, &[0; 64])?;
    buffers.add(layout::QUEUE, &[0; 256])?;
    module.data.iter().try_for_each(|segment| buffers.add(segment.address, &segment.bytes))?;
    Ok(buffers)
}
