/* What a build costs when it is compiled, when it is on disk and when it is in memory. */
#include <stdio.h>
#include <sys/resource.h>

#include "compiler/cache/files.h"
#include "support/kernel_workshop.h"

enum { WARM_BUILDS = 10000 };

static const char COPY[] =
    "void kernel_main() {\n"
    "    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0));\n"
    "    for (uint32_t page = 0; page < get_arg_val<uint32_t>(1); ++page) {\n"
    "        cb_reserve_back(0, 1);\n"
    "        noc_async_read_page(page, tensor, get_write_ptr(0));\n"
    "        noc_async_read_barrier();\n"
    "        cb_push_back(0, 1);\n"
    "    }\n"
    "}\n";

static double cpu_microseconds(void) {
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return 1e6 * (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) +
           1e-3 * (double)tw_clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

static bool report(workshop *shop, const char *name, int builds) {
    const double start = cpu_microseconds();
    for (int i = 0; i < builds; i++) {
        if (workshop_build(shop) != TW_OK) {
            puts(shop->error.message);
            return false;
        }
    }
    printf("a reader, %-9s %9.1f us of CPU\n", name, (cpu_microseconds() - start) / builds);
    return true;
}

int main(void) {
    void *state = NULL;
    workshop_open(&state);
    workshop *shop = state;
    shop->kernel.source = workshop_write(shop, "reader.cpp", COPY);
    shop->kernel.compile_args = (tw_words){(const uint32_t[]){2, 2048}, 2};
    bool built = report(shop, "compiled", 1);
    workshop_restart(shop, NULL);
    built = built && report(shop, "on disk", 1) && report(shop, "in memory", WARM_BUILDS);
    workshop_close(&state);
    return !built;
}
