//! Where LLVM's calling conventions put a function's arguments and its result.

use std::collections::BTreeMap;

use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::target::{Feature, Target};

use crate::types::address_space::PRIVATE;
use crate::{CallingConvention, Flags, Function, Opcode, Parameter, Prim, Type};

pub const STACK_POINTER: Reg = Reg::S(32);
/// How much scratch from the stack pointer up belongs to the function.
pub const FRAME_BYTES: u64 = 1 << 20;

/// The SGPRs in which a callable function gets the kernel's own inputs, unless it has the attribute.
const IMPLICIT_INPUTS: [(&str, u32); 8] = [
    ("amdgpu-no-dispatch-ptr", 3 << 4),
    ("amdgpu-no-queue-ptr", 3 << 6),
    ("amdgpu-no-implicitarg-ptr", 3 << 8),
    ("amdgpu-no-dispatch-id", 3 << 10),
    ("amdgpu-no-workgroup-id-x", 1 << 12),
    ("amdgpu-no-workgroup-id-y", 1 << 13),
    ("amdgpu-no-workgroup-id-z", 1 << 14),
    ("amdgpu-no-lds-kernel-id", 1 << 15),
];

/// The first SGPR of the pointer that an intrinsic gives in a callable function.
pub fn implicit_pointer(function: &Function, intrinsic: &str) -> Option<u8> {
    let pointers = [("amdgcn.dispatch.ptr", 4), ("amdgcn.implicitarg.ptr", 8)];
    pointers
        .into_iter()
        .find(|&(name, _)| name == intrinsic && function.convention == CallingConvention::C)
        .map(|(_, first)| first)
}

/// What the convention depends on, besides the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    pub target: Target,
    pub system: System,
    /// Whether scratch is reached directly, and not through a descriptor in `s[0:3]`.
    pub flat_scratch: bool,
    /// Before gfx8, SelectionDAG passes a 16-bit float as an f32, and GlobalISel passes its bits.
    pub widens_halves: bool,
    /// Which of s4 to s15 `inreg` arguments pass over, if not as the attributes say. Up to 19, llc inferred those.
    pub implicit_inputs: Option<u32>,
    /// Up to 17, llc passed a C function's `inreg` arguments like any others.
    pub ignores_inreg: bool,
    /// Whether the other side is IR too. Registers then only carry the values, with poison beside them.
    pub is_abstract: bool,
}

/// The operating system of the triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// A kernel's own arguments come after 36 bytes of the dispatch's.
    Unnamed,
    /// A shader's first two SGPRs hold a pointer to its buffers.
    Mesa,
    /// HSA and PAL.
    Amd,
}

impl System {
    pub fn of_triple(triple: &str) -> System {
        match triple.split('-').find(|part| ["amdhsa", "amdpal", "mesa3d"].contains(part)) {
            Some("mesa3d") => System::Mesa,
            Some(_) => System::Amd,
            None => System::Unnamed,
        }
    }

    pub fn kernarg_offset(self) -> u32 {
        if self == System::Unnamed { 36 } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(Reg),
    /// So many bytes above the stack pointer.
    Stack(u32),
}

/// How a word holds an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// From this bit up. The other bits are not its own.
    Bits {
        shift: u32,
    },
    Extended {
        signed: bool,
    },
    /// A 16-bit float, as the f32 of the same value.
    Widened,
}

/// One word of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub element: usize,
    pub prim: Prim,
    pub word: usize,
    pub place: Place,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A pixel shader's unused input has none.
    Pieces(Vec<Piece>),
    /// At this offset of the kernel's argument segment. With `byref`, it is the address.
    Kernarg(u32),
    /// `byval`: it is the address of this offset above the stack pointer.
    OnStack(u32),
}

#[derive(Clone, Debug)]
pub struct Interface {
    pub arguments: Vec<Passing>,
    pub result: Vec<Piece>,
    /// For a result that is too large for registers: the hidden pointer that it is stored through.
    pub result_pointer: Option<Reg>,
    /// Where a kernel's own arguments end.
    pub kernarg_size: u32,
    pub shadows: Vec<Shadow>,
}

/// Something that is compared like a result, and that no caller finds in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// Two bits for each piece of the result in this register: 1 if it is undef, or [`Shadow::POISON`].
    Poison(Reg),
    /// Whether the lane stored poison outside its own frame.
    StoredPoison,
    /// The difference between two copies of one element. It may be any NaN, but is the same in both.
    Twins { element: usize, regs: [Reg; 2] },
}

impl Shadow {
    pub const POISON: u32 = 3;

    pub fn register(self) -> Reg {
        let number = |reg: Reg| reg.numbered().map_or(0, |(_, number)| number);
        Temp::Shadow.vector(match self {
            Shadow::StoredPoison => 0,
            Shadow::Poison(reg) => 256 * (1 + u32::from(reg.is_vector())) + number(reg),
            Shadow::Twins { regs: [_, second], .. } => 768 + number(second),
        })
    }

    fn all(function: &Function, abi: &Abi, result: &[Piece]) -> Vec<Shadow> {
        let in_registers =
            result.iter().filter_map(|it| if let Place::Reg(reg) = it.place { Some((it, reg)) } else { None });
        if abi.is_abstract {
            let mut shadows: Vec<_> =
                in_registers.map(|(_, reg)| Shadow::Poison(reg)).chain([Shadow::StoredPoison]).collect();
            shadows.dedup();
            return shadows;
        }
        let Ok(body) = &function.body else { return Vec::new() };
        let mut returns = body.instructions.iter().filter(|it| it.opcode == Opcode::Return);
        let (Some([value]), None) = (returns.next().map(|it| &it.operands[..]), returns.next()) else {
            return Vec::new();
        };
        let mut firsts = BTreeMap::new();
        let twin = |(piece, reg): (&Piece, Reg)| {
            let first = *firsts.entry((body.float_source(value, piece.element)?, piece.word)).or_insert(reg);
            (first != reg).then_some(Shadow::Twins { element: piece.element, regs: [first, reg] })
        };
        in_registers.filter(|(piece, reg)| piece.width() == 32 && reg.is_vector()).filter_map(twin).collect()
    }
}

impl Abi {
    pub fn new(target: Target) -> Abi {
        let (flat_scratch, widens_halves) = (target.has(Feature::ArchitectedScratch), !target.has(Feature::Insts16Bit));
        Abi {
            target,
            system: System::Amd,
            flat_scratch,
            widens_halves,
            implicit_inputs: None,
            ignores_inreg: false,
            is_abstract: false,
        }
    }

    /// How many bits the address of a stack object has, given the most scratch that a wave may have.
    pub fn scratch_address_bits(&self) -> u32 {
        self.target.wave_scratch_bits() - self.target.wave().lanes().ilog2()
    }

    /// A shader's own arguments follow Mesa's pointer to its buffers, and the base of flat scratch. PAL passes neither.
    fn first_shader_sgpr(&self) -> u8 {
        let needs_base = self.flat_scratch && !self.target.has(Feature::ArchitectedScratch);
        match self.system {
            System::Amd => 0,
            System::Unnamed => 2 * u8::from(needs_base),
            System::Mesa => 2 + 2 * u8::from(needs_base),
        }
    }

    /// How far to shift the stack pointer right to get a scratch address.
    pub fn stack_shift(&self) -> u32 {
        if self.flat_scratch { 0 } else { self.target.wave().lanes().ilog2() }
    }
}

impl Piece {
    /// How many bits of the element it has.
    pub fn width(&self) -> u32 {
        (self.prim.bits() - 32 * self.word as u32).min(32)
    }

    /// The bits of its word that it defines.
    pub fn mask(&self) -> u32 {
        match self.form {
            Form::Bits { shift } => u32::MAX >> (32 - self.width()) << shift,
            Form::Widened if self.prim == Prim::BFloat => 0xffff_0000,
            Form::Extended { .. } | Form::Widened => u32::MAX,
        }
    }
}

/// The registers and the stack that are still free.
struct Supply {
    sgprs: Vec<u8>,
    vgprs: std::ops::Range<u8>,
    stack: u32,
    convention: CallingConvention,
}

impl Supply {
    fn new(convention: CallingConvention, sgprs: impl DoubleEndedIterator<Item = u8>, vgprs: u8) -> Supply {
        Supply { sgprs: sgprs.rev().collect(), vgprs: 0..vgprs, stack: 0, convention }
    }

    /// Only in C does what finds no SGPR get a VGPR.
    fn take(&mut self, is_scalar: bool) -> Place {
        let sgpr = self.sgprs.pop_if(|_| is_scalar).map(Reg::S);
        let takes_vgpr = !is_scalar || self.convention == CallingConvention::C;
        let reg = sgpr.or_else(|| takes_vgpr.then(|| self.vgprs.next()).flatten().map(Reg::V));
        reg.map_or_else(|| Place::Stack(self.take_stack(4, 4)), Place::Reg)
    }

    fn take_stack(&mut self, size: u64, align: u64) -> u32 {
        let start = u64::from(self.stack).next_multiple_of(align.max(4));
        self.stack = start.saturating_add(size).min(u32::MAX.into()) as u32;
        start as u32
    }

    /// Each element takes whole words, except that a vector's 16-bit elements go in pairs where hardware has them.
    fn assign(
        &mut self,
        value: &Parameter,
        abi: &Abi,
        is_argument: bool,
        is_scalar: impl Fn(Prim) -> bool,
    ) -> Result<Vec<Piece>, String> {
        let (mut pieces, mut element): (Vec<Piece>, _) = (Vec::new(), 0);
        let flags = value.facts.flags;
        for (_, leaf) in value.ty.leaves() {
            let (Some(prim), is_vector) = (leaf.prim(), matches!(leaf, Type::Vector(..))) else { continue };
            if is_vector && prim.bits() > 32 && !prim.bits().is_power_of_two() {
                return Err("passing a vector of wide elements whose size is no power of two is not modelled".into());
            }
            let packs = prim.bits() == 16 && abi.target.has(Feature::Insts16Bit);
            // `amdgpu_gfx` has no register for a lone i1, and only C widens an argument that fills a 16-bit register.
            let is_on_stack =
                is_argument && self.convention == CallingConvention::Graphics && !is_vector && prim == Prim::BOOL;
            let is_as_it_is =
                is_vector || is_on_stack || is_argument && packs && self.convention != CallingConvention::C;
            for (index, word) in
                (0..leaf.element_count() as usize).flat_map(|index| (0..prim.words()).map(move |word| (index, word)))
            {
                let form = match prim {
                    Prim::Half | Prim::BFloat if abi.widens_halves => Form::Widened,
                    Prim::Int(_) if !is_as_it_is && flags.has(Flags::ZEROEXT | Flags::SIGNEXT) => {
                        Form::Extended { signed: flags.has(Flags::SIGNEXT) }
                    }
                    _ => Form::Bits { shift: if packs && index % 2 == 1 { 16 } else { 0 } },
                };
                let shared = pieces.last().filter(|_| form == Form::Bits { shift: 16 }).map(|lower| lower.place);
                let place = match shared {
                    Some(place) => place,
                    None if is_on_stack => Place::Stack(self.take_stack(4, 4)),
                    None => self.take(is_scalar(prim)),
                };
                pieces.push(Piece { element: element + index, prim, word, place, form });
            }
            element += leaf.element_count() as usize;
        }
        Ok(pieces)
    }
}

impl Interface {
    pub fn of(function: &Function, abi: &Abi) -> Result<Interface, String> {
        let (is_shader, limit) = (function.convention.is_shader(), function.max_vgprs(abi.target));
        let supply = |sgprs, vgprs| Supply::new(function.convention, sgprs, vgprs);
        let (mut inputs, mut outputs) = match function.convention {
            CallingConvention::Kernel => return Ok(Interface::of_kernel(function, abi)),
            CallingConvention::Other => return Err("this calling convention is not modelled".into()),
            CallingConvention::Graphics => (supply(4..30, 32), supply(0..0, limit.min(136) as u8)),
            CallingConvention::C => {
                let needed = IMPLICIT_INPUTS.iter().filter(|(attribute, _)| function.attribute(attribute).is_none());
                let implicit = abi.implicit_inputs.unwrap_or_else(|| needed.map(|(_, sgprs)| sgprs).sum());
                let taken = implicit | if abi.flat_scratch { 0 } else { 0xf };
                // v31 holds the work-item's ids.
                let sgprs = (0..30).filter(|n| taken >> n & 1 == 0 && !abi.ignores_inreg);
                (Supply::new(function.convention, sgprs, 31), supply(0..0, limit.min(32) as u8))
            }
            _ => (supply(abi.first_shader_sgpr()..44, 136), supply(0..44, 136)),
        };
        // A shader returns doubles and integers in SGPRs.
        let mut result = outputs
            .assign(&function.result, abi, false, |prim| is_shader && (!prim.is_float() || prim == Prim::Double))?;
        let mut result_pointer = None;
        if outputs.stack > 0 && !is_shader {
            (result, result_pointer) = (Vec::new(), inputs.vgprs.next().map(Reg::V));
        }
        let skipped = match abi.is_abstract {
            true => vec![false; function.parameters.len()],
            false => skipped_inputs(function, &mut inputs),
        };
        let mut arguments = Vec::new();
        for (parameter, skipped) in function.parameters.iter().zip(skipped) {
            arguments.push(match &parameter.facts.pointee {
                _ if skipped => Passing::Pieces(Vec::new()),
                Some(ty) if parameter.ty.prim() == Some(Prim::Pointer(PRIVATE)) => {
                    Passing::OnStack(inputs.take_stack(ty.size(), parameter.facts.align.unwrap_or(ty.align())))
                }
                _ => Passing::Pieces(inputs.assign(parameter, abi, true, |_| parameter.facts.flags.has(Flags::INREG))?),
            });
        }
        if is_shader && inputs.stack.max(outputs.stack) > 0 || u64::from(inputs.stack) > FRAME_BYTES / 4 {
            return Err("so many arguments or results are not modelled".into());
        }
        let shadows = Shadow::all(function, abi, &result);
        Ok(Interface { arguments, result, result_pointer, kernarg_size: 0, shadows })
    }

    fn of_kernel(function: &Function, abi: &Abi) -> Interface {
        let mut end: u64 = 0;
        let mut place = |parameter: &Parameter| {
            let (ty, align) = match &parameter.facts.pointee {
                Some(ty) => (ty, parameter.facts.align.unwrap_or(ty.align())),
                None => (&parameter.ty, parameter.ty.align()),
            };
            let start = end.next_multiple_of(align);
            end = start.saturating_add(ty.size()).min(1 << 30);
            Passing::Kernarg((start as u32).wrapping_add(abi.system.kernarg_offset()))
        };
        let arguments = function.parameters.iter().map(&mut place).collect();
        Interface {
            arguments,
            result: Vec::new(),
            result_pointer: None,
            kernarg_size: end as u32 + abi.system.kernarg_offset(),
            shadows: Shadow::all(function, abi, &[]),
        }
    }
}

/// A pixel shader gets only those of its first 16 vector inputs that it uses, and always some interpolation weights.
/// Each mask has a bit for each.
#[derive(Clone, Copy, Debug)]
pub struct PixelInputs {
    pub used: u32,
    /// Those that take up VGPRs.
    pub allocated: u32,
    /// Whether the driver has asked for some, and so may enable them itself.
    pub is_preset: bool,
    /// Whether v0 and v1 hold weights that are no parameter.
    has_spare_weights: bool,
}

impl PixelInputs {
    pub fn of(function: &Function) -> Option<PixelInputs> {
        let (CallingConvention::PixelShader, Ok(body)) = (function.convention, &function.body) else { return None };
        let preset: u32 = function.attribute("InitialPSInputAddr").and_then(|mask| mask.parse().ok()).unwrap_or(0);
        let users = body.users();
        let used = PixelInputs::slots(function).map(|(slot, index)| u32::from(!users[index].is_empty()) << slot).sum();
        let has_spare_weights = !PixelInputs::has_weights(preset | used);
        let allocated = preset | used | u32::from(has_spare_weights);
        Some(PixelInputs { used, allocated, is_preset: preset != 0, has_spare_weights })
    }

    /// The position's w needs perspective ones.
    pub fn has_weights(inputs: u32) -> bool {
        inputs & 0x7f != 0 && inputs & 0x80f != 0x800
    }

    /// Each bit, with the index of its parameter.
    fn slots(function: &Function) -> impl Iterator<Item = (usize, usize)> {
        let in_vgprs = function.parameters.iter().enumerate().filter(|(_, it)| !it.facts.flags.has(Flags::INREG));
        in_vgprs.map(|(index, _)| index).take(16).enumerate()
    }
}

fn skipped_inputs(function: &Function, inputs: &mut Supply) -> Vec<bool> {
    let mut skipped = vec![false; function.parameters.len()];
    let Some(own) = PixelInputs::of(function) else { return skipped };
    let of_parameters = own.allocated & !u32::from(own.has_spare_weights);
    PixelInputs::slots(function).for_each(|(slot, index)| skipped[index] = of_parameters >> slot & 1 == 0);
    if own.has_spare_weights {
        inputs.vgprs.start = 2;
    }
    skipped
}
