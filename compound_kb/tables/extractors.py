"""Who can write lessons: the values of `--extractor` and of `git config kb.extractor`."""

OFFLINE = "offline"  # no model
AUTO = "auto"  # for each conversation, the `extractors` of its client

# The ways to reach a model, each a subclass of `Model`.
BACKENDS = {
    "anthropic": "model.anthropic_api:AnthropicApi",
    "claude": "model.claude_program:ClaudeProgram",
    "codex": "model.codex_program:CodexProgram",
    "copilot": "model.copilot_program:CopilotProgram",
    "endpoint": "model.endpoint:Endpoint",
    "gemini": "model.gemini_program:GeminiProgram",
}

NAMES = (OFFLINE, AUTO, *BACKENDS)
