//! Where a function's allocas and global variables are, and which of them a pointer may reach.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use waveproof_sim::asm::{self, IMAGE, Placement, Segment, plain_name};
use waveproof_sim::uop::{Bit, Int};

use super::value::{Scalar, fit};
use super::{ILL_TYPED, Lifter, Result};
use crate::abi::{FRAME_BYTES, Passing, STACK_POINTER};
use crate::types::address_space::{FLAT, LOCAL, PRIVATE};
use crate::{CallingConvention, Flags, Function, Instruction, Module, Opcode, Operand, Prim, Root, Type, Value};

/// The part of the frame that allocas take. Arguments are below it.
const ALLOCAS: Range<u64> = FRAME_BYTES / 2..FRAME_BYTES;
/// Between objects, so that an address just outside one is in no other.
const GAP: u64 = 256;
const STACK_ALIGN: u64 = 16;
/// From one global to the next.
const SLOT_BYTES: u64 = 1 << 24;
/// An external array of no elements has whatever size the launch gives it.
const UNSIZED_BYTES: u64 = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Objects {
    /// The address and size of each object. That of an alloca counts from the start of the frame.
    pub(super) places: BTreeMap<Root, (u64, u64)>,
    /// The constants that the function names.
    pub image: Vec<Segment>,
    /// The variables in global memory that it names, which any pointer may point into.
    pub variables: Vec<Range<u64>>,
    /// Whether it can make a flat pointer to LDS or scratch.
    pub(super) has_flat_segment_pointers: bool,
}

fn collect_globals<'m>(operands: &'m [Operand], names: &mut Vec<&'m str>) {
    for operand in operands {
        match &operand.value {
            Value::Global(name) => names.push(name),
            Value::Elements(members) => collect_globals(members, names),
            Value::Expression(instruction) => collect_globals(&instruction.operands, names),
            _ => {}
        }
    }
}

/// That of an alloca, if the frame's is not enough. It then moves down by less than this.
fn excess_alignment(alloca: &Instruction) -> Option<u64> {
    let Opcode::Alloca(ty) = &alloca.opcode else { return None };
    Some(alloca.facts.align.unwrap_or(ty.align())).filter(|&align| align > STACK_ALIGN)
}

fn makes_flat_segment_pointer(instruction: &Instruction) -> bool {
    let is_segment = |operand: &Operand| matches!(operand.ty.prim(), Some(Prim::Pointer(LOCAL | PRIVATE)));
    let in_operand = |it: &Operand| matches!(&it.value, Value::Expression(inner) if makes_flat_segment_pointer(inner));
    instruction.opcode == Opcode::Cast("addrspacecast") && instruction.operands.iter().any(is_segment)
        || instruction.operands.iter().any(in_operand)
}

impl Objects {
    /// Variables are where the compiled code has them, if there is any. What gets no place is not modelled.
    pub fn new(module: &Module, function: &Function, compiled: Option<&asm::Module>, placement: &Placement) -> Objects {
        let (mut objects, mut names) = (Objects::default(), Vec::new());
        let Ok(body) = &function.body else { return objects };
        objects.has_flat_segment_pointers = body.instructions.iter().any(makes_flat_segment_pointer);
        let mut next = ALLOCAS.start + GAP;
        for (index, instruction) in body.instructions.iter().enumerate() {
            collect_globals(&instruction.operands, &mut names);
            if let Opcode::Alloca(ty) = &instruction.opcode
                && let start = (next + excess_alignment(instruction).unwrap_or(0))
                    .next_multiple_of(excess_alignment(instruction).unwrap_or(1).max(GAP))
                && start.saturating_add(ty.size()) < ALLOCAS.end
            {
                objects.places.insert(Root::Alloca(index), (start, ty.size()));
                next = start + ty.size() + GAP;
            }
        }
        names.sort_unstable();
        names.dedup();
        let globals: Vec<_> = names.into_iter().filter_map(|name| Some((name, module.globals.get(name)?))).collect();
        let has_one_in_lds = globals.iter().filter(|(_, global)| global.space == LOCAL).count() == 1;
        for (n, (name, global)) in (1..1 << 8).zip(globals) {
            let own = placement.address(name, global.align).unwrap_or(IMAGE.start + n * SLOT_BYTES);
            let address = match (&global.bytes, compiled) {
                _ if let (LOCAL, Some((low, high))) = (global.space, global.addresses) => {
                    u32::try_from(low).ok().filter(|_| high == low + 1).map(u64::from)
                }
                _ if global.space == LOCAL => {
                    (has_one_in_lds && function.convention == CallingConvention::Kernel).then_some(0)
                }
                (Some(bytes), _) => {
                    objects.image.push(Segment {
                        name: name.to_owned(),
                        address: own,
                        bytes: bytes.clone(),
                        writable: false,
                    });
                    Some(own)
                }
                (None, Some(compiled)) => {
                    let defined =
                        compiled.data.iter().find(|segment| plain_name(&segment.name) == name && segment.writable);
                    defined.map(|segment| segment.address).or(compiled.externals.get(name).copied())
                }
                (None, None) => None,
            };
            let size = if global.ty.size() == 0 { UNSIZED_BYTES } else { global.ty.size() };
            let is_variable = global.space != LOCAL && global.bytes.is_none();
            objects.variables.extend(address.filter(|_| is_variable).map(|start| start..start.saturating_add(size)));
            objects.places.extend(address.map(|address| (Root::Global(name.to_owned()), (address, size))));
        }
        objects
    }

    /// Gives one address to each variable that both modules have alike, and that either function names.
    pub fn share_variables(&mut self, modules: [&Module; 2], functions: [&Function; 2], placement: &Placement) {
        let names: BTreeSet<&str> = functions.into_iter().flat_map(Function::named_globals).collect();
        let size_in = |module: &Module, name: &str| {
            let global = module.globals.get(name).filter(|it| it.space != LOCAL && it.bytes.is_none())?;
            let size = if global.ty.size() == 0 { UNSIZED_BYTES } else { global.ty.size() };
            (size < SLOT_BYTES / 2 && !module.symbols.get(name)?.is_fixed()).then_some(size)
        };
        for (n, name) in (1..1 << 8).zip(names) {
            if let [Some(size), other] = modules.map(|module| size_in(module, name))
                && other == Some(size)
            {
                let start = placement.address(name, 1).unwrap_or(IMAGE.start + n * SLOT_BYTES + SLOT_BYTES / 2);
                self.variables.push(start..start + size);
                self.places.insert(Root::Global(name.to_owned()), (start, size));
            }
        }
    }
}

impl Function {
    pub fn named_globals(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.body.iter().flat_map(|body| &body.instructions).for_each(|it| collect_globals(&it.operands, &mut names));
        names
    }
}

impl<'b> Lifter<'b> {
    /// The scratch address at which the frame starts.
    pub(super) fn frame(&self) -> Int<'b> {
        if self.is_called() {
            self.input(STACK_POINTER) >> u64::from(self.config.abi.stack_shift())
        } else {
            self.word(0)
        }
    }

    pub(super) fn is_among_allocas(&self, address: Int<'b>) -> Bit<'b> {
        (address - self.frame() - ALLOCAS.start).lt(ALLOCAS.end - ALLOCAS.start)
    }

    pub(super) fn address_of_alloca(&self, ty: &Type) -> Result<Scalar<'b>> {
        let place =
            self.place_of_alloca(self.at).filter(|_| self.loop_depth == 0 && ty.prim() == Some(Prim::Pointer(PRIVATE)));
        let (start, _) =
            place.ok_or("an `alloca` that is this large, in a loop or outside address space 5 is not modelled")?;
        Ok(Scalar::new(Prim::Pointer(PRIVATE), start))
    }

    /// Its scratch address and its size.
    pub(super) fn place_of_alloca(&self, index: usize) -> Option<(Int<'b>, u64)> {
        let (&(offset, size), start) = (self.config.objects.places.get(&Root::Alloca(index))?, self.frame());
        let excess = excess_alignment(&self.body.instructions[index]);
        let start = excess.map_or(start, |align| start & u64::from(!(align as u32 - 1)));
        Some((start + offset, size))
    }

    /// Whether a scratch address is in an alloca or in an argument that is passed on the stack.
    pub(super) fn is_in_own_object(&self, address: Int<'b>) -> Bit<'b> {
        let allocas = self.config.objects.places.keys().filter(|it| matches!(it, Root::Alloca(_))).cloned();
        let roots = allocas.chain((0..self.config.function.parameters.len()).map(Root::Parameter));
        let extents = roots.filter_map(|root| self.extent(&root, Prim::Pointer(PRIVATE)));
        extents.fold(self.bit(false), |any, (start, size)| any | (address - start).lt(size))
    }

    pub(super) fn address_of_global(&self, name: &str, ty: &Type) -> Result<Scalar<'b>> {
        let place = self.config.objects.places.get(&Root::Global(name.to_owned()));
        let &(address, _) = place.ok_or("the address that the compiler gave a global variable is not known")?;
        let prim = ty.prim().filter(|prim| prim.bits() <= 64).ok_or(ILL_TYPED)?;
        Ok(Scalar::constant(self.builder, prim, address.into()))
    }

    /// An operand whose bits will be seen, which for an object's address are the compiler's choice.
    pub(super) fn escaping(&self, operand: &Operand) -> Result<Vec<Scalar<'b>>> {
        self.escaping_if(true, operand)
    }

    pub(super) fn escaping_if(&self, escapes: bool, operand: &Operand) -> Result<Vec<Scalar<'b>>> {
        let is_placed = |root: &Root| matches!(root, Root::Alloca(_) | Root::Global(_));
        if escapes
            && matches!(operand.ty.prim(), Some(Prim::Pointer(_)))
            && self.body.roots(operand).iter().any(is_placed)
        {
            self.doubt("the IR does not fix the address of an `alloca` or a global variable");
        }
        self.operand(operand)
    }

    /// The start and size of an object, as a pointer of `prim` has it.
    fn extent(&self, root: &Root, prim: Prim) -> Option<(Int<'b>, u64)> {
        let in_frame = |start: Int<'b>| {
            if prim == Prim::Pointer(FLAT) { start.join(self.driver().apertures()[1]) } else { start }
        };
        match root {
            Root::Alloca(index) => self.place_of_alloca(*index).map(|(start, size)| (in_frame(start), size)),
            Root::Global(name) => {
                let (&(address, size), is_in_lds) =
                    (self.config.objects.places.get(root)?, self.config.module.globals[name].space == LOCAL);
                let start = self.builder.long(address);
                let start = if is_in_lds { start.word(0).join(self.driver().apertures()[0]) } else { start };
                Some((fit(start, prim.bits()), size))
            }
            Root::Parameter(index) => {
                let (size, passing) = (
                    self.config.function.parameters[*index].facts.pointee.as_ref()?.size(),
                    &self.config.interface.arguments[*index],
                );
                match *passing {
                    Passing::OnStack(offset) => Some((in_frame(self.frame() + u64::from(offset)), size)),
                    Passing::Kernarg(offset) => Some((self.driver().kernarg() + u64::from(offset), size)),
                    Passing::Pieces(_) => None,
                }
            }
            _ => None,
        }
    }

    /// Whether `bytes` at a pointer are within one of the objects that it is based on, if it is based only on objects.
    pub(super) fn is_within_objects(&self, operand: &Operand, pointer: Scalar<'b>, bytes: u64) -> Option<Bit<'b>> {
        let within = |(start, size): (Int<'b>, u64)| {
            size.checked_sub(bytes).map_or(self.bit(false), |last| (pointer.bits - start).le(last.min(u32::MAX.into())))
        };
        self.body
            .roots(operand)
            .iter()
            .try_fold(self.bit(false), |any, root| Some(any | within(self.extent(root, pointer.prim)?)))
    }

    /// A pointer that the caller gives is not into an alloca, wherever the compiler has put those.
    pub(super) fn compare_with_alloca(&self, operands: &[Operand], values: &[Scalar<'b>]) {
        if !self.has_allocas || !values.iter().all(|it| matches!(it.prim, Prim::Pointer(FLAT | PRIVATE))) {
            return;
        }
        let roots: Vec<_> = operands.iter().map(|it| self.body.roots(it)).collect();
        let is_own = |side: usize| roots[side].iter().any(|root| matches!(root, Root::Alloca(_)));
        let is_given = |side: usize| roots[side].iter().all(|root| matches!(root, Root::Parameter(_)));
        let Some(given) = (0..2).find(|&side| is_given(side) && is_own(1 - side)).map(|side| values[side]) else {
            return;
        };
        match self.pairing() {
            None => self.doubt("the IR does not fix the address of an `alloca` or a global variable"),
            Some(pairing) if pairing.is_after => {}
            Some(_) => {
                let is_private = if given.width() == 32 {
                    self.bit(true)
                } else {
                    self.driver().in_apertures(given.bits.word(1))[1]
                };
                self.undefined_if(
                    is_private & self.is_among_allocas(given.bits.word(0)),
                    "an argument points into the frame",
                );
            }
        }
    }

    /// We align objects to more than they ask for, but other IR must not count on that.
    pub(super) fn keep_object_alignment(&self, operand: &Operand, pointer: Scalar<'b>, align: u64) {
        for root in self.pairing().map(|_| self.body.roots(operand)).unwrap_or_default() {
            let own = match &root {
                Root::Alloca(index) => match &self.body.instructions[*index] {
                    Instruction { opcode: Opcode::Alloca(ty), facts, .. } => Some(facts.align.unwrap_or(ty.align())),
                    _ => None,
                },
                Root::Global(name) => self.config.module.globals.get(name).map(|it| it.align),
                _ => None,
            };
            let Some((start, size)) = self.extent(&root, pointer.prim).filter(|_| own.is_some_and(|own| own < align))
            else {
                continue;
            };
            let (is_inside, reason) =
                ((pointer.bits - start).lt(size), "an access asks for more alignment than its object has");
            match self.body.calls("ptrmask") {
                true => self.doubt_if(is_inside, reason),
                false => self.undefined_if(is_inside, reason),
            }
        }
    }

    /// Whether an `inbounds` step from one address to another starts or ends outside its alloca or variable.
    pub(super) fn leaves_objects(&self, step: &Instruction, [from, to]: [Scalar<'b>; 2]) -> Bit<'b> {
        let is_within = |address| self.is_within_objects(&step.operands[0], address, 0);
        let applies = self.pairing().is_some() && step.has(Flags::INBOUNDS);
        let stays = applies.then(|| Some(is_within(from)? & is_within(to)? | from.bits.eq(to.bits))).flatten();
        stays.map_or(self.bit(false), |stays| !stays)
    }

    /// `getelementptr`
    pub(super) fn element_address(&self, pointee: &Type, flags: Flags, operands: &[Scalar<'b>]) -> Result<Scalar<'b>> {
        let (base, mut ty) = (operands[0], Type::array(0, pointee.clone()));
        let index_type = Prim::Int(base.width());
        let wraps = |flag| self.bit(flags.has(flag));
        let constant = |value: u64| Scalar::constant(self.builder, index_type, value.into());
        let mut address = Scalar::new(index_type, self.exact(base));
        for &index in &operands[1..] {
            let (offset, inner) = match ty.repeated() {
                Some(element) => {
                    let (count, size) = (Scalar::new(index_type, self.signed(index)), constant(element.size()));
                    // A product with room to spare cannot wrap, and saying so keeps the usual case simple.
                    let has_room = index.width() + (u64::BITS - element.size().leading_zeros()) <= base.width();
                    (
                        self.integer_arithmetic(
                            "mul",
                            if has_room { Flags::default() } else { flags },
                            &[count, size],
                        )?,
                        element,
                    )
                }
                None => {
                    let (offset, member) = index.bits.constant().and_then(|field| ty.member(field)).ok_or(ILL_TYPED)?;
                    (constant(offset), member.clone())
                }
            };
            let (sum, is_backwards) = (address.bits + offset.bits, offset.bits.is_negative());
            let carries = sum.lt(address.bits);
            let mut wrapped = wraps(Flags::NUW) & carries | wraps(Flags::NSW) & (carries ^ is_backwards);
            if flags.has(Flags::INBOUNDS) && base.prim == Prim::Pointer(FLAT) {
                wrapped = wrapped | self.leaves_aperture(address.bits, sum);
                if self.pairing().is_some() {
                    wrapped = wrapped | self.leaves_any_flat_object(address.bits, sum);
                }
            }
            (address, ty) = (Scalar::new(index_type, sum).tainted_by(&[address, offset]).poison_if(wrapped), inner);
        }
        Ok(Scalar { prim: base.prim, ..address }.tainted_by(operands))
    }
}
