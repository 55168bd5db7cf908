"""OpenAI's Chat Completions API."""

import json
from uuid import uuid4

USAGE = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}


def purpose(path, request):
    if request.get("tools"):
        return "turns"
    # A client that takes no schema is given it in the prompt.
    return "extractions" if request.get("response_format") or "JSON Schema" in json.dumps(request) else "errands"


def structured(value):
    return {"say": json.dumps(value)}


def reply(path, request, steps):
    message = {"role": "assistant", "content": "".join(step.get("say", "") for step in steps)}
    if calls := [step for step in steps if "tool" in step]:
        message["tool_calls"] = [_call(index, step) for index, step in enumerate(calls)]
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": 1, "model": request.get("model")}
    if not request.get("stream"):
        whole = {"object": "chat.completion", "choices": [ending | {"message": message}], "usage": USAGE}
        return "application/json", json.dumps(head | whole)
    chunks = (
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [ending | {"delta": {}}], "usage": USAGE},
    )
    lines = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return "text/event-stream", "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


def _call(index, step):
    function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
    return {"index": index, "id": f"call_{uuid4().hex[:20]}", "type": "function", "function": function}
