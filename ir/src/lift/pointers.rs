//! Which pointers are valid, and which memory each reaches.

use waveproof_sim::asm::IMAGE;
use waveproof_sim::layout::{ADDRESS_LIMIT, PAGE_BYTES};
use waveproof_sim::lift::{Driver, is_canonical};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Bit, DECLARED, Int, Op, Space};

use super::log::LOG;
use super::memory::Route;
use super::value::Scalar;
use super::{ILL_TYPED, Lifter, Result};
use crate::abi::FRAME_BYTES;
use crate::types::address_space::{CONSTANT, CONSTANT_32, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::{CallingConvention, Operand, Prim, Root};

/// Of a larger `dereferenceable` object, only so many pages at its start, and its last, are declared.
const MAX_DECLARED_PAGES: usize = 16;

impl<'b> Lifter<'b> {
    pub(super) fn driver(&self) -> Driver<impl Fn(Reg) -> Int<'b>> {
        Driver { target: self.config.abi.target, registers: |reg| self.input(reg) }
    }

    /// Checks that an access is defined, and says where it goes.
    pub(super) fn routes(&self, operand: &Operand, bytes: u64, align: u64) -> Result<Vec<Route<'b>>> {
        self.routes_from(operand, self.scalar(operand)?, bytes, align)
    }

    /// The same for a pointer that is based on the operand.
    pub(super) fn routes_from(
        &self,
        operand: &Operand,
        pointer: Scalar<'b>,
        bytes: u64,
        align: u64,
    ) -> Result<Vec<Route<'b>>> {
        let (Prim::Pointer(space), address) = (pointer.prim, self.exact(pointer)) else { return Err(ILL_TYPED.into()) };
        self.undefined_if(pointer.poison | pointer.free.eq(pointer.all_ones()), "an address is poison");
        self.undefined_if((address.word(0) & (align - 1)).ne(0), "an access is not aligned");
        let route = |space, address, lanes| Route { space, address, lanes };
        let routes = match space {
            GLOBAL | CONSTANT => vec![route(Space::Global, address, self.active)],
            CONSTANT_32 => vec![route(Space::Global, self.widened_constant_address(address), self.active)],
            LOCAL => vec![route(Space::Lds, address, self.active)],
            PRIVATE => vec![route(Space::Scratch, address, self.active)],
            FLAT => {
                let [shared, private] = self.driver().in_apertures(address.word(1));
                let global = !shared & !private;
                self.check_flat(address, bytes, [(GLOBAL, global), (LOCAL, shared), (PRIVATE, private)]);
                vec![
                    route(Space::Global, address, self.active & global),
                    route(Space::Lds, address.word(0), self.active & shared),
                    route(Space::Scratch, address.word(0), self.active & private),
                ]
            }
            _ => return Err(format!("memory in address space {space} is not modelled")),
        };
        self.keep_in_bounds(operand, pointer, bytes)?;
        self.keep_object_alignment(operand, pointer, align);
        match self.is_within_objects(operand, pointer, bytes) {
            Some(is_within) => self.undefined_if(!is_within, "an access is outside its object"),
            None => self.avoid_reserved_memory(operand, &routes, bytes),
        }
        Ok(routes)
    }

    fn check_flat(&self, address: Int<'b>, bytes: u64, reaches: [(u32, Bit<'b>); 3]) {
        let has_null = self.config.function.attribute("null_pointer_is_valid").is_some();
        let (is_global, leaves_segment) = (reaches[0].1, address.word(0).gt(u64::from(u32::MAX).saturating_sub(bytes)));
        let is_unmapped = !is_canonical(address.word(1)) | self.bit(!has_null) & address.eq(0);
        self.undefined_if(is_global.select_bit(is_unmapped, leaves_segment), "an address is in no object");
        for (space, is_reached) in reaches {
            let excludes = |&(low, high): &(u128, u128)| (low..high).contains(&space.into());
            if self.current().facts.excluded_spaces.iter().any(excludes) {
                self.undefined_if(is_reached, "an access reaches an address space that `!noalias.addrspace` excludes");
            }
        }
    }

    /// What the runtime, the compiler and we ourselves use is no object that a pointer from outside may reach.
    fn avoid_reserved_memory(&self, operand: &Operand, routes: &[Route<'b>], bytes: u64) {
        let roots = self.body.roots(operand);
        let is_foreign = roots.iter().all(|root| matches!(root, Root::Parameter(_)));
        let is_called = self.is_called();
        for route in routes.iter().filter(|_| is_called || !roots.contains(&Root::Runtime)) {
            let high = route.address.word(1);
            let is_in_frame = || (route.address - self.frame()).lt(FRAME_BYTES);
            let is_reserved = match route.space {
                Space::Global if roots.iter().any(|root| matches!(root, Root::Global(_))) => continue,
                Space::Global => {
                    let is_ours = (high - (LOG.start >> 32)).lt((IMAGE.end - LOG.start) >> 32);
                    // Before gfx9 global memory is reached by flat and buffer instructions, which see more in an address.
                    let has_high_half = self.config.abi.target.has(Feature::FlatGlobalInsts);
                    let is_too_high = if has_high_half { self.bit(false) } else { high.ge(ADDRESS_LIMIT >> 32) };
                    is_ours & !self.is_in_variable(route.address, bytes) | is_too_high
                }
                // The callers' frames are below this one.
                Space::Scratch if is_foreign && is_called => (route.address.long() + bytes).gt(self.frame()),
                Space::Scratch if is_foreign => is_in_frame(),
                Space::Scratch => {
                    // The other side may know that it is a parameter, and must have no more undefined behaviour.
                    if is_called && self.pairing().is_some() {
                        let is_above = (route.address.long() + bytes).gt(self.frame());
                        let is_stray = is_above & !self.is_in_own_object(route.address);
                        self.undefined_if(route.lanes & is_stray, "an address is in no object");
                    }
                    let is_past_frame = route.address.ge(self.frame() + FRAME_BYTES);
                    self.undefined_if(route.lanes & self.bit(is_called) & is_past_frame, "an address is in no object");
                    self.doubt_if(route.lanes & is_in_frame(), "a pointer may be outside its `alloca`");
                    continue;
                }
                _ => continue,
            };
            self.undefined_if(route.lanes & is_reserved, "an address is in no object");
        }
    }

    pub(super) fn is_called(&self) -> bool {
        matches!(self.config.function.convention, CallingConvention::C | CallingConvention::Graphics)
    }

    /// The runtime gives a kernel only pointers to LDS that it has allocated.
    pub(super) fn check_lds_argument(&self, values: &[Scalar<'b>]) {
        let is_kernel = self.config.function.convention == CallingConvention::Kernel;
        let limit = if self.config.abi.target.has(Feature::Cdna4) { 160 << 10 } else { 64 << 10 };
        if let (true, [pointer @ Scalar { prim: Prim::Pointer(LOCAL), .. }]) = (is_kernel, values) {
            let may_be_null = self.bit(!self.config.abi.target.has(Feature::NarrowLdsPointers));
            self.undefined_if(
                pointer.bits.ge(limit) & !(may_be_null & pointer.bits.eq(!0)),
                "an argument is beyond LDS",
            );
        }
    }

    fn is_in_variable(&self, address: Int<'b>, bytes: u64) -> Bit<'b> {
        let variables = self.config.objects.variables.iter();
        let starts = variables.filter_map(|it| Some((it.start, (it.end - it.start).checked_sub(bytes)?)));
        starts.fold(self.bit(false), |any, (start, last)| any | (address - start).le(last))
    }

    /// LDS and scratch exist only while a kernel runs, so that a flat pointer which is older points to neither.
    pub(super) fn require_global(&self, values: &[Scalar<'b>]) {
        for pointer in values.iter().filter(|it| it.prim == Prim::Pointer(FLAT)) {
            let [shared, private] = self.driver().in_apertures(pointer.bits.word(1));
            self.undefined_if(shared | private, "a pointer from before the dispatch points to LDS or scratch");
        }
    }

    /// Whether `inbounds` rules out a step from one flat address to another, since no object leaves its aperture.
    pub(super) fn leaves_aperture(&self, from: Int<'b>, to: Int<'b>) -> Bit<'b> {
        let [from, to] = [from.word(1), to.word(1)];
        from.ne(to) & !(is_canonical(from) & is_canonical(to))
    }

    /// Whether it is ruled out because null is in no object, or because none takes half of LDS's or scratch's addresses.
    pub(super) fn leaves_any_flat_object(&self, from: Int<'b>, to: Int<'b>) -> Bit<'b> {
        let has_null = self.config.function.attribute("null_pointer_is_valid").is_some();
        let [shared, private] = self.driver().in_apertures(from.word(1));
        self.bit(!has_null) & (from.eq(0) ^ to.eq(0)) | (shared | private) & (to - from + (1 << 31)).word(1).ne(0)
    }

    /// Touches each page that the attributes of these pointers say is mapped, so that the code may read it too.
    pub(super) fn declare_dereferenceable(&self, values: &[Scalar<'b>], extent: Option<(u64, bool)>) {
        let Some((bytes @ 1.., may_be_null)) = extent else { return };
        for pointer in values.iter().filter(|it| it.prim == Prim::Pointer(PRIVATE) && self.is_called()) {
            let is_past_frame = (pointer.bits.long() + bytes.min(FRAME_BYTES)).gt(self.frame() + FRAME_BYTES);
            self.undefined_if(is_past_frame & self.bit(!may_be_null), "a `dereferenceable` object is beyond the stack");
        }
        let origin = self.builder.origin();
        self.builder.set_origin(DECLARED);
        for pointer in
            values.iter().filter(|it| matches!(it.prim, Prim::Pointer(FLAT | GLOBAL | CONSTANT | CONSTANT_32)))
        {
            let start = if pointer.width() == 32 { self.widened_constant_address(pointer.bits) } else { pointer.bits };
            let lanes = if may_be_null { self.active & pointer.bits.ne(0) } else { self.active };
            for offset in (0..bytes - 1).step_by(PAGE_BYTES as usize).take(MAX_DECLARED_PAGES).chain([bytes - 1]) {
                Route { space: Space::Global, address: start + offset, lanes }
                    .add(Op::Load { space: Space::Global, bytes: 1 }, &[]);
            }
        }
        self.builder.set_origin(origin);
    }
}
