/* The checker, as the run layer sees it. It only listens: it is attached before a launch and concludes after it.
 * One lives as long as its chip, and remembers which bytes of each tensor have been written. */
#pragma once

#include "check/explain/suppressions.h"
#include "finding/findings.h"
#include "sim/chip_view.h"
#include "sim/launch_info.h"

typedef struct tw_checker tw_checker;

/* NULL if there is no memory. */
tw_checker *tw_checker_create(tw_chip_view *chip);
void tw_checker_destroy(tw_checker *checker);

typedef struct {
    const tw_tensor_spec *spec;
    bool is_opaque; /* a buffer of which only the place is known, whatever `spec` says */
    tw_paging paging;
    uint32_t address;
    const char *label;    /* what messages call it, such as "tensor 3" */
    const uint8_t *banks; /* see tw_list_banks */
} tw_checked_tensor;

/* All is copied. The tensor starts unwritten; one that is already known by its buffer type and address takes the new
 * description and keeps its contents. False if there is no memory. */
bool tw_checker_add_tensor(tw_checker *checker, const tw_checked_tensor *tensor);
void tw_checker_host_wrote(tw_checker *checker, tw_buffer_type buffer, uint32_t address);
void tw_checker_remove_all_tensors(tw_checker *checker);
void tw_checker_remove_tensor(tw_checker *checker, tw_buffer_type buffer, uint32_t address);

typedef struct {
    tw_checks mode;
    uint32_t rules_off;            /* from tw_parse_rules */
    size_t most_bytes;             /* of the checker's records, past which it is out of memory; 0 for no limit */
    tw_suppressions *suppressions; /* may be NULL */
    const char *stock_op; /* the name of an op whose kernels the user cannot mend, or NULL; it outlasts the launch */
} tw_check_options;

/* Turns names such as "stale-poll, precision" into a bit for each rule. Refuses an unknown name. */
tw_status tw_parse_rules(const char *names, uint32_t *rules, tw_error *error);

/* Before every launch; it listens unless checks are off. `info` and `findings` must last until it has concluded.
 * The front end may take back some of `info->known` meanwhile. */
void tw_checker_attach(tw_checker *checker, const tw_launch_info *info, const tw_check_options *options,
                       tw_findings *findings);
/* After it. A fault, a deadlock or the cycle limit becomes an error among the findings. False if memory ran out. */
bool tw_checker_conclude(tw_checker *checker, const tw_outcome *outcome);
/* A bit for each rule that was switched on, but could not be applied in full. */
uint32_t tw_checker_unchecked(const tw_checker *checker);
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
