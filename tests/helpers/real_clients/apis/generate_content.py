"""Google's generateContent API."""

import json

USAGE = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}


def purpose(path, request):
    if "streamGenerateContent" not in path:
        return "errands"
    return "extractions" if "JSON Schema" in json.dumps(request.get("systemInstruction")) else "turns"


def structured(value):
    """There is no such mode, so it comes as a model would write it."""
    return {"say": f"```json\n{json.dumps(value)}\n```"}


def reply(path, request, steps):
    if "countTokens" in path:
        return "application/json", json.dumps({"totalTokens": 10})
    parts = [
        {"text": step["say"]} if "say" in step else {"functionCall": {"name": step["tool"], "args": step["input"]}}
        for step in steps
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
    body = json.dumps({"candidates": [candidate], "usageMetadata": USAGE})
    return ("text/event-stream", f"data: {body}\n\n") if "streamGenerateContent" in path else ("application/json", body)
