// The object API's NoC. What it can move data to and from is whatever has a noc_traits_t.
#pragma once

#include "api/dataflow/dataflow_api.h"

template <typename Endpoint>
struct noc_traits_t;

enum class NocOptions : uint32_t {
    DEFAULT = 0,
    TXN_ID = 1,
    POSTED = 2,
    CUSTOM_VC = 4,
    MCAST_INCL_SRC = 8,
    INLINE_L1 = 16,
    INLINE_REG = 32
};

constexpr NocOptions operator|(NocOptions left, NocOptions right) {
    return NocOptions(uint32_t(left) | uint32_t(right));
}
constexpr bool has_flag(NocOptions options, NocOptions flag) { return uint32_t(options) & uint32_t(flag); }

struct NocOptVals {
    uint32_t vc = NOC_UNICAST_WRITE_VC;
    uint32_t trid = 0;
};

class Noc {
public:
    enum class AddressType { NOC, LOCAL_L1 };
    static constexpr uint32_t INVALID_TXN_ID = 0xFFFFFFFF;

    template <typename Endpoint>
    using src_args_t = typename noc_traits_t<Endpoint>::src_args_type;
    template <typename Endpoint>
    using dst_args_t = typename noc_traits_t<Endpoint>::dst_args_type;
    template <typename Endpoint>
    using dst_args_mcast_t = typename noc_traits_t<Endpoint>::dst_args_mcast_type;

    constexpr Noc() = default;
    constexpr explicit Noc(uint8_t id) : id_(id) {}

    constexpr uint8_t get_noc_id() const { return id_; }
    TW_INLINE bool is_local_bank(uint32_t x, uint32_t y) const { return tw_device::is_own_core(x, y, id_); }
    TW_INLINE bool is_local_addr(uint64_t address) const { return tw_device::is_own_address(address, id_); }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, bool = true,
              typename Source, typename Target>
    TW_INLINE void async_read(const Source& source, const Target& target, uint32_t bytes,
                              const src_args_t<Source>& from, const dst_args_t<Target>& to,
                              const NocOptVals& values = {}) const {
        tag_reads<options>(values);
        tw_device::read(remote_source(source, from), local_target(target, to), bytes, id_, channel<options>(values),
                        tw_device::packet_flag(most));
    }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, typename Source>
    TW_INLINE void set_async_read_state(const Source& source, uint32_t bytes, const src_args_t<Source>& from,
                                        const NocOptVals& values = {}) const {
        tw_device::set_read_state<has_flag(options, NocOptions::CUSTOM_VC)>(remote_source(source, from), id_,
                                                                            values.vc);
        if constexpr (most <= NOC_MAX_BURST_SIZE) {
            tw_device::ReadCommand::set_length(bytes, id_);
        }
        tag_reads<options>(values);
    }

    // A transfer of one packet keeps the length that the state was given.
    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, typename Source,
              typename Target>
    TW_INLINE void async_read_with_state(const Source& source, const Target& target, uint32_t bytes,
                                         const src_args_t<Source>& from, const dst_args_t<Target>& to,
                                         const NocOptVals& = {}) const {
        if constexpr (most > NOC_MAX_BURST_SIZE && !has_flag(options, NocOptions::TXN_ID)) {
            noc_async_read_with_state(remote_source(source, from), local_target(target, to), bytes, id_);
        } else {
            noc_async_read_one_packet_with_state(remote_source(source, from), local_target(target, to), 0, id_);
        }
    }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, bool = true,
              typename Source, typename Target>
    TW_INLINE void async_write(const Source& source, const Target& target, uint32_t bytes,
                               const src_args_t<Source>& from, const dst_args_t<Target>& to,
                               const NocOptVals& values = {}) const {
        if constexpr (has_flag(options, NocOptions::TXN_ID)) {
            noc_async_write_set_trid(values.trid, id_);
        }
        const uint32_t flags =
            tw_device::noc_flags(id_, channel<options>(values), has_flag(options, NocOptions::POSTED));
        tw_device::write(local_source(source, from), remote_target(target, to), bytes, id_,
                         flags | tw_device::packet_flag(most));
    }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, bool = true,
              typename Source, typename Target>
    TW_INLINE void async_write_multicast(const Source& source, const Target& target, uint32_t bytes, uint32_t num_dests,
                                         const src_args_t<Source>& from, const dst_args_mcast_t<Target>& to,
                                         bool linked = false) const {
        static_assert(!has_flag(options, NocOptions::TXN_ID | NocOptions::POSTED),
                      "a multicast can neither have a transaction id nor be posted");
        const uint64_t address = noc_traits_t<Target>::template dst_addr_mcast<AddressType::NOC>(target, *this, to);
        const bool loopback = has_flag(options, NocOptions::MCAST_INCL_SRC);
        tw_device::write(local_source(source, from), address, bytes, id_,
                         tw_device::multicast_flags(id_, NOC_MULTICAST_WRITE_VC, linked, loopback) |
                             (loopback ? 0 : tw_device::packet_flag(most)),
                         num_dests);
    }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, typename Target>
    TW_INLINE void set_async_write_state(const Target& target, uint32_t bytes, const dst_args_t<Target>& to,
                                         const NocOptVals& values = {}) const {
        noc_async_write_set_state<has_flag(options, NocOptions::POSTED)>(remote_target(target, to), id_, values.vc);
        if constexpr (most <= NOC_MAX_BURST_SIZE) {
            tw_device::WriteCommand::set_length(bytes, id_);
        }
    }

    template <NocOptions options = NocOptions::DEFAULT, uint32_t most = NOC_MAX_BURST_SIZE + 1, typename Source,
              typename Target>
    TW_INLINE void async_write_with_state(const Source& source, const Target& target, uint32_t bytes,
                                          const src_args_t<Source>& from, const dst_args_t<Target>& to,
                                          const NocOptVals& = {}) const {
        if constexpr (most > NOC_MAX_BURST_SIZE) {
            tw_device::WriteCommand::bytes[id_] = bytes;
        }
        tw_device::write_with_state(local_source(source, from), remote_target(target, to), id_,
                                    has_flag(options, NocOptions::POSTED), tw_device::packet_flag(most));
    }

    template <NocOptions options = NocOptions::DEFAULT, typename Target>
    TW_INLINE void inline_dw_write(const Target& target, uint32_t value, const dst_args_t<Target>& to,
                                   uint8_t byte_enables = 0xF, const NocOptVals& values = {}) const {
        constexpr bool is_true = has_flag(options, NocOptions::INLINE_REG) && !has_flag(options, NocOptions::INLINE_L1);
        noc_inline_dw_write<is_true ? InlineWriteDst::REG : InlineWriteDst::DEFAULT,
                            has_flag(options, NocOptions::POSTED)>(remote_target(target, to), value, byte_enables, id_,
                                                                   channel<options>(values));
    }

    // Zeroes local memory by reading the core's block of zeros.
    template <typename Target>
    TW_INLINE void async_write_zeros(const Target& target, uint32_t bytes, const dst_args_t<Target>& to = {}) const {
        const uint32_t start = local_target(target, to);
        for (uint32_t done = 0; done < bytes; done += MEM_ZEROS_SIZE) {
            const uint32_t part = bytes - done < MEM_ZEROS_SIZE ? bytes - done : MEM_ZEROS_SIZE;
            noc_async_read(get_noc_addr(MEM_ZEROS_BASE, id_), start + done, part, id_);
        }
    }

    // Zeroes part of a tensor from local memory that holds zeros for one packet.
    template <typename Target, typename Zeros>
    TW_INLINE void async_write_zeros(const Target& target, uint32_t bytes, const dst_args_t<Target>& to,
                                     const Zeros& zeros) const {
        const uint64_t start = remote_target(target, to);
        for (uint32_t done = 0; done < bytes; done += NOC_MAX_BURST_SIZE) {
            const uint32_t part = bytes - done < NOC_MAX_BURST_SIZE ? bytes - done : NOC_MAX_BURST_SIZE;
            noc_async_write(local_source(zeros, {}), start + done, part, id_);
        }
    }

    template <NocOptions options = NocOptions::DEFAULT>
    TW_INLINE void async_read_barrier(const NocOptVals& values = {}) const {
        wait<options>(TW_READS_LANDED, values);
    }

    template <NocOptions options = NocOptions::DEFAULT>
    TW_INLINE void async_write_barrier(const NocOptVals& values = {}) const {
        wait<options>(TW_WRITES_ACKNOWLEDGED, values);
    }

    template <NocOptions options = NocOptions::DEFAULT>
    TW_INLINE void async_writes_flushed(const NocOptVals& values = {}) const {
        wait<options>(has_flag(options, NocOptions::POSTED) ? TW_POSTED_WRITES_SENT : TW_WRITES_SENT, values);
    }

    TW_INLINE bool is_read_trid_flushed(uint32_t id) const {
        return ncrisc_noc_read_with_transaction_id_flushed(id_, id);
    }
    TW_INLINE void async_atomic_barrier() const { noc_async_atomic_barrier(id_); }
    TW_INLINE void async_full_barrier() const { noc_async_full_barrier(id_); }
    TW_INLINE void write_zeros_l1_barrier() const { noc_async_read_barrier(id_); }
    TW_INLINE void write_zeros_dram_barrier() const { noc_async_write_barrier(id_); }

private:
    template <typename Source>
    TW_INLINE uint32_t local_source(const Source& source, const src_args_t<Source>& from) const {
        return noc_traits_t<Source>::template src_addr<AddressType::LOCAL_L1>(source, *this, from);
    }

    template <typename Source>
    TW_INLINE uint64_t remote_source(const Source& source, const src_args_t<Source>& from) const {
        return noc_traits_t<Source>::template src_addr<AddressType::NOC>(source, *this, from);
    }

    template <typename Target>
    TW_INLINE uint32_t local_target(const Target& target, const dst_args_t<Target>& to) const {
        return noc_traits_t<Target>::template dst_addr<AddressType::LOCAL_L1>(target, *this, to);
    }

    template <typename Target>
    TW_INLINE uint64_t remote_target(const Target& target, const dst_args_t<Target>& to) const {
        return noc_traits_t<Target>::template dst_addr<AddressType::NOC>(target, *this, to);
    }

    template <NocOptions options>
    static constexpr uint32_t channel(const NocOptVals& values) {
        return has_flag(options, NocOptions::CUSTOM_VC) ? values.vc : NOC_UNICAST_WRITE_VC;
    }

    template <NocOptions options>
    TW_INLINE void tag_reads(const NocOptVals& values) const {
        if constexpr (has_flag(options, NocOptions::TXN_ID)) {
            noc_async_read_set_trid(values.trid, id_);
        }
    }

    template <NocOptions options>
    TW_INLINE void wait(tw_niu_counter milestone, const NocOptVals& values) const {
        tw_device::wait_for(milestone, id_, has_flag(options, NocOptions::TXN_ID) ? values.trid : TW_ANY_TRANSACTION);
    }

    uint8_t id_ = noc_index;
    TW_KEEP_IN_REGISTERS;
};

namespace tw_device {

// The traits of an endpoint whose address is the same as a source and as a target. `Traits::address` gives it.
template <typename Traits, typename Args>
struct EitherWay {
    using src_args_type = Args;
    using dst_args_type = Args;

    template <Noc::AddressType, typename Endpoint>
    static TW_INLINE auto src_addr(const Endpoint& endpoint, const Noc& noc, const Args& args) {
        return Traits::address(endpoint, args, noc.get_noc_id());
    }

    template <Noc::AddressType type, typename Endpoint>
    static TW_INLINE auto dst_addr(const Endpoint& endpoint, const Noc& noc, const Args& args) {
        return src_addr<type>(endpoint, noc, args);
    }
};

struct OffsetArgs {
    uint32_t offset_bytes = 0;
};

// The traits of memory on this core. `Traits::source` and `Traits::target` say where it starts.
template <typename Traits>
struct LocalMemory {
    using src_args_type = OffsetArgs;
    using dst_args_type = OffsetArgs;

    struct dst_args_mcast_type {
        uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0, offset_bytes = 0;
    };

    template <Noc::AddressType type, typename Memory>
    static TW_INLINE uint32_t src_addr(const Memory& memory, const Noc&, const OffsetArgs& args) {
        static_assert(type == Noc::AddressType::LOCAL_L1, "local memory cannot be the far end of a transfer");
        return Traits::source(memory) + args.offset_bytes;
    }

    template <Noc::AddressType type, typename Memory>
    static TW_INLINE uint32_t dst_addr(const Memory& memory, const Noc&, const OffsetArgs& args) {
        static_assert(type == Noc::AddressType::LOCAL_L1, "local memory cannot be the far end of a transfer");
        return Traits::target(memory) + args.offset_bytes;
    }

    template <Noc::AddressType, typename Memory>
    static TW_INLINE uint64_t dst_addr_mcast(const Memory& memory, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end,
                                      Traits::target(memory) + args.offset_bytes);
    }
};

}  // namespace tw_device

using DataflowBufferArgs = tw_device::OffsetArgs;

// Kernels count on these coming with it.
#include "api/dataflow/endpoints.h"
#include "api/tensor/noc_traits.h"
