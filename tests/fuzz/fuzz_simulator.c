/* The vendor's simulator interface and tilewright/simulator.h, called in any order, around launches that work. */
#include <string.h>

#include "hw/host.h"
#include "support/descriptors.h"

enum { MOST_BYTES = 4096, MOST_TENSORS = 3, MULTICASTS = 1 << 26, WINDOW_SETTINGS = 0x1FC00000 };

static bool is_open;

/* The input may map any of the host's addresses. */
static void read_anywhere(uint64_t address, void *data, uint32_t bytes) { memset(data, (int)address, bytes); }
static void write_anywhere(uint64_t address, const void *data, uint32_t bytes) {
    static uint8_t sink[1 << 16];
    REQUIRE(bytes <= sizeof sink / 2);
    memcpy(sink + address % (sizeof sink / 2), data, bytes);
}

static uint32_t draw_core(input *in) {
    static const uint32_t cores[] = {CORE(0), CORE(1), DISPATCH_CORE};
    return PICK_FROM(in, cores);
}

static uint64_t draw_wide(input *in, uint32_t low) { return (uint64_t)usually(in, 0) << 32 | low; }

static uint64_t draw_bar_address(input *in) {
    switch (pick(in, 8)) {
    case 0:
        return card_bar(0) + WINDOW_SETTINGS + 4 * usually_below(in, 700);
    case 1:
        return card_bar(2) + 0x1000 + 0x200 * usually_below(in, 16) + 4 * pick(in, 10);
    case 2:
        return card_bar(0) + 0x1FD04000 + 0x10000 * pick(in, 2) + 4 * pick(in, 128);
    case 3:
        return card_bar(2 * pick(in, 3)) + ((uint64_t)pick(in, 9) << 32) + hostile_word(in);
    case 4:
        return card_aim(pick(in, 202), draw_core(in), draw_wide(in, draw_register(in)));
    case 5: /* the launch message, and what it points to */
        return card_aim(0, draw_core(in), (maybe(in) ? CONFIG_BASE : CB_TABLE) + 4 * pick(in, 36));
    case 6:
        return card_aim(pick(in, 202), MULTICASTS | pick(in, 2) << 24 | draw_core(in) << 12 | draw_tile(in),
                        maybe(in) ? draw_register(in) : draw_l1_place(in));
    default:
        return card_aim(pick(in, 202), draw_tile(in), draw_wide(in, draw_l1_place(in)));
    }
}

static void access_bar(input *in) {
    static const uint32_t sizes[] = {4, 4, 4, 1, 0, 12, 64, MOST_BYTES};
    static uint32_t words[MOST_BYTES / 4];
    const uint64_t address = draw_bar_address(in);
    const uint32_t bytes = usually(in, PICK_FROM(in, sizes)) % (MOST_BYTES + 1);
    uint8_t *data = (uint8_t *)words + sizeof words - bytes; /* so that the sanitizer guards its end */
    const uint32_t word = hostile_word(in);
    for (uint32_t i = 0; i < bytes; i++) {
        data[i] = (uint8_t)(word >> i % 4 * 8);
    }
    if (rarely(in)) {
        libttsim_tile_wr_bytes(pick(in, 64), pick(in, 64), address, data, bytes);
        libttsim_tile_rd_bytes(pick(in, 64), pick(in, 64), address, data, bytes);
    } else if (maybe(in)) {
        libttsim_pci_mem_rd_bytes(address, data, bytes);
    } else {
        libttsim_pci_mem_wr_bytes(address, data, bytes);
    }
}

static void describe_op(input *in) {
    static tw_tensor_spec specs[MOST_TENSORS];
    static tw_simulator_tensor tensors[MOST_TENSORS];
    static tw_simulator_op ops[2];
    static char name[200];
    draw_text(in, "tn._<>%s\"", name, rarely(in) ? sizeof name : 8);
    for (uint32_t i = 0; i < MOST_TENSORS; i++) {
        specs[i] = (tw_tensor_spec){
            .rank = 2, .shape = {TW_TILE * (1 + pick(in, 4)), usually(in, TW_TILE)}, .dtype = known_dtype(in)};
        draw_memory(in, &specs[i]);
        tensors[i] = (tw_simulator_tensor){.buffer = specs[i].memory.buffer,
                                           .address = usually(in, CBS + CB_BYTES * pick(in, 4)),
                                           .bank_bytes = usually(in, PAGE_BYTES << pick(in, 2)),
                                           .name = maybe(in) ? name : NULL,
                                           .id = pick(in, 4),
                                           .spec = maybe(in) ? &specs[i] : NULL};
    }
    for (size_t i = 0; i < TW_COUNT_OF(ops); i++) {
        ops[i] = (tw_simulator_op){.name = maybe(in) ? name : NULL,
                                   .is_stock = maybe(in),
                                   .tensors = tensors,
                                   .tensors_count = pick(in, MOST_TENSORS + 1),
                                   .lists_all_tensors = maybe(in)};
    }
    tw_simulator_expect_ops(ops, pick(in, TW_COUNT_OF(ops) + 1));
}

static void set_option(input *in) {
    static const char *const settings[][2] = {{"chip", "p100"},        {"chip", "p150"},  {"arithmetic", "ideal"},
                                              {"checks_off", "race"},  {"checks", "off"}, {"threads", "1"},
                                              {"suppressions", "/no"}, {"seed", "7"},     {"no_setting", ""}};
    const char *const *setting = PICK_FROM(in, settings);
    const tw_options *options = NULL;
    char value[12];
    draw_text(in, "0123456789-,onf", value, sizeof value);
    const bool is_drawn = strcmp(setting[0], "suppressions") != 0 && strcmp(setting[0], "threads") != 0 && maybe(in);
    succeeds(tw_simulator_set_option(setting[0], is_drawn ? value : setting[1], &said));
    REQUIRE(succeeds(tw_simulator_options(&options, &said)));
}

/* As fast dispatch does, with an inline write. */
static void emit_dispatch(listing *code, uint32_t tile) {
    const uint32_t fields[][2] = {{0, GO_BYTE - 3}, {8, tile}, {28, 10}, {32, UINT32_MAX}, {40, (uint32_t)GO_RUN << 24},
                                  {64, 1}};
    for (size_t i = 0; i < TW_COUNT_OF(fields); i++) {
        emit_put(code, 0xFFB20000 + fields[i][0], fields[i][1]);
    }
    emit_poll(code, WORD_WIDE, OUTPUT, IF_EQUAL, ZERO);
}

static void launch(input *in) {
    const uint32_t tile = draw_core(in);
    begin_kernels();
    for (uint32_t left = pick(in, 4); left; left--) {
        write_register_step(in);
    }
    if (tile == DISPATCH_CORE) {
        emit_dispatch(&listings[BRISC], CORE(pick(in, 2)));
    }
    end_kernels();
    load_kernels(in, tile);
    if (pick(in, 4) == 1) {
        access_bar(in);
    }
    if (pick(in, 8)) {
        set_go_byte(tile, GO_RUN);
    }
}

static void restart(input *in) {
    if (is_open && !rarely(in)) {
        libttsim_exit();
        is_open = false;
        return;
    }
    libttsim_init();
    is_open = true;
    if (maybe(in)) {
        libttsim_set_pci_dma_mem_callbacks(read_anywhere, write_anywhere);
    }
}

static void call(input *in) {
    switch (pick(in, 16)) {
    case 0:
        if (!is_open || pick(in, 4) == 1) { /* a start takes longer than all the rest */
            restart(in);
        }
        break;
    case 1:
        boot_core(draw_core(in));
        break;
    case 2:
        describe_op(in);
        break;
    case 3:
        set_option(in);
        break;
    case 4:
        libttsim_pci_config_rd32(usually(in, 0), usually_below(in, 64));
        libttsim_clock(usually(in, 1));
        break;
    case 5:
        card_word(draw_core(in), GO_BYTE - 3);
        break;
    case 6:
    case 7:
    case 8:
        finish_launches(in);
        break;
    case 9:
    case 10:
    case 11:
        launch(in);
        break;
    default:
        access_bar(in);
    }
}

void try_input(input *in) {
    open_card(in);
    is_open = true;
    libttsim_set_pci_dma_mem_callbacks(read_anywhere, write_anywhere);
    boot_core(CORE(0));
    boot_core(CORE(1));
    boot_core(DISPATCH_CORE);
    REQUIRE(finish_launches(in) == TW_OK);
    while (has_more(in)) {
        call(in);
    }
    close_card();
}
