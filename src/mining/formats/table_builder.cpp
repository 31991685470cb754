#include "mining/formats/table_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "headrace/io/line_reader.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/text.hpp"
#include "mining/formats/readers.hpp"

namespace headrace::mining {
namespace {

void widen(Table& table) {
  if (const auto* const singles = std::get_if<std::vector<float>>(&table.values)) {
    table.values = std::vector<double>(singles->begin(), singles->end());
  }
}

void transpose(Table& table) {
  std::visit(
      [&](auto& values) {
        auto turned = values;
        for (std::int64_t first = 0; first < table.rows; first += 64) {
          for (std::int64_t column = 0; column < table.columns; ++column) {
            for (std::int64_t row = first; row < std::min(first + 64, table.rows); ++row) {
              turned[column * table.rows + row] = values[row * table.columns + column];
            }
          }
        }
        values = std::move(turned);
      },
      table.values);
  std::swap(table.rows, table.columns);
  std::swap(table.row_names, table.column_names);
  table.dropped.clear();
}

}  // namespace

std::vector<std::size_t> columns_meant(const std::string& word, const std::vector<std::string>& names,
                                       std::size_t count, const std::string& file) {
  const std::string_view text = io::trim(word);
  const auto first = io::to_number<std::size_t>(text.substr(0, text.find('-')));
  const auto last = text.ends_with('-') ? count : io::to_number<std::size_t>(text.substr(text.find('-') + 1));
  std::vector<std::size_t> places;
  if (first && last && *first >= 1 && *first <= *last && *last <= count) {
    places.resize(*last - *first + 1);
    std::iota(places.begin(), places.end(), *first - 1);
    return places;
  }
  for (const bool is_exact : {true, false}) {
    for (std::size_t place = 0; place < names.size(); ++place) {
      places.insert(
          places.end(),
          (is_exact ? names[place] == text : io::lower_case(names[place]) == io::lower_case(text)) ? 1 : 0,
          place);
    }
    if (places.size() == 1) {
      return places;
    }
  }
  throw InputError(fmt::format("{} has {} column {}; its {} are numbered from 1{}", file,
                               places.empty() ? "no" : "more than one", io::quote(text), count,
                               io::did_you_mean(io::nearest(text, names))));
}

TableBuilder::TableBuilder(const TableOptions& options, std::string file, std::vector<std::string> names,
                           std::size_t count, bool has_row_names)
    : options_(&options), file_(std::move(file)), names_(std::move(names)), has_row_names_(has_row_names) {
  if (!options.label_column.empty()) {
    try {
      label_column_ = columns_meant(options.label_column, names_, count, file_)[0];
    } catch (const InputError&) {
      if (options.needs_labels) {
        throw;
      }
    }
  }
  for (const std::string& word : options.columns) {
    std::ranges::copy(columns_meant(word, names_, count, file_), std::back_inserter(chosen_));
  }
  has_row_names_ = has_row_names && std::ranges::count(chosen_, 0) == 0;
  for (std::size_t column = has_row_names_ ? 1 : 0; column < count && options.columns.empty(); ++column) {
    chosen_.push_back(column);
  }
  std::erase(chosen_, label_column_.value_or(count));
  if (chosen_.empty() || (label_column_ && options.transpose)) {
    throw InputError(chosen_.empty() ? fmt::format("{} has no columns of numbers", file_)
                                     : "a transposed table takes its labels or weights from a file");
  }
  table_.columns = std::ssize(chosen_);
  for (std::size_t place = 0; place < chosen_.size() && !names_.empty(); ++place) {
    table_.column_names.push_back(names_[chosen_[place]]);
  }
}

std::string TableBuilder::fault_in(std::span<const double> values) const {
  const auto wrong = std::ranges::find_if(values, [&](double value) {
    return options_->missing == Missing::refuse ? !(std::abs(value) <= 1e70) : std::abs(value) > 1e70;
  });
  if (wrong == values.end()) {
    return {};
  }
  const std::size_t column = chosen_[wrong - values.begin()];
  return fmt::format("the value in column {} is {}",
                     names_.empty() ? std::to_string(column + 1) : io::quote(names_[column]),
                     std::isnan(*wrong) ? "missing; mend it, leave the column out, or have such rows dropped"
                                        : "infinite or beyond 1e70");
}

bool TableBuilder::add(std::span<const double> values) {
  if (options_->missing == Missing::drop &&
      std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
    drop();
    return false;
  }
  if (table_.values.index() == 0 && std::ranges::any_of(values, [](double value) {
        return std::abs(value) > 3e38 || std::islessgreater(static_cast<float>(value), value);
      })) {
    widen(table_);
  }
  std::visit([&](auto& all) { all.insert(all.end(), values.begin(), values.end()); }, table_.values);
  ++table_.rows;
  return true;
}

Table TableBuilder::finish() {
  const std::span<const std::int64_t> dropped = table_.dropped;
  if (!dropped.empty()) {
    table_.notes.push_back(
        fmt::format("{}: {} with missing values {} dropped, counting from 0: {}{}", file_,
                    dropped.size() == 1 ? "one row" : fmt::format("{} rows", dropped.size()),
                    dropped.size() == 1 ? "was" : "were",
                    fmt::join(dropped.first(std::min<std::size_t>(dropped.size(), 20)), ", "),
                    dropped.size() > 20 ? ", ..." : ""));
  }
  if (table_.rows == 0) {
    throw InputError(fmt::format("{} has no {}rows", file_, dropped.empty() ? "" : "whole "));
  }
  if (options_->transpose) {
    transpose(table_);
  }
  return std::move(table_);
}

Matrix Table::matrix() const {
  return std::visit([&](const auto& all) { return Matrix(all.data(), rows, columns); }, values);
}

std::int64_t Table::number_of(std::int64_t row) const {
  // So many rows were kept before each that was dropped.
  const auto kept_before = [&](const std::int64_t& number) { return number - (&number - dropped.data()); };
  return row + (std::ranges::upper_bound(dropped, row, {}, kept_before) - dropped.begin());
}

std::string Table::name_of(std::int64_t row) const {
  return row_names.empty() ? std::to_string(number_of(row)) : row_names[row];
}

Scaling scaling_of(const Table& table) {
  const Matrix matrix = table.matrix();
  Scaling scaling{std::vector<double>(table.columns), std::vector<double>(table.columns)};
  std::vector<double> counts(table.columns);
  // Welford's way, in which a constant column has no deviation at all.
  for (std::int64_t row = 0; row < table.rows; ++row) {
    for (std::int64_t column = 0; column < table.columns; ++column) {
      if (const double value = matrix.at(row, column); !std::isnan(value)) {
        const double apart = value - scaling.means[column];
        scaling.means[column] += apart / ++counts[column];
        scaling.deviations[column] += apart * (value - scaling.means[column]);
      }
    }
  }
  std::ranges::transform(
      scaling.deviations, counts, scaling.deviations.begin(),
      [](double squares, double count) { return squares > 0 ? std::sqrt(squares / count) : 1; });
  return scaling;
}

void standardize(Table& table, const Scaling& scaling) {
  if (std::ssize(scaling.means) != table.columns) {
    throw InputError(
        fmt::format("one table has {} columns, and the other {}", table.columns, scaling.means.size()));
  }
  widen(table);
  auto& values = std::get<std::vector<double>>(table.values);
  for (std::size_t place = 0; place < values.size(); ++place) {
    values[place] =
        (values[place] - scaling.means[place % table.columns]) / scaling.deviations[place % table.columns];
  }
}

}  // namespace headrace::mining
