// What the loop over a case needs of a solver.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "flow/case/solids.hpp"
#include "flow/engine/archive.hpp"
#include "flow/engine/folder.hpp"

namespace headrace::flow {

struct Stage {
  const Case* problem;
  const Domain* domain;
  const Folder* folder;
  const Solids* solids;
  const SolidMap* cells;  ///< At their centres.
  double interval;        ///< The fluid must be able to stop at its multiples.
};

enum class Reached : std::uint8_t { nothing, stop, end };

template <class T>
class Fluid {
 public:
  Fluid() = default;
  Fluid(const Fluid&) = delete;
  Fluid& operator=(const Fluid&) = delete;
  virtual ~Fluid() = default;

  /// From the velocity at the cells' centres. It may use those fields as it likes.
  virtual void start(FieldSet<T>& velocity) = 0;
  virtual void carry(Archive& archive) = 0;
  /// One step toward a stop, or none if it would pass the end of the case.
  virtual Reached step(double stop) = 0;
  /// The shorter step that is then left, if any.
  virtual void finish() {}
  virtual double time() const = 0;
  virtual std::int64_t steps() const = 0;

  /// The velocity and then the pressure, at the centres and in the case's units. Within solids they may be
  /// anything.
  virtual void observe(FieldSet<T>& fields) = 0;
  /// Three numbers for each obstacle, over the latest step.
  virtual std::vector<double> forces() = 0;
  virtual std::optional<double> divergence() { return std::nullopt; }
  /// Returns what to try if this speed means that the run has blown up, and may warn of a lower one.
  virtual std::optional<std::string> judge(double speed) = 0;
  virtual void describe(CaseResult& /*result*/) const {}
};

template <class T>
std::unique_ptr<Fluid<T>> make_lbm(const Stage& stage);
template <class T>
std::unique_ptr<Fluid<T>> make_projection(const Stage& stage);

}  // namespace headrace::flow
