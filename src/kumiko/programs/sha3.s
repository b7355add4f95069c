; SHA3-256, SHA3-512, SHAKE128 and SHAKE256 (FIPS 202), on inputs and outputs of any length.

.include "common.s"

        jump    digest
        stop    illegal_instruction
        stop    illegal_instruction
        jump    self_test

digest: hash    FUNCTION, MESSAGE, 0
        absorb_message
        finish
        jump    output
more:   yield
output: squeeze.host DIGEST
        bflag   more_output, more
        stop    ok

self_test:                                      ; 200 zero bytes: more than one block at every rate
        zero    MESSAGE, 200
        hash    FUNCTION, MESSAGE, 200
        end_self_test
