// All that headrace asks of MPI. It has C's types and linkage, so that a plug-in can be built for any MPI
// without building headrace again. One thread at a time calls it.
#pragma once

extern "C" {

struct HeadraceMpiPlace {
  int rank;
  int size;
  int host_rank;
  int host_size;
};

/// A message that has come, and has yet to be received.
struct HeadraceMpiEnvelope {
  int from;  ///< -1 if there is none.
  int tag;
  int bytes;
};

/// Each function returns null, or MPI's words for an error. None waits but `start` and `finish`.
struct HeadraceMpi {
  /// `processors` is a set of bits. It becomes the union of those that the ranks of this host give.
  const char* (*start)(HeadraceMpiPlace* place, void* processors, int bytes);
  const char* (*probe)(HeadraceMpiEnvelope* envelope);

  /// These three give a request for `test`. A send is done only once its receive has begun.
  const char* (*send)(int to, int tag, const void* data, int bytes, int* request);
  const char* (*receive)(const HeadraceMpiEnvelope* envelope, void* data, int* request);
  const char* (*barrier)(int* request);
  /// A request that is done must not be tested again.
  const char* (*test)(int request, int* done);

  const char* (*finish)();
};

/// The plug-in's only symbol. Its number changes with this file.
const HeadraceMpi* headrace_mpi_1();
}
