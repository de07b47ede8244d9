/* Pages that need nothing else. Each is common.html, a template, and its data as JSON, which the template's script
 * puts into the document as text only. */
#pragma once

#include "report/l1_map.h"
#include "report/profile/labels.h"
#include "report/profile/profile.h"
#include "report/script/script.h"
#include "report/trace/json_file.h"

/* Defines `name` as the text of a file in this folder. */
#define TW_EMBED(name, file)                                                                                    \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ": .incbin \"report/page/" file \
            "\"\n.byte 0\n.popsection")
extern const char tw_common_template[], tw_launch_template[], tw_script_template[];

#define TW_OPEN_DATA "<script id=\"data\" type=\"application/json\">"

typedef struct {
    const tw_recording *recording; /* sorted */
    const tw_analysis *analysis;
    const tw_l1_map *l1;
    const tw_findings *findings;
    tw_coverage coverage;
    bool has_hung;
    size_t enough_spans; /* the timeline takes no further core once it has as many */
} tw_launch_page;

void tw_write_launch_page(tw_json_file *file, const tw_launch_page *page);
/* Its data alone. */
void tw_write_launch_data(tw_json_file *file, const tw_launch_page *page);
/* The members of that data which the timeline needs. */
void tw_write_launch_timeline(tw_json_file *file, const tw_launch_page *page);

void tw_write_script_page(tw_json_file *file, const tw_report *report, const char *title, bool has_failed);

static inline json_t *tw_json_count(uint64_t value) { return json_integer((json_int_t)value); }
