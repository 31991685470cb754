// One loop reads every compressed format as a series of members; a Decoder adapts each library to it.
#include <bzlib.h>
#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#ifdef HEADRACE_WITH_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include <algorithm>
#include <array>
#include <new>
#include <utility>
#include <vector>

#include "headrace/core/error.hpp"
#include "io/source.hpp"

namespace headrace::io {
namespace {

using namespace std::string_view_literals;

enum class Outcome : std::uint8_t { within_member, end_of_member, corrupt };

// What is left of the compressed bytes, and of the room for plain ones.
struct Buffers {
  std::span<char> compressed;
  std::span<char> plain;
};

class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  virtual void begin_member() = 0;
  virtual Outcome decode(Buffers& buffers) = 0;
  /// Whether the file may end after the member just read.
  virtual bool may_end() const { return true; }
};

void require_memory(bool had_enough) {
  if (!had_enough) {
    throw std::bad_alloc();
  }
}

// zlib, ISA-L, libbz2 and liblzma give their streams the same four fields.
template <class Stream, class Step>
auto step_stream(Stream& stream, Buffers& buffers, Step step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(buffers.compressed.data());
  stream.avail_in = static_cast<unsigned>(buffers.compressed.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(buffers.plain.data());
  stream.avail_out = static_cast<unsigned>(buffers.plain.size());
  const auto status = step();
  // After an error, ISA-L's counts may be those of its own buffers.
  const auto rest = [](std::span<char> all, std::size_t count) {
    return all.last(std::min(count, all.size()));
  };
  buffers = {.compressed = rest(buffers.compressed, stream.avail_in),
             .plain = rest(buffers.plain, stream.avail_out)};
  return status;
}

Outcome outcome_of(bool ended, bool healthy) {
  if (ended) {
    return Outcome::end_of_member;
  }
  return healthy ? Outcome::within_member : Outcome::corrupt;
}

class GzipDecoder : public Decoder {
 public:
  GzipDecoder() {
    constexpr int expect_gzip_header = 16;
    require_memory(inflateInit2(&stream_, MAX_WBITS + expect_gzip_header) == Z_OK);
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  void begin_member() override {
    inflateReset(&stream_);
    member_is_empty_ = true;
    extra_field_ = {};
    header_ = {};
    header_.extra = extra_field_.data();
    header_.extra_max = static_cast<unsigned>(extra_field_.size());
    inflateGetHeader(&stream_, &header_);
  }

  Outcome decode(Buffers& buffers) override {
    const std::size_t room = buffers.plain.size();
    const Outcome outcome = header_.done == 1 ? decode_body(buffers) : decode_with_zlib(buffers, Z_BLOCK);
    member_is_empty_ = member_is_empty_ && buffers.plain.size() == room;
    return outcome;
  }

  // BGZF ends with an empty member, so that a cut between members shows.
  bool may_end() const override {
    return extra_field_[0] != 'B' || extra_field_[1] != 'C' || member_is_empty_;
  }

 protected:
  virtual Outcome decode_body(Buffers& buffers) { return decode_with_zlib(buffers, Z_NO_FLUSH); }

 private:
  // With Z_BLOCK it stops after the header.
  Outcome decode_with_zlib(Buffers& buffers, int flush) {
    const int status = step_stream(stream_, buffers, [&] { return inflate(&stream_, flush); });
    require_memory(status != Z_MEM_ERROR);
    return outcome_of(status == Z_STREAM_END, status == Z_OK || status == Z_BUF_ERROR);
  }

  bool member_is_empty_ = true;
  z_stream stream_{};
  gz_header header_{};
  std::array<unsigned char, 2> extra_field_{};
};

#ifdef HEADRACE_WITH_ISAL
// ISA-L inflates about three times as fast. Headers are left to zlib, which can take them in pieces.
class FastGzipDecoder : public GzipDecoder {
 public:
  void begin_member() override {
    GzipDecoder::begin_member();
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
  }

 private:
  Outcome decode_body(Buffers& buffers) override {
    const int status = step_stream(state_, buffers, [this] { return isal_inflate(&state_); });
    return outcome_of(status == ISAL_DECOMP_OK && state_.block_state == ISAL_BLOCK_FINISH,
                      status == ISAL_DECOMP_OK);
  }

  inflate_state state_{};
};
#else
using FastGzipDecoder = GzipDecoder;
#endif

class ZstdDecoder : public Decoder {
 public:
  ZstdDecoder() {
    require_memory(context_ != nullptr);
    // Collections of genomes are often made with --long=31, which is beyond the default limit.
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  void begin_member() override { ZSTD_DCtx_reset(context_, ZSTD_reset_session_only); }

  Outcome decode(Buffers& buffers) override {
    ZSTD_inBuffer from{.src = buffers.compressed.data(), .size = buffers.compressed.size(), .pos = 0};
    ZSTD_outBuffer to{.dst = buffers.plain.data(), .size = buffers.plain.size(), .pos = 0};
    const std::size_t status = ZSTD_decompressStream(context_, &to, &from);
    buffers = {.compressed = buffers.compressed.subspan(from.pos), .plain = buffers.plain.subspan(to.pos)};
    require_memory(ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation);
    return outcome_of(status == 0, ZSTD_isError(status) == 0);
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Bzip2Decoder : public Decoder {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  void begin_member() override {
    BZ2_bzDecompressEnd(&stream_);
    require_memory(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK);
  }

  Outcome decode(Buffers& buffers) override {
    const int status = step_stream(stream_, buffers, [this] { return BZ2_bzDecompress(&stream_); });
    require_memory(status != BZ_MEM_ERROR);
    return outcome_of(status == BZ_STREAM_END, status == BZ_OK);
  }

 private:
  bz_stream stream_{};
};

class XzDecoder : public Decoder {
 public:
  ~XzDecoder() override { lzma_end(&stream_); }

  void begin_member() override { require_memory(lzma_stream_decoder(&stream_, UINT64_MAX, 0) == LZMA_OK); }

  Outcome decode(Buffers& buffers) override {
    const lzma_ret status = step_stream(stream_, buffers, [this] { return lzma_code(&stream_, LZMA_RUN); });
    require_memory(status != LZMA_MEM_ERROR);
    return outcome_of(status == LZMA_STREAM_END, status == LZMA_OK || status == LZMA_BUF_ERROR);
  }

 private:
  lzma_stream stream_{};
};

struct Compression {
  std::string_view name;
  std::unique_ptr<Decoder> decoder;
};

class DecompressingSource : public Source {
 public:
  DecompressingSource(std::unique_ptr<Source> source, Compression compression, std::string name,
                      Cancellation cancellation)
      : source_(std::move(source)),
        compression_(std::move(compression)),
        name_(std::move(name)),
        cancellation_(std::move(cancellation)) {}

  std::size_t read(std::span<char> buffer) override {
    // A bounded step keeps a stop prompt, and its size within the libraries' 32 bits.
    buffer = buffer.first(std::min(buffer.size(), std::size_t{1} << 20));
    std::size_t count = 0;
    while (count == 0 && (within_member_ || find_member())) {
      cancellation_.throw_if_requested();
      count = decode(buffer);
    }
    return count;
  }

  bool ready() override { return !unread_.empty() || exhausted_ || source_->ready(); }

 private:
  bool refill() {
    if (!exhausted_) {
      unread_ = std::span(block_).first(source_->read(block_));
      exhausted_ = unread_.empty();
    }
    return !exhausted_;
  }

  // Skips the zeros with which xz and tape archives pad their members.
  bool find_member() {
    while (!unread_.empty() || refill()) {
      unread_ = {std::ranges::find_if(unread_, [](char byte) { return byte != 0; }), unread_.end()};
      if (!unread_.empty()) {
        compression_.decoder->begin_member();
        within_member_ = true;
        return true;
      }
    }
    if (!compression_.decoder->may_end()) {
      fail("cut off: its end-of-file block is missing");
    }
    return false;
  }

  std::size_t decode(std::span<char> buffer) {
    Buffers buffers{.compressed = unread_, .plain = buffer};
    const Outcome outcome = compression_.decoder->decode(buffers);
    if (outcome == Outcome::corrupt) {
      fail("corrupt");
    }
    unread_ = buffers.compressed;
    within_member_ = outcome == Outcome::within_member;
    const std::size_t count = buffer.size() - buffers.plain.size();
    if (count == 0 && within_member_ && unread_.empty() && !refill()) {
      fail("cut off");
    }
    return count;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: the {} data is {}", name_, compression_.name, cause));
  }

  std::unique_ptr<Source> source_;
  Compression compression_;
  std::string name_;
  Cancellation cancellation_;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16);
  std::span<char> unread_;
  bool within_member_ = false;
  bool exhausted_ = false;
};

std::optional<Compression> compression_of(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) {
    return Compression{.name = "gzip", .decoder = std::make_unique<FastGzipDecoder>()};
  }
  // The second is the skippable frame with which pzstd begins.
  if (start.starts_with("(\xB5/\xFD") || start.starts_with("P*M\x18")) {
    return Compression{.name = "zstd", .decoder = std::make_unique<ZstdDecoder>()};
  }
  // Text may begin with the first four bytes, so the mark of a block or of the end must follow.
  if (start.starts_with("BZh") && start.find_first_of("123456789") == 3 &&
      ("1A"sv.starts_with(start.substr(4, 2)) || "\x17r"sv.starts_with(start.substr(4, 2)))) {
    return Compression{.name = "bzip2", .decoder = std::make_unique<Bzip2Decoder>()};
  }
  if (start.starts_with("\3757zXZ\0"sv)) {
    return Compression{.name = "xz", .decoder = std::make_unique<XzDecoder>()};
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Source> decompressed(std::unique_ptr<Source> source, std::string_view start,
                                     const std::string& name, const Cancellation& cancellation) {
  std::optional<Compression> compression = compression_of(start);
  if (!compression) {
    return source;
  }
  return std::make_unique<DecompressingSource>(std::move(source), std::move(*compression), name,
                                               cancellation);
}

}  // namespace headrace::io
