"""Events as lines for people."""

from askloop.core.events import Event, expand_sets, parse_events


def describe(event: Event) -> str:
    fields = {k: v for k, v in event.items() if k not in ("episode", "event", "seq")}
    return f"{event['episode']} {event['seq']} {event['event']} {fields}"


def describe_line(line: bytes) -> str:
    return "\n".join(describe(expand_sets(event)) for event in parse_events(line))
