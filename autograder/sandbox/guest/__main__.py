"""Starts the nursery. Its one argument is the descriptor of its door."""

import gc
import os
import socket
import sys

if __name__ == "__main__":
    gc.disable()  # loading libraries makes many objects and little garbage; each sandbox turns it on again
    from .levels import run_nursery

    run_nursery(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # nothing is left to tidy, and unloading the libraries is slow
