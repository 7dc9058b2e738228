//! Reading types.

use super::{MAX_NESTING, Parser, Result, too_deep};
use crate::{Prim, Type};

/// The most scalars in a value, and the most members in the tree of any type.
const MAX_ELEMENTS: u64 = 1 << 12;
const MAX_NODES: u64 = 1 << 16;
const MAX_INT_BITS: u32 = 1 << 12;

fn named_prim(word: &str) -> Option<Prim> {
    Some(match word {
        "half" => Prim::Half,
        "bfloat" => Prim::BFloat,
        "float" => Prim::Float,
        "double" => Prim::Double,
        "ptr" => Prim::Pointer(0),
        _ => Prim::Int(word.strip_prefix('i')?.parse().ok()?),
    })
}

pub fn is_type_keyword(word: &str) -> bool {
    named_prim(word).is_some()
        || ["void", "label", "token", "metadata", "fp128", "x86_fp80", "ppc_fp128", "target"].contains(&word)
}

impl Parser<'_> {
    /// The type of something that registers hold.
    pub(super) fn value_type(&mut self) -> Result<Type> {
        let (first, ty) = (self.at.peek(), self.ty()?);
        if ty.element_count() > MAX_ELEMENTS {
            return Err(self.unsupported(first, &format!("a value of over {MAX_ELEMENTS} elements")));
        }
        Ok(ty)
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let (start, first) = (self.at, self.at.next());
        let ty = match first.text {
            "void" | "label" | "token" | "metadata" | "opaque" => Type::Void,
            "ptr" if self.at.peek().text == "addrspace" => Type::Scalar(Prim::Pointer(self.address_space()?)),
            "{" => self.structure(false)?,
            "<" if self.at.eat("{") => self.structure(true)?,
            "<" if self.at.peek().text == "vscale" => return Err(self.unsupported(first, "a scalable vector")),
            "<" => match self.repetition(">")? {
                (count @ 1..=MAX_NODES, Type::Scalar(prim)) => Type::Vector(count as u32, prim),
                _ => return Err(first.error(format!("a vector has from 1 to {MAX_NODES} scalars"))),
            },
            "[" => self.repetition("]").map(|(count, element)| Type::array(count, element))?,
            name if let Some(known) = self.named_types.get(name) => known.clone(),
            name if name.starts_with('%') => {
                let ty = self.follow(first, |parser| parser.at.expect("type").and_then(|()| parser.ty()))?;
                self.named_types.entry(name).or_insert(ty).clone()
            }
            word => match named_prim(word) {
                Some(Prim::Int(bits)) if !(1..=MAX_INT_BITS).contains(&bits) => {
                    return Err(first.error(format!("an integer has from 1 to {MAX_INT_BITS} bits")));
                }
                Some(prim) => Type::Scalar(prim),
                None if is_type_keyword(word) => return Err(self.unsupported(first, &format!("the type `{word}`"))),
                None => return Err(start.expected("a type")),
            },
        };
        if self.at.peek().text == "*" || self.at.peek().text == "addrspace" && self.at.ahead(4) == "*" {
            return Err(first.error("typed pointers are not read: write `ptr`, or pass the file through `opt -S`"));
        }
        // A named type that was read before adds its depth without being read again.
        if ty.depth() > MAX_NESTING {
            return Err(too_deep(first));
        }
        if ty.nodes() > MAX_NODES {
            return Err(first.error(format!("this type has over {MAX_NODES} members")));
        }
        Ok(ty)
    }

    pub(super) fn address_space(&mut self) -> Result<u32> {
        self.at.expect("addrspace")?;
        self.at.expect("(")?;
        let space = self.at.number()?;
        self.at.expect(")").map(|()| space)
    }

    fn structure(&mut self, packed: bool) -> Result<Type> {
        let fields = self.list("}", |parser| parser.nested(Parser::ty))?;
        if packed {
            self.at.expect(">")?;
        }
        Ok(Type::structure(fields, packed))
    }

    fn repetition(&mut self, close: &str) -> Result<(u64, Type)> {
        let count = self.at.number()?;
        self.at.expect("x")?;
        let element = self.nested(Parser::ty)?;
        self.at.expect(close).map(|()| (count, element))
    }
}
