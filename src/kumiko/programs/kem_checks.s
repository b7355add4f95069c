; SPDX-License-Identifier: Apache-2.0
; The pairwise check and the self-test of a KEM with the routines keygen, encaps and decaps.

.equ FIRST_SECRET, SEEDS + 256

; As keygen, and then as round_trip. It ends the operation. check_pair enters with both keys.
checked_keygen:
        call    keygen
check_pair:
        hash    shake256, COINS, 64             ; fresh coins, derived from the old
        finish
        squeeze COINS, 32
        call    round_trip
        bfail   pairwise_failed
        stop    ok
pairwise_failed:
        stop    pairwise_failed

; Encapsulates and decapsulates.
; In: both keys, COINS. Out: FIRST_SECRET; the fail flag, if the secrets differ.
; Clobbers: CIPHERTEXT, SHARED, and all that encaps and decaps do.
round_trip:
        run     encaps
        copy    FIRST_SECRET, SHARED, 32
        run     decaps
        compare FIRST_SECRET, SHARED, 32
        ret

; In: nothing. It ends the operation. Clobbers: both keys, COINS, and all that round_trip does.
self_test:
        hash    shake256, COINS, 0
        finish
        squeeze COINS, 96
        run     keygen
        call    round_trip
        bfail   self_test_failed
        zero    CIPHERTEXT, 8                   ; implicit rejection
        run     decaps
        hash    sha3_256, FIRST_SECRET, 32
        absorb  SHARED, 32
        end_self_test
