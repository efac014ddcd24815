"""The Kafka runner, on Faust."""
