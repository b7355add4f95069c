// SPDX-License-Identifier: Apache-2.0
// The operations: which buffer goes to which window. Built on kumiko_device.c.
#include "kumiko_internal.h"

static const kumiko_size no_sizes = {0, 0, 0, 0, 0};

// A call in the making. Once `result` is a failure, the steps below only note the outputs to clear.
typedef struct {
    kumiko_device *device;
    const kumiko_size *size;
    kumiko_algorithm algorithm;
    uint32_t command;
    kumiko_result result;
} call;

static void require(call *c, int holds, kumiko_result otherwise) {
    if (c->result == KUMIKO_OK && !holds) c->result = otherwise;
}

// `fits` says that the algorithm has this operation; if not, no buffer's length is known.
static void begin(call *c, kumiko_device *device, uint32_t operation, kumiko_algorithm algorithm,
                  int fits) {
    fits = fits && kumiko_sizes(algorithm);
    c->device = device;
    c->size = fits ? kumiko_sizes(algorithm) : &no_sizes;
    c->algorithm = algorithm;
    c->command = PUT(COMMAND__OPERATION, operation) | PUT(COMMAND__ALGORITHM, algorithm);
    c->result = kumiko_claim(device);
    require(c, fits, KUMIKO_BAD_ARGUMENT);
    require(c, kumiko_supports(device, algorithm), KUMIKO_NOT_BUILT);
}

// While another call is pending, the device and perhaps the buffers are that call's.
static void output(call *c, unsigned index, uint32_t window, uint8_t *data, size_t size) {
    if (c->result == KUMIKO_BUSY) return;
    require(c, data || size == 0, KUMIKO_BAD_ARGUMENT);
    c->device->outputs[index].window = window;
    c->device->outputs[index].data = data;
    c->device->outputs[index].size = size;
}

static void input(call *c, uint32_t window, const uint8_t *data, size_t size) {
    require(c, data != NULL, KUMIKO_BAD_ARGUMENT);
    if (c->result == KUMIKO_OK) kumiko_fill(c->device, window, data, size);
}

static void message_input(call *c, const kumiko_message *m) {
    kumiko_device *device = c->device;
    require(c, m != NULL, KUMIKO_BAD_ARGUMENT);
    if (c->result != KUMIKO_OK) return;

    int framed = IS_ML_DSA(c->algorithm) && (m->form == KUMIKO_PURE || m->form == KUMIKO_PREHASH);
    int bare = m->form == KUMIKO_INTERNAL || m->form == KUMIKO_MU;
    require(c, framed || m->form == KUMIKO_PURE || (bare && IS_SIGNATURE(c->algorithm)),
            KUMIKO_BAD_ARGUMENT);
    require(c, m->context_size <= (framed ? 255u : 0u), KUMIKO_BAD_ARGUMENT);
    require(c, (m->data || !m->size) && (m->context || !m->context_size), KUMIKO_BAD_ARGUMENT);
    if (m->form == KUMIKO_MU) {
        require(c, m->size == KUMIKO_MU_BYTES && !m->next, KUMIKO_BAD_ARGUMENT);
        c->command |= MASK(COMMAND__EXTERNAL_MU);
        input(c, WINDOW(mu), m->data, KUMIKO_MU_BYTES);
        return;
    }
    if (c->result != KUMIKO_OK) return;

    device->header[0] = m->form == KUMIKO_PREHASH;
    device->header[1] = (uint8_t)m->context_size;
    device->parts[0].data = device->header;
    device->parts[0].size = framed ? 2 : 0;
    device->parts[1].data = m->context;
    device->parts[1].size = m->context_size;
    device->parts[2].data = m->data;
    device->parts[2].size = m->size;
    device->next = m->next;
    device->next_user = m->user;
    c->result = kumiko_next_piece(device);
}

static kumiko_result end(call *c) {
    return c->result == KUMIKO_BUSY ? KUMIKO_BUSY : kumiko_launch(c->device, c->result, c->command);
}

kumiko_result kumiko_keygen(kumiko_device *device, kumiko_algorithm algorithm, const uint8_t *coins,
                            int pairwise_check, uint8_t *public_key, uint8_t *secret_key) {
    const int kem = IS_KEM(algorithm);
    call c;
    begin(&c, device, KUMIKO_OPERATION_KEYGEN, algorithm, !IS_HASH(algorithm));
    output(&c, 0, kem ? WINDOW(kem_public) : WINDOW(sign_public), public_key, c.size->public_key);
    if (secret_key) {
        output(&c, 1, kem ? WINDOW(kem_secret) : WINDOW(sign_secret), secret_key,
               c.size->secret_key);
        c.command |= MASK(COMMAND__EXPORT_KEY);
    }
    if (pairwise_check) c.command |= MASK(COMMAND__PAIRWISE);
    input(&c, WINDOW(coins), coins, c.size->keygen_coins);
    return end(&c);
}

kumiko_result kumiko_encaps(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *public_key, const uint8_t *coins, uint8_t *ciphertext,
                            uint8_t *shared) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_ENCAPS, algorithm, IS_KEM(algorithm));
    output(&c, 0, WINDOW(ciphertext), ciphertext, c.size->output);
    output(&c, 1, WINDOW(shared), shared, KUMIKO_SHARED_BYTES);
    input(&c, WINDOW(kem_public), public_key, c.size->public_key);
    input(&c, WINDOW(coins), coins, c.size->coins);
    return end(&c);
}

// The secret key is written last, so that a call with a bad argument keeps the held one.
kumiko_result kumiko_decaps(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *secret_key, const uint8_t *ciphertext, uint8_t *shared) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_DECAPS, algorithm, IS_KEM(algorithm));
    output(&c, 0, WINDOW(shared), shared, KUMIKO_SHARED_BYTES);
    input(&c, WINDOW(ciphertext), ciphertext, c.size->output);
    if (secret_key) input(&c, WINDOW(kem_secret), secret_key, c.size->secret_key);
    return end(&c);
}

kumiko_result kumiko_sign(kumiko_device *device, kumiko_algorithm algorithm,
                          const uint8_t *secret_key, const kumiko_message *message,
                          const uint8_t *coins, uint8_t *signature) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_SIGN, algorithm, IS_SIGNATURE(algorithm));
    output(&c, 0, WINDOW(signature), signature, c.size->output);
    message_input(&c, message);
    if (coins) input(&c, WINDOW(coins), coins, c.size->coins);
    else c.command |= MASK(COMMAND__DETERMINISTIC);
    if (secret_key) input(&c, WINDOW(sign_secret), secret_key, c.size->secret_key);
    return end(&c);
}

kumiko_result kumiko_verify(kumiko_device *device, kumiko_algorithm algorithm,
                            const uint8_t *public_key, const kumiko_message *message,
                            const uint8_t *signature, size_t signature_size) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_VERIFY, algorithm, IS_SIGNATURE(algorithm));
    input(&c, WINDOW(sign_public), public_key, c.size->public_key);
    require(&c, signature_size == c.size->output, KUMIKO_REJECTED);
    input(&c, WINDOW(signature), signature, signature_size);
    message_input(&c, message);
    return end(&c);
}

kumiko_result kumiko_hash(kumiko_device *device, kumiko_algorithm algorithm,
                          const kumiko_message *message, uint8_t *digest, size_t digest_size) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_HASH, algorithm, IS_HASH(algorithm));
    output(&c, 0, WINDOW(digest), digest, digest_size);
    require(&c, c.size->output == 0 || c.size->output == digest_size, KUMIKO_BAD_ARGUMENT);
    message_input(&c, message);
    return end(&c);
}

kumiko_result kumiko_self_test(kumiko_device *device, kumiko_algorithm algorithm) {
    call c;
    begin(&c, device, KUMIKO_OPERATION_SELF_TEST, algorithm, 1);
    return end(&c);
}
