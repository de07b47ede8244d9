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
    .text : { *(.text .text.*) }
    .strings : { *(.rodata.str* .rodata.*.str1.*) }

    . = TW_DATA_BASE;
    .data : {
        tw_constructors_begin = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        tw_constructors_end = .;
        *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
    }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }

    /DISCARD/ : { *(.eh_frame .fini_array .comment) }
}
