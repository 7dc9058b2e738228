//! Reading RUN lines as data. None is ever run.

use rustc_hash::FxHashMap;
use waveproof_checker::memory_model::SKIPS_INVALIDATIONS;
use waveproof_checker::refine::Origin;
use waveproof_ir::abi::System;
use waveproof_sim::target::{Target, Wave};

use super::Omission;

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
const OTHER_OUTPUT: [&str; 4] = ["stop-", "run-pass", "passes", "filetype"];
/// These print to standard error, which matters only if that is what is checked.
const CHATTER: [&str; 3] = ["print-", "debug", "pass-remarks"];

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
    /// The rest, which no llc gets.
    pub other_flags: Vec<String>,
}

/// A command whose output is not checked against the IR.
#[derive(Clone, Debug)]
pub struct OtherCommand {
    pub line: usize,
    pub text: String,
    pub prefixes: Vec<String>,
    pub why: Omission,
}

/// Each command of the RUN lines, with the line on which it starts.
fn commands(text: &str) -> Vec<(usize, String)> {
    let (mut joined, mut continues) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let Some((_, line)) = line.trim_end().split_once("RUN:") else { continue };
        match joined.last_mut().filter(|_| continues) {
            Some((_, earlier)) => earlier.extend([" ", line.trim_end_matches('\\')]),
            None => joined.push((number, line.trim_end_matches('\\').to_owned())),
        }
        continues = line.ends_with('\\');
    }
    let each = joined.iter().flat_map(|(number, line)| line.split("&&").map(|it| (*number, it.trim().to_owned())));
    each.filter(|(_, command)| !command.is_empty()).collect()
}

/// The RUN lines that compile to amdgcn assembly, and every command whose output no CHECK line gives as that.
pub fn runs(text: &str) -> (Vec<Run>, Vec<OtherCommand>) {
    let triple = text.lines().find_map(|line| line.trim_start().strip_prefix("target triple")?.split('"').nth(1));
    let (commands, mut others, mut unchecked) = (commands(text), Vec::new(), Vec::new());
    let (mut runs, mut outputs) = (Vec::<Run>::new(), FxHashMap::default());
    for (line, command) in &commands {
        let other = |prefixes, why| OtherCommand { line: *line, text: command.clone(), prefixes, why };
        let stages: Vec<&str> = command.split('|').collect();
        let place_of = |program| stages.iter().position(|stage| stage.split_whitespace().any(|word| word == program));
        let checker = place_of("FileCheck").map(|place| (place, prefixes(stages[place])));
        match (place_of("llc"), checker) {
            (Some(place), checker) => {
                let output = file_after(stages[place], &["-o", ">"]);
                output.inspect(|file| _ = outputs.remove(file));
                let Some(mut run) = Run::of_stage(stages[place], triple) else {
                    let is_code = (checker.is_some() || output.is_some()) && is_other_output(stages[place], triple);
                    let why = if is_code { Omission::OtherOutput } else { Omission::OtherCommand };
                    others.push(other(checker.map_or(Vec::new(), |(_, prefixes)| prefixes), why));
                    continue;
                };
                if place > 0 || !stages[place].split([' ', '\t', '<']).any(|word| word == "%s") {
                    run.target = Err("the RUN line compiles other IR than the test's own".into());
                } else if checker.as_ref().is_some_and(|&(at, _)| at != place + 1) {
                    run.target = Err("the RUN line changes the assembly before it checks it".into());
                }
                run.prefixes = checker.map_or(Vec::new(), |(_, prefixes)| prefixes);
                outputs.extend(output.map(|file| (file, runs.len())));
                runs.push(run);
                unchecked.push(other(Vec::new(), Omission::NoFileCheck));
            }
            (None, Some((place, prefixes))) => {
                let input = file_after(stages[place], &["<", "-input-file", "--input-file"]);
                match input.and_then(|file| outputs.get(file)) {
                    Some(&index) => runs[index].prefixes.extend(prefixes),
                    None => others.push(other(prefixes, Omission::OtherCommand)),
                }
            }
            (None, None) => others.push(other(Vec::new(), Omission::OtherCommand)),
        }
    }
    others.extend(unchecked.into_iter().zip(&runs).filter(|(_, run)| run.prefixes.is_empty()).map(|(it, _)| it));
    others.sort_by_key(|command| command.line);
    (runs, others)
}

/// Whether llc would give amdgcn assembly, but for a flag that asks for another form.
fn is_other_output(stage: &str, triple: Option<&str>) -> bool {
    let asks = |word: &&str| OTHER_OUTPUT.iter().any(|start| word.trim_start_matches('-').starts_with(start));
    Run::of_stage(&stage.split_whitespace().filter(|word| !asks(word)).collect::<Vec<_>>().join(" "), triple).is_some()
}

/// The temporary file that follows one of these words, with or without a blank or `=` between.
fn file_after<'w>(stage: &'w str, markers: &[&str]) -> Option<&'w str> {
    let (start, _) = stage.match_indices("%t").find(|&(start, _)| {
        stage[..start].trim_end_matches('=').split_whitespace().next_back().is_some_and(|it| markers.contains(&it))
    })?;
    stage[start..].split_whitespace().next()
}

fn prefixes(checker: &str) -> Vec<String> {
    let flags = flags(checker, &["check-prefix", "check-prefixes"]).into_iter();
    let lists = flags.filter(|(name, _)| name.starts_with("check-prefix")).filter_map(|(_, list)| list);
    let named: Vec<String> = lists.flat_map(|list| list.split(',')).map(str::to_owned).collect();
    if named.is_empty() { vec!["CHECK".into()] } else { named }
}

/// The processor that an architecture such as `amdgpu9.0a` names. One with fewer digits is a family, as `amdgpu10.3`.
fn processor_of(architecture: &str) -> Option<String> {
    let version = architecture.strip_prefix("amdgpu").filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        Some((major, rest)) if rest.len() > 1 => format!("gfx{major}{rest}"),
        _ => format!("gfx{}-generic", version.replace('.', "-")),
    })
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
    /// Whether a body that is right for one is right for the other.
    pub fn is_like(&self, other: &Run) -> bool {
        let system = |run: &Run| run.origin.triple.as_deref().map(System::of_triple);
        (&self.target, system(self), &self.origin.attributes)
            == (&other.target, system(other), &other.origin.attributes)
    }

    /// `None` also if llc is expected to fail.
    fn of_stage(stage: &str, triple: Option<&str>) -> Option<Run> {
        let fails = stage.split_whitespace().take_while(|&word| word != "llc").any(|word| word == "not");
        let chatters = flags(stage, &[]).iter().any(|(name, _)| CHATTER.iter().any(|start| name.starts_with(start)));
        if fails || chatters && stage.contains("2>&1") { None } else { Run::of_flags(stage, triple) }
    }

    /// From llc's flags alone. `None` unless they ask for amdgcn assembly.
    pub fn of_flags(command: &str, triple: Option<&str>) -> Option<Run> {
        let all = flags(command, &["mtriple", "march", "mcpu", "mattr", "o"]);
        let value =
            |wanted: &str| all.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| value.unwrap_or("true"));
        let is_on = |name: &str| value(name).is_some_and(|value| !["0", "false"].contains(&value));
        let triple = value("mtriple").or(triple).or(value("march"))?;
        let architecture = value("march").or(triple.split('-').next())?;
        if architecture != "amdgcn" && !architecture.starts_with("amdgpu") {
            return None;
        }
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
        attributes.extend(is_on(SKIPS_INVALIDATIONS).then(|| (SKIPS_INVALIDATIONS, "true".into())));
        let abi_features: Vec<&str> = ["+enable-flat-scratch", "+cumode", "+tgsplit", "-unaligned-access-mode"]
            .into_iter()
            .filter(|it| features.contains(it))
            .collect();
        attributes.extend((!abi_features.is_empty()).then(|| ("target-features", abi_features.join(","))));

        let mcpu = value("mcpu").map(str::to_owned).or_else(|| processor_of(triple.split('-').next()?));
        let mcpu = mcpu.unwrap_or_else(|| if triple.contains("amdhsa") { "generic-hsa" } else { "generic" }.into());
        let is_wave64 =
            features.iter().rfind(|it| it.ends_with("wavefrontsize64")).is_some_and(|it| it.starts_with('+'));
        let setting = |feature: &&str| match feature.split_at_checked(1)? {
            (sign @ ("+" | "-"), "sramecc" | "sram-ecc") => Some(format!(":sramecc{sign}")),
            (sign @ ("+" | "-"), "xnack") => Some(format!(":xnack{sign}")),
            _ => None,
        };
        let settings: String = features.iter().filter_map(setting).collect();
        let (harmless, others): (Vec<_>, Vec<_>) = all
            .iter()
            .filter(|(name, _)| !IDLE_FLAGS.contains(name))
            .partition(|(name, _)| HARMLESS_FLAGS.split(' ').any(|it| it == *name));
        let spell =
            |&(name, value): &(&str, Option<&str>)| value.map_or(format!("-{name}"), |it| format!("-{name}={it}"));
        Some(Run {
            prefixes: Vec::new(),
            target: Target::new(&format!("{mcpu}{settings}"), is_wave64.then_some(Wave::W64)),
            mcpu,
            origin: Origin {
                triple: Some(triple.to_owned()),
                global_isel: Some(is_on("global-isel"))
                    .filter(|&is_on| !is_on || value("global-isel-abort").is_none_or(|mode| mode == "1")),
                earliest_release: None,
                lacks_tables: false,
                attributes: attributes.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            },
            flags: harmless.into_iter().map(spell).collect(),
            other_flags: others.into_iter().map(spell).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run as its processor or `?`, and its prefixes. `;` separates the RUN lines.
    fn read(commands: &str) -> String {
        let text: String = commands.split(';').map(|command| format!("; RUN: {command}\n")).collect();
        let describe =
            |run: &Run| format!("{} {}", run.target.as_ref().map_or("?", |it| it.name()), run.prefixes.join(","));
        runs(&text).0.iter().map(describe).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn a_triple_may_name_the_processor() {
        for (flags, processor) in [
            ("-mtriple=amdgpu9.0a", "gfx90a"),
            ("-mtriple=amdgpu11.00-amd-amdhsa", "gfx1100"),
            ("-mtriple=amdgpu10.3--", "gfx10-3-generic"),
            ("-mtriple=amdgpu9 -mcpu=gfx906", "gfx906"),
            ("-mtriple=amdgpu13.10", "?"),
            ("-march=amdgcn", "gfx600"),
        ] {
            assert_eq!(read(&format!("llc {flags} < %s | FileCheck %s")), format!("{processor} CHECK"));
        }
    }

    #[test]
    fn no_check_of_assembly_is_dropped() {
        for (commands, expected) in [
            ("LLC %s -o %t; FileCheck --check-prefix=A %s < %t", "gfx900 A"),
            (
                "LLC <%s >%t.s 2>%t.err && FileCheck --input-file=%t.s %s; FileCheck -check-prefix=E %s <%t.err",
                "gfx900 CHECK",
            ),
            ("LLC %s -o %t; llc -mtriple=r600 %s -o %t; FileCheck %s < %t", "gfx900 "),
            ("%if asserts %{ LLC < %s | FileCheck %s %}", "gfx900 CHECK"),
            ("LLC -pass-remarks=a < %s 2>%t | FileCheck %s", "gfx900 CHECK"),
            ("LLC < %s | sort | FileCheck %s", "? CHECK"),
            ("opt -S %s | LLC | FileCheck %s", "? CHECK"),
            ("LLC %t/part.ll -o - | FileCheck %s", "? CHECK"),
            ("not --crash LLC < %s 2>&1 | FileCheck %s", ""),
            ("LLC -debug < %s 2>&1 | FileCheck %s", ""),
            ("LLC -march=r600 < %s | FileCheck %s", ""),
        ] {
            assert_eq!(read(&commands.replace("LLC", "llc\t-mtriple=amdgcn -mcpu=gfx900")), expected, "{commands}");
        }
    }
}
