"""Start the command."""

import gc


def run() -> None:
    # Imports make many objects and no garbage. Searching them, now and at exit, is a tenth of a small audit's time.
    gc.disable()
    from .cli import main

    gc.freeze()
    gc.enable()
    main(prog_name="icx-sql")


if __name__ == "__main__":
    run()
