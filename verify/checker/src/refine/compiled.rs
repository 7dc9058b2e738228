//! Compiled code as one side of a comparison with its IR.

use std::collections::BTreeMap;
use std::sync::Arc;

use waveproof_ir::abi::{Abi, Interface, Place, Shadow};
use waveproof_ir::lift::{NONDET_REASON, mark_stores, redirect_to_log, stream_of, undef_bits_register};
use waveproof_ir::{Body, Comment, Instruction, Opcode, Prim};
use waveproof_sim::asm::{Descriptor, Function, Module, Segment};
use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::lift::{self, AsmStub};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Op, Program, Terminator, Type};

use super::abi_guesses::AbiGuess;
use super::{IrFunction, inline_assembly};
use crate::descriptor::aperture_arguments;
use crate::report::{Cause, Reason};
use crate::{Assembly, SourcePlace, Subject};

pub struct Compiled<'m> {
    module: &'m Module,
    function: Function,
    image: Arc<[Segment]>,
    asm_stubs: BTreeMap<usize, AsmStub>,
    /// The address spaces in which the IR stores to `poison`.
    logged_spaces: Vec<u32>,
    /// The registers in which the IR says what it leaves open. Code leaves nothing open.
    always_zero: Vec<Reg>,
    shadows: Vec<Shadow>,
    /// As [`Choices::indexed_registers`](waveproof_ir::lift::Choices).
    indexed_registers: Option<u32>,
}

impl<'m> Compiled<'m> {
    pub fn new(original: &IrFunction, code: Assembly<'m>, guess: Option<&AbiGuess>) -> Compiled<'m> {
        let mut function = code.function.clone();
        let made_up = guess.and_then(|it| Some(descriptor(original, code, &it.abi, it.kernarg_register?)));
        function.descriptor = made_up.or(function.descriptor);
        function.features.is_tg_split = original.function.has_feature("+tgsplit");
        function.features.lacks_xnack = original.function.has_feature("-xnack");
        let body = original.function.body.as_ref().ok();
        let interface = Interface::of(&original.function, &Abi::new(code.module.target));
        let (results, shadows) = interface.map(|it| (it.result, it.shadows)).unwrap_or_default();
        let undef_bits = results
            .iter()
            .filter_map(|piece| if let Place::Reg(reg) = piece.place { Some(undef_bits_register(reg)) } else { None });
        let mut always_zero: Vec<Reg> = undef_bits
            .chain(shadows.iter().map(|it| undef_bits_register(it.register())))
            .chain([NONDET_REASON])
            .collect();
        always_zero.dedup();
        Compiled {
            module: code.module,
            function,
            image: image(original, code),
            asm_stubs: inline_assembly::asm_stubs(body, code),
            // The log would lose the addresses of the stores that have one.
            logged_spaces: body.filter(|body| placed_store(body).is_none()).map(logged_spaces).unwrap_or_default(),
            always_zero,
            shadows,
            indexed_registers: body.and_then(Body::indexed_registers),
        }
    }

    /// Why its stores or its comments cannot be matched with those of the IR, if they cannot.
    pub fn obstacle(&self, original: &IrFunction) -> Option<Reason> {
        let body = original.function.body.as_ref().ok()?;
        let is_large = |name: &&String| {
            original
                .module
                .globals
                .get(*name)
                .and_then(|it| it.bytes.as_ref())
                .is_some_and(|it| it.len() as u64 > PAGE_BYTES)
        };
        if let Some(name) = self.module.externals.keys().find(is_large).filter(|_| original.origin.lacks_tables) {
            return Some(
                Cause::Unmodelled(format!("the code lacks `@{name:.80}`, which is larger than a page; use --llc"))
                    .into(),
            );
        }
        let has_uses = self.asm_stubs.values().any(|it| matches!(it, AsmStub::Use(_)));
        let lost_use =
            body.instructions.iter().find(|it| !has_uses && matches!(it.comment(), Some(Comment::Use { .. })));
        let (instruction, reason) = placed_store(body)
            .zip(Some("stores to `poison` cannot be told from the others"))
            .or(lost_use.zip(Some("the code has no `; use` of registers")))?;
        Some(Cause::Unmodelled(reason.into()).at(original.module.source.location(instruction.offset)))
    }

    fn assembly(&self) -> Assembly<'_> {
        Assembly { module: self.module, function: &self.function }
    }
}

/// Its constants, and the IR's where it has only their names.
fn image(original: &IrFunction, code: Assembly) -> Arc<[Segment]> {
    let named = code.module.externals.iter().filter(|_| original.origin.lacks_tables);
    let tables = named.filter_map(|(name, &address)| {
        let bytes = original.module.globals.get(name)?.bytes.clone().filter(|it| it.len() as u64 <= PAGE_BYTES)?;
        Some(Segment { name: name.clone(), address, bytes, writable: false })
    });
    let mut segments: Vec<Segment> = code.image().iter().cloned().chain(tables).collect();
    segments.sort_by_key(|it| it.address);
    segments.into()
}

fn logged_spaces(body: &Body) -> Vec<u32> {
    body.instructions.iter().filter_map(|instruction| instruction.stores_nowhere(body)).collect()
}

/// A store that has an address, in a memory in which another goes to `poison`.
fn placed_store(body: &Body) -> Option<&Instruction> {
    let streams: Vec<u8> = logged_spaces(body).into_iter().map(stream_of).collect();
    body.instructions.iter().find(|it| {
        let Some(Prim::Pointer(space)) = it.addresses().first().and_then(|address| address.ty.prim()) else {
            return false;
        };
        streams.contains(&stream_of(space)) && it.opcode != Opcode::Load && it.stores_nowhere(body).is_none()
    })
}

/// A descriptor that puts the argument pointer in `first`, with the other inputs as llc has them by default.
fn descriptor(original: &IrFunction, code: Assembly, abi: &Abi, first: u8) -> Descriptor {
    let has_buffer = !code.module.target.has(Feature::ArchitectedScratch)
        && original.triple(code).is_some_and(|it| it.contains("amdhsa"))
        && first >= 4
        || first > 4;
    let pointers = first / 2 - 2 * u8::from(has_buffer);
    let fields = [
        ("user_sgpr_private_segment_buffer", has_buffer),
        ("user_sgpr_dispatch_ptr", pointers > 0),
        ("user_sgpr_queue_ptr", pointers > 1),
        ("user_sgpr_kernarg_segment_ptr", true),
        ("user_sgpr_dispatch_id", true),
        ("user_sgpr_flat_scratch_init", has_buffer),
        ("system_sgpr_workgroup_id_y", true),
        ("system_sgpr_workgroup_id_z", true),
        ("system_sgpr_private_segment_wavefront_offset", true),
    ];
    let fields =
        fields.into_iter().map(|(name, enabled)| (name, enabled.into())).chain([("system_vgpr_workitem_id", 2)]);
    // Mesa's and PAL's registers say which ids there are, and where they start.
    let configured = code.function.config.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_u64()?)));
    let fields = fields.chain(configured.filter(|(name, _)| name.starts_with("system_") || *name == "user_sgpr_count"));
    let interface = Interface::of(&original.function, abi).ok();
    let interface = interface.filter(|_| !code.module.target.has(Feature::ApertureRegs));
    Descriptor {
        fields: fields.map(|(name, value)| (name.to_owned(), value)).collect(),
        arguments: interface.map(|interface| aperture_arguments(&interface, abi.system)),
        is_borrowed: true,
        ..Descriptor::default()
    }
}

impl Subject for Compiled<'_> {
    fn lift(&self, options: &lift::Options) -> Program {
        let mut asm_stubs = self.asm_stubs.clone();
        if !self.logged_spaces.is_empty() {
            mark_stores(&mut asm_stubs, self.module);
        }
        // An index that is out of range only makes poison, so that the code has to cope with any.
        let mut program = self.assembly().lift(&lift::Options {
            asm_stubs,
            reads_any_index: true,
            indexed_registers: self.indexed_registers,
            ..options.clone()
        });
        if !self.asm_stubs.is_empty() || !self.logged_spaces.is_empty() {
            redirect_to_log(&mut program, self.module, &self.logged_spaces, options.folding);
        }
        for block in program.blocks.iter_mut().filter(|block| matches!(block.terminator, Terminator::Exit(_))) {
            for &shadow in &self.shadows {
                let Shadow::Twins { regs, .. } = shadow else { continue };
                let values = regs.map(|reg| match block.writes.iter().find(|&&(written, _)| written == reg) {
                    Some(&(_, value)) => value,
                    None => block.graph.add(Op::Read(reg), &[]),
                });
                block.writes.push((shadow.register(), block.graph.add(Op::Xor, &values)));
            }
            let zero = block.graph.add_constant(Type::Word, 0);
            block.writes.extend(self.always_zero.iter().map(|&reg| (reg, zero)));
        }
        program
    }

    fn mode(&self) -> u32 {
        self.assembly().mode()
    }

    fn image(&self) -> Arc<[Segment]> {
        self.image.clone()
    }

    fn location(&self, instruction: usize) -> SourcePlace {
        self.assembly().location(instruction)
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        Some(self.assembly())
    }
}
