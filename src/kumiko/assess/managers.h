// SPDX-License-Identifier: Apache-2.0
// An AXI4-Lite manager for each copy of a circuit. Each does one job at a time, at its own pace.
#pragma once

#include <vector>

#include "circuit.h"
#include "transfer.h"

class Managers {
 public:
  // The first slice of each of the top's ports, in the order of PINS in swarm.py.
  struct Pins {
    uint64_t awaddr, awvalid, wdata, wstrb, wvalid, araddr, arvalid;
    uint64_t awready, wready, bresp, bvalid, arready, rdata, rresp, rvalid, irq;
  };

  enum Kind { kWrite, kRead, kPause, kWait };  // a wait is a pause that the interrupt ends

  struct Ended {
    int32_t copy, result;  // of a transfer its response, and else the interrupt line
  };

  Managers(Circuit& circuit, const Pins& pins) : circuit_(circuit), pins_(pins) {}

  void start(unsigned copy, Kind kind, uint32_t address, uint8_t* data, uint64_t size) {
    jobs_.push_back({copy, kind, Transfer(address, kind < kPause ? size : 0), data, now + size});
  }

  void drop(unsigned copy) {
    const auto its = [=](const Job& job) { return job.copy == copy; };
    jobs_.erase(std::remove_if(jobs_.begin(), jobs_.end(), its), jobs_.end());
  }

  // Runs until some jobs have ended, or until the time is `limit`. Gives how many have.
  unsigned advance(uint64_t limit, Ended* ended) {
    for (unsigned count = 0;; ++now) {
      size_t kept = 0;
      for (Job& job : jobs_) {
        if (goes_on(job)) jobs_[kept++] = job;
        else ended[count++] = {int32_t(job.copy), result(job)};
      }
      jobs_.erase(jobs_.begin() + kept, jobs_.end());
      if (count || now >= limit) return count;

      for (const Job& job : jobs_) offer(job);
      circuit_.tick();
      for (Job& job : jobs_) take(job);
      for (uint64_t pin : {pins_.awvalid, pins_.wvalid, pins_.arvalid}) {
        circuit_.now()[pin] = Slice{};
      }
    }
  }

  uint64_t now = 0;

 private:
  static constexpr unsigned kAddressBits = 18;

  struct Job {
    unsigned copy;
    Kind kind;
    Transfer transfer;
    uint8_t* data;
    uint64_t end;  // of a pause
  };

  // Outputs are sampled into the state, so they are those from before the last clock edge.
  uint64_t get(const Job& job, uint64_t pin, unsigned bits = 1) const {
    uint64_t value = 0;
    for (unsigned n = 0; n < bits; ++n) {
      value |= (circuit_.now()[pin + n][job.copy / 64] >> job.copy % 64 & 1) << n;
    }
    return value;
  }

  void set(const Job& job, uint64_t pin, uint64_t value, unsigned bits = 1) {
    for (unsigned n = 0; n < bits; ++n) {
      uint64_t& part = circuit_.now()[pin + n][job.copy / 64];
      part = (part & ~(uint64_t{1} << job.copy % 64)) | (value >> n & 1) << job.copy % 64;
    }
  }

  bool goes_on(Job& job) const {
    if (job.kind < kPause) return job.transfer.goes_on();
    return now < job.end && !(job.kind == kWait && job.transfer.waited && get(job, pins_.irq));
  }

  int result(const Job& job) const {
    return job.kind < kPause ? job.transfer.result() : int(get(job, pins_.irq));
  }

  void offer(const Job& job) {
    const Transfer& t = job.transfer;
    if (t.addressed < t.beats) {
      const bool writes = job.kind == kWrite;
      set(job, writes ? pins_.awvalid : pins_.arvalid, 1);
      set(job, writes ? pins_.awaddr : pins_.araddr, t.address(t.addressed), kAddressBits);
    }
    if (job.kind == kWrite && t.sent < t.beats) {
      const Transfer::Beat beat = t.beat_of(t.sent, job.data);
      set(job, pins_.wvalid, 1);
      set(job, pins_.wdata, beat.word, KUMIKO_BUS_WIDTH);
      set(job, pins_.wstrb, beat.strobes, Transfer::kBytes);
    }
  }

  void take(Job& job) const {
    Transfer& t = job.transfer;
    if (job.kind == kWrite) {
      t.addressed += t.addressed < t.beats && get(job, pins_.awready);
      t.sent += t.sent < t.beats && get(job, pins_.wready);
      if (get(job, pins_.bvalid)) t.answer(get(job, pins_.bresp, 2));
    } else if (job.kind == kRead) {
      t.addressed += t.addressed < t.beats && get(job, pins_.arready);
      if (get(job, pins_.rvalid)) {
        t.keep(get(job, pins_.rdata, KUMIKO_BUS_WIDTH), job.data);
        t.answer(get(job, pins_.rresp, 2));
      }
    } else {
      t.waited = 1;  // from now on the sample of the interrupt is its own
    }
  }

  Circuit& circuit_;
  const Pins pins_;
  std::vector<Job> jobs_;
};
