; SPDX-License-Identifier: Apache-2.0
; ML-DSA's verification. The including file names the slots; with FEW_SLOTS, W is only one.

.macro use_hint hint, high, slot
        unpack  field1, encode, hint
        pack    usehint{PARTS}, high, slot
.endm

.macro load_response
z@:     unpack  z{Z_BITS}, SPARE[u], SIG_Z[j]
        ntt     Y[j], SPARE[u]
        check   norm, SPARE[u], GAMMA1 - BETA
        next    u, RING_SIZE
        loop    j, L, z@
.endm

; row = element i of A z - c t1 2^d.
.macro approximate row
        unpack  t1, SPARE[u], PK_T1[i]
        ntt     SPARE[u], SPARE[u]
        matrix_row row, SIGN_PUBLIC, Y, LONG_RING, LONG_RING_SIZE
        msub    row, C, SPARE[u]
        intt    row, row
        next    u, RING_SIZE
.endm

; Verify (algorithm 8). verify_mu enters with MU ready.
; In: SIGN_PUBLIC, SIGNATURE, the message or MU. Out: the fail flag, set by any failed check.
; Clobbers: MU, DIGEST_OF, SCRATCH, slots Y, W, C, LONG_RING and SPARE; t, u.
verify:
        bflag   external_mu, verify_mu
        hash    shake256, SIGN_PUBLIC, PK_BYTES
        finish
        squeeze DIGEST_OF, TR_BYTES
        load_response
        hash_message DIGEST_OF
        jump    challenge
verify_mu:
        load_response
challenge:
        unpackhints HINTS, SIG_H, 32 * K, OMEGA
        draw_challenge
check_row:
.if FEW_SLOTS
        approximate W
        use_hint HINTS[i], W1[i], W
        loop    i, K, check_row
.else
; The hint waits for its row's inverse transform, and DECODE with it. So it comes one row late.
        approximate W[i]
        beq     i, 0, next_row
        use_hint (HINTS - 32)[i], (W1 - W1_BYTES)[i], (W - 1)[i]
next_row:
        loop    i, K, check_row
        use_hint HINTS + 32 * (K - 1), W1 + W1_BYTES * (K - 1), W + K - 1
.endif
        hash_pieces DIGEST_OF, CTILDE_BYTES, MU, 64, W1, W1_BYTES
        compare DIGEST_OF, SIGNATURE, CTILDE_BYTES
        ret
