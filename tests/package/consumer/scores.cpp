#include <headrace/core/context.hpp>
#include <headrace/seq/align.hpp>

#ifdef HEADRACE_WITH_CUDA
#error "headrace must not pass this macro on"
#endif

double own_score(const char* letters) {
  headrace::Context context;
  return headrace::seq::align(context, letters, letters).score;
}
