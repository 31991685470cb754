#include "core/ranks/wire.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/error.hpp"

namespace headrace {
namespace {

constexpr int last_piece_tag = 0;
constexpr int earlier_piece_tag = 1;

}  // namespace

void check_mpi(const char* error) {
  if (error != nullptr) {
    throw ResourceError(std::string("MPI failed: ") + error);
  }
}

Wire::Wire(const HeadraceMpi& mpi, int ranks, int piece_bytes)
    : mpi_(&mpi), piece_bytes_(piece_bytes), senders_(ranks) {}

void Wire::send(int to, Message packet) {
  const auto kept = std::make_shared<const Message>(std::move(packet));
  std::string_view rest = *kept;
  do {
    const std::string_view piece = rest.substr(0, piece_bytes_);
    rest.remove_prefix(piece.size());
    Outgoing& outgoing = outgoing_.emplace_back(Outgoing{.packet = kept});
    check_mpi(mpi_->send(to, rest.empty() ? last_piece_tag : earlier_piece_tag, piece.data(),
                         static_cast<int>(piece.size()), &outgoing.request));
  } while (!rest.empty());
}

bool Wire::advance(const std::function<void(int, Message)>& arrive) {
  bool moved = std::erase_if(outgoing_, [this](const Outgoing& piece) { return is_done(piece.request); }) > 0;
  while (begin_receiving()) {
    moved = true;
  }
  for (int from = 0; from < std::ssize(senders_); ++from) {
    auto& [pieces, packet] = senders_[from];
    for (; !pieces.empty() && is_done(pieces.front().request); pieces.pop_front()) {
      Incoming& incoming = pieces.front();
      packet = packet.empty() ? std::move(incoming.piece) : std::move(packet) + incoming.piece;
      if (incoming.last) {
        arrive(from, std::exchange(packet, {}));
      }
      moved = true;
    }
  }
  return moved;
}

bool Wire::busy() const {
  return !outgoing_.empty() ||
         std::ranges::any_of(senders_, [](const Sender& sender) { return !sender.pieces.empty(); });
}

bool Wire::try_to_close() {
  if (!barrier_ && outgoing_.empty()) {
    check_mpi(mpi_->barrier(&barrier_.emplace()));
  }
  all_closing_ = all_closing_ || (barrier_ && is_done(*barrier_));
  return all_closing_ && !busy();
}

bool Wire::is_done(int request) const {
  int done = 0;
  check_mpi(mpi_->test(request, &done));
  return done != 0;
}

bool Wire::begin_receiving() {
  HeadraceMpiEnvelope envelope{};
  check_mpi(mpi_->probe(&envelope));
  if (envelope.from < 0) {
    return false;
  }
  Incoming& incoming = senders_[envelope.from].pieces.emplace_back(
      Incoming{.last = envelope.tag == last_piece_tag, .piece = Message(envelope.bytes, '\0')});
  check_mpi(mpi_->receive(&envelope, incoming.piece.data(), &incoming.request));
  return true;
}

}  // namespace headrace
