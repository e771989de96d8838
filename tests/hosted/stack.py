"""A hosted BioKlust on this computer: the commands of docker-compose.yml, on real PostgreSQL, Redis, S3 and SMTP."""

import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from html import unescape
from pathlib import Path

import boto3
import psutil
import psycopg
import requests
import yaml

from tests.live import Site, free_port, wait_for
from tests.web.smtp import MailServer, part

ROOT = Path(__file__).resolve().parents[2]
COMPOSED = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
WORKERS = ["worker-small", "worker-large"]
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
)
PASSWORD = "only for these tests"
BUCKET = "bioklust"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Stack(Site):
    """Every part listens on 127.0.0.1. Only the database and the bucket are shared: no two parts share a folder."""

    def __init__(self, **settings):
        self.ports = {name: free_port() for name in ("postgres", "redis", "s3", "web")}
        self.url, self.mail, self.processes = f"http://127.0.0.1:{self.ports['web']}", MailServer(), {}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "BIOKLUST_"))}
        self.environment = inherited | {
            "PATH": PATH,
            "BIOKLUST_HOSTED": "1",
            "BIOKLUST_HTTPS": "0",
            "BIOKLUST_ALLOWED_HOSTS": "127.0.0.1",
            "BIOKLUST_SECRET_KEY": secrets.token_urlsafe(50),
            "DATABASE_URL": f"postgres://bioklust@127.0.0.1:{self.ports['postgres']}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{self.ports['redis']}/0",
            "EMAIL_URL": f"smtp://127.0.0.1:{self.mail.port}",
            "BIOKLUST_S3_BUCKET": BUCKET,
            "BIOKLUST_S3_ENDPOINT": f"http://127.0.0.1:{self.ports['s3']}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "GUNICORN_CMD_ARGS": f"--bind 127.0.0.1:{self.ports['web']}",
            "WEB_CONCURRENCY": "2",
            **settings,
        }

    def __enter__(self):
        with ExitStack() as undo:
            self.folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="bioklust-stack-")))
            self.folder.chmod(0o755)
            undo.enter_context(self.mail)
            undo.callback(self._stop)
            self.start("redis", "s3")
            self._start_postgres()
            self.run(*shlex.split(COMPOSED["migrate"]["command"]))
            self.bucket = self._make_bucket()
            self.start_site()
            self.undo = undo.pop_all()
        return self

    def __exit__(self, *error):
        self.undo.close()

    def _start_postgres(self):
        folder, account = self.folder / "database", {"user": "nobody"} if os.getuid() == 0 else {}  # it refuses root
        folder.mkdir(mode=0o700)
        if account:
            shutil.chown(folder, **account)
        self.run("initdb", "-D", folder, *shlex.split("-U bioklust -A trust -E UTF8 -N"), cwd=folder, **account)
        command = ["postgres", "-D", folder, "-h", "127.0.0.1", "-p", self.ports["postgres"], "-k", "", "-F"]
        self._spawn("postgres", command, {}, cwd=folder, **account)
        wait_for(self._database_answers)

    def _database_answers(self):
        with suppress(psycopg.OperationalError):
            return self.query("select 1")

    def _make_bucket(self):
        self.wait_until_listening("s3")
        dummy = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy", "region_name": "us-east-1"}
        s3 = boto3.resource("s3", endpoint_url=self.environment["BIOKLUST_S3_ENDPOINT"], **dummy)
        return s3.create_bucket(Bucket=BUCKET)

    def _command(self, name):
        if name == "s3":
            return ["moto_server", "-H", "127.0.0.1", "-p", self.ports["s3"]]
        local = ["--bind", "127.0.0.1", "--port", self.ports["redis"]] if name == "redis" else []
        return shlex.split(COMPOSED[name]["command"]) + local

    def _own_environment(self, name):
        own = self.folder / name
        own.mkdir(exist_ok=True)
        folders = dict.fromkeys(["BIOKLUST_DATA_DIR", "TMPDIR", "XDG_RUNTIME_DIR"], str(own))
        return self.environment | folders | {"BIOKLUST_ALIVE_FILE": str(own / "alive")}

    def _spawn(self, name, command, settings, cwd=ROOT, **options):
        environment = self._own_environment(name) | settings
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = psutil.Popen(
                list(map(str, command)), env=environment, cwd=cwd, stdout=log, stderr=log, **options
            )

    def run(self, *command, cwd=ROOT, **options):
        environment = self._own_environment("command")
        done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *names, **settings):
        for name in names:
            if name not in self.processes:
                self._spawn(name, self._command(name), settings)

    def start_site(self):
        """Start whatever is not running."""
        self.start("redis", "web", "beat", *WORKERS)
        self.wait_until_listening("redis")
        self.wait_until_listening("web")

    def wait_until_listening(self, name):
        wait_for(lambda: is_listening(self.ports[name]) or self.processes[name].poll() is not None)
        assert self.processes[name].poll() is None, self.logs()

    def family(self, name):
        return [self.processes[name], *self.processes[name].children(recursive=True)]

    def kill(self, *names):
        """kill -9, as when a container goes."""
        for name in names:
            for process in self.family(name):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.processes.pop(name).wait()

    def _stop(self):
        self.kill(*self.processes.keys() - {"postgres"})
        if postgres := self.processes.get("postgres"):  # so that it frees its shared memory
            postgres.terminate()
            postgres.wait(30)

    def logs(self):
        logs = {log.stem: log.read_text()[-3000:] for log in self.folder.glob("*.log") if log.stem in COMPOSED}
        return "\n".join(f"--- {name}\n{text}" for name, text in logs.items())

    def query(self, sql, *values):
        with psycopg.connect(self.environment["DATABASE_URL"]) as database:
            return database.execute(sql, values).fetchall()

    def stored(self):
        return {each.key for each in self.bucket.objects.all()}

    def mailed_link(self, address):
        """The link in the last email to this address."""
        last = wait_for(lambda: [message for message in self.mail.messages if message["to"] == address])[-1]
        return re.search(r"http://\S+/accounts/\S+", part(last, "text/plain"))[0]


class Person(requests.Session):
    """Signs up and verifies their address as anyone would, and makes a token."""

    def __init__(self, stack):
        super().__init__()
        self.stack, self.trust_env, self.address = stack, False, f"{secrets.token_hex(4)}@example.org"
        self.headers["Connection"] = "close"  # gunicorn may close an idle connection just as it is used again
        self.fill(f"{stack.url}/accounts/signup/", email=self.address, password1=PASSWORD, password2=PASSWORD)
        self.fill(stack.mailed_link(self.address))
        self.token = re.search(r"bk_[\w-]{43}", self.fill(f"{stack.url}/account/", name="tests").text)[0]

    def fill(self, url, **fields):
        self.get(url).raise_for_status()
        response = self.post(url, fields | {"csrfmiddlewaretoken": self.cookies["bioklust_csrf"]})
        response.raise_for_status()
        return response

    def ask(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.request(method, f"{self.stack.url}/api/v1/{path}", headers=headers, **options)

    def api(self, method, path, **options):
        response = self.ask(method, path, **options)
        assert response.ok, (response.status_code, unescape(response.text))
        return response

    def upload(self, name, content, role="records"):
        return self.api("POST", "datasets", files={"file": (name, content)}, data={"role": role}).json()["id"]

    def submit(self, sequences, **body):
        return self.api("POST", "analyses", json={"datasets": [self.upload("in.fasta", sequences)], **body}).json()[
            "id"
        ]

    def poll(self, analysis):
        return self.api("GET", f"analyses/{analysis}").json()

    def outcome(self, analysis):
        wait_for(lambda: self.poll(analysis)["state"] not in ("queued", "running"))
        return self.poll(analysis)
