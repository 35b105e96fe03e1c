import email
import email.policy
import socket
from datetime import UTC, datetime, timedelta

import pytest
from aiosmtpd.controller import Controller


@pytest.fixture(autouse=True)
def days_pass(time_machine, db):
    """Every test starts on Monday 3 March 2025."""
    time_machine.move_to(datetime(2025, 3, 3, 8, tzinfo=UTC))
    return lambda days: time_machine.shift(timedelta(days))


class MailServer:
    """Keeps what it is sent, or gives every recipient the answer in `refusal`."""

    def __init__(self):
        self.messages, self.refusal = [], None

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"


@pytest.fixture
def smtp(settings):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    controller = Controller(MailServer(), hostname="127.0.0.1", port=port)
    controller.start()
    settings.MAIL_CONFIGURED = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    yield controller.handler
    controller.stop()
