; SPDX-License-Identifier: Apache-2.0
; ML-DSA and Dilithium for a small build that only verifies: twelve slots instead of 48.

.include "ml_dsa_common.s"

.equ Y,        0                                ; z, transformed
.equ C,        7
.equ W,        8
.equ SPARE,    9
.equ RING_SIZE, 1
.equ LONG_RING, 10                              ; matrix entries on their way in
.equ LONG_RING_SIZE, 2

        stop    illegal_instruction
        stop    illegal_instruction
        jump    verify
        stop    illegal_instruction
        stop    illegal_instruction
        stop    illegal_instruction

.include "ml_dsa_verify.s"
