// SPDX-License-Identifier: Apache-2.0
// Simulates 512 copies of a netlist at once. A wire is a Slice.
//
// There are two banks of slices. A cycle reads the state from one and writes the next state into
// the other, and then they change places. All memory belongs to the caller; see swarm.py.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "slice.h"

struct Gate {
  uint32_t a, b, c, out;  // in bytes, from the start of the present bank
};

// So many successive gates have this truth table.
struct Run {
  uint32_t table, count;
};

// A RAM. Its ports are sampled into the next state, and its read data are part of that.
struct Ram {
  uint64_t width, depth, address_bits;
  uint64_t we, waddr, wdata, re, raddr, rdata;  // each one's first slice
  Slice* words;
};

struct Circuit {
  Slice* banks;
  uint64_t bank_size;  // a power of two
  uint64_t present;    // 0 or bank_size
  uint64_t inputs;     // the first slices of a bank, which keep their values
  const Gate* gates;
  const Run* runs;
  uint64_t run_count;
  const Ram* rams;
  uint64_t ram_count;

  Slice* now() const { return banks + present; }
  Slice* other() const { return banks + (present ^ bank_size); }

  void tick() {
    static const auto kEvaluators = evaluators(std::make_index_sequence<256>());
    const Gate* next = gates;
    for (const Run* run = runs; run != runs + run_count; next += run++->count) {
      kEvaluators[run->table](reinterpret_cast<char*>(banks), present * sizeof(Slice), next,
                              next + run->count);
    }
    std::copy_n(now(), inputs, other());
    present ^= bank_size;
    for (const Ram* ram = rams; ram != rams + ram_count; ++ram) access(*ram);
  }

 private:
  template <unsigned Table>
  static void evaluate(char* banks, uint32_t present, const Gate* first, const Gate* end) {
    const auto at = [=](uint32_t place) { return (Slice*)(banks + (place ^ present)); };
    for (const Gate* g = first; g != end; ++g) {
      *at(g->out) = gate<Table>(*at(g->a), *at(g->b), *at(g->c));
    }
  }

  using Evaluator = void (*)(char*, uint32_t, const Gate*, const Gate*);

  template <size_t... Tables>
  static constexpr std::array<Evaluator, 256> evaluators(std::index_sequence<Tables...>) {
    return {evaluate<Tables>...};
  }

  // Calls `visit` for each address that some of `copies` give, with those that do.
  template <typename Visit>
  static void each_address(const Slice* address, unsigned bits, const Slice& copies, uint64_t high,
                           const Visit& visit) {
    if (!any(copies)) return;
    if (bits == 0) return visit(high, copies);
    each_address(address, bits - 1, copies & ~address[bits - 1], 2 * high, visit);
    each_address(address, bits - 1, copies & address[bits - 1], 2 * high + 1, visit);
  }

  // Past its depth, a RAM neither reads nor writes.
  void access(const Ram& ram) const {
    Slice* const state = now();
    const auto move = [&](Slice* to, const Slice* from, const Slice& copies) {
      for (unsigned n = 0; n < ram.width; ++n) to[n] = gate<kChoice>(to[n], from[n], copies);
    };
    move(state + ram.rdata, other() + ram.rdata, ~Slice{});
    each_address(state + ram.raddr, ram.address_bits, state[ram.re], 0, [&](auto at, auto& copies) {
      if (at < ram.depth) move(state + ram.rdata, ram.words + at * ram.width, copies);
    });
    each_address(state + ram.waddr, ram.address_bits, state[ram.we], 0, [&](auto at, auto& copies) {
      if (at < ram.depth) move(ram.words + at * ram.width, state + ram.wdata, copies);
    });
  }
};
