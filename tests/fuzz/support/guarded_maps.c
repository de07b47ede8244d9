/* L1 and DRAM are mapped, and ASan watches only the heap. Here each mapping lies between two forbidden ranges that are
 * wider than a 32-bit offset reaches. The linker sends the library's calls this way. */
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

static const size_t GUARD_BYTES = (size_t)1 << 33;

void *__real_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
int __real_munmap(void *address, size_t bytes);
void *__real_mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...);

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
    uint8_t *all =
        __real_mmap(address, bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return all == MAP_FAILED ? all : __real_mmap(all + GUARD_BYTES, bytes, protection, flags | MAP_FIXED, file, offset);
}

int __wrap_munmap(void *address, size_t bytes) {
    return __real_munmap((uint8_t *)address - GUARD_BYTES, bytes + 2 * GUARD_BYTES);
}

/* It always moves, so that a pointer kept across it is found. */
void *__wrap_mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...) {
    void *place = __wrap_mmap(NULL, new_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    void *moved = place == MAP_FAILED ? place : __real_mremap(address, bytes, new_bytes, flags | MREMAP_FIXED, place);
    if (moved != MAP_FAILED) {
        __wrap_munmap(address, bytes);
    }
    return moved;
}

/* Clearing a huge page for each bank of each input's device would take most of the time. */
int __wrap_madvise(void *address, size_t bytes, int advice) {
    (void)address, (void)bytes, (void)advice;
    return 0;
}
