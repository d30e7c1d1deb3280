"""Threads, forks and signals."""

import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cluster_rs
import numpy as np
import pytest
from numpy.testing import assert_array_equal

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")


def centres(X):
    return cluster_rs.KMeans(4, random_state=0).fit(X).cluster_centers_


def test_any_number_of_threads_gives_the_same_bits(blobs):
    X, default = np.tile(blobs, (5, 1)), cluster_rs.get_num_threads()
    expected = centres(X)
    for threads in 1, 5:
        cluster_rs.set_num_threads(threads)
        assert cluster_rs.get_num_threads() == threads
        assert_array_equal(centres(X), expected)
    cluster_rs.set_num_threads(None)
    assert cluster_rs.get_num_threads() == default
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(centres, [X] * 3)), [expected] * 3)


@posix
def test_a_forked_child_can_fit_after_its_parent_has(blobs):
    expected = centres(blobs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(centres, [blobs]).get(timeout=300), expected)


# The fit would take days. The other thread can send the signal only while the GIL is released, and
# waits until the main thread has been inside the compiled call for a while.
INTERRUPTED = """
import os, signal, sys, threading, time
import cluster_rs, numpy as np, pandas as pd

signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).random((5000, 4))
frame, estimator = pd.DataFrame(X), cluster_rs.KMeans(20, n_init=10**9)

def interrupt():
    seen, main = [], threading.main_thread().ident
    while len(seen) < 20 or len(set(seen[-20:])) > 1:
        seen.append(sys._current_frames()[main].f_lasti)
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

threading.Thread(target=interrupt, daemon=True).start()
try:
    {call}
except KeyboardInterrupt:
    print(cluster_rs.KMeans(1).fit([[1], [3]]).cluster_centers_)
    raise
"""


@posix
@pytest.mark.parametrize(
    "call", ["estimator.fit(X)", "cluster_rs.fit(frame, 20, method='kmeans', n_init=10**9)"]
)
def test_the_gil_is_released_and_ctrl_c_stops_a_fit(call):
    command = [sys.executable, "-c", INTERRUPTED.format(call=call)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "[[2.]]\n"), done.stderr


def test_the_import_is_light():
    script = "import sys, cluster_rs; print({'sklearn', 'pandas', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
