// SPDX-License-Identifier: Apache-2.0
// Drives the three streams of a polynomial multiplier; kumiko/sim/polymul.py is the other side.
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>

#include "Vtop.h"
#if KUMIKO_TOGGLES
#include "toggles.h"
#endif

#define API extern "C" __attribute__((visibility("default")))

constexpr size_t kBeatBytes = 256;
enum Kind : uint32_t { kSecret, kFactor, kLastFactor };
enum Status : int { kDone, kStuck, kWithdrawn, kSurplus, kAssertion };

struct Beat {
  uint32_t kind;
  uint32_t wait;   // cycles before the beat is offered, or before a product's beat is taken
  uint32_t cycle;  // set to the cycle of its handshake
  uint8_t data[kBeatBytes];
};

struct Bench {
  VerilatedContext context;
  std::unique_ptr<Vtop> top;
  std::minstd_rand noise;
#if KUMIKO_TOGGLES
  ToggleCounter counter{true, false};
  VerilatedVcdC trace{&counter};
#endif

  // Ends the cycle whose inputs have just been evaluated.
  void tick() {
#if KUMIKO_TOGGLES
    if (trace.isOpen()) trace.dump(context.time());
#endif
    context.timeInc(1);
    top->clk_i = 1;
    top->eval();
    top->clk_i = 0;
  }

  // A port that is not valid carries noise, unless toggles are being counted.
  template <typename Port>
  void drive(Port& port, const Beat* beat, size_t bits) {
    static_assert(sizeof port <= kBeatBytes);
    uint8_t* const bytes = reinterpret_cast<uint8_t*>(&port);
    if (beat) {
      std::memcpy(bytes, beat->data, sizeof port);
    } else if (!KUMIKO_TOGGLES) {
      for (size_t i = 0; i < bits / 8; ++i) bytes[i] = noise() >> 8;
    }
  }
};

// Resets the multiplier, whatever it is doing. The RAMs keep their contents.
API void polymul_reset(Bench* bench) {
  Verilated::threadContextp(&bench->context);
  Vtop& top = *bench->top;
  top.clk_i = top.secret_valid_i = top.factor_valid_i = top.product_ready_i = 0;
  top.secret_data_i = {}, top.factor_data_i = {};
#if KUMIKO_WIPE
  top.wipe_i = 0;
#endif
  for (int level : {1, 0, 1}) top.rst_ni = level, top.eval();
  bench->tick();  // it takes no beat before the first edge
}

API Bench* polymul_open() {
  Bench* const bench = new Bench;
  bench->context.randReset(2);  // flip-flops and RAMs power up with random contents
  bench->context.randSeed(1);
  bench->context.threads(1);
  bench->context.fatalOnError(false);
  bench->context.traceEverOn(KUMIKO_TOGGLES);
  bench->top = std::make_unique<Vtop>(&bench->context);
  polymul_reset(bench);
#if KUMIKO_TOGGLES
  bench->top->trace(&bench->trace, 99);
  bench->trace.open("toggles");
#endif
  return bench;
}

API void polymul_close(Bench* bench) {
  Verilated::threadContextp(&bench->context);
#if KUMIKO_TOGGLES
  bench->trace.close();
#endif
  delete bench;
}

// Offers the inputs in order, takes the outputs, and then idles. Counts active cycles and toggles.
API int polymul_run(Bench* bench, Beat* in, size_t inputs, Beat* out, size_t outputs,
                    uint32_t idle, uint32_t patience, uint64_t counts[2]) {
  Verilated::threadContextp(&bench->context);
  Vtop& top = *bench->top;
  size_t sent = 0, taken = 0;
  uint32_t in_waited = 0, out_waited = 0, quiet = 0;
  for (uint32_t cycle = 0; sent < inputs || taken < outputs || idle--; ++cycle) {
    const Beat* const offer = sent < inputs && in_waited++ >= in[sent].wait ? in + sent : nullptr;
    top.secret_valid_i = offer && offer->kind == kSecret;
    top.factor_valid_i = offer && offer->kind != kSecret;
    bench->drive(top.secret_data_i, top.secret_valid_i ? offer : nullptr, KUMIKO_SECRET_BITS);
    bench->drive(top.factor_data_i, top.factor_valid_i ? offer : nullptr, KUMIKO_FACTOR_BITS);
    top.factor_last_i = top.factor_valid_i ? offer->kind == kLastFactor
                                           : !KUMIKO_TOGGLES && bench->noise() >> 8 & 1;
    top.product_ready_i = taken < outputs && out_waited >= out[taken].wait;
    top.eval();

    const size_t moved = sent + taken, size = sizeof top.product_data_o;
    if ((top.secret_valid_i && top.secret_ready_o) || (top.factor_valid_i && top.factor_ready_o)) {
      in[sent++].cycle = cycle;
      in_waited = 0;
    }
    if (out_waited && !top.product_valid_o) return kWithdrawn;
    if (top.product_valid_o) {
      if (taken == outputs) return kSurplus;
      const bool changed = std::memcmp(out[taken].data, &top.product_data_o, size);
      if (out_waited++ && changed) return kWithdrawn;
      std::memcpy(out[taken].data, &top.product_data_o, size);
      if (top.product_ready_i) out[taken++].cycle = cycle, out_waited = 0;
    }
    quiet = sent + taken == moved ? quiet + 1 : 0;
    if (quiet > patience) return kStuck;
    counts[0] += top.active_o;
    bench->tick();
    if (bench->context.gotFinish()) return kAssertion;
  }
#if KUMIKO_TOGGLES
  bench->trace.flush();
  counts[1] = bench->counter.toggles();
#endif
  return kDone;
}
