// SPDX-License-Identifier: Apache-2.0
// The counters of a fixed-against-random test, for every bit in every cycle. No trace is kept.
//
// Three things keep them small and quick:
// - A trace is counted as its difference from one reference trace, which changes no t statistic.
//   So whatever is the same in all traces costs nothing.
// - Only changes are counted: how often each bit of that difference rose, and how often it fell.
//   Their sum counts toggles, and their running difference counts ones.
// - The 64 counters of a word are stored as bit planes, and all count in one step.
//
// All memory belongs to the caller; tally.py mirrors these structures. Threads may add at once.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <vector>

enum Kind { kValue, kToggle, kWeight, kDistance, kKinds };

// The largest |t| of one kind that a word has shown.
struct Peak {
  float t;
  uint32_t cycle, bit;
};

struct Tally {
  uint64_t words, cycles, planes, capacity;
  uint64_t used;              // cells; it passes `capacity` when they run out
  const uint64_t* reference;  // [cycles + 1][words]; row 0 is the state before the first cycle
  uint32_t* index;            // [cycles + 1][words]: a cell's number plus 1, or 0 for none
  uint64_t* cells;            // [capacity][2 groups][the four sums, then rises and falls by plane]

  // The sums are of a word's weight and of its distance from the cycle before, less the
  // reference's, and of their squares. Those of the weight hold only the change in this cycle.
  enum Sum { kWeightSum, kWeightSquares, kDistanceSum, kDistanceSquares, kSums };

  bool begin(int group, const uint64_t* now) { return add_row(group, 0, reference, reference, now); }

  bool add(int group, uint64_t cycle, const uint64_t* before, const uint64_t* now) {
    return add_row(group, cycle, reference + (cycle - 1) * words, before, now);
  }

  // `by_part` is [part][cycles], and `peaks` is [words][kKinds]. Both must start at zero.
  void judge(uint64_t traces, const uint32_t* part_of, float* by_part, Peak* peaks) const {
    std::vector<Held> held(words);
    for (uint64_t cycle = 0; cycle <= cycles; ++cycle) {
      for (uint64_t word = 0; word < words; ++word) {
        Peak found[kKinds] = {};
        if (const uint32_t number = index[cycle * words + word]) {
          judge_cell(traces, number, held[word], found);
        }
        if (cycle == 0) continue;
        found[kValue] = held[word].value;
        found[kWeight] = held[word].weight;
        float& worst = by_part[part_of[word] * cycles + cycle - 1];
        for (int kind = 0; kind < kKinds; ++kind) {
          Peak& peak = peaks[word * kKinds + kind];
          if (found[kind].t > peak.t) peak = {found[kind].t, uint32_t(cycle - 1), found[kind].bit};
          worst = std::max(worst, found[kind].t);
        }
      }
    }
  }

 private:
  // What a word's earlier cycles have added up to.
  struct Held {
    int64_t ones[2][64], sums[2], squares[2];
    Peak value, weight;
  };

  uint64_t* half(uint32_t number, int group) const {
    return cells + ((number - 1) * uint64_t{2} + group) * (kSums + 2 * planes);
  }

  static int64_t weight(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
  }

  bool add_row(int group, uint64_t cycle, const uint64_t* usual_before, const uint64_t* before,
               const uint64_t* now) {
    static std::array<std::mutex, 251> locks;
    const std::lock_guard<std::mutex> lock(locks[cycle % locks.size()]);
    const uint64_t* usual = reference + cycle * words;
    for (uint64_t n = 0; n < words; ++n) {
      const uint64_t was = before[n] ^ usual_before[n], is = now[n] ^ usual[n];
      const uint64_t moved = before[n] ^ now[n], usually_moved = usual_before[n] ^ usual[n];
      if (!(was | is) || !(moved | usually_moved)) continue;

      uint32_t& number = index[cycle * words + n];
      if (!number) {
        const uint64_t taken = __atomic_add_fetch(&used, 1, __ATOMIC_RELAXED);
        if (taken > capacity) return false;
        number = taken;
      }
      uint64_t* sums = half(number, group);
      const int64_t old_weight = weight(before[n]) - weight(usual_before[n]);
      const int64_t new_weight = weight(now[n]) - weight(usual[n]);
      const int64_t distance = weight(moved) - weight(usually_moved);
      sums[kWeightSum] += new_weight - old_weight;
      sums[kWeightSquares] += new_weight * new_weight - old_weight * old_weight;
      sums[kDistanceSum] += distance;
      sums[kDistanceSquares] += distance * distance;

      uint64_t rises = is & ~was, falls = was & ~is;
      for (uint64_t* plane = sums + kSums; rises | falls; plane += 2) {
        rises &= ~(plane[0] ^= rises);
        falls &= ~(plane[1] ^= falls);
      }
    }
    return true;
  }

  // Welch's |t| for two groups of n. If both are constant, the variance is taken to be what one
  // stray trace would give: so equal constants pass, and different ones fail.
  static float welch(double n, const int64_t sums[2], const int64_t squares[2]) {
    if (sums[0] == sums[1]) return 0;
    double spread = 0;
    for (int group : {0, 1}) spread += squares[group] - sums[group] * (sums[group] / n);
    return std::abs(sums[0] - sums[1]) / std::sqrt(std::max(spread * n / (n - 1), 1.0));
  }

  void judge_cell(double traces, uint32_t number, Held& held, Peak* found) const {
    int64_t toggles[2][64] = {}, distances[2], squares[2];
    for (int group : {0, 1}) {
      const uint64_t* sums = half(number, group);
      held.sums[group] += sums[kWeightSum];
      held.squares[group] += sums[kWeightSquares];
      distances[group] = sums[kDistanceSum];
      squares[group] = sums[kDistanceSquares];
      for (uint64_t n = 0; n < 2 * planes; ++n) {
        const int64_t worth = int64_t{1} << n / 2, change = n % 2 ? -worth : worth;
        for (uint64_t bits = sums[kSums + n]; bits; bits &= bits - 1) {
          toggles[group][__builtin_ctzll(bits)] += worth;
          held.ones[group][__builtin_ctzll(bits)] += change;
        }
      }
    }
    held.value = {};
    for (uint32_t bit = 0; bit < 64; ++bit) {  // a bit is its own square
      const int64_t ones[] = {held.ones[0][bit], held.ones[1][bit]};
      const int64_t moves[] = {toggles[0][bit], toggles[1][bit]};
      if (const float t = welch(traces, ones, ones); t > held.value.t) held.value = {t, 0, bit};
      if (const float t = welch(traces, moves, moves); t > found[kToggle].t) {
        found[kToggle] = {t, 0, bit};
      }
    }
    held.weight.t = welch(traces, held.sums, held.squares);
    found[kDistance].t = welch(traces, distances, squares);
  }
};
