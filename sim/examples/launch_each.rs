//! Launches each kernel of a file on one wave, for `scripts/conformance-host`.
//!
//! `launch_each FILE.s INPUT BYTES` gives every kernel the file INPUT and BYTES zeros as its two buffers. It prints
//! a line for each: the name, and then the second buffer in hex or `error: MESSAGE`.

use std::error::Error;
use std::path::Path;

use waveproof_sim::asm::{self, Function, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::launch::{Grid, Launch, Value};
use waveproof_sim::run::Options;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, input, bytes] = &arguments[..] else { return Err("usage: launch_each FILE.s INPUT BYTES".into()) };
    let source = Source::read(Path::new(file)).map_err(|error| error.to_string())?;
    let module = asm::parse(&source, &TargetRequest::default()).map_err(|error| error.to_string())?;
    let buffers = [Value::Buffer(std::fs::read(input)?), Value::Buffer(vec![0; bytes.parse()?])];
    for kernel in module.functions.iter().filter(|function| function.descriptor.is_some()) {
        let answer = launch(&module, kernel, &buffers).unwrap_or_else(|error| format!("error: {error}"));
        println!("{} {}", kernel.name.as_deref().unwrap_or_default(), answer.replace('\n', " "));
    }
    Ok(())
}

fn launch(module: &Module, kernel: &Function, buffers: &[Value]) -> Result<String, Box<dyn Error>> {
    let grid = Grid { groups: [1; 3], group_size: [module.target.wave().lanes() as u32, 1, 1] };
    let launch = Launch::new(module, kernel, grid, buffers, Options::default())?;
    launch.run(|_| {})?;
    let digits = launch.buffer(1).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    Ok(digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect())
}
