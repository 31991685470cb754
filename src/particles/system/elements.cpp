#include "particles/system/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "headrace/io/text.hpp"

namespace headrace::particles {
namespace {

struct Element {
  std::string_view symbol;
  double mass;
};

constexpr std::array<Element, 95> elements{
    {{"X", 0},       {"H", 1.008},   {"He", 4.0026},  {"Li", 6.94},   {"Be", 9.0122}, {"B", 10.81},
     {"C", 12.011},  {"N", 14.007},  {"O", 15.999},   {"F", 18.998},  {"Ne", 20.180}, {"Na", 22.990},
     {"Mg", 24.305}, {"Al", 26.982}, {"Si", 28.0855}, {"P", 30.974},  {"S", 32.06},   {"Cl", 35.45},
     {"Ar", 39.948}, {"K", 39.098},  {"Ca", 40.078},  {"Sc", 44.956}, {"Ti", 47.867}, {"V", 50.942},
     {"Cr", 51.996}, {"Mn", 54.938}, {"Fe", 55.845},  {"Co", 58.933}, {"Ni", 58.693}, {"Cu", 63.546},
     {"Zn", 65.38},  {"Ga", 69.723}, {"Ge", 72.630},  {"As", 74.922}, {"Se", 78.971}, {"Br", 79.904},
     {"Kr", 83.798}, {"Rb", 85.468}, {"Sr", 87.62},   {"Y", 88.906},  {"Zr", 91.224}, {"Nb", 92.906},
     {"Mo", 95.95},  {"Tc", 97.907}, {"Ru", 101.07},  {"Rh", 102.91}, {"Pd", 106.42}, {"Ag", 107.87},
     {"Cd", 112.41}, {"In", 114.82}, {"Sn", 118.71},  {"Sb", 121.76}, {"Te", 127.60}, {"I", 126.90},
     {"Xe", 131.29}, {"Cs", 132.91}, {"Ba", 137.33},  {"La", 138.91}, {"Ce", 140.12}, {"Pr", 140.91},
     {"Nd", 144.24}, {"Pm", 144.91}, {"Sm", 150.36},  {"Eu", 151.96}, {"Gd", 157.25}, {"Tb", 158.93},
     {"Dy", 162.50}, {"Ho", 164.93}, {"Er", 167.26},  {"Tm", 168.93}, {"Yb", 173.05}, {"Lu", 174.97},
     {"Hf", 178.49}, {"Ta", 180.95}, {"W", 183.84},   {"Re", 186.21}, {"Os", 190.23}, {"Ir", 192.22},
     {"Pt", 195.08}, {"Au", 196.97}, {"Hg", 200.59},  {"Tl", 204.38}, {"Pb", 207.2},  {"Bi", 208.98},
     {"Po", 208.98}, {"At", 209.99}, {"Rn", 222.02},  {"Fr", 223.02}, {"Ra", 226.03}, {"Ac", 227.03},
     {"Th", 232.04}, {"Pa", 231.04}, {"U", 238.03},   {"Np", 237.05}, {"Pu", 244.06}}};

const Element& entry_of(int element) {
  return elements[element > 0 && element < std::ssize(elements) ? element : 0];
}

}  // namespace

int element_named(std::string_view name) {
  const std::string letters = io::lower_case(name.substr(0, name.find_first_of("(_-0123456789")));
  const auto found =
      std::ranges::find(elements, letters, [](const Element& each) { return io::lower_case(each.symbol); });
  return found == elements.end() ? 0 : static_cast<int>(found - elements.begin());
}

int element_weighing(double mass) {
  return static_cast<int>(std::ranges::min_element(
                              elements, {}, [&](const Element& each) { return std::abs(each.mass - mass); }) -
                          elements.begin());
}

std::string_view symbol_of(int element) {
  return entry_of(element).symbol;
}

double mass_of(int element) {
  return entry_of(element).mass;
}

}  // namespace headrace::particles
