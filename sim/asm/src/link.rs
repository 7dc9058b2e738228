//! Gives functions and data their addresses, and fills in what refers to them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::data::Object;
use super::expression::{self, ExprValue, Relocation};
use super::field::Field;
use super::file::{Contents, LdsVariable, RELOCATED};
use super::forms::Slot;
use super::symbols::{SymbolSite, Symbols};
use super::{
    Definition, Encoding, IMAGE, Instruction, Linkage, Module, Operand, OperandKind, Placement, Pointer, Result,
    Segment, StackAccess,
};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::target::Target;

const PAGE: u64 = 4096;
const INSTRUCTION_ALIGN: u64 = 4;
/// Where symbols are unless they are placed.
const USUAL_WINDOW: Range<u64> = IMAGE.start..IMAGE.start + (1 << 32);
const LARGE_BYTES: u64 = 8 * PAGE;
/// How much room a symbol of unknown size gets.
const EXTERNAL_BYTES: u64 = PAGE;

/// Where `.amdgpu_lds` variables go. It leaves the first 16 KiB to those that the compiler has placed itself.
const LDS_WINDOW: Range<u64> = 0x4000..0x1_0000;

struct Image {
    window: Range<u64>,
    /// The parts that are taken, from start to end.
    taken: BTreeMap<u64, u64>,
}

impl Image {
    fn new(window: Range<u64>) -> Image {
        Image { window, taken: BTreeMap::new() }
    }

    fn place(&mut self, name: &str, bytes: u64) -> Result<u64> {
        let full = || format!("there is no room for `{name:.80}` in the 4 GiB that code and data may take");
        self.place_aligned(name, bytes, PAGE).ok_or_else(|| Diagnostic::new(full()))
    }

    /// Takes the first free place of a sequence that depends only on the name.
    fn place_aligned(&mut self, name: &str, bytes: u64, alignment: u64) -> Option<u64> {
        const ATTEMPTS: usize = 1000;
        // FNV-1a, since the addresses must be the same on every host and in every version.
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let mut hash = name.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        for _ in 0..ATTEMPTS {
            hash = step(step(hash.rotate_left(29), 0), 0);
            let start = self.window.start + (hash >> 32) * alignment % (self.window.end - self.window.start);
            // One byte more, so that the address of its end is not that of a neighbour.
            let end = start.saturating_add(bytes).saturating_add(1);
            if end <= self.window.end
                && self.taken.range(..end).next_back().is_none_or(|(_, &taken_to)| taken_to <= start)
            {
                self.taken.insert(start, end);
                return Some(start);
            }
        }
        None
    }
}

/// The addresses of the functions, the objects and the LDS variables.
struct Bases {
    functions: Vec<u64>,
    objects: Vec<u64>,
    /// `None` for a variable that does not fit.
    lds: Vec<Option<u64>>,
}

impl Bases {
    fn new(contents: &Contents, image: &mut Image, placement: &Placement) -> Result<Bases> {
        let end_of = |last: usize| contents.offsets[last] + u64::from(contents.instructions[last].size);
        let functions = contents
            .functions
            .iter()
            .map(|it| (it.name.as_deref().unwrap_or(""), it.range.clone().last().map_or(0, end_of)));
        let objects = contents.objects.iter().map(|object| (object.name, object.bytes.len() as u64));
        let count = contents.functions.len();
        let host = |index: usize| contents.objects[index.checked_sub(count)?].within;
        // In the order of their names, so that a collision resolves the same way whatever the order in the file.
        let mut all: Vec<_> = functions.chain(objects).zip(0..).collect();
        // But large ones go first, while there are still gaps for them.
        let rank = |bytes: u64| Reverse((bytes / LARGE_BYTES).checked_ilog2());
        all.sort_unstable_by_key(|&(symbol, index)| (host(index).is_some(), rank(symbol.1), symbol, index));
        let mut addresses = vec![0; all.len()];
        let alignment = |index: usize, name: &str| match index.checked_sub(count) {
            Some(object) => contents.objects[object].alignment,
            None => contents.linkage.symbols.get(name).map_or(1, |it| it.alignment).max(INSTRUCTION_ALIGN),
        };
        for ((name, bytes), index) in all {
            addresses[index] = match host(index) {
                Some((function, offset)) => addresses[function] + offset,
                None => placement.address(name, alignment(index, name)).unwrap_or(image.place(name, bytes)?),
            };
        }
        let objects = addresses.split_off(count);
        Ok(Bases { functions: addresses, objects, lds: Bases::of_lds(&contents.lds) })
    }

    fn of_lds(variables: &[LdsVariable]) -> Vec<Option<u64>> {
        let mut by_name: Vec<_> = variables.iter().enumerate().collect();
        by_name.sort_by_key(|(_, variable)| variable.name);
        let (mut image, mut addresses) = (Image::new(LDS_WINDOW), vec![None; variables.len()]);
        for (index, &LdsVariable { name, bytes, alignment }) in by_name {
            let bytes = if bytes == 0 { EXTERNAL_BYTES } else { bytes };
            if alignment.is_power_of_two() && alignment <= LDS_WINDOW.start {
                addresses[index] = image.place_aligned(name, bytes, alignment.max(16));
            }
        }
        addresses
    }

    fn address(&self, place: SymbolSite) -> ExprValue {
        match place {
            SymbolSite::Code { function, offset, .. } => {
                ExprValue::Address(self.functions[function].wrapping_add(offset) as i64)
            }
            SymbolSite::Data { object, offset } => ExprValue::Address((self.objects[object] + offset) as i64),
            SymbolSite::Lds(index) => {
                self.lds[index].map_or(ExprValue::Unknown, |address| ExprValue::Number(address as i64))
            }
        }
    }
}

struct Linker<'a> {
    symbols: Symbols<'a>,
    bases: Bases,
    image: Image,
    placement: &'a Placement,
    labels: BTreeMap<String, usize>,
    externals: BTreeMap<String, u64>,
    /// The slots of the global offset table, by the symbol whose address each holds.
    got: BTreeMap<&'a str, Segment>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Site {
    /// `None` in data.
    function: Option<usize>,
    /// What `.` means.
    statement: u64,
    /// The address of the bytes that receive its value.
    address: u64,
}

pub(super) fn link<'a>(
    mut contents: Contents<'a>,
    source: &Source,
    target: Target,
    flag_comments: &[Span],
    placement: &'a Placement,
) -> Result<Module> {
    let mut image = Image::new(USUAL_WINDOW);
    let bases = Bases::new(&contents, &mut image, placement)?;
    contents.symbols.settle(|place| bases.address(place))?;
    let Contents {
        mut instructions,
        offsets: mut addresses,
        mut functions,
        objects,
        symbols,
        launches,
        mut linkage,
        assignments,
        ..
    } = contents;
    launches.apply(&mut functions, &symbols, target)?;
    record_references(&mut linkage, &symbols, &assignments, &objects);

    let code_labels = symbols.labels().filter_map(|label| match label.place {
        SymbolSite::Code { instruction, .. } => Some((label.unique_name(), instruction)),
        _ => None,
    });
    let labels = code_labels.collect();
    let mut linker =
        Linker { symbols, bases, image, placement, labels, externals: BTreeMap::new(), got: BTreeMap::new() };
    for (index, function) in functions.iter().enumerate() {
        let own = function.range.clone();
        addresses[own.clone()].iter_mut().for_each(|offset| *offset += linker.bases.functions[index]);
        linker.function(index, own.start, &mut instructions[own.clone()], &addresses[own], target)?;
    }
    let segments = objects.into_iter().enumerate().map(|(index, object)| linker.segment(index, object));
    let mut data = segments.collect::<Result<Vec<_>>>()?;
    let Linker { labels, externals, got, .. } = linker;
    data.extend(got.into_values());
    // Labels alone make neither a table nor a snippet.
    data.retain(|segment| !segment.bytes.is_empty());
    functions.retain(|function| function.name.is_some() || !function.range.is_empty());
    let (source, flag_comments) = (source.clone(), flag_comments.to_vec());
    Ok(Module {
        source,
        target,
        stack_access: StackAccess::of(&instructions),
        constants: data.iter().filter(|segment| !segment.writable).cloned().collect(),
        instructions,
        addresses,
        labels,
        functions,
        data,
        lacks_data: false,
        externals,
        linkage,
        flag_comments,
        placement: placement.clone(),
        placed_forms: Default::default(),
    })
}

/// Notes what each `.set` symbol stands for, and what each object points to.
fn record_references(linkage: &mut Linkage, symbols: &Symbols, assignments: &[(&str, Span)], objects: &[Object]) {
    let pointer = |expression: &Span| {
        let mut named = Vec::new();
        let value = expression::evaluate(&mut symbols.cursor(expression), &mut |name, _| match symbols.value(name) {
            Some(number @ ExprValue::Number(_)) => number,
            _ => {
                named.push(name);
                ExprValue::Address(0)
            }
        });
        let (Ok(ExprValue::Address(offset)), [symbol]) = (value, &named[..]) else { return None };
        Some(Pointer { symbol: (*symbol).to_owned(), offset })
    };
    for (name, expression) in assignments {
        let text = || Definition::Expression(symbols.cursor(expression).rest().to_owned());
        linkage.symbol(name).definition = Some(match symbols.value(name) {
            Some(ExprValue::Number(number)) => Definition::Number(number),
            _ => pointer(expression).map_or_else(text, Definition::Alias),
        });
    }
    for object in objects.iter().filter(|it| it.within.is_none()) {
        let addresses = object.fixups.iter().filter(|(place, _)| place.len() == 8);
        let pointers = addresses.filter_map(|(place, expression)| Some((place.start, pointer(expression)?)));
        let symbol = linkage.symbol(object.name);
        (symbol.pointers, symbol.alignment) = (pointers.collect(), object.alignment);
    }
}

fn is_branch(instruction: &Instruction, target: Target) -> bool {
    matches!(instruction.encoding, Encoding::Sopp | Encoding::Sopk)
        && instruction.form(target).is_ok_and(|form| form.slots.last() == Some(&Slot::Field(Field::Label)))
}

impl<'a> Linker<'a> {
    /// Resolves the branches and literals of a function, whose first instruction is the file's `first`.
    fn function(
        &mut self,
        index: usize,
        first: usize,
        code: &mut [Instruction],
        addresses: &[u64],
        target: Target,
    ) -> Result<()> {
        let end = addresses.last().zip(code.last()).map(|(address, last)| address + u64::from(last.size));
        for (instruction, &address) in code.iter_mut().zip(addresses) {
            if !is_branch(instruction, target) {
                // A literal is the last word of its instruction.
                let literal = address + u64::from(instruction.size) - 4;
                self.fill_literals(instruction, Site { function: Some(index), statement: address, address: literal })?;
            } else if let Some(Operand { kind, span, .. }) = instruction.operands.last_mut() {
                let text = if let OperandKind::Field(words) = *kind {
                    let goal = (address + 4).wrapping_add_signed(4 * i64::from(words as i16));
                    let found = addresses.binary_search(&goal).ok().or((Some(goal) == end).then_some(addresses.len()));
                    let stray = || Diagnostic::at(span.clone(), "this offset leads to no instruction of the function");
                    let goal = first + found.ok_or_else(|| stray().help("branch to a label"))?;
                    let name = format!(".Lat${goal}");
                    self.labels.insert(name.clone(), goal);
                    name
                } else {
                    self.branch_target(span, index)?
                };
                *kind = OperandKind::Symbolic { text, value: None };
            }
        }
        Ok(())
    }

    fn segment(&mut self, index: usize, Object { name, writable, mut bytes, fixups, .. }: Object) -> Result<Segment> {
        let base = self.bases.objects[index];
        for (place, expression) in fixups {
            let address = base + place.start as u64;
            let value = self.evaluate(&expression, Site { function: None, statement: address, address })?.known();
            let value = value.ok_or_else(|| Diagnostic::at(expression, "this expression has no value"))?;
            bytes[place.clone()].copy_from_slice(&value.to_le_bytes()[..place.len()]);
        }
        Ok(Segment { name: name.to_owned(), address: base, bytes, writable })
    }

    fn branch_target(&self, span: &Span, function: usize) -> Result<String> {
        let mut cursor = self.symbols.cursor(span);
        let name = cursor.symbol()?;
        cursor.expect_end().map_err(|error| error.help("a branch goes to a plain label"))?;
        match self.symbols.label(name, span.start, Some(function)) {
            Some(label) if matches!(label.place, SymbolSite::Code { .. }) => Ok(label.unique_name()),
            _ => Err(Diagnostic::at(span.clone(), format!("there is no label `{name:.80}` to branch to"))
                .help("define it, at the end of the snippet if the branch leaves it")
                .suggest(name, self.symbols.names().filter(|&other| other != name))),
        }
    }

    fn fill_literals(&mut self, instruction: &mut Instruction, site: Site) -> Result<()> {
        for operand in &mut instruction.operands {
            if let OperandKind::Symbolic { text, value } = &mut operand.kind
                && text != RELOCATED
            {
                // The operand's span includes any modifiers around the expression.
                let start = operand.span.start + self.symbols.cursor(&operand.span).rest().rfind(&**text).unwrap_or(0);
                *value = match self.evaluate(&(start..start + text.len()), site)? {
                    ExprValue::Number(number) => Some(number as u32),
                    // As in llvm-mc, a bare label is relative to the literal.
                    ExprValue::Address(address) => Some((address as u64).wrapping_sub(site.address) as u32),
                    ExprValue::Unknown => None,
                };
            }
        }
        instruction.dual.as_mut().map_or(Ok(()), |second| self.fill_literals(second, site))
    }

    fn evaluate(&mut self, span: &Span, site: Site) -> Result<ExprValue> {
        let mut failure = None;
        let value = expression::evaluate(&mut self.symbols.cursor(span), &mut |name, relocation| {
            self.resolve(name, relocation, span.start, site).unwrap_or_else(|error| {
                failure = Some(error);
                ExprValue::Unknown
            })
        })?;
        failure.map_or(Ok(value), Err)
    }

    fn resolve(&mut self, name: &'a str, relocation: Option<Relocation>, at: usize, site: Site) -> Result<ExprValue> {
        let label = || self.symbols.label(name, at, site.function).map(|label| self.bases.address(label.place));
        let value = match self.symbols.value(name).or_else(label) {
            Some(value) => value,
            None if name == "." => ExprValue::Address(site.statement as i64),
            // The loader patches such a literal: `SCRATCH_RSRC_DWORD0`.
            None if relocation.is_none() && site.function.is_some() => ExprValue::Unknown,
            None => {
                if !self.externals.contains_key(name) {
                    let usual = self.image.place(name, EXTERNAL_BYTES)?;
                    self.externals.insert(name.to_owned(), self.placement.address(name, 1).unwrap_or(usual));
                }
                ExprValue::Address(self.externals[name] as i64)
            }
        };
        let (Some(relocation), Some(address)) = (relocation, value.known()) else { return Ok(value) };
        Ok(ExprValue::Number(match relocation {
            Relocation::Absolute => address,
            Relocation::Relative => address.wrapping_sub(site.address as i64),
            Relocation::GotRelative => self.got_slot(name, address)?.wrapping_sub(site.address) as i64,
        }))
    }

    fn got_slot(&mut self, symbol: &'a str, address: i64) -> Result<u64> {
        if !self.got.contains_key(symbol) {
            let (name, bytes) = (format!("{symbol}@got"), address.to_le_bytes().to_vec());
            let address = self.image.place(&name, 8)?;
            self.got.insert(symbol, Segment { name, address, bytes, writable: false });
        }
        Ok(self.got[symbol].address)
    }
}
