"""The Messages API, through the official SDK."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compound_kb.errors import KbError
from compound_kb.model.claude_routing import is_rerouted
from compound_kb.model.client import MODEL_SETTING, TIME_LIMIT_SECONDS, Model, Truncated, safe_to_show
from compound_kb.tables.clients import BY_NAME

if TYPE_CHECKING:
    import anthropic
    import httpx2

MAX_REPLY_TOKENS = 16_000
LONGEST_RETRY_WAIT_SECONDS = 60

_NOT_THE_API = "The reply did not come from the Messages API. Check ANTHROPIC_BASE_URL and any proxy, and try again."


class AnthropicApi(Model):
    TITLE = "the Anthropic API"

    def is_set_up(self) -> bool:
        return bool(os.environ.get("ANTHROPIC_API_KEY"))

    def has_seen(self, root: str, provider: str) -> bool:
        users_own = BY_NAME["claude"].personal_folder()
        in_a_cloud = any(os.environ.get(f"CLAUDE_CODE_USE_{cloud}") for cloud in ("BEDROCK", "VERTEX", "FOUNDRY"))
        return not in_a_cloud and not is_rerouted(Path(root, ".claude"), users_own)

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        message = self._send(system, prompt, schema)
        self.meter.add(message.usage and message.usage.to_dict())
        if message.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise Truncated(self.name)
        if message.stop_reason == "refusal":
            raise KbError(f"{self.name} refused to answer. Try again, or use `--extractor offline`.")
        if message.stop_reason != "end_turn":
            raise KbError(f"{self.name} stopped early ({safe_to_show(message.stop_reason)}). Try again.")
        try:
            reply = json.loads("".join(block.text for block in message.content if block.type == "text"))
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise KbError(f"The reply of {self.name} is not a valid JSON object. Try again.")
        return reply

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic  # takes seconds to load
        import httpx2

        try:
            transport = anthropic.DefaultHttpxClient(event_hooks={"response": [_decline_long_waits]})
            client = anthropic.Anthropic(http_client=transport, timeout=httpx2.Timeout(TIME_LIMIT_SECONDS, connect=10))
        except (anthropic.AnthropicError, httpx2.InvalidURL, ValueError) as error:
            raise _misconfigured(error) from None
        if not (client.api_key or client.auth_token or client.credentials):
            raise KbError(
                "The anthropic extractor needs an API key. "
                "Set ANTHROPIC_API_KEY, or use `--extractor claude` or `--extractor offline`."
            )
        return client

    def _send(self, system: str, prompt: str, schema: dict[str, Any]) -> "anthropic.types.Message":
        import anthropic

        try:
            # `messages.parse` would hide the stop reason behind a validation error.
            message = self._client.messages.create(
                model=self.name,
                max_tokens=MAX_REPLY_TOKENS,
                system=system,
                messages=[{"role": "user", "content": prompt}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
            )
        except anthropic.APIStatusError as error:
            raise self._explained(error) from None
        except anthropic.APIConnectionError as error:
            cause = "it took too long" if isinstance(error, anthropic.APITimeoutError) else "the connection failed"
            raise KbError(
                f"Could not reach the Anthropic API at {safe_to_show(self._client.base_url)}: {cause}. "
                "Check the network and ANTHROPIC_BASE_URL, and try again."
            ) from None
        except json.JSONDecodeError:
            raise KbError(_NOT_THE_API) from None
        except (anthropic.AnthropicError, ValueError) as error:
            raise _misconfigured(error) from None
        if not isinstance(message, anthropic.types.Message) or not isinstance(message.content, list):
            raise KbError(_NOT_THE_API)
        return message

    def _explained(self, error: "anthropic.APIStatusError") -> KbError:
        status = error.status_code
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        said = safe_to_show(detail.get("message") if isinstance(detail, dict) else error.message)
        if status == 413 or (status == 400 and "prompt is too long" in said.lower()):
            return Truncated(self.name)
        if status == 401:
            return KbError("The Anthropic API rejected the key (401). Check ANTHROPIC_API_KEY.")
        if status == 404:
            return KbError(f"The Anthropic API has no model `{self.name}` (404). Correct {MODEL_SETTING}.")
        if status == 429:
            return KbError("The Anthropic API's rate limit was reached (429). Try again later.")
        if status >= 500:
            return KbError(f"The Anthropic API failed on its side ({status}). Try again later.")
        return KbError(
            f"The Anthropic API turned the request down ({status}): {said}. Check the account, and {MODEL_SETTING}."
        )


def _misconfigured(error: Exception) -> KbError:
    return KbError(
        f"The Anthropic client is not set up properly: {safe_to_show(error)}. "
        "Check ANTHROPIC_API_KEY and the other ANTHROPIC_ variables."
    )


def _decline_long_waits(response: "httpx2.Response") -> None:
    """The SDK sleeps for as long as it is told to, even for hours. A later harvest is the better retry."""
    wait = response.headers.get("retry-after", "")
    if wait.isdecimal() and int(wait) > LONGEST_RETRY_WAIT_SECONDS:
        response.headers["x-should-retry"] = "false"
