; SPDX-License-Identifier: Apache-2.0
; Macros of the masked programs. Their `m.` instructions work on the memories of shares, which have
; the same map as the public memory. A secret key rests wholly in shares, so its public parts are
; revealed, to the same addresses, before they are used.
;
; A slot below FACTOR_SLOTS holds a public polynomial that multiplies secrets. Every other slot holds
; two shares, even of a public polynomial.

; Start a masked hash, and absorb a secret.
.macro hash_secret function, place, size
        m.hash  function
        m.absorb place, size
.endm
