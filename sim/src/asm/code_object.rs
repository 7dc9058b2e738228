//! Puts what LLVM's tools print of a code object together, as a compiler would have written it.
//!
//! Descriptors are decoded here. `llvm-objdump` refuses most of those that LLVM 14 to 19 wrote for gfx10 and later.

use rustc_hash::FxHashMap;

use crate::target::{Feature, Generation, Target};

/// The output of three commands.
#[derive(Clone, Copy, Debug)]
pub struct CodeObject<'a> {
    /// `llvm-objdump -d`
    pub listing: &'a str,
    /// `llvm-readelf --notes`
    pub notes: &'a str,
    /// `llvm-objdump -t -s -j .rodata`
    pub constants: &'a str,
}

/// The words of a kernel descriptor.
type Words = [u32; 16];
const RSRC1: usize = 12;
const RSRC2: usize = 13;
const PROPERTIES: usize = 14;

/// The fields that bear on a run, each with its word, its lowest bit and its width.
const FIELDS: [(&str, usize, u32, u32); 27] = [
    ("group_segment_fixed_size", 0, 0, 32),
    ("private_segment_fixed_size", 1, 0, 32),
    ("kernarg_size", 2, 0, 32),
    ("next_free_vgpr", RSRC1, 0, 6),
    ("float_round_mode_32", RSRC1, 12, 2),
    ("float_round_mode_16_64", RSRC1, 14, 2),
    ("float_denorm_mode_32", RSRC1, 16, 2),
    ("float_denorm_mode_16_64", RSRC1, 18, 2),
    ("dx10_clamp", RSRC1, 21, 1),
    ("ieee_mode", RSRC1, 23, 1),
    ("system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1),
    ("user_sgpr_count", RSRC2, 1, 5),
    ("system_sgpr_workgroup_id_x", RSRC2, 7, 1),
    ("system_sgpr_workgroup_id_y", RSRC2, 8, 1),
    ("system_sgpr_workgroup_id_z", RSRC2, 9, 1),
    ("system_sgpr_workgroup_info", RSRC2, 10, 1),
    ("system_vgpr_workitem_id", RSRC2, 11, 2),
    ("user_sgpr_private_segment_buffer", PROPERTIES, 0, 1),
    ("user_sgpr_dispatch_ptr", PROPERTIES, 1, 1),
    ("user_sgpr_queue_ptr", PROPERTIES, 2, 1),
    ("user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1),
    ("user_sgpr_dispatch_id", PROPERTIES, 4, 1),
    ("user_sgpr_flat_scratch_init", PROPERTIES, 5, 1),
    ("user_sgpr_private_segment_size", PROPERTIES, 6, 1),
    ("wavefront_size32", PROPERTIES, 10, 1),
    ("user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7),
    ("user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9),
];

impl CodeObject<'_> {
    /// The listing, followed by whichever of the target, the descriptors and the metadata there are.
    pub fn to_assembly(self) -> String {
        let mut text = self.listing.to_owned();
        let document = self.notes.split_once("---\n").and_then(|(_, rest)| rest.split_once("\n...\n"));
        let Some((metadata, _)) = document else { return text };
        if let Some(id) = metadata.lines().find_map(|line| line.strip_prefix("amdhsa.target:")) {
            let id = id.trim().trim_matches('\'');
            text += &format!(".amdgcn_target \"{id}\"\n");
            // The parser reports a processor that it does not know.
            if let Ok(target) = Target::new(id.splitn(5, '-').last().unwrap_or(id), None) {
                text.extend(self.descriptors().map(|(kernel, words)| directives(kernel, &words, target)));
            }
        }
        let block = if metadata.contains("amdpal.pipelines:") { "amdgpu_pal_metadata" } else { "amdgpu_metadata" };
        format!("{text}.{block}\n{metadata}\n.end_{block}\n")
    }

    fn descriptors(&self) -> impl Iterator<Item = (&str, Words)> {
        let (symbols, dump) = self.constants.split_once("Contents of section").unwrap_or_default();
        let hex = |word: &str| u64::from_str_radix(word, 16).ok();
        // A row has an address and four words, with their bytes in address order.
        let row = |line: &str| {
            let numbers: Vec<u64> = line.split_whitespace().take(5).map_while(hex).collect();
            let [address, words @ ..]: [u64; 5] = numbers.try_into().ok()?;
            Some((address, words.map(|word| (word as u32).swap_bytes())))
        };
        let rows: FxHashMap<u64, [u32; 4]> = dump.lines().filter_map(row).collect();
        symbols.lines().filter(|line| line.contains(" .rodata\t")).filter_map(move |line| {
            let (address, kernel) = (hex(line.split(' ').next()?)?, line.rsplit(' ').next()?.strip_suffix(".kd")?);
            let own = (0..4).map(|n| rows.get(&address.wrapping_add(16 * n)).copied()).collect::<Option<Vec<_>>>()?;
            Some((kernel, own.concat().try_into().ok()?))
        })
    }
}

fn directives(kernel: &str, words: &Words, target: Target) -> String {
    let has_large_granules = words[PROPERTIES] >> 10 & 1 == 1 || target.has(Feature::Cdna2);
    let directive = |(name, word, lowest, width): (&str, usize, u32, u32)| {
        let value = match (name, words[word] >> lowest & u32::MAX >> (32 - width)) {
            ("dx10_clamp" | "ieee_mode", _) if target.generation() >= Generation::Gfx12 => return None,
            ("next_free_vgpr", granules) => (granules + 1) * if has_large_granules { 8 } else { 4 },
            (_, value) => value,
        };
        Some(format!(".amdhsa_{name} {value}\n"))
    };
    let fields: String = FIELDS.into_iter().filter_map(directive).collect();
    format!(".amdhsa_kernel \"{kernel}\"\n{fields}.end_amdhsa_kernel\n")
}
