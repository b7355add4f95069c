// SPDX-License-Identifier: Apache-2.0
// The boot ROM: has Kumiko check the image in RAM against the vendor's key, by interrupt.
#include "generated/csr.h"
#include "generated/key.h"
#include "generated/mem.h"
#include "generated/soc.h"
#include "kumiko.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define VEXRISCV_IRQ_MASK "0xbc0"

enum verdict { ACCEPTED = 1, REJECTED, FAILED };

// What a loader has put into RAM. Nothing in it is trusted yet.
typedef struct {
    uint32_t image_size, signature_size;
    uint8_t signature[SIGNATURE_ROOM - 8];
    uint8_t image[MAIN_RAM_SIZE - SIGNATURE_ROOM];
} upload;

static const uint8_t vendor_key[] __attribute__((aligned(4))) = {PUBLIC_KEY};
static kumiko_device device;
static volatile kumiko_result outcome;
static volatile uint32_t interrupts;

static void put(char letter) {
    while (REGISTER(CSR_UART_TXFULL_ADDR)) {}
    REGISTER(CSR_UART_RXTX_ADDR) = (uint8_t)letter;
}

static void print(const char *text) {
    while (*text) put(*text++);
}

static void print_number(uint32_t number) {
    if (number >= 10) print_number(number / 10);
    put((char)('0' + number % 10));
}

__attribute__((interrupt("machine"), aligned(4))) static void interrupt(void) {
    interrupts++;
    kumiko_service(&device);
}

static void finished(void *unused, kumiko_result result) {
    (void)unused;
    outcome = result;
}

static kumiko_result check(const upload *found) {
    static const kumiko_port port = {
        .write = kumiko_mmio_write, .read = kumiko_mmio_read, .user = (void *)KUMIKO_BASE};
    static kumiko_message image;
    if (found->image_size > sizeof found->image) return KUMIKO_REJECTED;
    image.data = found->image;
    image.size = found->image_size;

    kumiko_result result = kumiko_init(&device, &port, 1000000);
    if (result == KUMIKO_OK) result = kumiko_use_interrupt(&device, finished, NULL);
    if (result != KUMIKO_OK) return result;

    outcome = KUMIKO_PENDING;
    result = kumiko_verify(&device, (kumiko_algorithm)ALGORITHM, vendor_key, &image,
                           found->signature, found->signature_size);
    if (result != KUMIKO_PENDING) return result;
    __asm__ volatile("csrw mtvec, %0" : : "r"(interrupt));
    __asm__ volatile("csrw " VEXRISCV_IRQ_MASK ", %0" : : "r"(1 << KUMIKO_INTERRUPT));
    __asm__ volatile("csrw mie, %0; csrsi mstatus, 8" : : "r"(1 << 11) : "memory");
    while (outcome == KUMIKO_PENDING) {} // the processor is free for other work
    return outcome;
}

__attribute__((used)) static void boot(void) {
    extern volatile uint32_t bss_start[], bss_end[];
    for (volatile uint32_t *word = bss_start; word != bss_end; word++) *word = 0;

    const upload *found = (const upload *)MAIN_RAM_BASE;
    print("Checking an image of ");
    print_number(found->image_size);
    print(" bytes.\n");
    kumiko_result result = check(found);
    if (result == KUMIKO_OK) {
        print("Verified, in ");
        print_number(device.cycles);
        print(" cycles of the core and ");
        print_number(interrupts);
        print(" interrupts.\n");
    } else {
        print("Not verified: ");
        print(kumiko_result_name(result));
        print(".\n");
    }
    while (!REGISTER(CSR_UART_TXEMPTY_ADDR)) {}
    REGISTER(CSR_VERDICT_OUT_ADDR) =
        result == KUMIKO_OK ? ACCEPTED : result == KUMIKO_REJECTED ? REJECTED : FAILED;
    for (;;) {}
}

__attribute__((naked, section(".reset"))) void reset(void) {
    __asm__("la sp, stack_top; j boot");
}
