//! Reading instructions and constant expressions.

use std::ops::Range;

use super::tokens::Token;
use super::{Parser, Result};
use crate::{Attributes, Facts, Flags, Instruction, Opcode, Operand, Parameter, Prim, Type, Value};

const ARITHMETIC: &str = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg";
const CASTS: &str =
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast";
const OTHERS: &str = "getelementptr icmp fcmp select freeze phi extractelement insertelement shufflevector extractvalue \
                      insertvalue alloca load store atomicrmw cmpxchg fence call tail musttail notail br switch ret unreachable";
const NOT_MODELLED: &str =
    "invoke callbr indirectbr resume landingpad va_arg catchswitch catchret cleanupret catchpad cleanuppad";
const INT_PREDICATES: &str = "eq ne ugt uge ult ule sgt sge slt sle";
/// In the order of their codes.
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";

fn find(words: &'static str, word: &str) -> Option<&'static str> {
    words.split(' ').find(|known| *known == word)
}

pub fn is_opcode(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && [ARITHMETIC, CASTS, OTHERS].iter().any(|words| find(words, word).is_some())
}

/// The opcode, the type of the result and the operands.
type Parts = (Opcode, Type, Vec<Operand>);

impl<'t> Parser<'t> {
    pub(super) fn instruction(&mut self) -> Result<Instruction> {
        let is_tail = self.at.eat("tail") || self.at.eat("musttail");
        self.at.eat("notail");
        let (start, first, mut facts) = (self.at, self.at.next(), Facts::default());
        let is_weak = self.at.eat("weak");
        if first.text != "fence" {
            self.flags(&mut facts);
        }
        let (mut attributes, mut arguments) = (Attributes::new(), Vec::new());
        let (opcode, ty, operands) = match first.text {
            "fneg" => self.operand().map(|a| (Opcode::Arithmetic("fneg"), a.ty.clone(), vec![a]))?,
            word if let Some(name) = find(ARITHMETIC, word) => {
                self.pair().map(|operands| (Opcode::Arithmetic(name), operands[0].ty.clone(), operands))?
            }
            word if let Some(name) = find(CASTS, word) => self.cast(name)?,
            "icmp" | "fcmp" => self.comparison(first.text)?,
            "getelementptr" => self.address()?,
            "phi" => self.phi()?,
            "extractvalue" | "insertvalue" => self.member_access(first.text == "insertvalue")?,
            "select" | "freeze" | "extractelement" | "insertelement" | "shufflevector" => self.rearrangement(first)?,
            "alloca" | "load" | "store" | "atomicrmw" | "cmpxchg" => self.access(first)?,
            "fence" => (Opcode::Fence, Type::Void, Vec::new()),
            "call" => self.call(&mut facts, &mut attributes, &mut arguments)?,
            "br" | "switch" => self.branch(first.text)?,
            "ret" if self.at.eat("void") => (Opcode::Return, Type::Void, Vec::new()),
            "ret" => (Opcode::Return, Type::Void, vec![self.operand()?]),
            "unreachable" => (Opcode::Unreachable, Type::Void, Vec::new()),
            word if find(NOT_MODELLED, word).is_some() => return Err(self.unsupported(first, &format!("`{word}`"))),
            _ => return Err(start.expected("an instruction")),
        };
        let end = self.at;
        self.trailers(&mut facts)?;
        let is_of_result = |name: &str| first.text == "call" || !["align", "addrspace"].contains(&name);
        attributes.extend(self.attributes_since(end)?.into_iter().filter(|(name, _)| is_of_result(name)));
        let keywords = [("inbounds", facts.flags.has(Flags::INBOUNDS)), ("tail", is_tail), ("cmpxchg weak", is_weak)];
        attributes.extend(keywords.into_iter().filter(|&(_, has)| has).map(|(name, _)| (name.into(), String::new())));
        Ok(Instruction { opcode, ty, result: None, operands, facts, attributes, arguments, offset: first.offset })
    }

    pub(super) fn expression(&mut self, first: Token) -> Result<Instruction> {
        let mut facts = Facts::default();
        self.flags(&mut facts);
        self.at.expect("(")?;
        let (opcode, ty, operands) = match first.text {
            "getelementptr" => self.address()?,
            word if let Some(name) = find(CASTS, word) => self.cast(name)?,
            word => return Err(self.unsupported(first, &format!("a constant `{word}`"))),
        };
        self.at.expect(")")?;
        let (attributes, arguments) = (Attributes::new(), Vec::new());
        Ok(Instruction { opcode, ty, result: None, operands, facts, attributes, arguments, offset: first.offset })
    }

    /// Steps over a comma that another operand follows.
    fn more_operands(&mut self) -> bool {
        let next = self.at.ahead(1);
        !next.starts_with('!') && !["align", "addrspace"].contains(&next) && self.at.eat(",")
    }

    fn operands(&mut self) -> Result<Vec<Operand>> {
        let mut operands = vec![self.operand()?];
        while self.more_operands() {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    /// Two operands after one type.
    fn pair(&mut self) -> Result<Vec<Operand>> {
        let first = self.operand()?;
        self.at.expect(",")?;
        let second = self.value(first.ty.clone())?;
        Ok(vec![first, second])
    }

    fn cast(&mut self, name: &'static str) -> Result<Parts> {
        let operand = self.operand()?;
        self.at.expect("to")?;
        Ok((Opcode::Cast(name), self.value_type()?, vec![operand]))
    }

    fn comparison(&mut self, name: &str) -> Result<Parts> {
        let (start, predicate) = (self.at, self.at.next().text);
        let opcode = match name {
            "icmp" => find(INT_PREDICATES, predicate).map(Opcode::IntCompare),
            _ => {
                FLOAT_PREDICATES.split(' ').position(|it| it == predicate).map(|code| Opcode::FloatCompare(code as u8))
            }
        };
        let (opcode, operands) = (opcode.ok_or_else(|| start.expected("a predicate"))?, self.pair()?);
        Ok((opcode, operands[0].ty.with_prim(Prim::BOOL), operands))
    }

    fn address(&mut self) -> Result<Parts> {
        let pointee = self.ty()?;
        self.at.expect(",")?;
        let (start, operands) = (self.at, self.operands()?);
        let Some(pointer @ Prim::Pointer(_)) = operands[0].ty.prim() else { return Err(start.expected("a pointer")) };
        let vector = operands.iter().find(|operand| matches!(operand.ty, Type::Vector(..)));
        Ok((Opcode::Address(pointee), vector.unwrap_or(&operands[0]).ty.with_prim(pointer), operands))
    }

    fn phi(&mut self) -> Result<Parts> {
        let (ty, mut blocks, mut operands) = (self.value_type()?, Vec::new(), Vec::new());
        while operands.is_empty() || self.more_operands() {
            self.at.expect("[")?;
            operands.push(self.value(ty.clone())?);
            self.at.expect(",")?;
            blocks.push(self.block_name()?);
            self.at.expect("]")?;
        }
        Ok((Opcode::Phi(blocks), ty, operands))
    }

    fn member_access(&mut self, inserts: bool) -> Result<Parts> {
        let mut operands = vec![self.operand()?];
        if inserts {
            self.at.expect(",")?;
            operands.push(self.operand()?);
        }
        let (mut member, mut first) = (operands[0].ty.clone(), 0);
        while self.more_operands() {
            let (token, index): (_, u64) = (self.at.peek(), self.at.number()?);
            let inner = member.member(index).ok_or_else(|| token.error("the aggregate has no such member"))?.1.clone();
            first += member.members().take(index as usize).map(|(_, ty)| ty.elements().len()).sum::<usize>();
            member = inner;
        }
        let range: Range<usize> = first..first + member.elements().len();
        Ok(match inserts {
            true => (Opcode::InsertValue(range), operands[0].ty.clone(), operands),
            false => (Opcode::ExtractValue(range), member, operands),
        })
    }

    fn rearrangement(&mut self, first: Token) -> Result<Parts> {
        let operands = self.operands()?;
        let types: Vec<&Type> = operands.iter().map(|operand| &operand.ty).collect();
        let (opcode, ty) = match (first.text, &types[..]) {
            ("freeze", &[ty]) => (Opcode::Freeze, ty.clone()),
            ("select", &[condition, a, b])
                if a == b && [Type::Scalar(Prim::BOOL), a.with_prim(Prim::BOOL)].contains(condition) =>
            {
                (Opcode::Select, a.clone())
            }
            ("extractelement", [Type::Vector(_, prim), Type::Scalar(_)]) => {
                (Opcode::ExtractElement, Type::Scalar(*prim))
            }
            ("insertelement", &[vector @ Type::Vector(_, prim), Type::Scalar(new), Type::Scalar(_)]) if prim == new => {
                (Opcode::InsertElement, vector.clone())
            }
            ("shufflevector", &[a @ Type::Vector(_, prim), b, mask]) if a == b => {
                (Opcode::Shuffle, mask.with_prim(*prim))
            }
            _ => return Err(first.error(format!("these are not operands that `{}` takes", first.text))),
        };
        Ok((opcode, ty, operands))
    }

    fn access(&mut self, first: Token) -> Result<Parts> {
        if first.text == "alloca" {
            let mut ty = self.ty()?;
            if self.more_operands() {
                let count = self.operand()?.constant().ok_or_else(|| self.unsupported(first, "a dynamic `alloca`"))?;
                ty = Type::array(count as u64, ty);
            }
            let mut rest = self.at.rest.iter().take_while(|token| !token.starts_line);
            let space = if rest.any(|token| token.text == "addrspace") { 5 } else { 0 };
            return Ok((Opcode::Alloca(ty), Type::Scalar(Prim::Pointer(space)), Vec::new()));
        }
        let operation = (first.text == "atomicrmw").then(|| self.at.next().text.to_owned());
        let loaded = if first.text == "load" { Some((self.value_type()?, self.at.expect(",")?).0) } else { None };
        let mut operands = self.operands()?;
        if first.text == "store" {
            operands.reverse();
        }
        let is_pointer = matches!(operands[0].ty, Type::Scalar(Prim::Pointer(_)));
        let (opcode, ty) = match (&operands[1..], loaded, operation) {
            ([], Some(ty), _) if is_pointer => (Opcode::Load, ty),
            ([value], _, Some(operation)) if is_pointer => (Opcode::Atomic(operation), value.ty.clone()),
            ([_], ..) if is_pointer && first.text == "store" => (Opcode::Store, Type::Void),
            ([old, new], ..) if is_pointer && first.text == "cmpxchg" && old.ty == new.ty => {
                (Opcode::CompareExchange, Type::structure(vec![old.ty.clone(), Type::Scalar(Prim::BOOL)], false))
            }
            _ => return Err(first.error(format!("these are not operands that `{}` takes", first.text))),
        };
        Ok((opcode, ty, operands))
    }

    fn call(
        &mut self,
        facts: &mut Facts,
        attributes: &mut Attributes,
        arguments: &mut Vec<Parameter>,
    ) -> Result<Parts> {
        let start = self.at;
        self.facts(facts)?;
        *attributes = self.attributes_since(start)?;
        let ty = self.value_type()?;
        if self.at.peek().text == "(" {
            self.at.skip()?;
        }
        let callee = self.at.next();
        let opcode = match callee.text {
            "asm" => {
                while self.at.peek().is_keyword() {
                    facts.flags = facts.flags | Flags::from_keyword(self.at.next().text).unwrap_or_default();
                }
                let text = String::from_utf8_lossy(&self.at.starting_with('"', "a string")?.bytes()).into_owned();
                self.at.expect(",")?;
                Opcode::Assembly { text, constraints: self.at.starting_with('"', "a string")?.name().to_owned() }
            }
            name if name.starts_with('@') => Opcode::Call(callee.name().to_owned()),
            _ => return Err(self.unsupported(callee, "an indirect call")),
        };
        self.at.expect("(")?;
        Ok((opcode, ty, self.list(")", |parser| parser.argument(facts, arguments))?))
    }

    /// The call's `align` becomes the largest of its arguments'.
    fn argument(&mut self, call: &mut Facts, arguments: &mut Vec<Parameter>) -> Result<Operand> {
        let mut note = |ty: &Type, (facts, attributes)| {
            arguments.push(Parameter { name: String::new(), ty: ty.clone(), facts, attributes })
        };
        if self.at.eat("metadata") {
            if self.at.peek().text.starts_with('!') {
                self.skip_metadata()?
            } else {
                _ = self.operand()?
            }
            note(&Type::Void, Default::default());
            return Ok(Operand { ty: Type::Void, value: Value::Poison });
        }
        let (ty, (facts, attributes)) = (self.value_type()?, self.facts_and_attributes()?);
        call.align = call.align.max(facts.align);
        note(&ty, (facts, attributes));
        self.value(ty)
    }

    fn branch(&mut self, name: &str) -> Result<Parts> {
        if self.at.peek().text == "label" {
            return Ok((Opcode::Branch(vec![self.target()?]), Type::Void, Vec::new()));
        }
        let (start, mut operands) = (self.at, vec![self.operand()?]);
        if !matches!(operands[0].ty, Type::Scalar(Prim::Int(bits)) if bits == 1 || name == "switch") {
            return Err(start.expected(if name == "br" { "`i1` or `label`" } else { "an integer type" }));
        }
        self.at.expect(",")?;
        let mut blocks = vec![self.target()?];
        if name == "br" {
            self.at.expect(",")?;
            operands.push(Operand { ty: Type::Scalar(Prim::BOOL), value: Value::Bits(1) });
            blocks.insert(0, self.target()?);
        } else {
            self.at.expect("[")?;
            while !self.at.eat("]") {
                operands.push(self.operand()?);
                self.at.expect(",")?;
                blocks.push(self.target()?);
            }
        }
        Ok((Opcode::Branch(blocks), Type::Void, operands))
    }

    fn target(&mut self) -> Result<usize> {
        self.at.expect("label")?;
        self.block_name()
    }

    fn block_name(&mut self) -> Result<usize> {
        let token = self.at.starting_with('%', "the name of a block")?;
        Ok(self.names.label(token.name().into(), token))
    }
}
