#include "host/placement.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "check/rules/rules.h"

enum { CB_TABLE_ENTRY_BYTES = 16 };

#define LESS_CODE "unroll less, or open the device with a smaller worker_l1_size"

typedef struct {
    uint32_t count;
    uint8_t numbers[TW_MAX_CORES];
} core_list;

static core_list list_cores(const tw_device *device, const tw_core_set *set) {
    tw_core cores[TW_MAX_CORES];
    core_list list = {.count = tw_core_set_list(set, true, cores)};
    for (uint32_t i = 0; i < list.count; i++) {
        list.numbers[i] = (uint8_t)tw_core_number(device->spec, cores[i]);
    }
    return list;
}

/* The two arguments of "(%u, %u)". */
#define CORE_XY(device, number) (number) % (device)->spec->grid_x, (number) / (device)->spec->grid_x

__attribute__((format(printf, 3, 4))) static tw_status does_not_fit(tw_findings *findings, const char *help,
                                                                    const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const tw_finding finding = {
        .rule = "out-of-bounds", .severity = TW_SEVERITY_ERROR, .message = message, .help = help};
    tw_findings_add(findings, &finding, TW_NO_CORE);
    return TW_ERROR_KERNEL;
}

static tw_status place_kernel(tw_device *device, const tw_program *program, uint32_t index, tw_error *error) {
    static const char *const kinds[] = {"RISCV_0", "RISCV_1", "the compute processors"};
    const tw_kernel *kernel = &program->kernels[index];
    const core_list cores = list_cores(device, &kernel->cores);
    for (uint32_t i = 0; i < cores.count; i++) {
        const tw_kernel **slot = &device->programs[cores.numbers[i]].kernels[kernel->kind];
        if (*slot) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "kernels %td and %u are both on %s of core (%u, %u)",
                           *slot - program->kernels, index, kinds[kernel->kind], CORE_XY(device, cores.numbers[i]));
        }
        *slot = kernel;
        const tw_kernel *const *own = device->programs[cores.numbers[i]].kernels;
        if (own[TW_KERNEL_RISCV_0] && own[TW_KERNEL_RISCV_1] &&
            own[TW_KERNEL_RISCV_0]->dynamic_noc != own[TW_KERNEL_RISCV_1]->dynamic_noc) {
            return tw_fail(error, TW_ERROR_ARGUMENT,
                           "the two data-movement kernels of core (%u, %u) must have the same noc_mode",
                           CORE_XY(device, cores.numbers[i]));
        }
    }
    /* As in ttnn, arguments for a core that the kernel is not on are dropped. */
    for (uint32_t i = 0; i < kernel->core_args_count; i++) {
        tw_core_program *own = &device->programs[tw_core_number(device->spec, kernel->core_args[i].core)];
        if (own->kernels[kernel->kind] == kernel) {
            own->args[kernel->kind] = kernel->core_args[i].args;
        }
    }
    return TW_OK;
}

static tw_status place_semaphore(tw_device *device, const tw_semaphore *semaphore, tw_error *error) {
    const core_list cores = list_cores(device, &semaphore->cores);
    for (uint32_t i = 0; i < cores.count; i++) {
        tw_core_info *info = &device->info.cores[cores.numbers[i]];
        if (info->semaphore_mask >> semaphore->id & 1) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) has semaphore %u twice",
                           CORE_XY(device, cores.numbers[i]), semaphore->id);
        }
        info->semaphore_mask |= 1U << semaphore->id;
        info->semaphores[semaphore->id] = semaphore->initial_value;
    }
    return TW_OK;
}

static tw_status address_in_tensor(const tw_device *device, const tw_circular_buffer *cb, uint64_t *address,
                                   tw_findings *findings) {
    const tw_block *block = tw_allocator_find(&device->memories[TW_L1], cb->tensor_address);
    if (!block) {
        return does_not_fit(findings, "keep the tensor allocated for as long as the program is launched",
                            "CB %u is backed by L1 address 0x%X, where there is no tensor", cb->formats[0].index,
                            cb->tensor_address);
    }
    if ((uint64_t)cb->tensor_address + cb->tensor_offset + cb->bytes > block->end) {
        return does_not_fit(findings, "make the CB no larger than the tensor's shard",
                            "CB %u takes %u B from offset %u of a tensor that has %u B on each core",
                            cb->formats[0].index, cb->bytes, cb->tensor_offset, block->end - cb->tensor_address);
    }
    *address = cb->tensor_address + cb->tensor_offset;
    return TW_OK;
}

/* A CB has one address on all its cores, after the earlier CBs of each. `used` is where those end. */
static uint64_t address_after_others(const tw_l1_map *map, const tw_circular_buffer *cb, const core_list *cores,
                                     uint64_t *used) {
    uint64_t address = map->start;
    for (uint32_t i = 0; i < cores->count; i++) {
        address = tw_max64(address, used[cores->numbers[i]]);
    }
    const uint64_t end = (address + cb->bytes + TW_BLOCK_ALIGNMENT - 1) / TW_BLOCK_ALIGNMENT * TW_BLOCK_ALIGNMENT;
    for (uint32_t i = 0; i < cores->count; i++) {
        used[cores->numbers[i]] = end;
    }
    return address;
}

/* `core` is one of those on which the CB lies. Launchers that retry with smaller blocks look for the vendor's phrases
 * "circular buffers" and "clash with L1 buffers". */
static tw_status report_clash(const tw_l1_map *map, const tw_l1_claim *cb, uint32_t core, tw_findings *findings,
                              tw_error *error) {
    const unsigned long long end = cb->address + cb->bytes;
    const char *advice = map->cbs_limit == map->end
                             ? "make the CBs smaller"
                             : "make the CBs smaller, or free L1 tensors; each takes its addresses on every core";
    char *table = tw_l1_group_text(map, core);
    tw_arena arena = {0};
    const char *help = table ? tw_arena_format(&arena, "%s\n  %s", advice, table) : NULL;
    if (help && end > map->end) {
        does_not_fit(findings, help,
                     "the circular buffers up to CB %u take %llu B of a core's L1, which has %u B for them", cb->number,
                     end - map->start, map->end - map->start);
    } else if (help) {
        does_not_fit(findings, help,
                     "circular buffers clash with L1 buffers: "
                     "those up to CB %u end at 0x%llX, %llu B inside the L1 tensor at 0x%X",
                     cb->number, end, end - map->cbs_limit, map->cbs_limit);
    }
    free(table);
    tw_arena_free(&arena);
    return help ? TW_ERROR_KERNEL : tw_out_of_memory(error);
}

/* Once all CBs are placed, so that the map shows all that would have to fit. */
static tw_status refuse_clash(const tw_l1_map *map, tw_findings *findings, tw_error *error) {
    for (size_t i = 0; i < map->claims.count; i++) {
        const tw_l1_claim *cb = &map->claims.items[i];
        const bool clashes = cb->kind == TW_REGION_CB && cb->address + cb->bytes > map->cbs_limit;
        for (uint32_t core = 0; clashes && core < tw_chip_cores(map->chip); core++) {
            if (tw_claims_core(cb, core)) {
                return report_clash(map, cb, core, findings, error);
            }
        }
    }
    return TW_OK;
}

static tw_status place_cb(tw_device *device, const tw_circular_buffer *cb, uint64_t *used, tw_l1_map *map,
                          tw_findings *findings, tw_error *error) {
    const core_list cores = list_cores(device, &cb->cores);
    uint64_t address = 0;
    if (cb->tensor_address) {
        TW_TRY(address_in_tensor(device, cb, &address, findings));
    } else {
        address = address_after_others(map, cb, &cores, used);
    }
    TW_TRY(tw_l1_map_add_cb(map, cb, address, cores.numbers, cores.count, error));
    for (uint32_t f = 0; f < cb->formats_count; f++) {
        const tw_cb_format *format = &cb->formats[f];
        for (uint32_t i = 0; i < cores.count; i++) {
            tw_core_info *info = &device->info.cores[cores.numbers[i]];
            if (info->cb_mask >> format->index & 1) {
                return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) has CB %u twice",
                               CORE_XY(device, cores.numbers[i]), format->index);
            }
            info->cb_mask |= 1ULL << format->index;
            info->cbs[format->index] = (tw_cb_info){(uint32_t)address, cb->bytes, format->page_bytes, format->dtype};
        }
    }
    return TW_OK;
}

tw_status tw_place_program(tw_device *device, const tw_program *program, tw_l1_map *map, tw_findings *findings,
                           tw_error *error) {
    memset(device->programs, 0, tw_chip_cores(device->spec) * sizeof *device->programs);
    memset(device->info.cores, 0, tw_chip_cores(device->spec) * sizeof *device->info.cores);
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        TW_TRY(place_kernel(device, program, i, error));
    }
    for (uint32_t i = 0; i < program->semaphores_count; i++) {
        TW_TRY(place_semaphore(device, &program->semaphores[i], error));
    }
    uint64_t used[TW_MAX_TENSIX_CORES] = {0};
    for (uint32_t i = 0; i < program->cbs_count; i++) {
        TW_TRY(place_cb(device, &program->cbs[i], used, map, findings, error));
    }
    return refuse_clash(map, findings, error);
}

/* What the card would keep below the first CB. The vendor's compiler makes code of another size than ours. */
static uint64_t config_bytes(const tw_core_program *own, const tw_core_info *info) {
    uint64_t bytes = (uint64_t)TW_SEMAPHORE_STRIDE * (uint32_t)__builtin_popcount(info->semaphore_mask);
    bytes += info->cb_mask ? CB_TABLE_ENTRY_BYTES * (64 - __builtin_clzll(info->cb_mask)) : 0;
    for (size_t kind = 0; kind < TW_COUNT_OF(own->kernels); kind++) {
        if (own->kernels[kind]) {
            bytes += sizeof(uint32_t) * (own->args[kind].count + own->kernels[kind]->common_args.count);
        }
    }
    for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
        if (own->binaries[i]) {
            const tw_image *image = &own->binaries[i]->image;
            bytes += image->instruction_bytes + image->data_bytes;
        }
    }
    return bytes;
}

/* A call of the API takes two instructions here, where the vendor's compiler inlines its whole body. The allowance
 * for that, half as much code again, is a guess. */
static uint64_t allowance_bytes(const tw_core_program *own) {
    uint64_t code_bytes = 0;
    for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
        code_bytes += own->binaries[i] ? own->binaries[i]->image.instruction_bytes : 0;
    }
    return code_bytes / 2;
}

static void warn_of_estimate(const tw_device *device, const tw_l1_map *map, tw_findings *findings) {
    const uint32_t room = map->start - map->kernels_start;
    if (device->settings.options.checks == TW_CHECKS_OFF || device->settings.rules_off >> TW_RULE_OUT_OF_BOUNDS & 1) {
        return;
    }
    for (uint32_t core = 0; core < tw_chip_cores(device->spec); core++) {
        if (map->kernel_bytes[core] > room) {
            char message[256];
            snprintf(message, sizeof message,
                     "code and arguments of core (%u, %u) may not fit the card's kernel config area of %u B: they take "
                     "an estimated %u B, from a compiler that is not the vendor's",
                     CORE_XY(device, core), room, map->kernel_bytes[core]);
            const tw_finding finding = {
                .rule = "out-of-bounds", .severity = TW_SEVERITY_WARNING, .message = message, .help = LESS_CODE};
            tw_findings_add(findings, &finding, TW_NO_CORE);
            return;
        }
    }
}

tw_status tw_place_binaries(tw_device *device, const tw_program *program, const tw_built_kernel *built, tw_l1_map *map,
                            tw_findings *findings) {
    static const tw_processor_kind first_processor[] = {
        [TW_KERNEL_RISCV_0] = TW_BRISC, [TW_KERNEL_RISCV_1] = TW_NCRISC, [TW_KERNEL_COMPUTE] = TW_UNPACK};
    const uint32_t room = device->memories[TW_L1].start - TW_CONFIG_AREA_BASE;
    for (uint32_t core = 0; core < tw_chip_cores(device->spec); core++) {
        tw_core_program *own = &device->programs[core];
        for (size_t kind = 0; kind < TW_COUNT_OF(own->kernels); kind++) {
            const tw_built_kernel *kernel = own->kernels[kind] ? &built[own->kernels[kind] - program->kernels] : NULL;
            for (uint32_t i = 0; kernel && i < kernel->count; i++) {
                own->binaries[first_processor[kind] + i] = kernel->binaries[i];
            }
        }
        const unsigned long long bytes = config_bytes(own, &device->info.cores[core]);
        map->kernel_bytes[core] = (uint32_t)(bytes + allowance_bytes(own));
        if (bytes > room) {
            return does_not_fit(findings, LESS_CODE,
                                "code, arguments, semaphores and the CB table of core (%u, %u) take %llu B, and the "
                                "kernel config area has %u B",
                                CORE_XY(device, core), bytes, room);
        }
    }
    warn_of_estimate(device, map, findings);
    return TW_OK;
}
