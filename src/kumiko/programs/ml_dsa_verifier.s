; SPDX-License-Identifier: Apache-2.0
; ML-DSA and Dilithium for a small build that only verifies: twelve slots instead of 48.

.include "ml_dsa_common.s"

.equ Y,        0                                ; z, transformed
.equ C,        7
.equ W,        8
.equ SPARE,    9
.equ LONG_RING, 10                              ; matrix entries on their way in
.equ LONG_RING_SIZE, 2

; Its queues may hold one command each. So what takes long comes just before the other unit's work.
.macro load_response
z@:     unpack  z{Z_BITS}, Y[j], SIG_Z[j]
        check   norm, Y[j], GAMMA1 - BETA
        ntt     Y[j], Y[j]
        loop    j, L, z@
.endm

.macro hash_key_and_load
        hash    shake256, SIGN_PUBLIC, PK_BYTES
        load_response
        finish
        squeeze DIGEST_OF, TR_BYTES
.endm

; The first three entries of a row each bring a piece of other work, for the next entry to hide.
.macro check_rows
entry@: matrix_entry SIGN_PUBLIC, LONG_RING[t]
        beq     j, 0, first@
        mac     W, LONG_RING[t], Y[j]
        beq     j, 1, second@
        beq     j, 2, third@
        jump    onward@
first@: beq     i, 0, begin@
        use_hint (HINTS - 32)[i], (W1 - W1_BYTES)[i], W
begin@: mul     W, LONG_RING[t], Y
        unpack  t1, SPARE, PK_T1[i]
        jump    onward@
second@:
        ntt     SPARE, SPARE
        jump    onward@
third@: msub    W, C, SPARE
onward@:
        next    t, LONG_RING_SIZE
        loop    j, L, entry@
        intt    W, W
        loop    i, K, entry@
        use_hint HINTS + 32 * (K - 1), W1 + W1_BYTES * (K - 1), W
.endm

        stop    illegal_instruction
        stop    illegal_instruction
        jump    verify
        stop    illegal_instruction
        stop    illegal_instruction
        stop    illegal_instruction

.include "ml_dsa_verify.s"
