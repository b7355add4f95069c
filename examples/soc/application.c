// SPDX-License-Identifier: Apache-2.0
// The firmware image that the boot program verifies. The table stands for the rest of a real one.
#include "soc.h"

static const volatile uint8_t table[8000] = {0};

int application(void) {
    print("Hello from the signed application.\n");
    return table[sizeof table - 1];
}
