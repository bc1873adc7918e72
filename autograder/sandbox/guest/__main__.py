"""Starts the nursery. Its arguments are the descriptor of its door, and how sandboxes start: "fork" or "fresh"."""

import gc
import os
import socket
import sys

if __name__ == "__main__":
    if sys.argv.pop() == "fresh":
        from .fresh_launcher import run_nursery
    else:
        gc.disable()  # loading libraries makes many objects and little garbage; each sandbox turns it on again
        from .levels import run_nursery

    run_nursery(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # nothing is left to tidy, and unloading the libraries is slow
