; The pairwise check and the self-test of a KEM with the routines keygen, encaps and decaps.

.equ FIRST_SECRET, SEEDS + 256

checked_keygen:
        call    keygen
        hash    shake256, COINS, 64             ; fresh coins, derived from the old
        finish
        squeeze COINS, 32
        call    round_trip
        bfail   pairwise_failed
        stop    ok
pairwise_failed:
        stop    pairwise_failed

round_trip:
        call    encaps
        copy    FIRST_SECRET, SHARED, 32
        call    decaps
        compare FIRST_SECRET, SHARED, 32
        ret

self_test:
        hash    shake256, COINS, 0
        finish
        squeeze COINS, 96
        call    keygen
        call    round_trip
        bfail   self_test_failed
        zero    CIPHERTEXT, 8                   ; implicit rejection
        call    decaps
        hash    sha3_256, FIRST_SECRET, 32
        absorb  SHARED, 32
        end_self_test
