//! Puts what LLVM's tools print of a code object together, as a compiler would have written it.
//!
//! Descriptors are decoded here. `llvm-objdump` refuses most of those that LLVM 14 to 19 wrote for gfx10 and later.

use rustc_hash::FxHashMap;

use super::descriptor::bits;
use crate::target::{Target, Wave};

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
    let wave = if words[bits::PROPERTIES] >> 10 & 1 == 1 { Wave::W32 } else { Wave::W64 };
    let target = target.with_wave(wave).unwrap_or(target);
    let fields = words.iter().enumerate().flat_map(|(index, &word)| bits::decode(index, word, target));
    let fields: String = fields.map(|(name, value)| format!(".amdhsa_{name} {value}\n")).collect();
    format!(".amdhsa_kernel \"{kernel}\"\n{fields}.end_amdhsa_kernel\n")
}
