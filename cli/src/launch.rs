//! `waveproof run --groups`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;
use waveproof_sim::asm::{Function, Module};
use waveproof_sim::diagnostic::{Diagnostic, read_limited};
use waveproof_sim::launch::{Grid, Launch, MAX_BUFFER_BYTES, Value};
use waveproof_sim::run::{self, Stopped};
use waveproof_sim::state::parse_number;

use crate::output;

/// A launch that ends sooner shows no progress bar.
const QUIET: Duration = Duration::from_millis(500);

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Launching a kernel")]
pub struct LaunchFlags {
    /// How many work-groups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_sizes, requires = "group_size")]
    groups: Option<[u32; 3]>,
    /// How many work-items in each
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_sizes, requires = "groups")]
    group_size: Option<[u32; 3]>,
    /// The next argument: a number, in:FILE, out:FILE:BYTES, or inout:FILE:RESULT
    #[arg(long = "arg", value_name = "VALUE", value_parser = parse_argument, requires = "groups", allow_hyphen_values = true)]
    arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
enum Argument {
    Number(String),
    In(PathBuf),
    Out(PathBuf, usize),
    InOut(PathBuf, PathBuf),
}

fn parse_sizes(text: &str) -> Result<[u32; 3], String> {
    let given: Vec<u32> =
        text.split(',').map(|size| Ok(parse_number(size, 32)? as u32)).collect::<Result<_, String>>()?;
    if given.len() > 3 {
        return Err("a grid has at most three dimensions".into());
    }
    Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1)))
}

fn parse_argument(text: &str) -> Result<Argument, String> {
    Ok(match text.split_once(':') {
        None => Argument::Number(text.into()),
        Some(("in", path)) => Argument::In(path.into()),
        Some(("out", rest)) => {
            let (path, bytes) = rest.rsplit_once(':').ok_or("give the size, as in out:result.bin:4096")?;
            Argument::Out(path.into(), parse_number(bytes, 32)? as usize)
        }
        Some(("inout", rest)) => {
            let (from, to) = rest.rsplit_once(':').ok_or("give both files, as in inout:first.bin:result.bin")?;
            Argument::InOut(from.into(), to.into())
        }
        Some(_) => return Err("expected a number, in:FILE, out:FILE:BYTES or inout:FILE:RESULT".into()),
    })
}

impl Argument {
    fn value(&self) -> Result<Value, Diagnostic> {
        match self {
            Argument::Number(text) => Ok(Value::Number(text.clone())),
            Argument::Out(path, bytes) => {
                let mut zeros = Vec::new();
                let too_large = |_| Diagnostic::new(format!("there is not enough memory for {}", path.display()));
                zeros.try_reserve_exact(*bytes).map_err(too_large)?;
                zeros.resize(*bytes, 0);
                Ok(Value::Buffer(zeros))
            }
            Argument::In(path) | Argument::InOut(path, _) => read_limited(path, MAX_BUFFER_BYTES).map(Value::Buffer),
        }
    }
}

impl LaunchFlags {
    pub fn is_given(&self) -> bool {
        self.groups.is_some()
    }

    /// Runs the grid and, unless it stops early, writes its outputs.
    pub fn launch(
        &self,
        module: &Module,
        kernel: &Function,
        options: run::Options,
        json: bool,
        warnings: &[String],
    ) -> Result<Option<Stopped>, Diagnostic> {
        let grid = Grid { groups: self.groups.unwrap_or([1; 3]), group_size: self.group_size.unwrap_or([1; 3]) };
        let values: Vec<Value> = self.arguments.iter().map(Argument::value).collect::<Result<_, _>>()?;
        let launch = Launch::new(module, kernel, grid, &values, options)?;
        drop(values);

        let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} groups, {eta} left")
            .expect("the template is valid");
        let bar =
            ProgressBar::with_draw_target(Some(launch.group_count()), ProgressDrawTarget::hidden()).with_style(style);
        let start = Instant::now();
        let result = launch.run(|groups| {
            if start.elapsed() > QUIET && bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(groups);
        });
        let seconds = start.elapsed().as_secs_f64();
        bar.finish_and_clear();
        let instructions = match result {
            Ok(instructions) => instructions,
            Err(stopped) => return Ok(Some(stopped)),
        };

        for (index, argument) in self.arguments.iter().enumerate() {
            if let Argument::Out(path, _) | Argument::InOut(_, path) = argument {
                output::write_file(path, &launch.buffer(index))?;
            }
        }
        let groups = launch.group_count();
        match json {
            true => output::print_json(
                &json!({ "state": {}, "groups": groups, "instructions": instructions, "seconds": seconds, "warnings": warnings }),
            )?,
            false => {
                output::print(&format!("ran {groups} groups: {instructions} wave-instructions in {seconds:.3} s\n"))?
            }
        }
        Ok(None)
    }
}
