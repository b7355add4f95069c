// SPDX-License-Identifier: Apache-2.0
// What the driver's own files share.
#ifndef KUMIKO_INTERNAL_H
#define KUMIKO_INTERNAL_H

#include "kumiko_job.h"
#include "kumiko_regs.h"

#define REGISTER(name) ((uint32_t)offsetof(kumiko_t, regs.name))
#define WINDOW(name) ((uint32_t)offsetof(kumiko_t, name))
#define MASK(field) ((uint32_t)KUMIKO__REGS__##field##_bm)
#define PUT(field, value) ((uint32_t)(value) << KUMIKO__REGS__##field##_bp)
#define GET(field, word) (((word) & MASK(field)) >> KUMIKO__REGS__##field##_bp)

#define IS_KEM(algorithm) ((algorithm) < KUMIKO_ML_DSA_44)
#define IS_HASH(algorithm) ((algorithm) >= KUMIKO_SHA3_256)
#define IS_SIGNATURE(algorithm) (!IS_KEM(algorithm) && !IS_HASH(algorithm))
#define IS_ML_DSA(algorithm) (!IS_KEM(algorithm) && (algorithm) <= KUMIKO_ML_DSA_87)

// A job keeps inputs and outputs alike as constant bytes.
#define WRITABLE(data) ((uint8_t *)(uintptr_t)(data))

// A failed access is remembered, and kumiko_bus_verdict tells of it.
void kumiko_write_word(kumiko_device *device, uint32_t offset, uint32_t word);
uint32_t kumiko_read_word(kumiko_device *device, uint32_t offset);
kumiko_result kumiko_bus_verdict(kumiko_device *device);

// A wait: start the clock, then look and idle until it has expired.
void kumiko_start_clock(kumiko_device *device);
int kumiko_expired(kumiko_device *device);
void kumiko_idle(kumiko_device *device);

// KUMIKO_OK if the job's arguments are good and this build can run it.
kumiko_result kumiko_admit(const kumiko_device *device, const kumiko_job *job);

// The steps of an operation. `claim` waits for the core to be idle, and forgets the last call.
kumiko_result kumiko_claim(kumiko_device *device);
void kumiko_fill(kumiko_device *device, uint32_t window, const uint8_t *data, size_t size);
// The same, but in shares where a masked build wants them.
kumiko_result kumiko_fill_input(kumiko_device *device, uint32_t window, const uint8_t *data,
                                size_t size);
kumiko_result kumiko_seed_masks(kumiko_device *device);
kumiko_result kumiko_next_piece(kumiko_device *device);
// Starts the command if `ready` is KUMIKO_OK. Otherwise, as on any failure, clears the outputs.
kumiko_result kumiko_launch(kumiko_device *device, kumiko_result ready, uint32_t command);

// The two bytes that FIPS 204 puts before the context.
static inline void kumiko_prefix(const kumiko_message *message, uint8_t *prefix) {
    prefix[0] = message->form == KUMIKO_PREHASH;
    prefix[1] = (uint8_t)message->context_size;
}

static inline uint32_t kumiko_load32(const uint8_t *bytes) {
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
           (uint32_t)bytes[3] << 24;
}

static inline void kumiko_store32(uint8_t *bytes, uint32_t word) {
    for (unsigned i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> 8 * i);
}

#endif
