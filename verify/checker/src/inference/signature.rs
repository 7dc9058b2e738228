//! What an LLVM function's signature says of the contract.

use waveproof_ir::abi::{Abi, Form, Interface, Place};
use waveproof_ir::{CallingConvention, Function, Module, Prim};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::uop::Format;

use crate::contract::{Convention, Kind, Returned};

#[derive(Clone, Debug)]
pub struct Signature {
    pub kind: Kind,
    pub convention: Convention,
    pub results: Vec<Returned>,
    /// Whether the function itself writes single lanes, and so may change inactive ones.
    pub writes_lanes: bool,
}

/// The function with this name or, for a snippet without one, the file's only function.
pub fn find<'m>(ir: &'m Module, name: Option<&str>) -> Result<&'m Function, Diagnostic> {
    match (name, &ir.functions[..]) {
        (Some(name), _) if let Some(function) = ir.function(name) => Ok(function),
        (None, [only]) => Ok(only),
        _ => {
            let wanted = name.map_or("exactly one function".to_owned(), |name| format!("@{name}"));
            Err(Diagnostic::new(format!("{} does not define {wanted}", ir.source.name())))
        }
    }
}

impl Signature {
    /// It needs only the `define` line, so that it works whatever the body is.
    pub fn of(ir: &Module, function: &Function, abi: &Abi) -> Result<Signature, Diagnostic> {
        let interface =
            Interface::of(function, abi).map_err(|reason| ir.source.error(function.span.clone(), reason))?;
        Ok(Signature::with_interface(ir, function, &Interface { shadows: Vec::new(), ..interface }))
    }

    pub fn with_interface(ir: &Module, function: &Function, interface: &Interface) -> Signature {
        let mut results: Vec<Returned> = Vec::new();
        for piece in &interface.result {
            let Place::Reg(reg) = piece.place else { continue };
            let format = match (piece.prim, piece.form) {
                (_, Form::Widened) => Some(Format::F32),
                (Prim::BFloat, _) => None,
                (prim, _) => prim.format(),
            };
            match results.last_mut().filter(|lower| lower.reg == reg) {
                Some(lower) => lower.mask |= piece.mask(),
                None => results.push(Returned { reg, mask: piece.mask(), format, upper: piece.word % 2 == 1 }),
            }
        }
        let result_vgprs = results.iter().filter(|result| result.reg.is_vector()).count() as u8;
        let shadows = interface.shadows.iter().map(|shadow| shadow.register());
        results.extend(shadows.map(|reg| Returned { reg, mask: !0, format: None, upper: false }));
        let kind = match function.convention {
            CallingConvention::Kernel => Kind::Kernel,
            convention if convention.is_shader() => Kind::Shader,
            _ => Kind::Function,
        };
        let writes_lanes = match &function.body {
            Ok(body) => body.calls("amdgcn.writelane"),
            Err(_) => ir.source.text()[function.span.clone()].contains("@llvm.amdgcn.writelane"),
        };
        Signature { kind, convention: Convention::of(ir, function, result_vgprs), results, writes_lanes }
    }
}
