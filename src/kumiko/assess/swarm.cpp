// SPDX-License-Identifier: Apache-2.0
// A C interface, for ctypes, to many simulated copies of a core and to their counters.
#include <memory>

#include "circuit.h"
#include "managers.h"
#include "tally.h"

// Flip-flops that are set after every cycle: the first few to what copy 0 has, the others to zero.
struct Forced {
  const uint32_t* slices;
  uint64_t copied, count;

  void apply(Slice* state) const {
    for (uint64_t n = 0; n < count; ++n) {
      Slice& slice = state[slices[n]];
      slice = n < copied && slice[0] & 1 ? ~Slice{} : Slice{};
    }
  }
};

extern "C" {

Managers* kumiko_open(Circuit* circuit, const Managers::Pins* pins) {
  return new Managers(*circuit, *pins);
}

void kumiko_close(Managers* managers) { delete managers; }

void kumiko_start(Managers* managers, uint64_t copy, uint64_t kind, uint64_t address, uint8_t* data,
                  uint64_t size) {
  managers->start(copy, Managers::Kind(kind), address, data, size);
}

void kumiko_drop(Managers* managers, uint64_t copy) { managers->drop(copy); }

uint64_t kumiko_now(Managers* managers) { return managers->now; }

uint64_t kumiko_advance(Managers* managers, uint64_t limit, Managers::Ended* ended) {
  return managers->advance(limit, ended);
}

// The next three let time pass with the bus at rest.

void kumiko_run(Circuit* circuit, uint64_t cycles, const Forced* forced) {
  for (; cycles; --cycles) {
    circuit->tick();
    forced->apply(circuit->now());
  }
}

// Writes down some slices now and after each cycle: `cycles` + 1 rows.
void kumiko_watch(Circuit* circuit, uint64_t cycles, const uint32_t* slices, uint64_t count,
                  uint64_t (*rows)[kParts]) {
  for (uint64_t cycle = 0; cycle <= cycles; ++cycle) {
    if (cycle) circuit->tick();
    for (uint64_t n = 0; n < count; ++n, ++rows) {
      for (unsigned part = 0; part < kParts; ++part) (*rows)[part] = circuit->now()[slices[n]][part];
    }
  }
}

void kumiko_count(Circuit* circuit, const Tally* tally, const uint64_t* copies,
                  const Forced* forced) {
  Slice used;
  for (unsigned part = 0; part < kParts; ++part) used[part] = copies[part];
  const auto weights = std::make_unique<int64_t[][2]>(tally->word_count);
  for (uint64_t row = 0; row <= tally->cycles; ++row) {
    if (row) kumiko_run(circuit, 1, forced);
    tally->add(row, circuit->other(), circuit->now(), used, weights.get());
  }
}

void kumiko_judge(const Tally* tally, uint64_t traces_per_group, const uint32_t* part_of,
                  float* by_part, Peak* peaks) {
  tally->judge(traces_per_group, part_of, by_part, peaks);
}
}
