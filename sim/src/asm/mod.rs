//! Assembly text in, instructions out, and back.

mod instruction;
mod module;

pub use instruction::*;
pub use module::*;

use crate::diagnostic::{Diagnostic, Source};
use crate::target::Wave;

/// What the user said of the target. A file that names another processor or wave size is an error.
#[derive(Clone, Debug, Default)]
pub struct TargetRequest {
    pub mcpu: Option<String>,
    pub wave: Option<Wave>,
}

/// Parses a whole compiler output or a bare snippet.
pub fn parse(_source: &Source, _request: &TargetRequest) -> Result<Module, Diagnostic> {
    todo!()
}

/// Parses two files for one target, which either of them may name.
pub fn parse_pair(_sources: [&Source; 2], _request: &TargetRequest) -> Result<[Module; 2], Diagnostic> {
    todo!()
}
