// SPDX-License-Identifier: Apache-2.0
// Counts bit toggles by reading the VCD stream that Verilator writes, and passes that stream on
// to a file if one is wanted. A net that has several names has one VCD code, so it counts once.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "verilated_vcd_c.h"

class ToggleCounter final : public VerilatedVcdFile {
 public:
  ToggleCounter(bool count, bool keep) : count_(count), keep_(keep) {}

  // The caller has begun the file. Appending keeps what a shell's `>>` is meant to keep.
  bool open(const std::string& name) override {
    if (keep_) file_ = ::open(name.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    return !keep_ || file_ >= 0;
  }

  void close() override {
    if (keep_) ::close(file_);
  }

  ssize_t write(const char* data, ssize_t size) override {
    if (keep_ && !failed_) {  // Verilator would abort the process on an error such as a full disk
      const ssize_t written = ::write(file_, data, size);
      failed_ = written < 0 && errno != EINTR;
      if (!failed_) size = written;
    }
    if (!count_ || size <= 0) return size;
    const char* const end = data + size;
    while (const char* stop = static_cast<const char*>(std::memchr(data, '\n', end - data))) {
      line_.append(data, stop);
      take_line();
      line_.clear();
      data = stop + 1;
    }
    line_.append(data, end);
    return size;
  }

  uint64_t toggles() const { return toggles_; }
  bool failed() const { return failed_; }

 private:
  // A change is "0code", "1code" or "bBITS code", with all of a vector's bits written out.
  void take_line() {
    const bool vector = line_[0] == 'b';
    if (!vector && line_[0] != '0' && line_[0] != '1') return;
    const size_t code_at = vector ? line_.find(' ') + 1 : 1;
    const size_t first = vector ? 1 : 0, width = vector ? code_at - 2 : 1;
    size_t code = 0;
    for (size_t i = line_.size(); i-- > code_at;) code = code * 95 + (line_[i] - ' ');
    if (code >= values_.size()) values_.resize(code + 1);
    std::string& value = values_[code];
    if (value.size() == width) {
      for (size_t i = 0; i < width; ++i) toggles_ += value[i] != line_[first + i];
    }
    value.assign(line_, first, width);
  }

  const bool count_, keep_;
  int file_ = -1;
  bool failed_ = false;
  std::string line_;
  std::vector<std::string> values_;  // by code
  uint64_t toggles_ = 0;
};
