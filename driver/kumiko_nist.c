#include "kumiko_nist.h"

#include "kumiko_internal.h"

#define MOST_COINS sizeof(kumiko__coins_t)

static struct {
    kumiko_device *device;
    kumiko_algorithm kem, signature;
    kumiko_random randombytes;
    kumiko_result result;
} bound;

void kumiko_nist_bind(kumiko_device *device, kumiko_algorithm kem, kumiko_algorithm signature,
                      kumiko_random randombytes) {
    bound.device = device;
    bound.kem = kem;
    bound.signature = signature;
    bound.randombytes = randombytes;
}

kumiko_result kumiko_nist_result(void) { return bound.result; }

static int report(kumiko_result result) {
    bound.result = result;
    return result == KUMIKO_OK ? 0 : -1;
}

// The sizes of the bound algorithm of that kind, or NULL if no call can be made.
static const kumiko_size *usable(int kem) {
    if (!bound.device || bound.device->callback) return NULL;
    if (kem) return IS_KEM(bound.kem) ? kumiko_sizes(bound.kem) : NULL;
    return IS_SIGNATURE(bound.signature) ? kumiko_sizes(bound.signature) : NULL;
}

static int draw(uint8_t *coins, size_t size, size_t step) {
    for (size_t at = 0; at < size; at += step) {
        if (!bound.randombytes || bound.randombytes(coins + at, step) != 0) return 0;
    }
    return 1;
}

// Ends a call that drew coins. If that failed, the core never ran; clear the outputs here.
static int settle(kumiko_result result, uint8_t *coins, uint8_t *first, size_t first_size,
                  uint8_t *second, size_t second_size) {
    kumiko_wipe(coins, MOST_COINS);
    if (result == KUMIKO_SOURCE_FAILED && first) kumiko_wipe(first, first_size);
    if (result == KUMIKO_SOURCE_FAILED && second) kumiko_wipe(second, second_size);
    return report(result);
}

static int keypair(int kem, uint8_t *pk, uint8_t *sk) {
    const kumiko_size *size = usable(kem);
    const kumiko_algorithm algorithm = kem ? bound.kem : bound.signature;
    uint8_t coins[MOST_COINS];
    if (!size) return report(KUMIKO_BAD_ARGUMENT);
    size_t step = algorithm <= KUMIKO_FIRESABER ? 32 : size->keygen_coins; // Saber draws thrice
    kumiko_result result = draw(coins, size->keygen_coins, step)
                               ? kumiko_keygen(bound.device, algorithm, coins, 0, pk, sk)
                               : KUMIKO_SOURCE_FAILED;
    return settle(result, coins, pk, size->public_key, sk, size->secret_key);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) { return keypair(1, pk, sk); }

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) { return keypair(0, pk, sk); }

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    const kumiko_size *size = usable(1);
    uint8_t coins[MOST_COINS];
    if (!size) return report(KUMIKO_BAD_ARGUMENT);
    kumiko_result result = draw(coins, size->coins, size->coins)
                               ? kumiko_encaps(bound.device, bound.kem, pk, coins, ct, ss)
                               : KUMIKO_SOURCE_FAILED;
    return settle(result, coins, ct, size->output, ss, KUMIKO_SHARED_BYTES);
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    if (!usable(1)) return report(KUMIKO_BAD_ARGUMENT);
    return report(kumiko_decaps(bound.device, bound.kem, sk, ct, ss));
}

// Field by field: an initializer may become a call of memset.
static void plain(kumiko_message *message, const uint8_t *data, size_t size) {
    message->data = data;
    message->size = size;
    message->next = NULL;
    message->user = NULL;
    message->form = KUMIKO_PURE;
    message->context = NULL;
    message->context_size = 0;
}

int crypto_sign_signature(unsigned char *sig, size_t *siglen, const unsigned char *m, size_t mlen,
                          const unsigned char *sk) {
    const kumiko_size *size = usable(0);
    const int hedged = IS_ML_DSA(bound.signature);
    uint8_t coins[MOST_COINS];
    kumiko_message message;
    *siglen = 0;
    if (!size) return report(KUMIKO_BAD_ARGUMENT);
    plain(&message, m, mlen);
    kumiko_result result =
        !hedged || draw(coins, size->coins, size->coins)
            ? kumiko_sign(bound.device, bound.signature, sk, &message, hedged ? coins : NULL, sig)
            : KUMIKO_SOURCE_FAILED;
    if (result == KUMIKO_OK) *siglen = size->output;
    return settle(result, coins, sig, size->output, NULL, 0);
}

int crypto_sign_verify(const unsigned char *sig, size_t siglen, const unsigned char *m, size_t mlen,
                       const unsigned char *pk) {
    kumiko_message message;
    if (!usable(0)) return report(KUMIKO_BAD_ARGUMENT);
    plain(&message, m, mlen);
    return report(kumiko_verify(bound.device, bound.signature, pk, &message, sig, siglen));
}

// The buffers may overlap. Volatile keeps the loops from becoming calls of memmove.
static void move(volatile uint8_t *to, const uint8_t *from, size_t size) {
    if ((uintptr_t)to < (uintptr_t)from) {
        for (size_t i = 0; i < size; i++) to[i] = from[i];
    } else {
        while (size-- > 0) to[size] = from[size];
    }
}

int crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                unsigned long long mlen, const unsigned char *sk) {
    const kumiko_size *size = usable(0);
    size_t siglen;
    *smlen = 0;
    if (!size || !sm || (!m && mlen) || mlen > SIZE_MAX - size->output) {
        return report(KUMIKO_BAD_ARGUMENT);
    }
    move(sm + size->output, m, (size_t)mlen);
    if (crypto_sign_signature(sm, &siglen, sm + size->output, (size_t)mlen, sk) != 0) return -1;
    *smlen = siglen + mlen;
    return 0;
}

int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
    const kumiko_size *size = usable(0);
    *mlen = 0;
    if (!size || !sm || (size_t)smlen != smlen) return report(KUMIKO_BAD_ARGUMENT);
    if (smlen < size->output) return report(KUMIKO_REJECTED);
    size_t length = (size_t)smlen - size->output;
    if (!m && length) return report(KUMIKO_BAD_ARGUMENT);
    if (crypto_sign_verify(sm, size->output, sm + size->output, length, pk) != 0) return -1;
    move(m, sm + size->output, length);
    *mlen = length;
    return 0;
}
