//! The YAML that describes kernels to the HSA runtime, and shaders to PAL.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::cursor::Cursor;
use super::{Argument, Descriptor, Result, Settings};
use crate::diagnostic::Diagnostic;

#[derive(Deserialize)]
pub(super) struct Kernel {
    #[serde(rename = ".symbol")]
    symbol: String,
    /// Read as text, since YAML would take a name such as `n` for a flag.
    #[serde(rename = ".name")]
    name: Option<String>,
    #[serde(rename = ".args", default)]
    arguments: Vec<KernelArgument>,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_group_size: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    required_group_size: Option<[u32; 3]>,
    #[serde(flatten)]
    others: Settings,
    #[serde(skip)]
    shared: Arc<Settings>,
}

#[derive(Deserialize)]
struct KernelArgument {
    #[serde(rename = ".name")]
    name: Option<String>,
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: String,
    #[serde(rename = ".is_restrict", default)]
    is_restrict: bool,
    #[serde(flatten)]
    others: Settings,
}

impl Kernel {
    pub fn function(&self) -> &str {
        self.symbol.strip_suffix(".kd").unwrap_or(&self.symbol)
    }

    pub fn describe(self, descriptor: &mut Descriptor) {
        let argument = |KernelArgument { name, offset, size, kind, is_restrict, others }| Argument {
            name,
            offset,
            size,
            kind,
            is_restrict,
            metadata: others,
        };
        descriptor.arguments = Some(self.arguments.into_iter().map(argument).collect());
        descriptor.max_group_size = self.max_group_size;
        descriptor.required_group_size = self.required_group_size.filter(|&sizes| sizes != [0; 3]);
        descriptor.metadata = self.others;
        descriptor.metadata.extend(self.name.map(|name| (".name".to_owned(), name.into())));
        descriptor.file_metadata = self.shared;
        descriptor.is_unlisted = false;
    }
}

pub(super) fn kernels(block: Cursor) -> Result<Vec<Kernel>> {
    #[derive(Deserialize)]
    struct Document {
        #[serde(rename = "amdhsa.kernels", default)]
        kernels: Vec<Kernel>,
        #[serde(flatten)]
        others: Settings,
    }
    let Document { mut kernels, others } = read(block)?;
    let shared = Arc::new(others);
    kernels.iter_mut().for_each(|kernel| kernel.shared = shared.clone());
    Ok(kernels)
}

/// A hardware stage of a PAL pipeline.
pub(super) struct PalStage {
    /// `.cs`, `.ps` and so on.
    pub name: String,
    /// The pipeline's registers, by their addresses in bytes. A value may be an expression.
    pub registers: Vec<(u64, Value)>,
    /// The stage's other keys, and the pipeline's.
    pub settings: Settings,
}

/// Each entry point, with its stage.
pub(super) fn pal_stages(block: Cursor) -> Result<Vec<(String, PalStage)>> {
    #[derive(Deserialize)]
    struct Document {
        #[serde(rename = "amdpal.pipelines", default)]
        pipelines: Vec<Pipeline>,
    }
    #[derive(Deserialize)]
    struct Pipeline {
        #[serde(rename = ".hardware_stages", default)]
        stages: BTreeMap<String, Stage>,
        /// A key reads `0x2e12 (COMPUTE_PGM_RSRC1)`, and counts words.
        #[serde(rename = ".registers", default)]
        registers: BTreeMap<String, String>,
        #[serde(flatten)]
        others: Settings,
    }
    #[derive(Deserialize)]
    struct Stage {
        #[serde(rename = ".entry_point_symbol")]
        symbol: Option<String>,
        /// The function's name, until LLVM 20.
        #[serde(rename = ".entry_point")]
        entry_point: Option<String>,
        #[serde(flatten)]
        others: Settings,
    }
    let number = |text: &str| text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16)).ok();
    let mut found = Vec::new();
    for Pipeline { stages, registers, others } in read::<Document>(block)?.pipelines {
        let register = |(key, text): (&String, &String)| {
            let address = number(key.split(' ').next()?)?.checked_mul(4)?;
            Some((address, number(text).map_or_else(|| text.as_str().into(), Value::from)))
        };
        for (name, mut stage) in stages.into_iter().take(8) {
            stage.others.extend(others.clone());
            let registers = registers.iter().filter_map(register).collect();
            let own = PalStage { name: name.to_ascii_lowercase(), registers, settings: stage.others };
            found.extend(stage.symbol.or(stage.entry_point).zip(Some(own)));
        }
    }
    Ok(found)
}

fn read<T: DeserializeOwned>(block: Cursor) -> Result<T> {
    // The file's size limit bounds the work, and a library with thousands of kernels exceeds the default budget.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
        },
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(block.rest().trim_end(), options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line() as usize);
        let lines = block.rest().split_inclusive('\n').take(line.saturating_sub(1));
        let at = block.at() + lines.map(str::len).sum::<usize>();
        Diagnostic::at(at..at + 1, format!("this metadata cannot be read: {error}"))
    })
}
