import email
import email.policy

from aiosmtpd.controller import Controller

from tests.live import free_port


def parse(content):
    return email.message_from_bytes(content, policy=email.policy.default)


def part(message, content_type):
    return next((each.get_content() for each in message.walk() if each.get_content_type() == content_type), None)


class MailServer:
    """A real SMTP server, up inside `with`. It knows nobody at nowhere.example."""

    def __init__(self):
        self.port, self.messages = free_port(), []

    def __enter__(self):
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port)
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.endswith("@nowhere.example"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(parse(envelope.content))
        return "250 OK"
