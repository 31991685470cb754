#include <complex>
#include <numbers>

#include "core/fourier/transform.hpp"

namespace headrace::fourier {
namespace {

using Number = std::complex<double>;
using std::numbers::pi;

/// A wave of the transform is the real part of this times the FFT's.
Number phase_of(int wave, int length, bool is_periodic) {
  return is_periodic ? Number(1, 1) : std::polar(1.0, -pi * wave / (2.0 * length));
}

}  // namespace

/// The roots, the forward factors and the backward. Going back takes the forward FFT too, of the mirrored
/// waves.
template <class T>
std::vector<Complex<T>> factors_for(int length, bool is_periodic) {
  std::vector<Complex<T>> factors(5 * static_cast<std::size_t>(length));
  const auto set = [&](int place, Number value) {
    factors[place] = {static_cast<T>(value.real()), static_cast<T>(value.imag())};
  };
  for (int wave = 0; wave < length; ++wave) {
    set(wave, std::polar(1.0, -2 * pi * wave / length));
    set(length + 2 * wave, phase_of(wave, length, is_periodic) / 2.0);
    set(length + 2 * wave + 1, std::conj(phase_of(wave, length, is_periodic)) / 2.0);
    const int mirror = (length - wave) % length;
    const Number own = 1.0 / (phase_of(mirror, length, is_periodic) * static_cast<double>(length));
    set(3 * length + 2 * wave, is_periodic ? std::conj(own) : wave == 0 ? 0 : own * Number(0, -1));
    set(3 * length + 2 * wave + 1, own);
  }
  return factors;
}

template std::vector<Complex<float>> factors_for(int, bool);
template std::vector<Complex<double>> factors_for(int, bool);

}  // namespace headrace::fourier
