"""The cores' atomic instructions, and what the checker makes of them."""

import pytest
import torch
import ttnn
from building import findings
from parity.snippet import CORE, FRAME, run, text_kernel
from support import accessor_args, cb, launch, semaphores, upload

import tilewright

OLD, OPERAND = 0xFFFFFFF5, 6
RESULTS = {"add": 0xFFFFFFFB, "swap": 6, "xor": 0xFFFFFFF3, "or": 0xFFFFFFF7, "and": 4}
RESULTS |= {"min": OLD, "max": 6, "minu": 6, "maxu": OLD}


@pytest.mark.parametrize("name", RESULTS)
def test_an_instruction_gives_the_old_word_and_leaves_the_new(device, name):
    body = f"""words(source)[0] = argument(0); uint32_t old;
    asm volatile("amo{name}.w %0, %1, (%2)" : "=r"(old) : "r"(argument(1)), "r"(source) : "memory");
    result[0] = old; result[1] = words(source)[0];"""
    assert run(device, body, args=[OLD, OPERAND])[:2] == [OLD, RESULTS[name]]


def test_a_std_atomic_in_private_ram_can_be_loaded_and_stored_but_not_updated(device):
    before = "std::atomic<uint32_t> count;"
    assert run(device, "count = 4; result[0] = count;", before)[0] == 4
    with pytest.raises(tilewright.KernelError, match="atomics reach only L1"):
        run(device, "result[0] = ++count;", before)


@pytest.mark.parametrize(
    "call", ["__sync_val_compare_and_swap((uint32_t*)source, 1, 2)", "__atomic_fetch_add((uint8_t*)source, 1, 5)"]
)
def test_what_the_cores_lack_does_not_build(device, call):
    with pytest.raises(tilewright.CompileError, match="cannot compare and exchange"):
        run(device, f"result[0] = {call};")


def count_on_two_processors(device, step):
    """Both run `step` 50 times on the word `count`; the reader returns it once the writer has finished."""
    loop = f"""uint32_t *count = (uint32_t*)get_semaphore(0), *lock = (uint32_t*)get_semaphore(1);
    volatile uint32_t *done = (uint32_t*)get_semaphore(2), *plain = (uint32_t*)(get_write_ptr(0) + 1024);
    for (uint32_t i = 0; i < 50; ++i) {{ {step} }}"""
    out = upload(device, torch.zeros(1, 8, dtype=torch.int32), ttnn.int32, layout=ttnn.ROW_MAJOR_LAYOUT)
    where = {"compile_time_args": accessor_args(out), "common_runtime_args": [out.buffer_address()]}
    reader = FRAME % ("", f"{loop} noc_semaphore_wait(done, 1); result[0] = *(volatile uint32_t*)count;")
    writer = f"void kernel_main() {{ {loop} noc_async_atomic_barrier(); noc_semaphore_set(done, 1); }}"
    kernels = [
        text_kernel(reader, ttnn.ReaderConfigDescriptor(), **where),
        text_kernel(writer, ttnn.WriterConfigDescriptor()),
    ]
    launch([out, out], kernels, [cb(0, ttnn.bfloat16, 1, CORE)], semaphores(3, CORE))
    return int(ttnn.to_torch(out)[0, 0])


ADD, INCREMENT = "__atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);", "*(volatile uint32_t*)count += 1;"
STEPS = {
    "add": ADD,
    "lock": f"while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {{}} {INCREMENT} __atomic_store_n(lock, 0, 3);",
    "beside_the_noc": f"if (PROCESSOR_INDEX) {{ {ADD} }} else noc_semaphore_inc(get_noc_addr((uint32_t)count), 1);",
}


@pytest.mark.parametrize("name", STEPS)
def test_no_update_is_lost_and_none_is_a_race(device, name):
    assert count_on_two_processors(device, STEPS[name]) == 100
    assert findings(device) == []


def test_the_same_count_without_the_lock_is_a_race(device):
    with pytest.raises(tilewright.KernelError, match="race"):
        count_on_two_processors(device, INCREMENT)


def test_a_lock_that_nobody_releases_is_a_deadlock(device):
    with pytest.raises(tilewright.KernelError, match="deadlock"):
        run(device, "while (__atomic_exchange_n((uint32_t*)source, 1, __ATOMIC_ACQUIRE)) {}")
