//! The LDS that a launch adds comes out of what the kernel's own leaves.

use waveproof_ir::Prim;
use waveproof_ir::address_space::LOCAL;
use waveproof_sim::asm::Encoding;
use waveproof_sim::uop::Space;

use super::{Before, Obligation, own_descriptor};
use crate::{Assembly, Pair};

/// The compiler may align a variable to this, and promote it to a wider access.
const RAISED_ALIGN: u64 = 16;

/// Whether AFTER reserves more than BEFORE needs, in a kernel that is launched with more.
pub fn crowded_out(pair: &Pair, before: Before, after: Assembly) -> Option<Obligation> {
    let size = own_descriptor(after).and(after.function.resources.lds_bytes)?;
    let (is_dynamic, needed) = match before {
        Before::Code(code) => {
            let (arguments, fixed) = (&own_descriptor(code)?.arguments, code.function.resources.lds_bytes?);
            let kinds = ["dynamic_shared_pointer", "hidden_dynamic_lds_size"];
            let has_none_of_its_own = fixed == 0
                && pair.programs[0].blocks.iter().flat_map(|block| block.graph.nodes()).any(|(_, node)| {
                    let instruction = code.module.instructions.get(node.origin as usize);
                    node.op.space() == Some(Space::Lds) && instruction.is_some_and(|it| it.encoding == Encoding::Ds)
                });
            (has_none_of_its_own || arguments.iter().flatten().any(|it| kinds.contains(&&*it.kind)), fixed)
        }
        Before::Ir(ir) => {
            let in_lds = |name: &&str| ir.module.globals.get(*name).filter(|it| it.space == LOCAL);
            let is_dynamic = ir.function.named_globals().iter().filter_map(in_lds).any(|it| it.ty.size() == 0)
                || ir.function.parameters.iter().any(|it| it.ty.prim() == Some(Prim::Pointer(LOCAL)));
            let variables = ir.module.globals.values().filter(|it| it.space == LOCAL);
            let padded = variables.map(|it| it.ty.size().saturating_add(it.align.max(RAISED_ALIGN)));
            let asked = ir.function.attribute("amdgpu-lds-size").and_then(|it| it.split(',').next()?.parse().ok());
            (is_dynamic && !ir.function.may_promote_allocas(), padded.fold(asked.unwrap_or(0), u64::saturating_add))
        }
    };
    (is_dynamic && size > needed)
        .then(|| Obligation::Narrowed { field: "group_segment_fixed_size".into(), value: size.to_string() })
}
