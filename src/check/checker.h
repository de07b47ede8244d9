/* The checker, as the host sees it. One lives as long as its chip and remembers which bytes of each tensor have been
 * written. */
#pragma once

#include "chip/chip.h"
#include "report/findings.h"
#include "report/source_lines.h"

typedef struct tw_checker tw_checker;

/* NULL if there is no memory. */
tw_checker *tw_checker_create(tw_chip *chip);
void tw_checker_destroy(tw_checker *checker);

/* Where a page lies: a DRAM bank or a core, and the distance from the tensor's address. */
typedef struct {
    uint32_t bank, offset;
} tw_page_place;

typedef struct {
    const tw_tensor_spec *spec;
    tw_paging paging;
    uint32_t address;
    const char *label; /* what messages call it, such as "tensor 3" */
    /* Called for each page, during the call below only. */
    tw_page_place (*locate)(const void *context, uint32_t page);
    const void *context;
} tw_checked_tensor;

/* All is copied. The tensor starts unwritten; one that is already known by its buffer type and address takes the new
 * description and keeps its contents. False if there is no memory. */
bool tw_checker_add_tensor(tw_checker *checker, const tw_checked_tensor *tensor);
void tw_checker_host_wrote(tw_checker *checker, tw_buffer_type buffer, uint32_t address);
void tw_checker_remove_tensor(tw_checker *checker, tw_buffer_type buffer, uint32_t address);

typedef struct {
    const tw_binary *binary;
    tw_source_lines *lines;
} tw_checked_binary;

typedef struct {
    tw_checks mode;
    uint32_t rules_off; /* from tw_parse_rules */
    const tw_checked_binary *binaries;
    uint32_t binaries_count;
    size_t most_bytes; /* of the checker's records, past which it is out of memory; 0 for no limit */
} tw_check_options;

/* Turns names such as "stale-poll, precision" into a bit for each rule. Refuses an unknown name. */
tw_status tw_parse_rules(const char *names, uint32_t *rules, tw_error *error);

/* Runs the launch, which must leave room for a listener, in place of tw_chip_run, with the checker as one more listener
 * unless checks are off. A fault, a deadlock or the cycle limit becomes an error among `findings`. The launch failed if
 * there is an error there, or if it ended by an interrupt, by another listener or out of memory (the checker's own
 * included). */
tw_outcome tw_checker_run(tw_checker *checker, const tw_launch *launch, const tw_check_options *options,
                          tw_findings *findings);
/* Whether the latest launch ran out of memory by reaching `most_bytes`. */
bool tw_checker_is_full(const tw_checker *checker);

/* A processor, and the instruction with the calls that led to it, outermost first. */
typedef struct {
    uint32_t core;
    tw_processor_kind kind;
    uint32_t pc, depth;
    const uint32_t *callers;
} tw_writer;

/* Who wrote a byte of a core's L1 or of a DRAM bank last in the latest launch. False if nobody did, or checks were
 * off. `callers` lives until the next launch. */
bool tw_checker_last_writer(const tw_checker *checker, tw_buffer_type buffer, uint32_t bank, uint32_t address,
                            tw_writer *writer);
