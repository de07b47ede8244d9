/* Runs records in one SIMD back end. */
#include "front/hw/tensix/datapath/eltwise.h"
#include "front/hw/tensix/datapath/matmul.h"
#include "front/hw/tensix/datapath/max_pool.h"
#include "front/hw/tensix/datapath/pack.h"
#include "front/hw/tensix/datapath/unpack.h"

/* Returns the number of records that it ran. */
static size_t run_arithmetic(tw_datapath *datapath, operand_cache *cache, const tw_tensix_record *records,
                             size_t count) {
    const uint32_t rare = TW_MODE_FP16 | TW_MODE_INT8 | (records->kind == TW_RECORD_MATMUL ? TW_MODE_ONE_ROW : 0);
    if (datapath->plain || records->matrix.form.mode & rare) {
        run_plain(datapath, &records->matrix);
        return 1;
    }
    if (records->kind == TW_RECORD_ADD) {
        run_add(datapath, &records->matrix);
        return 1;
    }
    return run_in_chains(datapath, records, count,
                         records->kind == TW_RECORD_MATMUL ? run_matmul_chain : run_multiply_chain, cache);
}

static void run_vector_ops(tw_datapath *datapath, const tw_vector_record *record) {
    datapath->run_vector(&datapath->vector, &datapath->dest, record->ops, record->count);
    datapath->run_vector(&datapath->vector, &datapath->dest, record->shared, record->shared_count);
}

static size_t run_next(tw_datapath *datapath, operand_cache *cache, const tw_tensix_record *record, size_t count) {
    switch ((tw_record_kind)record->kind) {
    case TW_RECORD_VECTOR:
        run_vector_ops(datapath, &record->vector);
        break;
    case TW_RECORD_MATMUL:
    case TW_RECORD_ADD:
    case TW_RECORD_MULTIPLY:
        return run_arithmetic(datapath, cache, record, count);
    case TW_RECORD_UNPACK:
        forget_bank(cache, record->unpack.bank_row);
        run_unpack(datapath, &record->unpack);
        break;
    case TW_RECORD_PACK:
        run_pack(datapath, &record->pack);
        break;
    case TW_RECORD_FILL_BANK:
        forget_bank(cache, record->fill.first_row);
        run_fill(datapath, &record->fill);
        break;
    case TW_RECORD_ZERO_FLAGS:
        run_zero_flags(datapath, &record->flags);
        break;
    case TW_RECORD_MAX_POOL:
        run_max_pool(datapath, &record->matrix);
        break;
    case TW_RECORD_SRC_TO_DEST:
        run_src_to_dest(datapath, &record->matrix);
        break;
    case TW_RECORD_DEST_TO_SRC:
    case TW_RECORD_B_TO_A:
        cache->sliced = 0;
        run_to_src(datapath, &record->matrix);
        break;
    case TW_RECORD_TRANSPOSE:
        cache->sliced = 0;
        run_transpose(datapath, &record->matrix);
        break;
    case TW_RECORD_SHIFT:
        cache->sliced = 0;
        run_shift(datapath, &record->matrix);
        break;
    }
    return 1;
}

tw_record_runner TW_BACKEND(tw_run_records);

/* Sliced operands live on the host thread's stack, so that all the cores that it serves share one warm copy. */
void TW_BACKEND(tw_run_records)(tw_datapath *datapath, const tw_tensix_record *records, size_t count) {
    operand_cache cache;
    cache.sliced = cache.extreme = cache.mode = 0;
    for (size_t done = 0; done < count;) {
        done += run_next(datapath, &cache, records + done, count - done);
    }
}
