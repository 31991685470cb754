// Where an Output's bytes go.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "headrace/io/output.hpp"

namespace headrace::io {

class Destination {
 public:
  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  virtual void write(std::string_view bytes) = 0;
  virtual void commit() = 0;
};

/// `name` stands for the path in messages.
std::unique_ptr<Destination> open_destination(const std::filesystem::path& path, const std::string& name,
                                              const OutputOptions& options);

}  // namespace headrace::io
