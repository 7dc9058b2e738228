//! A trace as one page that works offline.
//!
//! The page is a fixed template, a style sheet and a script. All that comes from the user's file is in one JSON block,
//! which the script only ever puts into text nodes. The steps go beside it as compressed words.

mod steps;

use serde_json::{Value, json};
use waveproof_checker::Verdict;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::Format;

use self::steps::Layout;
use crate::comparison::Comparison;
use crate::explain::Meaning;
use crate::lanes::{LARGEST_DECIMAL, Radix};
use crate::listing::{Input, Operand, Recording, Site};
use crate::matrix::Map;
use crate::text::Look;
use crate::trace::{ByteSource, End, Route, byte_sources};

const SCRIPTS: [&str; 7] = [
    include_str!("model.js"),
    include_str!("dom.js"),
    include_str!("diagrams.js"),
    include_str!("matrix.js"),
    include_str!("grid.js"),
    include_str!("side.js"),
    include_str!("page.js"),
];

/// `look` gives the lane and the radix that the page opens with.
pub fn page(recording: &Recording, look: Look) -> String {
    document(json!({ "sides": [side(recording)], "lane": look.lane }), look)
}

/// One program, under its verdict against something that has no steps.
pub fn verdict_page(recording: &Recording, verdict: Verdict, headline: &str, look: Look) -> String {
    let verdict = verdict.to_string();
    document(json!({ "sides": [side(recording)], "lane": look.lane, "headline": headline, "verdict": verdict }), look)
}

pub fn comparison_page(comparison: &Comparison, look: Look) -> String {
    let partings = comparison.partings.iter().map(|parting| {
        let difference = &parting.difference;
        json!({ "place": difference.place(), "lane": difference.lane, "values": difference.values.each_ref().map(ToString::to_string), "steps": parting.steps })
    });
    // A digit for each row: 1 if BEFORE steps, plus 2 if AFTER does.
    let digit = |[before, after]: &[Option<usize>; 2]| {
        char::from(b'0' + u8::from(before.is_some()) + 2 * u8::from(after.is_some()))
    };
    let data = json!({
        "sides": comparison.sides.each_ref().map(side),
        "lane": look.lane.unwrap_or_else(|| comparison.telling_lane()),
        "headline": comparison.headline,
        "verdict": comparison.verdict.map(|verdict| verdict.to_string()),
        "rows": comparison.rows.iter().map(digit).collect::<String>(),
        "partings": partings.collect::<Vec<_>>(),
    });
    document(data, look)
}

fn document(mut data: Value, look: Look) -> String {
    data["radix"] = json!(Radix::ALL.iter().find(|(radix, _)| *radix == look.radix).map(|(_, name)| name));
    data["largestDecimal"] = json!(LARGEST_DECIMAL);
    let source = |source: &ByteSource| match *source {
        ByteSource::Byte(byte) => json!({ "byte": byte }),
        ByteSource::Sign(byte) => json!({ "byte": byte, "sign": true }),
        ByteSource::Constant(value) => json!({ "constant": value }),
    };
    data["byteSources"] = byte_sources().iter().map(source).collect();
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = SCRIPTS.join("\n"),
        // Without a `<`, nothing can end the block early.
        data = data.to_string().replace('<', "\\u003c"),
    )
}

fn side(recording: &Recording) -> Value {
    let (trace, listing, layout) = (&recording.trace, &recording.listing, Layout::new(recording));
    let mut layouts = Vec::new();
    let site = |(&index, own): (&usize, _)| (index.to_string(), site(recording, index, own, &layout, &mut layouts));
    let sites: Value = listing.sites.iter().map(site).collect();
    let routes = trace.routes.iter().map(|route| match route {
        Route::One(lane) => json!(lane),
        Route::Each(lanes) => json!(lanes),
    });
    let events =
        trace.steps.iter().enumerate().filter(|(_, step)| !trace.events(step).is_empty()).map(|(index, step)| {
            (index.to_string(), trace.events(step).iter().map(|emitted| emitted.event.to_string()).collect::<Value>())
        });
    json!({
        "file": recording.file(),
        "target": recording.target(),
        "lanes": trace.start.wave.lanes(),
        "conclusion": trace.conclusion(),
        "finished": matches!(trace.end, End::Finished(_)),
        "lines": listing.lines,
        "sites": sites,
        "layouts": layouts,
        "registers": listing.registers.iter().map(|own| operand(own, &layout)).collect::<Value>(),
        "routes": routes.collect::<Value>(),
        "events": events.collect::<Value>(),
        "size": layout.size,
        "count": trace.steps.len(),
        "words": steps::encode(trace, &layout),
    })
}

fn site(recording: &Recording, index: usize, site: &Site, layout: &Layout, layouts: &mut Vec<Value>) -> Value {
    let module = recording.run.module;
    let matrices =
        Map::all(&module.instructions[index], module.target).into_iter().map(|map| matrix(&map, layout, layouts));
    let operands = |own: &[Operand]| own.iter().map(|own| operand(own, layout)).collect::<Value>();
    let input = |input: Input| match input {
        Input::Reg(reg) => operand(&Operand::all([reg], recording.trace.start.wave)[0], layout),
        Input::Constant(value) => json!({ "name": "constant", "constant": value }),
    };
    let meaning = Meaning::of(recording.run.module, index).map_or_else(
        |reason| json!({ "lines": [reason] }),
        |Meaning { lines, exec, implicit }| json!({ "lines": lines, "exec": exec, "implicit": implicit }),
    );
    json!({
        "line": site.line,
        "text": site.text,
        "reads": operands(&site.reads),
        "writes": operands(&site.writes),
        "permutes": site.permutes.map(|inputs| inputs.map(input)),
        "meaning": meaning,
        "matrices": matrices.collect::<Value>(),
    })
}

/// The instructions of one form share their entries in `layouts`.
fn matrix(map: &Map, layout: &Layout, layouts: &mut Vec<Value>) -> Value {
    let cells = map.cells.iter().map(|copies| copies.iter().map(|cell| cell.lane + 64 * cell.bit).collect::<Value>());
    let own = json!({
        "name": map.name,
        "title": map.title(),
        "element": map.element.to_string(),
        "bits": map.element.bits(),
        "numbers": (0..if map.element.bits() <= 8 { 1 << map.element.bits() } else { 0 }).map(|bits| map.number(bits)).collect::<Value>(),
        "shape": map.shape,
        "cells": cells.collect::<Value>(),
    });
    let number = layouts.iter().position(|known| *known == own).unwrap_or(layouts.len());
    layouts.extend((number == layouts.len()).then_some(own));
    let (names, words): (Vec<_>, Vec<_>) =
        map.registers.regs().map(|reg| (reg.to_string(), layout.offset(reg))).unzip();
    json!({ "layout": number, "names": names, "words": words })
}

fn operand(operand: &Operand, layout: &Layout) -> Value {
    let kind = match operand.range.first {
        _ if operand.is_mask => "mask",
        Reg::Scc => "bit",
        reg if reg.is_vector() => "vector",
        _ => "scalar",
    };
    let words: Vec<_> = operand.range.regs().map(|reg| layout.offset(reg)).collect();
    json!({ "name": operand.name, "kind": kind, "words": words, "float": operand.float.map(Format::bits) })
}
