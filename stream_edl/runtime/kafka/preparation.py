"""What a worker loads before it joins its group, so that no record is slow, or blamed for a hang."""

import logging

from stream_edl.errors import EdlError
from stream_edl.events.codec import encode
from stream_edl.events.documents import Linked, Mention, Subject, Versions
from stream_edl.events.topics import Record, Topic
from stream_edl.runtime.kafka.job import Job
from stream_edl.runtime.stages import ROLES, LinkingRole, Role, TableRole, Tools, warm_up

logger = logging.getLogger(__name__)


def prepare(job: Job, role: Role) -> Tools | None:
    """A linking role's tools. No record is involved yet, so a failure here would come at every start."""
    try:
        if isinstance(role, LinkingRole):
            return _tools(job)
        _rehearse_tables()
    except EdlError:
        raise
    except Exception as error:
        logger.exception("%s cannot start", role.name)
        raise EdlError(f"{role.name} cannot start: {error!r}") from error
    return None


def _tools(job: Job) -> Tools:
    from stream_edl.linking.linker import Linker

    linker = Linker(**job.linker)
    warm_up(linker)
    return Tools(linker, job.fields)


def _rehearse_tables() -> None:
    """Pass one unknown name through scratch tables. These workers have no linker to make the event."""
    name, nil_key = "Ilse Vantorre", "nil:ilse vantorre"
    sample = Linked(
        id="sample",
        event_id="sample",
        text=f"{name} spoke.",
        versions=Versions("sample"),
        mentions=[Mention(0, len(name), name, "PER", 1.0, None, nil_key)],
        entities=[Subject(nil_key, name, "PER", False, 1, 1.0, 1.0)],
    )
    records = [Record(Topic.LINKED, sample.id, encode(sample))]
    for role in ROLES.values():
        if isinstance(role, TableRole):
            given = [record for record in records if record.topic is role.source]
            records = [made for _, key, value in given for made in role.stage(key, value, {})]
