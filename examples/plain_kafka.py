"""Send a document and print its links, with nothing but a Kafka client.

python examples/plain_kafka.py localhost:9092 [PREFIX]
"""

import json
import sys
import uuid

from kafka import KafkaConsumer, KafkaProducer

broker, prefix = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "edl"
document = {"id": str(uuid.uuid4()), "text": "Airbus hired Ilse Vantorre to run its office in Oslo."}

producer = KafkaProducer(bootstrap_servers=broker)
producer.send(f"{prefix}.documents", key=document["id"].encode(), value=json.dumps(document).encode()).get()
producer.close()

# Some topics are written in transactions. Without read_committed, aborted ones would show as well.
consumer = KafkaConsumer(
    f"{prefix}.linked",
    bootstrap_servers=broker,
    auto_offset_reset="earliest",
    isolation_level="read_committed",
)
for record in consumer:
    if record.key == document["id"].encode():
        for mention in json.loads(record.value)["mentions"]:
            print(mention["text"], "->", mention["entity"]["id"] if mention["entity"] else "unknown")
        break
consumer.close()
