// Aligns two files' first records on all the ranks of mpirun, or alone without it.
#include <headrace/core/mpi.hpp>
#include <headrace/seq/align.hpp>
#include <headrace/seq/assist.hpp>
#include <headrace/seq/reader.hpp>

#include <iostream>

int main(int count, char** arguments) {
  namespace seq = headrace::seq;
  if (count != 3) {
    std::cerr << "give two FASTA files\n";
    return 2;
  }

  const std::optional<headrace::MpiLaunch> launch = headrace::find_mpi_launch();
  const std::unique_ptr<headrace::Communicator> ranks = launch ? headrace::start_mpi(*launch) : nullptr;
  headrace::Context context({.ranks = ranks.get()});
  if (ranks && !ranks->leads()) {
    seq::assist(context);
    return 0;
  }

  const seq::Record query = seq::read_sequences(arguments[1]).records.front();
  const seq::Record target = seq::read_sequences(arguments[2]).records.front();
  const double score = seq::align(context, query.letters, target.letters).score;
  if (ranks) {
    ranks->dismiss();
  }
  std::cout << "score " << score << '\n';
}
