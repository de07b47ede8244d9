/* A run of instructions that add to Dest, regrouped into a chain for each block of Dest.
 *
 * Instructions on different blocks commute, and nothing in a run changes Src. So a chain may run on its own, with its
 * block in the host's registers, and share among its fidelity phases what depends only on the operands. */
#pragma once

#include "front/hw/tensix/datapath/rows.h"

enum { RUN_CHAINS = 16, CHAIN_STEPS = 16 };

typedef struct {
    uint32_t block, count;
    tw_matrix_step steps[CHAIN_STEPS];
} chain;

typedef struct {
    tw_matrix_form form;
    uint32_t count;
    chain chains[RUN_CHAINS];
} chain_set;

typedef void chain_runner(tw_datapath *datapath, void *context, tw_matrix_form form, const chain *steps);

TW_INLINE bool same_operands(tw_matrix_step a, tw_matrix_step b) { return a.a_row == b.a_row && a.b_row == b.b_row; }

TW_INLINE void run_chains(tw_datapath *datapath, chain_set *set, chain_runner *run, void *context) {
    for (size_t i = 0; i < set->count; i++) {
        run(datapath, context, set->form, &set->chains[i]);
    }
    set->count = 0;
}

/* Runs the records from the first on that have its form. Returns their number. */
TW_INLINE size_t run_in_chains(tw_datapath *datapath, const tw_tensix_record *records, size_t count, chain_runner *run,
                               void *context) {
    chain_set set;
    set.form = records[0].matrix.form;
    set.count = 0;
    /* A block's place in the set. It is stale unless that chain has the same block. */
    uint8_t places[TW_DEST_ROWS / 4] = {0};
    size_t taken = 0;
    for (; taken < count && !memcmp(&records[taken].matrix.form, &set.form, sizeof set.form); taken++) {
        const tw_matrix_record *record = &records[taken].matrix;
        for (size_t i = 0; i < record->count; i++) {
            const tw_matrix_step step = record->steps[i];
            const uint32_t block =
                (set.form.mode & TW_MODE_WORDS ? tw_dest_word_row(step.dest_row) : step.dest_row) / 4;
            if (places[block] >= set.count || set.chains[places[block]].block != block) {
                if (set.count == RUN_CHAINS) {
                    run_chains(datapath, &set, run, context);
                }
                places[block] = (uint8_t)set.count++;
                set.chains[places[block]].block = block;
                set.chains[places[block]].count = 0;
            }
            chain *own = &set.chains[places[block]];
            if (own->count == CHAIN_STEPS) {
                run(datapath, context, set.form, own);
                own->count = 0;
            }
            own->steps[own->count++] = step;
        }
    }
    run_chains(datapath, &set, run, context);
    return taken;
}
