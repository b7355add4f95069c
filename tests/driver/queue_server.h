// SPDX-License-Identifier: Apache-2.0
// The part of driver_server.c that runs the job queue, on a model of kumiko_axi.
//
// The simulated memory and this program's are two, like a memory and a cache that never writes back
// or refills by itself: a byte gets across only where the driver calls the right hook.
#include "kumiko_queue.h"

// Other models lack these.
__attribute__((weak)) void *kumiko_system(void *model);
__attribute__((weak)) void kumiko_system_put(void *, uint32_t, const uint8_t *, uint32_t);
__attribute__((weak)) void kumiko_system_get(void *, uint32_t, uint8_t *, uint32_t);
__attribute__((weak)) void kumiko_system_offer(void *, int key_port, uint32_t word);
__attribute__((weak)) void kumiko_system_behave(void *, const uint32_t *behaviour);

static kumiko_queue queue;
static kumiko_job jobs[16];
static unsigned job_count, job_callbacks;
static void *block;
static size_t longest_run; // of addresses without a gap
static long queue_by_interrupt;

// Each 16 MB of this program that the core meets gets the next 16 MB of the core's addresses.
static uint32_t core_address(const void *data) {
    static uintptr_t regions[255];
    const uintptr_t region = (uintptr_t)data >> 24;
    uint32_t index = 0;
    while (regions[index] && regions[index] != region) CHECK(++index < 255);
    regions[index] = region;
    return (index + 1) << 24 | (uint32_t)((uintptr_t)data & 0xffffff);
}

static size_t translate(void *user, const void *data, size_t length, uint32_t *address) {
    CHECK(user == &queue && length > 0);
    *address = core_address(data);
    return length < longest_run ? length : longest_run;
}

// Both go through a copy, so that the sanitizer judges the range.
static void clean(void *user, const void *data, size_t length) {
    uint8_t *copy = memcpy(malloc(length), data, length);
    CHECK(user == &queue);
    kumiko_system_put(kumiko_system(model), core_address(data), copy, (uint32_t)length);
    free(copy);
}

static void invalidate(void *user, void *data, size_t length) {
    uint8_t *copy = malloc(length);
    CHECK(user == &queue);
    kumiko_system_get(kumiko_system(model), core_address(data), copy, (uint32_t)length);
    memcpy(data, copy, length);
    free(copy);
}

static kumiko_result open_queue(void) {
    const kumiko_memory memory = {translate, clean, invalidate, &queue};
    const unsigned order = (unsigned)number(), parts = (unsigned)number();
    longest_run = (size_t)number();
    queue_by_interrupt = number();
    free(block);
    CHECK(posix_memalign(&block, 64, KUMIKO_QUEUE_BYTES(order % 16, parts)) == 0);
    kumiko_result result = kumiko_queue_init(&queue, &device, &memory, block, order, parts);
    if (result != KUMIKO_OK) queue.device = NULL;
    return result == KUMIKO_OK ? kumiko_queue_use_interrupt(&queue, (int)queue_by_interrupt) : result;
}

static void job_ended(void *user, kumiko_result result) {
    const kumiko_job *job = user;
    CHECK(job->result == result && result != KUMIKO_PENDING && job_callbacks > 0);
    for (const kumiko_job *earlier = jobs; earlier < job; earlier++) {
        CHECK(earlier->result != KUMIKO_PENDING);
    }
    job_callbacks--;
}

static kumiko_result drain_queue(void) {
    if (!queue_by_interrupt) return kumiko_queue_wait(&queue);
    kumiko_result result = kumiko_queue_start(&queue);
    while (device.jobs_added != device.jobs_ended) {
        CHECK(kumiko_run(model, 10000000, 1) == 1);
        kumiko_queue_service(&queue);
    }
    return result;
}

// Adds the job that was just described. Unless the call is detached, it runs at once.
static kumiko_result enqueue(void) {
    static kumiko_part parts[3];
    kumiko_job *job = &jobs[job_count];
    kumiko_message whole;
    if (job->message && job->message->next && !stream.fails) { // the rest of it, as three parts
        for (size_t i = 0; i < 3; i++) {
            parts[i].data = stream.rest + i * (stream.left / 3);
            parts[i].size = i < 2 ? stream.left / 3 : stream.left - 2 * (stream.left / 3);
        }
        whole = *job->message;
        whole.next = NULL;
        job->message = &whole;
        job->parts = parts;
        job->part_count = 3;
    }
    if (job_count % 2) job->callback = job_ended, job->user = job;
    kumiko_result result = kumiko_queue_add(&queue, job);
    job_callbacks += result == KUMIKO_PENDING && job->callback;
    if (detached) {
        job_count += result != KUMIKO_BUSY;
        CHECK(job_count < sizeof jobs / sizeof *jobs);
        return result;
    }
    if (result != KUMIKO_PENDING) return result;
    drain_queue();
    device.cycles = job->cycles;
    device.verdict = job->verdict;
    return job->result;
}

// Ends the detached jobs. Their results come after their outputs, a byte each.
static kumiko_result finish_jobs(void) {
    const kumiko_result result = drain_queue();
    uint8_t *results = allocate(job_count, 1);
    for (unsigned i = 0; i < job_count; i++) results[i] = (uint8_t)jobs[i].result;
    CHECK(job_callbacks == 0);
    detached = job_count = 0;
    return result;
}

static kumiko_result set_bounds(void) {
    kumiko_bounds bounds = {0};
    bounds.writable_first = (uint32_t)number();
    bounds.writable_last = bounds.readable_last = (uint32_t)number();
    return kumiko_set_bounds(&device, &bounds, (int)number());
}

static void offer(void) {
    const int key_port = (int)number();
    const uint8_t *words = bytes();
    for (size_t at = 0; at < size; at += 4) {
        kumiko_system_offer(kumiko_system(model), key_port, kumiko_load32(words + at));
    }
}

static void spoil_memory(void) {
    const uint32_t behaviour[] = {4, 20000, (uint32_t)number(), 1, 0, 1};
    kumiko_system_behave(kumiko_system(model), behaviour);
}
