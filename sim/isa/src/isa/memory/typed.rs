//! Typed buffer instructions, whose format is in the instruction. Only the formats that need no rounding are modelled.

use waveproof_asm::target::Feature;
use waveproof_asm::{InstructionSet, Modifier};

use super::buffer::Access;
use super::{Addressing, Use, accept_cache_policy, admit, set_words};
use crate::context::Inst;
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define("tbuffer_load_format_{x,xy,xyz,xyzw}", |i| {
        accept_cache_policy(i);
        // The manuals disagree on what a channel that the format lacks reads as.
        let Some(element) = Element::of(i).filter(|element| element.channels >= i.tuple(0).count) else {
            return i.refuse("this format");
        };
        let (Element { bytes, signed, .. }, place) = (element, element.place(i, Use::Load));
        let channel = |n: u8| place.load(i, (n * bytes).into(), bytes).with_sign(signed).field(0, 8 * u32::from(bytes));
        set_words(i, (0..i.tuple(0).count).map(channel));
    });
    t.define("tbuffer_store_format_{x,xy,xyz,xyzw}", |i| {
        accept_cache_policy(i);
        let Some(element) = Element::of(i).filter(|it| it.bytes == 4 && it.channels == i.tuple(0).count) else {
            return i.refuse("this format");
        };
        let place = element.place(i, Use::Store);
        i.plain(0).words().zip((0..).step_by(4)).for_each(|(word, offset)| place.store(offset, 4, word));
    });
}

/// Channels of one size, which are integers or f32.
#[derive(Clone, Copy)]
struct Element {
    channels: u8,
    bytes: u8,
    signed: bool,
}

impl Element {
    fn of(i: &Inst) -> Option<Element> {
        let format = i.modifier(Modifier::Format)?;
        let name = |prefix: &str, code: i64| {
            let mut constants = InstructionSet::of(i.target()).constants(prefix);
            constants.find(|&(_, value)| value == code)?.0.strip_prefix(prefix)
        };
        let (widths, number) = match i.has(Feature::UnifiedBufferFormat) {
            true => name("BUF_FMT_", format)?.rsplit_once('_')?,
            false => (name("BUF_DATA_FORMAT_", format & 15)?, name("BUF_NUM_FORMAT_", format >> 4)?),
        };
        let width = widths.split('_').next().filter(|&first| widths.split('_').all(|other| other == first))?;
        let bytes = match (width, number) {
            ("8", "UINT" | "SINT") => 1,
            ("16", "UINT" | "SINT") => 2,
            ("32", "UINT" | "SINT" | "FLOAT") => 4,
            _ => return None,
        };
        Some(Element { channels: widths.split('_').count() as u8, bytes, signed: number == "SINT" })
    }

    fn place<'b>(self, i: &Inst<'b>, usage: Use) -> Access<'b> {
        let place = Access::new(i).all_or_nothing(self.channels * self.bytes);
        admit(i, &place, (self.channels * self.bytes).into(), usage);
        place
    }
}
