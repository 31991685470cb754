#include "phylo/summary/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "headrace/core/error.hpp"
#include "headrace/io/file_names.hpp"
#include "headrace/io/output.hpp"
#include "phylo/script/naming.hpp"

namespace headrace::phylo {
namespace {

using Path = std::filesystem::path;

std::optional<Path> plain_or_compressed(const Path& path) {
  std::error_code ignored;
  for (const std::string_view ending : {"", ".gz", ".zst", ".bz2", ".xz"}) {
    if (Path candidate = path.string().append(ending); std::filesystem::exists(candidate, ignored)) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Path> sample_files(const Path& name, std::string_view ending) {
  std::vector<Path> files;
  while (const auto file =
             plain_or_compressed(sample_path(name, ending, static_cast<int>(files.size()), 2))) {
    files.push_back(*file);
  }
  if (const auto single = plain_or_compressed(sample_path(name, ending, 0, 1)); single) {
    if (!files.empty()) {
      throw InputError(fmt::format("{} and {} are of different analyses: name the files that are meant",
                                   single->string(), files.front().string()));
    }
    files.push_back(*single);
  }
  std::error_code ignored;
  const bool has_ending = io::extension_of(name) == ending;
  if (files.empty() && (name == "-" || (std::filesystem::exists(name, ignored) && !names_folder(name)))) {
    files.push_back(name);
  }
  if (files.empty()) {
    throw InputError(
        has_ending ? fmt::format("there is no file {}", name.string())
                   : fmt::format("there are no samples named {0}.run1{1} or {0}{1}", name.string(), ending));
  }
  return files;
}

Path summary_name(const Path& sample_file, const Path& output) {
  Path name = io::without_compression(sample_file == "-" ? "samples" : sample_file);
  if (name.extension() == ".p" || name.extension() == ".t") {
    name.replace_extension();
  }
  if (const std::string run = name.extension().string();
      run.starts_with(".run") && io::to_number<int>(run.substr(4))) {
    name.replace_extension();
  }
  return output.empty() ? name : (names_folder(output) ? output / name.filename() : output);
}

Text read_samples(const Path& path, const Cancellation& cancellation, std::vector<std::string>& notes) {
  Text text = Text::read(io::Input(path, cancellation));
  if (const std::string_view bare = io::trim(text.content); text.ends_within_line && !bare.ends_with(';')) {
    text.content.pop_back();
    text.content.resize(text.content.rfind('\n') + 1);
    notes.push_back(text.name + ": its last line has no end, and is left out");
  }
  return text;
}

void take_id(const Text& text, std::string& id, std::vector<std::string>& notes) {
  constexpr std::string_view mark = "[ID:";
  const std::string_view start = std::string_view(text.content).substr(0, 200);
  const std::size_t at = start.find(mark);
  const std::string_view rest = at == std::string_view::npos ? "" : io::trim(start.substr(at + mark.size()));
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  const std::string own(digits.empty() ? "0" : digits);
  if (id.empty()) {
    id = own;
  } else if (id != own) {
    notes.push_back(text.name + " has another ID than the first run: is it left from another analysis?");
  }
}

Window window_of(const std::vector<Path>& files, const std::vector<std::int64_t>& lengths,
                 const BurnIn& burn_in, std::vector<std::string>& notes) {
  if (files.empty() || !(burn_in.fraction >= 0 && burn_in.fraction < 1) || burn_in.samples.value_or(0) < 0) {
    throw InputError("a summary needs a file, and a burn-in that is a count or a fraction below 1");
  }
  const auto [shortest, longest] = std::ranges::minmax_element(lengths);
  if (*shortest != *longest) {
    notes.push_back(fmt::format("the runs have from {0} to {1} samples, and the first {0} of each are taken",
                                *shortest, *longest));
  }
  const std::int64_t first = burn_in.of(*shortest);
  if (first >= *shortest) {
    throw InputError(fmt::format("{} has {} samples{}", files[shortest - lengths.begin()].string(), *shortest,
                                 first == 0 ? "" : fmt::format(", and a burn-in of {} leaves none", first)));
  }
  return {first, *shortest - first};
}

void write_whole(const Path& name, std::string_view ending, std::string_view text) {
  io::Output file(name.string().append(ending));
  file.write(text);
  file.commit();
}

std::string cells(std::initializer_list<std::optional<double>> values, int digits) {
  std::string text;
  for (const std::optional<double> value : values) {
    text += value ? fmt::format("\t{:.{}e}", *value, digits) : "\tNA";
  }
  return text;
}

}  // namespace headrace::phylo
