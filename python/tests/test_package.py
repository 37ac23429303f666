"""The package against the command line's files. BACKEND in the environment chooses the back end."""
import concurrent.futures
import contextlib
import gc
import locale
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import threading
import time
import types
import unittest
import warnings
from decimal import Decimal
from unittest import mock

import gridloom
import numpy as np

BACKEND = os.environ.get("BACKEND", "cpu")
JULIA = [{"type": "julia", "c": -0.8 + 0.156j, "value": "smooth", "iterations": 90}, {"type": "colorize"}]
SPINS = [{"type": "random"}, {"type": "ising", "temperature": 2.3, "update": "heat-bath", "steps": 3}]
WAVES = [{"type": "simulate", "params": {"k": {"from": 0.1, "to": 0.2}}, "fields": {"u": "random()", "v": "0"},
          "update": "v = v + k*laplacian(u); u = u + 0.1*v", "replicas": 2}]


def opened(stages, overrides=None, inputs=None, memory=None, **settings):
    return gridloom.Pipeline({"size": [66, 30], **settings, "stages": stages}, overrides, inputs, backend=BACKEND,
                             memory=memory)


def ran(stages, overrides=None, out="out", **settings):
    return gridloom.run({"size": [66, 30], **settings, "stages": stages}, overrides, out, backend=BACKEND)


def saved(stages, port, overrides=None, **settings):
    """The frames of a port, from a run to a file."""
    save = {"type": "save", "in": port, "path": "stack.npy", "stack": True}
    return np.load(ran([*stages, save], overrides, **settings).folder / "stack.npy")


class Package(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(os.chdir, os.getcwd())
        os.chdir(folder)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", ".*(nothing reads|saved steps)", gridloom.RunWarning)

    def expect_same(self, got, wanted, what=None):
        self.assertEqual((got.dtype, got.shape, got.tobytes()), (wanted.dtype, wanted.shape, wanted.tobytes()), what)

    def expect_error(self, status, phrase, work):
        with self.assertRaises(gridloom.Error) as caught:
            work()
        self.assertEqual(caught.exception.status, status, caught.exception)
        self.assertIn(phrase, str(caught.exception))
        return caught.exception

    def test_any_order_of_ports_frames_and_settings_gives_the_files_of_a_run(self):
        cases = [(JULIA, ["julia", "julia.distance", "colorize"], {"julia.rotate": {"from": 0, "to": 9}}),
                 ([*SPINS, {"type": "trail"}, {"type": "colorize", "curve": "equalize"}],
                  ["random", "ising", "trail", "colorize"], {"colorize.palette": "ember"}),
                 ([{"type": "pattern", "rle": "b2o$2o$bo!"}, {"type": "life", "steps": 9}, {"type": "majority"}],
                  ["life", "majority"], {"life.steps": 4}),
                 (WAVES, ["simulate.u", "simulate.v"], {"simulate.params.k": 0.05}),
                 ([{"type": "scatter", "start": "z = random()", "step": "z = z*z*i + 0.4", "quality": 5}],
                  ["scatter", "scatter.hits"], {"scatter.span": {"from": 1, "to": 3}})]
        random = np.random.default_rng(1)
        for stages, ports, change in cases:
            wanted = [{port: saved(stages, port, each, frames=6) for port in ports} for each in ({}, change)]
            with opened(stages, frames=6) as p:
                for overrides, files in zip(({}, change), wanted, strict=True):
                    p.set(overrides)
                    for _ in range(40):
                        port, frame = random.choice(ports), random.integers(-6, 6)
                        self.expect_same(p.array(port, frame), files[port][frame], (port, frame, overrides))
                        if random.random() < 0.1:
                            p.picture(random.integers(6))

    def test_a_picture_in_strips_and_at_a_scale(self):
        stages = [*JULIA, {"type": "blur", "radius": 2}]
        settings = {"size": [601, 403], "scale": 0.9, "antialias": 2}
        with opened(stages, memory="4M", **settings) as p:
            for _ in range(2):
                self.expect_same(p.array("blur"), saved(stages, "blur", **settings)[0])

    def test_a_large_array_arrives_whole(self):
        stages = [{"type": "calc", "value": "x + 7*y"}]
        with opened(stages, size=[4001, 2203]) as p:
            self.assertTrue(np.array_equal(p.array("calc"), saved(stages, "calc", size=[4001, 2203])[0]))

    def test_arrays_belong_to_the_caller(self):
        with opened(SPINS, frames=3) as p:
            first, there = p.array("ising", 1), p.device_array("ising", 1)
            copy = first.copy()
            p.array("ising", 1)[:] = 7
            self.expect_same(p.array("ising", 1), copy)
            p.set({"seed": 1})
            p.array("ising", 2)
        gc.collect()
        self.expect_same(first, copy)
        self.assertEqual(there.__dlpack_device__(), ({"cpu": 1, "cuda": 2}[BACKEND], 0))
        if BACKEND == "cpu":
            self.expect_same(np.from_dlpack(there), copy)
        self.expect_error(64, "closed", lambda: p.array("ising"))

    @unittest.skipUnless(BACKEND == "cuda", "needs a GPU")
    def test_pytorch_takes_a_device_array(self):
        try:
            import torch
        except ImportError:
            self.skipTest("needs PyTorch")
        with opened(WAVES, frames=3) as p:
            tensor, wanted = torch.from_dlpack(p.device_array("simulate.u", 1)), p.array("simulate.u", 1)
            p.device_array("simulate.u", 2).__dlpack__()
        gc.collect()
        self.assertTrue(tensor.is_cuda)
        self.expect_same((tensor + 0).cpu().numpy(), wanted)

    def test_tables_are_the_files_of_a_run(self):
        stages = [{"type": "random", "size": 16, "replicas": 3}, {"type": "census", "path": "census.csv"},
                  {"type": "pattern", "rle": "3o$o!"}, {"type": "life", "stop": "repeat"},
                  {"type": "measure", "path": "measure.csv"}]
        run = ran(stages, frames=50)
        with opened(stages, frames=50) as p:
            for name in ("measure", "census", "measure"):
                got, wanted = p.table(name), run.table(f"{name}.csv")
                self.assertEqual(list(got), list(wanted))
                for column in wanted:
                    np.testing.assert_equal(list(got[column]), list(wanted[column]))
            self.assertEqual(p.table("measure")["population"].dtype, np.int64)
            self.assertLess(len(p.table("measure")["frame"]), 10)
            p.set({"pattern.rle": "b2o$2o$bo!"})
            self.assertEqual(len(p.table("measure")["frame"]), 50)
            self.expect_error(78, "did you mean `measure`", lambda: p.table("mesure"))

    def test_columns_keep_their_kinds(self):
        pathlib.Path("a.csv").write_text('n,seed,x,name\n-1,18446744073709551615,,"a,b"\n2,0,1e-3,7\n')
        table = gridloom.Run(".").table("a.csv")
        self.assertEqual([column.dtype.kind for column in table.values()], ["i", "u", "f", "O"])
        np.testing.assert_equal([list(column) for column in table.values()],
                                [[-1, 2], [2**64 - 1, 0], [np.nan, 0.001], ["a,b", "7"]])

    def test_the_picture_is_of_the_first_save_of_pictures(self):
        stages = [JULIA[0], {"type": "save", "path": "a.npy"}, {"type": "colorize", "palette": "ocean"},
                  {"type": "save", "path": "a.png"}]
        with opened(stages) as p:
            p.picture().save("mine.png")
        self.assertEqual(os.listdir(), ["mine.png"])
        self.assertEqual(pathlib.Path("mine.png").read_bytes(), (ran(stages).folder / "a.png").read_bytes())
        subprocess.run(["gridloom", "verify", "mine.png"], check=True)
        with gridloom.Pipeline("mine.png", {"julia.rotate": 5}, backend=BACKEND) as p:
            self.expect_same(p.array("julia"), saved(JULIA, "julia", {"julia.rotate": 5})[0])
        looping = [{"type": "pattern", "rle": "3o!"}, {"type": "life", "stop": "repeat"},
                   {"type": "save", "path": "a.gif", "loop": True}]
        with opened(looping, frames=9) as p:
            self.assertEqual(repr(p.picture(1)), "Picture(66x30)")

    def test_values_keep_their_digits_and_text_stays_text(self):
        center = ["0.000000000000000000001234567", "1.000000000000000000004567891"]
        run = ran([{"type": "mandelbrot", "center": [center[0], Decimal(center[1])], "span": Decimal("2e-20"),
                    "iterations": np.int16(9), "flip": np.bool_(True), "name": "a: #b, {c}\u00e9\U0001f600"},
                   {"type": "save", "path": "a.npy"}], {"size": np.array([3, 4]), "save.path": "it's \"#1\".npy"})
        self.assertEqual(run.files, [run.folder / "it's \"#1\".npy"])
        stage = run.record["config"]["stages"][0]
        self.assertEqual((Decimal(str(stage["center"][0])), stage["center"][1]), (Decimal(center[0]), center[1]))
        self.assertEqual(stage["name"], "a: #b, {c}\u00e9\U0001f600")
        self.assertEqual(ran([*JULIA, {"type": "save", "path": "a.png"}], {"colorize.palette": "ember"}, None).folder,
                         pathlib.Path("outputs/config+colorize.palette=ember").absolute())
        with opened([{**JULIA[0], "span": None, "rotate": 30}], {"julia.rotate": None}) as p:
            self.expect_same(p.array("julia"), saved(JULIA, "julia")[0])
        circular = []
        circular.append(circular)
        for value, phrase in ((circular, "nested"), (b"ab", "bytes"), ("{from: 0, to: 1}", "rotate")):
            self.expect_error(78, phrase, lambda value=value: opened(JULIA, {"julia.rotate": value}))

    def test_arrays_stand_in_for_files(self):
        field = np.arange(12.0).reshape(3, 4)
        inputs = {"./f00000.npy": field.T.copy().T, "f00001.npy": field[::-1].astype(">f4")}
        with opened([{"type": "load", "path": "f{frame}.npy"}], None, inputs, size=[4, 3], frames=2) as p:
            inputs["./f00000.npy"][:] = 0
            self.expect_same(p.array("load", 1), field[::-1])
            self.expect_same(p.array("load", 0), field)
            self.expect_error(66, "f00002.npy", lambda: p.set({"frames": 3}))

    def test_a_failed_call_changes_nothing(self):
        with opened(SPINS, frames=4) as p:
            before = p.array("ising", 2)
            self.expect_error(78, "temperature", lambda: p.set({"seed": 5, "ising.temperature": "warm"}))
            self.expect_error(78, "did you mean `ising`", lambda: p.array("isng"))
            for frame in (4, -5, 2**64 + 1):
                self.expect_error(64, "`frames` is 4", lambda frame=frame: p.array("ising", frame))
            self.expect_same(p.array("ising", 2), before)
        self.expect_error(64, "cuda", lambda: gridloom.Pipeline({}, backend="cdua"))

    def test_a_sweep_gives_its_files_its_warnings_and_its_failures(self):
        pathlib.Path("good.pgm").write_bytes(b"P5 2 2 255 abcd")
        pathlib.Path("cut.pgm").write_bytes(b"P5 2 2 255 a")
        stages = [{"type": "fill"}, {"type": "load", "path": "good.pgm"}, {"type": "save", "path": "a.png"}]
        with self.assertWarnsRegex(gridloom.RunWarning, "nothing reads `fill`") as caught:
            run = ran(stages, sweep={"seed": [1, 2]})
        self.assertEqual(caught.filename, __file__)
        self.assertEqual([str(file.relative_to(run.folder)) for file in run.files],
                         ["summary.csv", "seed=1/a.png", "seed=2/a.png"])
        sweep = {"load.path": ["good.pgm", "cut.pgm"]}
        error = self.expect_error(65, "", lambda: ran(stages[1:], out="b", sweep=sweep))
        self.assertIn("cut.pgm", "".join([str(error), *error.failures]))

    def test_ctrl_c_saves_and_a_notebook_gets_a_bar(self):
        endless = [SPINS[0], {**SPINS[1], "steps": 10**13}, {"type": "save", "path": "a.npy"}]
        display = mock.Mock()
        notebook = {"IPython": types.SimpleNamespace(get_ipython=mock.Mock), "IPython.display": display}
        with opened(endless) as p, mock.patch.dict(sys.modules, notebook):
            for work in (lambda: ran(endless), lambda: p.array("ising")):
                p.array("random")
                display.reset_mock()
                watcher = threading.Thread(target=self.interrupt_once_shown, args=(display,))
                watcher.start()
                self.assertRaises(KeyboardInterrupt, work)
                watcher.join()
                self.assertIn("<progress", display.display.call_args.args[0]["text/html"])
            p.set({"ising.steps": 3})
            self.expect_same(p.array("ising"), saved(SPINS, "ising", out="short")[0])
        self.assertTrue(pathlib.Path("out/run.state").exists())

    @staticmethod
    def interrupt_once_shown(display):
        deadline = time.monotonic() + 60
        while not display.display.called and time.monotonic() < deadline:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    def test_pipelines_work_at_once(self):
        def frames(seed):
            with opened(SPINS, frames=30, seed=seed) as p:
                return np.array([p.array("ising", frame) for frame in range(30)])

        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            for seed, got in enumerate(pool.map(frames, range(3))):
                self.expect_same(got, saved(SPINS, "ising", frames=30, seed=seed))

    def test_a_locale_with_a_decimal_comma_changes_nothing(self):
        stages = [*SPINS, {"type": "measure", "path": "m.csv"}]
        sweep = {"ising.temperature": {"from": 1.5, "to": 2.5, "count": 3}}
        wanted = ran(stages, sweep=sweep)
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma_locale"], check=True)
        self.addCleanup(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        with mock.patch.dict(os.environ, LOCPATH=os.getcwd()):
            locale.setlocale(locale.LC_ALL, "comma_locale")
        got = ran(stages, out="comma", sweep=sweep)
        self.assertEqual([file.read_bytes() for file in got.files], [file.read_bytes() for file in wanted.files])
        self.assertEqual(locale.localeconv()["decimal_point"], ",")

    def test_a_forgotten_pipeline_is_closed(self):
        before = threading.active_count()
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            opened(JULIA).array("julia")
        gc.collect()
        self.assertEqual(threading.active_count(), before)


if __name__ == "__main__":
    unittest.main()
