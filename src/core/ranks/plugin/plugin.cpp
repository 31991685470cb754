// The plug-in: the only file that sees MPI.
#include <mpi.h>

#include <array>

#include "interface.hpp"

namespace {

const char* words_for(int status) {
  static std::array<char, MPI_MAX_ERROR_STRING> words{};
  if (status == MPI_SUCCESS) {
    return nullptr;
  }
  int length = 0;
  MPI_Error_string(status, words.data(), &length);
  return words.data();
}

/// Any MPI can turn a request into Fortran's kind, which is an integer.
const char* begun(int status, const MPI_Request& begun_request, int* request) {
  if (status == MPI_SUCCESS) {
    *request = MPI_Request_c2f(begun_request);
  }
  return words_for(status);
}

const char* start(HeadraceMpiPlace* place, void* processors, int bytes) {
  int level = 0;
  if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS) {
    return "it could not start";
  }
  if (level < MPI_THREAD_SERIALIZED) {
    return "it was built without support for threads";
  }
  // Until the last line, MPI ends the job by itself if anything fails.
  MPI_Comm_rank(MPI_COMM_WORLD, &place->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place->size);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place->rank, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &place->host_rank);
  MPI_Comm_size(host, &place->host_size);
  MPI_Allreduce(MPI_IN_PLACE, processors, bytes, MPI_BYTE, MPI_BOR, host);
  MPI_Comm_free(&host);
  return words_for(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
}

const char* probe(HeadraceMpiEnvelope* envelope) {
  int found = 0;
  MPI_Status status{};
  const int outcome = MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
  if (outcome != MPI_SUCCESS || found == 0) {
    envelope->from = -1;
    return words_for(outcome);
  }
  envelope->from = status.MPI_SOURCE;
  envelope->tag = status.MPI_TAG;
  return words_for(MPI_Get_count(&status, MPI_BYTE, &envelope->bytes));
}

const char* send(int to, int tag, const void* data, int bytes, int* request) {
  MPI_Request own = MPI_REQUEST_NULL;
  return begun(MPI_Issend(data, bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD, &own), own, request);
}

const char* receive(const HeadraceMpiEnvelope* envelope, void* data, int* request) {
  MPI_Request own = MPI_REQUEST_NULL;
  return begun(
      MPI_Irecv(data, envelope->bytes, MPI_BYTE, envelope->from, envelope->tag, MPI_COMM_WORLD, &own), own,
      request);
}

const char* barrier(int* request) {
  MPI_Request own = MPI_REQUEST_NULL;
  return begun(MPI_Ibarrier(MPI_COMM_WORLD, &own), own, request);
}

const char* test(int request, int* done) {
  MPI_Request own = MPI_Request_f2c(request);
  return words_for(MPI_Test(&own, done, MPI_STATUS_IGNORE));
}

const char* finish() {
  return MPI_Finalize() == MPI_SUCCESS ? nullptr : "it could not finish";
}

}  // namespace

const HeadraceMpi* headrace_mpi_1() {
  static constexpr HeadraceMpi functions{.start = start,
                                         .probe = probe,
                                         .send = send,
                                         .receive = receive,
                                         .barrier = barrier,
                                         .test = test,
                                         .finish = finish};
  return &functions;
}
