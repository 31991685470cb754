// Packets of any size over the plug-in. One thread at a time may use it, and no call waits.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/ranks/plugin/interface.hpp"
#include "headrace/core/communicator.hpp"

namespace headrace {

/// Throws a plug-in's error, if there was one, as ResourceError.
void check_mpi(const char* error);

class Wire {
 public:
  /// MPI counts bytes in an int, so a longer packet goes in pieces.
  static constexpr int longest_piece = 1 << 30;

  Wire(const HeadraceMpi& mpi, int ranks, int piece_bytes = longest_piece);

  void send(int to, Message packet);
  /// Moves the transfers on, and hands over the packets that are whole. Returns whether anything happened.
  bool advance(const std::function<void(int from, Message packet)>& arrive);
  bool busy() const;

  /// To be called in turn with `advance` once nothing more is to be sent. True when all ranks have come this
  /// far, and no packet is under way.
  bool try_to_close();

 private:
  struct Outgoing {
    int request = 0;
    std::shared_ptr<const Message> packet;
  };

  struct Incoming {
    int request = 0;
    bool last = false;
    Message piece;
  };

  struct Sender {
    std::deque<Incoming> pieces;  // A deque never moves what MPI is writing to.
    Message packet;
  };

  bool is_done(int request) const;
  bool begin_receiving();

  const HeadraceMpi* mpi_;
  int piece_bytes_;
  std::vector<Outgoing> outgoing_;
  std::vector<Sender> senders_;
  std::optional<int> barrier_;
  bool all_closing_ = false;
};

}  // namespace headrace
