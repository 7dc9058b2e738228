//! Type-based and scoped alias metadata, as the LangRef defines them.

use std::iter::successors;
use std::sync::Arc;

/// A metadata tuple.
#[derive(Debug)]
pub struct Node {
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub enum Field {
    Node(Arc<Node>),
    Text(String),
    Number(u64),
    /// Among others, a node's mention of itself, which makes it unlike any other.
    Other,
}

/// The alias metadata of an access.
#[derive(Clone, Debug, Default)]
pub struct AliasTags {
    /// `!tbaa`
    pub(crate) access_type: Option<Arc<Node>>,
    /// `!tbaa.struct`
    pub(crate) field_types: Option<Arc<Node>>,
    /// `!alias.scope`
    pub(crate) scopes: Option<Arc<Node>>,
    /// `!noalias`
    pub(crate) excluded_scopes: Option<Arc<Node>>,
}

/// LLVM makes one node of those with the same fields.
impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        let same = |pair: (&Field, &Field)| match pair {
            (Field::Node(a), Field::Node(b)) => Arc::ptr_eq(a, b),
            (Field::Text(a), Field::Text(b)) => a == b,
            (Field::Number(a), Field::Number(b)) => a == b,
            _ => false,
        };
        std::ptr::eq(self, other)
            || self.fields.len() == other.fields.len() && self.fields.iter().zip(&other.fields).all(same)
    }
}

impl Node {
    fn node(&self, index: usize) -> Option<&Node> {
        if let Field::Node(node) = self.fields.get(index)? { Some(node) } else { None }
    }

    fn number(&self, index: usize) -> Option<u64> {
        if let Field::Number(number) = self.fields.get(index)? { Some(*number) } else { None }
    }

    fn name(&self) -> Option<&str> {
        self.fields.iter().find_map(|it| if let Field::Text(name) = it { Some(name.as_str()) } else { None })
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> + Clone {
        (0..self.fields.len()).filter_map(|index| self.node(index))
    }

    /// Of a type: the member that holds an offset, and the offset within it. A scalar's one member is its parent.
    fn member_at(&self, offset: u64) -> Option<(&Node, u64)> {
        let members = (1..self.fields.len()).step_by(2).map(|index| (index, self.number(index + 1).unwrap_or(0)));
        let (index, start) = members.take_while(|&(_, start)| start <= offset).last()?;
        Some((self.node(index)?, offset - start))
    }
}

/// A scalar of type `access`, so many bytes into an object of type `base`.
#[derive(Clone, Copy)]
struct AccessPath<'n> {
    base: &'n Node,
    access: &'n Node,
    offset: u64,
}

impl<'n> AccessPath<'n> {
    fn of(tag: &'n Node) -> AccessPath<'n> {
        match (tag.node(0), tag.node(1)) {
            (Some(base), Some(access)) => AccessPath { base, access, offset: tag.number(2).unwrap_or(0) },
            // The oldest tags are just the scalar type.
            _ => AccessPath { base: tag, access: tag, offset: 0 },
        }
    }

    fn ancestors(self) -> impl Iterator<Item = &'n Node> {
        successors(Some(self.access), |scalar| scalar.node(1))
    }

    /// If `inner`'s object may be a part of this one's: whether the two accesses may then meet.
    fn meets_part(self, inner: AccessPath, common: &Node) -> Option<bool> {
        if self.base == self.access && self.access == common {
            return Some(true);
        }
        let mut parts = successors(Some((self.base, self.offset)), |&(part, offset)| part.member_at(offset));
        let (part, offset) = parts.find(|&(part, _)| part == inner.base)?;
        Some(offset == inner.offset || part == self.access || inner.base == inner.access)
    }
}

impl AliasTags {
    pub(crate) fn is_empty(&self) -> bool {
        self.access_type.is_none() && self.scopes.is_none() && self.excluded_scopes.is_none()
    }

    /// The newer form of type nodes, with sizes, which clang writes only when asked.
    pub(super) fn has_sized_types(&self) -> bool {
        self.access_type.as_deref().is_some_and(|tag| AccessPath::of(tag).access.node(0).is_some())
    }

    pub(super) fn is_immutable(&self) -> bool {
        !self.has_sized_types() && self.access_type.as_deref().is_some_and(|tag| tag.number(3) == Some(1))
    }

    /// Whether its `!tbaa` says all that another module's does, whose types have the same names.
    pub(crate) fn implies_type_of(&self, other: &AliasTags) -> bool {
        let Some(new) = other.access_type.as_deref().map(AccessPath::of) else { return true };
        let Some(old) = self.access_type.as_deref().map(AccessPath::of) else { return false };
        let names = |path: AccessPath<'_>| path.ancestors().map(|it| it.name().map(str::to_owned)).collect::<Vec<_>>();
        let is_same = (old.base.name(), old.offset, names(old)) == (new.base.name(), new.offset, names(new));
        let is_more_general = new.base == new.access && names(old).ends_with(&names(new));
        (is_same || is_more_general) && (self.is_immutable() || !other.is_immutable())
    }

    /// Whether one of the fields of its `!tbaa.struct` says all that another module's `!tbaa` does.
    pub fn has_field_like(&self, other: &AliasTags) -> bool {
        self.field_types.iter().flat_map(|it| &it.fields).any(|field| {
            let Field::Node(tag) = field else { return false };
            AliasTags { access_type: Some(tag.clone()), ..AliasTags::default() }.implies_type_of(other)
        })
    }

    pub fn forget_type(&mut self) {
        self.access_type = None;
    }

    pub(super) fn has_other_type(&self, other: &AliasTags) -> bool {
        let (Some(a), Some(b)) = (self.access_type.as_deref(), other.access_type.as_deref()) else { return false };
        let [a, b] = [a, b].map(AccessPath::of);
        // Types with different roots say nothing of each other.
        let Some(common) = a.ancestors().find(|&ty| b.ancestors().any(|other| other == ty)) else { return false };
        !a.meets_part(b, common).or_else(|| b.meets_part(a, common)).unwrap_or(false)
    }

    /// Whether, in some domain, this access rules out all the scopes that the other is in.
    pub(super) fn excludes_scopes_of(&self, other: &AliasTags) -> bool {
        let (Some(excluded), Some(scopes)) = (&self.excluded_scopes, &other.scopes) else { return false };
        scopes.nodes().filter_map(|scope| scope.node(1)).any(|domain| {
            let mut in_domain = scopes.nodes().filter(|scope| scope.node(1) == Some(domain));
            in_domain.all(|scope| excluded.nodes().any(|other| other == scope))
        })
    }
}
