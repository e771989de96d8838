"""The home page's form. Its settings come from the methods, maps and readers, and it names none of them."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.files.base import ContentFile
from django.http import HttpRequest

from analyses import access, files
from analyses.model_forms import ModelSettingsForm, StyledForm, about
from analyses.models import Upload
from analyses.plans import Plan
from bioklust.inputs import Preview, ReadOptions
from bioklust.methods import METHODS
from bioklust.ordination import MAPS, MapOptions
from bioklust.settings import EvaluationOptions

PASTED_NAME = "pasted sequences"
MOST_EARLIER_FILES = 100  # the rest are reached from the file list


class AnalysisForm(StyledForm):
    """Files are not fields: new ones come as `sequences`, `queries` and `labels`, and stored ones as ids in `use`."""

    pasted = forms.CharField(
        label="Or paste sequences",
        required=False,
        widget=forms.Textarea(
            {"rows": 3, "class": "form-control font-monospace", "spellcheck": "false", "placeholder": ">name\nACGT…"}
        ),
    )
    method = forms.ChoiceField(
        choices=lambda: [(name, each.title) for name, each in METHODS.items()],
        required=False,
        widget=forms.Select({"data-swap": True}),
    )
    map = forms.ChoiceField(
        label="Map to open on",
        help_text="You can add the others on the result page.",
        choices=lambda: [(name, each.title) for name, each in MAPS.items()],
        required=False,
    )
    seed = forms.IntegerField(
        help_text="The same files, settings and seed give the same result.",
        min_value=0,
        max_value=2**32 - 1,
        required=False,
    )
    name = forms.CharField(help_text="For your history. Left empty, it is the file's.", max_length=200, required=False)
    email = forms.EmailField(label="Email the result to", required=False)

    def __init__(self, request: HttpRequest, start: Plan | None = None) -> None:
        """Bound to what was posted, or else filled in from `start`."""
        start = start or Plan([])
        data = request.POST.copy() if request.method == "POST" else None
        if data is not None:
            for option in ReadOptions.model_fields:  # the answer to a question replaces the option that it is about
                if answer := data.get(f"answer-{option}"):
                    data[f"read-{option}"] = answer
        super().__init__(data, initial={name: getattr(start, name) for name in ("method", "map", "seed", "name")})
        self.style()
        self.request = request

        def part(model: Any, prefix: str, in_use: bool = True) -> ModelSettingsForm:
            initial = {name: value for name, value in start.settings.items() if in_use and name in model.model_fields}
            return ModelSettingsForm(model, data, prefix, initial=initial)

        self.chosen_method = self["method"].value() if self["method"].value() in METHODS else start.method
        self.reading = part(ReadOptions, "read")
        self.general = [part(EvaluationOptions, "evaluation"), part(MapOptions, "map")]
        self.methods = [
            (about(each), part(each.Parameters, name, name == self.chosen_method)) for name, each in METHODS.items()
        ]
        self.uploads = start.uploads
        self.pasted_upload: Upload | None = None

    @property
    def parts(self) -> list[ModelSettingsForm]:
        parameters = next(form for method, form in self.methods if method["name"] == self.chosen_method)
        return [self.reading, parameters, *self.general]

    def clean(self) -> None:
        self.uploads = self._gather_uploads()
        if not any(upload.role == Upload.Role.RECORDS for upload in self.uploads):
            self.add_error(None, "Choose a sequence file or a table, or paste sequences.")
        if sum(upload.role == Upload.Role.LABELS for upload in self.uploads) > 1:
            self.add_error(None, "An analysis takes one label file. Untick the others.")

    def _gather_uploads(self) -> list[Upload]:
        asked = self.request.POST.getlist("use")
        uploads = stored_uploads(self.request, asked)
        if len(uploads) < len(set(asked)):
            self.add_error(None, "A file that you ticked has been deleted. Check the files below, then try again.")

        def receive(role: Upload.Role, content: Any) -> Upload:
            return files.receive(access.owner_of(self.request), role, content)

        uploads += [receive(Upload.Role.RECORDS, content) for content in self.request.FILES.getlist("sequences")]
        if text := self.cleaned_data.get("pasted"):
            self.pasted_upload = receive(Upload.Role.RECORDS, ContentFile(text.encode(), PASTED_NAME))
            uploads.append(self.pasted_upload)
        uploads += [receive(Upload.Role.QUERIES, content) for content in self.request.FILES.getlist("queries")]
        if content := self.request.FILES.get("labels"):
            uploads = [upload for upload in uploads if upload.role != Upload.Role.LABELS]
            uploads.append(receive(Upload.Role.LABELS, content))
        return list({(upload.role, upload.name, upload.sha256): upload for upload in uploads}.values())

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(part.is_valid() for part in self.parts)])

    def plan(self) -> Plan:
        """From whatever is valid, so that files can be previewed while a setting is at fault."""
        chosen = {name: value for name in ("method", "map", "seed", "name") if (value := self.cleaned_data.get(name))}
        settings = {name: value for part in self.parts for name, value in part.settings.items()}
        return Plan(self.uploads, settings=settings, **chosen)

    def suit(self, summary: Preview) -> None:
        """Offer only the methods and settings that suit what was read. The chosen method stays, to be explained."""
        self.fields["method"].widget.choices = [
            (name, each.title) for name, each in METHODS.items() if each.suits(summary) or name == self.chosen_method
        ]
        for part in self.parts:
            part.keep_those_for(summary.kind)

    def faults(self) -> Iterator[str]:
        for form in [self, *self.parts]:
            yield from map(str, form.non_field_errors())
            yield from (f"{field.label}: {error}" for field in form for error in field.errors)

    def file_choices(self) -> dict[str, dict[str, list[Upload]]]:
        """For each role, the stored files that are in use, in order, and those that could be."""
        chosen = [upload for upload in self.uploads if files.is_kept(upload) and upload != self.pasted_upload]
        earlier = access.owned_uploads(self.request).exclude(pk__in=[upload.pk for upload in chosen])
        return {
            role: {
                "chosen": [upload for upload in chosen if upload.role == role],
                "earlier": list(earlier.filter(role=role)[:MOST_EARLIER_FILES]),
            }
            for role in Upload.Role.values
        }

    @property
    def options_open(self) -> bool:
        changed = self.chosen_method != Plan.method or any(part.is_open for part in self.parts[1:])
        return changed or bool(self.errors.keys() & {"method", "map", "seed", "name", "email"})


def stored_uploads(request: HttpRequest, ids: list[str]) -> list[Upload]:
    """Those of the ids that are this person's files, in the order given."""
    owned = {str(upload.pk): upload for upload in access.owned_uploads(request)} if ids else {}
    return [owned[pk] for pk in dict.fromkeys(ids) if pk in owned]
