// Brings a job into a form that CUB's radix sort gets right, with as few passes as its keys allow.
#include <optional>
#include <type_traits>

#include "core/primitives/sort/gpu_cub.hpp"
#include "core/primitives/sort/gpu_methods.hpp"
#include "core/primitives/sort/gpu_passes.cuh"

namespace headrace::sorting {
namespace {

/// Whether keys that count as equal may differ in their bits, so that only their ranks sort stably.
template <class Word>
bool needs_ranks(const Job<Word>& job, const Survey<Word>& survey) {
  return !job.indices.empty() ||
         (!job.keys_alone() && (survey.has_negative_zero() || survey.has_unlike_nans()));
}

/// The bits to sort by, if CUB puts the keys in our order as they are.
template <class Word>
std::optional<Bits> bits_as_they_are(const Job<Word>& job, const Survey<Word>& survey, const Tuning& tuning) {
  const bool ties_agree = job.keys_alone() ? !survey.has_negative_zero() : !survey.has_unlike_nans();
  const bool has_type = !job.coding.is_signed() || cub_takes_signed_keys(job, tuning);
  if (!has_type || !ties_agree || survey.has_negative_nan() || job.coding.descending() ||
      !job.indices.empty()) {
    return std::nullopt;
  }
  if (survey.has_negative_zero()) {
    return Bits{.end = word_bits<Word>};
  }
  return survey.bits_within(job.coding.without_wrapping(survey.least()) ^
                            job.coding.without_wrapping(survey.greatest));
}

template <class Word>
void sort_as_they_are(GpuExecutor& gpu, const Job<Word>& job, Bits bits, const Tuning& tuning) {
  if (job.coding.floating()) {
    cub_sort<std::conditional_t<sizeof(Word) == 4, float, double>>(gpu, job, bits, tuning);
  } else if (job.coding.is_signed()) {
    cub_sort<std::make_signed_t<Word>>(gpu, job, bits, tuning);
  } else {
    cub_sort<Word>(gpu, job, bits, tuning);
  }
}

template <class Word>
void sort_encoded(GpuExecutor& gpu, const Job<Word>& job, const Survey<Word>& survey, const Tuning& tuning) {
  // CUB wants keys and values both in place, or neither.
  const bool apart = job.values.data() != job.sorted_values.data();
  Buffer<Word> spare(gpu, apart ? job.size() : 0);
  const View<Word> words = apart ? spare.view() : job.sorted_keys;
  encode_all(gpu, job.coding, survey.least(), job.keys, words);
  Job<Word> encoded = job;
  encoded.keys = words;
  cub_sort<Word>(gpu, encoded, survey.bits_above_least(), tuning);
  decode_all<Word>(gpu, job.coding, survey.least(), job.sorted_keys, job.sorted_keys);
}

template <class Index, class Word>
void sort_by_ranks(GpuExecutor& gpu, Job<Word> job, Survey<Word> survey, const Tuning& tuning) {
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
                   survey.bits_above_least(), tuning);
  }
  const InputCopies<Word> copies = set_inputs_apart(gpu, job);
  visit_all<Index>(gpu, order.view(), [=] __device__(std::int64_t place, Index source) {
    job.emit(place, static_cast<std::int64_t>(source));
  });
}

}  // namespace

template <class Word>
void radix_sort(GpuExecutor& gpu, const Job<Word>& job, const Survey<Word>& survey, const Tuning& tuning) {
  // Encoding and decoding together cost a little more than a pass of the sort.
  const std::optional<Bits> plain = bits_as_they_are(job, survey, tuning);
  if (plain && (plain->passes() <= survey.bits_above_least().passes() + 1 || needs_ranks(job, survey))) {
    sort_as_they_are(gpu, job, *plain, tuning);
  } else if (!needs_ranks(job, survey)) {
    sort_encoded(gpu, job, survey, tuning);
  } else if (job.size() <= tuning.most_narrow_keys) {
    sort_by_ranks<std::uint32_t>(gpu, job, survey, tuning);
  } else {
    sort_by_ranks<std::uint64_t>(gpu, job, survey, tuning);
  }
}

template void radix_sort(GpuExecutor&, const Job<std::uint32_t>&, const Survey<std::uint32_t>&,
                         const Tuning&);
template void radix_sort(GpuExecutor&, const Job<std::uint64_t>&, const Survey<std::uint64_t>&,
                         const Tuning&);

}  // namespace headrace::sorting
