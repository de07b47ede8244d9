/* The SIMD back ends, and the one way to choose among them. All give the same bits.
 *
 * The build compiles each source named *_simd.c once for each back end, with TW_WIDTH set to its lanes. Such a source
 * defines its one external name, a table or a function, as TW_BACKEND(name). */
#pragma once

typedef enum { TW_SIMD_PORTABLE, TW_SIMD_AVX2, TW_SIMD_AVX512 } tw_simd;

/* The widest that this CPU runs; it runs the narrower ones too. */
tw_simd tw_simd_best(void);

#define TW_PASTE_WIDTH(name, width) name##_x##width
#define TW_EXPAND_WIDTH(name, width) TW_PASTE_WIDTH(name, width)
#define TW_BACKEND(name) TW_EXPAND_WIDTH(name, TW_WIDTH)

#define TW_DECLARE_BACKENDS(type, name) extern type name##_x4, name##_x8, name##_x16

/* The address of `name` in a back end. */
#ifdef __x86_64__
#define TW_SELECT_BACKEND(name, simd) \
    ((simd) == TW_SIMD_AVX512 ? &name##_x16 : (simd) == TW_SIMD_AVX2 ? &name##_x8 : &name##_x4)
#else
#define TW_SELECT_BACKEND(name, simd) ((void)(simd), &name##_x4)
#endif
