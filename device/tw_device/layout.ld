/* Where a kernel's parts go. The two bases come from tw_abi/memory_map.h by way of the command line. */
ENTRY(_start)

/* A kernel may bring its own. */
PROVIDE(memcpy = tw_memcpy);
PROVIDE(memmove = tw_memmove);
PROVIDE(memset = tw_memset);
PROVIDE(memcmp = tw_memcmp);
PROVIDE(strlen = tw_strlen);
PROVIDE(atexit = tw_return);
PROVIDE(abort = tw_abort);
PROVIDE(__cxa_pure_virtual = tw_abort);

SECTIONS {
    . = TW_CODE_BASE;
    /* The linker drops only the routines of start.cpp that are not called. */
    .text : { KEEP(*(.text .text.startup .text.exit)) *(.text.*) }
    .strings : { *(.rodata.str* .rodata.*.str1.*) }

    . = TW_DATA_BASE;
    .data : {
        KEEP(*(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*))
    }
    .bss : { KEEP(*(.sbss .sbss.* .bss .bss.* COMMON)) }

    .tw_refused 0 : { KEEP(*(.tw_refused)) }

    /DISCARD/ : { *(.eh_frame .init_array* .fini_array* .tdata* .tbss* .comment) }
}
