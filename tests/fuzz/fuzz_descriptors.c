/* Programs, tensor specs and the arguments of ops, through the public API. */
#include "support/descriptors.h"
#include "support/false_compiler.h"

static const char USES_A_CB[] =
    "void kernel_main() {\n"
    "    const uint32_t cb = get_arg_val<uint32_t>(0);\n"
    "    cb_reserve_back(cb, 1);\n"
    "    *(volatile uint32_t*)get_write_ptr(cb) = get_common_arg_val<uint32_t>(0);\n"
    "    cb_push_back(cb, 1);\n"
    "}\n";

void try_input(input *in) {
    static elf_file idle;
    static elf_file busy;
    if (!idle.bytes) {
        idle = really_compile("void kernel_main() {}");
        busy = really_compile(USES_A_CB);
    }
    static void (*const kinds[])(input *, tw_device *) = {try_program, try_tensor, try_plan, try_plan};
    tw_device *device = open_device(in);
    void (*const try_one)(input *, tw_device *) = PICK_FROM(in, kinds);
    uint32_t left = try_one == try_plan ? 2 : 8; /* a planner's search takes the longest */
    do {
        compiler_output = try_one == try_program && maybe(in) ? busy : idle;
        try_one(in, device);
    } while (--left && has_more(in));
    tw_device_close(device);
}
