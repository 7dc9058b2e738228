//! What a function's attributes and calling convention say of the way it runs.

use waveproof_sim::lift::default_mode;
use waveproof_sim::target::Target;
use waveproof_sim::uop::Format;

use crate::{Flags, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallingConvention {
    C,
    /// `amdgpu_gfx`
    Graphics,
    Kernel,
    PixelShader,
    /// The other stages.
    Shader,
    /// Chain and whole-wave functions.
    Other,
}

impl CallingConvention {
    pub(crate) fn from_keyword(word: &str) -> Option<CallingConvention> {
        Some(match word {
            "amdgpu_kernel" | "spir_kernel" => CallingConvention::Kernel,
            "amdgpu_gfx" => CallingConvention::Graphics,
            "amdgpu_ps" => CallingConvention::PixelShader,
            "amdgpu_vs" | "amdgpu_gs" | "amdgpu_cs" | "amdgpu_hs" | "amdgpu_es" | "amdgpu_ls" => {
                CallingConvention::Shader
            }
            _ if word == "cc" || word.starts_with("amdgpu_") => CallingConvention::Other,
            _ => return None,
        })
    }

    pub fn is_shader(self) -> bool {
        matches!(self, CallingConvention::PixelShader | CallingConvention::Shader)
    }
}

impl Function {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// How denormal outputs and inputs are treated: `ieee`, `preserve-sign`, `positive-zero` or `dynamic`.
    pub(crate) fn denormals(&self, format: Format) -> [&str; 2] {
        let own = self.attribute("denormal-fp-math-f32").filter(|_| format == Format::F32);
        let both = own.or(self.attribute("denormal-fp-math")).unwrap_or("ieee");
        both.split_once(',').unwrap_or((both, both)).into()
    }

    /// The MODE register that it expects.
    pub fn mode(&self, target: Target) -> u32 {
        let keeps = |format| self.denormals(format).map(|kind| u32::from(kind != "preserve-sign"));
        let denormals = |format| keeps(format)[0] << 1 | keeps(format)[1];
        let enabled = |name, default| u32::from(self.attribute(name).map_or(default, |value| value == "true"));
        let (clamp, ieee) = (enabled("amdgpu-dx10-clamp", true), enabled("amdgpu-ieee", !self.convention.is_shader()));
        (denormals(Format::F32) << 4 | denormals(Format::F64) << 6 | clamp << 8 | ieee << 9) & default_mode(target)
    }

    /// The fast-math flags that its attributes give to every operation.
    pub(crate) fn fast_math(&self) -> Flags {
        let attributes = [
            ("no-nans-fp-math", Flags::NNAN),
            ("no-infs-fp-math", Flags::NINF),
            ("no-signed-zeros-fp-math", Flags::NSZ),
            ("approx-func-fp-math", Flags::AFN),
            ("unsafe-fp-math", Flags::UNSAFE_MATH),
            ("fp-contract", Flags::CONTRACT),
        ];
        let given = attributes.into_iter().filter(|(name, _)| matches!(self.attribute(name), Some("true" | "fast")));
        given.fold(Flags::default(), |all, (_, flags)| all | flags)
    }

    pub(crate) fn treats_floats_like(&self, other: &Function) -> bool {
        self.fast_math() == other.fast_math()
            && Format::ALL.into_iter().all(|format| self.denormals(format) == other.denormals(format))
            && ["amdgpu-ieee", "amdgpu-dx10-clamp"]
                .into_iter()
                .all(|name| self.attribute(name) == other.attribute(name))
    }

    pub fn max_group_size(&self) -> Option<u32> {
        self.attribute("amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok()
    }

    /// Whether `target-features` has this, as in `+wavefrontsize64`.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.attribute("target-features").is_some_and(|features| features.split(',').any(|it| it == feature))
    }
}
