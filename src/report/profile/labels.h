/* What the profile and the traces call the things that a recording holds. */
#pragma once

#include "report/profile/recording.h"

enum { TW_LABEL_BYTES = 64 };

typedef struct {
    char text[TW_LABEL_BYTES];
} tw_label;

const char *tw_unit_name(tw_span_kind kind);
tw_label tw_span_label(const tw_time_span *span);
const char *tw_transfer_name(const tw_recorded_transfer *transfer);
/* "core (x,y)", with " name" if a processor's name is given. */
tw_label tw_core_label(tw_core core, const char *processor);
/* A router by the core or the DRAM port that it serves, or else by its place beside the nearest core. */
tw_label tw_router_label(const tw_chip_spec *chip, tw_xy router);
tw_label tw_processor_label(const tw_recording *recording, uint32_t id);

/* Looks up each instruction's line once. A zeroed one is empty. */
typedef struct {
    const tw_source_lines *lines;
    uint32_t pc;
    uint32_t line_index;
} tw_known_pc;

typedef struct {
    const char *file, *text;
    uint32_t line;
} tw_line;

typedef struct {
    TW_LIST(tw_known_pc) pcs; /* sorted */
    TW_LIST(tw_line) lines;
    bool failed;
} tw_line_table;

/* An index into `lines`, or 0 with `failed` set. */
uint32_t tw_line_index(tw_line_table *table, const tw_recording *recording, uint32_t processor, uint32_t pc);
void tw_line_table_free(tw_line_table *table);

const char *tw_file_name(const char *path);
