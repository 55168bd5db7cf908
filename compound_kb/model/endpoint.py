"""A server of the user's own that speaks OpenAI's chat completions: Ollama, llama.cpp, a company's gateway."""

import json
import os
import re
import shlex
from typing import TYPE_CHECKING, Any, Self

from compound_kb.errors import KbError
from compound_kb.model.client import TIME_LIMIT_SECONDS, Meter, Model, Truncated, safe_to_show
from compound_kb.repo.repository import Repo

if TYPE_CHECKING:
    import httpx2

_LARGER_WINDOW = (
    "Give the model a context window of 32,000 tokens or more "
    "(`--ctx-size` for llama-server, OLLAMA_CONTEXT_LENGTH for Ollama), and try again."
)
_SCHEMA_CURE = "Use a server and a model that support `response_format` with `json_schema`, or upgrade this one."
# Servers agree on no code for either fault, only on words.
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|too (?:long|large)|too many tokens", re.IGNORECASE)
_ABOUT_THE_SCHEMA = re.compile(r"response_format|schema|grammar|structured output", re.IGNORECASE)


class Endpoint(Model):
    TITLE = "your endpoint"

    def __init__(self, address: str, name: str, key_variable: str, meter: Meter) -> None:
        # The name is the user's own and goes on no command line, so it may be anything, such as a file's path.
        self.name, self.meter = name, meter
        self._address, self._key_variable = address, key_variable

    @classmethod
    def chosen_in(cls, repo: Repo, meter: Meter) -> Self:
        address = repo.preference("endpoint")
        # The key is filed under its address, so it stays behind when the address changes.
        key_variable = repo.preference(f"{address}.keyVariable") if address else ""
        return cls(address, repo.preference("endpointModel"), key_variable, meter)

    def is_set_up(self) -> bool:
        return bool(self._address and self.name)

    def has_seen(self, root: str, provider: str) -> bool:
        return False

    def _reply(self, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        if not self.is_set_up():
            raise KbError(
                "The endpoint extractor needs an address and a model. "
                "Run `git config kb.endpoint URL` (it usually ends in /v1) and `git config kb.endpointModel NAME`."
            )
        # A local server enforces the schema without showing it to the model, which needs the fields' descriptions.
        system = f"{system}\nAnswer with one JSON object in this schema:\n{json.dumps(schema)}"
        response = self._post(
            {
                "model": self.name,
                "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt}],
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
            }
        )
        if not response.is_success:
            raise self._explained(response)
        return self._answer_in(response, words_sent=len(f"{system} {prompt}".split()))

    def _post(self, request: dict[str, Any]) -> "httpx2.Response":
        import httpx2

        try:
            url = httpx2.URL(self._address)
            return httpx2.post(
                url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions"),
                json=request,
                headers={"Authorization": f"Bearer {self._key()}"} if self._key_variable else {},
                timeout=httpx2.Timeout(TIME_LIMIT_SECONDS, connect=10),
                follow_redirects=False,
                trust_env=url.scheme == "https",  # a proxy could read a plain request, and its key
            )
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError):
            raise KbError(
                f"git config kb.endpoint is `{self._shown(self._address)}`. "
                "Set it to an address that starts with http:// or https://."
            ) from None
        except httpx2.ReadTimeout:
            raise KbError(
                f"{self._server} gave no answer in {TIME_LIMIT_SECONDS} seconds. "
                "Try again, or name a faster model as git config kb.endpointModel."
            ) from None
        except (httpx2.HTTPError, OSError, ValueError) as error:
            raise KbError(
                f"{self._server} could not be reached: {self._shown(error) or type(error).__name__}. "
                "Start the server, or correct git config kb.endpoint."
            ) from None

    def _key(self) -> str:
        key = os.environ.get(self._key_variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            # The setting is not quoted, since it may be the key itself, put there by mistake.
            raise KbError(
                f"The variable that git config {self._key_setting} names is empty, or holds more than a key. "
                "That setting takes the name of a variable; put the key in the variable."
            )
        return key

    def _answer_in(self, response: "httpx2.Response", words_sent: int) -> dict[str, Any]:
        try:
            body = response.json()
            choice, usage = body["choices"][0], body.get("usage") or {}
            content, ending = choice["message"].get("content"), choice.get("finish_reason")
            tokens_read = usage.get("prompt_tokens")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise KbError(
                f"{self._server} did not answer with a chat completion. "
                "Correct git config kb.endpoint, which usually ends in /v1."
            ) from None
        self.meter.add({"input_tokens": tokens_read, "output_tokens": usage.get("completion_tokens")})
        # Ollama drops what does not fit, and says nothing. A word takes at least one token.
        if isinstance(tokens_read, int) and 0 < tokens_read < words_sent:
            raise Truncated(self.name, f"{self._server} read only a part of the prompt. {_LARGER_WINDOW}")
        if ending == "length":
            raise Truncated(
                self.name,
                f"The reply of {self.name} was cut off. Raise the server's limit on a reply, if it has one. "
                f"{_LARGER_WINDOW}",
            )
        if ending == "content_filter" or choice["message"].get("refusal"):
            raise KbError(f"{self.name} refused to answer. Try again, or use `--extractor offline`.")
        try:
            reply = json.loads(content)
        except (ValueError, TypeError):
            reply = None
        if not isinstance(reply, dict):
            raise KbError(f"The reply of {self.name} is not a JSON object, so the schema was ignored. {_SCHEMA_CURE}")
        return reply

    def _explained(self, response: "httpx2.Response") -> KbError:
        status, said = response.status_code, self._shown(_complaint(response))
        if 300 <= status < 400:
            return KbError(
                f"{self._server} redirects to {self._shown(response.headers.get('location', 'another address'))}, "
                "and kb follows no redirect. If you trust that server, set git config kb.endpoint to it."
            )
        if status in (401, 403) and self._key_variable:
            return KbError(f"{self._server} rejected the key ({status}). Check the variable {self._key_variable}.")
        if status in (401, 403):
            return KbError(
                f"{self._server} wants a key ({status}), and none is set for this address. "
                f"Put it in a variable, and run `git config {self._key_setting} VARIABLE`."
            )
        if status == 429:
            return KbError(f"{self._server} has reached its rate limit (429). Try again later.")
        if status == 413 or _TOO_LONG.search(response.text):
            return Truncated(self.name, f"The prompt does not fit the window of {self.name}. {_LARGER_WINDOW}")
        if _ABOUT_THE_SCHEMA.search(said):
            return KbError(f"{self._server} refused the reply's schema ({status}): {said}. {_SCHEMA_CURE}")
        if status >= 500:
            return KbError(f"{self._server} failed on its side ({status}): {said}. See its log, and try again.")
        return KbError(
            f"{self._server} turned the request down ({status}): {said}. "
            "Check git config kb.endpointModel, and kb.endpoint, which usually ends in /v1."
        )

    @property
    def _server(self) -> str:
        return f"The endpoint at {self._shown(self._address)}"

    @property
    def _key_setting(self) -> str:
        return shlex.quote(f"kb.{self._shown(self._address)}.keyVariable")

    def _shown(self, words: object) -> str:
        """The key's variable may have any name, so `safe_to_show` alone would not know it."""
        key = os.environ.get(self._key_variable, "").strip()
        return safe_to_show(str(words).replace(key, "[redacted]") if key else words)


def _complaint(response: "httpx2.Response") -> object:
    try:
        return response.json()["error"]["message"]
    except (ValueError, LookupError, TypeError):
        return response.text or response.reason_phrase
