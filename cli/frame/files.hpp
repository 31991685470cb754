// A command's inputs and its picture.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "frame/command.hpp"
#include "headrace/io/figure.hpp"

namespace headrace::cli {

using Paths = std::vector<std::filesystem::path>;

/// Throws UsageError if more than one is standard input.
Paths checked_inputs(const Paths& paths);

Flag plot_flag(std::optional<std::filesystem::path>& path, std::string_view what);

/// A picture's file, which is opened before the work.
class PlotFile {
 public:
  PlotFile(Invocation& invocation, const std::optional<std::filesystem::path>& path, const Paths& inputs);

  bool is_wanted() const { return output_ != nullptr; }
  void write(const io::Figure& figure) const { output_->write(io::render(figure, format_)); }

 private:
  io::ImageFormat format_ = io::ImageFormat::svg;
  io::Output* output_ = nullptr;
};

}  // namespace headrace::cli
