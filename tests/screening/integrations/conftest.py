import pytest

from screening.integrations.dicom.receiver import Receiver


@pytest.fixture
def dicom_port(transactional_db):
    """A receiver on loopback."""
    receiver = Receiver("127.0.0.1", 0, "SIGHTLINE")
    receiver.listen()
    yield receiver.server.server_address[1]
    receiver.stop()
