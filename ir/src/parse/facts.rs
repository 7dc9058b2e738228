//! Reading attributes and metadata.

use std::collections::BTreeMap;

use super::constant::{integer, is_constant_keyword};
use super::types::is_type_keyword;
use super::{Parser, Result};
use crate::{Facts, Flags};

/// The names in `nofpclass`, with their bits as `llvm.is.fpclass` numbers them.
const CLASSES: [(&str, u32); 16] = [
    ("snan", 1),
    ("qnan", 2),
    ("nan", 3),
    ("ninf", 4),
    ("nnorm", 8),
    ("nsub", 0x10),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("psub", 0x80),
    ("pnorm", 0x100),
    ("pinf", 0x200),
    ("inf", 0x204),
    ("norm", 0x108),
    ("sub", 0x90),
    ("zero", 0x60),
    ("all", 0x3ff),
];

impl Parser<'_> {
    /// Reads keywords and attributes, up to a type or a value.
    pub(super) fn facts(&mut self, facts: &mut Facts) -> Result<()> {
        loop {
            let token = self.at.peek();
            let is_attribute = token.is_keyword() && !is_type_keyword(token.text) && !is_constant_keyword(token.text);
            if !is_attribute && !token.text.starts_with('"') {
                return Ok(());
            }
            match self.at.next().text {
                "align" => facts.align = Some(self.alignment()?),
                "cc" => self.at.skip()?,
                "byval" | "byref" if self.at.eat("(") => {
                    facts.pointee = Some(self.ty()?);
                    self.at.expect(")")?;
                }
                word @ ("dereferenceable" | "dereferenceable_or_null") if self.at.eat("(") => {
                    facts.dereferenceable = Some((self.at.number()?, word != "dereferenceable"));
                    self.at.expect(")")?;
                }
                "range" if self.at.eat("(") => {
                    self.ty()?;
                    facts.ranges = pairs(&self.list(")", Parser::integer)?);
                }
                "nofpclass" if self.at.eat("(") => {
                    while !self.at.eat(")") {
                        let named = CLASSES.iter().find(|(name, _)| self.at.eat(name));
                        facts.excluded_classes |= named.map_or_else(|| self.at.number(), |&(_, bits)| Ok(bits))?;
                    }
                }
                word if let Some(flag) = Flags::from_keyword(word) => facts.flags = facts.flags | flag,
                _ if self.at.peek().text == "(" || self.at.eat("=") => self.at.skip()?,
                _ => {}
            }
        }
    }

    /// Reads the flags after an opcode, which a predicate may follow.
    pub(super) fn flags(&mut self, facts: &mut Facts) {
        while let Some(flag) = Flags::from_keyword(self.at.peek().text) {
            facts.flags = facts.flags | flag;
            self.at.next();
        }
    }

    /// Reads what follows an instruction's operands: orderings, attributes, `align` and metadata.
    pub(super) fn trailers(&mut self, facts: &mut Facts) -> Result<()> {
        loop {
            let token = self.at.peek();
            if self.at.eat(",") {
                match self.at.peek().text {
                    "align" => facts.align = Some(self.at.expect("align").and_then(|()| self.alignment())?),
                    "addrspace" => _ = self.address_space()?,
                    _ => self.attachment(facts)?,
                }
            } else if token.text == "[" && self.at.ahead(1) != "\"convergencectrl\"" {
                return Err(self.unsupported(token, "an operand bundle"));
            } else if token.starts_line
                || token.text == "}"
                || token.text.starts_with('%')
                || is_constant_keyword(token.text)
            {
                return Ok(());
            } else if Flags::from_keyword(token.text) == Some(Flags::ORDERED) {
                self.flags(facts);
            } else if token.is_keyword() || token.text.starts_with(['#', '(', '[', '"', '=']) {
                self.at.skip()?;
            } else {
                return Err(self.at.expected("the end of the instruction"));
            }
        }
    }

    fn attachment(&mut self, facts: &mut Facts) -> Result<()> {
        match self.at.starting_with('!', "`align` or metadata")?.text {
            "!range" => facts.ranges = pairs(&self.metadata_numbers()?),
            "!nofpclass" => facts.excluded_classes = self.metadata_numbers()?.first().map_or(0, |&mask| mask as u32),
            "!noalias.addrspace" => facts.excluded_spaces = pairs(&self.metadata_numbers()?),
            "!tbaa" => facts.alias_tags.access_type = self.metadata_node()?,
            "!tbaa.struct" => facts.alias_tags.field_types = self.metadata_node()?,
            "!alias.scope" => facts.alias_tags.scopes = self.metadata_node()?,
            "!noalias" => facts.alias_tags.excluded_scopes = self.metadata_node()?,
            kind @ ("!dereferenceable" | "!dereferenceable_or_null") => {
                let bytes = self.metadata_numbers()?.first().copied();
                facts.dereferenceable = bytes.map(|bytes| (bytes as u64, kind != "!dereferenceable"));
            }
            kind => {
                facts.flags = facts.flags | Flags::from_keyword(kind).unwrap_or_default();
                self.skip_metadata()?;
            }
        }
        Ok(())
    }

    pub(super) fn skip_metadata(&mut self) -> Result<()> {
        let node = self.at.starting_with('!', "metadata")?;
        if node.text == "!" || self.at.peek().text == "(" { self.at.skip() } else { Ok(()) }
    }

    /// A node of integers, in place or by its name.
    pub(super) fn metadata_numbers(&mut self) -> Result<Vec<u128>> {
        self.at.eat("distinct");
        let node = self.at.starting_with('!', "metadata")?;
        if node.text != "!" {
            return self.follow(node, Parser::metadata_numbers);
        }
        self.at.expect("{")?;
        self.list("}", |parser| parser.ty().and_then(|_| parser.integer()))
    }

    pub(super) fn function_attribute(&mut self, attributes: &mut BTreeMap<String, String>) -> Result<()> {
        let token = self.at.peek();
        match token.text {
            // LLVM takes a group that is never defined as empty.
            group if group.starts_with('#') && self.definitions.contains_key(group) => {
                self.follow(token, |parser| {
                    parser.at.expect("{")?;
                    while !parser.at.eat("}") {
                        if parser.at.peek().text.starts_with('#') {
                            return Err(parser.at.expected("an attribute"));
                        }
                        parser.function_attribute(attributes)?;
                    }
                    Ok(())
                })?
            }
            "denormal_fpenv" => return self.denormal_environment(attributes),
            "!" => _ = self.at.next(),
            _ if self.at.ahead(1) == "=" => {
                self.at.next();
                self.at.next();
                attributes.insert(token.name().to_owned(), self.at.peek().name().to_owned());
            }
            _ => _ = attributes.insert(token.name().to_owned(), String::new()),
        }
        self.at.skip()
    }

    /// `denormal_fpenv(OUTPUT|INPUT, float: OUTPUT|INPUT)`, which becomes the string attributes that it replaced.
    fn denormal_environment(&mut self, attributes: &mut BTreeMap<String, String>) -> Result<()> {
        self.at.next();
        self.at.expect("(")?;
        let entries = self.list(")", |parser| {
            let name =
                if parser.at.eat("float") && parser.at.eat(":") { "denormal-fp-math-f32" } else { "denormal-fp-math" };
            let output = parser.at.next().text;
            let input = if parser.at.eat("|") { parser.at.next().text } else { output };
            Ok((name.to_owned(), format!("{output},{input}").replace("preservesign", "preserve-sign")))
        })?;
        attributes.extend(entries);
        Ok(())
    }

    fn alignment(&mut self) -> Result<u64> {
        let (bracketed, token) = (self.at.eat("("), self.at.peek());
        let align: u64 = self.at.number()?;
        if bracketed {
            self.at.expect(")")?;
        }
        if align.is_power_of_two() && align <= 1 << 32 {
            Ok(align)
        } else {
            Err(token.error("an alignment is a power of two, up to 2^32"))
        }
    }

    fn integer(&mut self) -> Result<u128> {
        let value = integer(self.at.peek()).ok_or_else(|| self.at.expected("an integer"))?;
        self.at.next();
        Ok(value)
    }
}

fn pairs(numbers: &[u128]) -> Vec<(u128, u128)> {
    numbers.as_chunks().0.iter().map(|&[low, high]| (low, high)).collect()
}
