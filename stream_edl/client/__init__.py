"""Subscribe to a deployment's results, on Kafka or in a local data folder."""

from stream_edl.client.filters import Filter

__all__ = ["Filter"]
