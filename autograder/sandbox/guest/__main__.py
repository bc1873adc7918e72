"""Starts the first template. Its one argument is the descriptor of its control socket."""

import gc
import os
import socket
import sys

if __name__ == "__main__":
    gc.disable()  # loading libraries makes many objects and little garbage; each sandbox turns it on again
    from ..channel import Channel
    from .forkserver import main

    main(Channel(socket.socket(fileno=int(sys.argv[1]))))
    os._exit(0)  # nothing is left to tidy, and unloading the libraries is slow
