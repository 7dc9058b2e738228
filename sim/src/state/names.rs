//! Registers and numbers on the command line and in state files.

use super::State;
use crate::diagnostic::{Diagnostic, Source};
use crate::reg::{Reg, RegRange};
use crate::target::Wave;

/// Registers that are printed as one value: a single one, or the halves of `exec` or `vcc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    pub name: String,
    pub range: RegRange,
}

impl Named {
    /// Names registers, with the halves of a lane mask as one.
    pub fn all(regs: impl IntoIterator<Item = Reg>, wave: Wave) -> Vec<Named> {
        let name = |reg: Reg| {
            let pairs =
                ["exec", "vcc", "pc"].into_iter().filter_map(|name| Some((name, parse_range(name, wave).ok()?)));
            let (name, range) = pairs
                .map(|(name, range)| (name.to_owned(), range))
                .find(|(_, range)| range.contains(reg))
                .unwrap_or((reg.to_string(), reg.into()));
            Named { name, range }
        };
        let mut names: Vec<Named> = regs.into_iter().map(name).collect();
        names.dedup();
        names
    }

    /// The value in one lane.
    pub fn value(&self, state: &State, lane: usize) -> u64 {
        self.range.regs().zip([0, 32]).map(|(reg, shift)| u64::from(state.get(reg, lane)) << shift).sum()
    }
}

/// Reads `v3`, `s[4:7]`, `v0-v3` or `vcc`, in either case. In wave32, `exec` and `vcc` are their low halves.
pub fn parse_range(text: &str, wave: Wave) -> Result<RegRange, String> {
    let name: String = text.to_ascii_lowercase().split_whitespace().collect();
    let between = |first: &str, last: &str| {
        let [first, last] = [first, last].map(|name| RegRange::from_name(name).map(|range| range.first));
        let ((file, from), (same_file, to)) = (first?.numbered()?, last?.numbered()?);
        RegRange::new(first?, u8::try_from(to.checked_sub(from)? + 1).ok().filter(|_| file == same_file)?)
    };
    let range = if let Some((file, numbers)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        between(&format!("{file}{first}"), &format!("{file}{last}"))
    } else if let Some((first, last)) = name.split_once('-') {
        between(first, last)
    } else {
        RegRange::from_name(&name)
    };
    match range {
        Some(RegRange { first: first @ (Reg::ExecLo | Reg::VccLo), .. }) if wave == Wave::W32 => Ok(first.into()),
        Some(range) => Ok(range),
        None => Err(format!("`{text}` is not a register; write one like s4, v[0:1], a0, exec, vcc, scc, m0 or mode")),
    }
}

/// Reads a list such as `s0, v[2:3], scc`.
pub fn parse_registers(source: &Source, wave: Wave) -> Result<Vec<Named>, Diagnostic> {
    let mut names = Vec::new();
    let mut start = 0;
    for item in source.text().split(',') {
        let span = start..start + item.len();
        start = span.end + 1;
        if matches!(item.trim(), "" | "none") {
            continue;
        }
        let range = parse_range(item.trim(), wave).map_err(|message| source.error(span, message))?;
        match range.first.numbered() {
            Some(_) => names.extend(Named::all(range.regs(), wave)),
            None => names.push(Named { name: item.trim().to_ascii_lowercase(), range }),
        }
    }
    Ok(names)
}

/// Reads `REG=VALUE` into a state.
pub fn parse_assignment(source: &Source, state: &mut State) -> Result<(), Diagnostic> {
    let text = source.text();
    let (name, value) =
        text.split_once('=').ok_or_else(|| source.error(0..text.len(), "expected REG=VALUE, as in v0=0x10"))?;
    let range = parse_range(name.trim(), state.wave).map_err(|message| source.error(0..name.len(), message))?;
    let values: Vec<&str> = value.split(',').collect();
    let assigned = match values[..] {
        [value] => assign(state, range, None, value),
        _ => values.iter().enumerate().try_for_each(|(lane, value)| assign(state, range, Some(lane), value)),
    };
    assigned.map_err(|message| source.error(name.len() + 1..text.len(), message))
}

/// Sets one lane, or all.
pub(super) fn assign(state: &mut State, range: RegRange, lane: Option<usize>, value: &str) -> Result<(), String> {
    if lane.is_some_and(|lane| lane >= state.lanes_of(range.first)) {
        return Err(match state.lanes_of(range.first) {
            1 => format!("{range} is scalar, and takes one value"),
            lanes => format!("{range} has only {lanes} lanes"),
        });
    }
    if range.count > 4 {
        return Err(format!("{range} is too wide for one value; give at most four registers at a time"));
    }
    let value = parse_number(value, if range.first == Reg::Scc { 1 } else { 32 * u32::from(range.count) })?;
    for (reg, word) in range.regs().zip((0..4).map(|n| (value >> (32 * n)) as u32)) {
        match lane {
            Some(lane) => state.set_lane(reg, lane, word),
            None => state.set(reg, word),
        }
    }
    Ok(())
}

/// The bits of `0x1f`, `0b11`, `31`, `-1` or `1.5`, for a value `bits` wide.
pub fn parse_number(text: &str, bits: u32) -> Result<u128, String> {
    let clean = text.trim().to_ascii_lowercase().replace('_', "");
    let (negative, digits) = clean.strip_prefix('-').map_or((false, clean.as_str()), |digits| (true, digits));
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", digits)) => u128::from_str_radix(digits, 16),
        Some(("0b", digits)) => u128::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    let all = u128::MAX >> (128 - bits);
    // Without a point or a sign, `1e3` could as well be hex that lacks its prefix.
    let is_named = matches!(digits, "inf" | "infinity" | "nan");
    let is_float = is_named || [".", "e-", "e+"].iter().any(|mark| digits.contains(mark));
    let overflows =
        |float: f64| !is_named && if bits == 32 { (float as f32).is_infinite() } else { float.is_infinite() };
    match (magnitude, clean.parse::<f64>().ok().filter(|_| is_float)) {
        (Ok(magnitude), _) if magnitude <= if negative { all / 2 + 1 } else { all } => {
            Ok(if negative { magnitude.wrapping_neg() & all } else { magnitude })
        }
        (Ok(_), _) => Err(format!("{} does not fit in {bits} bits", text.trim())),
        (_, Some(float)) if overflows(float) => Err(format!("{} does not fit in a {bits}-bit float", text.trim())),
        (_, Some(float)) if bits == 64 => Ok(float.to_bits().into()),
        (_, Some(float)) if bits == 32 => Ok(clean.parse().unwrap_or(float as f32).to_bits().into()),
        _ => Err(format!("`{}` is not a {bits}-bit number; write one like 0x1f, 31, -1 or 1.5", text.trim())),
    }
}
