// SPDX-License-Identifier: Apache-2.0
// Splits a range of bytes into the beats of an AXI4-Lite bus, and collects their responses.
#pragma once

#include <algorithm>
#include <cstdint>

enum Result : int { kOkay = 0, /* 1 to 3 are AXI responses */ kHung = -1, kStopped = -2 };

struct Transfer {
  static constexpr uint32_t kBytes = KUMIKO_BUS_WIDTH / 8;
  static constexpr uint32_t kPatience = 100000;  // cycles without a response: the bus has hung

  Transfer(uint32_t address, uint32_t size)
      : start(address), size(size), beats(size ? (address % kBytes + size - 1) / kBytes + 1 : 0) {}

  uint32_t address(uint32_t beat) const { return beat ? (start / kBytes + beat) * kBytes : start; }

  struct Beat {
    uint64_t word, strobes;
  };

  Beat beat_of(uint32_t beat, const uint8_t* data) const {
    Beat made{};
    each_byte(beat, [&](unsigned lane, uint32_t index) {
      made.word |= uint64_t{data[index]} << 8 * lane;
      made.strobes |= 1u << lane;
    });
    return made;
  }

  // Keeps the word of the next response.
  void keep(uint64_t word, uint8_t* data) const {
    each_byte(answered, [&](unsigned lane, uint32_t index) { data[index] = word >> 8 * lane; });
  }

  void answer(int response) {
    worst = std::max(worst, response);
    ++answered;
    waited = 0;
  }

  bool goes_on() { return answered < beats && waited++ < kPatience; }
  int result() const { return answered < beats ? kHung : worst; }

  uint32_t start, size, beats;
  uint32_t addressed = 0, sent = 0, answered = 0, waited = 0;
  int worst = kOkay;

 private:
  template <typename Visit>
  void each_byte(uint32_t beat, Visit visit) const {
    for (unsigned lane = 0; lane < kBytes; ++lane) {
      const uint32_t index = beat * kBytes + lane - start % kBytes;  // wraps before the start
      if (index < size) visit(lane, index);
    }
  }
};
