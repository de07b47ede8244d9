/* The registers that hold tile data. Only records touch them, or the engine once no record is queued. */
#pragma once

#include "front/hw/tensix/datapath/records.h"
#include "front/hw/tensix/dest.h"
#include "tile/simd/backend.h"

typedef void tw_record_runner(tw_datapath *datapath, const tw_tensix_record *records, size_t count);

struct tw_datapath {
    alignas(64) uint32_t src[TW_SRC_ROWS][TW_ROW_DATUMS];
    tw_dest dest;
    tw_sfpu_registers vector;
    uint8_t *l1;
    tw_record_runner *run;
    tw_sfpu_datapath *run_vector;
    bool plain; /* runs each instruction by the general rules alone, as the reference for the fast forms */
};

/* To the state at power-on. */
void tw_datapath_init(tw_datapath *datapath, uint8_t *l1);

/* The default is the widest back end. */
void tw_datapath_choose(tw_datapath *datapath, tw_simd simd, bool plain);
