; ML-DSA (FIPS 204) and, where FIPS is 0, Dilithium (round 3.1). Both branches of each condition
; have the same length, so that the six parameter sets share most of the ROM's logic.

.include "common.s"

.equ PK_T1,    SIGN_PUBLIC + 32                 ; pk = rho || t1
.equ SK_KEY,   SIGN_SECRET + 32                 ; sk = rho || K || tr || s1 || s2 || t0
.equ SK_TR,    SIGN_SECRET + 64
.equ SK_S1,    SK_TR + TR_BYTES
.equ SK_S2,    SK_S1 + 32 * ETA_BITS * L
.equ SK_T0,    SK_S2 + 32 * ETA_BITS * K
.equ SIG_Z,    SIGNATURE + CTILDE_BYTES         ; signature = c~ || z || h
.equ SIG_H,    SIG_Z + 32 * Z_BITS * L
.equ SIG_LANES, (SIG_H + OMEGA + K + 7) // 8 * 8 - SIGNATURE    ; its bytes, and zeros up to a lane

.equ SEED,     SEEDS                            ; rho' of key generation, rho'' of signing
.equ DIGEST_OF, SEEDS + 64                      ; verification's tr, then its c~
.equ HINTS,    SCRATCH + 1024                   ; a bit for each coefficient
.equ W1,       SCRATCH
.equ W1_BYTES, 32 * W1_BITS
.equ PARTS,    (Q - 1) // GAMMA2

.equ S1,       0                                ; slots; the key's are transformed
.equ S2,       7
.equ T0,       15
.equ Y,        23
.equ W,        30
.equ C,        38
.equ NEXT_Y,   39
.equ RING,     40                               ; matrix entries on their way in
.equ SPARE,    44                               ; everything else that passes through
.equ RING_SIZE, 4
.equ LONG_RING, S2                              ; for the operations that keep no s2
.equ LONG_RING_SIZE, 7

; W[i] = row i of the matrix times the vector.
.macro matrix_row rho, vector, ring, ring_size
entry@: hash    shake128, rho, 32
        finish  j, i
        sample  uniform23, ring[t]
        accumulate W[i], ring[t], vector[j], j
        next    t, ring_size
        loop    j, L, entry@
.endm

.macro draw_secret nonce, place
        hash    shake256, SEED, 64
        finish  nonce, 0
        sample  bounded{ETA}, SPARE[u]
        pack    eta{ETA}, place, SPARE[u]
.endm

.macro draw_mask slot
        hash    shake256, SEED, 64
        finish.count
        sample  z{Z_BITS}, slot
.endm

.macro draw_challenge
        hash    shake256, SIGNATURE, CTILDE_BYTES
        finish
        sample  ball{TAU}, C
        ntt     C, C
.endm

.macro load_key format, slots, place, count
load@:  unpack  format, slots[i], place[i]
        ntt     slots[i], slots[i]
        loop    i, count, load@
.endm

; Hash a polynomial at a time, so that each goes in when it is ready.
.macro hash_pieces digest, size, head, head_size, pieces, piece_size
        hash    shake256, head, head_size
        absorb_pieces pieces, piece_size, K
        finish
        squeeze digest, size
.endm

.macro hash_message tr
        hash    shake256, tr, TR_BYTES
        absorb_message
        finish
        squeeze MU, 64
.endm

        jump    start_keygen
        jump    sign
        jump    verify
        jump    self_test
        jump    check_key
        jump    expand

; As keygen, for a seed from the vault. That lies behind the coins of the signature that follows.
expand: hash    shake256, COINS + 64, 32
        jump    absorbed

; KeyGen (algorithm 6).
; In: COINS. Out: SIGN_PUBLIC, SIGN_SECRET. Clobbers: SEED, slots S1, W, LONG_RING and SPARE; t, u.
start_keygen:
        bflag   pairwise, checked_keygen
keygen:
        hash    shake256, COINS, 32
absorbed:
.if FIPS
        finish  K, L
.else
        finish
.endif
        squeeze SIGN_PUBLIC, 32
        squeeze SEED, 64
        squeeze SK_KEY, 32
        copy    SIGN_SECRET, SIGN_PUBLIC, 32
draw_s1:
        draw_secret j, SK_S1[j]
        ntt     S1[j], SPARE[u]
        next    u, RING_SIZE
        loop    j, L, draw_s1
key_row:
        matrix_row SIGN_PUBLIC, S1, LONG_RING, LONG_RING_SIZE
        intt    W[i], W[i]
        draw_secret L[i], SK_S2[i]
        add     W[i], SPARE[u]
        pack    t1, PK_T1[i], W[i]
        pack    t0, SK_T0[i], W[i]
        next    u, RING_SIZE
        loop    i, K, key_row
        hash_pieces SK_TR, TR_BYTES, SIGN_PUBLIC, 32, PK_T1, 320
        ret

; Sign (algorithm 7). sign_deterministic enters with MU and slots S1 ready.
; In: SIGN_SECRET, the message or MU, COINS; t = v = 0. Out: SIGNATURE.
; Clobbers: COINS, MU, SEED, SCRATCH, all slots; t, u, v; the nonce and the fail flag.
sign:
        call    load_s1                         ; work for the NTT while the message is hashed
        bflag   external_mu, sign_mu
        hash_message SK_TR
sign_mu:
        bflag   deterministic, sign_deterministic
.if FIPS
        jump    mask_seed
        jump    mask_seed
.else
        copy    SEED, COINS, 64
        jump    seeded
.endif
sign_deterministic:
        zero    COINS, 32
mask_seed:
        hash    shake256, SK_KEY, 32
        absorb  COINS, 32 * FIPS
        absorb  MU, 64
        finish
        squeeze SEED, 64
seeded: load_key eta{ETA}, S2, SK_S2, K         ; the key's transforms last across attempts
        draw_mask NEXT_Y

attempt:
        bflag   nonces_spent, give_up
        ntt     Y, NEXT_Y
        set     j, 1
mask:   draw_mask Y[j]
        ntt     Y[j], Y[j]
        loop    j, L, mask
commit: matrix_row SIGN_SECRET, Y, RING, RING_SIZE
        intt    SPARE[u], W[i]                  ; W keeps the transform of w
        pack    high{PARTS}, W1[i], SPARE[u]
        next    u, RING_SIZE
        beq     v, 1, committed                 ; the first attempt has time for t0 here, since
        unpack  t0, T0[i], SK_T0[i]             ; the matrix keeps the sponge busier than the NTT
        ntt     T0[i], T0[i]
committed:
        loop    i, K, commit
        set     v, 1
        hash_pieces SIGNATURE, CTILDE_BYTES, MU, 64, W1, W1_BYTES
        draw_challenge
        draw_mask NEXT_Y                        ; the next attempt starts while this one is checked

; Each check covers its whole vector before the branch. The likeliest to fail comes first.
low_bits:
        msub    W[i], C, S2[i]
        intt    W[i], W[i]
        check   low{PARTS}, W[i], GAMMA2 - BETA
        loop    i, K, low_bits
        bfail   attempt
response:
        mac     Y[j], C, S1[j]
        intt    Y[j], Y[j]
        pack    z{Z_BITS}, SIG_Z[j], Y[j], GAMMA1 - BETA
        loop    j, L, response
        bfail   attempt
hints:  mul     SPARE[u], C, T0[i]
        intt    SPARE[u], SPARE[u]
        check   norm, SPARE[u], GAMMA2
        add     W[i], SPARE[u]
        unpack  field{W1_BITS}, encode, W1[i]   ; equals HighBits(w - c s2), as low_bits passed
        pack    makehint{PARTS}, HINTS[i], W[i]
        next    u, RING_SIZE
        loop    i, K, hints
        packhints SIG_H, HINTS, 32 * K, OMEGA
        bfail   attempt
        ret
give_up:
        stop    too_many_attempts

; In: SIGN_SECRET. Out: slots S1, transformed.
load_s1:
        load_key eta{ETA}, S1, SK_S1, L
        ret

; The hint waits for its row's inverse transform, and DECODE with it. So it comes one row late.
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
        unpack  t1, SPARE[u], PK_T1[i]
        ntt     SPARE[u], SPARE[u]
        matrix_row SIGN_PUBLIC, Y, LONG_RING, LONG_RING_SIZE
        msub    W[i], C, SPARE[u]
        intt    W[i], W[i]
        next    u, RING_SIZE
        beq     i, 0, next_row
        use_hint (HINTS - 32)[i], (W1 - W1_BYTES)[i], (W - 1)[i]
next_row:
        loop    i, K, check_row
        use_hint HINTS + 32 * (K - 1), W1 + W1_BYTES * (K - 1), W + K - 1
        hash_pieces DIGEST_OF, CTILDE_BYTES, MU, 64, W1, W1_BYTES
        compare DIGEST_OF, SIGNATURE, CTILDE_BYTES
        ret

; As keygen, and then as round_trip. It ends the operation.
checked_keygen:
        call    keygen
        call    round_trip
        bfail   pairwise_failed
        stop    ok
pairwise_failed:
        stop    pairwise_failed

; Signs the empty string as M', and verifies that.
; In: both keys. Out: SIGNATURE, the fail flag. Clobbers: all that sign and verify do.
round_trip:
        hash    shake256, SK_TR, TR_BYTES
        finish
        squeeze MU, 64
        set     t, 0
        run     load_s1
        call    sign_deterministic
        barrier
        jump    verify_mu

; In: nothing. It ends the operation. Clobbers: both keys, and all that round_trip does.
self_test:
        hash    shake256, COINS, 0
        finish
        squeeze COINS, 32
        run     keygen
        call    round_trip
        bfail   self_test_failed
        zero    MU, 8                           ; another message must be refused
        run     verify_mu
        bfail   refused
        jump    self_test_failed
; A true key hardly ever fails the checks of c t0 and of the hints. So sign once more, with one
; polynomial of t0 doubled, and a message for which each check that can fail is once the only one.
refused:
        hash    shake256, SIGNATURE, SIG_LANES
        finish  PATH_BYTE, 0
        squeeze MU, 64
        add     T0, T0                          ; v is still 1, so t0 is not loaded again
        set     t, 0
        run     sign_deterministic
        hash    sha3_256, SIGNATURE, SIG_LANES
        end_self_test

.include "ml_dsa_key_check.s"
