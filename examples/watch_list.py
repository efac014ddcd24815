"""Print each story about the entities named on the command line, and take it back if it is withdrawn.

python examples/watch_list.py Airbus "Tidewright Marine"
"""

import argparse

from stream_edl.client import Client, Filter, Merged

parser = argparse.ArgumentParser(description="Follow a watch-list.")
parser.add_argument("entities", nargs="+", help="names, titles or ids")
parser.add_argument("--broker", help="HOST:PORT, if the daemon runs on Kafka")
parser.add_argument("--data-dir", default="edl-data")
parser.add_argument("--prefix", default="edl")
parser.add_argument("--resume", help="a file in which to keep the place between runs")
args = parser.parse_args()

client = Client.kafka(args.broker, args.prefix) if args.broker else Client.local(args.data_dir, args.prefix)
with client:
    for event in client.entities(Filter(args.entities), resume=args.resume):
        # !r keeps a document's control characters away from the terminal.
        if isinstance(event, Merged):
            print(f"{event.id} now stands for {event.into or event.id!r}", flush=True)
        elif event.action == "add":
            status = "linked" if event.known else "unknown"
            print(
                f"{event.name!r} ({status}, {event.id!r}): {event.headline or event.document!r}", flush=True
            )
        else:
            print(f"{event.document!r} no longer mentions {event.id!r}", flush=True)
