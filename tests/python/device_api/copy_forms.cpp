// Copies an interleaved DRAM tensor's tiles to another's, in whichever form of the API the launch picks.
#include "api/dataflow/dataflow_buffer.h"
#include "api/dataflow/endpoints.h"
#include "api/tensor/noc_traits.h"
#include "dataflow_api.h"
#include "experimental/noc.h"

enum Case {
    address_generators,
    power_of_two_generators,
    bank_tables,
    stateful,
    state_left_by_a_plain_read,
    transaction_ids,
    polled_transaction_ids,
    posted_writes,
    inline_writes,
    objects,
    stateful_objects,
    banks_and_zeros,
    older_objects,
    page_ranges,
    memory_routines
};

constexpr uint32_t bytes = 2048, half = bytes / 2;
constexpr auto in_args = TensorAccessorArgs<0>();
constexpr auto out_args = TensorAccessorArgs<in_args.next_compile_time_args_offset()>();

void kernel_main() {
    const uint32_t pages = get_common_arg_val<uint32_t>(3);
    const uint32_t from = get_common_arg_val<uint32_t>(0), to = get_common_arg_val<uint32_t>(1);
    const auto in = TensorAccessor(in_args, from);
    const auto out = TensorAccessor(out_args, to);
    const Noc noc;
    CircularBuffer buffer(0);
    buffer.reserve_back(2);
    const uint32_t here = buffer.get_write_ptr(), spare = here + bytes;
    const auto at_back = use<CircularBuffer::AddrSelector::WRITE_PTR>(buffer);
    const CoreLocalMem<uint32_t> words(here);

    for (uint32_t page = 0; page < pages; ++page) {
        const uint64_t source = in.get_noc_addr(page), target = out.get_noc_addr(page);
        switch (get_common_arg_val<uint32_t>(2)) {
        case address_generators: {
            const InterleavedAddrGenFast<true> fast = {
                .bank_base_address = from, .page_size = bytes, .data_format = DataFormat::Float16_b};
            const InterleavedAddrGen<true> plain = {.bank_base_address = to, .page_size = bytes};
            noc_async_read_tile(page, fast, here);
            noc_async_read_barrier();
            noc_async_write(here, get_noc_addr(page, plain), bytes);
            break;
        }
        case power_of_two_generators:
            noc_async_read_page(page, InterleavedPow2AddrGenFast<true>{from, 11}, here);
            noc_async_read_barrier();
            noc_async_write_tile(page, get_interleaved_addr_gen<true, true>(to, 11), here);
            break;
        case bank_tables: {
            const uint32_t bank = page % NUM_DRAM_BANKS;
            const uint32_t address = from + page / NUM_DRAM_BANKS * bytes + bank_to_dram_offset[bank];
            noc_async_read(get_noc_addr_helper(dram_bank_to_noc_xy[noc_index][bank], address), here, bytes);
            noc_async_read_barrier();
            noc_async_write(here, target, bytes);
            break;
        }
        case stateful:
            noc_async_read_one_packet_set_state(source, half);
            noc_async_read_one_packet_with_state(source, here);
            noc_async_read_with_state(source + half, here + half, half);
            noc_async_read_barrier();
            noc_async_write_one_packet_set_state(target, half);
            noc_async_write_one_packet_with_state(here, target);
            noc_async_write_with_state(here + half, target + half, half);
            break;
        case state_left_by_a_plain_read:
            noc_async_read_one_packet_set_state(in.get_noc_addr((page + 1) % pages), 64);
            noc_async_read(source, here, half);
            noc_async_read_one_packet_with_state(source + half, here + half);
            noc_async_read_barrier();
            noc_async_write(here, target, bytes);
            break;
        case transaction_ids:
            noc_async_read_set_trid(3);
            noc_async_read(source, here, half);
            noc_async_read_set_trid(4);
            noc_async_read_one_packet_with_state_with_trid(source, half, here + half, 4);
            noc_async_read_barrier_with_trid(3);
            noc_async_write_one_packet_with_trid(here, target, half, 5);
            noc_async_read_barrier_with_trid(4);
            noc_async_write_one_packet_with_trid_with_state(here + half, target + half, half, 6);
            noc_async_write_barrier_with_trid(5);
            noc_async_write_barrier_with_trid(6);
            noc_async_write_set_trid(0);
            continue;
        case polled_transaction_ids:
            noc.async_read<NocOptions::TXN_ID>(in, buffer, bytes, {.page_id = page}, {}, {.trid = 2});
            while (!noc.is_read_trid_flushed(2)) {
            }
            noc.async_write<NocOptions::TXN_ID>(at_back, out, bytes, {}, {.page_id = page}, {.trid = 1});
            noc.async_write_barrier<NocOptions::TXN_ID>({.trid = 1});
            noc_async_write_set_trid(0);
            continue;
        case posted_writes:
            noc_async_read(source, here, bytes);
            noc_async_read_barrier();
            noc_async_write_one_packet<true, true>(here, target, bytes);
            noc_async_posted_writes_flushed();
            continue;
        case inline_writes:
            noc_async_read(source, here, bytes);
            noc_async_read_barrier();
            noc_inline_dw_write_set_state(get_noc_addr(spare));
            for (uint32_t i = 0; i < bytes / 4; i += 2) {
                noc_inline_dw_write(get_noc_addr(spare + 4 * i), words[i]);
                noc_inline_dw_write_with_state<true, true, false, false, true>(words[i + 1], spare + 4 * i + 4);
            }
            noc_async_write_barrier();
            noc_async_write(spare, target, bytes);
            break;
        case objects:
            noc.async_read(in, DataflowBuffer(0), half, {.page_id = page}, {});
            noc.async_read(in, words, half, {.page_id = page, .offset_bytes = half}, {.offset_bytes = half});
            noc.async_read_barrier();
            noc.async_write(at_back, AbstractTensorAccessorWrapper(out), bytes, {}, {.page_id = page});
            break;
        case stateful_objects:
            noc.set_async_read_state<NocOptions::DEFAULT, bytes>(in, bytes, {.page_id = page});
            noc.async_read_with_state<NocOptions::DEFAULT, bytes>(in, buffer, 0, {.page_id = page}, {});
            noc.async_read_barrier();
            noc.set_async_write_state(out, 0, {.page_id = page});
            noc.async_write_with_state(words, out, bytes, {}, {.page_id = page});
            break;
        case banks_and_zeros: {
            const AllocatorBank<AllocatorBankType::DRAM> dram;
            const uint32_t bank = page % NUM_DRAM_BANKS, offset = page / NUM_DRAM_BANKS * bytes;
            noc.async_read(dram, buffer, bytes, {.bank_id = bank, .addr = from + offset}, {});
            noc.async_write_zeros(buffer, bytes, {.offset_bytes = bytes});
            noc.write_zeros_l1_barrier();
            for (uint32_t i = 0; i < bytes / 4; ++i) {
                (words + bytes / 4)[i] |= words[i];
            }
            noc.async_write(UnicastEndpoint(), dram, bytes, {.addr = spare}, {.bank_id = bank, .addr = to + offset});
            break;
        }
        case older_objects: {
            using Older = experimental::Noc;
            const Older older;
            older.async_read<Older::TxnIdMode::ENABLED>(in, experimental::CircularBuffer(0), bytes, {.page_id = page},
                                                        {}, NOC_UNICAST_WRITE_VC, 7);
            older.async_read_barrier<Older::BarrierMode::TXN_ID>(7);
            older.async_write(at_back, out, bytes, {}, {.page_id = page});
            break;
        }
        case page_ranges:
            for (const auto &each : in.pages(page, page + 1)) {
                noc.async_read(each, buffer, bytes, {}, {});
                noc.async_read_barrier();
                noc_async_write_page(each.page_id(), out, here);
            }
            break;
        case memory_routines: {
            // Lengths and offsets vary with the page, to meet every alignment.
            auto *first = reinterpret_cast<char *>(here), *second = reinterpret_cast<char *>(spare);
            noc_async_read(source, here, bytes);
            noc_async_read_barrier();
            __builtin_memcpy(second, first, bytes - page);
            __builtin_memcpy(second + bytes - page, first + bytes - page, page);
            __builtin_memmove(first + page, first, bytes - page);
            __builtin_memmove(first, first + page, bytes - page);
            __builtin_memset(first + page, 0x5A, 41 + page);
            const bool moved = __builtin_memcmp(first + 99, second + 99, bytes - 99 - page) == 0;
            const bool set = first[page] == 0x5A && first[2 * page + 40] == 0x5A &&
                             first[2 * page + 41] == second[2 * page + 41] &&
                             __builtin_memcmp(first, second, 64 + page);
            noc_async_write(moved && set ? spare : here, target, bytes);
            break;
        }
        }
        noc_async_write_barrier();
    }
}
