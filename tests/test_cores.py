"""Sharing the processor between pieces of work."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tcc_core import cores
from tcc_core.cores import Urgency
from tests.tools import spawn, until


def test_results_come_in_order_and_a_fault_reaches_its_caller():
    assert list(cores.each(lambda n: n * n, range(40))) == [n * n for n in range(40)]
    with pytest.raises(ZeroDivisionError):
        list(cores.each(lambda n: 1 / (n - 3), range(40)))
    assert cores.run(max, 2, 5) == 5


def test_a_recording_goes_before_scores_and_those_before_measures():
    gate, done, count = threading.Event(), [], cores._workers().count
    busy = threading.Barrier(count + 1)

    def ask(urgency):
        cores.urgency.set(urgency)
        cores.run(done.append, urgency)

    asked = [Urgency.WORDS, Urgency.MEASURES, Urgency.SCORES, Urgency.RECORDING]
    with ThreadPoolExecutor(count + len(asked)) as users:
        for _ in range(count):
            users.submit(cores.run, lambda: (busy.wait(), gate.wait()))
        busy.wait()
        for waiting, urgency in enumerate(asked, 1):
            users.submit(ask, urgency)
            until(lambda waiting=waiting: cores._workers().waiting.qsize() == waiting)
        gate.set()
    assert done == asked[::-1]


def test_only_the_workers_are_kept_to_one_core():
    program = """if True:
        from concurrent.futures import ThreadPoolExecutor
        import torch
        from tcc_core import cores
        torch.set_num_threads(3)
        workers = set(cores.each(lambda _: torch.get_num_threads(), range(30)))
        print(workers, torch.get_num_threads(), ThreadPoolExecutor().submit(torch.get_num_threads).result())
    """
    assert spawn("-c", program).communicate()[0].strip() == "{1} 3 3"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Only POSIX systems fork.")
def test_a_forked_child_and_a_thread_that_outlives_the_main_one_get_their_work_done():
    program = """if True:
        import multiprocessing, threading
        from tcc_core import cores
        def work(n):
            return cores.run(abs, n)
        work(1)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map_async(work, [-2]).get(60))
        threading.Thread(target=lambda: (threading.main_thread().join(), print(work(-3)))).start()
    """
    assert spawn("-c", program).communicate()[0].split() == ["[2]", "3"]
