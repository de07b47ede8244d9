#include "check/rules/formats.h"

#include "check/explain/reporter.h"
#include "tile/formats/job.h"

tw_data_format tw_format_at(const tw_check *check, const tw_access_point *point) {
    uint32_t end = 0;
    const tw_access *writer = tw_shadow_at(check, point->memory, point->address, &end)->writer;
    if (writer) {
        return writer->format;
    }
    const tw_known_tensor *tensor = tw_tensor_at(check->tensors, tw_buffer_of(point->memory), point->address);
    return tensor ? (tw_data_format){.tensor = tensor, .site = point->access->site} : (tw_data_format){0};
}

/* A row-major tensor may carry raw tiles, and one of integers raw rows too. */
static bool disagrees(const tw_known_tensor *tensor, tw_dtype dtype, bool by_rows) {
    const bool holds_values =
        tensor->is_tiled || (by_rows && (tensor->dtype == TW_BFLOAT16 || tensor->dtype == TW_FLOAT32));
    return holds_values && tw_tile_bytes(tensor->dtype) != tw_tile_bytes(dtype);
}

void tw_check_unpacked_format(tw_check *check, tw_call_site site, const tw_data_format *held,
                              const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    if (held->tensor && disagrees(held->tensor, job->dtype, job->row_bytes)) {
        TW_ERROR_AT(check, TENSOR_FORMAT, site, held->site.stack == site.stack ? TW_NOWHERE : held->site,
                    .message = tw_say(check, "%s holds %s, but CB %u unpacks it as %s", held->tensor->label,
                                      tw_dtype_name(held->tensor->dtype), event->cb, tw_dtype_name(job->dtype)),
                    .help = "give the CB the tensor's data format and page size", .second = "reads the tensor");
    }
}

void tw_check_result_format(tw_check *check, const tw_known_tensor *tensor, const tw_span *span) {
    const tw_data_format *held = &span->writer->format;
    /* Bytes that the launch has read back were scratch. */
    if (held->is_packed && !span->readers && disagrees(tensor, held->dtype, held->by_rows)) {
        TW_ERROR_AT(
            check, TENSOR_FORMAT, held->site, span->writer->kind == TW_BY_PACK ? TW_NOWHERE : span->writer->site,
            .message = tw_say(check, "%s holds %s, but gets values that were packed as %s", tensor->label,
                              tw_dtype_name(tensor->dtype), tw_dtype_name(held->dtype)),
            .help = "give the output CB the tensor's data format and page size", .second = "writes them to the tensor");
    }
}
