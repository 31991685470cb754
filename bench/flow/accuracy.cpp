// The known flows in full. Each fails if it misses its bound. They run on a GPU if there is one to use.
#include "flow/accuracy.hpp"

#include <fmt/core.h>

#include <cmath>

#include "flow/known.hpp"
#include "headrace/core/stopwatch.hpp"

namespace headrace::bench {
namespace {

Context any_device(Trial& trial) {
  try {
    return trial.gpu();
  } catch (const Skipped&) {
    return trial.cpu();
  }
}

std::filesystem::path data_folder() {
  return data_file("flow/README.md").parent_path();
}

flow::Case example(const std::string& name, const std::vector<std::string>& settings = {}) {
  const std::filesystem::path path = "examples/flow/" + name;
  if (!exists(path)) {
    throw Skipped("the examples are not here: run it in the checkout");
  }
  return flow::read_case(path, settings);
}

void report_within(Trial& trial, const std::string& name, double value, double low, double high,
                   const std::string& unit = "") {
  trial.report({name, value, unit});
  check_answer(fmt::format("{} of {:.5g}, which should be from {:.5g} to {:.5g},", name, value, low, high),
               value >= low && value <= high);
}

void cavity(Trial& trial, Context& context, test::CaseSolver solve) {
  report_within(trial, "difference from the spectral table",
                test::cavity_error(context, solve, example("cavity.toml"),
                                   data_folder() / "cavity/spectral_re1000.csv"),
                0, 0.005);
}

void steady_cylinder(Trial& trial, Context& context, test::CaseSolver solve) {
  const flow::CaseResult result =
      solve(context,
            example("cylinder.toml", {"grid.cells=[440,82]", "boundary.left.velocity=[0.3,0]",
                                      "reference.speed=0.2", "time.end=20"}),
            {});
  report_within(trial, "drag", *result.loads[0].drag, 0.99 * 5.57953523384, 1.01 * 5.57953523384);
  trial.report({"lift, in thousandths", 1000 * *result.loads[0].lift});
}

void shedding_cylinder(Trial& trial, Context& context, test::CaseSolver solve) {
  const flow::Load load = solve(context, example("cylinder.toml"), {}).loads[0];
  report_within(trial, "greatest drag", *load.max_drag, 0.98 * 3.22, 1.02 * 3.24);
  report_within(trial, "greatest lift", *load.max_lift, 0.98 * 0.99, 1.02 * 1.01);
  report_within(trial, "Strouhal number", load.strouhal.value_or(0), 0.98 * 0.295, 1.02 * 0.305);
}

void taylor_green(Trial& trial, Context& context, test::CaseSolver solve) {
  const double coarse = test::taylor_green_error(context, solve, 64);
  report_within(trial, "order from 64 to 128 cells",
                std::log2(coarse / test::taylor_green_error(context, solve, 128)), 1.9, 2.2);
}

void analytic(Trial& trial, Context& context) {
  for (const test::ShallowCase& known : test::analytic_cases()) {
    report_within(trial, known.name, 100 * known.error(context, 400), 0, 1, "% of the depth");
  }
  report_within(trial, "beach", 100 * test::beach_error(context, data_folder(), 6400), 0, 5,
                "% of the height");
}

void monai(Trial& trial, Context& context) {
  for (int gauge = 5; const double error : test::monai(context, data_folder(), 1, Precision::full).errors) {
    report_within(trial, fmt::format("gauge {}", gauge), 100 * error, 0, 0.5, "cm");
    gauge += 2;
  }
}

void malpasset(Trial& trial, Context& context) {
  report_within(trial, "at the police's points", test::malpasset(context, data_folder(), 1, 3600).errors[0],
                0, 3.5, "m");
}

void kontertal(Trial& trial, Context& context) {
  const flow::DebrisResult result =
      test::kontertal(context, data_folder(), 1, flow::DebrisOptions().stop_energy);
  report_within(trial, "volume", result.volume_final, 0.98 * 21640, 1.02 * 21640, "m3");
  report_within(trial, "top speed", result.max_speed, 0.8 * 39.67, 1.2 * 39.67, "m/s");
  report_within(trial, "area", result.area, 0.8 * 106075, 1.2 * 106075, "m2");
  trial.report({"greatest thickness", result.max_thickness, "m"});
}

Benchmark known(const std::string& name, const std::string& summary,
                const std::function<void(Trial&, Context&)>& run) {
  return {"flow/known/" + name, summary, [run](Trial& trial) {
            Context context = any_device(trial);
            const Stopwatch watch;
            run(trial, context);
            trial.report({fmt::format("time on {}", to_string(context.choose({}).device())), watch.seconds(),
                          "s", true});
          }};
}

}  // namespace

std::vector<Benchmark> accuracy_of_flows() {
  std::vector<Benchmark> all;
  for (const auto& [solver, solve] :
       {std::pair("lbm", &flow::lbm), {"incompressible", &flow::incompressible}}) {
    for (const auto& [name, summary, run] :
         {std::tuple("cavity", "At Re 1000, against Botella and Peyret", &cavity),
          {"cylinder-steady", "Schaefer and Turek's 2D-1", &steady_cylinder},
          {"cylinder-shedding", "Their 2D-2", &shedding_cylinder},
          {"taylor-green", "The order of convergence", &taylor_green}}) {
      all.push_back(
          known(fmt::format("{}/{}", name, solver), summary,
                [run = run, solve = solve](Trial& trial, Context& context) { run(trial, context, solve); }));
    }
  }
  all.insert(all.end(), {known("analytic", "The exact solutions of shallow flows", analytic),
                         known("monai", "A tsunami in a tank", monai),
                         known("malpasset", "The dam break of 1959", malpasset),
                         known("kontertal", "An avalanche, against AvaFrame", kontertal)});
  return all;
}

}  // namespace headrace::bench
