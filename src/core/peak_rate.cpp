#include "core/peak_rate.hpp"

#include <algorithm>

#include "headrace/core/stopwatch.hpp"

namespace headrace {

double peak_rate(Context& context, double fraction, const std::function<double(std::int64_t)>& run) {
  // Long enough to hide the cost of starting and waiting.
  constexpr double shortest_sample_seconds = 0.02;
  constexpr int samples = 4;

  // The first run pays for loading code, starting threads and touching pages.
  run(1);
  double best = 0;
  std::int64_t repeats = 1;
  for (int taken = 0; taken < samples;) {
    context.checkpoint("measure", fraction);
    const Stopwatch stopwatch;
    const double work = run(repeats);
    const double seconds = stopwatch.seconds();
    if (seconds < shortest_sample_seconds) {
      // Any earlier sample of this size was long only because something held it up.
      repeats *= 2;
      taken = 0;
    } else {
      best = std::max(best, work / seconds);
      ++taken;
    }
  }
  return best;
}

}  // namespace headrace
