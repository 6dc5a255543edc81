"""The package leaves its host process as it found it. Each test has a process of its own."""

import signal
import sys
import textwrap
import time

import h5py
import numpy as np
import pytest
from pictures import encoded, noise

pytestmark = pytest.mark.heavy


def script(text):
    return [sys.executable, "-W", "ignore", "-c", textwrap.dedent(text)]


@pytest.mark.parametrize("order", ["ibc, h5py", "h5py, ibc"])
def test_it_lives_beside_h5py_and_numpy(command, order):
    pytest.importorskip("threadpoolctl")
    command.run_other(
        *script(f"""
        import {order}, ctypes, os, numpy as np, threadpoolctl
        x, y = np.random.default_rng(0).normal(size=(500, 70)), np.arange(500) % 2
        def write(path):
            with h5py.File(path, "w") as file:
                file["features"], file["labels"] = x, y
        write("a.h5")
        threadpoolctl.threadpool_limits(2)
        before = threadpoolctl.threadpool_info(), dict(os.environ)
        with h5py.File("a.h5") as still_open:
            result = ibc.measure("a.h5", kernel="blas", threads=1, output="r.h5")
            assert (still_open["features"][:] == x).all()
        write("b.h5")
        assert (threadpoolctl.threadpool_info(), dict(os.environ)) == before
        assert h5py.File("r.h5")["tasks/a"].attrs["margin"] == result["margin"]

        started = ctypes.c_int()
        ibc._library.lib.MPI_Initialized(ctypes.byref(started))
        assert not started.value
        """)
    )


def test_it_works_after_a_fork(command):
    command.run_other(
        *script("""
        import ibc, multiprocessing, numpy as np
        x = np.random.default_rng(0).normal(size=(3000, 20))
        def nearest(k):
            return ibc.neighbors(x, k, threads=2)[1]
        expected = nearest(2)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert (pool.apply(nearest, [2]) == expected).all()
        """)
    )


def test_a_child_forked_during_another_threads_call_can_call(command):
    command.run_other(
        *script("""
        import ibc, multiprocessing, numpy as np, os, threading, time
        x = np.random.default_rng(0).random((400_000, 64), np.float32)
        threading.Thread(target=ibc.neighbors, args=[x, 5], daemon=True).start()
        while not ibc._call._turn.locked():
            time.sleep(0.01)
        time.sleep(0.2)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            found = pool.apply_async(ibc.neighbors, [[0, 1, 3], 1]).get(20)
        os._exit(found[1].tolist() != [[1], [0], [1]])
        """)
    )


def test_a_child_forked_inside_hdf5_is_refused_or_works(command):
    """The other thread stays in a callback of HDF5's, which holds its lock if it has one."""
    command.run_other(
        *script("""
        import ctypes, ibc, os, signal, threading, time
        lib, inside = ibc._library.lib, threading.Event()
        @ctypes.CFUNCTYPE(ctypes.c_int)
        def stay():
            inside.set()
            time.sleep(60)
        def hold():
            with ibc._call._turn:
                lib.H5open()
                kind = ctypes.c_int64.in_dll(lib, "H5P_CLS_FILE_ACCESS_ID_g")
                lib.H5Piterate(kind, None, stay, None)
        threading.Thread(target=hold, daemon=True).start()
        assert inside.wait(10)
        if os.fork() == 0:
            signal.alarm(10)
            ibc._call._HDF5_SECONDS = 0.3
            try:
                ibc.measure([[i * i] for i in range(20)], output="r.h5")
            except ibc.Error as error:
                os._exit("was forked while" not in str(error))
            os._exit(0)
        os._exit(os.wait()[1] != 0)
        """)
    )


def test_h5py_may_come_after_a_call(command):
    """Encoded images are lists of bytes, and h5py takes over what it can of their conversions."""
    with h5py.File("a.h5", "w") as file:
        file["y"] = np.array(10 * ["cat", "dog"], h5py.string_dtype())
        images = file.create_dataset("x", 20, h5py.vlen_dtype(np.uint8))
        for row in range(20):
            images[row] = np.frombuffer(encoded(noise(row), "RGB", "bmp"), np.uint8)
    command.run_other(
        *script("""
        import ibc
        first = ibc.measure("a.h5")
        import h5py
        assert ibc.measure("a.h5")["margin"] == first["margin"]
        assert h5py.File("a.h5")["x"][1][:2].tobytes() == b"BM"
        """)
    )


def test_ctrl_c_ends_the_transport(command):
    """It would go on for long, and the next call would have to wait."""
    command.run_other(
        *script("""
        import ibc, numpy as np, signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        a, b = np.random.default_rng(0).random((2, 8000, 1), np.float32).repeat(1000, 2)
        try:
            signal.alarm(1)
            ibc.wasserstein(a, b, transport_pairs=64_000_000, threads=1)
        except KeyboardInterrupt:
            assert ibc._call._turn.acquire(timeout=5)
        else:
            raise AssertionError("it ended too soon to be stopped")
        """)
    )


def test_a_contiguous_array_is_not_copied(command):
    command.run_other(
        *script("""
        import ibc, numpy as np, resource
        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        x = np.random.default_rng(0).random((20000, 1500), np.float32)
        y = np.arange(len(x)) % 2
        ibc.measure(x[:100], y[:100])
        before = peak()
        ibc.measure(x, y, anchors=10, margin=1, kernel="blas", no_evidence=True, threads=1)
        assert peak() - before < 0.6 * x.nbytes, peak() - before
        """)
    )


@pytest.mark.parametrize(
    "call",
    [
        "ibc.measure(random.random((400_000, 64), np.float32))",
        "ibc.generality(random.random((2, 3000)), difficulty=range(3000), bootstrap=10**6)",
    ],
)
def test_ctrl_c_ends_a_call_and_the_next_one_works(command, call):
    """Either call would take minutes. A second thread speaks meanwhile, so the GIL is free."""
    process = command.spawn(
        script(f"""
        import ibc, numpy as np, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        random = np.random.default_rng(0)
        def speak():
            while not ibc._call._turn.locked():
                time.sleep(0.01)
            print("running", flush=True)
        threading.Thread(target=speak, daemon=True).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(ibc.neighbors([0, 1, 3], 1)[1].tolist())
        """)
    )
    assert process.stdout.readline() == "running\n"
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert command.finish(process, timeout=20).stdout == "[[1], [0], [1]]\n"


@pytest.mark.needs("ARCHIVE")
def test_each_rank_passes_its_own_rows(command):
    pytest.importorskip("mpi4py")
    code = script("""
        import ibc, numpy as np, pandas as pd
        from mpi4py import MPI
        comm = MPI.COMM_WORLD
        random = np.random.default_rng(0)
        x, queries = random.integers(5, size=(300, 4)), random.integers(5, size=(40, 4))
        y = np.array(["a", "b", "c"])[np.arange(300) // 100]
        own = [slice(0, 70), slice(70, 70), slice(70, 300)][comm.rank]
        asked = [slice(0, 0), slice(0, 25), slice(25, 40)][comm.rank]

        alone = ibc.measure(x, y, test=(queries, y[::7][:40]))
        shared = ibc.measure(x[own], y[own], test=(queries[asked], y[::7][:40][asked]), comm=comm)
        assert shared["provenance"]["ranks"] == 3
        for key in set(alone) - {"provenance", "timing"}:
            assert shared[key] == alone[key], key
        assert shared.per_row.equals(alone.per_row[own].reset_index(drop=True))

        frame = pd.DataFrame({"size": x[:, 0], "kind": y})
        for rows, others in ((x, queries), (frame, frame[::7][:40])):
            for all_queries, part in ((None, own), (others, asked)):
                own_queries = None if all_queries is None else all_queries[asked]
                found = ibc.neighbors(rows[own], 6, queries=own_queries, comm=comm)
                for ours, whole in zip(found, ibc.neighbors(rows, 6, queries=all_queries)):
                    np.testing.assert_array_equal(ours, whole[part])
                ours = ibc.radius_neighbors(rows[own], 2, own_queries, comm=comm)
                whole = ibc.radius_neighbors(rows, 2, all_queries)[part]
                for name in ("shape", "data", "indices", "indptr"):
                    np.testing.assert_array_equal(getattr(ours, name), getattr(whole, name))
        assert ibc.wasserstein(x[own], queries[asked], comm=comm) == ibc.wasserstein(x, queries)

        # One rank has only gaps in a column, and the ranks meet other categories.
        rows = np.arange(300)
        frame = pd.DataFrame(random.normal(size=(300, 3)), columns=list("abc")).assign(
            id=random.permutation(300),
            town=np.where(rows < 70, None, np.array(["Oslo", "Bern", "Lima"])[rows // 100]),
            d=np.where(rows % 9 == 0, np.nan, rows % 13 / 7),
            split=np.where(rows % 4 == 0, "test", "train"),
            label=np.where(rows % 11 == 0, None, y),
        )
        ibc._data._PIECE_BYTES = 1000
        gaps = np.where(rows[:, None] % 50 == 0, np.nan, frame[["a", "b", "c"]])
        for data, options in (([frame], {}), ([gaps, y], {"drop_missing": True})):
            alone = ibc.measure(*data, **options)
            shared = ibc.measure(*(part[own] for part in data), comm=comm, **options)
            for key in set(alone) - {"provenance", "timing"}:
                assert shared[key] == alone[key], key
            assert sum(comm.allgather(list(shared.per_row.row)), []) == list(alone.per_row.row)

        leaks = ibc.measure(frame[own], test=frame[100:140][asked], split="all", comm=comm)["leaks"]
        assert leaks == ibc.measure(frame, test=frame[100:140], split="all")["leaks"]
        assert leaks[0]["name"] == leaks[0]["test_name"] == str(frame.id[leaks[0]["row"]])

        try:
            ibc.measure(x[own], y[own][: 5 if comm.rank == 2 else None], comm=comm)
        except ibc.Error as error:
            assert "230 rows, but 5 labels" in str(error)
        else:
            raise AssertionError("one rank's bad input must fail on all")

        from scipy import sparse
        matrix = sparse.random(90, 400, 0.01, "csr", random_state=0)
        part = matrix[30 * comm.rank : 30 * comm.rank + 30]
        found = ibc.neighbors(part.toarray() if comm.rank == 1 else part, 3, comm=comm)
        whole = ibc.neighbors(matrix, 3)
        np.testing.assert_array_equal(found[1], whole[1][30 * comm.rank :][:30])
        part.indices[0] += 400 * (comm.rank == 2)
        try:
            ibc.neighbors(part, 3, comm=comm)
        except ibc.Error as error:
            assert "of the sparse matrix" in str(error)
        else:
            raise AssertionError("one rank's damaged matrix must fail on all")
        """)
    command.run_other(command.mpiexec, "-n", 3, *code[:-2], "-m", "mpi4py", *code[-2:])


def test_an_mpi_that_forbids_threads_gets_none(command):
    pytest.importorskip("mpi4py")
    code = script("""
        import ibc, mpi4py, numpy as np
        mpi4py.rc.thread_level = "single"
        from mpi4py import MPI
        result = ibc.measure(np.random.default_rng(0).normal(size=(99, 3)), comm=MPI.COMM_WORLD)
        assert result["provenance"]["threads"] == 1
        """)
    command.run_other(command.mpiexec, "-n", 1, *code)
