"""Run steps side by side, each as soon as those that it depends on have finished."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

from ..compiler.steps import Step


def run_when_ready(
    steps: list[Step], pool: Executor, workers: int, run: Callable[[Step], None], finished: Callable[[Step], None]
) -> None:
    """Of the steps that are ready, the earliest go first."""
    waiting = {
        place: {before for before in range(place) if step.must_follow(steps[before])}
        for place, step in enumerate(steps)
    }
    running: dict[Future[None], int] = {}
    done: set[int] = set()
    while waiting or running:
        ready = [place for place, needed in waiting.items() if needed <= done]
        for place in ready[: workers - len(running)]:
            del waiting[place]
            running[pool.submit(run, steps[place])] = place
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            future.result()
            done.add(place := running.pop(future))
            finished(steps[place])
