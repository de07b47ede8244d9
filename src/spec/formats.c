#include "spec/formats.h"

#include "base/numbers.h"

typedef struct {
    const char *name;
    uint32_t tile_bytes, element_bytes;
} dtype_facts;

static dtype_facts facts_of(tw_dtype dtype) {
    static const dtype_facts facts[] = {
        [TW_FLOAT32] = {"float32", 4096, 4},     [TW_BFLOAT16] = {"bfloat16", 2048, 2},
        [TW_BFLOAT8_B] = {"bfloat8_b", 1088, 4}, [TW_BFLOAT4_B] = {"bfloat4_b", 576, 4},
        [TW_INT32] = {"int32", 4096, 4},         [TW_UINT16] = {"uint16", 2048, 2},
        [TW_UINT32] = {"uint32", 4096, 4},       [TW_UINT8] = {"uint8", 1024, 1},
    };
    const bool known = (size_t)dtype < TW_COUNT_OF(facts) && facts[dtype].name;
    return known ? facts[dtype] : (dtype_facts){"unknown", 0, 0};
}

const char *tw_dtype_name(tw_dtype dtype) { return facts_of(dtype).name; }
uint32_t tw_tile_bytes(tw_dtype dtype) { return facts_of(dtype).tile_bytes; }
uint32_t tw_element_bytes(tw_dtype dtype) { return facts_of(dtype).element_bytes; }
