// SPDX-License-Identifier: Apache-2.0
// The counters of a fixed-against-random test, for every bit in every cycle. No trace is kept.
//
// Only changes are counted: how often each bit rose, and how often it toggled. Their running sums
// give its ones, so a word that rests costs nothing. The even parts of a slice hold the fixed class,
// and the odd ones the random class.
//
// All memory belongs to the caller; tally.py mirrors these structures. Threads may add at once.
#pragma once

#include <cmath>
#include <mutex>
#include <vector>

#include "circuit.h"

enum Kind { kValue, kToggle, kWeight, kDistance, kKinds };

// The largest |t| of one kind that a word has shown.
struct Peak {
  float t;
  uint32_t cycle, bit;
};

// Up to 64 successive slices of the state.
struct Word {
  uint32_t first, bits;
};

struct Tally {
  uint64_t word_count, bit_count, cycles;
  const Word* words;
  uint64_t (*counts)[2];   // [cycles + 1][bits], by class: rises, and 2^32 times toggles
  int64_t (*squares)[2][2];  // [cycles + 1][words], by class: see `add`

  // Counts the step from `before` to `now`, in the copies that are `used`. Row 0 is the step from
  // zeros to the first state. A word's sums of squares are the change in that of its weight, whose
  // last values are in `weights`, and that of its distance.
  void add(uint64_t row, const Slice* before, const Slice* now, const Slice& used,
           int64_t (*weights)[2]) const {
    static std::array<std::mutex, 251> locks;
    const std::lock_guard<std::mutex> lock(locks[row % locks.size()]);
    auto* count = counts + row * bit_count;
    for (uint64_t w = 0; w < word_count; count += words[w++].bits) {
      const auto [first, bits] = words[w];
      Slice values[64], moves[64], all{};
      for (unsigned n = 0; n < bits; ++n) {
        values[n] = now[first + n] & used;
        all |= moves[n] = row ? values[n] ^ (before[first + n] & used) : values[n];
      }
      if (!any(all)) continue;

      for (unsigned n = 0; n < bits; ++n) {
        add_by_class(count[n], ones(moves[n] & values[n]) | ones(moves[n]) << 32);
      }
      uint64_t weight[2] = {}, distance[2] = {};
      add_by_class(weight, squared_weights(values, bits));
      add_by_class(distance, squared_weights(moves, bits));
      for (int group : {0, 1}) {
        int64_t* sums = squares[row * word_count + w][group];
        sums[0] += weight[group] - std::exchange(weights[w][group], weight[group]);
        sums[1] += distance[group];
      }
    }
  }

  // `by_part` is [part][cycles], and `peaks` is [words][kKinds]. Both must start at zero.
  void judge(uint64_t traces, const uint32_t* part_of, float* by_part, Peak* peaks) const {
    std::vector<Held> held(word_count);
    for (uint64_t row = 0; row <= cycles; ++row) {
      auto* count = counts + row * bit_count;
      for (uint64_t w = 0; w < word_count; count += words[w++].bits) {
        const auto& sums = squares[row * word_count + w];
        Peak found[kKinds] = {};
        if (sums[0][1] || sums[1][1]) judge_step(traces, words[w].bits, count, sums, held[w], found);
        if (row == 0) continue;
        found[kValue] = held[w].value;
        found[kWeight] = held[w].weight;
        float& worst = by_part[part_of[w] * cycles + row - 1];
        for (int kind = 0; kind < kKinds; ++kind) {
          Peak& peak = peaks[w * kKinds + kind];
          if (found[kind].t > peak.t) peak = {found[kind].t, uint32_t(row - 1), found[kind].bit};
          worst = std::max(worst, found[kind].t);
        }
      }
    }
  }

 private:
  // What a word's earlier cycles have added up to.
  struct Held {
    int64_t ones[64][2], squares[2];
    Peak value, weight;
  };

  // In each part.
  static Slice ones(const Slice& bits) {
#ifdef __AVX512VPOPCNTDQ__
    return (Slice)_mm512_popcnt_epi64((__m512i)bits);
#else
    Slice found;
    for (unsigned part = 0; part < kParts; ++part) found[part] = __builtin_popcountll(bits[part]);
    return found;
#endif
  }

  static void add_by_class(uint64_t sums[2], const Slice& parts) {
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8), may_alias));
    const Pair* pairs = reinterpret_cast<const Pair*>(&parts);
    *reinterpret_cast<Pair*>(sums) += (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
  }

  // For each part, the sum over its copies of the square of the number of ones among `bits`, which
  // it overwrites. Full adders give that number's binary digits, one after the other.
  static Slice squared_weights(Slice* bits, unsigned count) {
    Slice digits[7], total{};
    for (unsigned place = 0; count; ++place, count /= 2) {
      Slice sum = bits[0];
      for (unsigned n = 1; n < count; n += 2) {
        const Slice one = bits[n], other = n + 1 < count ? bits[n + 1] : Slice{};
        bits[n / 2] = gate<0xe8>(sum, one, other);  // the carry
        sum = gate<0x96>(sum, one, other);
      }
      digits[place] = sum;
      total += ones(sum) << 2 * place;
      for (unsigned n = 0; n < place; ++n) total += ones(sum & digits[n]) << (place + n + 1);
    }
    return total;
  }

  // Welch's |t| for two groups of n. If both are constant, the variance is taken to be what one
  // stray trace would give: so equal constants pass, and different ones fail.
  static float welch(double n, const int64_t sums[2], const int64_t squares[2]) {
    if (sums[0] == sums[1]) return 0;
    double spread = 0;
    for (int group : {0, 1}) spread += squares[group] - sums[group] * (sums[group] / n);
    return std::abs(sums[0] - sums[1]) / std::sqrt(std::max(spread * n / (n - 1), 1.0));
  }

  static void judge_step(double traces, unsigned bits, const uint64_t (*count)[2],
                         const int64_t sums[2][2], Held& held, Peak* found) {
    int64_t weights[2] = {}, distances[2] = {};
    held.value = {};
    for (uint32_t bit = 0; bit < bits; ++bit) {  // a bit is its own square
      int64_t toggles[2], *ones = held.ones[bit];
      for (int group : {0, 1}) {
        const int64_t rises = uint32_t(count[bit][group]);
        distances[group] += toggles[group] = count[bit][group] >> 32;
        weights[group] += ones[group] += 2 * rises - toggles[group];
      }
      if (const float t = welch(traces, ones, ones); t > held.value.t) held.value = {t, 0, bit};
      if (const float t = welch(traces, toggles, toggles); t > found[kToggle].t) {
        found[kToggle] = {t, 0, bit};
      }
    }
    for (int group : {0, 1}) held.squares[group] += sums[group][0];
    const int64_t distance_squares[] = {sums[0][1], sums[1][1]};
    held.weight.t = welch(traces, weights, held.squares);
    found[kDistance].t = welch(traces, distances, distance_squares);
  }
};
