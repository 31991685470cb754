#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "headrace/core/error.hpp"
#include "io/source.hpp"

namespace headrace::io {
namespace {

class ConvertingSource : public Source {
 public:
  ConvertingSource(std::unique_ptr<Source> source, std::string encoding, std::string name)
      : source_(std::move(source)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw InputError(
          fmt::format("{}: this system cannot read {}; save the file as UTF-8", name_, encoding_));
    }
  }

  ~ConvertingSource() override { iconv_close(converter_); }

  std::size_t read(std::span<char> buffer) override {
    while (position_ == converted_.size()) {
      if (!read_block()) {
        return 0;
      }
      convert_block();
    }
    const std::size_t count = converted_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

 private:
  bool read_block() {
    constexpr std::size_t block_size = 1 << 15;
    const std::size_t kept = raw_.size();
    raw_.resize(kept + block_size);
    const std::size_t count = source_->read(std::span(raw_).subspan(kept));
    raw_.resize(kept + count);
    if (count == 0 && kept > 0) {
      throw InputError(fmt::format("{}: is cut off in the middle of a {} character", name_, encoding_));
    }
    return count > 0;
  }

  // Leaves in raw_ the start of a character that the next block completes.
  void convert_block() {
    converted_.resize(2 * raw_.size());
    char* from = raw_.data();
    char* to = converted_.data();
    std::size_t unread = raw_.size();
    std::size_t room = converted_.size();
    if (iconv(converter_, &from, &unread, &to, &room) == static_cast<std::size_t>(-1) && errno != EINVAL) {
      throw InputError(fmt::format("{}: starts as {} text but is not", name_, encoding_));
    }
    raw_.erase(0, raw_.size() - unread);
    converted_.resize(converted_.size() - room);
    position_ = 0;
  }

  std::unique_ptr<Source> source_;
  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::string raw_;
  std::string converted_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Source> converted_to_utf8(std::unique_ptr<Source> source, const std::string& encoding,
                                          const std::string& name) {
  return std::make_unique<ConvertingSource>(std::move(source), encoding, name);
}

}  // namespace headrace::io
