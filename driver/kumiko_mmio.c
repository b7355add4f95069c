// SPDX-License-Identifier: Apache-2.0
// The port of a memory-mapped core, on a little-endian bus, with 32-bit accesses.
#include "kumiko_internal.h"

// Where the compiler allows it, memory is read and written by aligned words.
#if defined(__GNUC__) && defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
typedef uint32_t __attribute__((may_alias)) any_word;
#define HAS_WORDS 1
#else
typedef uint32_t any_word;
#define HAS_WORDS 0
#endif
#define BY_WORDS(data) (HAS_WORDS && (uintptr_t)(data) % 4 == 0)

// Writes `count` words from a buffer that is not aligned, as a message behind ML-DSA's prefix is.
// Each is spliced from two aligned words, so the buffer must go on for a word more. Splicing costs
// as many instructions as a loop does, hence the unrolling.
static void write_spliced(volatile uint32_t *word, const uint8_t *data, size_t count) {
    const unsigned skew = (unsigned)((uintptr_t)data % 4);
    const unsigned down = 8 * skew, up = 32 - down;
    const any_word *aligned = (const any_word *)(const void *)(data + 4 - skew);
    uint32_t lower = kumiko_load32(data) << down, upper;
#define SPLICE(at) (upper = aligned[at], word[at] = lower >> down | upper << up, lower = upper)
#define SPLICE_FOUR(at) (SPLICE(at), SPLICE((at) + 1), SPLICE((at) + 2), SPLICE((at) + 3))
    for (; count >= 16; count -= 16, word += 16, aligned += 16) {
        SPLICE_FOUR(0), SPLICE_FOUR(4), SPLICE_FOUR(8), SPLICE_FOUR(12);
    }
    for (; count > 0; count--, word++, aligned++) SPLICE(0);
#undef SPLICE_FOUR
#undef SPLICE
}

int kumiko_mmio_write(void *user, uint32_t offset, const uint8_t *data, size_t size) {
    volatile uint32_t *word = (volatile uint32_t *)user + offset / 4;
    const uint8_t *end = data + size;
    if (BY_WORDS(data)) {
        for (; data != end; data += 4) *word++ = *(const any_word *)(const void *)data;
        return 0;
    }
    if (HAS_WORDS && size > 4) {
        write_spliced(word, data, size / 4 - 1);
        word += size / 4 - 1;
        data = end - 4;
    }
    for (; data != end; data += 4) *word++ = kumiko_load32(data);
    return 0;
}

int kumiko_mmio_read(void *user, uint32_t offset, uint8_t *data, size_t size) {
    volatile uint32_t *word = (volatile uint32_t *)user + offset / 4;
    const uint8_t *end = data + size;
    if (BY_WORDS(data)) {
        for (; data != end; data += 4) *(any_word *)(void *)data = *word++;
    } else {
        for (; data != end; data += 4) kumiko_store32(data, *word++);
    }
    return 0;
}
