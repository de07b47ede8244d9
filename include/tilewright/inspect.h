/* Looking into the chip as a launch left it, whether that ended well, failed or was stopped. See docs/debugging.md.
 *
 * These read the device, so they are for the thread that has it. They refuse once a later launch, a write to a tensor
 * or closing the device has changed it. Strings live as long as the run. */
#pragma once

#include "tilewright/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A processor at a line of its kernel. No string is NULL; `line` is 0 where there is none. */
typedef struct {
    tw_core core;
    const char *processor; /* brisc, ncrisc, unpack, math or pack */
    const char *kernel;    /* its path */
    const char *file, *text;
    uint32_t line;
} tw_position;

typedef struct {
    tw_position position; /* with no line once it has finished */
    char state[112];      /* "finished", "running", or what it waits for */
} tw_processor_view;

typedef struct {
    uint32_t index, address, pages, page_bytes;
    tw_dtype dtype;
    uint16_t pushed, popped; /* wrap modulo 2^16, like the card's registers */
    uint16_t filled;
} tw_cb_view;

typedef struct {
    uint32_t id, value;
} tw_semaphore_view;

/* The first tile operation of a core to give a NaN, or an infinity, from operands that had none. */
typedef struct {
    tw_position position;
    bool is_nan;
    bool was_in_l1; /* the operation only unpacked it */
    uint32_t row, column;
} tw_nonfinite_view;

typedef struct {
    tw_processor_view processors[5];
    tw_cb_view cbs[64];
    tw_semaphore_view semaphores[16];
    tw_nonfinite_view nonfinite[2];
    uint32_t processors_count, cbs_count, semaphores_count, nonfinite_count;
    bool knows_nonfinite; /* only with checks on */
    uint32_t dest_tiles;  /* that a compute thread sees at a time; 0 with no compute kernel */
    uint32_t l1_bytes;
} tw_core_view;

TW_API tw_status tw_run_core(tw_run *run, tw_core core, tw_core_view *view, tw_error *error);
/* For tw_text_free; NULL if there is no memory. */
TW_API char *tw_core_view_text(const tw_core_view *view);

TW_API tw_status tw_run_read_l1(tw_run *run, tw_core core, uint32_t address, void *bytes, uint32_t count,
                                tw_error *error);
/* A page of a CB, counted from the CB's first byte. Elements are floats, or integers of the CB's own type, and
 * `elements` needs room for 8 * page_bytes bytes. `tiled` turns each tile's four faces into 32 rows. */
TW_API tw_status tw_run_read_page(tw_run *run, tw_core core, uint32_t cb, uint32_t page, bool tiled, void *elements,
                                  uint32_t *count, tw_error *error);
/* The 32 x 32 patterns of the Dest tile that math, or else pack, would now mean by `tile`. */
TW_API tw_status tw_run_read_dest(tw_run *run, tw_core core, bool of_pack, uint32_t tile, uint32_t *bits,
                                  tw_error *error);

/* Who wrote there last, with checks on. `writer->processor` is empty if no kernel of this launch did. */
TW_API tw_status tw_run_l1_writer(tw_run *run, tw_core core, uint32_t address, tw_position *writer, tw_error *error);
/* `element` counts as tw_run_read_page does. */
TW_API tw_status tw_run_page_writer(tw_run *run, tw_core core, uint32_t cb, uint32_t page, bool tiled, uint32_t element,
                                    tw_position *writer, tw_error *error);
/* `element` counts through the logical shape, row by row. */
TW_API tw_status tw_run_tensor_writer(tw_run *run, const tw_tensor *tensor, uint64_t element, tw_position *writer,
                                      tw_error *error);

typedef struct {
    const char *zone; /* the name of a DeviceZoneScopedN */
    tw_core core;
    const char *processor; /* NULL for whichever gets there first */
    uint32_t passage;      /* 1 for the first; each processor counts its own, from the start of each launch */
} tw_stop_point;

/* Launches to come end as that zone is entered, with TW_ERROR_KERNEL and a note of the rule "stopped", since their
 * outputs are not complete. The point is copied; NULL removes it. */
TW_API tw_status tw_device_stop_at(tw_device *device, const tw_stop_point *point, tw_error *error);

#ifdef __cplusplus
}
#endif
