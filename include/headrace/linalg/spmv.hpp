// The product of a sparse matrix and a vector.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "headrace/core/context.hpp"
#include "headrace/linalg/sparse.hpp"

namespace headrace::linalg {

enum class Storage : std::uint8_t {
  automatic,
  csr,   ///< As given, in tiles of equal work.
  sell,  ///< Sliced ELL, with compressed indices.
  hmec,  ///< Rows sorted by length into several ELL blocks, and the longest in CSR.
  bhyb,  ///< Sliced ELL of square blocks, and the longest rows in CSR.
};

std::string_view to_string(Storage storage);

struct ProductOptions {
  Storage storage = Storage::automatic;
  int block = 0;  ///< The size of the matrix's blocks. With 0, those of up to 8 are found.
  /// About how many products will be taken, from which `auto` chooses the device.
  std::int64_t products = 1000;
};

/// A copy of a matrix, stored on a device for many products. It must not outlive its context.
template <Real T>
class Product {
 public:
  Product(Context& context, const SparseView<T>& matrix, const ProductOptions& options = {});
  Product(Product&&) noexcept;
  Product& operator=(Product&&) noexcept;
  ~Product();

  /// y = A x. The two may not overlap. With arrays on the GPU the work is queued on the context's stream.
  void multiply(View<const T> x, View<T> y, Memory memory = Memory::host);

  Device device() const;
  Storage storage() const;
  int block() const;
  /// What a product reads of the matrix: values, indices and padding.
  std::int64_t bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace headrace::linalg
