"""Anthropic's Messages API."""

import json
from uuid import uuid4

from real_clients.apis import event_stream

USAGE = {"input_tokens": 10, "output_tokens": 10}


def purpose(path, request):
    tools = [tool.get("name") for tool in request.get("tools") or ()]
    if "StructuredOutput" in tools:
        return "extractions"
    return "turns" if tools else "errands"


def structured(value):
    return {"tool": "StructuredOutput", "input": value}


def reply(path, request, steps):
    return event_stream(_events(steps, request.get("model")))


def _events(steps, model):
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": USAGE}}
    for index, step in enumerate(steps):
        if "say" in step:
            start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
        else:
            start = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": step["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if "say" in steps[-1] else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE}
    yield {"type": "message_stop"}
