//! The operands of image instructions, which are kept as text.

use waveproof_reg::RegRange;

use crate::cursor::Cursor;
use crate::expression::ExprValue;
use crate::reader::Reader;
use crate::target::Target;
use crate::{Encoding, Instruction, OperandKind};

impl Instruction {
    pub(super) fn verbatim(&self) -> Option<&str> {
        match &self.operands.first()?.kind {
            OperandKind::Verbatim(text) => Some(text),
            _ => None,
        }
    }

    /// The registers of each operand, even of those that are kept as text. There, only numbered registers count, and
    /// each of a list is an operand.
    pub fn operand_ranges(&self, target: Target) -> Vec<Option<RegRange>> {
        let range_in = |item: &str| {
            let item = item.trim_start_matches([' ', '\t', '[', '-', '|']);
            let cursor = Cursor::new(item, 0..item.len());
            Reader { cursor, scope: &mut |_, _| ExprValue::Unknown, target }
                .register()
                .ok()??
                .range()
                .filter(|it| it.first.numbered().is_some())
        };
        match self.verbatim() {
            Some(text) => text.split(',').map(range_in).collect(),
            None => self.operands.iter().map(|operand| operand.kind.range()).collect(),
        }
    }

    /// How many address registers an image instruction lists one by one.
    pub fn scattered_addresses(&self) -> usize {
        let Some(text) = self.verbatim().filter(|_| self.encoding == Encoding::Image) else { return 0 };
        let mut items = text.split(',').skip(1).map(str::trim).peekable();
        if !items.peek().is_some_and(|first| first.starts_with('[')) {
            return 0;
        }
        let ends_list = |item: &str| item.matches(']').count() > item.trim_start_matches('[').matches('[').count();
        items.position(ends_list).map_or(0, |last| last + 1)
    }
}
