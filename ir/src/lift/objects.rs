//! Where a function's allocas and global variables are, and which of them a pointer may reach.

use std::collections::BTreeMap;
use std::ops::Range;

use waveproof_sim::asm::{self, IMAGE, Segment};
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

#[derive(Clone, Debug, Default)]
pub struct Objects {
    /// The address and size of each object. That of an alloca counts from the start of the frame.
    places: BTreeMap<Root, (u64, u64)>,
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

fn makes_flat_segment_pointer(instruction: &Instruction) -> bool {
    let is_segment = |operand: &Operand| matches!(operand.ty.prim(), Some(Prim::Pointer(LOCAL | PRIVATE)));
    let in_operand = |it: &Operand| matches!(&it.value, Value::Expression(inner) if makes_flat_segment_pointer(inner));
    instruction.opcode == Opcode::Cast("addrspacecast") && instruction.operands.iter().any(is_segment)
        || instruction.operands.iter().any(in_operand)
}

impl Objects {
    /// Variables are where the compiled code has them, if there is any. What gets no place is not modelled.
    pub fn new(module: &Module, function: &Function, compiled: Option<&asm::Module>) -> Objects {
        let (mut objects, mut names) = (Objects::default(), Vec::new());
        let Ok(body) = &function.body else { return objects };
        objects.has_flat_segment_pointers = body.instructions.iter().any(makes_flat_segment_pointer);
        let mut next = ALLOCAS.start + GAP;
        for (index, instruction) in body.instructions.iter().enumerate() {
            collect_globals(&instruction.operands, &mut names);
            if let Opcode::Alloca(ty) = &instruction.opcode
                && let start = next.next_multiple_of(instruction.facts.align.unwrap_or(1).max(GAP))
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
            let own = IMAGE.start + (n << 24);
            let address = match (&global.bytes, compiled) {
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
                    let defined = compiled.data.iter().find(|segment| segment.name == name && segment.writable);
                    defined.map(|segment| segment.address).or(compiled.externals.get(name).copied())
                }
                (None, None) => None,
            };
            // An external array of no elements has whatever size the launch gives it.
            let size = if global.ty.size() == 0 { 1 << 16 } else { global.ty.size() };
            let is_variable = global.space != LOCAL && global.bytes.is_none();
            objects.variables.extend(address.filter(|_| is_variable).map(|start| start..start.saturating_add(size)));
            objects.places.extend(address.map(|address| (Root::Global(name.to_owned()), (address, size))));
        }
        objects
    }
}

impl<'b> Lifter<'b> {
    /// The scratch address at which the frame starts.
    pub(super) fn frame(&self) -> Int<'b> {
        if self.is_called() {
            self.input(STACK_POINTER) >> u64::from(self.setting.dialect.stack_shift())
        } else {
            self.word(0)
        }
    }

    pub(super) fn is_among_allocas(&self, address: Int<'b>) -> Bit<'b> {
        (address - self.frame() - ALLOCAS.start).lt(ALLOCAS.end - ALLOCAS.start)
    }

    pub(super) fn address_of_alloca(&self, ty: &Type) -> Result<Scalar<'b>> {
        let place = self
            .setting
            .objects
            .places
            .get(&Root::Alloca(self.at))
            .filter(|_| self.loop_depth == 0 && ty.prim() == Some(Prim::Pointer(PRIVATE)));
        let &(offset, _) =
            place.ok_or("an `alloca` that is this large, in a loop or outside address space 5 is not modelled")?;
        Ok(Scalar::new(Prim::Pointer(PRIVATE), self.frame() + offset))
    }

    pub(super) fn address_of_global(&self, name: &str, ty: &Type) -> Result<Scalar<'b>> {
        let place = self.setting.objects.places.get(&Root::Global(name.to_owned()));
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
        let in_frame = |offset: u64| {
            let start = self.frame() + offset;
            if prim == Prim::Pointer(FLAT) { start.join(self.driver().apertures()[1]) } else { start }
        };
        match root {
            Root::Alloca(_) => self.setting.objects.places.get(root).map(|&(offset, size)| (in_frame(offset), size)),
            Root::Global(name) => {
                let (&(address, size), is_in_lds) =
                    (self.setting.objects.places.get(root)?, self.setting.module.globals[name].space == LOCAL);
                let start = self.builder.long(address);
                let start = if is_in_lds { start.word(0).join(self.driver().apertures()[0]) } else { start };
                Some((fit(start, prim.bits()), size))
            }
            Root::Parameter(index) => {
                let (size, passing) = (
                    self.setting.function.parameters[*index].facts.pointee.as_ref()?.size(),
                    &self.setting.interface.arguments[*index],
                );
                match *passing {
                    Passing::OnStack(offset) => Some((in_frame(offset.into()), size)),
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
            }
            (address, ty) = (Scalar::new(index_type, sum).tainted_by(&[address, offset]).poison_if(wrapped), inner);
        }
        Ok(Scalar { prim: base.prim, ..address }.tainted_by(operands))
    }
}
