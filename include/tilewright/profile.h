/* Where a launch's predicted time goes. docs/profiling.md explains the figures. */
#pragma once

#include "tilewright/cores.h"
#include "tilewright/run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TW_BOUND_DRAM,
    TW_BOUND_NOC_LINK,
    TW_BOUND_UNPACK,
    TW_BOUND_MATH,
    TW_BOUND_PACK,
    TW_BOUND_PROCESSOR,
    TW_BOUND_WAITING /* no resource is busy for half of the launch */
} tw_bound;

/* The busiest resource of a kind. The launch cannot be shorter than `cycles` unless that has less to do. */
typedef struct {
    tw_bound bound;
    const char *where;
    uint64_t cycles;
} tw_limit;

typedef struct {
    tw_core core;
    const char *processor; /* brisc, ncrisc, unpack, math or pack */
    const char *kernel;    /* its path */
    uint64_t busy_cycles, blocked_cycles;
    uint64_t unit_cycles; /* the part of `busy_cycles` in which a compute thread's unit worked */
} tw_processor_time;

/* What one line of a kernel adds to the critical path by one activity. */
typedef struct {
    const char *file;
    uint32_t line;
    const char *text;
    const char *activity; /* such as "matrix unit" or "read from DRAM" */
    uint64_t cycles;
} tw_path_share;

typedef struct {
    uint64_t cycles;
    tw_bound bound;
    tw_limit limits[TW_BOUND_WAITING]; /* the tightest first */
    const tw_processor_time *processors;
    uint32_t processors_count;
    const tw_path_share *critical_path; /* the largest first; they add up to `cycles` */
    uint32_t critical_path_count;       /* 0 if the launch had more events than are kept */
    const char *doubt; /* a badly predicted kind of traffic that is a tenth of the critical path or more; or NULL */
    uint64_t doubt_cycles;
} tw_profile;

/* One passage of a DeviceZoneScopedN. */
typedef struct {
    const char *name;
    tw_core core;
    const char *processor;
    uint64_t start, cycles;
} tw_zone;

/* Worked out at the first call. It lives as long as the run. */
TW_API tw_status tw_run_profile(tw_run *run, const tw_profile **profile, tw_error *error);
/* For tw_text_free. */
TW_API tw_status tw_run_profile_text(tw_run *run, char **text, tw_error *error);
/* The profile's bound, at almost no cost. */
TW_API tw_status tw_run_bound(const tw_run *run, tw_bound *bound, tw_error *error);
/* The paths of the kernels, each once, up to `capacity`. Returns how many; 0 for a launch that was refused. */
TW_API uint32_t tw_run_kernels(const tw_run *run, const char **paths, uint32_t capacity);
TW_API const char *tw_bound_name(tw_bound bound);

/* In the order in which they ended. They live as long as the run. Refused if the launch had more than are kept. */
TW_API tw_status tw_run_zones(const tw_run *run, const tw_zone **zones, size_t *count, tw_error *error);

/* Each replaces its file only once all of it is written. */
TW_API tw_status tw_run_save_trace(tw_run *run, const char *path, tw_error *error);     /* for Perfetto */
TW_API tw_status tw_run_save_noc_trace(tw_run *run, const char *path, tw_error *error); /* for tt-npe */
TW_API tw_status tw_run_save_report(tw_run *run, const char *path, tw_error *error);    /* one HTML page */

#ifdef __cplusplus
}
#endif
