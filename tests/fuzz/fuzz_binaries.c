/* Real binaries, damaged in their headers, code, data or DWARF, then loaded, launched and reported on. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "support/false_compiler.h"
#include "support/harness.h"

enum { MOST_BINARIES = 4 }; /* of one input, to share the cost of a device */

/* Findings at lines in inlined helpers and in a called one, zones, printing, and both kinds of static data. */
static const char RUNS[] =
    "#include \"api/debug/dprint.h\"\n"
    "volatile uint32_t given = 3, zeroed[4];\n"
    "template <class F> inline void twice(F f) { f(); f(); }\n"
    "__attribute__((noinline)) void fetch(uint32_t to) {\n"
    "    noc_async_read(get_noc_addr(to + 4096), to, 64);\n"
    "}\n"
    "void kernel_main() {\n"
    "    twice([] {\n"
    "        DeviceZoneScopedN(\"zone\");\n"
    "        cb_reserve_back(0, 1);\n"
    "        fetch(get_write_ptr(0));\n"
    "        zeroed[given] = *(volatile uint32_t*)get_write_ptr(0);\n"
    "        cb_push_back(0, 1);\n"
    "    });\n"
    "    DPRINT(\"{} of {}\\n\", zeroed[3], given);\n"
    "    cb_wait_front(0, given);\n"
    "}\n";
static const char IS_REFUSED[] =
    "inline void helper() { TW_REFUSE(\"one call\"); }\n"
    "void kernel_main() { helper(); TW_REFUSE(\"another\"); }\n";

typedef struct {
    size_t first, bytes;
} part;

/* Of the undamaged file, so that a small section is hit as often as a large one. */
static part draw_part(input *in, const elf_file *whole) {
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)whole->bytes;
    const uint32_t form = pick(in, 16);
    const size_t place = header->e_shoff + pick(in, header->e_shnum) * sizeof(Elf32_Shdr);
    const Elf32_Shdr *section = (const Elf32_Shdr *)(whole->bytes + place);
    if (form == 0) {
        return (part){0, sizeof *header};
    }
    if (form < 4 || section->sh_type == SHT_NOBITS || section->sh_size == 0) {
        return (part){place, sizeof *section};
    }
    return (part){section->sh_offset, form < 8 ? tw_min(section->sh_size, 64) : section->sh_size};
}

static void damage(input *in, const elf_file *whole, char *copy) {
    const part chosen = draw_part(in, whole);
    const uint32_t form = pick(in, 4);
    const size_t offset = any_word(in) % chosen.bytes;
    const size_t at = chosen.first + (form < 2 ? offset / 4 * 4 : offset);
    const size_t bytes = tw_min64(form < 2 ? 4 : 1, whole->count - at);
    uint32_t value = 0;
    memcpy(&value, copy + at, bytes);
    value = form == 0 ? hostile_word(in) : form == 2 ? pick(in, 256) : value + pick(in, 16) - 8;
    memcpy(copy + at, &value, bytes);
}

static tw_status launch(input *in, tw_device *device) {
    /* Its argument sets it apart from the undamaged kernel, which the cache has. */
    const tw_kernel kernel = {.source = RUNS,
                              .source_is_text = true,
                              .kind = rarely(in),
                              .cores.count = 1,
                              .compile_args = {&(uint32_t){0}, 1}};
    const tw_circular_buffer cb = {
        .cores.count = 1, .bytes = 4096, .formats = &(tw_cb_format){0, TW_BFLOAT16, 2048}, .formats_count = 1};
    const tw_status status =
        tw_device_launch(device, &(tw_program){.kernels = &kernel, .kernels_count = 1, &cb, 1}, &said);
    REQUIRE(status == TW_ERROR_SYSTEM ? strstr(said.message, "cannot be read as a kernel") != NULL
                                      : succeeds(status) || status != TW_ERROR_ARGUMENT);
    examine_run(in, tw_device_last_run(device), status);
    return status;
}

static const elf_file *draw_sample(input *in, tw_device *device) {
    static elf_file samples[2];
    if (!samples[0].bytes) {
        samples[0] = really_compile(RUNS);
        REQUIRE(launch(&(input){0}, device) == TW_ERROR_KERNEL);
        samples[1] = really_compile(IS_REFUSED);
        REQUIRE(launch(&(input){0}, device) == TW_ERROR_NOT_MODELLED);
    }
    return &samples[pick(in, 4) == 1];
}

static void try_binary(input *in, tw_device *device) {
    const elf_file *whole = draw_sample(in, device);
    char *copy = malloc(whole->count);
    REQUIRE(copy);
    memcpy(copy, whole->bytes, whole->count);
    for (uint32_t left = 1 + pick(in, 8); left; left--) {
        damage(in, whole, copy);
    }
    compiler_output = (elf_file){copy, rarely(in) ? any_word(in) % whole->count : whole->count};
    launch(in, device);
    free(copy);
}

void try_input(input *in) {
    tw_device *device = open_device(in);
    uint32_t left = MOST_BINARIES;
    do {
        try_binary(in, device);
    } while (--left && has_more(in));
    tw_device_close(device);
}
