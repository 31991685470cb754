#include "headrace/linalg/spmv.hpp"

#include <array>
#include <optional>
#include <string>

#include "headrace/kernel/dispatch.hpp"
#include "linalg/product/multiplier.hpp"
#include "linalg/sparse/costs.hpp"
#include "linalg/sparse/resident.hpp"

namespace headrace::linalg {

std::string_view to_string(Storage storage) {
  constexpr std::array<std::string_view, 5> names{"auto", "csr", "sell", "hmec", "bhyb"};
  return names.at(static_cast<std::size_t>(storage));
}

template <Real T>
struct Product<T>::State {
  State(Context& owner, Executor& chosen, const SparseView<T>& given, const ProductOptions& options)
      : context(&owner),
        executor(&chosen),
        matrix(std::in_place, owner, chosen, given),
        layout(kernel::dispatch(
            chosen, [&](auto& device) { return lay_out(device, matrix->pattern.view(), options); })),
        multiplier(chosen, layout, matrix->values.view()) {
    if (layout.storage != Storage::csr) {
      matrix.reset();
      layout.blocks = {};
    }
  }

  Context* context;
  Executor* executor;
  std::optional<ResidentMatrix<T>> matrix;
  Layout layout;
  Multiplier<T> multiplier;
};

template <Real T>
Product<T>::Product(Context& context, const SparseView<T>& matrix, const ProductOptions& options) {
  check_shape(matrix);
  check_block(options.block, matrix.pattern);
  Executor& executor = choose(context, matrix.memory,
                              cost_of_passes(matrix.pattern, static_cast<double>(options.products), 1));
  state_ = std::make_unique<State>(context, executor, matrix, options);
}

template <Real T>
Product<T>::Product(Product&&) noexcept = default;
template <Real T>
Product<T>& Product<T>::operator=(Product&&) noexcept = default;
template <Real T>
Product<T>::~Product() = default;

template <Real T>
void Product<T>::multiply(View<const T> x, View<T> y, Memory memory) {
  State& state = *state_;
  check_length(x.size(), state.layout.source.columns, "the vector");
  check_length(y.size(), state.layout.source.rows, "the result");
  check_apart(x, y, "the vector and the result");
  check_reach(*state.executor, memory);
  const InputArray<T> input(*state.context, *state.executor, x, memory);
  OutputArray<T> output(*state.context, *state.executor, y, memory);
  state.multiplier.multiply(input.view().data(), output.view().data());
  if (memory == Memory::host) {
    output.deliver();
  }
}

template <Real T>
Device Product<T>::device() const {
  return state_->executor->device();
}

template <Real T>
Storage Product<T>::storage() const {
  return state_->layout.storage;
}

template <Real T>
int Product<T>::block() const {
  return state_->layout.block();
}

template <Real T>
std::int64_t Product<T>::bytes() const {
  return state_->multiplier.bytes();
}

template class Product<float>;
template class Product<double>;

}  // namespace headrace::linalg
