// Checkpoints of the first format, made from the examples' files, must go on opening.
#include "headrace/io/byte_reader.hpp"
#include "headrace/particles/nbody.hpp"
#include "particles/reference.hpp"

namespace headrace::particles {
namespace {

void restore(const test::TemporaryDirectory& folder, const std::string& name) {
  io::ByteReader stored{io::Input(test::source_path("tests/particles/format1/" + name))};
  std::string bytes;
  while (!stored.at_end()) {
    bytes += *stored.take(1, name);
  }
  folder.write("checkpoint", bytes);
}

TEST(FirstFormat, OfDynamicsGoesOn) {
  const test::TemporaryDirectory folder;
  restore(folder, "md.gz");
  Context context({.device = Device::cpu()});
  const System system = read_system(test::source_path("examples/particles/silicon.xyz"),
                                    {test::source_path("examples/particles/Si.tersoff")});
  MdOptions options{.stages = {{.steps = 40, .temperature = 300, .pressure = {1}}},
                    .precision = Precision::full,
                    .seed = 1};
  const MdResult whole = md(context, system, options);
  options.run = {folder.path(), true};
  EXPECT_LT(relative_error(md(context, system, options).system.velocities, whole.system.velocities), 1e-6);
}

TEST(FirstFormat, OfBodiesGoesOn) {
  const test::TemporaryDirectory folder;
  restore(folder, "nbody.gz");
  Context context({.device = Device::cpu()});
  const Bodies bodies = read_bodies(test::source_path("examples/particles/eight.csv"));
  EXPECT_LT(relative_error(nbody(context, bodies, {.run = {folder.path(), true}}).bodies.positions,
                           nbody(context, bodies, {}).bodies.positions),
            1e-10);
}

}  // namespace
}  // namespace headrace::particles
