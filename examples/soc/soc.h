// SPDX-License-Identifier: Apache-2.0
// The system as its software sees it.
#ifndef SOC_H
#define SOC_H

#include <stddef.h>
#include <stdint.h>

#define CONSOLE (*(volatile uint32_t *)0x10000000)
#define EXIT (*(volatile uint32_t *)0x10000004)
#define KUMIKO_BASE ((void *)0x40000000)

// The signed application. Its first word is its size, and its second the address of its entry.
#define IMAGE_SIGNATURE ((const uint8_t *)0x10000)
#define IMAGE ((uint32_t *)0x11000)
#define IMAGE_CAPACITY 0xf000

void print(const char *text);
void print_number(uint32_t number, unsigned width);
void print_hex(const uint8_t *data, size_t size);

#endif
