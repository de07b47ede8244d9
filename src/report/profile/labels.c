#include "report/profile/labels.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tw_unit_name(tw_span_kind kind) {
    static const char *const names[] = {"blocked", "unpacker", "matrix unit", "vector unit", "packer"};
    return names[kind];
}

static const char *wait_name(tw_wait_kind kind) {
    switch (kind) {
    case TW_WAITS_FOR_PAGES:
        return "pages in CB";
    case TW_WAITS_FOR_ROOM:
        return "room in CB";
    case TW_WAITS_FOR_VALUE:
    case TW_WAITS_FOR_AT_LEAST:
    case TW_WAITS_POLLING:
        return "a flag";
    case TW_WAITS_FOR_NOC:
        return "its transfers";
    case TW_WAITS_FOR_NIU:
        return "the NoC to take more";
    case TW_WAITS_FOR_OPERAND:
        return "unpack";
    case TW_WAITS_FOR_SRC_BANK:
    case TW_WAITS_FOR_COMMIT:
        return "math";
    case TW_WAITS_FOR_FREE_DEST:
        return "pack";
    case TW_WAITS_FOR_UNIT:
        return "the coprocessor";
    case TW_WAITS_FOR_MAIL:
    case TW_WAITS_FOR_MAIL_ROOM:
    case TW_WAITS_FOR_NOTHING:
        break;
    }
    return "a mailbox";
}

tw_label tw_span_label(const tw_time_span *span) {
    tw_label label;
    if (span->kind != TW_SPAN_STALL) {
        snprintf(label.text, sizeof label.text, "%s", tw_unit_name(span->kind));
    } else if (span->wait == TW_WAITS_FOR_PAGES || span->wait == TW_WAITS_FOR_ROOM) {
        snprintf(label.text, sizeof label.text, "waits for %s %u", wait_name(span->wait), span->object);
    } else {
        snprintf(label.text, sizeof label.text, "waits for %s", wait_name(span->wait));
    }
    return label;
}

const char *tw_transfer_name(const tw_recorded_transfer *transfer) {
    if (transfer->kind == TW_TRANSFER_READ) {
        return transfer->remote.is_dram ? "read from DRAM" : "read from L1";
    }
    if (transfer->is_multicast) {
        return "multicast";
    }
    if (transfer->kind == TW_TRANSFER_INCREMENT) {
        return "increment";
    }
    return transfer->remote.is_dram ? "write to DRAM" : "write to L1";
}

tw_label tw_core_label(tw_core core, const char *processor) {
    tw_label label;
    snprintf(label.text, sizeof label.text, "core (%u,%u)%s%s", core.x, core.y, processor ? " " : "",
             processor ? processor : "");
    return label;
}

static tw_core nearest_core(const tw_chip_spec *chip, tw_xy router) {
    tw_core nearest = {0};
    int least_hops = INT_MAX;
    for (uint32_t index = 0; index < tw_chip_cores(chip); ++index) {
        const tw_core core = tw_logical_core(chip, index);
        const tw_xy at = tw_core_physical(chip, core.x, core.y);
        const int hops = abs(at.x - router.x) + abs(at.y - router.y);
        nearest = hops < least_hops ? core : nearest;
        least_hops = hops < least_hops ? hops : least_hops;
    }
    return nearest;
}

tw_label tw_router_label(const tw_chip_spec *chip, tw_xy router) {
    tw_label label;
    for (uint32_t port = 0; port < chip->dram_banks * TW_DRAM_PORTS; ++port) {
        const tw_xy at = tw_dram_physical(port / TW_DRAM_PORTS, port % TW_DRAM_PORTS);
        if (at.x == router.x && at.y == router.y) {
            snprintf(label.text, sizeof label.text, "DRAM bank %u port %u", port / TW_DRAM_PORTS, port % TW_DRAM_PORTS);
            return label;
        }
    }
    const tw_core core = nearest_core(chip, router);
    const tw_xy at = tw_core_physical(chip, core.x, core.y);
    if (at.x == router.x && at.y == router.y) {
        return tw_core_label(core, NULL);
    }
    char across[20] = "";
    char up[20] = "";
    if (at.x != router.x) {
        snprintf(across, sizeof across, " %d %s of", abs(at.x - router.x), router.x < at.x ? "left" : "right");
    }
    if (at.y != router.y) {
        snprintf(up, sizeof up, "%s %d above", *across ? " and" : "", at.y - router.y);
    }
    snprintf(label.text, sizeof label.text, "the router%s%s core (%u,%u)", across, up, core.x, core.y);
    return label;
}

tw_label tw_processor_label(const tw_recording *recording, uint32_t id) {
    return tw_core_label(tw_logical_core(recording->chip, id / TW_PROCESSORS_PER_CORE),
                         tw_processor_name(id % TW_PROCESSORS_PER_CORE));
}

static uint32_t add_line(tw_line_table *table, tw_source_lines *lines, uint32_t pc) {
    const tw_source_place place = lines ? tw_source_lines_author(lines, pc) : (tw_source_place){.file = "(unknown)"};
    for (uint32_t i = 0; i < table->lines.count; ++i) {
        if (table->lines.items[i].line == place.line && strcmp(table->lines.items[i].file, place.file) == 0) {
            return i;
        }
    }
    const char *text = lines ? tw_source_lines_text(lines, place.file, place.line) : NULL;
    table->lines.items[table->lines.count] = (tw_line){place.file, text ? text + strspn(text, " \t") : "", place.line};
    return (uint32_t)table->lines.count++;
}

uint32_t tw_line_index(tw_line_table *table, const tw_recording *recording, uint32_t processor, uint32_t pc) {
    tw_source_lines *lines = recording->processors[processor].lines;
    size_t low = 0;
    for (size_t high = table->pcs.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const tw_known_pc *known = &table->pcs.items[middle];
        if (known->lines == lines && known->pc == pc) {
            return known->line_index;
        }
        const bool is_before = known->lines == lines ? known->pc < pc : (uintptr_t)known->lines < (uintptr_t)lines;
        *(is_before ? &low : &high) = middle + is_before;
    }
    if (!TW_LIST_RESERVE(&table->lines, table->lines.count + 1) ||
        !TW_LIST_RESERVE(&table->pcs, table->pcs.count + 1)) {
        table->failed = true;
        return 0;
    }
    tw_known_pc *added = &table->pcs.items[low];
    memmove(added + 1, added, (table->pcs.count++ - low) * sizeof *added);
    *added = (tw_known_pc){lines, pc, add_line(table, lines, pc)};
    return added->line_index;
}

void tw_line_table_free(tw_line_table *table) {
    free(table->pcs.items);
    free(table->lines.items);
}

const char *tw_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
