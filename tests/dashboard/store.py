"""Run with a server's BIOKLUST_DATA_DIR: gives its local owner an analysis for each bundle, and prints their ids."""

import json
import os
import sys
from pathlib import Path
from zipfile import ZipFile

import django


def store(path):
    from django.contrib.auth.models import User
    from django.core.files import File

    from analyses.access import LOCAL_OWNER
    from analyses.models import Analysis, Job, Owner

    owner, _ = Owner.objects.get_or_create(user=User.objects.get_or_create(username=LOCAL_OWNER)[0])
    run = json.loads(ZipFile(path).read("run.json"))
    with path.open("rb") as bundle:
        analysis = Analysis.objects.create(
            owner=owner,
            name=path.stem,
            method=run["method"],
            map=run["map"],
            records=0,
            headline=run["headline"],
            bundle=File(bundle, path.name),
        )
    Job.objects.create(analysis=analysis, kind=Job.Kind.ANALYSIS, state=Job.State.DONE)
    return analysis.pk


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "bioklust.site.settings"
    django.setup()
    print(*[store(Path(path)) for path in sys.argv[1:]])
