//! What a function's attributes and calling convention say of the way it runs.

use waveproof_sim::lift::default_mode;
use waveproof_sim::target::{Feature, Target, Wave};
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

    /// If its caller decides what becomes of denormals: the same function where they are flushed.
    pub fn flushing_where_dynamic(&self) -> Option<Function> {
        let is_dynamic =
            |(name, value): (&String, &String)| name.starts_with("denormal-fp-math") && value.contains("dynamic");
        let mut flushing = self.attributes.iter().any(is_dynamic).then(|| self.clone())?;
        let modes = flushing.attributes.iter_mut().filter(|(name, value)| is_dynamic((name, value)));
        modes.for_each(|(_, value)| *value = value.replace("dynamic", "preserve-sign"));
        Some(flushing)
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

    /// A kernel without arguments, of its own or hidden, gets no pointer to them.
    pub(crate) fn has_argument_segment(&self) -> bool {
        !self.parameters.is_empty()
            || self.attribute("amdgpu-no-implicitarg-ptr").is_none()
                && self.attribute("amdgpu-implicitarg-num-bytes") != Some("0")
    }

    /// Whether its group can have no second wave.
    pub fn is_one_wave(&self, wave: waveproof_sim::target::Wave) -> bool {
        let required = self.required_group_size.map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        required.or(self.max_group_size()).is_some_and(|size| size as usize <= wave.lanes())
    }

    /// Whether every group of its dispatch is whole.
    pub fn has_uniform_groups(&self) -> bool {
        matches!(self.attribute("uniform-work-group-size"), Some("true" | ""))
    }

    pub fn max_group_size(&self) -> Option<u32> {
        self.bounds("amdgpu-flat-work-group-size")[1]
    }

    /// The fewest and the most work-items that its group may have.
    pub fn group_sizes(&self) -> [u32; 2] {
        let [least, most] = self.bounds("amdgpu-flat-work-group-size");
        let required = self.required_group_size.map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul));
        [required.or(least).unwrap_or(1), required.or(most).unwrap_or(1024)]
    }

    /// The numbers of an attribute of the form `"least,most"`.
    fn bounds(&self, name: &str) -> [Option<u32>; 2] {
        [0, 1].map(|n| self.attribute(name)?.split(',').nth(n)?.trim().parse().ok())
    }

    /// How many VGPRs it may use, so that as many waves fit as its attributes ask for. This is `getMaxNumVGPRs`.
    pub(crate) fn max_vgprs(&self, target: Target) -> u32 {
        let (is_rdna, is_cdna2) = (target.has(Feature::WgpMode), target.has(Feature::Cdna2));
        let (total, granule, most_waves) = match () {
            () if is_cdna2 => (512, 8, 8),
            () if target.has(Feature::LargeVgprFile) => (768, 12, 16),
            () if target.has(Feature::Rdna2) => (512, 8, 16),
            () if is_rdna => (512, 4, 20),
            () => (256, 4, 10),
        };
        let [total, granule] = [total, granule].map(|n: u32| if target.wave() == Wave::W32 { 2 * n } else { n });
        let simds = if is_rdna && self.has_feature("+cumode") { 2 } else { 4 };
        let group = self.max_group_size().filter(|size| (1..=1024).contains(size)).unwrap_or(1024);
        let for_group = group.div_ceil(target.wave().lanes() as u32).div_ceil(simds);
        let (least, most) = match self.bounds("amdgpu-waves-per-eu") {
            [Some(least), most] if (for_group..=most_waves).contains(&least) => {
                let most = most.unwrap_or(most_waves);
                if (least..=most_waves).contains(&most) { (least, most) } else { (for_group, most_waves) }
            }
            _ => (for_group, most_waves),
        };
        let fitting = |waves: u32| total / waves / granule * granule;
        let upper = fitting(least).min(if is_cdna2 { 512 } else { 256 });
        let lower = match fitting(most) {
            count if count == fitting(most_waves) => 0,
            count => 1 + (count - granule).min(fitting(most + 1)),
        };
        let asked = self.bounds("amdgpu-num-vgpr")[0].map(|count| count.saturating_mul(1 + u32::from(is_cdna2)));
        asked.unwrap_or(upper).max(lower).min(upper)
    }

    /// Whether `target-features` has this, as in `+wavefrontsize64`.
    pub fn has_feature(&self, feature: &str) -> bool {
        self.attribute("target-features").is_some_and(|features| features.split(',').any(|it| it == feature))
    }
}
