#include "mining/screen/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/core/integers.hpp"
#include "headrace/kernel/dispatch.hpp"
#include "mining/screen/moves.hpp"

namespace headrace::mining {
namespace {

double median_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.empty() ? 0 : *middle;
}

/// The tensor cores take two steps of 16 columns at a time.
int pairs_for(const Executor& executor, std::int64_t columns) {
  return static_cast<int>(round_up(columns, executor.on_gpu() ? 32 : 2) / 2);
}

}  // namespace

void check_shape(const Matrix& matrix, std::string_view name) {
  if (matrix.rows < 1 || matrix.rows > INT32_MAX - Coarse::row_padding || matrix.columns < 1 ||
      matrix.columns > 1 << 24) {
    throw InputError(
        fmt::format("{} has {} rows and {} columns, and must have from 1 to 2^31 - 257 and from 1 to 2^24",
                    name, matrix.rows, matrix.columns));
  }
}

std::vector<double> rows_at(Context& context, const Matrix& matrix, std::span<const std::int64_t> rows) {
  Executor& executor = matrix.memory == Memory::gpu ? static_cast<Executor&>(context.gpu()) : context.cpu();
  const Buffer<std::int64_t> chosen(executor, view_of(rows));
  Buffer<double> values(executor, chosen.size() * matrix.columns);
  kernel::dispatch(executor,
                   [&](auto& device) { gather_rows(device, matrix, chosen.view(), values.data()); });
  return values.download();
}

Space::Space(Context& context, Executor& executor, const Matrix& base, Measure measure) : measure_(measure) {
  const std::int64_t columns = base.columns;
  std::vector<double> centre(columns);
  std::vector<std::int64_t> rows(measure == Measure::correlation ? 0
                                                                 : std::min<std::int64_t>(base.rows, 127));
  for (std::int64_t place = 0; place < std::ssize(rows); ++place) {
    rows[place] = place * base.rows / std::ssize(rows);
  }
  std::vector<double> sample = rows_at(context, base, rows);
  std::vector<double> each(rows.size());
  for (auto row = sample.begin(); row != sample.end() && measure == Measure::cosine; row += columns) {
    const double length = std::sqrt(std::inner_product(row, row + columns, row, 0.0));
    std::transform(row, row + columns, row, [&](double value) { return value / length; });
  }
  std::vector<double> squares(rows.size());
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      each[row] = sample[row * columns + column];
    }
    centre[column] = median_of(each);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      squares[row] += (each[row] - centre[column]) * (each[row] - centre[column]);
    }
  }
  std::erase(squares, 0);
  if (const double usual = median_of(squares); usual > 0) {
    scale_ = std::exp2(std::clamp(std::round(std::log2(16 / std::sqrt(usual))), -240.0,
                                  measure == Measure::cosine ? 24.0 : 240.0));
  }
  centre_ = {executor, view_of(centre)};
}

Sheet::Sheet(Context& context, Executor& executor, const Matrix& whole, std::int64_t first,
             std::int64_t count, const Options& options)
    : moments_(executor, count), operand_{whole.part(first, count), moments_.data()}, first_(first) {
  Matrix& matrix = operand_.matrix;
  if (executor.on_gpu() && whole.memory == Memory::host) {
    copy_ = {executor, count * whole.row_bytes()};
    upload_bytes(context, executor, copy_.view(),
                 {static_cast<const std::byte*>(matrix.values), copy_.size()});
    matrix.values = copy_.data();
    matrix.memory = Memory::gpu;
  }
  Buffer<std::int64_t> first_bad(executor, View<const std::int64_t>(&count, 1));
  kernel::dispatch(executor, [&](auto& device) {
    find_moments(device, {matrix, options.centres, options.allows_nan, moments_.data(), first_bad.data()});
  });
  if (const std::int64_t bad = first_bad.download()[0]; bad < count) {
    throw InputError(fmt::format("row {} of {} has a value that is missing, infinite or beyond 1e70",
                                 first + bad, options.name));
  }
}

Packed::Packed(Executor& executor, const Space& space, const Operand& source, const Options& options) {
  const std::int64_t count = options.chosen.empty() ? source.matrix.rows : options.chosen.size();
  const std::int64_t padded = round_up(count, Coarse::row_padding);
  const int pairs = pairs_for(executor, source.matrix.columns);
  words_ = {executor, padded * pairs};
  singles_ = {executor, 3 * padded};
  doubles_ = {executor, 2 * padded};
  coarse_ = {words_.data(),   static_cast<int>(count),  pairs,
             singles_.data(), singles_.data() + padded, singles_.data() + 2 * padded,
             doubles_.data(), doubles_.data() + padded};
  for (stride_ = options.shuffles ? count * 618034 / 1000000 : 1; std::gcd(stride_, count) != 1;) {
    ++stride_;
  }
  const PackJob job{space.measure(),     source,         options.chosen.data(), stride_,
                    options.are_queries, space.centre(), space.scale(),         coarse_};
  kernel::dispatch(executor, [&](auto& device) { pack(device, job); });
}

std::int64_t bytes_for_row(const Executor& executor, const Matrix& matrix) {
  return (executor.on_gpu() && matrix.memory == Memory::host ? matrix.row_bytes() : 0) +
         4 * pairs_for(executor, matrix.columns) + 44;
}

Slabs::Slabs(Context& context, Executor& executor, const Space& space, const Matrix& whole,
             const Sheet::Options& options, bool shuffles, std::int64_t more_bytes, std::int64_t step)
    : context_(&context),
      executor_(&executor),
      space_(&space),
      whole_(whole),
      options_(options),
      shuffles_(shuffles),
      each_(std::min(
          whole.rows,
          std::max<std::int64_t>(
              executor.available_memory() / 5 * 3 / (bytes_for_row(executor, whole) + more_bytes) / step, 1) *
              step)) {}

std::int64_t Slabs::count() const {
  return ceil_div(whole_.rows, each_);
}

const Slabs::Slab& Slabs::operator[](std::int64_t number) {
  const std::int64_t first = number * each_;
  if (!held_ || held_->sheet.first() != first) {
    held_.reset();
    Sheet sheet(*context_, *executor_, whole_, first, std::min(each_, whole_.rows - first), options_);
    Packed packed(*executor_, *space_, sheet.operand(), {.shuffles = shuffles_});
    held_.emplace(Slab{std::move(sheet), std::move(packed)});
  }
  return *held_;
}

}  // namespace headrace::mining
