import multiprocessing
import os
import threading


def exit_with_parent() -> None:
    """End this process when the one that started it ends, even by `kill -9`."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
