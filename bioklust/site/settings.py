"""Settings, all from the environment. docs/settings.md lists them."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
import platformdirs
import psutil
from django.contrib.messages import constants as message_levels
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()

DATA_DIR = Path(env.str("BIOKLUST_DATA_DIR", platformdirs.user_data_dir("bioklust"))).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _folder(name: str) -> Path:
    (DATA_DIR / name).mkdir(mode=0o700, exist_ok=True)
    return DATA_DIR / name


def _kept_secret() -> str:
    """Made once. Linking a finished file lets processes that start together agree on one."""
    path = DATA_DIR / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


SECRET_KEY = env.str("BIOKLUST_SECRET_KEY", "") or _kept_secret()
DEBUG = env.bool("BIOKLUST_DEBUG", False)
HOSTED = env.bool("BIOKLUST_HOSTED", False)
ALLOWED_HOSTS = env.list("BIOKLUST_ALLOWED_HOSTS", default=[]) if HOSTED else ["localhost", "127.0.0.1", "[::1]"]
if not ALLOWED_HOSTS:
    raise ImproperlyConfigured("Hosted mode needs BIOKLUST_ALLOWED_HOSTS: the site's name, such as klust.example.org.")

# Hosted mode stands behind a proxy that speaks HTTPS, unless told otherwise.
HTTPS = HOSTED and env.bool("BIOKLUST_HTTPS", True)
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_HSTS_SECONDS = env.int("BIOKLUST_HSTS_SECONDS", 24 * 3600) if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("BIOKLUST_PROXIES", int(HTTPS))
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],  # bioklust.site.dash.allow_dash widens it for the pages that need more
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly and AG Grid write their own styles
        "img-src": ["'self'", "data:", "blob:"],
        "font-src": ["'self'", "data:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_plotly_dash.apps.DjangoPlotlyDashConfig",
    "allauth",
    "allauth.account",
    "ninja",
    "analyses",
]
MIDDLEWARE = [
    "bioklust.site.middleware.local_only",
    "bioklust.site.health.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "bioklust.site.middleware.UploadGuard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "bioklust.site.middleware.HostedPages",
    "bioklust.site.middleware.LostFiles",
    "django_plotly_dash.middleware.BaseMiddleware",
]
ROOT_URLCONF = "bioklust.site.urls"
WSGI_APPLICATION = "bioklust.site.wsgi.application"
X_FRAME_OPTIONS = "DENY"
TIME_ZONE = env.str("BIOKLUST_TIME_ZONE", "UTC")
USE_I18N = False
MESSAGE_TAGS = {message_levels.ERROR: "danger"}  # Bootstrap's word

# Cookies ignore the port, so Django's own names would clash with any other Django site on this computer.
SESSION_COOKIE_NAME = "bioklust_session"
CSRF_COOKIE_NAME = "bioklust_csrf"
SESSION_COOKIE_AGE = 365 * 24 * 3600

SIGN_UP = env.bool("BIOKLUST_SIGN_UP", True)
GUESTS = env.bool("BIOKLUST_GUESTS", True)
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "analyses.accounts.Adapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True  # only in the browser that signed up
ACCOUNT_CHANGE_EMAIL = True  # one address for each account
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # or the reset form would mail any address for anyone
ACCOUNT_EMAIL_SUBJECT_PREFIX = "BioKlust: "


def _hosted_limit(name: str, default: int) -> int:
    """Zero is no limit, and a laptop has none unless it is set."""
    return env.int(f"BIOKLUST_{name}", default if HOSTED else 0)


STORAGE_BYTES = _hosted_limit("STORAGE_BYTES", 10 * 2**30)
GUEST_STORAGE_BYTES = _hosted_limit("GUEST_STORAGE_BYTES", 2**30)
GUESTS_PER_ADDRESS = _hosted_limit("GUESTS_PER_ADDRESS", 50)
RUNNING_JOBS = _hosted_limit("RUNNING_JOBS", 1)
UNFINISHED_JOBS = _hosted_limit("UNFINISHED_JOBS", 25)
DAILY_EMAILS = _hosted_limit("DAILY_EMAILS", 20)
GUEST_DAYS = _hosted_limit("GUEST_DAYS", 30)
ACCOUNT_DAYS = _hosted_limit("ACCOUNT_DAYS", 0)

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "bioklust.sqlite3"}
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # The web process and the worker write at once.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}

_in_memory: dict[str, Any] = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
_in_database = {
    "BACKEND": "django.core.cache.backends.db.DatabaseCache",
    "LOCATION": "bioklust_cache",
    "OPTIONS": {"MAX_ENTRIES": 50_000},
}
CACHES = {
    # Every web process counts the same failed sign-ins, and goes on doing so without Redis.
    "default": _in_database if HOSTED else _in_memory,
    "previews": _in_memory,  # they hold labels, which must not outlive their files on a disk
}

# A wheel carries templates/ and static/ beside this file; a checkout has them at its root.
_here = Path(__file__).resolve().parent
_assets = _here if (_here / "templates").is_dir() else _here.parents[1]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "analyses.context.mail",
                "analyses.context.hosting",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATIC_ROOT = _folder("static")
STATICFILES_DIRS = [_assets / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "bioklust.site.dash.ComponentFinder",
]
WHITENOISE_USE_FINDERS = True
PLOTLY_DASH = {"serve_locally": True}
PLOTLY_COMPONENTS = ["dpd_components", "dash_ag_grid"]

MEDIA_ROOT = _folder("files")
if bucket := env.str("BIOKLUST_S3_BUCKET", ""):
    if not env.str("BIOKLUST_SECRET_KEY", ""):
        raise ImproperlyConfigured("With BIOKLUST_S3_BUCKET, set the same BIOKLUST_SECRET_KEY on every host.")
    _s3 = {"bucket_name": bucket, "endpoint_url": env.str("BIOKLUST_S3_ENDPOINT", "") or None, "max_memory_size": 10**7}
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _s3},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_MEMORY_SIZE = 50_000_000  # pasted sequences
DATA_UPLOAD_MAX_NUMBER_FILES = 2_000  # a genome in each file
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

SENDS_REAL_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_REAL_MAIL:
    vars().update(env.email_url("EMAIL_URL"))
else:
    EMAIL_BACKEND = "bioklust.site.outbox.OutboxBackend"
OUTBOX_DIR = DATA_DIR / "outbox"
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.str("BIOKLUST_FROM_EMAIL", "BioKlust <bioklust@localhost>")
MAX_ATTACHMENT_BYTES = env.int("BIOKLUST_MAX_ATTACHMENT_BYTES", 10_000_000)
EMAIL_LINK_DAYS = env.int("BIOKLUST_EMAIL_LINK_DAYS", 7)

JOB_SECONDS = env.float("BIOKLUST_JOB_SECONDS", 6 * 3600)
JOB_MEMORY_BYTES = env.int("BIOKLUST_JOB_MEMORY_BYTES", int(0.75 * psutil.virtual_memory().total))
JOB_STALE_SECONDS = env.float("BIOKLUST_JOB_STALE_SECONDS", 30)
JOB_RETRY_SECONDS = env.float("BIOKLUST_JOB_RETRY_SECONDS", 10)
JOB_NICENESS = _hosted_limit("JOB_NICENESS", 10)
SMALL_JOB_RECORDS = env.int("BIOKLUST_SMALL_JOB_RECORDS", 2_000)
SMALL_JOB_LETTERS = env.int("BIOKLUST_SMALL_JOB_LETTERS", 5_000_000)
SMALL_JOB_SECONDS = _hosted_limit("SMALL_JOB_SECONDS", 120)
LARGE_JOBS = env.int("BIOKLUST_LARGE_JOBS", 0)
RUNNING_BLOCKS = max(env.int("BIOKLUST_RUNNING_BLOCKS", 4), 1)
TIDY_SECONDS = env.float("BIOKLUST_TIDY_SECONDS", 600)
ALIVE_FILE = env.str("BIOKLUST_ALIVE_FILE", "")

CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in ("small", "large")}
CELERY_TASK_DEFAULT_QUEUE = "small"
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file
CELERY_BEAT_SCHEDULE = {"tidy": {"task": "bioklust.tidy", "schedule": TIDY_SECONDS}}
CELERY_WORKER_POOL = "threads"  # a task only watches the child process that does its work
CELERY_WORKER_CONCURRENCY = env.int("BIOKLUST_WORKERS", 2)
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends again what was not delivered
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if env.str("REDIS_URL", ""):
    CELERY_BROKER_URL = env.str("REDIS_URL")
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"max_retries": 0, "socket_connect_timeout": 2}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "bioklust.site.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_folder("queue")),
        "control_folder": str(_folder("queue/control")),
        "polling_interval": 0.05,
    }
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # at a prefetch limit, this transport pauses for two seconds

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
