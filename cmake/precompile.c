/* Run by the build: precompiles one of the headers that kernels start from. */
#include <stdio.h>
#include <unistd.h>

#include "compiler/toolchain.h"

int main(int count, char **arguments) {
    tw_arena arena = {0};
    tw_toolchain toolchain;
    tw_error error;
    if (count != 3 || tw_toolchain_find(NULL, &arena, &toolchain, &error) != TW_OK) {
        fprintf(stderr, "%s\n", count == 3 ? error.message : "usage: precompile HEADER OUTPUT");
        return 1;
    }
    char **command = tw_toolchain_precompile_command(&toolchain, arguments[1], arguments[2], &arena);
    if (!arena.failed) {
        execv(command[0], command);
    }
    perror(toolchain.program);
    return 1;
}
