import os
import secrets
import shutil
import subprocess
import sys

import pytest
import requests
import yaml

from tests.hosted.stack import ROOT, WORKERS, Person
from tests.live import wait_for
from tests.web.steps import fasta

HOSTED = {
    "BIOKLUST_HOSTED": "1",
    "BIOKLUST_ALLOWED_HOSTS": "klust.example.org",
    "BIOKLUST_SECRET_KEY": secrets.token_urlsafe(50),
}
BEHIND_A_PROXY = """
from django.core.management import call_command
from django.test import Client
call_command("check", deploy=True, fail_level="WARNING")
def get(**headers):
    return Client().get("/help/", headers={"host": "klust.example.org", **headers})
assert get()["Location"] == "https://klust.example.org/help/"
assert get(host="other.example.org", x_forwarded_proto="https").status_code == 400
page = get(x_forwarded_proto="https")
assert page.status_code == 200 and "max-age" in page["Strict-Transport-Security"]
assert "script-src 'self';" in page["Content-Security-Policy"] + ";"
"""


def test_hosted_mode_passes_the_deployment_check_and_insists_on_https():
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "--command", BEHIND_A_PROXY]
    done = subprocess.run(
        command, env=os.environ | HOSTED | {"DJANGO_ALLOW_ASYNC_UNSAFE": ""}, capture_output=True, text=True
    )
    assert done.returncode == 0 and "no issues (0 silenced)" in done.stdout, done.stderr


@pytest.mark.parametrize("missing", [None, "BIOKLUST_SECRET_KEY", "POSTGRES_PASSWORD"])
def test_the_compose_file_is_valid_and_has_no_default_secret(program, tmp_path, missing):
    given = HOSTED | {"POSTGRES_PASSWORD": secrets.token_hex(), "EMAIL_URL": "smtp://mailpit:1025"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in given.items() if name != missing))
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    command = [program("docker-compose"), "--profile", "trial", "config"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if missing:
        assert done.returncode and missing in done.stderr
    else:
        assert done.returncode == 0, done.stderr
        services = yaml.safe_load(done.stdout)["services"]
        assert {name for name in services if "ports" in services[name]} == {"web", "mailpit"}


def test_a_probe_is_answered_by_any_name_and_workers_show_that_they_live(stack):
    with requests.Session() as probe:
        probe.trust_env = False
        assert probe.get(f"{stack.url}/healthz", headers={"Host": "web"}).status_code == 200
    wait_for(lambda: all((stack.folder / worker / "alive").exists() for worker in WORKERS))


def test_beat_has_a_guests_old_files_removed_from_the_bucket(stack):
    person = Person(stack)
    analysis = person.submit(fasta())
    name = f"uploads/{person.upload('in.fasta', fasta())}"
    person.outcome(analysis)
    assert name in stack.stored() and not list(stack.folder.glob("*/files/*"))
    ((owner,),) = stack.query("select owner_id from analyses_analysis where id = %s", analysis)
    stack.query("update analyses_owner set user_id = null where id = %s returning 1", owner)
    for table in ("analyses_upload", "analyses_analysis"):
        stack.query(f"update {table} set created = now() - interval '31 days' where owner_id = %s returning 1", owner)
    wait_for(lambda: not any(key == name or analysis in key for key in stack.stored()), seconds=30)


def test_a_dump_restores(stack, person, tmp_path):
    analysis, database = person.submit(fasta()), stack.environment["DATABASE_URL"]
    restored = database.removesuffix("postgres") + "restored"
    stack.run("pg_dump", "--format", "custom", "--file", tmp_path / "dump", database)
    stack.run("createdb", "--maintenance-db", database, "restored")
    stack.run("pg_restore", "--clean", "--if-exists", "--dbname", restored, tmp_path / "dump")
    assert analysis in stack.run("psql", "--command", "select id from analyses_analysis", restored)
