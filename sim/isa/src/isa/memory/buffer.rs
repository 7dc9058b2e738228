//! Buffer instructions: addresses and bounds from a descriptor. Those that take its format are not modelled.

use waveproof_asm::Modifier;
use waveproof_asm::target::{Feature, Target};
use waveproof_uop::{Bit, Int, Space};

use super::resource::Resource;
use super::{
    ATOMICS, Addressing, LOADS, Parts, Route, STORES, atomic, load, load_to_lds, names, offset, returns_old, set_words,
    store,
};
use crate::context::{Inst, Probe};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("buffer_load", suffixes), move |i| match i.operand_count() {
            4 => load(i, data, &Access::new(i)),
            _ => load_to_lds(i, data, &Access::new(i)),
        });
    }
    for (suffixes, data) in STORES {
        t.define(&names("buffer_store", suffixes), move |i| store(i, data, 0, &Access::new(i)));
    }
    for (suffixes, op) in ATOMICS {
        t.define(&names("buffer_atomic", suffixes), move |i| {
            let old = atomic(i, op, 0, &Access::new(i));
            if returns_old(i) {
                set_words(i, old.words());
            }
        });
    }
}

#[derive(Clone, Copy)]
pub(super) struct Access<'b> {
    target: Target,
    lanes: u64,
    resource: Resource<'b>,
    /// With `addr64`: added to the base, and there are no bounds.
    address: Option<Int<'b>>,
    index: Option<Int<'b>>,
    vector_offset: Int<'b>,
    immediate: u64,
    scalar_offset: Int<'b>,
    active: Bit<'b>,
    /// If it reaches scratch: how far its base is into that of all the wave's lanes.
    in_scratch: Int<'b>,
    /// The size of an element that is in bounds only as a whole.
    element: Option<u8>,
}

impl<'b> Access<'b> {
    pub fn new(i: &Inst<'b>) -> Self {
        let [vector, resource, scalar_offset] = [3, 2, 1].map(|from_end| i.plain(i.operand_count() - from_end));
        let vector_offset = if i.flag(Modifier::Offen) { vector.word(vector.len() - 1) } else { i.word(0) };
        let (in_scratch, misses) = i.driver().place_in_scratch(Resource(resource).base(), scalar_offset);
        let access = Access {
            in_scratch,
            target: i.target(),
            lanes: i.target().wave().lanes() as u64,
            resource: Resource(resource),
            address: i.flag(Modifier::Addr64).then_some(vector),
            index: i.flag(Modifier::Idxen).then(|| vector.word(0)),
            vector_offset,
            immediate: offset(i, Modifier::Offset),
            scalar_offset,
            active: i.active(),
            element: None,
        };
        i.undefined_if(access.active & access.is_scratch() & misses, "the access is outside this wave's scratch");
        let shares_words = access.resource.index_stride_log().lt(u64::from(access.lanes.ilog2()));
        i.undefined_if(
            access.active & access.is_scratch() & shares_words,
            "scratch is swizzled for fewer lanes than the wave has",
        );
        if i.environment().probe == Probe::Before && access.address.is_none() {
            access.resource.probe_use(i, access.active & !access.is_scratch());
        }
        access
    }

    fn is_scratch(&self) -> Bit<'b> {
        self.resource.is_scratch(self.target)
    }

    pub fn all_or_nothing(self, bytes: u8) -> Self {
        Access { element: Some(bytes), ..self }
    }

    fn offset(&self) -> Int<'b> {
        self.vector_offset + self.immediate
    }

    fn index(&self) -> Int<'b> {
        let builder = self.vector_offset.builder();
        self.index.unwrap_or(builder.word(0)) + self.resource.adds_lane_id().select(builder.lane_id(), 0)
    }

    fn swizzle(&self) -> (Bit<'b>, Int<'b>) {
        self.resource.swizzle(self.target)
    }

    fn in_bounds(&self, index: Int<'b>, offset: Int<'b>, bytes: u8) -> Bit<'b> {
        let (resource, builder) = (self.resource, index.builder());
        let fits = |start: Int<'b>, limit: Int<'b>| (start.long() + u64::from(bytes)).le(limit);
        let (in_records, in_stride) = (index.lt(resource.records()), fits(offset, resource.stride()));
        let raw = fits(offset.long() + self.scalar_offset, resource.records());
        let structured = self.swizzle().0 & resource.stride().ne(0);
        if self.address.is_some() {
            builder.bit(true)
        } else if self.target.has(Feature::BufferOobSelect) {
            let select = resource.bounds_check();
            let checks = [
                in_records & in_stride,
                in_records,
                resource.records().ne(0),
                structured.select_bit(in_records & in_stride, raw),
            ];
            select.lookup(checks.map(Bit::int)).ne(0)
        } else if self.target.has(Feature::BufferRecordsInBytes) {
            let linear = fits(index.widening_mul(resource.stride()) + offset + self.scalar_offset, resource.records());
            structured.select_bit(in_records & in_stride, linear)
        } else {
            let indexed = builder.bit(self.index.is_some()) | resource.adds_lane_id();
            (resource.stride().ne(0) & indexed).select_bit(in_records & in_stride, raw)
        }
    }
}

impl<'b> Addressing<'b> for Access<'b> {
    fn parts(&self, bytes: u8) -> Parts<'b> {
        let is_pushed_out =
            (self.target.has(Feature::BufferScalarOffsetBug) && self.scalar_offset.constant() != Some(0)).then(|| {
                let without = Access { scalar_offset: self.vector_offset.builder().word(0), ..*self };
                let piece = self.element.unwrap_or(bytes.min(4));
                let matters = |start: u8| {
                    let [counted, ignored] =
                        [self, &without].map(|it| it.in_bounds(self.index(), self.offset() + u64::from(start), piece));
                    counted ^ ignored
                };
                let any = (piece..bytes).step_by(piece.into()).fold(matters(0), |any, start| any | matters(start));
                self.active & !self.is_scratch() & any
            });
        let (vector, scalar) = (Some(self.vector_offset), Some(self.scalar_offset));
        Parts { vector, scalar, immediate: self.immediate as i64, is_pushed_out, resource: Some(self.resource) }
    }

    fn routes(&self, offset: u64, bytes: u8) -> Vec<Route<'b>> {
        let (resource, builder) = (self.resource, self.vector_offset.builder());
        let (index, offset) = (self.index(), self.offset() + offset);

        let (swizzled, element_log) = self.swizzle();
        let group_log = resource.index_stride_log();
        let low_bits = |value: Int<'b>, count| value & ((builder.word(1) << count) - 1);
        let group = ((index >> group_log) * resource.stride() + (offset - low_bits(offset, element_log))) << group_log;
        let interleaved = group + (low_bits(index, group_log) << element_log) + low_bits(offset, element_log);
        let within = swizzled.select(interleaved, index * resource.stride() + offset);
        let start = resource.base() + self.scalar_offset + self.address.unwrap_or(builder.word(0));

        let is_scratch = self.is_scratch();
        let in_scratch = (self.in_scratch >> u64::from(self.lanes.ilog2())) + offset;
        let (first, size) = self.element.map_or((offset, bytes), |size| (self.offset(), size));
        let lanes = self.active & !is_scratch & self.in_bounds(index, first, size);
        vec![
            Route { space: Space::Global, address: start + within, lanes },
            Route { space: Space::Scratch, address: in_scratch, lanes: self.active & is_scratch },
        ]
    }
}
