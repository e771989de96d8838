from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analyses.model_forms import ModelSettingsForm, about
from bioklust.inputs import ReadOptions
from bioklust.limits import limits
from bioklust.methods import METHODS
from bioklust.ordination import MAPS, MapOptions
from bioklust.settings import EvaluationOptions

TOPICS = {
    "choosing": "Which method?",
    "files": "Your files",
    "results": "Reading a result",
    "methods": "Method reference",
}


@require_safe
def page(request: HttpRequest, topic: str = "choosing") -> HttpResponse:
    if topic not in TOPICS:
        raise Http404
    context = {
        "topics": TOPICS,
        "topic": topic,
        "title": TOPICS[topic],
        "methods": [(about(method), ModelSettingsForm(method.Parameters)) for method in METHODS.values()],
        "maps": MAPS.values(),
        "map_options": ModelSettingsForm(MapOptions),
        "evaluation_options": ModelSettingsForm(EvaluationOptions),
        "read_options": ModelSettingsForm(ReadOptions),
        "limits": limits(),
    }
    return render(request, f"help/{topic}.html", context)
