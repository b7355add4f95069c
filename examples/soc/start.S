// SPDX-License-Identifier: Apache-2.0
// Reset and interrupt entries. PicoRV32's interrupt instructions are its own, hence `.insn`.
#define retirq .insn r 0x0b, 0, 2, zero, zero, zero
#define maskirq(mask) .insn r 0x0b, 6, 3, zero, mask, zero
#define CALLER_SAVED ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7

.macro each_saved operation
    .set at, 0
    .irp register, CALLER_SAVED
    \operation \register, at(sp)
    .set at, at + 4
    .endr
.endm

    .section .vectors, "ax"
    .option norelax
    .global reset
reset:
    j start
    .org 0x10
    addi sp, sp, -64
    each_saved sw
    call interrupt
    each_saved lw
    addi sp, sp, 64
    retirq

start:
    la sp, stack_top
    la t0, bss_start
    la t1, bss_end
1:  sw zero, 0(t0)
    addi t0, t0, 4
    bltu t0, t1, 1b
    li t0, ~(1 << 3)  // only Kumiko interrupts
    maskirq(t0)
    call boot

    .section .rodata
    .global vendor_key
    .balign 4
vendor_key:
    .incbin "vendor.pub"
