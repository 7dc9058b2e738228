//! Reads what follows the operands.

use std::ops::RangeInclusive;

use super::Reader;
use crate::diagnostic::Diagnostic;
use crate::forms::InstructionSet;
use crate::modifier::{BYPASS, PATTERNS, SPELLINGS, Syntax, dpp_pattern, hints};
use crate::target::Feature;
use crate::{Modifier, Result};

impl Reader<'_, '_> {
    pub fn modifier(&mut self, mnemonic: &str) -> Result<(Modifier, i64)> {
        let before = self.cursor;
        let name = self.cursor.keyword();
        let Some(modifier) = Modifier::named(&name) else {
            let negated = name.strip_prefix("no").and_then(Modifier::named);
            let flag = negated.filter(|flag| matches!(SPELLINGS[flag.rank()].2, Syntax::Flag));
            let names = SPELLINGS.iter().map(|(name, ..)| *name).chain(PATTERNS.iter().map(|pattern| pattern.name));
            return flag.map(|flag| (flag, 0)).ok_or_else(|| before.expected("a modifier").suggest(&name, names));
        };
        let syntax = SPELLINGS[modifier.rank()].2;
        if modifier == Modifier::DppCtrl && name != "quad_perm" {
            return Ok((modifier, self.dpp_control(&name, before.at())?));
        } else if matches!(syntax, Syntax::Flag) {
            return Ok((modifier, 1));
        }
        self.cursor.expect(":")?;
        let value = match (syntax, modifier) {
            (Syntax::Bits, _) => self.list(1..=4, 1)?,
            (Syntax::Choice(names), _) => self.cursor.one_of(names)? as i64,
            (_, Modifier::DppCtrl) => self.list(4..=4, 2)?,
            (_, Modifier::Dpp8) => self.list(8..=8, 3)?,
            (_, Modifier::Omod) if name == "mul" => self.cursor.one_of(&["1", "2", "4"])? as i64,
            (_, Modifier::Omod) => 3 * self.cursor.one_of(&["1", "2"])? as i64,
            (_, Modifier::BoundCtrl) => self.integer(0..=1)?.max(1),
            (_, Modifier::TemporalHint) => self.temporal_hint(mnemonic)?,
            (_, Modifier::Format) if self.cursor.eat("[") => self.format()?,
            (_, Modifier::Offset) if self.cursor.eat_call("swizzle") => self.swizzle()?,
            _ => self.integer(modifier.range())?,
        };
        Ok((modifier, value))
    }

    /// `[a,b,..]`, packed with the first element lowest.
    fn list(&mut self, counts: RangeInclusive<u32>, bits: u32) -> Result<i64> {
        self.cursor.expect("[")?;
        let mut packed = 0;
        for n in 0..*counts.end() {
            if n >= *counts.start() && self.cursor.peek() == Some(b']') {
                break;
            } else if n > 0 {
                self.cursor.expect(",")?;
            }
            packed |= self.integer(0..=(1 << bits) - 1)? << (n * bits);
        }
        self.cursor.expect("]")?;
        Ok(packed)
    }

    fn dpp_control(&mut self, name: &str, start: usize) -> Result<i64> {
        let argument = if self.cursor.eat(":") { Some(self.integer(0..=31)?) } else { None };
        let target = self.target;
        let spelled = |&control: &i64| dpp_pattern(control, target) == Some((name, argument));
        let named = PATTERNS.iter().filter(|pattern| pattern.name == name);
        named.flat_map(|pattern| pattern.first..pattern.first + 16).find(spelled).ok_or_else(|| {
            let own =
                PATTERNS.iter().filter(|pattern| (pattern.exists)(target)).map(|pattern| match &pattern.arguments {
                    Some(range) if range.start() == range.end() => format!("{}:{}", pattern.name, range.start()),
                    Some(range) => format!("{}:{}..{}", pattern.name, range.start(), range.end()),
                    None => pattern.name.to_owned(),
                });
            Diagnostic::at(self.cursor.since(start), format!("{target} has no such DPP pattern"))
                .help(format!("it has quad_perm, {}", own.collect::<Vec<_>>().join(", ")))
        })
    }

    fn temporal_hint(&mut self, mnemonic: &str) -> Result<i64> {
        let (prefix, names) = hints(mnemonic);
        let word = self.cursor.peek_word().to_ascii_uppercase();
        let hint = match word.strip_prefix(prefix) {
            _ if word == "TH_DEFAULT" => Some(0),
            Some("RT_RETURN") => Some(1),
            Some(name) if name == BYPASS.1 => Some(BYPASS.0),
            Some("") | None => None,
            Some(name) => names.iter().position(|&known| known == name).map(|hint| hint as i64),
        };
        let hint = hint.ok_or_else(|| self.cursor.expected(&format!("a hint such as `{prefix}NT`")))?;
        self.cursor.word();
        Ok(hint)
    }

    /// What follows `format:[`: a data format, a number format or both, or since gfx10 one name for both.
    fn format(&mut self) -> Result<i64> {
        let start = self.cursor.at();
        let (mut data, mut number, mut unified) = ("8".to_owned(), "UNORM".to_owned(), None);
        loop {
            let word = self.cursor.word().to_ascii_uppercase();
            match (word.strip_prefix("BUF_DATA_FORMAT_"), word.strip_prefix("BUF_NUM_FORMAT_")) {
                (Some(name), _) => data = name.to_owned(),
                (_, Some(name)) => number = name.to_owned(),
                _ => unified = Some(word),
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        let find =
            |name: String| InstructionSet::of(self.target).constants("BUF_").find(|it| it.0 == name).map(|it| it.1);
        let format = match unified {
            Some(name) => find(name),
            None if self.target.has(Feature::UnifiedBufferFormat) => find(format!("BUF_FMT_{data}_{number}")),
            None => find(format!("BUF_DATA_FORMAT_{data}"))
                .zip(find(format!("BUF_NUM_FORMAT_{number}")))
                .map(|(data, number)| data | number << 4),
        };
        let unknown = || Diagnostic::at(self.cursor.since(start), format!("{} has no such buffer format", self.target));
        let format = format.ok_or_else(unknown)?;
        self.cursor.expect("]")?;
        Ok(format)
    }
}
