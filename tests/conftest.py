import pytest
from hypothesis import settings

import stream_edl

pytest_plugins = ["tests.kafka_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def linker():
    """The default linker. Tests that update the KB make their own."""
    return stream_edl.Linker()
