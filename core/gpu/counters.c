#include "counters.h"

#if __has_include(<cupti_range_profiler.h>)

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "activity.h"
#include "cupti_error.h"
#include "cupti_params.h"

// clang-format off
#define FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiProfilerInitialize) X(cuptiDeviceGetChipName) \
  X(cuptiProfilerGetCounterAvailability) X(cuptiProfilerHostInitialize) \
  X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostConfigAddMetrics) \
  X(cuptiProfilerHostGetConfigImageSize) X(cuptiProfilerHostGetConfigImage) \
  X(cuptiProfilerHostEvaluateToGpuValues) X(cuptiRangeProfilerEnable) \
  X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerGetCounterDataSize) \
  X(cuptiRangeProfilerCounterDataImageInitialize) X(cuptiRangeProfilerSetConfig) \
  X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) X(cuptiRangeProfilerPushRange) \
  X(cuptiRangeProfilerPopRange) X(cuptiRangeProfilerDecodeData)
// clang-format on

#define CALL(name, params) check(cupti.name(params), #name)
#define PROFILER(verb, profiler)                                                                   \
  CALL(cuptiRangeProfiler##verb,                                                                   \
       &PARAMS(CUpti_RangeProfiler_##verb##_Params, .pRangeProfilerObject = (profiler)))

enum { MAX_PASSES = 1000 };

static struct { FUNCTIONS(KS_POINTER) } cupti;
static bool was_denied;

typedef struct {
  uint8_t *bytes;
  size_t size;
} image;

// Which counters to collect in each pass. Making one is slow, so the last is kept.
static struct {
  char *names; // each ends in a new line
  CUpti_Profiler_Host_Object *host;
  image available, config;
} schedule;

static bool check(CUptiResult result, const char *call) {
  if (result == CUPTI_SUCCESS) return true;
  was_denied = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  return ks_fail("%s, from %s", ks_cupti_error_text(cupti.cuptiGetResultString, result), call);
}

static bool allocate(image *to, size_t size) {
  free(to->bytes);
  *to = (image){calloc(size + 1, 1), size};
  return to->bytes || ks_fail("out of memory");
}

// CUPTI asks the loader for these by name alone, which finds another release's or, with Python's
// wheels, none. Once those beside it are loaded, that name means them.
static bool open_companions(const char *cupti_path) {
  static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
  const char *slash = strrchr(cupti_path, '/');
  const int folder_length = slash ? (int)(slash + 1 - cupti_path) : 0;
  for (size_t i = 0; i < KS_COUNT(names); i++) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s%s", folder_length, cupti_path, names[i]);
    if (access(path, F_OK) == 0) KS_TRY(ks_library_open(path, NULL, 0));
  }
  return true;
}

static bool open_profiler(const char *path) {
  static bool opened;
  if (opened) return true;
#define X(name) KS_SYMBOL(cupti, name)
  const ks_symbol symbols[] = {FUNCTIONS(X)};
#undef X
  KS_TRY(open_companions(path));
  KS_TRY(ks_library_open(path, symbols, KS_COUNT(symbols)));
  KS_TRY(CALL(cuptiProfilerInitialize, &PARAMS(CUpti_Profiler_Initialize_Params, .pPriv = NULL)));
  CUpti_Profiler_GetCounterAvailability_Params asked =
      PARAMS(CUpti_Profiler_GetCounterAvailability_Params, .ctx = ks_device_context());
  KS_TRY(CALL(cuptiProfilerGetCounterAvailability, &asked));
  KS_TRY(allocate(&schedule.available, asked.counterAvailabilityImageSize));
  asked.pCounterAvailabilityImage = schedule.available.bytes;
  opened = CALL(cuptiProfilerGetCounterAvailability, &asked);
  return opened;
}

static bool start_schedule(void) {
  if (schedule.host)
    cupti.cuptiProfilerHostDeinitialize(
        &PARAMS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = schedule.host));
  schedule.host = NULL;
  CUpti_Device_GetChipName_Params chip =
      PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = (size_t)ks_device_current()->index);
  KS_TRY(CALL(cuptiDeviceGetChipName, &chip));
  CUpti_Profiler_Host_Initialize_Params host = PARAMS(
      CUpti_Profiler_Host_Initialize_Params, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
      .pChipName = chip.pChipName, .pCounterAvailabilityImage = schedule.available.bytes);
  KS_TRY(CALL(cuptiProfilerHostInitialize, &host));
  schedule.host = host.pHostObject;
  return true;
}

// Metrics are added one at a time, to learn which is unknown. After one is refused, so is every
// other, until the next start_schedule.
static bool make_schedule(ks_metrics *metrics) {
  KS_TRY(start_schedule());
  for (size_t i = 0; i < metrics->count; i++) {
    if (CALL(cuptiProfilerHostConfigAddMetrics,
             &PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = schedule.host,
                     .ppMetricNames = &metrics->names[i], .numMetrics = 1)))
      continue;
    metrics->failure = KS_COUNTERS_UNKNOWN;
    metrics->unknown = metrics->names[i];
    return ks_fail("%s has no metric '%s'", ks_device_current()->name, metrics->names[i]);
  }
  CUpti_Profiler_Host_GetConfigImageSize_Params sized =
      PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = schedule.host);
  return CALL(cuptiProfilerHostGetConfigImageSize, &sized) &&
         allocate(&schedule.config, sized.configImageSize) &&
         CALL(cuptiProfilerHostGetConfigImage,
              &PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = schedule.host,
                      .configImageSize = schedule.config.size,
                      .pConfigImage = schedule.config.bytes));
}

static bool need_schedule(ks_metrics *metrics) {
  size_t size = 0;
  for (size_t i = 0; i < metrics->count; i++) size += strlen(metrics->names[i]) + 1;
  char *names = calloc(size + 1, 1), *end = names;
  if (!names) return ks_fail("out of memory");
  for (size_t i = 0; i < metrics->count; i++) end = stpcpy(stpcpy(end, metrics->names[i]), "\n");
  const bool ok = (schedule.names && strcmp(schedule.names, names) == 0) || make_schedule(metrics);
  free(schedule.names);
  schedule.names = ok ? names : NULL;
  if (!ok) free(names);
  return ok;
}

static bool make_room(CUpti_RangeProfiler_Object *profiler, const ks_metrics *metrics,
                      image *data) {
  CUpti_RangeProfiler_GetCounterDataSize_Params sized =
      PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = profiler,
             .pMetricNames = metrics->names, .numMetrics = metrics->count, .maxNumOfRanges = 1,
             .maxNumRangeTreeNodes = 1);
  return CALL(cuptiRangeProfilerGetCounterDataSize, &sized) &&
         allocate(data, sized.counterDataSize) &&
         CALL(cuptiRangeProfilerCounterDataImageInitialize,
              &PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                      .pRangeProfilerObject = profiler, .counterDataSize = data->size,
                      .pCounterData = data->bytes));
}

// One kernel is a range of its own, as it is for ncu. A list is one range, with its gaps.
static bool is_list(const ks_timing *run) {
  return run->launch_count > 1 || run->launches[0].host;
}

static bool queue_range(CUpti_RangeProfiler_Object *profiler, const ks_timing *run) {
  if (!is_list(run)) return ks_timing_launch(run);
  return CALL(cuptiRangeProfilerPushRange,
              &PARAMS(CUpti_RangeProfiler_PushRange_Params, .pRangeProfilerObject = profiler,
                      .pRangeName = "launches")) &&
         ks_timing_launch(run) && PROFILER(PopRange, profiler);
}

// CUPTI could replay the passes itself, but not with L2 in the state that is asked for.
static bool run_passes(CUpti_RangeProfiler_Object *profiler, const ks_timing *run, image data) {
  KS_TRY(CALL(cuptiRangeProfilerSetConfig,
              &PARAMS(CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler,
                      .configSize = schedule.config.size, .pConfig = schedule.config.bytes,
                      .counterDataImageSize = data.size, .pCounterDataImage = data.bytes,
                      .range = is_list(run) ? CUPTI_UserRange : CUPTI_AutoRange,
                      .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
                      .minNestingLevel = 1, .targetNestingLevel = 1)));
  CUpti_RangeProfiler_Stop_Params stop =
      PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler);
  for (int pass = 0; !stop.isAllPassSubmitted; pass++) {
    if (pass == MAX_PASSES) return ks_fail("these metrics need more than %d passes", MAX_PASSES);
    KS_TRY(ks_timing_prepare(run) && PROFILER(Start, profiler) && queue_range(profiler, run) &&
           CALL(cuptiRangeProfilerStop, &stop) && ks_device_synchronize());
  }
  return PROFILER(DecodeData, profiler);
}

static bool collect(const ks_timing *run, ks_metrics *metrics) {
  CUpti_RangeProfiler_Enable_Params enabled =
      PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = ks_device_context());
  KS_TRY(CALL(cuptiRangeProfilerEnable, &enabled));
  CUpti_RangeProfiler_Object *profiler = enabled.pRangeProfilerObject;
  image data = {0};
  const bool ok = make_room(profiler, metrics, &data) && run_passes(profiler, run, data) &&
                  CALL(cuptiProfilerHostEvaluateToGpuValues,
                       &PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                               .pHostObject = schedule.host, .pCounterDataImage = data.bytes,
                               .counterDataImageSize = data.size, .ppMetricNames = metrics->names,
                               .numMetrics = metrics->count, .pMetricValues = metrics->values));
  cupti.cuptiRangeProfilerDisable(
      &PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler));
  free(data.bytes);
  return ok;
}

bool ks_counters_read(const char *path, const ks_timing *run, ks_metrics *metrics) {
  was_denied = false;
  metrics->failure = KS_COUNTERS_FAILED;
  // A first run loads the code, which is no part of what is counted.
  const bool ok = open_profiler(path) && need_schedule(metrics) && ks_timing_prepare(run) &&
                  ks_timing_launch(run) && ks_device_synchronize() && collect(run, metrics);
  ks_activity_lose_count();
  if (!ok && was_denied) metrics->failure = KS_COUNTERS_DENIED;
  return ok;
}

#else

bool ks_counters_read(const char *path, const ks_timing *run, ks_metrics *metrics) {
  (void)path, (void)run;
  metrics->failure = KS_COUNTERS_FAILED;
  return ks_fail("this kscript was built with a CUDA before 12.6, which has no range profiler");
}

#endif
