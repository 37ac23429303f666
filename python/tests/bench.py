"""Times the package's calls, for `make bench BENCH=python`. It prints a name and milliseconds in each line."""
import contextlib
import statistics
import subprocess
import sys
import time

import gridloom

JULIA = [{"type": "julia", "c": -0.8 + 0.156j, "iterations": 200, "value": "smooth"}, {"type": "colorize"}]
GRAY_SCOTT = [{"type": "simulate", "fields": {"u": "1", "v": "0.3*random()"},
               "update": "r = u*v*v; u = u + 0.16*laplacian(u) - r + 0.035*(1 - u);"
                         "v = v + 0.08*laplacian(v) + r - 0.1*v"}]


def show(name, work, count=200):
    seconds = []
    for number in range(count):
        began = time.perf_counter()
        work(number)
        seconds.append(time.perf_counter() - began)
    print(f"{1e3 * statistics.median(seconds)} {name}", flush=True)


def time_backend(backend, label):
    small = {"size": 64, "stages": JULIA}
    with gridloom.Pipeline(small, backend=backend) as p:
        show(f"{label}: set and array, 64^2", lambda n: (p.set({"julia.rotate": n / 7}), p.array("colorize")))
    show(f"{label}: open, array and close, 64^2",
         lambda n: gridloom.Pipeline(small, backend=backend).array("colorize"), 50)
    with gridloom.Pipeline({"size": [3840, 2160], "stages": JULIA}, backend=backend) as p:
        show(f"{label}: array of a 4K field", lambda n: p.array("julia"), 30)
        show(f"{label}: device_array of a 4K field", lambda n: p.device_array("julia"), 30)
    with gridloom.Pipeline({"size": [3840, 2160], "frames": 60, "stages": GRAY_SCOTT}, backend=backend) as p:
        show(f"{label}: array of a 4K model's next frame", lambda n: p.array("simulate.v", n), 30)
        show(f"{label}: device_array of a 4K model's next frame", lambda n: p.device_array("simulate.v", 30 + n), 30)


IMPORT = "import numpy, time; began = time.perf_counter(); from gridloom import *; print(time.perf_counter() - began)"
least = min(float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5))
print(1e3 * least, "import, beyond NumPy's")
time_backend("cpu", "CPU")
with contextlib.suppress(gridloom.Error):
    time_backend("cuda", "GPU")
