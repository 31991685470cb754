// One thread's sort: a quicksort whose partition has no branch that depends on the data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "headrace/core/view.hpp"
#include "headrace/kernel/quicksort/network.hpp"

namespace headrace::kernel::quick {

inline const Network& network_for(std::int64_t elements) {
  static const auto networks = [] {
    std::array<Network, largest_network + 1> all;
    for (int size = 0; size <= largest_network; ++size) {
      all[size] = make_network(size);
    }
    return all;
  }();
  return networks[elements];
}

/// Chooses by index, since compilers make a branch of a choice between two structures.
template <class T, class Less>
void order_two(T* elements, std::int64_t low, std::int64_t high, const Less& less) {
  const std::int64_t shift = (high - low) & -std::int64_t{less(elements[high], elements[low])};
  const T lesser = elements[low + shift];
  const T greater = elements[high - shift];
  elements[low] = lesser;
  elements[high] = greater;
}

/// Moves the elements that pass the test to the front, and returns how many they are.
template <class T, class Test>
std::int64_t move_to_front(View<T> elements, const Test& test) {
  T* boundary = elements.data();
  for (T& place : elements) {
    const T element = place;
    place = *boundary;
    *boundary = element;
    boundary += static_cast<std::int64_t>(test(element));
  }
  return boundary - elements.data();
}

/// The median of five goes to the front.
template <class T, class Less>
void choose_pivot(View<T> elements, const Less& less) {
  const std::int64_t stride = elements.size() / 5;
  const Network& network = network_for(5);
  for (const Network::Step step : std::span(network.steps.data(), network.size)) {
    order_two(elements.data() + stride / 2, step.low * stride, step.high * stride, less);
  }
  std::swap(elements[0], elements[stride / 2 + 2 * stride]);
}

/// `floor` is an earlier pivot that no element is less than, if there is one. When the patience is used up,
/// a heap sort bounds the time.
template <class T, class Less>
void sort_serially(View<T> elements, const Less& less, const T* floor, int patience) {
  while (elements.size() > largest_network) {
    if (--patience < 0) {
      std::make_heap(elements.begin(), elements.end(), less);
      std::sort_heap(elements.begin(), elements.end(), less);
      return;
    }
    choose_pivot(elements, less);
    const T pivot = elements[0];
    const View<T> rest = elements.subview(1, elements.size() - 1);
    std::int64_t front = 0;
    if (floor != nullptr && !less(*floor, pivot)) {
      front = move_to_front(rest, [&](const T& element) { return !less(pivot, element); });
    } else {
      front = move_to_front(rest, [&](const T& element) { return less(element, pivot); });
      std::swap(elements[0], elements[front]);
      sort_serially(elements.subview(0, front), less, floor, patience);
      floor = &elements[front];
    }
    elements = rest.subview(front, rest.size() - front);
  }
  const Network& network = network_for(elements.size());
  for (const Network::Step step : std::span(network.steps.data(), network.size)) {
    order_two(elements.data(), step.low, step.high, less);
  }
}

template <class T, class Less>
void sort_serially(View<T> elements, const Less& less) {
  if (!std::is_sorted(elements.begin(), elements.end(), less)) {
    const auto levels = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(elements.size())));
    sort_serially<T>(elements, less, nullptr, 2 * levels);
  }
}

}  // namespace headrace::kernel::quick
