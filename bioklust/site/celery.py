"""The Celery app. `celery -A bioklust.site worker` starts a worker by hand."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bioklust.site.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they would load every page and the dashboard into the worker

app = Celery("bioklust", include=["analyses.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
