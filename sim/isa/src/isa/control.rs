//! Branches, calls, barriers, and the instructions that only wait or advise.

use waveproof_asm::OperandKind;
use waveproof_asm::cfg::{DEBUG_TRAP, RETURN_ADDRESS};
use waveproof_asm::target::Feature;
use waveproof_reg::{Reg, RegRange};
use waveproof_uop::Event;

use super::Table;
use super::memory::cache::{AWAITS_EVENT, DROPS_INSTRUCTIONS, SIGNALS, fence};
use crate::context::{Flow, Inst, Ty};

const PC: RegRange = RegRange { first: Reg::PcLo, count: 2 };

pub(super) fn define(t: &mut Table) {
    t.define("s_branch", |i| i.branch_if(i.builder().bit(true)));
    t.define("s_cbranch_scc0", |i| i.branch_if(!i.scc()));
    t.define("s_cbranch_scc1", |i| i.branch_if(i.scc()));
    t.define("s_cbranch_vccz", |i| i.branch_if(i.vcc().eq(0)));
    t.define("s_cbranch_vccnz", |i| i.branch_if(i.vcc().ne(0)));
    t.define("s_cbranch_execz", |i| i.branch_if(i.exec().eq(0)));
    t.define("s_cbranch_execnz", |i| i.branch_if(i.exec().ne(0)));
    t.define("s_endpgm", |i| {
        i.accept_everything();
        i.go(Flow::EndProgram);
    });

    t.define("s_getpc_b64", |i| {
        // Both sides would read the same arbitrary bytes in place of their own tables.
        if i.module().lacks_data {
            i.refuse("a disassembly, which lacks the data and relocations that it leads to");
        }
        i.set(i.builder().long(i.next_address()));
    });
    t.define("s_setpc_b64", |i| {
        jump(i, if i.operand(0).kind == OperandKind::Regs(RETURN_ADDRESS) { Flow::Return } else { Flow::Jump });
    });
    t.define("s_swappc_b64", |i| {
        i.set(i.builder().long(i.next_address()));
        jump(i, Flow::Call);
    });

    t.define("s_call_b64", |i| {
        i.set(i.builder().long(i.next_address()));
        match i.module().addresses.get(i.label()) {
            Some(&callee) => i.set_regs(PC, i.builder().long(callee)),
            None => i.refuse("a target that is no instruction"),
        }
        i.go(Flow::Call);
    });

    t.define("s_barrier", |i| barrier(i, Event::Barrier));
    // Waiting at the signal too is one of the orders that hardware allows, and keeps accesses on their side of both.
    for (name, event) in [("s_barrier_signal", Event::BarrierSignal), ("s_barrier_wait", Event::BarrierWait)] {
        t.define(name, move |i| if i.field(0) as i16 == -1 { barrier(i, event) } else { i.refuse("a named barrier") });
    }

    t.define("s_trap", |i| {
        let id = i.field(0) as u8;
        i.emit(Event::Trap(id), i.word(0), i.builder().bit(false));
        i.go(if id == DEBUG_TRAP { Flow::Next } else { Flow::EndProgram });
    });
    t.define("s_sendmsg", |i| {
        const DEALLOC_VGPRS: u16 = 3;
        let message = i.field(0) as u16;
        if message != DEALLOC_VGPRS || !i.has(Feature::DeallocVgprs) {
            i.emit(Event::Message(message), i.reg(Reg::M0), i.lane_id().eq(0));
            fence(i, SIGNALS);
        }
    });
    t.define("s_wait_event", |i| match i.field(0) {
        bits @ 0..4 => {
            let waits = if i.has(Feature::WaitEventOptOut) { bits & 1 == 0 } else { bits & 2 != 0 };
            fence(i, if waits { AWAITS_EVENT } else { 0 });
        }
        _ => i.refuse("an event other than a ready export"),
    });
    t.define("s_icache_inv", |i| fence(i, DROPS_INSTRUCTIONS));

    t.hints("s_nop v_nop s_sleep{,_var} s_wakeup s_setprio s_clause s_delay_alu s_version v_pipeflush");
    t.hints("s_waitcnt s_waitcnt_{vmcnt,vscnt,expcnt,lgkmcnt,depctr} s_wait_{idle,alu}");
    t.hints("s_wait_{load,store,sample,bvh,exp,ds,km}cnt s_wait_{load,store}cnt_dscnt s_singleuse_vdst");
    t.hints("s_{inc,dec}perflevel s_inst_prefetch s_set_inst_prefetch_distance s_prefetch_{inst,data}{,_pc_rel}");
    t.hints("s_ttracedata{,_imm} s_atc_probe{,_buffer} v_clrexcp");
    t.hints("s_buffer_prefetch_data ds_nop");
}

fn jump(i: &Inst, flow: Flow) {
    let [target] = i.sources();
    i.set_regs(PC, target.int_as(Ty::B64));
    i.go(flow);
}

fn barrier(i: &Inst, event: Event) {
    if i.is_only_wave() {
        return fence(i, 0);
    }
    i.emit(event, i.word(0), i.builder().bit(false));
    i.go(Flow::Barrier);
}
