#define INTERPRET tw_interpret
#define CHECKED false
#include "chip/interpreter.inc"
