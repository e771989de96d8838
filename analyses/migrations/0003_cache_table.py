from typing import Any

from django.core.management import call_command
from django.db import migrations


def create(apps: Any, schema_editor: Any) -> None:
    """Hosted mode's cache, so that `migrate` is the only step of an installation."""
    call_command("createcachetable", "bioklust_cache", database=schema_editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("analyses", "0002_hosting")]
    operations = [migrations.RunPython(create, migrations.RunPython.noop)]
