#include "review.h"

#include "buffer.h"

enum { BYTES_PER_THREAD = 16 };

// One comparison each. They are zero whenever none is waiting to be collected.
static CUdeviceptr tallies;
static size_t waiting;

static bool clear_tallies(size_t count) {
  waiting = 0;
  return KS_CUDA(cuMemsetD8Async, tallies, 0, count * sizeof(ks_comparison), NULL);
}

// A review that ended in an error may have left tallies behind.
static bool prepare_tallies(const ks_review *review) {
  if (tallies && review->tallied > review->collected) return true;
  if (tallies) return waiting == 0 || clear_tallies(waiting);
  KS_TRY(KS_CUDA(cuMemAlloc, &tallies, KS_MAX_TALLIES * sizeof(ks_comparison)));
  return clear_tallies(KS_MAX_TALLIES);
}

// `tally` is 0 for no comparison.
static bool queue_output(const ks_output *given, CUdeviceptr tally, bool resets) {
  ks_output output = *given;
  output.live = ks_view_merged(&given->live);
  const ks_i64 bytes = output.live.count * ks_size_of(output.live.dtype);
  const ks_i64 threads = (bytes + BYTES_PER_THREAD - 1) / BYTES_PER_THREAD;
  return ks_support_launch(KS_REVIEW_OUTPUT, threads, (void *[]){&tally, &output, &resets});
}

bool ks_review_reset(const ks_review *review) {
  for (int i = 0; i < review->count; i++) KS_TRY(queue_output(&review->outputs[i], 0, true));
  return true;
}

bool ks_review_queue(ks_review *review) {
  for (int i = 0; i < review->count; i++) {
    if (waiting == KS_MAX_TALLIES) KS_TRY(ks_review_collect(review));
    KS_TRY(prepare_tallies(review));
    const ks_output *output = &review->outputs[i];
    const CUdeviceptr tally = output->expected ? tallies + waiting * sizeof(ks_comparison) : 0;
    waiting++;
    review->tallied++;
    KS_TRY(queue_output(output, tally, !review->overlaps));
  }
  return !review->overlaps || ks_review_reset(review);
}

static void judge(ks_review *review, const ks_comparison *tally) {
  const ks_i64 launch = review->collected / review->count + 1;
  const int output = (int)(review->collected % review->count);
  review->collected++;
  if (tally->unwritten == 0 && tally->mismatches <= review->outputs[output].allowed) return;
  if (review->wrong_count == 0) review->first_wrong = (ks_wrong_launch){output, *tally};
  if (launch != review->latest_wrong) review->wrong_count++;
  review->latest_wrong = launch;
}

bool ks_review_collect(ks_review *review) {
  static ks_comparison found[KS_MAX_TALLIES];
  const size_t count = (size_t)(review->tallied - review->collected);
  if (count == 0) return true;
  KS_TRY(KS_CUDA(cuMemcpyDtoH, found, tallies, count * sizeof *found));
  bool are_zero = true;
  for (size_t i = 0; i < count; i++) {
    judge(review, &found[i]);
    are_zero = are_zero && found[i].first_inverted == 0;
  }
  waiting = 0;
  return are_zero || clear_tallies(count);
}
