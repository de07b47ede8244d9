/* Prints a value for TT_METAL_SIMULATOR, as `tilewright simulator` does, for an installation without Python. */
#include <stdio.h>
#include <tilewright/simulator.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s CHIP FOLDER\n", argv[0]);
        return 2;
    }
    char *library = NULL;
    tw_error error;
    if (tw_simulator_prepare(argv[1], argv[2], &library, &error) != TW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    puts(library);
    tw_text_free(library);
    return 0;
}
