//! Reading RUN lines as data. None is ever run.

use waveproof_sim::target::{Target, Wave};

use crate::refine::Origin;

/// The flags that are passed on to an llc. None of them names a file or a plugin, whatever its value.
const HARMLESS_FLAGS: &str = "mtriple march mcpu mattr O0 O1 O2 O3 global-isel global-isel-abort new-reg-bank-select \
    amdhsa-code-object-version fp-contract denormal-fp-math denormal-fp-math-f32 enable-unsafe-fp-math \
    enable-no-nans-fp-math enable-no-infs-fp-math enable-no-signed-zeros-fp-math enable-approx-func-fp-math \
    enable-misched enable-post-misched enable-new-pm early-live-intervals disable-block-placement \
    machine-sink-split-probability-threshold simplifycfg-require-and-preserve-domtree structurizecfg-skip-uniform-regions \
    amdgpu-scalarize-global-loads amdgpu-enable-delay-alu amdgpu-enable-vopd amdgpu-dpp-combine amdgpu-sdwa-peephole \
    amdgpu-bypass-slow-div amdgpu-load-store-vectorizer amdgpu-early-ifcvt amdgpu-remove-redundant-endcf \
    amdgpu-atomic-optimizer-strategy amdgpu-codegenprepare-disable-idiv-expansion amdgpu-codegenprepare-expand-div64 \
    amdgpu-codegenprepare-disable-fdiv-expansion amdgpu-codegenprepare-widen-16-bit-ops \
    amdgpu-codegenprepare-break-large-phis amdgpu-codegenprepare-mul24 amdgpu-opt-exec-mask-pre-ra";
/// These change nothing in the code.
const IDLE_FLAGS: [&str; 4] = ["verify-machineinstrs", "show-mc-encoding", "asm-verbose", "o"];
/// With one of these, what llc prints is not assembly.
const OTHER_OUTPUT: [&str; 8] =
    ["stop-", "start-", "run-pass", "passes", "print-", "debug", "filetype", "pass-remarks"];

/// One way of compiling a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub prefixes: Vec<String>,
    /// The processor's name, and then the target or why there is none that we can check.
    pub mcpu: String,
    pub target: Result<Target, String>,
    pub origin: Origin,
    /// The harmless flags, each as one word.
    pub flags: Vec<String>,
    /// The names of the rest.
    pub other_flags: Vec<String>,
}

/// The RUN lines that compile for amdgcn and check the assembly. `triple` is that of the IR.
pub fn runs(text: &str, triple: Option<&str>) -> Vec<Run> {
    let mut commands = vec![String::new()];
    for line in text
        .lines()
        .filter_map(|line| line.trim().strip_prefix(';')?.trim_start_matches([';', ' ', '\t']).strip_prefix("RUN:"))
    {
        let last = commands.len() - 1;
        commands[last].extend([" ", line.trim_end_matches('\\')]);
        commands.extend((!line.ends_with('\\')).then(String::new));
    }
    commands.iter().filter_map(|command| Run::of_command(command, triple)).collect()
}

/// Each flag's name and value. Those in `valued` may have their value as the next word.
fn flags<'w>(command: &'w str, valued: &[&str]) -> Vec<(&'w str, Option<&'w str>)> {
    let (mut words, mut flags) = (command.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        let Some(flag) =
            word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')).filter(|flag| !flag.is_empty())
        else {
            continue;
        };
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let value = value.or_else(|| valued.contains(&name).then(|| words.next()).flatten());
        flags.push((name, value.map(|value| value.trim_matches(['"', '\'']))));
    }
    flags
}

impl Run {
    fn of_command(command: &str, triple: Option<&str>) -> Option<Run> {
        let stages: Vec<&str> = command.split('|').map(str::trim).collect();
        let place = stages.iter().position(|stage| stage.starts_with("llc "))?;
        let mut run = Run::of_flags(stages[place], triple)?;
        if place > 0 {
            run.target = Err("the RUN line changes the IR before it compiles it".into());
        }
        if let Some(checker) = stages.get(place + 1) {
            let prefixes = flags(checker.strip_prefix("FileCheck")?, &["check-prefix", "check-prefixes"]).into_iter();
            let lists = prefixes.filter(|(name, _)| name.starts_with("check-prefix")).filter_map(|(_, list)| list);
            run.prefixes = lists.flat_map(|list| list.split(',')).map(str::to_owned).collect();
            run.prefixes.extend(run.prefixes.is_empty().then(|| "CHECK".to_owned()));
        }
        Some(run)
    }

    /// From llc's flags alone. `None` unless they ask for amdgcn assembly.
    pub fn of_flags(command: &str, triple: Option<&str>) -> Option<Run> {
        let all = flags(command, &["mtriple", "march", "mcpu", "mattr", "o"]);
        let value =
            |wanted: &str| all.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| value.unwrap_or("true"));
        let is_on = |name: &str| value(name).is_some_and(|value| !["0", "false"].contains(&value));
        let triple = value("mtriple").or(triple).or(value("march")).filter(|triple| triple.starts_with("amdgcn"))?;
        if all
            .iter()
            .any(|&(name, value)| value != Some("asm") && OTHER_OUTPUT.iter().any(|start| name.starts_with(start)))
        {
            return None;
        }
        let features: Vec<&str> = all
            .iter()
            .filter(|(name, _)| *name == "mattr")
            .filter_map(|(_, list)| *list)
            .flat_map(|list| list.split(','))
            .collect();
        let mut attributes: Vec<(&str, String)> = Vec::new();
        for name in
            ["unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math", "approx-func-fp-math"]
        {
            attributes.extend(is_on(&format!("enable-{name}")).then(|| (name, "true".into())));
        }
        for name in ["denormal-fp-math", "denormal-fp-math-f32", "fp-contract"] {
            attributes.extend(value(name).map(|value| (name, value.into())));
        }
        attributes.extend(
            features.contains(&"+enable-flat-scratch").then(|| ("target-features", "+enable-flat-scratch".into())),
        );

        let mcpu = value("mcpu").unwrap_or(if triple.contains("amdhsa") { "generic-hsa" } else { "generic" });
        let settings = if features.iter().any(|it| ["-sramecc", "-sram-ecc"].contains(it)) { ":sramecc-" } else { "" };
        let (harmless, others): (Vec<_>, Vec<_>) = all
            .iter()
            .filter(|(name, _)| !IDLE_FLAGS.contains(name))
            .partition(|(name, _)| HARMLESS_FLAGS.split(' ').any(|it| it == *name));
        Some(Run {
            prefixes: Vec::new(),
            mcpu: mcpu.to_owned(),
            target: Target::new(
                &format!("{mcpu}{settings}"),
                features.contains(&"+wavefrontsize64").then_some(Wave::W64),
            ),
            origin: Origin {
                triple: Some(triple.to_owned()),
                global_isel: Some(is_on("global-isel")),
                attributes: attributes.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            },
            flags: harmless
                .iter()
                .map(|&&(name, value): &&(&str, Option<&str>)| {
                    value.map_or(format!("-{name}"), |value| format!("-{name}={value}"))
                })
                .collect(),
            other_flags: others.iter().map(|(name, _)| format!("-{name}")).collect(),
        })
    }
}
