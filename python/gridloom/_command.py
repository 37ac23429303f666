"""The `gridloom` command of the Python package."""
import os
import signal
import sys


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Where /proc is not mounted, the loader needs LD_ORIGIN_PATH to find the libraries beside the program.
    os.execve(os.path.join(folder, "gridloom"), ["gridloom", *sys.argv[1:]], {**os.environ, "LD_ORIGIN_PATH": folder})
