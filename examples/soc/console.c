// SPDX-License-Identifier: Apache-2.0
#include "soc.h"

void print(const char *text) {
    while (*text) CONSOLE = (uint8_t)*text++;
}

void print_number(uint32_t number, unsigned width) {
    if (number >= 10) print_number(number / 10, width ? width - 1 : 0);
    else for (; width > 1; width--) CONSOLE = ' ';
    CONSOLE = '0' + number % 10;
}

void print_hex(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < 2 * size; i++) {
        CONSOLE = (uint8_t)"0123456789abcdef"[data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
}
