// SPDX-License-Identifier: Apache-2.0
// Drives parts.sv, behind a C interface for ctypes.
#include <cstdint>
#include <cstring>

#include "Vtop.h"

namespace {

struct Parts {
  Parts() { top.clear_i = top.seed_valid_i = top.run_i = 0; }
  void tick() {
    for (int level : {0, 1}) top.clk_i = level, top.eval();
  }

  VerilatedContext context;
  Vtop top{&context};
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Gives what each of the values below `count` is scaled to.
void scale(int kind, uint32_t count, uint32_t* scaled) {
  Parts parts;
  parts.top.scale_i = kind;
  for (uint32_t value = 0; value <= count; ++value) {
    parts.top.value_i = value;
    parts.tick();
    if (value) scaled[value - 1] = parts.top.scaled_o;
  }
}

// Gives 50 bytes for each of the cycles that follow a seed.
void generate(const uint32_t* seed, int cycles, uint8_t* stream) {
  Parts parts;
  parts.top.clear_i = 1;
  parts.tick();
  parts.top.clear_i = 0;
  parts.top.seed_valid_i = 1;
  for (int word = 0; word < 5; ++word) parts.top.seed_i = seed[word], parts.tick();
  parts.top.seed_valid_i = 0;
  parts.top.run_i = 1;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    parts.tick();
    std::memcpy(stream + 50 * cycle, &parts.top.random_o, 50);
  }
}
}
#pragma GCC visibility pop
