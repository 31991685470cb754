// Lidar in the ASPRS's LAS 1.0 to 1.4. The offsets of fields are those of its specification.
#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "headrace/io/text.hpp"
#include "io/points/formats.hpp"

namespace headrace::io {
namespace {

struct Header {
  std::uint64_t points_offset = 0;
  std::uint32_t records = 0;  ///< Of variable length, before the points.
  int format = 0;
  std::size_t point_bytes = 0;
  std::uint64_t points = 0;
  Coordinates scale{};
  Coordinates offset{};
  std::uint64_t later_records_offset = 0;
  std::uint32_t later_records = 0;
};

Header read_header(ByteReader& bytes) {
  constexpr std::size_t oldest_size = 227;
  constexpr std::size_t newest_size = 375;
  std::string text(bytes.take(oldest_size, "the LAS header"), oldest_size);
  const std::size_t rest = std::max<std::size_t>(load<std::uint16_t>(&text[94]), oldest_size) - oldest_size;
  text.append(bytes.take(rest, "the LAS header"), rest);

  Header header{.points_offset = load<std::uint32_t>(&text[96]),
                .records = load<std::uint32_t>(&text[100]),
                .format = load<std::uint8_t>(&text[104]),
                .point_bytes = load<std::uint16_t>(&text[105]),
                .points = load<std::uint32_t>(&text[107])};
  for (int axis = 0; axis < 3; ++axis) {
    header.scale[axis] = load<double>(&text[131 + 8 * axis]);
    header.offset[axis] = load<double>(&text[155 + 8 * axis]);
  }
  if (text[25] >= 4 && text.size() >= newest_size) {
    header.later_records_offset = load<std::uint64_t>(&text[235]);
    header.later_records = load<std::uint32_t>(&text[243]);
    header.points = std::max(header.points, load<std::uint64_t>(&text[247]));
  }

  constexpr std::array<std::size_t, 11> least_point_bytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  if (header.format >= 64) {
    bytes.fail(
        "LAZ is not read. Convert it to LAS first: `pdal translate IN.laz OUT.las`, or "
        "`laszip -i IN.laz -o OUT.las`");
  }
  if (text[24] != 1 || text[25] > 4) {
    bytes.fail(
        fmt::format("it is LAS {:d}.{:d}, and only 1.0 to 1.4 are read", int{text[24]}, int{text[25]}));
  }
  if (header.format >= std::ssize(least_point_bytes) ||
      header.point_bytes < least_point_bytes[header.format]) {
    bytes.fail(fmt::format("LAS has no point format {} of {} bytes", header.format, header.point_bytes));
  }
  if (std::ranges::count(header.scale, 0.0) > 0) {
    bytes.fail("the LAS header has a scale of 0");
  }
  return header;
}

template <class T>
std::vector<T> array_of(std::string_view body) {
  std::vector<T> values(body.size() / sizeof(T));
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = load<T>(&body[index * sizeof(T)]);
  }
  return values;
}

/// Keeps what a record of variable length says of the reference system.
void read_record(ByteReader& bytes, bool is_extended, Crs& crs) {
  constexpr std::string_view part = "a record of variable length";
  const char* const head = bytes.take(is_extended ? 60 : 54, part);
  const std::uint64_t length = is_extended ? load<std::uint64_t>(head + 20) : load<std::uint16_t>(head + 20);
  const int id = load<std::uint16_t>(head + 18);
  if (std::string_view(head + 2, 15) != "LASF_Projection") {
    bytes.skip(length, part);
    return;
  }
  const std::string_view body(bytes.take(length, part), length);
  if (id == 34735) {
    crs.keys = array_of<std::uint16_t>(body);
  } else if (id == 34736) {
    crs.numbers = array_of<double>(body);
  } else if (id == 34737) {
    crs.text = body;
    std::ranges::replace(crs.text, '\0', '|');
  } else if (id == 2112) {
    crs.wkt = trim(body.substr(0, body.find('\0')));
  }
}

class PointFilter {
 public:
  PointFilter(const PointOptions& options, int format) : returns_(options.returns), is_new_(format >= 6) {
    for (std::size_t code = 0; code < classes_.size(); ++code) {
      classes_[code] =
          options.classes.empty() || std::ranges::count(options.classes, static_cast<int>(code)) > 0;
    }
  }

  bool keeps(const char* record) const {
    const int code = is_new_ ? load<std::uint8_t>(record + 16) : load<std::uint8_t>(record + 15) & 31;
    const int bits = load<std::uint8_t>(record + 14);
    const bool is_first = (is_new_ ? bits & 15 : bits & 7) <= 1;
    const bool is_last = is_new_ ? (bits & 15) >= bits >> 4 : (bits & 7) >= (bits >> 3 & 7);
    return classes_[code] && (is_first || returns_ == Returns::all || returns_ == Returns::last) &&
           (is_last || returns_ == Returns::all || returns_ == Returns::first);
  }

 private:
  std::bitset<256> classes_;
  Returns returns_;
  bool is_new_;
};

void read_point_records(ByteReader& bytes, const Header& header, PointSink& sink) {
  const auto columns = sink.choose_columns({"x", "y", "z", "intensity"}, 4);
  const PointFilter filter(sink.options(), header.format);
  const std::string part = fmt::format("its {} points", header.points);
  sink.expect(header.points, header.point_bytes);
  for (std::uint64_t index = 0; index < header.points; ++index) {
    const char* const record = bytes.take(header.point_bytes, part);
    if (!filter.keeps(record)) {
      ++sink.cloud().filtered;
      continue;
    }
    std::array<double, 4> values{0, 0, 0, static_cast<double>(load<std::uint16_t>(record + 12))};
    for (int axis = 0; axis < 3; ++axis) {
      // It is rounded twice, as by other readers: the build keeps this file from fusing the two.
      values[axis] = load<std::int32_t>(record + 4 * axis) * header.scale[axis] + header.offset[axis];
    }
    sink.add_record({values[columns[0]], values[columns[1]], values[columns[2]]}, index);
  }
}

}  // namespace

void read_las(ByteReader bytes, PointSink& sink) {
  const Header header = read_header(bytes);
  Crs crs;
  for (std::uint32_t record = 0; record < header.records && bytes.position() < header.points_offset;
       ++record) {
    read_record(bytes, false, crs);
  }
  if (bytes.position() > header.points_offset) {
    bytes.fail("the LAS header's records run into its points");
  }
  bytes.skip(header.points_offset - bytes.position(), "the LAS header");
  read_point_records(bytes, header, sink);

  if (header.later_records > 0 && header.later_records_offset >= bytes.position()) {
    bytes.skip(header.later_records_offset - bytes.position(), "what follows its points");
    for (std::uint32_t record = 0; record < header.later_records; ++record) {
      read_record(bytes, true, crs);
    }
  }
  const bool has_waveforms = header.format % 5 == 4 || header.format == 5 || header.format == 10;
  if (const std::uint64_t left = bytes.skip_rest(); left >= header.point_bytes && !has_waveforms) {
    sink.note(
        fmt::format("{} bytes after the {} points that its header counts are not read", left, header.points));
  }
  if (!sink.cloud().crs.is_known()) {
    sink.cloud().crs = std::move(crs);
  } else if (crs.is_known() && crs != sink.cloud().crs) {
    sink.note("its reference system is not described as that of an earlier file, and nothing is transformed");
  }
}

}  // namespace headrace::io
