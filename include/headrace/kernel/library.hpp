// Like all of headrace/kernel, this is not a stable interface.
#pragma once

#include <string>
#include <vector>

namespace headrace::kernel {

/// A shared library that is loaded when it is first needed, and stays. Linking it would slow the start of
/// every job, and stop the program from starting where it is missing.
class Library {
 public:
  /// Takes the first of the files that loads.
  explicit Library(const std::vector<std::string>& files);

  /// One of CUDA's, from the loader's path, `CUDA_HOME` or /usr/local/cuda.
  static Library of_cuda(const std::string& file);

  bool is_loaded() const { return handle_ != nullptr; }
  bool has(const std::string& name) const;

  /// Calls a function whose parameters have exactly the arguments' types. Throws ResourceError if it is
  /// missing.
  template <class Result, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(find(name))(arguments...);
  }

 private:
  void* find(const std::string& name) const;

  void* handle_ = nullptr;
  std::string file_;
};

}  // namespace headrace::kernel
