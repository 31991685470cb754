#include "particles/engine/engine.hpp"

#include <fmt/core.h>

#include "headrace/kernel/dispatch.hpp"
#include "particles/fields/bonded.hpp"
#include "particles/fields/fields.hpp"
#include "particles/fields/tersoff_kernel.hpp"
#include "particles/system/checks.hpp"
#include "particles/system/units.hpp"

namespace headrace::particles {
namespace {

constexpr std::array<std::string_view, virial_total> term_names{
    "tersoff", "bond",    "angle", "torsion",    "cmap", "lj_14",    "elec_14",
    "lj",      "lj_tail", "elec",  "background", "gb",   "restraint"};

std::unique_ptr<Field> make_field(Context& context, Executor& executor, const System& system,
                                  const EngineOptions& options, const Rigging& rigging) {
  return system.amber
             ? make_amber(context, executor, system, options.precision, rigging, options.pme_tolerance)
         : system.tersoff ? make_tersoff(executor, system, options.precision)
                          : make_lennard_jones(executor, system, options.precision);
}

Fault kind_of(const Status& status) {
  return static_cast<Fault>(status.fault >> 2 * Status::id_bits);
}

}  // namespace

std::string Mishap::describe(const System& system) const {
  const std::string name = describe_atom(system, atom);
  switch (kind) {
    case Fault::overlap:
      return atom == other ? name + " overlaps its own image"
                           : fmt::format("{} and {} overlap", name, describe_atom(system, other));
    case Fault::crowded:
      return fmt::format("{} has more than {} neighbours within Tersoff's cutoff", name, most_bonds);
    case Fault::force:
      return fmt::format("the force on {} is too great, or not finite", name);
    case Fault::speed:
      return fmt::format("{} moves too far in one step", name);
    default:
      return fmt::format("the bonds of {} cannot be held at their lengths", name);
  }
}

Cost cost_of(const System& system, double evaluations) {
  const auto atoms = static_cast<double>(system.size());
  if (!system.amber) {
    return {evaluations * atoms * 2e-7, evaluations * (2e-5 + atoms * 5e-10)};
  }
  const double work =
      system.amber->electrostatics == Electrostatics::pme ? atoms * 1.2e-6 : atoms * atoms * 4e-9;
  return {evaluations * work, evaluations * (6e-5 + work / 300)};
}

Engine::Engine(const RankTeam& team, Executor& executor, const System& system, const EngineOptions& options)
    : team_(&team),
      executor_(&executor),
      system_(&system),
      rigging_(system, options.constraints),
      field_(make_field(team.context(), executor, system, options, rigging_)),
      needs_(field_->needs()),
      territory_(team, executor, system),
      groups_(executor, view_of(rigging_.groups())),
      status_(executor, 1),
      tallies_(executor, Tally::stripes * Tally::words),
      is_shared_(executor.on_gpu() || team.context().cpu().threads() > 1) {
  needs_.skin = options.skin.value_or(needs_.skin);
  if (needs_.cutoff > 0) {
    lists_.emplace(executor, system, needs_, options.precision);
  }
  tallies_.fill_bytes(0);
}

std::vector<Term> Engine::terms_of(const Totals& totals) const {
  std::vector<Total> places = field_->terms();
  if (is_held_.size() > 0) {
    places.push_back(restraint_energy);
  }
  std::vector<Term> terms;
  terms.reserve(places.size());
  for (const Total place : places) {
    terms.push_back({std::string(term_names[place]), totals[place]});
  }
  return terms;
}

Forces Engine::force_sums() {
  return {atoms_.forces.data(), atoms_.size(), force_scale_, atoms_.traits.data(),
          status_.data(),       moves_,        is_shared_};
}

/// A warp adds to neighbouring words, and a CPU's thread keeps to its own lines of the cache.
Tally Engine::tally() {
  return executor_->on_gpu() ? Tally{tallies_.data(), 1, Tally::stripes, 0, true}
                             : Tally{tallies_.data(), Tally::words, 1, 8, is_shared_};
}

Movers Engine::movers() {
  return {groups_.view(),          atoms_.owned, atoms_.positions.data(), atoms_.velocities.data(),
          atoms_.reference.data(), force_sums()};
}

Pass Engine::pass() {
  return {atoms_.positions.data(), atoms_.owned, lists_ ? lists_->rows() : Rows(), force_sums(), tally()};
}

void Engine::reset_status() {
  const Status fresh;
  status_.upload({&fresh, 1});
}

Status Engine::agreed_status() {
  Status status = status_.download()[0];
  if (!team_->leads()) {
    team_->send(0, kernel::pack(status));
    return kernel::MessageReader(team_->receive(0)).take<Status>();
  }
  for (int rank = 1; rank < team_->size(); ++rank) {
    const auto other = kernel::MessageReader(team_->receive(rank)).take<Status>();
    status = {std::min(status.halt, other.halt), std::min(status.fault_step, other.fault_step),
              std::min(status.fault, other.fault), std::max(status.largest_force, other.largest_force)};
  }
  for (int rank = 1; rank < team_->size(); ++rank) {
    team_->send(rank, kernel::pack(status));
  }
  return status;
}

void Engine::check(const Status& status) const {
  if (status.fault == Status::never) {
    return;
  }
  if (!team_->leads()) {
    team_->receive(0);  // Nothing comes, and this throws when rank 0 ends the job.
  }
  constexpr std::int64_t mask = (1 << Status::id_bits) - 1;
  throw Mishap{kind_of(status), moves_ - status.fault_step,
               static_cast<int>(status.fault >> Status::id_bits & mask),
               static_cast<int>(status.fault & mask)};
}

void Engine::build_lists() {
  reset_status();
  reference_stretch_ = stretch_;
  last_interval_ = moves_ - std::exchange(built_at_, moves_);
  if (!lists_) {
    return copy(*executor_, atoms_.reference.data(), atoms_.positions.data(), atoms_.owned);
  }
  lists_->build(atoms_, cell_, territory_.slab(), status_.data(), moves_);
  if (team_->size() > 1) {
    territory_.renumber(lists_->new_places(), atoms_.owned);
  }
  check(team_->size() > 1 ? agreed_status() : lists_->status());
}

void Engine::load(const Snapshot& snapshot) {
  const bool has_reference = !snapshot.reference.empty();
  const std::vector<Vector>& first = has_reference ? snapshot.reference : snapshot.positions;
  cell_ = stretched(system_->cell, stretch_ = has_reference ? snapshot.reference_stretch : snapshot.stretch);
  const Basis duals = duals_of(cell_);
  const double inertia = constants_of(system_->units).inertia;
  std::vector<Traveller> own;
  own.reserve(first.size() / team_->size());
  for (int atom = 0; atom < system_->size(); ++atom) {
    const double mass = system_->masses[atom];
    if (territory_.owner_of(cell_, duals, first[atom]) == team_->rank()) {
      own.push_back({first[atom],
                     snapshot.velocities.empty() || mass == 0 ? Vector() : snapshot.velocities[atom],
                     {atom, system_->types[atom], mass > 0 ? 1 / (inertia * mass) : 0}});
    }
  }
  atoms_ = territory_.settle(std::move(own), cell_, needs_.cutoff + needs_.skin);
  has_forces_ = false;
  build_lists();
  if (has_reference) {
    cell_ = stretched(system_->cell, stretch_ = snapshot.stretch);
    spread(snapshot.positions, atoms_.positions.data());
  }
}

void Engine::spread(const std::vector<Vector>& by_id, Vector* values) const {
  std::vector<Vector> own;
  for (const Traits& traits : download(*executor_, atoms_.traits.data(), atoms_.owned)) {
    own.push_back(by_id[traits.id]);
  }
  if (!own.empty()) {
    executor_->upload(values, own.data(), own.size() * sizeof(Vector));
  }
}

void Engine::set_velocities(const std::vector<Vector>& velocities) {
  spread(velocities, atoms_.velocities.data());
}

std::vector<Vector> Engine::collect(const Vector* values) const {
  std::vector<Traits> traits = download(*executor_, atoms_.traits.data(), atoms_.owned);
  std::vector<Vector> part = download(*executor_, values, atoms_.owned);
  if (!team_->leads()) {
    team_->send(0, kernel::pack(traits, part));
    return {};
  }
  std::vector<Vector> by_id(system_->size());
  for (int rank = 0; rank < team_->size(); ++rank) {
    if (rank > 0) {
      kernel::unpack(team_->receive(rank), traits, part);
    }
    for (std::size_t atom = 0; atom < part.size(); ++atom) {
      by_id[traits[atom].id] = part[atom];
    }
  }
  return by_id;
}

Snapshot Engine::save() const {
  return {stretch_, positions(), velocities(), reference_stretch_, collect(atoms_.reference.data())};
}

std::vector<Vector> Engine::forces() {
  Buffer<Vector> shown(*executor_, atoms_.owned);
  shown.fill_bytes(0);
  look({.forces = shown.data(), .tallies = false});
  return collect(shown.data());
}

void Engine::restrain(const std::vector<std::uint8_t>& is_held, double stiffness) {
  is_held_ = {*executor_, view_of(is_held)};
  anchors_ = is_held.empty() ? Buffer<Vector>() : Buffer<Vector>(*executor_, view_of(system_->positions));
  stiffness_ = stiffness;
}

void Engine::compute(bool measures, const Vector& drive) {
  if (std::exchange(has_forces_, true)) {
    atoms_.forces.fill_bytes(0);
  }
  territory_.lend(atoms_.positions.data(), atoms_.owned);
  if (lists_) {
    lists_->place(atoms_, cell_);
  }
  Pass job = pass();
  job.measures = measures;
  job.drive = drive;
  job.is_elaborate = measures || drive != Vector();
  field_->add_forces(job, cell_);
  if (is_held_.size() > 0) {
    kernel::dispatch(*executor_, [&](auto& device) {
      add_restraints(device, {job, anchors_.data(), is_held_.data(), stretch_, stiffness_});
    });
  }
  if (needs_.pushes_neighbours) {
    territory_.return_forces(job.forces, atoms_.owned);
  }
}

void Engine::compute_any() {
  for (force_scale_ = Forces::finest_scale;; force_scale_ *= 0x1p-12) {
    compute(true);
    const Status status = agreed_status();
    if (kind_of(status) != Fault::force || force_scale_ < 0x1p-40) {
      return check(status);
    }
    reset_status();
    tallies_.fill_bytes(0);
  }
}

void Engine::look(const Look& look) {
  kernel::dispatch(*executor_, [&](auto& device) { look_at(device, movers(), look, tally()); });
}

void Engine::adopt(double kick) {
  look({.kick = kick, .velocities = atoms_.velocities.data(), .tallies = false});
}

void Engine::add_heat_current(double kick) {
  Buffer<Vector> level(*executor_, atoms_.size());
  look({.kick = kick, .velocities = level.data(), .tallies = false});
  territory_.lend(level.data(), atoms_.owned);
  Pass job = pass();
  job.velocities = level.data();
  job.is_elaborate = true;
  field_->add_forces(job, cell_);
}

Totals Engine::totals() {
  const std::vector<std::int64_t> words = tallies_.download();
  tallies_.fill_bytes(0);
  const Status status = agreed_status();
  check(status);
  if (status.largest_force > 0) {
    reset_status();
  }
  largest_force_ = std::sqrt(status.largest_force);
  // Doubles hold these sums exactly.
  std::vector<double> sums(Tally::words);
  const Tally layout = tally();
  for (int stripe = 0; stripe < Tally::stripes; ++stripe) {
    for (int word = 0; word < Tally::words; word += 2) {
      const std::int64_t* const fine = &words[stripe * layout.stripe_stride + word * layout.word_stride];
      const std::int64_t carry = *fine / (std::int64_t{1} << Tally::fine_bits);
      sums[word] += static_cast<double>(*fine % (std::int64_t{1} << Tally::fine_bits));
      sums[word + 1] += static_cast<double>(fine[layout.word_stride] + carry);
    }
  }
  sums = team_->sum(std::move(sums));
  Totals totals{};
  for (int total = 0; total < total_count; ++total) {
    totals[total] =
        Tally::coarse_unit * (sums[2 * total + 1] + std::ldexp(sums[2 * total], -Tally::fine_bits));
  }
  field_->add_constants(totals, cell_);
  return totals;
}

void Engine::move(const Move& move) {
  cell_ = stretched(system_->cell, stretch_ = stretch_ * move.stretch);
  const Vector since{stretch_.x / reference_stretch_.x, stretch_.y / reference_stretch_.y,
                     stretch_.z / reference_stretch_.z};
  // Two atoms that each stray this far may come within the cutoff without being in the lists.
  const double leeway =
      0.499 * (std::min({since.x, since.y, since.z}) * (needs_.cutoff + needs_.skin) - needs_.cutoff);
  const bool is_near = leeway > 0 && std::max({since.x, since.y, since.z}) < 1.1;
  const Limits limits{since,
                      !lists_   ? HUGE_VAL
                      : is_near ? leeway * leeway
                                : -1,
                      needs_.longest_step * needs_.longest_step};
  kernel::dispatch(*executor_, [&](auto& device) { move_atoms(device, movers(), move, limits); });
  has_forces_ = false;
  force_scale_ = Forces::finest_scale;
  ++moves_;
}

std::int64_t Engine::catch_up() {
  const Status status = agreed_status();
  check(status);
  if (status.halt == Status::never) {
    return 0;
  }
  const std::int64_t undone = std::exchange(moves_, status.halt) - status.halt;
  if (team_->size() > 1) {
    atoms_ = territory_.settle(territory_.migrate(atoms_, cell_), cell_, needs_.cutoff + needs_.skin);
  }
  build_lists();
  return undone;
}

std::int64_t Engine::moves_to_queue() const {
  const std::int64_t age = moves_ - built_at_;
  return executor_->on_gpu() && team_->size() == 1
             ? std::max({last_interval_ - age, age / 8, std::int64_t{1}})
             : 1;
}

}  // namespace headrace::particles
