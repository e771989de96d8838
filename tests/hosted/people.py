from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client

from analyses import tokens
from tests.hosted.stack import PASSWORD


def account(address, verified=True, **flags):
    """A client that is signed in, and sends its token too."""
    user = User.objects.create_user(address, address, PASSWORD, **flags)
    EmailAddress.objects.create(user=user, email=address, primary=True, verified=verified)
    client = Client(headers={"Authorization": f"Bearer {tokens.issue(user, 'tests')}"})
    client.force_login(user)
    client.user = user
    return client


def sign_in(client, address, password=PASSWORD):
    return client.post("/accounts/login/", {"login": address, "password": password}, follow=True)


def is_signed_in(client):
    return client.get("/account/").status_code == 200


def share_link(owner, analysis):
    owner.post(f"/analyses/{analysis.pk}/shares/new/")
    return analysis.share_links.last()
