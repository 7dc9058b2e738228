//! Mesa's and PAL's settings for a shader, under the names of a descriptor's fields where it has the same.

use serde_json::Value;

use super::bits::{self, RSRC1, RSRC2};
use crate::metadata::PalStage;
use crate::target::{Feature, Target};
use crate::{Function, Resources, Settings, setting};

/// Each hardware stage, the address of its `PGM_RSRC1` register, and the bit of FP16_OVFL in that.
const STAGES: [(&str, u64, Option<u32>); 7] = [
    (".ps", 0xb028, Some(29)),
    (".vs", 0xb128, Some(31)),
    (".gs", 0xb228, Some(31)),
    (".es", 0xb328, None),
    (".hs", 0xb428, Some(30)),
    (".ls", 0xb528, None),
    (".cs", COMPUTE_PGM_RSRC1, Some(26)),
];
const COMPUTE_PGM_RSRC1: u64 = 0xb848;
const COMPUTE_PGM_RSRC2: u64 = 0xb84c;
const TMPRING_SIZES: [u64; 2] = [0xb860, 0x286e8];
/// No registers: llc's counts of spilled SGPRs and VGPRs.
const SPILL_COUNTS: [u64; 2] = [4, 8];
/// The bits of `PGM_RSRC1` that every stage has alike: the register counts, and then MODE.
const COUNT_BITS: u32 = 0x3ff;
const MODE_BITS: u32 = 0x00af_f000;

pub struct Config {
    target: Target,
    settings: Settings,
    has_mode: bool,
}

impl Config {
    /// From registers and their values. `None` for what llc writes for a function that is no entry point.
    pub fn of_mesa(registers: &[(u64, Option<u64>)], target: Target) -> Option<Config> {
        let mut config = Config { target, settings: Settings::new(), has_mode: false };
        for &(address, value) in registers {
            config.add_register(address, value.map_or(Value::Null, Value::from));
        }
        let is_callable = !config.has_mode && registers.iter().any(|&(address, _)| address == COMPUTE_PGM_RSRC1);
        (!is_callable).then_some(config)
    }

    pub fn of_pal(stage: PalStage, target: Target) -> Config {
        let mut config = Config { target, settings: Settings::new(), has_mode: false };
        let is_foreign = |address: u64| {
            STAGES.iter().any(|&(name, rsrc1, _)| name != stage.name && [rsrc1, rsrc1 + 4].contains(&address))
        };
        for (address, value) in stage.registers.into_iter().filter(|&(address, _)| !is_foreign(address)) {
            config.add_register(address, value);
        }
        for (key, value) in &stage.settings {
            match (key.as_str(), setting(&stage.settings, key)) {
                (".vgpr_count", Some(count)) => config.set("next_free_vgpr", count),
                (".sgpr_count", Some(count)) => config.set("total_sgprs", count),
                (".scratch_memory_size", Some(bytes)) => config.set("private_segment_fixed_size", bytes),
                (".scratch_en", Some(flag)) => config.set("enable_private_segment", flag),
                (".lds_size", Some(bytes)) if stage.name == ".cs" => config.set("group_segment_fixed_size", bytes),
                (".wgp_mode", Some(flag)) => config.set("workgroup_processor_mode", flag),
                (".ieee_mode" | ".dx10_clamp" | ".fp16_overflow", Some(flag)) => config.set(&key[1..], flag),
                (".float_mode", Some(mode)) => {
                    bits::split_float_mode(mode).for_each(|(name, value)| config.set(name, value));
                    config.has_mode = true;
                }
                _ => _ = config.settings.insert(key.clone(), value.clone()),
            }
        }
        config
    }

    pub fn describe(self, function: &mut Function) {
        let field = |name: &str| setting(&self.settings, name);
        function.mode = self.has_mode.then(|| bits::mode(field));
        function.resources = Resources::declared(field, self.target);
        function.config = self.settings;
    }

    /// What is said twice has to hold both times.
    fn set(&mut self, name: &str, value: u64) {
        let least = setting(&self.settings, name).map_or(value, |other| other.min(value));
        self.settings.insert(name.to_owned(), least.into());
    }

    fn set_word(&mut self, word: usize, value: u32) {
        bits::decode(word, value, self.target).for_each(|(name, value)| self.set(name, value));
    }

    fn add_register(&mut self, address: u64, value: Value) {
        let name = format!("register {address:#x}");
        let stage = |rsrc1: u64| STAGES.iter().find(|stage| stage.1 == rsrc1);
        match value.as_u64().map(|value| value as u32) {
            _ if SPILL_COUNTS.contains(&address) => {}
            Some(value) if address == COMPUTE_PGM_RSRC1 => {
                self.has_mode = value & MODE_BITS != 0;
                self.set_word(RSRC1, value);
            }
            Some(value) if address == COMPUTE_PGM_RSRC2 => {
                self.set_word(RSRC2, value);
                self.set("group_segment_fixed_size", u64::from(value >> 15 & 0x1ff) * self.target.lds_granule());
            }
            Some(value) if let Some(&(.., overflow)) = stage(address) => {
                let overflow = overflow.filter(|_| self.target.has(Feature::Fp16Overflow)).map_or(0, |n| 1 << n);
                let is_shared = |name: &str| {
                    ["next_free_vgpr", "total_sgprs"].contains(&name) || bits::MODE_FIELDS.iter().any(|it| it.0 == name)
                };
                let as_compute = value & (COUNT_BITS | MODE_BITS) | u32::from(value & overflow != 0) << 26;
                let shared = bits::decode(RSRC1, as_compute, self.target).filter(|(name, _)| is_shared(name));
                shared.for_each(|(name, value)| self.set(name, value));
                self.has_mode = value & (MODE_BITS | overflow) != 0;
                self.set(&name, (value & !(COUNT_BITS | MODE_BITS | overflow)).into());
            }
            // Mesa enables scratch by itself, by the size, so that the bit in a graphics stage's RSRC2 says nothing.
            Some(value) if stage(address.wrapping_sub(4)).is_some() => self.set(&name, (value & !1).into()),
            Some(value) if TMPRING_SIZES.contains(&address) => {
                let unit = self.target.scratch_granule();
                let lanes = self.target.wave().lanes() as u64;
                self.set("private_segment_fixed_size", u64::from(value >> 12) * unit / lanes);
            }
            _ => _ = self.settings.insert(name, value),
        }
    }
}
