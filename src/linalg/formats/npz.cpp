// What scipy.sparse.save_npz writes: an archive of the arrays `format`, `shape`, `data` and those of the
// indices.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "headrace/io/zip.hpp"
#include "linalg/formats/npy.hpp"
#include "linalg/formats/readers.hpp"

namespace headrace::linalg {
namespace {

class SparseArchive {
 public:
  SparseArchive(CpuExecutor& cpu, const io::ZipArchive& archive) : cpu_(&cpu), archive_(&archive) {}

  MatrixFile read() {
    const std::string format = read_format();
    const std::vector<std::int64_t> sizes = integers("shape");
    if (sizes.size() != 2) {
      archive_->fail(fmt::format("the sparse array has {} dimensions, and a matrix has 2", sizes.size()));
    }
    shape_ = {.rows = sizes[0], .columns = sizes[1]};
    check_sizes(place(), shape_.rows, shape_.columns);
    MatrixFile file{.format = "SciPy .npz " + format};
    if (format == "csr" || format == "csc" || format == "bsr") {
      file.block = read_compressed(format);
    } else if (format == "coo") {
      read_coordinates();
    } else if (format == "dia") {
      read_diagonals();
    } else {
      archive_->fail("the sparse format must be csr, csc, coo, bsr or dia, and is " + io::quote(format));
    }
    file.matrix = matrix_of_entries(*cpu_, place(), shape_, view_of(entries_), 0);
    return file;
  }

 private:
  Place place() const { return {.name = archive_->name()}; }

  std::string bytes_of(const std::string& array) const {
    const io::ZipArchive::Member* const member = archive_->find(array + ".npy");
    if (member == nullptr) {
      archive_->fail(fmt::format("the sparse matrix lacks its array '{}'", array));
    }
    return archive_->extract(*member);
  }

  io::Input open(const std::string& array) const {
    return io::Input::from_memory(fmt::format("{}: {}.npy", archive_->name(), array), bytes_of(array));
  }

  /// A string of bytes or of UTF-32, after a header that ends with a line.
  std::string read_format() const {
    std::string text = bytes_of("format");
    text.erase(0, text.rfind('\n') + 1);
    std::erase(text, '\0');
    return text;
  }

  std::vector<std::int64_t> integers(const std::string& array) const {
    NpyArray<std::int64_t> read = read_npy_integers(*cpu_, open(array));
    require(read.shape.size() == 1, fmt::format("'{}' must have one dimension", array));
    return std::move(read.values);
  }

  /// Also makes room for as many entries.
  NpyArray<double> read_data(std::size_t dimensions) {
    NpyArray<double> data = read_npy_reals(*cpu_, open("data"));
    require(data.shape.size() == dimensions,
            fmt::format("'data' has {} dimensions, and must have {}", data.shape.size(), dimensions));
    shape_.entries = std::ssize(data.values);
    entries_ = room_for_entries(*cpu_, place(), shape_);
    return data;
  }

  void require(bool holds, std::string_view cause) const {
    if (!holds) {
      archive_->fail(fmt::format("the sparse matrix is corrupt: {}", cause));
    }
  }

  void require_indices(const std::vector<std::int64_t>& indices, std::string_view array, std::int64_t count,
                       std::int64_t limit) const {
    require(std::ssize(indices) == count,
            fmt::format("'{}' has {} elements, and 'data' {}", array, indices.size(), count));
    const auto bad =
        std::ranges::find_if(indices, [&](std::int64_t index) { return index < 0 || index >= limit; });
    if (bad != indices.end()) {
      require(false, fmt::format("{}[{}] is {}, and must be from 0 to {}", array, bad - indices.begin(), *bad,
                                 limit - 1));
    }
  }

  void add(std::int64_t row, std::int64_t column, double value) {
    entries_.push_back(
        {.row = static_cast<Index>(row), .column = static_cast<Index>(column), .value = value});
  }

  /// Compressed rows are blocks of 1 x 1. Returns the size of the blocks if they are square, else 1.
  int read_compressed(std::string_view format) {
    const bool has_blocks = format == "bsr";
    const bool by_columns = format == "csc";
    const NpyArray<double> data = read_data(has_blocks ? 3 : 1);
    const std::int64_t height = has_blocks ? data.shape[1] : 1;
    const std::int64_t width = has_blocks ? data.shape[2] : 1;
    require(std::min(height, width) > 0 && std::max(height, width) <= most_rows &&
                shape_.rows % height == 0 && shape_.columns % width == 0,
            fmt::format("blocks of {} x {} do not tile it", height, width));
    const std::int64_t lines = by_columns ? shape_.columns : shape_.rows / height;
    const std::vector<std::int64_t> offsets = integers("indptr");
    require(std::ssize(offsets) == lines + 1 && offsets.front() == 0 && offsets.back() == data.shape[0] &&
                std::ranges::is_sorted(offsets),
            fmt::format("'indptr' must have {} elements that rise from 0 to {}", lines + 1, data.shape[0]));
    const std::vector<std::int64_t> indices = integers("indices");
    require_indices(indices, "indices", data.shape[0], by_columns ? shape_.rows : shape_.columns / width);

    const Strides strides = has_blocks ? data.strides() : Strides{.layer = 1};
    for (std::int64_t line = 0; line < lines; ++line) {
      cpu_->cancellation().throw_if_requested();
      for (std::int64_t block = offsets[line]; block < offsets[line + 1]; ++block) {
        const std::int64_t top = by_columns ? indices[block] : line * height;
        const std::int64_t left = by_columns ? line : indices[block] * width;
        for (std::int64_t row = 0; row < height; ++row) {
          for (std::int64_t column = 0; column < width; ++column) {
            add(top + row, left + column,
                data.values[block * strides.layer + row * strides.row + column * strides.column]);
          }
        }
      }
    }
    return height == width ? static_cast<int>(height) : 1;
  }

  void read_coordinates() {
    const std::vector<double> values = read_data(1).values;
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    if (archive_->find("coords.npy") == nullptr) {
      rows = integers("row");
      columns = integers("col");
    } else {
      const NpyArray<std::int64_t> both = read_npy_integers(*cpu_, open("coords"));
      require(both.shape.size() == 2 && both.shape[0] == 2, "'coords' must have two rows");
      const Strides strides = both.strides();
      for (std::int64_t entry = 0; entry < both.shape[1]; ++entry) {
        rows.push_back(both.values[entry * strides.column]);
        columns.push_back(both.values[entry * strides.column + strides.row]);
      }
    }
    require_indices(rows, "row", std::ssize(values), shape_.rows);
    require_indices(columns, "col", std::ssize(values), shape_.columns);
    for (std::size_t entry = 0; entry < values.size(); ++entry) {
      add(rows[entry], columns[entry], values[entry]);
    }
  }

  /// Zeros only fill up a diagonal, so as in SciPy's `tocsr` they are not stored.
  void read_diagonals() {
    const NpyArray<double> data = read_data(2);
    const std::vector<std::int64_t> offsets = integers("offsets");
    require(std::ssize(offsets) == data.shape[0], "'offsets' must have an element for each row of 'data'");
    const Strides strides = data.strides();
    for (std::int64_t diagonal = 0; diagonal < data.shape[0]; ++diagonal) {
      cpu_->cancellation().throw_if_requested();
      const std::int64_t offset = std::clamp(offsets[diagonal], -most_rows, most_rows);
      const std::int64_t end = std::min({data.shape[1], shape_.columns, shape_.rows + offset});
      for (std::int64_t column = std::max<std::int64_t>(offset, 0); column < end; ++column) {
        if (const double value = data.values[diagonal * strides.row + column * strides.column]; value != 0) {
          add(column - offset, column, value);
        }
      }
    }
  }

  CpuExecutor* cpu_;
  const io::ZipArchive* archive_;
  SparseShape shape_;
  std::vector<Triplet> entries_;
};

}  // namespace

Contents read_npz(CpuExecutor& cpu, io::Input input) {
  const io::ZipArchive archive(cpu, std::move(input));
  const std::vector<io::ZipArchive::Member>& members = archive.members();
  if (archive.find("format.npy") != nullptr) {
    return {.file = SparseArchive(cpu, archive).read(), .first_number = 0};
  }
  if (members.size() == 1 && members.front().name.ends_with(".npy")) {
    Contents contents =
        read_npy(cpu, io::Input::from_memory(archive.name(), archive.extract(members.front())));
    contents.file.format = "NumPy .npz";
    return contents;
  }
  constexpr std::size_t most_named = 5;
  std::string names;
  for (std::size_t index = 0; index < std::min(members.size(), most_named); ++index) {
    names += (index == 0 ? "" : ", ") + io::quote(members[index].name);
  }
  archive.fail(fmt::format(
      "the archive is neither a sparse matrix from scipy.sparse.save_npz nor a single array: it holds {}{}",
      members.empty() ? "nothing" : names, members.size() > most_named ? " and more" : ""));
}

}  // namespace headrace::linalg
