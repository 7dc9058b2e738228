//! A trace as text for a terminal of 80 columns. Colour adds emphasis, never meaning.

mod pair;
mod values;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
pub use pair::side_by_side;
pub(crate) use pair::wrap;
use rustc_hash::FxHashMap;
use waveproof_sim::engine::set_bits;
use waveproof_sim::memory::Touch;
use waveproof_sim::reg::Reg;

use crate::lanes::{Radix, name_lanes, stretches};
use crate::listing::{Input, Operand, Recording, printable};
use crate::trace::{Cursor, Registers, Route, Step, byte_sources};

pub(crate) const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CHANGED: Style = AnsiColor::Yellow.on_default().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();
/// How many stores or byte routes one step lists.
const MAX_LISTED: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub radix: Radix,
    /// Show this lane alone.
    pub lane: Option<usize>,
    pub colour: bool,
    pub width: usize,
}

impl Default for Look {
    fn default() -> Look {
        Look { radix: Radix::Auto, lane: None, colour: false, width: 80 }
    }
}

impl Look {
    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// The whole trace, in pieces, so that a long one is never held as text all at once.
pub fn listing<'r>(recording: &'r Recording, look: Look) -> impl Iterator<Item = String> + 'r {
    let (trace, mut heading) = (&recording.trace, String::new());
    _ = writeln!(heading, "{}: {}", look.paint(BOLD, &recording.file()), recording.target());
    let exec = &Operand::all([Reg::ExecLo], trace.start.wave)[0];
    look.operand(&mut heading, "", exec, &trace.start, values::Marks { active: !0, changed: 0 });

    let (mut cursor, mut shown) = (Cursor::new(trace), Shown::default());
    let steps = trace.steps.iter().zip(1..).map(move |(step, number)| {
        cursor.seek(trace, number);
        let title = recording.site(step).map_or("edit".into(), |site| format!("line {}: {}", site.line, site.text));
        let mut text = format!("\n{} {}\n", look.paint(DIM, &format!("#{number}")), look.paint(BOLD, &title));
        details(&mut text, recording, &cursor, look, &mut shown);
        text
    });
    [heading].into_iter().chain(steps).chain([format!("\n{}\n", printable(&trace.conclusion()))])
}

/// What the step that led to the cursor read and did.
pub fn step(recording: &Recording, cursor: &Cursor, look: Look) -> String {
    let mut text = String::new();
    details(&mut text, recording, cursor, look, &mut Shown::default());
    text
}

/// One register as it is at the cursor.
pub fn register(operand: &Operand, cursor: &Cursor, look: Look) -> String {
    let mut text = String::new();
    look.operand(&mut text, "", operand, &cursor.after, values::Marks { active: cursor.after.exec(), changed: 0 });
    text
}

/// The step under which each register's present value was printed as a grid.
type Shown = FxHashMap<Reg, usize>;

fn details(out: &mut String, recording: &Recording, cursor: &Cursor, look: Look, shown: &mut Shown) {
    let trace = &recording.trace;
    let Some(step) = cursor.step(trace) else { return };
    let site = recording.site(step);
    let mut show = |out: &mut String, label, operand: &Operand, registers, changed| {
        let earlier: Vec<_> = operand.range.regs().map(|reg| shown.get(&reg).copied()).collect();
        match earlier[0].filter(|_| label == "in" && earlier.iter().all(|it| *it == earlier[0])) {
            Some(number) => values::row(out, label, &operand.name, &look.paint(DIM, &format!("as at #{number}"))),
            None if look.operand(out, label, operand, registers, values::Marks { active: step.exec, changed }) => {
                shown.extend(operand.range.regs().map(|reg| (reg, cursor.position())))
            }
            None => operand.range.regs().for_each(|reg| _ = shown.remove(&reg)),
        }
    };
    site.iter().flat_map(|site| &site.reads).for_each(|operand| show(out, "in", operand, &cursor.before, 0));
    match trace.route(step) {
        Some(Route::One(lane)) => values::row(out, "from", &format!("lane {lane}"), ""),
        Some(Route::Each(sources)) => look.sources(out, sources),
        None => {}
    }
    if let Some(inputs) = site.and_then(|site| site.permutes) {
        byte_routes(out, inputs, &cursor.before, look.lane.map_or(step.exec, |lane| 1 << lane));
    }
    for operand in recording.written(step) {
        let changes = trace.changes(step).iter().filter(|change| operand.range.contains(change.reg));
        show(out, "out", &operand, &cursor.after, changes.fold(0, |lanes, change| lanes | change.lanes));
    }
    effects(recording, step, look).iter().for_each(|effect| _ = writeln!(out, "  {effect}"));
}

fn byte_routes(out: &mut String, inputs: [Input; 3], registers: &Registers, lanes: u64) {
    let names = [0, 1].map(|n| if let Input::Reg(reg) = inputs[n] { reg.to_string() } else { format!("src{n}") });
    let selector = |lane| match inputs[2] {
        Input::Reg(reg) => registers.value(reg.into(), lane) as u32,
        Input::Constant(value) => value,
    };
    let mut routes = stretches(set_bits(lanes).map(|lane| (lane, selector(lane))));
    let is_uniform = routes.windows(2).all(|pair| pair[0].1 == pair[1].1);
    routes.truncate(if is_uniform { 1 } else { usize::MAX });
    for (lanes, selector) in routes.iter().take(MAX_LISTED) {
        let byte = |n: u8| byte_sources()[usize::from(n)].display([&names[0], &names[1]]).to_string();
        let place = if is_uniform { String::new() } else { format!("  {}", name_lanes(lanes.clone(), 0)) };
        values::row(out, "bytes", "3..0", &(selector.to_be_bytes().map(byte).join(" ") + &place));
    }
    if routes.len() > MAX_LISTED {
        values::row(out, "", "", "... (--lane shows any one)");
    }
}

/// A step's stores, events and branch, one to a line.
fn effects(recording: &Recording, step: &Step, look: Look) -> Vec<String> {
    let in_focus = |lane: u8| look.lane.is_none_or(|focus| focus == usize::from(lane));
    let stores: Vec<_> = recording.trace.stores(step).iter().filter(|store| in_focus(store.lane)).collect();
    let mut lines: Vec<String> = stores.iter().take(MAX_LISTED).map(|store| look.store(store)).collect();
    lines.extend((stores.len() > MAX_LISTED).then(|| format!("      and {} more", stores.len() - MAX_LISTED)));
    for emitted in recording.trace.events(step) {
        let first = emitted.values.iter().find(|(lane, _)| in_focus(*lane));
        let value = first.map_or(String::new(), |(lane, value)| format!(": {value:#010x} in lane {lane}"));
        lines.push(format!("{}{value}", emitted.event));
    }
    lines.extend(step.taken.map(|taken| if taken { "taken" } else { "not taken" }.to_owned()));
    lines
}

impl Look {
    fn store(self, store: &Touch) -> String {
        let (first, bytes) = (store.mask.trailing_zeros() / 8, store.mask.count_ones() as usize / 8);
        let value = match bytes {
            4 => self.radix.notation(&[store.value.into()], 1, None).show(store.value.into()),
            _ => format!("{:#0digits$x}", store.value >> (8 * first), digits = 2 + 2 * bytes),
        };
        let lane = if self.lane.is_none() { format!("  lane {}", store.lane) } else { String::new() };
        format!("store {} = {value}{lane}", store.at.offset(first.into()))
    }
}
