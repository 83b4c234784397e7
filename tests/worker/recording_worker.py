"""Supervised workers whose jobs note what they did in a file: `python recording_worker.py URL FILE`."""

import logging
import os
import signal
import sys
import time
from pathlib import Path

from bot import logs
from bot.queue import Jobs, Later, connect
from bot.worker import scheduler, worker
from bot.worker.supervisor import StopRequest, Supervisor

url, journal = sys.argv[1], Path(sys.argv[2])


def redact(text):
    return text.replace("hunter2", "[redacted]")


def note(word):
    with journal.open("a") as file:
        file.write(f"{word} {os.getpid()} {os.getppid()}\n")


def handle(job):
    first = job.kind not in journal.read_text().split()
    note(job.kind)
    logs.bind(case=f"case-of-{job.kind}")
    match job.kind:
        case "crash":
            raise RuntimeError("the password is hunter2")
        case "wait" if first:
            raise Later(0.2, "rate limit")
        case "die" if first:
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang" if first:
            time.sleep(60)
        case "slow":
            time.sleep(job.args["seconds"])
            note("slow-ended")
    logging.getLogger("bot.test").info("handled")


def work():
    worker.work(Jobs(connect(url)), handle, redact)


worker.HEARTBEAT_SECONDS, scheduler.RECOVER_SECONDS = 3, 1
logs.configure(redact)
stop = StopRequest()
with Supervisor() as supervisor:
    supervisor.start("the scheduler", lambda: scheduler.run(Jobs(connect(url)), 600))
    for _ in range(2):
        supervisor.start("a worker", work)
    while not stop:
        time.sleep(0.05)
        supervisor.revive()
