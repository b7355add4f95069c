// The port of a memory-mapped core, on a little-endian bus, with 32-bit accesses.
#include "kumiko_internal.h"

// Where the compiler allows it, an aligned buffer moves by words.
#if defined(__GNUC__) && defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
typedef uint32_t __attribute__((may_alias)) any_word;
#define BY_WORDS(data) ((uintptr_t)(data) % 4 == 0)
#else
typedef uint32_t any_word;
#define BY_WORDS(data) 0
#endif

int kumiko_mmio_write(void *user, uint32_t offset, const uint8_t *data, size_t size) {
    volatile uint32_t *word = (volatile uint32_t *)user + offset / 4;
    const uint8_t *end = data + size;
    if (BY_WORDS(data)) {
        for (; data != end; data += 4) *word++ = *(const any_word *)(const void *)data;
    } else {
        for (; data != end; data += 4) *word++ = kumiko_load32(data);
    }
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
