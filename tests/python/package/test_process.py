"""Signals, threads, forks and exit. Most tests have an interpreter of their own, which may hang or crash."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import headrace
import numpy as np
import pytest
from headrace import seq
from support import bases, run_python


def align_for_long(**keywords):
    return seq.align(bases(4_000_000), bases(4_000_000, 1), no_prune=True, **keywords)


def seconds_to_interrupt(call, delay=0.3):
    sent = []

    def interrupt():
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    # The timer's thread can run only if the call releases the GIL.
    timer = threading.Timer(delay, interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    return time.monotonic() - sent[0]


def test_ctrl_c_stops_an_alignment_and_the_next_works(device):
    seq.align("ACGT", "AGT", device=device)
    assert seconds_to_interrupt(lambda: align_for_long(device=device), delay=0.8) < 1
    assert seq.align(bases(9000), bases(9000), device=device).cigar == "9000="


@pytest.mark.parametrize("job", [seq.align, seq.search, seq.find, seq.grep])
def test_ctrl_c_stops_a_wait_for_a_silent_pipe(job, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)
    assert seconds_to_interrupt(lambda: job("GATTACA", tmp_path / "pipe"), delay=0.1) < 1
    os.close(writer)


def test_ctrl_c_stops_a_wait_for_a_matrix(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)
    assert seconds_to_interrupt(lambda: seq.align("AC", "AC", matrix=tmp_path / "pipe"), delay=0.1) < 1
    os.close(writer)


def test_ctrl_c_stops_a_sort():
    keys = np.random.default_rng(0).random(1 << 24)
    assert seconds_to_interrupt(lambda: headrace.argsort(keys, threads=1), delay=0.02) < 1


def test_other_handlers_run_during_a_call_and_do_not_end_it(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    writer = os.open(pipe, os.O_RDWR)

    def feed(*_):
        os.write(writer, seq.align("ACGT", "ACGT").cigar.encode())
        os.close(writer)

    previous = signal.signal(signal.SIGINT, feed)
    try:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        assert list(seq.grep("=", pipe).text) == ["4="]
    finally:
        signal.signal(signal.SIGINT, previous)


def test_calls_run_side_by_side(tmp_path):
    pipes = [tmp_path / "first", tmp_path / "second"]
    with ThreadPoolExecutor() as pool:
        for pipe in pipes:
            os.mkfifo(pipe)
        waiting = [pool.submit(seq.grep, "a", pipe) for pipe in pipes]
        for pipe, future in zip(pipes[::-1], waiting[::-1], strict=True):
            pipe.write_text("a\n")
            assert future.result(timeout=30).num_rows == 1


def test_many_threads_get_their_own_answers(device):
    def work(seed):
        letters, keys = bases(200 + seed, seed), np.random.default_rng(seed).random(30_000)
        assert seq.align(letters, letters, device=device).cigar == f"{len(letters)}="
        assert list(seq.find(letters[50:80], letters, device=device).start) == [51]
        assert np.array_equal(headrace.sort(keys, device=device), np.sort(keys))
        if seed % 10 == 0:
            headrace.release_memory()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(60)))


def test_a_forked_pool_has_threads_even_if_the_parent_is_in_a_call():
    code = """
        import multiprocessing, os, threading, headrace
        letters = "GATTACAGGCT" * 700

        def align():
            return headrace.seq.align(letters, letters, no_prune=True, device="cpu", threads=3)

        def threads_beside_the_caller(_):
            done, most = [], 0
            caller = threading.Thread(target=lambda: done.extend(align() for _ in range(3)))
            caller.start()
            while caller.is_alive():
                most = max(most, len(os.listdir("/proc/self/task")))
            return done[0], most - 2

        def keep_aligning():
            while True:
                align()

        expected = align()
        threading.Thread(target=keep_aligning, daemon=True).start()
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            results = pool.map(threads_beside_the_caller, range(8), chunksize=1)
        print(all(result == expected for result, _ in results), max(threads for _, threads in results) > 0)
    """
    assert run_python(code) == "True True"


@pytest.mark.parametrize(
    "start", ["headrace.sort([2, 1], device='gpu')", "import torch; torch.ones(1).cuda()"]
)
def test_a_child_forked_after_cuda_started_is_told_so(gpu, start, request):
    if "torch" in start:
        request.getfixturevalue("torch")
    code = f"""
        import multiprocessing, headrace
        letters = "GATTACAGGCT" * 60_000

        def child():
            print(headrace.seq.align(letters, letters, score_only=True, threads=1).device)
            try:
                headrace.sort([2, 1], device="gpu")
            except headrace.ResourceError as error:
                print("forked" in str(error), flush=True)

        {start}
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        print(process.exitcode)
    """
    assert run_python(code).split() == ["cpu", "True", "0"]


def test_exit_with_daemon_threads_in_calls(device):
    code = """
        import atexit, sys, threading, time
        atexit.register(lambda: print(headrace.seq.align("ACGT", "ACGT").cigar))
        import headrace

        def keep_aligning(letters):
            while True:
                headrace.seq.align(letters, letters[::-1], no_prune=True, device=sys.argv[1])

        keep = headrace.seq.align("A", "A", device=sys.argv[1])
        for repeats in (1, 1, 1_000_000):
            threading.Thread(target=keep_aligning, args=["GATTACAGGCT" * repeats], daemon=True).start()
        time.sleep(0.4)
    """
    assert run_python(code, device) == "4="


def test_spare_memory_is_bounded_and_can_be_released():
    headrace.release_memory()
    keys = np.random.default_rng(0).integers(0, 100, 1 << 21)
    headrace.argsort(keys, algorithm="radix")
    spare = headrace.release_memory()
    assert spare >= keys.nbytes
    # Each choice of options has a context of its own.
    for index in range((256 << 20) // spare + 2):
        headrace.argsort(keys, algorithm="radix", max_memory=(1 << 30) + index)
    assert spare <= headrace.release_memory() <= 256 << 20
