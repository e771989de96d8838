"""What a Celery worker does: run the jobs that it is told of, and sweep up those that it was not."""

import logging
import threading
import time
from pathlib import Path
from typing import Any

from celery.signals import worker_init
from django.conf import settings
from django.db import connection

from analyses import retention
from analyses.jobs import ledger, supervisor
from bioklust.site.celery import app

logger = logging.getLogger(__name__)


@app.task(name=ledger.TASK)
def run_job(pk: int) -> None:
    supervisor.start_forkserver()
    try:
        if job := ledger.claim(pk):
            supervisor.supervise(job)
    finally:
        connection.close()


@app.task(name="bioklust.tidy")
def tidy() -> None:
    try:
        retention.tidy()
    except Exception:
        logger.exception("Tidying failed")
    finally:
        connection.close()


@worker_init.connect
def _start(**kwargs: Any) -> None:
    threading.Thread(target=supervisor.start_forkserver, daemon=True).start()
    threading.Thread(target=_keep_sweeping, daemon=True).start()


def _keep_sweeping() -> None:
    """Every worker sweeps, so recovery needs no scheduler."""
    first = True  # the worker before this one may have taken messages with it
    while True:
        try:
            ledger.sweep(resend_all=first)
            supervisor.clear_scratch()
            first = False
            if settings.ALIVE_FILE:
                Path(settings.ALIVE_FILE).touch()
        except Exception:
            logger.exception("The sweep failed")
        finally:
            connection.close()
        time.sleep(min(settings.JOB_STALE_SECONDS / 6, settings.JOB_RETRY_SECONDS))
