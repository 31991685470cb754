#include "headrace/seq/assist.hpp"

#include "headrace/core/communicator.hpp"
#include "seq/joint_jobs.hpp"

namespace headrace::seq {

void assist(Context& context) {
  Communicator* const ranks = context.options().ranks;
  if (ranks == nullptr || ranks->leads()) {
    throw InputError("only a rank other than 0 can assist");
  }
  ranks->assist(
      [&context](const Message& message) {
        kernel::MessageReader brief(message);
        if (brief.take<JobKind>() == JobKind::align) {
          assist_alignment(context, brief);
        } else {
          assist_search(context, brief);
        }
      },
      context.options().cancellation);
}

}  // namespace headrace::seq
