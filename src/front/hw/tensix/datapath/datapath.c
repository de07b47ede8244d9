#include "front/hw/tensix/datapath/datapath.h"

#include <string.h>

TW_DECLARE_BACKENDS(tw_record_runner, tw_run_records);

void tw_datapath_init(tw_datapath *datapath, uint8_t *l1) {
    memset(datapath, 0, sizeof *datapath);
    tw_sfpu_registers_init(&datapath->vector);
    datapath->l1 = l1;
    tw_datapath_choose(datapath, tw_simd_best(), false);
}

void tw_datapath_choose(tw_datapath *datapath, tw_simd simd, bool plain) {
    datapath->run = TW_SELECT_BACKEND(tw_run_records, simd);
    datapath->run_vector = tw_sfpu_datapath_of(simd);
    datapath->plain = plain;
}

void tw_datapath_run(void *datapath, const void *records, size_t count) {
    tw_datapath *self = datapath;
    self->run(self, records, count);
}
