#define INTERPRET tw_interpret_checked
#define CHECKED true
#include "riscv/interpreter.inc"
