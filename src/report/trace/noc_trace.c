/* One flat array of events, sorted by physical core, processor and time. Each kernel lies in a zone, from which the
 * readers take its length. */
#include "report/trace/export.h"

static json_t *event_of(const tw_recording *recording, uint32_t id, uint64_t cycle) {
    const tw_core core = tw_logical_core(recording->chip, id / TW_PROCESSORS_PER_CORE);
    const tw_xy router = tw_core_physical(recording->chip, core.x, core.y);
    return json_pack("{s:s, s:i, s:i, s:i, s:I}", "proc", id % TW_PROCESSORS_PER_CORE == TW_BRISC ? "BRISC" : "NCRISC",
                     "src_device_id", 0, "sx", router.x, "sy", router.y, "timestamp", (json_int_t)cycle);
}

static void add_fields(tw_json_file *file, json_t *event, json_t *more) {
    file->failed |= json_object_update_new(event, more) != 0;
}

static void write_zone(tw_json_file *file, const tw_recording *recording, uint32_t id, bool ends) {
    json_t *event = event_of(recording, id, ends ? recording->processors[id].end : 0);
    add_fields(
        file, event,
        json_pack("{s:s, s:s}", "zone", id % TW_PROCESSORS_PER_CORE == TW_BRISC ? "BRISC-KERNEL" : "NCRISC-KERNEL",
                  "zone_phase", ends ? "ZONE_END" : "ZONE_START"));
    tw_json_item(file, event);
}

static const char *type_of(const tw_recorded_transfer *transfer) {
    static const char *const unicast[] = {[TW_TRANSFER_READ] = "READ",
                                          [TW_TRANSFER_WRITE] = "WRITE_",
                                          [TW_TRANSFER_INLINE_WRITE] = "WRITE_INLINE",
                                          [TW_TRANSFER_INCREMENT] = "SEMAPHORE_INC"};
    return transfer->is_multicast ? "WRITE_MULTICAST" : unicast[transfer->kind];
}

static void write_transfer(tw_json_file *file, const tw_recording *recording, const tw_recorded_transfer *transfer) {
    json_t *event = event_of(recording, transfer->processor, transfer->issued);
    add_fields(file, event,
               json_pack("{s:s, s:s, s:i, s:i}", "type", type_of(transfer), "noc", transfer->noc ? "NOC_1" : "NOC_0",
                         "vc", transfer->virtual_channel, "num_bytes", transfer->bytes));
    if (transfer->is_multicast) {
        add_fields(file, event,
                   json_pack("{s:i, s:i, s:i, s:i}", "mcast_start_x", transfer->start.x, "mcast_start_y",
                             transfer->start.y, "mcast_end_x", transfer->end.x, "mcast_end_y", transfer->end.y));
    } else {
        add_fields(file, event,
                   json_pack("{s:i, s:i}", "dx", transfer->remote.router.x, "dy", transfer->remote.router.y));
    }
    tw_json_item(file, event);
}

static void write_processor(tw_json_file *file, const tw_recording *recording, uint32_t id) {
    write_zone(file, recording, id, false);
    for (size_t i = 0; i < recording->transfers.count; ++i) {
        if (recording->transfers.items[i].processor == id) {
            write_transfer(file, recording, &recording->transfers.items[i]);
        }
    }
    write_zone(file, recording, id, true);
}

void tw_write_noc_trace(tw_json_file *file, const tw_recording *recording) {
    const tw_chip_spec *chip = recording->chip;
    tw_json_raw(file, "[\n");
    for (uint32_t x = 0; x < chip->grid_x; ++x) {
        for (uint32_t y = 0; y < chip->grid_y; ++y) {
            for (tw_processor_kind kind = TW_BRISC; kind <= TW_NCRISC; ++kind) {
                const uint32_t id = (y * chip->grid_x + x) * TW_PROCESSORS_PER_CORE + kind;
                if (recording->processors[id].kernel) {
                    write_processor(file, recording, id);
                }
            }
        }
    }
    tw_json_raw(file, "\n]\n");
}
