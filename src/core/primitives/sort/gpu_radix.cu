// Brings a job into a form that CUB's radix sort gets right, with as few passes as its keys allow.
#include <bit>
#include <optional>

#include "core/primitives/sort/gpu_cub.hpp"
#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/gpu_passes.cuh"
#include "core/primitives/sort/gpu_survey.cuh"

namespace headrace::sorting {
namespace {

/// From the lowest bit in which words differ to the highest one of `span`.
template <class Word>
Bits bits_within(const Survey<Word>& survey, Word span) {
  const int end = std::bit_width(span);
  return {.begin = std::min(end, std::countr_zero(survey.varying())), .end = end};
}

/// The bits to sort by once the least word has been taken from all.
template <class Word>
Bits bits_above_least(const Survey<Word>& survey) {
  return bits_within<Word>(survey, survey.greatest - survey.least());
}

/// Whether keys that count as equal may differ in their bits, so that only their ranks sort stably.
template <class Word>
bool needs_ranks(const Job<Word>& job, const Survey<Word>& survey) {
  return !job.indices.empty() ||
         (!job.keys_alone() && (survey.has_negative_zero() || survey.has_unlike_nans()));
}

/// The bits to sort by, if CUB has the keys' type and puts them in our order as they are.
template <class Word>
std::optional<Bits> bits_as_they_are(const Job<Word>& job, const Survey<Word>& survey) {
  const Word least = job.coding.without_wrapping(survey.least());
  const Word greatest = job.coding.without_wrapping(survey.greatest);
  const bool has_type = sizeof(Word) == 4 || !job.coding.is_signed() || least >= Coding<Word>::sign;
  const bool ties_agree = job.keys_alone() ? !survey.has_negative_zero() : !survey.has_unlike_nans();
  if (!has_type || !ties_agree || survey.has_negative_nan() || job.coding.descending() ||
      !job.indices.empty()) {
    return std::nullopt;
  }
  return survey.has_negative_zero() ? Bits{.end = word_bits<Word>}
                                    : bits_within<Word>(survey, least ^ greatest);
}

template <class Word>
void sort_as_they_are(GpuExecutor& gpu, const Job<Word>& job, Bits bits) {
  if constexpr (sizeof(Word) == 4) {
    if (job.coding.is_signed()) {
      (job.coding.floating() ? cub_sort<float> : cub_sort<std::int32_t>)(gpu, job, bits);
      return;
    }
  }
  cub_sort<Word>(gpu, job, bits);
}

template <class Word>
void sort_encoded(GpuExecutor& gpu, const Job<Word>& job, const Survey<Word>& survey) {
  // CUB wants keys and values both in place, or neither.
  const bool apart = job.values.data() != job.sorted_values.data();
  Buffer<Word> spare(gpu, apart ? job.size() : 0);
  const View<Word> words = apart ? spare.view() : job.sorted_keys;
  encode_all(gpu, job.coding, survey.least(), job.keys, words);
  Job<Word> encoded = job;
  encoded.keys = words;
  cub_sort<Word>(gpu, encoded, bits_above_least(survey));
  decode_all<Word>(gpu, job.coding, survey.least(), job.sorted_keys, job.sorted_keys);
}

template <class Index, class Word>
void sort_by_ranks(GpuExecutor& gpu, Job<Word> job, Survey<Word> survey) {
  if (survey.has_nan() || survey.has_negative_zero()) {
    // Their ranks are not the words that were surveyed.
    survey = Survey<Word>::worst(true);
  }
  Buffer<Index> order(gpu, job.size());
  {
    Buffer<Word> room(gpu, job.size());
    const View<Word> ranks = room.view();
    const View<Index> indices = order.view();
    const Coding<Word> coding = job.coding;
    const Word least = survey.least();
    visit_all(gpu, job.keys, [=] __device__(std::int64_t index, Word key) {
      ranks[index] = coding.rank(key) - least;
      indices[index] = static_cast<Index>(index);
    });
    cub_sort<Word>(gpu,
                   {.keys = ranks,
                    .sorted_keys = ranks,
                    .value_bytes = sizeof(Index),
                    .values = bytes_of(indices),
                    .sorted_values = bytes_of(indices)},
                   bits_above_least(survey));
  }
  const InputCopies<Word> copies = set_inputs_apart(gpu, job);
  visit_all<Index>(gpu, order.view(), [=] __device__(std::int64_t place, Index source) {
    job.emit(place, static_cast<std::int64_t>(source));
  });
}

}  // namespace

template <class Word>
void radix_sort(GpuExecutor& gpu, const Job<Word>& job, const Tuning& tuning) {
  const Survey<Word> survey = job.size() < tuning.least_surveyed ? Survey<Word>::worst(job.coding.floating())
                                                                 : take_survey(gpu, job.coding, job.keys);
  // Encoding and decoding together cost a little more than a pass of the sort.
  const std::optional<Bits> plain = bits_as_they_are(job, survey);
  if (plain && (plain->passes() <= bits_above_least(survey).passes() + 1 || needs_ranks(job, survey))) {
    sort_as_they_are(gpu, job, *plain);
  } else if (!needs_ranks(job, survey)) {
    sort_encoded(gpu, job, survey);
  } else if (job.size() <= tuning.most_narrow_indices) {
    sort_by_ranks<std::uint32_t>(gpu, job, survey);
  } else {
    sort_by_ranks<std::uint64_t>(gpu, job, survey);
  }
}

template void radix_sort(GpuExecutor&, const Job<std::uint32_t>&, const Tuning&);
template void radix_sort(GpuExecutor&, const Job<std::uint64_t>&, const Tuning&);

}  // namespace headrace::sorting
