//! Where an access goes.

use waveproof_uop::{AtomicOp, Bit, Int, Op, Space};

use super::resource::Resource;
use crate::context::Inst;

/// One of the memories that an access may reach, and the lanes in which it does.
#[derive(Clone, Copy)]
pub struct Route<'b> {
    pub space: Space,
    pub address: Int<'b>,
    pub lanes: Bit<'b>,
}

impl<'b> Route<'b> {
    fn add(self, op: Op, values: &[Int<'b>]) -> Int<'b> {
        let builder = self.address.builder();
        let location = [self.address.id(), self.address.word(1).id(), self.lanes.id()];
        let args: Vec<_> = location.into_iter().chain(values.iter().map(|value| value.packed())).collect();
        Int::unpack(builder, builder.add(op, &args))
    }
}

/// What an address is the sum of, as far as a rule asks.
#[derive(Clone, Copy, Default)]
pub struct Parts<'b> {
    pub vector: Option<Int<'b>>,
    pub scalar: Option<Int<'b>>,
    pub immediate: i64,
    /// The lanes in which only the scalar part takes an access beyond its buffer.
    pub is_pushed_out: Option<Bit<'b>>,
    /// That of a vector access to a buffer.
    pub resource: Option<Resource<'b>>,
}

pub trait Addressing<'b> {
    /// The routes of the `bytes` at `offset`. A lane takes at most one; with none it reads zero and writes nothing.
    fn routes(&self, offset: u64, bytes: u8) -> Vec<Route<'b>>;

    /// The parts of the address of the first `bytes`.
    fn parts(&self, _bytes: u8) -> Parts<'b> {
        Parts::default()
    }

    fn load(&self, i: &Inst<'b>, offset: u64, bytes: u8) -> Int<'b> {
        let routes = self.routes(offset, bytes).into_iter();
        routes.fold(i.word(0), |others, route| others | route.add(Op::Load { space: route.space, bytes }, &[]))
    }

    fn store(&self, offset: u64, bytes: u8, value: Int<'b>) {
        for route in self.routes(offset, bytes) {
            route.add(Op::Store { space: route.space, bytes }, &[value]);
        }
    }

    fn atomic(&self, i: &Inst<'b>, offset: u64, op: AtomicOp, value: Int<'b>, second: Int<'b>) -> Int<'b> {
        self.routes(offset, 4 * value.len() as u8).into_iter().fold(i.word(0), |others, route| {
            others | route.add(Op::Atomic { space: route.space, op, double: value.len() == 2 }, &[value, second])
        })
    }
}

impl<'b, F: Fn(u64, u8) -> Vec<Route<'b>>> Addressing<'b> for F {
    fn routes(&self, offset: u64, bytes: u8) -> Vec<Route<'b>> {
        self(offset, bytes)
    }
}

impl<'b, F: Fn(u64, u8) -> Vec<Route<'b>>> Addressing<'b> for (Parts<'b>, F) {
    fn routes(&self, offset: u64, bytes: u8) -> Vec<Route<'b>> {
        self.1(offset, bytes)
    }

    fn parts(&self, _: u8) -> Parts<'b> {
        self.0
    }
}
