SECTIONS { .text : { *(.entry) *(.text* .rodata* .srodata* .data* .sdata*) } }
