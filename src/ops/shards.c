#include "ops/shards.h"

#include "base/numbers.h"

uint32_t tw_list_shards(const tw_operand *tensor, tw_shard shards[TW_MAX_CORES]) {
    const tw_paging *paging = &tensor->paging;
    tw_core cores[TW_MAX_CORES];
    tw_spec_shard_cores(&tensor->spec, cores);
    uint32_t count = 0;
    for (uint32_t row = 0; row < paging->page_rows; row += paging->shard_page_rows) {
        for (uint32_t column = 0; column < paging->page_columns; column += paging->shard_page_columns, ++count) {
            shards[count] = (tw_shard){
                .core = cores[count],
                .rows = {row, tw_min(paging->shard_page_rows, paging->page_rows - row)},
                .columns = {column, tw_min(paging->shard_page_columns, paging->page_columns - column)},
            };
        }
    }
    return count;
}

tw_tensor_spec tw_interleaved_like(const tw_operand *tensor) {
    tw_tensor_spec spec = tensor->spec;
    spec.memory = (tw_memory_config){.buffer = spec.memory.buffer};
    return spec;
}
