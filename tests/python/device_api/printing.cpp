// Prints in both styles, with a corner of a tensor's first tile, then asserts its argument.
#include "api/debug/dprint.h"
#include "api/debug/dprint_pages.h"

void kernel_main() {
    const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
    cb_reserve_back(0, 1);
    noc_async_read_page(0, tensor, get_write_ptr(0));
    noc_async_read_barrier();

    char made[] = {'o', static_cast<char>('j' + get_common_arg_val<uint32_t>(1)), '\0'};
    DPRINT("{} {} {} {} {} {}\n", -5, uint64_t{1} << 40, 0.1F, 100.0F, true, made);
    DPRINT("{1:#06x}|{0:*^7}|{2:+.2f}|{{{3:>3}}}|{9}\n", "mid", 255U, 2.5F, 'c');
    DPRINT << "old " << HEX() << 255 << DEC() << SETW(4) << 7 << ' ' << BF16(0x3FC0) << ' ';
    DPRINT << FIXED() << SETPRECISION(1) << 0.25F + 1 << ENDL();
    DPRINT_DATA0("on NoC {}\n", 0);
    DPRINT_DATA0({ DPRINT << "and again" << ENDL(); })
    DPRINT_DATA1("never\n");
    DPRINT("{}", TSLICE(0, 0, SliceRange{.h0 = 15, .h1 = 17, .hs = 1, .w0 = 14, .w1 = 19, .ws = 2}, TSLICE_INPUT_CB));
    DPRINT << "unfinished";
    ASSERT(get_common_arg_val<uint32_t>(1) == 1);
}
