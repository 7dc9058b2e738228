//! Assembly text in, instructions out, and back.
//!
//! A file goes through `statement` (lines), `choose_target`, `file` (functions and data) and `link` (addresses). Each
//! instruction goes through `reader`, which tries the `forms` of its mnemonic until one `fit`s, and then `rules`.
//!
//! Analyses ask an instruction's [`opcode`] what it does, a [`target`] for its features, and [`mod@cfg`] where control
//! goes.

mod build;
pub mod cache;
pub mod cfg;
mod choose_target;
mod code_object;
mod constant;
mod cursor;
mod data;
mod descriptor;
pub mod diagnostic;
mod encoding;
mod explain;
mod expression;
mod field;
mod file;
mod fit;
mod forms;
mod functions;
mod instruction;
mod link;
mod linkage;
mod metadata;
mod modifier;
mod module;
pub mod opcode;
mod placement;
mod print;
mod queries;
mod reader;
mod relink;
mod rules;
mod samples;
mod special;
mod statement;
mod symbols;
mod syntax;
pub mod target;

pub use build::{Place, places};
pub use code_object::CodeObject;
pub use descriptor::extra_sgprs;
pub use encoding::Encoding;
pub use forms::{InstructionSet, mnemonics};
pub use instruction::*;
pub use linkage::*;
pub use module::*;
pub use placement::{IMAGE, PLACEABLE, Placement};
pub use samples::samples;
pub use syntax::{EXAMPLE_LABEL, Syntax, syntax};

use self::choose_target::Claims;
use self::cursor::Cursor;
use self::expression::ExprValue;
use self::reader::Reader;
use self::statement::Listing;
use crate::diagnostic::{Diagnostic, Source};
use crate::target::{Target, Wave};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What the user said of the target. A file that names another processor or wave size is an error.
#[derive(Clone, Debug, Default)]
pub struct TargetRequest {
    pub mcpu: Option<String>,
    pub wave: Option<Wave>,
}

impl From<Target> for TargetRequest {
    fn from(target: Target) -> TargetRequest {
        TargetRequest { mcpu: Some(target.id()), wave: Some(target.wave()) }
    }
}

/// Parses a whole compiler output or a bare snippet.
pub fn parse(source: &Source, request: &TargetRequest) -> Result<Module> {
    parse_all([source], request).map(|[module]| module)
}

/// Parses two files for one target, which either of them may name. Either may have a kernel's descriptor, too.
pub fn parse_pair(sources: [&Source; 2], request: &TargetRequest) -> Result<[Module; 2]> {
    let [mut first, mut second] = parse_all(sources, request)?;
    descriptor::lend(&first.functions, &mut second.functions, true);
    descriptor::lend(&second.functions, &mut first.functions, false);
    Ok([first, second])
}

/// Parses one instruction, without a label or a comment. Symbols keep their text and get no value.
pub fn parse_instruction(text: &str, target: Target) -> Result<Instruction> {
    let mut reader = Reader { cursor: Cursor::new(text, 0..text.len()), scope: &mut |_, _| ExprValue::Unknown, target };
    reader.instruction().map_err(|error| error.in_source(&Source::new("<instruction>", text)))
}

fn parse_all<const N: usize>(sources: [&Source; N], request: &TargetRequest) -> Result<[Module; N]> {
    let mut claims = Claims::new(request)?;
    let mut listings = Vec::with_capacity(N);
    for source in sources {
        source.require_plain_text()?;
        let listing = Listing::scan(source.text()).and_then(|listing| claims.read(&listing, source).map(|()| listing));
        listings.push(listing.map_err(|error| error.in_source(source))?);
    }
    if let Some((_, empty)) = listings.iter().zip(sources).find(|(listing, _)| listing.statements.is_empty())
        && !claims.has_processor()
    {
        return Err(Diagnostic::new(format!("{} has no instructions", empty.name())));
    }
    let modules = claims.parse(sources[0].name(), |target| {
        let parse_one = |(index, (listing, source)): (usize, (&Listing, &Source))| {
            let contents = file::walk(listing, target);
            let module = contents.and_then(|contents| {
                link::link(contents, source, target, &listing.flag_comments, &Placement::default())
            });
            let module = module.map(|module| Module { lacks_data: listing.lacks_data(), ..module });
            module.map_err(|error| (index, error.in_source(source)))
        };
        listings.iter().zip(sources).enumerate().map(parse_one).collect()
    })?;
    Ok(modules.try_into().expect("each source gives one module"))
}
