import asyncio

from edgar.tui.key_queue import BackgroundJob, KeyQueue


async def test_a_request_outlasts_the_failure_of_the_run_before_it():
    errors, runs = [], []

    async def job():
        runs.append(len(runs))
        if len(runs) == 1:
            background.request()
        await asyncio.sleep(0)
        raise ValueError(len(runs))

    background = BackgroundJob(KeyQueue(errors.append), job)
    await background.now()
    assert runs == [0, 1] and [error.args for error in errors] == [(2,)]
