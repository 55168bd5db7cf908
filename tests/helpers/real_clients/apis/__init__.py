"""The scripted model's wire protocols. A module here is one API, and has:

purpose(path, request)       "turns", "extractions", or "errands" for the client's own, such as a title
structured(value)            the step that answers an extraction
reply(path, request, steps)  the (content type, body) of an answer; each step is a `say` or a `tool`
"""

import json


def event_stream(events):
    return "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
