"""OpenAI's Responses API, as Codex's default model speaks it: tools are called from JavaScript."""

import json
from uuid import uuid4

from real_clients.apis import event_stream

USAGE = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}


def purpose(path, request):
    return "extractions" if (request.get("text") or {}).get("format") else "turns"


def structured(value):
    return {"say": json.dumps(value)}


def reply(path, request, steps):
    return event_stream(_events(steps))


def _events(steps):
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    for step in steps:
        if "say" in step:
            item = {"type": "message", "role": "assistant", "id": f"msg_{uuid4().hex}"}
            item["content"] = [{"type": "output_text", "text": step["say"]}]
        else:
            script = f"const r = await tools.{step['tool']}({json.dumps(step['input'])}); text(r.output ?? r);"
            script = f'// @exec: {{"yield_time_ms": 120000}}\n{script}'
            item = {"type": "custom_tool_call", "call_id": f"call_{uuid4().hex}", "name": "exec", "input": script}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response | {"usage": USAGE}}
