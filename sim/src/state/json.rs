//! The state file.

use std::fmt;

use serde::de::{self, Deserializer as _, MapAccess, Visitor};
use serde_json::{Map, Value, json};

use super::names::{assign, parse_range};
use super::{Named, State, parse_number};
use crate::asm::PLACEABLE;
use crate::diagnostic::{Diagnostic, Source};
use crate::hazard::Witness;
use crate::layout::PAGE_BYTES;
use crate::memory::{Emitted, Location};
use crate::reg::{Dispatch, Reg};
use crate::target::Wave;
use crate::uop::Space;

const SPACES: [(&str, Space); 4] =
    [("memory", Space::Global), ("lds", Space::Lds), ("scratch", Space::Scratch), ("attributes", Space::Attribute)];

impl State {
    /// Reads a state file, such as a saved counterexample.
    pub fn from_json(source: &Source, wave: Wave) -> Result<State, Diagnostic> {
        let mut parser = serde_json::Deserializer::from_str(source.text());
        let state = parser.deserialize_map(Reader(State::new(wave))).and_then(|state| parser.end().map(|()| state));
        state.or_else(|error| {
            source.require_plain_text()?;
            let line: usize =
                source.text().split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = source.text().floor_char_boundary((line + error.column()).saturating_sub(1));
            let message = error.to_string();
            Err(source.error(at..at, message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message)))
        })
    }

    /// Everything that was given.
    pub fn to_json(&self) -> Value {
        let (dispatch, regs): (Vec<_>, Vec<_>) = self.regs().partition(|reg| matches!(reg, Reg::Dispatch(_)));
        let mut object = self.registers_to_json(&Named::all(regs, self.wave));
        if !dispatch.is_empty() {
            object.insert(
                "dispatch".into(),
                dispatch.iter().map(|&reg| (reg.to_string(), json!(self.get(reg, 0)))).collect(),
            );
        }
        object.extend(self.dynamic_lds.map(|bytes| ("dynamic_lds".to_owned(), bytes.into())));
        object.extend(self.memory_to_json());
        if !self.unmapped.is_empty() {
            object.insert("unmapped".into(), self.unmapped.iter().map(|page| format!("{page:#x}")).collect());
        }
        object.extend(self.unordered.as_ref().map(|witness| ("unordered".to_owned(), witness.to_json())));
        if !self.symbols.0.is_empty() {
            let addresses = self.symbols.0.iter().map(|(name, address)| (name.clone(), format!("{address:#x}")));
            object.insert("symbols".into(), addresses.collect());
        }
        object.into()
    }

    pub fn memory_to_json(&self) -> Map<String, Value> {
        let mut object = Map::new();
        for (name, space) in SPACES {
            let runs = self.memory.runs().into_iter().filter(|(start, _)| start.space == space);
            let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let runs: Map<_, _> = runs.map(|(start, bytes)| (location_key(start), hex(&bytes).into())).collect();
            if !runs.is_empty() {
                object.insert(name.into(), runs.into());
            }
        }
        object
    }

    pub fn registers_to_json(&self, names: &[Named]) -> Map<String, Value> {
        let entry = |named: &Named| {
            let hex = |lane| Value::from(format!("{:#x}", named.value(self, lane)));
            let value = if named.range.first.is_vector() { (0..self.wave.lanes()).map(hex).collect() } else { hex(0) };
            (named.name.clone(), value)
        };
        names.iter().map(entry).collect()
    }

    fn read_entry(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let name = key.to_ascii_lowercase();
        let entries = || value.as_object().ok_or(format!("`{key}` takes an object"));
        if name == "dynamic_lds" {
            self.dynamic_lds = Some(parse_number(&number_text(value), 32)? as u32);
            return Ok(());
        }
        if let Some(&(_, space)) = SPACES.iter().find(|(known, _)| *known == name) {
            for (key, hex) in entries()? {
                self.memory.write(parse_location(space, key)?, &parse_hex(hex)?);
            }
            return Ok(());
        }
        if name == "unmapped" {
            for address in value.as_array().ok_or(format!("`{key}` takes a list of addresses"))? {
                self.unmapped.insert(parse_number(&number_text(address), 64)? as u64 & !(PAGE_BYTES - 1));
            }
            return Ok(());
        }
        if name == "unordered" {
            let witness =
                Witness::from_json(value).ok_or(format!("`{key}` takes `code`, `instruction` and `reason`"))?;
            self.unordered = Some(witness);
            return Ok(());
        }
        if name == "symbols" {
            for (symbol, address) in entries()? {
                let address = parse_number(&number_text(address), 64)? as u64;
                if !PLACEABLE.contains(&address) {
                    return Err(format!(
                        "`{symbol:.80}` needs an address from {:#x} to {:#x}",
                        PLACEABLE.start,
                        PLACEABLE.end - 1
                    ));
                }
                self.symbols.0.insert(symbol.clone(), address);
            }
            return Ok(());
        }
        if name == "dispatch" {
            return entries()?.iter().try_for_each(|(key, value)| {
                let names = || Dispatch::all().map(|field| field.to_string()).collect::<Vec<_>>().join(", ");
                let unknown = || format!("`{key}` is not one of {}", names());
                let field = Dispatch::all().find(|field| field.to_string() == *key).ok_or_else(unknown)?;
                assign(self, Reg::Dispatch(field).into(), None, &number_text(value))
            });
        }
        let range = parse_range(key, self.wave)?;
        match value {
            Value::Array(lanes) => {
                lanes.iter().zip(0..).try_for_each(|(value, lane)| assign(self, range, Some(lane), &number_text(value)))
            }
            Value::Object(lanes) => lanes.iter().try_for_each(|(lane, value)| {
                assign(self, range, Some(parse_number(lane, 32)? as usize), &number_text(value))
            }),
            _ => assign(self, range, None, &number_text(value)),
        }
    }
}

/// Reports a bad entry from inside the JSON parser, which knows where it is.
struct Reader(State);

impl<'de> Visitor<'de> for Reader {
    type Value = State;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object from register names to values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<State, A::Error> {
        while let Some((key, value)) = entries.next_entry::<String, Value>()? {
            self.0.read_entry(&key, &value).map_err(de::Error::custom)?;
        }
        Ok(self.0)
    }
}

fn number_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn location_key(Location { space, bank, address }: Location) -> String {
    if bank == 0 && space != Space::Scratch { format!("{address:#x}") } else { format!("{address:#x}@{bank}") }
}

fn parse_location(space: Space, key: &str) -> Result<Location, String> {
    let (address, bank) = match (key.split_once('@'), space) {
        (Some(_), Space::Global) => return Err(format!("`{key}`: an address in `memory` takes no `@`")),
        (None, Space::Scratch) => return Err(format!("each lane has its own scratch; name one, as in `{key}@0`")),
        (parts, _) => parts.unwrap_or((key, "0")),
    };
    let address = parse_number(address, if space == Space::Global { 64 } else { 32 })? as u64;
    Ok(Location { space, bank: parse_number(bank, 32)? as u32, address })
}

fn parse_hex(value: &Value) -> Result<Vec<u8>, String> {
    let digits = value.as_str().and_then(|text| {
        text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_digit(16)).collect::<Option<Vec<u32>>>()
    });
    let bytes =
        digits.filter(|digits| digits.len() % 2 == 0).ok_or("expected bytes in address order, as in \"78563412\"")?;
    Ok(bytes.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
}

pub fn events_to_json(events: &[Emitted]) -> Value {
    let entry = |emitted: &Emitted| {
        let lanes: Map<_, _> =
            emitted.values.iter().map(|(lane, value)| (lane.to_string(), format!("{value:#x}").into())).collect();
        json!({ "event": emitted.event.to_string(), "lanes": lanes })
    };
    events.iter().map(entry).collect()
}
