#include "host/placement.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

enum { CB_TABLE_ENTRY_BYTES = 16 };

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
        const tw_kernel **slot = &device->setups[cores.numbers[i]].kernels[kernel->kind];
        if (*slot) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "kernels %td and %u are both on %s of core (%u, %u)",
                           *slot - program->kernels, index, kinds[kernel->kind], CORE_XY(device, cores.numbers[i]));
        }
        *slot = kernel;
    }
    /* Launchers often fill in arguments for a whole grid and run the kernel on a part of it. */
    for (uint32_t i = 0; i < kernel->core_args_count; i++) {
        tw_core_setup *setup = &device->setups[tw_core_number(device->spec, kernel->core_args[i].core)];
        if (setup->kernels[kernel->kind] == kernel) {
            setup->args[kernel->kind] = kernel->core_args[i].args;
        }
    }
    return TW_OK;
}

static tw_status place_semaphore(tw_device *device, const tw_semaphore *semaphore, tw_error *error) {
    const core_list cores = list_cores(device, &semaphore->cores);
    for (uint32_t i = 0; i < cores.count; i++) {
        tw_core_setup *setup = &device->setups[cores.numbers[i]];
        if (setup->semaphore_mask >> semaphore->id & 1) {
            return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) has semaphore %u twice",
                           CORE_XY(device, cores.numbers[i]), semaphore->id);
        }
        setup->semaphore_mask |= 1U << semaphore->id;
        setup->semaphores[semaphore->id] = semaphore->initial_value;
    }
    return TW_OK;
}

static tw_status address_in_tensor(const tw_device *device, const tw_circular_buffer *cb, uint32_t *address,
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
static tw_status address_after_others(const tw_device *device, const tw_circular_buffer *cb, const core_list *cores,
                                      uint32_t *used, uint32_t *address, tw_findings *findings) {
    const tw_allocator *l1 = &device->memories[TW_L1];
    *address = l1->start;
    for (uint32_t i = 0; i < cores->count; i++) {
        *address = tw_max(*address, used[cores->numbers[i]]);
    }
    const unsigned long long end = (unsigned long long)*address + cb->bytes;
    if (end > l1->end) {
        return does_not_fit(findings, "make the CBs smaller",
                            "the CBs up to CB %u take %llu B of a core's L1, which has %u B for them",
                            cb->formats[0].index, end - l1->start, l1->end - l1->start);
    }
    const uint32_t lowest = tw_allocator_lowest(l1);
    if (end > lowest) {
        return does_not_fit(findings,
                            "make the CBs smaller, or free L1 tensors; each takes its addresses on every core",
                            "the CBs up to CB %u end at 0x%llX, %llu B inside the L1 tensor at 0x%X",
                            cb->formats[0].index, end, end - lowest, lowest);
    }
    for (uint32_t i = 0; i < cores->count; i++) {
        used[cores->numbers[i]] = tw_round_up((uint32_t)end, TW_BLOCK_ALIGNMENT);
    }
    return TW_OK;
}

static tw_status place_cb(tw_device *device, const tw_circular_buffer *cb, uint32_t *used, tw_findings *findings,
                          tw_error *error) {
    const core_list cores = list_cores(device, &cb->cores);
    uint32_t address = 0;
    TW_TRY(cb->tensor_address ? address_in_tensor(device, cb, &address, findings)
                              : address_after_others(device, cb, &cores, used, &address, findings));
    for (uint32_t f = 0; f < cb->formats_count; f++) {
        const tw_cb_format *format = &cb->formats[f];
        for (uint32_t i = 0; i < cores.count; i++) {
            tw_core_setup *setup = &device->setups[cores.numbers[i]];
            if (setup->cb_mask >> format->index & 1) {
                return tw_fail(error, TW_ERROR_ARGUMENT, "core (%u, %u) has CB %u twice",
                               CORE_XY(device, cores.numbers[i]), format->index);
            }
            setup->cb_mask |= 1ULL << format->index;
            setup->cbs[format->index] = (tw_cb_setup){address, cb->bytes, format->page_bytes, format->dtype};
        }
    }
    return TW_OK;
}

tw_status tw_place_program(tw_device *device, const tw_program *program, tw_findings *findings, tw_error *error) {
    memset(device->setups, 0, tw_chip_cores(device->spec) * sizeof *device->setups);
    for (uint32_t i = 0; i < program->kernels_count; i++) {
        TW_TRY(place_kernel(device, program, i, error));
    }
    for (uint32_t i = 0; i < program->semaphores_count; i++) {
        TW_TRY(place_semaphore(device, &program->semaphores[i], error));
    }
    uint32_t used[TW_MAX_WORKERS] = {0};
    for (uint32_t i = 0; i < program->cbs_count; i++) {
        TW_TRY(place_cb(device, &program->cbs[i], used, findings, error));
    }
    return TW_OK;
}

/* What the card would keep below the first CB. The vendor's compiler makes code of another size than ours. */
static uint64_t config_bytes(const tw_core_setup *setup) {
    uint64_t bytes = (uint64_t)TW_SEMAPHORE_STRIDE * (uint32_t)__builtin_popcount(setup->semaphore_mask);
    bytes += setup->cb_mask ? CB_TABLE_ENTRY_BYTES * (64 - __builtin_clzll(setup->cb_mask)) : 0;
    for (size_t kind = 0; kind < TW_COUNT_OF(setup->kernels); kind++) {
        if (setup->kernels[kind]) {
            bytes += sizeof(uint32_t) * (setup->args[kind].count + setup->kernels[kind]->common_args.count);
        }
    }
    for (uint32_t i = 0; i < TW_PROCESSORS_PER_CORE; i++) {
        if (setup->binaries[i]) {
            const tw_image *image = tw_binary_image(setup->binaries[i]);
            bytes += image->instruction_bytes + image->data_bytes;
        }
    }
    return bytes;
}

tw_status tw_place_binaries(tw_device *device, const tw_program *program, const tw_built_kernel *built,
                            tw_findings *findings) {
    static const tw_processor_kind first_processor[] = {
        [TW_KERNEL_RISCV_0] = TW_BRISC, [TW_KERNEL_RISCV_1] = TW_NCRISC, [TW_KERNEL_COMPUTE] = TW_UNPACK};
    const uint32_t room = device->memories[TW_L1].start - TW_CONFIG_AREA_BASE;
    for (uint32_t core = 0; core < tw_chip_cores(device->spec); core++) {
        tw_core_setup *setup = &device->setups[core];
        for (size_t kind = 0; kind < TW_COUNT_OF(setup->kernels); kind++) {
            const tw_built_kernel *kernel =
                setup->kernels[kind] ? &built[setup->kernels[kind] - program->kernels] : NULL;
            for (uint32_t i = 0; kernel && i < kernel->count; i++) {
                setup->binaries[first_processor[kind] + i] = kernel->binaries[i];
            }
        }
        const unsigned long long bytes = config_bytes(setup);
        if (bytes > room) {
            return does_not_fit(findings, "unroll less, or open the device with a smaller worker_l1_size",
                                "code, arguments, semaphores and the CB table of core (%u, %u) take %llu B, and the "
                                "kernel config area has %u B",
                                CORE_XY(device, core), bytes, room);
        }
    }
    return TW_OK;
}
