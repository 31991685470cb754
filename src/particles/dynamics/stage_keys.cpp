// Stages from text: flags, keywords and protocols.
#include <fmt/format.h>

#include <algorithm>

#include "headrace/io/keys.hpp"
#include "headrace/io/nearest.hpp"
#include "headrace/io/quantity.hpp"
#include "headrace/particles/md.hpp"
#include "io/whole_text.hpp"

namespace headrace::particles {
namespace {

double quantity(std::string_view text, std::initializer_list<io::Unit> units, std::string_view wanted) {
  const std::optional<double> value = io::to_quantity(text, units);
  if (!value) {
    throw InputError(fmt::format("{} is not {}", io::quote(text), wanted));
  }
  return *value;
}

/// A value for a key, in a system's units.
struct Text {
  std::string_view text;
  Units units;

  double number() const { return quantity(text, {{"", 1}}, "a number"); }

  double measure(std::initializer_list<io::Unit> names, std::string_view wanted) const {
    return units == Units::reduced ? quantity(text, {{"", 1}}, "a bare number, as reduced units need")
                                   : quantity(text, names, wanted);
  }
  double time() const {
    return measure({{"fs", 1e-3}, {"ps", 1}, {"ns", 1e3}, {"us", 1e6}},
                   "a time with a unit, such as 2fs, 10ps or 1ns");
  }
  double temperature() const { return measure({{"", 1}, {"K", 1}}, "a temperature, such as 300K"); }

  std::int64_t count() const {
    const double value = number();
    if (value < 0 || value > 1e15 || value != std::floor(value)) {
      throw InputError(fmt::format("{} is not a whole number of 0 or more", io::quote(text)));
    }
    return static_cast<std::int64_t>(value);
  }

  std::vector<double> pressures() const {
    std::vector<double> values;
    for (std::size_t first = 0; first <= text.size();) {
      const std::size_t end = std::min(text.find(',', first), text.size());
      values.push_back(Text{text.substr(first, end - first), units}.measure(
          {{"", 1}, {"bar", 1}, {"atm", 1.01325}, {"kbar", 1e3}, {"MPa", 10}, {"GPa", 1e4}},
          "a pressure, such as 1bar, 1atm or 2GPa"));
      first = end + 1;
    }
    return values;
  }

  template <class Value>
  Value word(std::initializer_list<std::string_view> words) const {
    std::string lowered = io::lower_case(text);
    std::ranges::replace(lowered, '_', '-');
    const auto* const found = std::ranges::find(words, lowered);
    if (found == words.end()) {
      throw InputError(fmt::format("{} is not one of {}", io::quote(text), fmt::join(words, ", ")));
    }
    return static_cast<Value>(found - words.begin());
  }

  /// Such as `0.1/um` or `z:0.1/um`.
  Vector drive() const {
    const bool has_axis = text.size() > 2 && text[1] == ':';
    Vector force;
    force[has_axis ? Text{text.substr(0, 1), units}.word<int>({"x", "y", "z"}) : 0] =
        quantity(text.substr(has_axis ? 2 : 0), {{"/A", 1}, {"/nm", 0.1}, {"/um", 1e-4}},
                 "an inverse length, such as 0.5/um or z:5e-5/A");
    return force;
  }
};

struct StageKey {
  std::string_view name;
  void (*set)(Stage&, const Text&);
};

constexpr std::array<StageKey, 18> keys{{
    {"minimise",
     [](Stage& stage, const Text& value) {
       stage.minimises = true;
       stage.steps = value.count();
     }},
    {"steps", [](Stage& stage, const Text& value) { stage.steps = value.count(); }},
    {"time", [](Stage& stage, const Text& value) { stage.duration = value.time(); }},
    {"tolerance", [](Stage& stage, const Text& value) { stage.force_tolerance = value.number(); }},
    {"dt", [](Stage& stage, const Text& value) { stage.step = value.time(); }},
    {"temperature", [](Stage& stage, const Text& value) { stage.temperature = value.temperature(); }},
    {"final_temperature",
     [](Stage& stage, const Text& value) { stage.final_temperature = value.temperature(); }},
    {"thermostat",
     [](Stage& stage, const Text& value) {
       stage.thermostat = value.word<Thermostat>({"none", "langevin", "rescale"});
     }},
    {"thermostat_time", [](Stage& stage, const Text& value) { stage.thermostat_time = value.time(); }},
    {"pressure", [](Stage& stage, const Text& value) { stage.pressure = value.pressures(); }},
    {"barostat",
     [](Stage& stage, const Text& value) {
       stage.barostat = value.word<Barostat>({"none", "isotropic", "by-axis"});
     }},
    {"barostat_time", [](Stage& stage, const Text& value) { stage.barostat_time = value.time(); }},
    {"compressibility",
     [](Stage& stage, const Text& value) {
       stage.compressibility =
           value.measure({{"", 1}, {"/bar", 1}, {"/GPa", 1e-4}}, "a compressibility, such as 4.5e-5/bar");
     }},
    {"restrain", [](Stage& stage, const Text& value) { stage.restrained = value.text; }},
    {"restraint", [](Stage& stage, const Text& value) { stage.restraint = value.number(); }},
    {"conductivity",
     [](Stage& stage, const Text& value) {
       stage.conductivity = value.word<ConductivityMethod>({"none", "green-kubo", "driven"});
     }},
    {"correlation_time", [](Stage& stage, const Text& value) { stage.correlation_time = value.time(); }},
    {"drive", [](Stage& stage, const Text& value) { stage.drive = value.drive(); }},
}};

}  // namespace

const std::vector<std::string>& stage_keys() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all(keys.size());
    std::ranges::transform(keys, all.begin(), &StageKey::name);
    return all;
  }();
  return names;
}

void set_stage_key(Stage& stage, std::string_view key, std::string_view value, Units units) {
  const auto* const found = std::ranges::find(keys, key, &StageKey::name);
  if (found == keys.end()) {
    throw InputError(fmt::format("{} is not a key of a stage{}", io::quote(key),
                                 io::did_you_mean(io::nearest(key, stage_keys()))));
  }
  found->set(stage, {io::trim(value), units});
}

std::vector<Stage> stages_from(const std::map<std::string, std::string>& settings, Units units) {
  Stage last;
  Stage minimisation;
  std::int64_t equilibration = 0;
  for (const auto& [key, value] : settings) {
    try {
      if (key == "equilibrate") {
        equilibration = Text{value, units}.count();
      } else {
        set_stage_key(
            key == "minimise" || (key == "tolerance" && settings.contains("minimise")) ? minimisation : last,
            key, value, units);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
  }
  if (settings.contains("steps") && settings.contains("time")) {
    throw InputError("give the steps or the time, not both");
  }
  minimisation.restrained = last.restrained;
  minimisation.restraint = last.restraint;
  std::vector stages(minimisation.minimises ? 1 : 0, minimisation);
  if (equilibration > 0) {
    const bool keeps_volume =
        last.barostat == Barostat::none || last.conductivity != ConductivityMethod::none;
    stages.push_back({.steps = equilibration,
                      .step = last.step,
                      .temperature = last.temperature,
                      .thermostat = Thermostat::langevin,
                      .thermostat_time = last.thermostat_time,
                      .pressure = last.pressure,
                      .barostat = last.barostat == Barostat::none ? std::nullopt : last.barostat,
                      .barostat_time = last.barostat_time,
                      .compressibility = last.compressibility,
                      .restrained = last.restrained,
                      .restraint = last.restraint});
    if (keeps_volume) {
      last.pressure.clear();
      last.barostat.reset();
      last.barostat_time = last.compressibility = std::nullopt;
    }
    if (last.thermostat ? last.thermostat == Thermostat::none
                        : last.conductivity == ConductivityMethod::green_kubo) {
      last.temperature = last.thermostat_time = std::nullopt;
    }
  }
  const auto is_for_minimising = [](const auto& setting) {
    return setting.first == "minimise" || setting.first == "tolerance" ||
           setting.first.starts_with("restrain");
  };
  if (stages.empty() || !std::ranges::all_of(settings, is_for_minimising)) {
    stages.push_back(last);
  }
  return stages;
}

std::vector<Stage> read_protocol(const std::filesystem::path& path, Units units) {
  const io::Keys file(io::whole_text(io::Input(path)), path.string(), {});
  std::vector<std::string> tables;
  while (file.has_table(fmt::format("stage.{}", tables.size() + 1))) {
    tables.push_back(fmt::format("stage.{}", tables.size() + 1));
  }
  if (tables.empty()) {
    throw InputError(fmt::format("{} has no [[stage]] with a key in it", path.string()));
  }
  file.allow_only("", tables);
  std::vector<Stage> stages;
  for (const std::string& table : tables) {
    file.allow_only(table, stage_keys());
    Stage& stage = stages.emplace_back();
    int lengths = 0;
    for (const std::string& name : stage_keys()) {
      const std::string key = fmt::format("{}.{}", table, name);
      const std::optional<std::string> value = file.as_text(key);
      if (value && (name == "minimise" || name == "steps" || name == "time") && ++lengths > 1) {
        file.fail(key, "gives the stage a second length: have one of minimise, steps and time");
      }
      try {
        value ? set_stage_key(stage, name, *value, units) : void();
      } catch (const InputError& error) {
        file.fail(key, fmt::format("is wrong: {}", error.what()));
      }
    }
  }
  return stages;
}

double parse_length(std::string_view text) {
  return quantity(text, {{"", 1}, {"A", 1}, {"Å", 1}, {"nm", 10}, {"pm", 0.01}},
                  "a length, such as 9A or 0.9nm");
}

}  // namespace headrace::particles
