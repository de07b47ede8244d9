// The object API as it was in namespace `experimental`, where each option had an enumeration of its own.
#pragma once

#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"

#ifndef COMPILE_FOR_TRISC
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/tensor/noc_traits.h"
#endif

namespace experimental {

using ::CircularBuffer;
using ::CoreLocalMem;
using ::DataflowBuffer;

#ifndef COMPILE_FOR_TRISC
using ::AllocatorBank;
using ::AllocatorBankType;
using ::MulticastEndpoint;
using ::noc_traits_t;
using ::PageView;
using ::ShardView;
using ::UnicastEndpoint;
using ::use;

class Noc : public ::Noc {
    using Newer = ::Noc;
    static constexpr uint32_t any_size = NOC_MAX_BURST_SIZE + 1;

public:
    // Each value is that of the NocOptions that it stands for.
    enum class TxnIdMode { DISABLED, ENABLED = int(NocOptions::TXN_ID) };
    enum class BarrierMode { FULL, TXN_ID = int(NocOptions::TXN_ID) };
    enum class ResponseMode { NON_POSTED, POSTED = int(NocOptions::POSTED) };
    enum class VcSelection { DEFAULT, CUSTOM = int(NocOptions::CUSTOM_VC) };
    enum class McastMode { EXCLUDE_SRC, INCLUDE_SRC = int(NocOptions::MCAST_INCL_SRC) };

    using Newer::Newer;

    template <TxnIdMode tagged = TxnIdMode::DISABLED, uint32_t = 0, bool = true, typename Source, typename Target>
    TW_INLINE void async_read(const Source& source, const Target& target, uint32_t bytes,
                              const src_args_t<Source>& from, const dst_args_t<Target>& to,
                              uint32_t channel = NOC_UNICAST_WRITE_VC, uint32_t id = INVALID_TXN_ID) const {
        Newer::async_read<NocOptions(tagged) | NocOptions::CUSTOM_VC>(source, target, bytes, from, to, {channel, id});
    }

    template <VcSelection = VcSelection::DEFAULT, uint32_t most = any_size, typename Source>
    TW_INLINE void set_async_read_state(const Source& source, uint32_t bytes, const src_args_t<Source>& from,
                                        uint8_t = 0) const {
        Newer::set_async_read_state<NocOptions::DEFAULT, most>(source, bytes, from);
    }

    template <VcSelection = VcSelection::DEFAULT, uint32_t most = any_size, typename Source, typename Target>
    TW_INLINE void async_read_with_state(const Source& source, const Target& target, uint32_t bytes,
                                         const src_args_t<Source>& from, const dst_args_t<Target>& to,
                                         uint8_t = 0) const {
        Newer::async_read_with_state<NocOptions::DEFAULT, most>(source, target, bytes, from, to);
    }

    template <TxnIdMode tagged = TxnIdMode::DISABLED, ResponseMode response = ResponseMode::NON_POSTED, uint32_t = 0,
              bool = true, typename Source, typename Target>
    TW_INLINE void async_write(const Source& source, const Target& target, uint32_t bytes,
                               const src_args_t<Source>& from, const dst_args_t<Target>& to,
                               uint32_t channel = NOC_UNICAST_WRITE_VC, uint32_t id = INVALID_TXN_ID) const {
        constexpr NocOptions options = NocOptions(tagged) | NocOptions(response) | NocOptions::CUSTOM_VC;
        Newer::async_write<options>(source, target, bytes, from, to, {channel, id});
    }

    template <McastMode mode = McastMode::EXCLUDE_SRC, TxnIdMode tagged = TxnIdMode::DISABLED,
              ResponseMode response = ResponseMode::NON_POSTED, uint32_t = 0, bool = true, typename Source,
              typename Target>
    TW_INLINE void async_write_multicast(const Source& source, const Target& target, uint32_t bytes, uint32_t num_dests,
                                         const src_args_t<Source>& from, const dst_args_mcast_t<Target>& to,
                                         bool linked = false, uint32_t = INVALID_TXN_ID) const {
        constexpr NocOptions options = NocOptions(mode) | NocOptions(tagged) | NocOptions(response);
        Newer::async_write_multicast<options>(source, target, bytes, num_dests, from, to, linked);
    }

    template <ResponseMode response = ResponseMode::NON_POSTED, uint32_t most = any_size, typename Target>
    TW_INLINE void set_async_write_state(const Target& target, uint32_t bytes, const dst_args_t<Target>& to,
                                         uint8_t channel = NOC_UNICAST_WRITE_VC) const {
        Newer::set_async_write_state<NocOptions(response), most>(target, bytes, to, {channel});
    }

    template <ResponseMode = ResponseMode::NON_POSTED, uint32_t most = any_size, typename Source, typename Target>
    TW_INLINE void async_write_with_state(const Source& source, const Target& target, uint32_t bytes,
                                          const src_args_t<Source>& from, const dst_args_t<Target>& to,
                                          uint8_t = NOC_UNICAST_WRITE_VC) const {
        Newer::async_write_with_state<NocOptions::DEFAULT, most>(source, target, bytes, from, to);
    }

    template <TxnIdMode = TxnIdMode::DISABLED, InlineWriteDst = InlineWriteDst::DEFAULT,
              ResponseMode response = ResponseMode::NON_POSTED, typename Target>
    TW_INLINE void inline_dw_write(const Target& target, uint32_t value, const dst_args_t<Target>& to,
                                   uint8_t byte_enables = 0xF, uint32_t channel = NOC_UNICAST_WRITE_VC,
                                   uint32_t = INVALID_TXN_ID) const {
        Newer::inline_dw_write<NocOptions(response) | NocOptions::CUSTOM_VC>(target, value, to, byte_enables,
                                                                             {channel});
    }

    template <BarrierMode mode = BarrierMode::FULL>
    TW_INLINE void async_read_barrier(uint32_t id = INVALID_TXN_ID) const {
        Newer::async_read_barrier<NocOptions(mode)>({.trid = id});
    }

    template <BarrierMode mode = BarrierMode::FULL>
    TW_INLINE void async_write_barrier(uint32_t id = INVALID_TXN_ID) const {
        Newer::async_write_barrier<NocOptions(mode)>({.trid = id});
    }

    template <ResponseMode response = ResponseMode::NON_POSTED, BarrierMode mode = BarrierMode::FULL>
    TW_INLINE void async_writes_flushed(uint32_t id = INVALID_TXN_ID) const {
        Newer::async_writes_flushed<NocOptions(response) | NocOptions(mode)>({.trid = id});
    }
};

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX>
class Semaphore : public ::Semaphore<type> {
public:
    TW_INLINE explicit Semaphore(uint32_t id) : ::Semaphore<type>(id) {}

    template <Noc::McastMode mode = Noc::McastMode::EXCLUDE_SRC, typename... Arguments>
    TW_INLINE void set_multicast(const Arguments&... arguments) const {
        ::Semaphore<type>::template set_multicast<NocOptions(mode)>(arguments...);
    }
};
#endif

}  // namespace experimental
