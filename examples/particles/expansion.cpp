// Silicon's thermal expansion: the lattice constant at no pressure and two temperatures.
#include <cmath>
#include <cstdio>
#include <headrace/particles/files.hpp>
#include <headrace/particles/md.hpp>
#include <numeric>

int main(int count, char** arguments) {
  namespace particles = headrace::particles;
  if (count != 2) {
    std::puts("usage: expansion Si.tersoff");
    return 2;
  }
  headrace::Context context;
  particles::System silicon = particles::crystal({.cells = {3, 3, 3}});
  particles::set_force_field(silicon, {.potential = arguments[1]});
  for (const double temperature : {300, 1200}) {
    const particles::Stage stage{
        .steps = 2000, .step = 0.002, .temperature = temperature, .pressure = {0}, .barostat_time = 0.5};
    const particles::MdResult result = particles::md(context, silicon, {.stages = {stage}, .seed = 1});
    const std::vector<double> volumes = result.thermo.column("volume");
    const double volume = std::accumulate(volumes.end() - 10, volumes.end(), 0.0) / 10;
    std::printf("at %.0f K the lattice constant is %.3f A\n", temperature, std::cbrt(volume) / 3);
  }
}
