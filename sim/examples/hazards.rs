//! Looks for missing waits, for `scripts/conformance-hazards`.
//!
//! Each line of standard input is `{"mcpu", "wave", "text", "rewrites": [TEXT..]}`. Its answer is `{"error"}`, or
//! `{"functions", "faults": [..], "added": [[..]..]}` with the faults of the text and those that each rewrite adds.

use std::error::Error;
use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::hazard::{self, Hazard};
use waveproof_sim::target::Wave;

#[derive(Deserialize)]
struct Request {
    mcpu: String,
    wave: u32,
    text: String,
    rewrites: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    for line in io::stdin().lines() {
        let answer = answer(&serde_json::from_str(&line?)?);
        println!("{}", answer.unwrap_or_else(|error| json!({ "error": error.message() })));
    }
    Ok(())
}

fn answer(request: &Request) -> Result<Value, Diagnostic> {
    let wave = Some(if request.wave == 32 { Wave::W32 } else { Wave::W64 });
    let target = TargetRequest { mcpu: Some(request.mcpu.clone()), wave };
    let parse = |text: &str| asm::parse(&Source::new("line", text), &target);
    let module = parse(&request.text)?;
    let added_by = |text: &String| {
        let rewrite = parse(text)?;
        let pairs = module.functions.iter().zip(&rewrite.functions);
        let added =
            pairs.flat_map(|(before, after)| hazard::compare((&module, before), (&rewrite, after), &|_| true).added);
        Ok(described(added, &rewrite))
    };
    Ok(json!({
        "functions": module.functions.len(),
        "faults": described(module.functions.iter().flat_map(|function| hazard::faults(&module, function)), &module),
        "added": request.rewrites.iter().map(added_by).collect::<Result<Vec<_>, Diagnostic>>()?,
    }))
}

fn described(faults: impl Iterator<Item = Hazard>, module: &Module) -> Vec<String> {
    faults.map(|fault| fault.describe(module)).collect()
}
