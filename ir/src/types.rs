//! Types, and their sizes in AMDGPU's data layout.

use std::sync::Arc;

use waveproof_sim::uop::Format;

/// The type of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    /// With its address space.
    Pointer(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Also labels, tokens and metadata, which have no elements either.
    Void,
    Scalar(Prim),
    Vector(u32, Prim),
    Aggregate(Arc<Aggregate>),
}

/// A structure, or an array as its one field repeated.
#[derive(Debug, PartialEq, Eq)]
pub struct Aggregate {
    /// Each with its offset.
    fields: Vec<(u64, Type)>,
    repeat: Option<u64>,
    size: u64,
    align: u64,
    elements: u64,
    /// The size of its tree, which bounds the work of walking it.
    nodes: u64,
    depth: usize,
}

pub mod address_space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    pub const CONSTANT_32: u32 = 6;
}

impl Prim {
    pub const BOOL: Prim = Prim::Int(1);
    pub const WORD: Prim = Prim::Int(32);

    pub fn bits(self) -> u32 {
        match self {
            Prim::Int(bits) => bits,
            Prim::Half | Prim::BFloat => 16,
            Prim::Float => 32,
            Prim::Double => 64,
            Prim::Pointer(space) => *[64, 64, 32, 32, 64, 32, 32, 160, 128, 192].get(space as usize).unwrap_or(&64),
        }
    }

    pub fn words(self) -> usize {
        self.bits().div_ceil(32) as usize
    }

    /// The format that its arithmetic is done in.
    pub fn format(self) -> Option<Format> {
        match self {
            Prim::Half => Some(Format::F16),
            Prim::BFloat | Prim::Float => Some(Format::F32),
            Prim::Double => Some(Format::F64),
            Prim::Int(_) | Prim::Pointer(_) => None,
        }
    }

    pub fn is_float(self) -> bool {
        self.format().is_some()
    }
}

impl Type {
    pub fn array(count: u64, element: Type) -> Type {
        let (size, elements) = (element.size().saturating_mul(count), element.element_count().saturating_mul(count));
        let (align, nodes, depth) = (element.align(), element.nodes() + 1, element.depth() + 1);
        Type::Aggregate(
            Aggregate { fields: vec![(0, element)], repeat: Some(count), size, align, elements, nodes, depth }.into(),
        )
    }

    pub fn structure(types: Vec<Type>, packed: bool) -> Type {
        let mut all =
            Aggregate { fields: Vec::new(), repeat: None, size: 0, align: 1, elements: 0, nodes: 1, depth: 1 };
        for ty in types {
            let align = if packed { 1 } else { ty.align() };
            let offset = round_up(all.size, align);
            (all.size, all.align) = (offset.saturating_add(ty.size()), all.align.max(align));
            all.elements = all.elements.saturating_add(ty.element_count());
            (all.nodes, all.depth) = (all.nodes + ty.nodes(), all.depth.max(ty.depth() + 1));
            all.fields.push((offset, ty));
        }
        Type::Aggregate(Aggregate { size: round_up(all.size, all.align), ..all }.into())
    }

    /// The element type of a scalar or a vector.
    pub fn prim(&self) -> Option<Prim> {
        match *self {
            Type::Scalar(prim) | Type::Vector(_, prim) => Some(prim),
            _ => None,
        }
    }

    /// A scalar or vector of the same length.
    pub fn with_prim(&self, prim: Prim) -> Type {
        if let Type::Vector(count, _) = *self { Type::Vector(count, prim) } else { Type::Scalar(prim) }
    }

    /// How many scalars it has. Empty members count as one, so that this bounds the work of visiting them.
    pub fn element_count(&self) -> u64 {
        match self {
            Type::Void | Type::Scalar(_) => 1,
            Type::Vector(count, _) => (*count).into(),
            Type::Aggregate(aggregate) => aggregate.elements.max(1),
        }
    }

    pub(crate) fn nodes(&self) -> u64 {
        if let Type::Aggregate(aggregate) = self { aggregate.nodes } else { 1 }
    }

    pub(crate) fn depth(&self) -> usize {
        if let Type::Aggregate(aggregate) = self { aggregate.depth } else { 0 }
    }

    /// The bytes that a store writes.
    pub fn stored_size(&self) -> u64 {
        match self {
            Type::Void => 0,
            Type::Aggregate(aggregate) => aggregate.size,
            Type::Scalar(prim) | Type::Vector(_, prim) => (self.element_count() * u64::from(prim.bits())).div_ceil(8),
        }
    }

    /// The distance between the elements of an array of it.
    pub fn size(&self) -> u64 {
        round_up(self.stored_size(), self.align())
    }

    pub fn align(&self) -> u64 {
        match self {
            Type::Aggregate(aggregate) => aggregate.align,
            Type::Scalar(Prim::Int(_)) => self.stored_size().next_power_of_two().min(8),
            _ => self.stored_size().next_power_of_two(),
        }
    }

    /// What an array or a vector is made of.
    pub fn repeated(&self) -> Option<Type> {
        match self {
            Type::Vector(_, prim) => Some(Type::Scalar(*prim)),
            Type::Aggregate(aggregate) => aggregate.repeat.map(|_| aggregate.fields[0].1.clone()),
            _ => None,
        }
    }

    /// A member of an aggregate, with its offset.
    pub fn member(&self, index: u64) -> Option<(u64, &Type)> {
        let Type::Aggregate(aggregate) = self else { return None };
        let (offset, ty) = aggregate.fields.get(if aggregate.repeat.is_some() { 0 } else { index as usize })?;
        match aggregate.repeat {
            Some(count) => (index < count).then(|| (ty.size().wrapping_mul(index), ty)),
            None => Some((*offset, ty)),
        }
    }

    pub fn members(&self) -> impl Iterator<Item = (u64, &Type)> {
        (0..).map_while(|index| self.member(index))
    }

    /// The scalars and vectors in it, in order, each with its offset.
    pub fn leaves(&self) -> Vec<(u64, &Type)> {
        match self {
            Type::Void => Vec::new(),
            Type::Scalar(_) | Type::Vector(..) => vec![(0, self)],
            Type::Aggregate(_) => self
                .members()
                .flat_map(|(start, ty)| ty.leaves().into_iter().map(move |(offset, leaf)| (start + offset, leaf)))
                .collect(),
        }
    }

    /// The type of each scalar, in order.
    pub fn elements(&self) -> Vec<Prim> {
        let of_leaf = |(_, leaf): (u64, &Type)| leaf.prim().into_iter().cycle().take(leaf.element_count() as usize);
        self.leaves().into_iter().flat_map(of_leaf).collect()
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
