//! Reading global variables, constants and aliases.

use super::body::Names;
use super::tokens::Token;
use super::{Parser, Result, constant};
use crate::{Global, Linkage, Symbol};

/// LLVM aligns a larger global to this, if it is defined and nothing is said.
const LARGE_ALIGN: u64 = 16;

impl Parser<'_> {
    pub(super) fn global(&mut self) -> Result<Global> {
        self.at.expect("=")?;
        let (mut space, mut is_fixed, mut is_defined) = (0, true, true);
        while !["global", "constant"].contains(&self.at.peek().text) {
            match self.at.peek().text {
                "addrspace" => space = self.address_space()?,
                "alias" | "ifunc" => return Err(self.unsupported(self.at.peek(), "an alias")),
                word => {
                    is_defined &= !["external", "extern_weak"].contains(&word);
                    is_fixed &= is_defined && !["externally_initialized", "weak", "linkonce"].contains(&word);
                    self.at.skip()?;
                }
            }
        }
        is_fixed &= self.at.next().text == "constant";
        let ty = self.ty()?;
        self.names = Names::default();
        let (start, value) = (self.at, is_defined.then(|| self.value(ty.clone())));
        let (contents, initializer) = match value {
            Some(Ok(value)) => constant::bytes_of(&value).map_or((None, Some(value)), |bytes| (Some(bytes), None)),
            Some(Err(failure)) if is_fixed => return Err(failure),
            _ => {
                self.at = start;
                (None, None)
            }
        };
        let (bytes, first_bytes) = if is_fixed { (contents, None) } else { (None, contents) };
        let align = if is_defined && ty.size() > LARGE_ALIGN { ty.align().max(LARGE_ALIGN) } else { ty.align() };
        let addresses = self.absolute_addresses()?;
        Ok(Global { ty, space, bytes, first_bytes, initializer, align, addresses })
    }

    /// Looks ahead in the line.
    fn absolute_addresses(&mut self) -> Result<Option<(u128, u128)>> {
        let start = self.at;
        let mut line = start.rest.iter().take_while(|token| !token.starts_line);
        let Some(at) = line.position(|token| token.text == "!absolute_symbol") else { return Ok(None) };
        self.at.rest = &start.rest[at + 1..];
        let numbers = self.metadata_numbers()?;
        self.at = start;
        Ok(numbers.first().copied().zip(numbers.get(1).copied()))
    }
}

/// From the tokens after its name.
pub fn symbol(tokens: &[Token]) -> Symbol {
    let words: Vec<&str> = tokens.iter().skip(1).map(|token| token.text).collect();
    let kind = words.iter().position(|word| ["global", "constant", "alias", "ifunc"].contains(word));
    let (head, rest) = words.split_at(kind.map_or(0, |at| at + 1));
    let is_trailer =
        |word: &str| word.starts_with('!') || ["align", "section", "comdat", "partition", "code_model"].contains(&word);
    let end = rest.windows(2).position(|pair| pair[0] == "," && is_trailer(pair[1])).unwrap_or(rest.len());
    let after = |word: &str| rest[end..].windows(2).find(|pair| pair[0] == word).map(|pair| pair[1]);
    Symbol {
        linkage: Linkage::of(head.iter().copied()),
        definition: rest[..end].iter().map(|&word| word.to_owned()).collect(),
        section: after("section").map(str::to_owned),
        align: after("align").and_then(|it| it.parse().ok()),
    }
}
