// SPDX-License-Identifier: Apache-2.0
// Looks into the model of harness.cpp, cycle by cycle, behind a C interface for ctypes.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "Vtop__Syms.h"
#include "tally.h"
#include "verilated.h"
#include "verilated_syms.h"

namespace {

// A simulation, and the function of its harness that lets time pass.
struct Clock {
  void* harness;
  int (*run)(void* harness, uint64_t cycles, int until_interrupt);

  void tick() const { run(harness, 1, false); }
};

// Up to 64 bits of a signal, in the model's own memory.
struct Word {
  uint8_t* place;
  uint64_t mask;

  uint64_t read() const {
    uint64_t value;
    std::memcpy(&value, place, sizeof value);
    return value & mask;
  }

  void write(uint64_t value) const { std::memcpy(place, &value, (71 - __builtin_clzll(mask)) / 8); }
};

// Lets the logic follow flip-flops that were written, in the model last used on this thread.
void follow_writes() {
  const VerilatedScope* scope = Verilated::threadContextp()->scopeNameMap()->begin()->second;
  static_cast<Vtop__Syms*>(scope->symsp())->__Vm_modelp->eval();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Shows each public variable of the model that was last used on this thread.
void kumiko_variables(void (*visit)(const char* name, void* place, size_t bytes)) {
  for (const auto& [name, scope] : *Verilated::threadContextp()->scopeNameMap()) {
    if (!scope->varsp()) continue;
    for (const auto& [leaf, variable] : *scope->varsp()) {
      visit((std::string{name} + "." + leaf).c_str(), variable.datap(), variable.totalSize());
    }
  }
}

// Writes down the words now and after each cycle: `cycles` + 1 rows.
void kumiko_watch(const Clock* clock, const Word* words, size_t count, size_t cycles,
                  uint64_t* rows) {
  for (size_t cycle = 0; cycle <= cycles; ++cycle) {
    if (cycle) clock->tick();
    for (size_t n = 0; n < count; ++n) *rows++ = words[n].read();
  }
}

// Runs for some cycles. After each, the words are set to the next of `rows`.
void kumiko_replay(const Clock* clock, const Word* words, size_t count, size_t cycles,
                   const uint64_t* rows) {
  for (size_t cycle = 0; cycle < cycles; ++cycle) {
    clock->tick();
    bool changed = false;
    for (size_t n = 0; n < count; ++n, ++rows) {
      changed |= words[n].read() != *rows;
      words[n].write(*rows);
    }
    if (changed) follow_writes();  // a RAM's port is no flip-flop, and would show the old value
  }
}

// Runs through the tally's cycles, and adds them to it. The `forced` words are replayed from
// `rows` meanwhile. Gives 0 if the tally is full.
int kumiko_count(const Clock* clock, const Word* words, Tally* tally, int group, const Word* forced,
                 size_t forced_count, const uint64_t* rows) {
  const size_t count = tally->words;
  std::vector<uint64_t> before(count), now(count);
  for (size_t n = 0; n < count; ++n) now[n] = words[n].read();
  if (!tally->begin(group, now.data())) return 0;
  for (size_t cycle = 1; cycle <= tally->cycles; ++cycle) {
    kumiko_replay(clock, forced, forced_count, 1, rows + (cycle - 1) * forced_count);
    before.swap(now);
    for (size_t n = 0; n < count; ++n) now[n] = words[n].read();
    if (!tally->add(group, cycle, before.data(), now.data())) return 0;
  }
  return 1;
}

void kumiko_judge(const Tally* tally, uint64_t traces_per_group, const uint32_t* part_of,
                  float* by_part, Peak* peaks) {
  tally->judge(traces_per_group, part_of, by_part, peaks);
}
}
#pragma GCC visibility pop
