"""The email that carries a result."""

import smtplib
from datetime import timedelta
from email.mime.image import MIMEImage
from typing import Any

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.urls import reverse

from analyses.bundles import light_bundle, read_result
from analyses.models import Analysis
from bioklust.errors import InputError
from bioklust.site import outbox

LINK_SALT = "bioklust.emailed-bundle"


class MailServerDown(Exception):
    """Trying again later may work."""


def send(analysis: Analysis, address: str, site: str) -> str:
    """Send the result, or why there is none. Returns what happened, for the result page."""
    message = compose(analysis, address, site)
    try:
        message.send()
    except OSError as error:  # as are all of smtplib's
        if refusal := _lasting_refusal(error):
            raise InputError(f"The mail server refused it ({refusal}). Check the address and EMAIL_URL.") from error
        raise MailServerDown("The mail server could not be reached, or is busy.") from error
    if settings.SENDS_REAL_MAIL:
        return f"Sent to {address}."
    return f"No mail server is set up, so the email for {address} was saved in the outbox folder."


def _lasting_refusal(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, text = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPResponseException):
        code, text = error.smtp_code, error.smtp_error  # type: ignore[assignment]
    else:
        return ""
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}" if code >= 500 else ""


def compose(analysis: Analysis, address: str, site: str) -> EmailMultiAlternatives:
    subject = f"BioKlust {'result' if analysis.is_done else 'could not finish'}: {' '.join(analysis.name.split())}"
    message = EmailMultiAlternatives(subject, to=[address], headers=outbox.about(analysis))
    context: dict[str, Any] = {"analysis": analysis, "page": site + analysis.get_absolute_url()}
    if analysis.is_done:
        from bioklust.report.map_view import MapView
        from bioklust.report.static_map import static_map

        result = read_result(analysis)
        context["run"] = result.run
        plot = MIMEImage(static_map(result, MapView.default(result), "png"), "png")
        plot.add_header("Content-ID", "<map>")
        plot.add_header("Content-Disposition", "inline", filename="map.png")
        message.attach(plot)
        with light_bundle(analysis) as bundle:
            content = bundle.read(settings.MAX_ATTACHMENT_BYTES + 1)
        if len(content) <= settings.MAX_ATTACHMENT_BYTES:
            message.attach(analysis.file_name, content, "application/zip")
        else:
            token = signing.dumps(str(analysis.pk), salt=LINK_SALT)
            context |= {"link": site + reverse("emailed-bundle", args=[token]), "days": settings.EMAIL_LINK_DAYS}
    message.body = render_to_string("email/result.txt", context)
    message.attach_alternative(render_to_string("email/result.html", context), "text/html")
    return message


def linked_analysis(token: str) -> Analysis | None:
    """The analysis that an emailed link names, until the link expires."""
    try:
        pk = signing.loads(token, salt=LINK_SALT, max_age=timedelta(days=settings.EMAIL_LINK_DAYS))
    except signing.BadSignature:
        return None
    return Analysis.objects.filter(pk=pk).first()
