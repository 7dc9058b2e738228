//! What a caller of the library gets that the command line does not show.

use std::sync::{Arc, Mutex, OnceLock};

use serde_json::json;
use waveproof_verify::report::{Cause, Note};
use waveproof_verify::{Input, Job, Monitor, Options, Stage, Verdict};

fn check(job: &Job, [before, after]: [&str; 2]) -> Result<waveproof_verify::Checked, String> {
    let before = Input::new("before.s", format!("; waveproof: --mcpu gfx900\n{before}")).unwrap();
    job.check([&before, &Input::new("after.s", after).unwrap()]).map_err(|error| error.message().to_owned())
}

fn watched_by(monitor: Monitor) -> Job {
    Job { options: Options { monitor, ..Options::default() }, ..Job::default() }
}

fn functions(count: usize) -> String {
    (0..count).map(|n| format!(".type f{n},@function\nf{n}:\ns_waitcnt 0\ns_setpc_b64 s[30:31]\n")).collect()
}

#[test]
fn a_reason_and_an_assumption_have_their_lines() {
    let load = "ds_read_b32 v1, v0\n";
    let before = format!("; waveproof: --assume 'v0 < 64'\n{load}s_waitcnt lgkmcnt(0)\nv_not_b32 v0, v1");
    let report = &check(&Job::default(), [&before, &format!("{load}  v_not_b32 v0, v1")]).unwrap().reports[0];
    assert!(matches!(*report.reason.cause, Cause::MissingWait { .. }), "{}", report.reason);

    let details = &report.to_json()["details"];
    let place = |it: &serde_json::Value| json!([it["kind"], it["file"], it["line"]]);
    assert_eq!(place(&details["reason"]), json!(["missing_wait", "after.s", 2]));
    assert_eq!(details["reason"]["column"], 3);
    let assumed: Vec<_> = details["assumed"].as_array().unwrap().iter().map(place).collect();
    assert!(assumed.contains(&json!(["precondition", "before.s", 2])), "{assumed:?}");
}

#[test]
fn a_note_names_the_corner_and_the_verdict_outside_it() {
    let sides = ["v_cmp_eq_u32 vcc, 0, 0\ns_cmp_lg_u64 vcc, 0", "v_cmp_eq_u32 vcc, 0, 0\ns_cmp_eq_u32 0, 0"];
    let report = &check(&Job::default(), sides).unwrap().reports[0];
    assert!(matches!(report.notes[..], [Note::OutsideCorner { verdict: Verdict::Proved, .. }]), "{:?}", report.notes);
}

#[test]
fn progress_counts_each_function() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let job = watched_by(Monitor::new(move |it| log.lock().unwrap().push((it.stage, it.done, it.total))));
    check(&job, [&functions(3), &functions(3)]).unwrap();
    seen.lock().unwrap().sort_by_key(|&(_, done, _)| done);
    assert_eq!(*seen.lock().unwrap(), [1, 2, 3].map(|done| (Stage::Functions, done, 3)));
}

#[test]
fn a_cancelled_check_has_no_verdict() {
    let own = Arc::new(OnceLock::<Monitor>::new());
    let handle = own.clone();
    let monitor = own.get_or_init(|| Monitor::new(move |_| handle.get().unwrap().cancel()));
    let cancelled = check(&watched_by(monitor.clone()), [&functions(600), &functions(600)]);
    assert_eq!(cancelled.unwrap_err(), "the check was cancelled");
}

#[test]
fn cancelling_ends_a_search_that_would_not() {
    let monitor = Monitor::new(|_| {});
    let mut job = watched_by(monitor.clone());
    job.options.trials = Some(u64::MAX);
    std::thread::scope(|scope| {
        let endless = scope.spawn(|| check(&job, ["v_not_b32 v0, v0", "v_xor_b32 v0, -1, v0"]));
        std::thread::sleep(std::time::Duration::from_millis(50));
        monitor.cancel();
        assert_eq!(endless.join().unwrap().unwrap_err(), "the check was cancelled");
    });
}
