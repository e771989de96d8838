from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class AnalysesConfig(AppConfig):
    name = "analyses"

    def ready(self) -> None:
        from analyses import discards  # noqa: F401 (connects its receivers)
        from analyses.access import adopt_guest_work

        user_logged_in.connect(adopt_guest_work)
