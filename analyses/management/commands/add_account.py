from argparse import ArgumentParser
from typing import Any

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.core.validators import validate_email
from django.db import transaction


class Command(BaseCommand):
    help = "Makes an account for an email address, even where sign-up is closed, or makes an account an administrator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", type=str.lower)
        parser.add_argument("--admin", action="store_true", help="let it into /admin/")

    @transaction.atomic
    def handle(self, email: str, admin: bool, **options: Any) -> None:
        try:
            validate_email(email)
        except ValidationError:
            raise CommandError(f"{email} is not a whole email address.") from None
        if known := EmailAddress.objects.filter(email=email, verified=True).first():
            user = known.user
            self.stdout.write(f"{email} has an account already, and keeps its password.")
        else:
            # Anyone may have signed up with an address that they have not verified.
            User.objects.filter(email=email, last_login=None).delete()
            user = User.objects.create_user(email, email)
            EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
            self.stdout.write(f'Made an account for {email}, who sets a password with "Forgot your password?".')
        if admin:
            user.is_staff = user.is_superuser = True
            user.save()
            self.stdout.write("It is an administrator's.")
