#define INTERPRET tw_interpret_checked
#define CHECKED true
#include "chip/interpreter.inc"
