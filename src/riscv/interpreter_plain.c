#define INTERPRET tw_interpret
#define CHECKED false
#include "riscv/interpreter.inc"
