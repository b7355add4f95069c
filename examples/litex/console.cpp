// SPDX-License-Identifier: Apache-2.0
// Clocks the SoC and prints what its UART sends, until the firmware gives its verdict.
#include <cstdio>

#include "Vtop.h"

constexpr long kMaxCycles = 50000000;

// Gives the process's exit status: the pins `verdict` less 1.
extern "C" __attribute__((visibility("default"))) int run() {
  VerilatedContext context;
  context.threads(1);
  Vtop soc{&context};
  soc.serial_source_ready = 1;
  for (long cycle = 0; cycle < kMaxCycles; ++cycle) {
    soc.sys_clk = 0;
    soc.eval();
    if (soc.serial_source_valid) putchar(soc.serial_source_data);
    soc.sys_clk = 1;
    soc.eval();
    if (soc.verdict) return fflush(stdout), soc.verdict - 1;
  }
  fputs("The firmware gave no verdict.\n", stderr);
  return 2;
}
