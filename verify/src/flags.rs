//! The flags of a contract, which a caller gives or a `; waveproof:` comment holds.

use std::path::{Path, PathBuf};

use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use waveproof_checker::contract::{Kind, ModeRule, Request};
use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::{Diagnostic, Source, SourceLocation};
use waveproof_sim::state::parse_number;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Contract")]
pub struct ContractFlags {
    /// The registers that are used afterwards, such as `s0,v[2:3],scc`
    #[arg(long, value_name = "REGS")]
    pub live_out: Vec<String>,
    /// The registers that are not
    #[arg(long, value_name = "REGS")]
    pub dead: Vec<String>,
    /// A C expression over the inputs, such as 'exec != 0' or 'v0 < 256'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub assume: Vec<String>,
    /// The LLVM IR that both were compiled from, for each function's results
    #[arg(long, value_name = "FILE.ll")]
    pub ir: Option<PathBuf>,
    /// What the programs are [default: by how they end]
    #[arg(long, value_parser = kind_parser())]
    pub kind: Option<Kind>,
    /// The MODE register at the start: a number, or `any` [default: the descriptor's, or LLVM's]
    #[arg(long, value_parser = parse_mode)]
    pub mode: Option<ModeRule>,
    /// Compare a snippet's vector registers only in lanes that are active at its start or end
    #[arg(long)]
    pub active_lanes: bool,
    /// Treat any NaN as equal to any other
    #[arg(long)]
    pub nan_equal: bool,
}

/// What a comment may hold.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Comment {
    #[command(flatten)]
    contract: ContractFlags,
    // The assembler has already taken these.
    #[arg(long = "mcpu")]
    _mcpu: Option<String>,
    #[arg(long = "wave")]
    _wave: Option<String>,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["snippet", "function", "kernel", "shader"]).map(|name| match &*name {
        "snippet" => Kind::Snippet,
        "function" => Kind::Function,
        "kernel" => Kind::Kernel,
        _ => Kind::Shader,
    })
}

fn parse_mode(text: &str) -> Result<ModeRule, String> {
    if text == "any" { Ok(ModeRule::Any) } else { Ok(ModeRule::Given(parse_number(text, 32)? as u32)) }
}

impl ContractFlags {
    /// The flags in the files' comments, and then these. Each file comes with the folder that its paths start from.
    pub fn request<'a>(&self, files: impl IntoIterator<Item = (&'a Path, &'a Module)>) -> Result<Request, Diagnostic> {
        let mut request = Request::default();
        for (folder, module) in files {
            for span in &module.flag_comments {
                let invalid = |message: &str| module.source.error(span.clone(), message.trim_start_matches("error: "));
                let words = shlex::split(&module.source.text()[span.clone()])
                    .ok_or_else(|| invalid("a quote is not closed"))?;
                let comment = Comment::try_parse_from(words)
                    .map_err(|error| invalid(error.to_string().lines().next().unwrap_or("")))?;
                comment.contract.add_to(&mut request, Some(module.source.location(span.start)), folder)?;
            }
        }
        self.add_to(&mut request, None, Path::new(""))?;
        Ok(request)
    }

    fn add_to(&self, request: &mut Request, origin: Option<SourceLocation>, folder: &Path) -> Result<(), Diagnostic> {
        let source = |flag: &str, text: &str| match &origin {
            Some(origin) => Source::new(&format!("{origin}: {flag}"), text).taken_from(origin.clone()),
            None => Source::new(flag, text),
        };
        request.live_out.extend(self.live_out.iter().map(|text| source("--live-out", text)));
        request.dead.extend(self.dead.iter().map(|text| source("--dead", text)));
        request.assumptions.extend(self.assume.iter().map(|text| source("--assume", text)));
        if let Some(path) = &self.ir {
            request.ir = Some(waveproof_ir::parse(&Source::read(&folder.join(path))?)?);
        }
        request.kind = self.kind.or(request.kind);
        request.mode = self.mode.unwrap_or(request.mode);
        request.active_lanes_only |= self.active_lanes;
        request.nans_equal |= self.nan_equal;
        Ok(())
    }
}
