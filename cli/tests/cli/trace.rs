use crate::{Folder, repository_file};

fn first_seed() -> Folder {
    let [before, after] =
        ["before", "after"].map(|side| repository_file(&format!("examples/first-active-lane/{side}.s")));
    Folder::with(&[("before.s", &before), ("after.s", &after)])
}

#[test]
fn shows_inactive_lanes_without_colour() {
    let folder = Folder::with(&[("a.s", "v_add_f32 v1, 1.0, v0")]);
    let says = ["line 1: v_add_f32 v1, 1.0, v0", "2.5  lanes 0-1\n", "0.0  lanes 2-31, inactive", "ended after 1 step"];
    folder.waveproof("trace a.s --mcpu gfx1100 --set v0=1.5 --set exec=3").assert(0, &says);
    folder.waveproof("trace a.s --mcpu gfx1100 --lane 9 --format hex").assert(0, &["v1      0x3f800000  lane 9"]);
    folder.waveproof("trace a.s --mcpu gfx1100 --lane 32").assert(2, &["there is no lane 32"]);
}

#[test]
fn shows_bytes_and_stores() {
    let folder = Folder::with(&[("a.s", "v_perm_b32 v2, v0, v1, 0x0c090500\nds_store_b8 v3, v2 offset:5")]);
    let ran = folder.waveproof("trace a.s --mcpu gfx1100 --set v1=0x80000011 --set exec=1");
    ran.assert(0, &["0x00 sign(v1.b3) v0.b1 v1.b0", "0x00ff0011", "store lds[0x5] = 0x11  lane 0"]);
    let json = folder.waveproof("trace a.s --mcpu gfx1100 --set v1=0x80000011 --set exec=1 --json").json();
    assert_eq!(json["steps"][0]["changed"]["v2"]["0"], "0x00ff0011");
}

#[test]
fn finds_a_counterexample_and_marks_where_the_sides_part() {
    let says = ["from lane 1", "^ s0 ends as 0x00000007", "^ s0 ends as 0x0000002a"];
    first_seed().waveproof("trace before.s after.s").assert(1, &says);
    first_seed().waveproof("trace before.s after.s --set scc=1 --set exec=0x20").assert(1, &["from lane 5", says[1]]);
    first_seed().waveproof("trace before.s after.s --set scc=1").assert(0, &["no counterexample"]);
    first_seed().waveproof("trace before.s --assume 'scc == 1'").assert(2, &["<AFTER>"]);
}

#[test]
fn marks_the_store_that_differs() {
    let folder = Folder::with(&[("a.s", "ds_write_b32 v0, v1\ns_nop 0"), ("b.s", "ds_write_b32 v0, v2\ns_nop 0")]);
    let ran = folder.waveproof("trace a.s b.s --mcpu gfx900 --set exec=4 --set v0=8 --set v1=1");
    ran.assert(1, &["as lane 2 sees it", "^ lds[0x8] ends as 0x00000001"]);
}

#[test]
fn says_why_a_trace_stops() {
    let folder = Folder::with(&[("loop.s", "a: s_branch a"), ("odd.s", "s_nop 0\ns_sethalt 1")]);
    folder.waveproof("trace loop.s --mcpu gfx900 --max-steps 5").assert(3, &["cut at the limit of 5 steps"]);
    folder.waveproof("trace odd.s --mcpu gfx900").assert(3, &["stopped after 1 step: odd.s:2:1", "not modelled"]);
}

#[test]
fn a_comment_stays_text_in_a_page() {
    let folder = Folder::with(&[("a.s", "s_mov_b32 s0, 1 ; </script><!-- <b>{data}"), ("b.s", "s_mov_b32 s0, 2")]);
    folder.waveproof("check a.s b.s --mcpu gfx900 --html out.html").assert(1, &["different"]);
    let page = String::from_utf8(folder.read("out.html")).unwrap();
    assert!(page.contains(r"\u003c/script>\u003c!-- \u003cb>{data}") && page.matches("</script>").count() == 2);
}

#[test]
fn explains_with_the_users_values() {
    let folder = Folder::with(&[]);
    let ran = folder.waveproof("explain 's_add_u32 s0, s1, 1' --mcpu gfx900 --set s1=-1");
    ran.assert(0, &["s0 = s1 + 1", "writes  scc", "out   s0      0\n", "out   scc     1"]);
    folder.waveproof("explain s_sethalt").assert(3, &["not modelled"]);
    folder.waveproof("explain v_perm_b23").assert(2, &["did you mean `v_perm_b32`"]);
}

#[test]
fn the_debugger_wants_a_terminal() {
    let folder = Folder::with(&[("a.s", "s_nop 0")]);
    folder.waveproof("step a.s --mcpu gfx900").assert(2, &["needs a terminal"]);
    folder.waveproof("step a.s --mcpu gfx900 --break 2").assert(2, &["line 2 has no instruction"]);
}
