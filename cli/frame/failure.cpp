#include "frame/failure.hpp"

#include <fmt/core.h>

#include <exception>
#include <new>

#include "frame/usage.hpp"
#include "headrace/core/no_result.hpp"
#include "headrace/io/output.hpp"

namespace headrace::cli {

ExitStatus report_failure(Console& console, std::string_view command) {
  try {
    throw;
  } catch (const io::ClosedPipe&) {
    // The reader has all that it wants, and a pipeline under `set -o pipefail` should not fail for that.
    console.clear();
    return ExitStatus::done;
  } catch (const Cancelled& error) {
    console.error(error.what());
    return ExitStatus::interrupted;
  } catch (const UsageError& error) {
    console.error(fmt::format("{}\nTry '{} --help'.", error.what(), command));
    return ExitStatus::bad_input;
  } catch (const InputError& error) {
    console.error(error.what());
    return ExitStatus::bad_input;
  } catch (const NoResult& error) {
    console.error(error.what());
    return ExitStatus::no_result;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
    return ExitStatus::no_resources;
  } catch (const std::exception& error) {
    // Beside ResourceError, this is the system refusing something, such as a thread.
    console.error(error.what());
    return ExitStatus::no_resources;
  }
}

}  // namespace headrace::cli
