import secrets
import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.text import slugify

from bioklust.methods import METHODS


class Owner(models.Model):
    """Whoever uploads and analyses: a user, or a guest whose session holds this id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="owner")
    user_id: int | None
    origin = models.CharField(max_length=64, blank=True, db_index=True)  # a keyed hash of a guest's network address
    # Counted here, since deleting an analysis deletes its email jobs.
    email_day = models.DateField(null=True)
    emails_that_day = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    uploads: "models.Manager[Upload]"
    analyses: "models.Manager[Analysis]"

    def __str__(self) -> str:
        return (self.user.email or self.user.username) if self.user else f"guest {str(self.pk)[:8]}"

    def expiry(self, created: datetime) -> datetime | None:
        """When something that this person made is deleted, if ever."""
        days = settings.ACCOUNT_DAYS if self.user_id else settings.GUEST_DAYS
        return created + timedelta(days=days) if days else None


class Upload(models.Model):
    """A file as the user gave it. It is stored under its id, so its name is only ever text."""

    class Role(models.TextChoices):
        RECORDS = "records", "Sequences"
        LABELS = "labels", "Labels"
        QUERIES = "queries", "Queries"  # records too, read after the others

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="uploads")
    role = models.CharField(max_length=16, choices=Role)
    name = models.CharField(max_length=255)
    file = models.FileField()
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    credit = models.TextField(blank=True)  # of an example's data
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name

    @property
    def expires(self) -> datetime | None:
        return self.owner.expiry(self.created)


class Analysis(models.Model):
    """What was asked for and, once its job is done, the bundle."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="analyses")
    owner_id: uuid.UUID
    name = models.CharField(max_length=255)
    method = models.CharField(max_length=64)
    map = models.CharField(max_length=64)
    seed = models.BigIntegerField(default=0)
    settings = models.JSONField(default=dict)  # as analyze() takes them
    records = models.PositiveIntegerField()
    records_digest = models.CharField(max_length=64, db_index=True)  # equal where the ids and sequences are
    size = models.BigIntegerField(default=0)  # roughly, in letters or cells
    bundle = models.FileField(blank=True)
    bundle_bytes = models.BigIntegerField(default=0)
    headline = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    inputs: "models.Manager[AnalysisInput]"
    jobs: "models.Manager[Job]"
    share_links: "models.Manager[ShareLink]"

    class Meta:
        ordering = ["-created"]
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("analysis", args=[self.pk])

    @property
    def expires(self) -> datetime | None:
        return self.owner.expiry(self.created)

    @cached_property
    def job(self) -> "Job":
        """The job that computes this analysis. Others add maps or send email."""
        job = next(job for job in self.jobs.all() if job.kind == Job.Kind.ANALYSIS)
        if job.state == Job.State.DONE and not self.bundle:  # it finished since this row was read
            self.refresh_from_db(fields=["bundle", "bundle_bytes", "headline"])
        return job

    @property
    def applies(self) -> str:
        """The id of the analysis that these records were put through, if they were not fitted themselves."""
        return self.job.arguments.get("applies", "")

    @property
    def state(self) -> str:
        return self.job.shown_state

    @property
    def is_done(self) -> bool:
        return bool(self.bundle)

    @property
    def file_name(self) -> str:
        """For downloads."""
        return f"bioklust-{slugify(self.name)[:60].strip('-') or 'analysis'}.zip"

    @property
    def method_title(self) -> str:
        return METHODS[self.method].title if self.method in METHODS else self.method


class AnalysisInput(models.Model):
    """An upload's place in an analysis. The name outlives the upload."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="inputs")
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="uses")
    upload_id: uuid.UUID | None
    role = models.CharField(max_length=16, choices=Upload.Role)
    name = models.CharField(max_length=255)

    class Meta:
        ordering = ["id"]  # labels may be matched by row order


class Job(models.Model):
    """A piece of work for a worker. This row, not the broker, is the truth about it."""

    class Kind(models.TextChoices):
        ANALYSIS = "analysis"  # arguments: applies; split, the attempt that made its blocks
        BLOCK = "block"  # arguments: number
        MAP = "map"  # arguments: name
        EMAIL = "email"  # arguments: address, site

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        SMALL = "small"
        LARGE = "large"

    ACTIVE = (State.QUEUED, State.RUNNING)

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="jobs")
    analysis_id: uuid.UUID
    kind = models.CharField(max_length=16, choices=Kind)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=16, choices=Queue, default=Queue.SMALL)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=255, blank=True)
    fraction = models.FloatField(default=0)
    message = models.TextField(blank=True)  # how it ended, or why it is waiting to be tried again
    attempts = models.PositiveSmallIntegerField(default=0)
    held_bytes = models.BigIntegerField(default=0)  # a block's records and calls, which count towards the quota
    created = models.DateTimeField(auto_now_add=True)
    due = models.DateTimeField(default=timezone.now)  # not to start before
    dispatched = models.DateTimeField(null=True)  # when the broker was last told
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            # A job may replace the bundle that another would read. Blocks only write their own files.
            models.UniqueConstraint(
                fields=["analysis"],
                condition=models.Q(state="running") & ~models.Q(kind="block"),
                name="one_job_at_a_time",
            )
        ]

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def percent(self) -> int:
        return round(100 * self.fraction)

    @property
    def output(self) -> str:
        """Where this attempt stores a bundle. Whoever ends the attempt can clear up after it."""
        return f"bundles/{self.analysis_id}-{self.pk}-{self.attempts}.zip"

    def folder(self, attempt: int) -> str:
        """Where an attempt stores the blocks that it divides the records into."""
        return f"blocks/{self.analysis_id}-{self.pk}-{attempt}/"

    @property
    def shelf(self) -> str:
        """The folder of the blocks, once the records have been divided."""
        return self.folder(self.arguments["split"]) if "split" in self.arguments else ""

    @property
    def shown_state(self) -> "Job.State":
        """While it waits for its blocks, the work is under way."""
        return self.State(self.State.RUNNING if self.shelf and self.is_active else self.state)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


class ShareLink(models.Model):
    """Lets whoever holds it read one analysis. Deleting the row revokes it."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="share_links")
    secret = models.CharField(max_length=64, unique=True, default=new_secret)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.secret])


class Token(models.Model):
    """A personal key to the REST API. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True)

    class Meta:
        ordering = ["id"]


class Discarded(models.Model):
    """A stored file or folder still to be deleted, so that a crash or an outage of the storage leaves none behind."""

    name = models.CharField(max_length=255)
