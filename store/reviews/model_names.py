"""What models and their makers are called. Blind mode also learns each run's own names."""

COINED = (
    *("chatgpt", "gpt", "openai", "anthropic", "deepseek", "qwen", "qwq", "tongyi", "mistralai"),
    *("mixtral", "codestral", "ministral", "codellama", "chatglm", "zhipu", "nemotron", "olmo"),
    *("smollm", "internlm", "moonshotai", "x-ai", "ollama", "openrouter", "vllm"),
)
"""Names that mean nothing else, so they are taken out of every run alike."""

GIVEN_NAMES = ("claude", "gemini", "gemma", "mistral", "kimi")
"""Families that are other things' names too, but no common words."""

WORDS = ("llama", "grok", "sonnet", "opus", "haiku", "phi")
"""Families that are ordinary words too."""

MAKERS = (
    *("google deepmind", "google", "deepmind", "meta ai", "meta", "facebook", "mistral ai"),
    *("alibaba cloud", "alibaba group", "alibaba", "microsoft", "amazon", "nvidia", "ibm"),
    *("cohere", "moonshot ai", "xai", "openai", "anthropic"),
)

EDITIONS = (
    *("pro", "flash", "lite", "mini", "nano", "turbo", "ultra", "max", "small", "medium", "large"),
    *("instruct", "chat", "coder", "reasoner", "preview", "latest", "sonnet", "opus", "haiku"),
)
"""Words that follow a family's name."""

PLAIN = (
    *("agent", "auto", "base", "best", "code", "command", "custom", "default", "error", "fast"),
    *("local", "model", "models", "open", "test", "text", "unknown"),
    *(edition for edition in EDITIONS if edition not in WORDS),
)
"""Words in a model's name that say nothing by themselves."""
