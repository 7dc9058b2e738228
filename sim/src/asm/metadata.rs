//! The YAML that describes kernels to the HSA runtime, and shaders to PAL.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cursor::Cursor;
use super::{Argument, Descriptor, Result};
use crate::diagnostic::Diagnostic;

#[derive(Deserialize)]
pub(super) struct Kernel {
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".args", default)]
    arguments: Vec<KernelArgument>,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_group_size: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    required_group_size: Option<[u32; 3]>,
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
}

impl Kernel {
    pub fn function(&self) -> &str {
        self.symbol.strip_suffix(".kd").unwrap_or(&self.symbol)
    }

    pub fn describe(self, descriptor: &mut Descriptor) {
        let argument = |KernelArgument { name, offset, size, kind, is_restrict }| Argument {
            name,
            offset,
            size,
            kind,
            is_restrict,
        };
        descriptor.arguments = Some(self.arguments.into_iter().map(argument).collect());
        descriptor.max_group_size = self.max_group_size;
        descriptor.required_group_size = self.required_group_size;
    }
}

pub(super) fn kernels(block: Cursor) -> Result<Vec<Kernel>> {
    #[derive(Deserialize)]
    struct Document {
        #[serde(rename = "amdhsa.kernels", default)]
        kernels: Vec<Kernel>,
    }
    read::<Document>(block).map(|document| document.kernels)
}

/// Each entry point whose hardware stage has a known `PGM_RSRC1` register, with that register.
pub(super) fn pal_stages(block: Cursor) -> Result<Vec<(String, u64)>> {
    #[derive(Deserialize)]
    struct Document {
        #[serde(rename = "amdpal.pipelines", default)]
        pipelines: Vec<Pipeline>,
    }
    #[derive(Deserialize)]
    struct Pipeline {
        #[serde(rename = ".hardware_stages", default)]
        stages: BTreeMap<String, Stage>,
        /// A key reads `0x2e12 (COMPUTE_PGM_RSRC1)`, and a value may be an expression.
        #[serde(rename = ".registers", default)]
        registers: BTreeMap<String, String>,
    }
    #[derive(Deserialize)]
    struct Stage {
        #[serde(rename = ".entry_point_symbol")]
        symbol: Option<String>,
        /// The function's name, until LLVM 20.
        #[serde(rename = ".entry_point")]
        entry_point: Option<String>,
    }
    let mut found = Vec::new();
    for Pipeline { stages, registers } in read::<Document>(block)?.pipelines {
        for (name, stage) in stages.into_iter().take(8) {
            let register = match &*name.to_ascii_uppercase() {
                ".CS" => "(COMPUTE_PGM_RSRC1)".to_owned(),
                name => format!("(SPI_SHADER_PGM_RSRC1_{})", name.trim_start_matches('.')),
            };
            let text = registers.iter().find(|(key, _)| key.ends_with(&register)).map(|(_, value)| value);
            let value = text.and_then(|text| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok());
            found.extend(stage.symbol.or(stage.entry_point).zip(value));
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
