// Aligns the first records of two files, on a GPU if that pays: compare QUERY TARGET
#include <headrace/core/context.hpp>
#include <headrace/core/error.hpp>
#include <headrace/seq/align.hpp>
#include <headrace/seq/reader.hpp>

#include <iostream>

int main(int count, char** arguments) try {
  namespace seq = headrace::seq;
  if (count != 3) {
    throw headrace::InputError("give two FASTA files");
  }

  const seq::Record query = seq::read_sequences(arguments[1]).records.front();
  const seq::Record target = seq::read_sequences(arguments[2]).records.front();
  headrace::Context context;
  const seq::Alignment alignment = seq::align(context, query.letters, target.letters);
  std::cout << query.name << " and " << target.name << " score " << alignment.score << '\n';
} catch (const headrace::Error& error) {
  std::cerr << "compare: " << error.what() << '\n';
  return 1;
}
