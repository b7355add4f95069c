// SPDX-License-Identifier: Apache-2.0
// The operations. Each is first described as a job, which says which buffer is what and judges the
// arguments. This file runs a job through the core's windows, and kumiko_queue.c by DMA.
#include "kumiko_internal.h"

// Only their addresses count.
const uint8_t kumiko_slot_marks[KUMIKO_MOST_SLOTS + 1] = {0}, kumiko_port_marks[2] = {0};

static const kumiko_size no_sizes = {0, 0, 0, 0, 0};

static void require(kumiko_job *job, int holds, kumiko_result otherwise) {
    if (!holds && job->result == KUMIKO_OK) job->result = otherwise;
}

// `fits` says that the algorithm has this operation; if not, no buffer's length is known.
static const kumiko_size *begin(kumiko_job *job, uint32_t operation, kumiko_algorithm algorithm,
                                int fits) {
    const kumiko_size *size = fits ? kumiko_sizes(algorithm) : NULL;
    job->result = size ? KUMIKO_OK : KUMIKO_BAD_ARGUMENT;
    job->command = PUT(COMMAND__OPERATION, operation) | PUT(COMMAND__ALGORITHM, algorithm);
    if (!size) job->command = 0;
    job->inputs = job->outputs = 0;
    job->message = NULL;
    job->part_count = 0;
    job->callback = NULL;
    return size ? size : &no_sizes;
}

static void input(kumiko_job *job, unsigned lane, const uint8_t *data, size_t size) {
    require(job, data != NULL, KUMIKO_BAD_ARGUMENT);
    job->inputs |= 1u << lane;
    job->buffers[lane].data = data;
    job->buffers[lane].size = size;
}

static void output(kumiko_job *job, unsigned lane, uint8_t *data, size_t size) {
    require(job, data || size == 0, KUMIKO_BAD_ARGUMENT);
    job->outputs |= 1u << lane;
    job->buffers[lane].data = data;
    job->buffers[lane].size = data ? size : 0;
}

static void coins_input(kumiko_job *job, const uint8_t *coins, size_t size) {
    if (coins == KUMIKO_RANDOM_PORT) job->command |= PUT(COMMAND__COINS, KUMIKO_COINS_RANDOM);
    else if (coins == KUMIKO_KEY_PORT) job->command |= PUT(COMMAND__COINS, KUMIKO_COINS_KEY_PORT);
    else input(job, KUMIKO_DMA_LANE_COINS, coins, size);
}

static void slot_input(kumiko_job *job, uintptr_t slot) {
    require(job, slot < KUMIKO_MOST_SLOTS, KUMIKO_BAD_ARGUMENT);
    job->command |= PUT(COMMAND__SLOT, slot % KUMIKO_MOST_SLOTS);
}

static void key_input(kumiko_job *job, const uint8_t *key, size_t size) {
    const uintptr_t slot = (uintptr_t)key - (uintptr_t)kumiko_slot_marks;
    if (slot <= KUMIKO_MOST_SLOTS) {
        job->command |= MASK(COMMAND__USE_SLOT);
        slot_input(job, slot);
    } else if (key) {
        input(job, KUMIKO_DMA_LANE_SECRET, key, size);
    }
}

static void message_input(kumiko_job *job, kumiko_algorithm algorithm, const kumiko_message *m) {
    require(job, m != NULL, KUMIKO_BAD_ARGUMENT);
    if (job->result != KUMIKO_OK) return;

    int framed = IS_ML_DSA(algorithm) && (m->form == KUMIKO_PURE || m->form == KUMIKO_PREHASH);
    int bare = m->form == KUMIKO_INTERNAL || m->form == KUMIKO_MU;
    require(job, framed || m->form == KUMIKO_PURE || (bare && IS_SIGNATURE(algorithm)),
            KUMIKO_BAD_ARGUMENT);
    require(job, m->context_size <= (framed ? 255u : 0u), KUMIKO_BAD_ARGUMENT);
    require(job, (m->data || !m->size) && (m->context || !m->context_size), KUMIKO_BAD_ARGUMENT);
    if (m->form == KUMIKO_MU) {
        require(job, m->size == KUMIKO_MU_BYTES && !m->next, KUMIKO_BAD_ARGUMENT);
        job->command |= MASK(COMMAND__EXTERNAL_MU);
        input(job, KUMIKO_DMA_LANE_MESSAGE, m->data, KUMIKO_MU_BYTES);
        return;
    }
    job->message = m;
    job->prefix_size = framed ? 2 : 0;
}

void kumiko_job_keygen(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *coins,
                       int pairwise_check, uint8_t *public_key, uint8_t *secret_key) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_KEYGEN, algorithm, !IS_HASH(algorithm));
    output(job, KUMIKO_DMA_LANE_PUBLIC, public_key, size->public_key);
    if (secret_key) {
        output(job, KUMIKO_DMA_LANE_SECRET, secret_key, size->secret_key);
        job->command |= MASK(COMMAND__EXPORT_KEY);
    }
    if (pairwise_check) job->command |= MASK(COMMAND__PAIRWISE);
    coins_input(job, coins, size->keygen_coins);
}

void kumiko_job_encaps(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *public_key,
                       const uint8_t *coins, uint8_t *ciphertext, uint8_t *shared) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_ENCAPS, algorithm, IS_KEM(algorithm));
    output(job, KUMIKO_DMA_LANE_DATA, ciphertext, size->output);
    output(job, KUMIKO_DMA_LANE_RESULT, shared, KUMIKO_SHARED_BYTES);
    input(job, KUMIKO_DMA_LANE_PUBLIC, public_key, size->public_key);
    coins_input(job, coins, size->coins);
}

void kumiko_job_decaps(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *secret_key,
                       const uint8_t *ciphertext, uint8_t *shared) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_DECAPS, algorithm, IS_KEM(algorithm));
    output(job, KUMIKO_DMA_LANE_RESULT, shared, KUMIKO_SHARED_BYTES);
    input(job, KUMIKO_DMA_LANE_DATA, ciphertext, size->output);
    key_input(job, secret_key, size->secret_key);
}

void kumiko_job_sign(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *secret_key,
                     const kumiko_message *message, const uint8_t *coins, uint8_t *signature) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_SIGN, algorithm, IS_SIGNATURE(algorithm));
    output(job, KUMIKO_DMA_LANE_DATA, signature, size->output);
    message_input(job, algorithm, message);
    if (coins) coins_input(job, coins, size->coins);
    else job->command |= MASK(COMMAND__DETERMINISTIC);
    key_input(job, secret_key, size->secret_key);
}

void kumiko_job_sign_verified(kumiko_job *job, kumiko_algorithm algorithm,
                              const uint8_t *secret_key, const uint8_t *public_key,
                              const kumiko_message *message, const uint8_t *coins,
                              uint8_t *signature) {
    kumiko_job_sign(job, algorithm, secret_key, message, coins, signature);
    if (job->result != KUMIKO_OK) return;
    job->command |= MASK(COMMAND__PAIRWISE);
    input(job, KUMIKO_DMA_LANE_PUBLIC, public_key, kumiko_sizes(algorithm)->public_key);
}

void kumiko_job_verify(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *public_key,
                       const kumiko_message *message, const uint8_t *signature,
                       size_t signature_size) {
    const kumiko_size *size =
        begin(job, KUMIKO_OPERATION_VERIFY, algorithm, IS_SIGNATURE(algorithm));
    input(job, KUMIKO_DMA_LANE_PUBLIC, public_key, size->public_key);
    require(job, signature_size == size->output, KUMIKO_REJECTED);
    input(job, KUMIKO_DMA_LANE_DATA, signature, signature_size);
    message_input(job, algorithm, message);
}

void kumiko_job_hash(kumiko_job *job, kumiko_algorithm algorithm, const kumiko_message *message,
                     uint8_t *digest, size_t digest_size) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_HASH, algorithm, IS_HASH(algorithm));
    output(job, KUMIKO_DMA_LANE_DATA, digest, digest_size);
    require(job, size->output == 0 || size->output == digest_size, KUMIKO_BAD_ARGUMENT);
    message_input(job, algorithm, message);
}

void kumiko_job_self_test(kumiko_job *job, kumiko_algorithm algorithm) {
    begin(job, KUMIKO_OPERATION_SELF_TEST, algorithm, 1);
}

void kumiko_job_check_key(kumiko_job *job, kumiko_algorithm algorithm, const uint8_t *secret_key) {
    const kumiko_size *size =
        begin(job, KUMIKO_OPERATION_CHECK_KEY, algorithm, !IS_HASH(algorithm));
    key_input(job, secret_key, size->secret_key);
}

void kumiko_job_store_key(kumiko_job *job, unsigned slot, kumiko_algorithm algorithm,
                          const uint8_t *seed, int pairwise_check, uint8_t *public_key) {
    const kumiko_size *size =
        begin(job, KUMIKO_OPERATION_STORE_KEY, algorithm, !IS_HASH(algorithm));
    output(job, KUMIKO_DMA_LANE_PUBLIC, public_key, size->public_key);
    slot_input(job, slot);
    if (pairwise_check) job->command |= MASK(COMMAND__PAIRWISE);
    coins_input(job, seed, size->keygen_coins);
}

void kumiko_job_public_key(kumiko_job *job, unsigned slot, kumiko_algorithm algorithm,
                           uint8_t *public_key) {
    const kumiko_size *size = begin(job, KUMIKO_OPERATION_KEYGEN, algorithm, !IS_HASH(algorithm));
    output(job, KUMIKO_DMA_LANE_PUBLIC, public_key, size->public_key);
    job->command |= MASK(COMMAND__USE_SLOT);
    slot_input(job, slot);
}

// These three ignore the algorithm.
void kumiko_job_erase_key(kumiko_job *job, unsigned slot) {
    begin(job, KUMIKO_OPERATION_ERASE_KEY, KUMIKO_LIGHTSABER, 1);
    slot_input(job, slot);
}

void kumiko_job_lock_key(kumiko_job *job, unsigned slot) {
    begin(job, KUMIKO_OPERATION_LOCK_KEY, KUMIKO_LIGHTSABER, 1);
    slot_input(job, slot);
}

void kumiko_job_scrub(kumiko_job *job) { begin(job, KUMIKO_OPERATION_SCRUB, KUMIKO_LIGHTSABER, 1); }

// The core would name most of these itself, but not before it had refused a window that it lacks.
kumiko_result kumiko_admit(const kumiko_device *device, const kumiko_job *job) {
    const uint32_t operation = GET(COMMAND__OPERATION, job->command);
    const kumiko_algorithm algorithm = (kumiko_algorithm)GET(COMMAND__ALGORITHM, job->command);
    if (operation == 0) return KUMIKO_BAD_ARGUMENT;
    if (!kumiko_can(device, operation, algorithm)) return KUMIKO_NOT_BUILT;
    if (job->command & (MASK(COMMAND__COINS) | MASK(COMMAND__USE_SLOT)) &&
        !(device->capabilities & MASK(CAPABILITIES__EXTENDED))) {
        return KUMIKO_NOT_BUILT;
    }
    if (operation == KUMIKO_OPERATION_SIGN && job->command & MASK(COMMAND__PAIRWISE) &&
        !device->masked) {
        return KUMIKO_NOT_BUILT;
    }
    return job->result;
}

static uint32_t window_of(const kumiko_job *job, unsigned lane) {
    const uint32_t algorithm = GET(COMMAND__ALGORITHM, job->command);
    const int kem = IS_KEM(algorithm);
    switch (lane) {
    case KUMIKO_DMA_LANE_PUBLIC: return kem ? WINDOW(kem_public) : WINDOW(sign_public);
    case KUMIKO_DMA_LANE_SECRET: return kem ? WINDOW(kem_secret) : WINDOW(sign_secret);
    case KUMIKO_DMA_LANE_COINS: return WINDOW(coins);
    case KUMIKO_DMA_LANE_RESULT: return WINDOW(shared);
    case KUMIKO_DMA_LANE_MESSAGE: return WINDOW(mu);
    }
    return kem ? WINDOW(ciphertext) : IS_HASH(algorithm) ? WINDOW(digest) : WINDOW(signature);
}

static kumiko_result first_piece(kumiko_device *device, const kumiko_job *job) {
    const kumiko_message *m = job->message;
    kumiko_prefix(m, device->header);
    device->parts[0].data = device->header;
    device->parts[0].size = job->prefix_size;
    device->parts[1].data = m->context;
    device->parts[1].size = m->context_size;
    device->parts[2].data = m->data;
    device->parts[2].size = m->size;
    device->next = m->next;
    device->next_user = m->user;
    return kumiko_next_piece(device);
}

static int has_secrets(const kumiko_job *job) {
    const uint32_t operation = GET(COMMAND__OPERATION, job->command);
    return !IS_HASH(GET(COMMAND__ALGORITHM, job->command)) &&
           operation != KUMIKO_OPERATION_VERIFY && operation != KUMIKO_OPERATION_SCRUB &&
           operation != KUMIKO_OPERATION_ERASE_KEY && operation != KUMIKO_OPERATION_LOCK_KEY;
}

static kumiko_result run(kumiko_device *device, const kumiko_job *job) {
    kumiko_result result = kumiko_claim(device);
    if (result == KUMIKO_BUSY) return result; // the device, and perhaps the buffers, are in use
    if (result == KUMIKO_OK) result = kumiko_admit(device, job);

    for (unsigned lane = 0, count = 0; lane < KUMIKO_JOB_LANES; lane++) {
        if (!(job->outputs >> lane & 1)) continue;
        device->outputs[count].window = window_of(job, lane);
        device->outputs[count].data = WRITABLE(job->buffers[lane].data);
        device->outputs[count++].size = job->buffers[lane].size;
    }
    if (result == KUMIKO_OK && device->masked && has_secrets(job)) {
        result = kumiko_seed_masks(device);
    }
    // The message goes first, so that a source which fails at once leaves the held key alone.
    if (result == KUMIKO_OK && job->message) result = first_piece(device, job);
    for (unsigned lane = 0; lane < KUMIKO_JOB_LANES && result == KUMIKO_OK; lane++) {
        if (!(job->inputs >> lane & 1)) continue;
        result = kumiko_fill_input(device, window_of(job, lane), job->buffers[lane].data,
                                   job->buffers[lane].size);
    }
    return kumiko_launch(device, result, job->command);
}

#define RUN(describe, ...)          \
    kumiko_job job;                 \
    describe(&job, __VA_ARGS__);    \
    return run(device, &job)

kumiko_result kumiko_keygen(kumiko_device *device, kumiko_algorithm algorithm, const uint8_t *coins,
                            int pairwise_check, uint8_t *public_key, uint8_t *secret_key) {
    RUN(kumiko_job_keygen, algorithm, coins, pairwise_check, public_key, secret_key);
}

kumiko_result kumiko_encaps(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *public_key, const uint8_t *coins, uint8_t *ciphertext,
                            uint8_t *shared) {
    RUN(kumiko_job_encaps, algorithm, public_key, coins, ciphertext, shared);
}

kumiko_result kumiko_decaps(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *secret_key, const uint8_t *ciphertext, uint8_t *shared) {
    RUN(kumiko_job_decaps, algorithm, secret_key, ciphertext, shared);
}

kumiko_result kumiko_sign(kumiko_device *device, kumiko_algorithm algorithm,
                          const uint8_t *secret_key, const kumiko_message *message,
                          const uint8_t *coins, uint8_t *signature) {
    RUN(kumiko_job_sign, algorithm, secret_key, message, coins, signature);
}

kumiko_result kumiko_sign_verified(kumiko_device *device, kumiko_algorithm algorithm,
                                   const uint8_t *secret_key, const uint8_t *public_key,
                                   const kumiko_message *message, const uint8_t *coins,
                                   uint8_t *signature) {
    RUN(kumiko_job_sign_verified, algorithm, secret_key, public_key, message, coins, signature);
}

kumiko_result kumiko_verify(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *public_key, const kumiko_message *message,
                            const uint8_t *signature, size_t signature_size) {
    RUN(kumiko_job_verify, algorithm, public_key, message, signature, signature_size);
}

kumiko_result kumiko_hash(kumiko_device *device, kumiko_algorithm algorithm,
                          const kumiko_message *message, uint8_t *digest, size_t digest_size) {
    RUN(kumiko_job_hash, algorithm, message, digest, digest_size);
}

kumiko_result kumiko_self_test(kumiko_device *device, kumiko_algorithm algorithm) {
    RUN(kumiko_job_self_test, algorithm);
}

kumiko_result kumiko_check_key(kumiko_device *device, kumiko_algorithm algorithm,
                               const uint8_t *secret_key) {
    RUN(kumiko_job_check_key, algorithm, secret_key);
}

kumiko_result kumiko_store_key(kumiko_device *device, unsigned slot, kumiko_algorithm algorithm,
                               const uint8_t *seed, int pairwise_check, uint8_t *public_key) {
    RUN(kumiko_job_store_key, slot, algorithm, seed, pairwise_check, public_key);
}

kumiko_result kumiko_public_key(kumiko_device *device, unsigned slot, kumiko_algorithm algorithm,
                                uint8_t *public_key) {
    RUN(kumiko_job_public_key, slot, algorithm, public_key);
}

kumiko_result kumiko_erase_key(kumiko_device *device, unsigned slot) {
    RUN(kumiko_job_erase_key, slot);
}

kumiko_result kumiko_lock_key(kumiko_device *device, unsigned slot) {
    RUN(kumiko_job_lock_key, slot);
}

kumiko_result kumiko_scrub(kumiko_device *device) {
    kumiko_job job;
    kumiko_job_scrub(&job);
    return run(device, &job);
}
