#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "headrace/io/input.hpp"
#include "headrace/io/number_type.hpp"

namespace headrace::io {

/// The records of a binary file. What it returns is valid until the next call.
class ByteReader {
 public:
  static constexpr std::size_t longest_record = std::size_t{1} << 18;

  explicit ByteReader(Input input) : input_(std::move(input)), buffer_(longest_record) {}

  /// Throws InputError if the file ends first. `part` completes "the file is cut off in ...".
  const char* take(std::size_t size, std::string_view part) {
    if (end_ - begin_ < size && !fill(size)) {
      fail(size > longest_record ? "a record is too long in " + std::string(part)
                                 : "the file is cut off in " + std::string(part));
    }
    position_ += size;
    return buffer_.data() + std::exchange(begin_, begin_ + size);
  }

  void skip(std::uint64_t size, std::string_view part) {
    for (std::size_t step = 0; size > 0; size -= step) {
      step = std::min<std::uint64_t>(size, longest_record);
      take(step, part);
    }
  }

  /// Reaching the end also has a compressed file's checksum tested.
  bool at_end() { return begin_ == end_ && !fill(1); }

  /// Returns how many bytes were left.
  std::uint64_t skip_rest() {
    const std::uint64_t before = position_;
    while (!at_end()) {
      take(end_ - begin_, {});
    }
    return position_ - before;
  }

  std::uint64_t position() const { return position_; }
  const Input& input() const { return input_; }

  /// Throws an InputError of the form `file: cause`.
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(input_.name() + ": " + std::string(cause));
  }

 private:
  bool fill(std::size_t size) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    while (end_ < size && end_ < buffer_.size() && !ended_) {
      const std::size_t count = input_.read(std::span(buffer_).subspan(end_));
      ended_ = count == 0;
      end_ += count;
    }
    return end_ >= size;
  }

  Input input_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t position_ = 0;
  bool ended_ = false;
};

}  // namespace headrace::io
