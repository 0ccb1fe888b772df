"""Who bills a call: the vendor in genai-prices' list that a provider's name or a URL stands for.

The library's own matching is too loose for this. It takes any name that contains "openai" for
OpenAI, `azure_openai` and `openai_compatible` among them.

The library is slow to import, so each function imports it only when it must.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

# A cloud bills for every maker's model that it hosts, as in `google_anthropic_vertex`.
_CLOUDS = {"azure": "azure", "bedrock": "aws", "vertex": "google"}
_OTHER_NAMES = {
    "amazon": "aws",
    "cloudflareworkersai": "cloudflare",
    "gemini": "google",
    "googlegemini": "google",
    "googlegenai": "google",
    "googlegenerativeai": "google",
    "googlegla": "google",
    "moonshot": "moonshotai",
    "openairesponses": "openai",
}
# Hosts that the list's own patterns lack.
_OTHER_HOSTS = {
    r"(.+\.)?bedrock-(runtime|mantle)[\w.-]*\.(amazonaws\.com|api\.aws)": "aws",
    r".+\.ai\.azure\.com": "azure",
    r"api\.moonshot\.(ai|cn)": "moonshotai",
    r"api\.together\.ai": "together",
}


def find_listed(
    provider: str | None, model: str, address: str | None = None
) -> tuple["Provider", "ModelInfo"] | None:
    """The vendor that bills for a model, and the model's entry in the list.

    An address, as in `Llm.base_url`, outranks the provider, which then names only the client.
    """
    provider, model = (provider or "").lower(), model.lower()
    if provider == "litellm":
        provider, model = _litellm_route(model)
    vendor = _vendor_at(address) if address else _vendor_named(provider)
    if vendor is None:
        return None
    spellings = [model, model.removeprefix("models/")]
    prefix, *rest = re.split("[/:]", model, maxsplit=1)
    if _vendor_named(prefix) is vendor:
        spellings += rest
    if prefix == "arn":
        spellings.append(model.rpartition("/")[2])
    for spelling in spellings:
        if entry := vendor.find_model(spelling, all_providers=_vendors()):
            return vendor, entry
    return None


def vendor_id(provider: str | None, address: str | None) -> str | None:
    vendor = _vendor_at(address) if address else _vendor_named(provider or "")
    return vendor.id if vendor else None


def host_of(address: str) -> str:
    """The host in an address, without the port."""
    return re.sub(r":\d*$", "", address.partition("/")[0])


def _vendors() -> list["Provider"]:
    from genai_prices.data import providers

    return providers


def _vendor_named(provider: str) -> "Provider | None":
    """Case and punctuation do not count, nor the "chat" of ChatGroq or the "ai" of mistralai."""
    name = _letters(provider).removeprefix("chat").removesuffix("chat")
    if name in ("", "ollama"):
        return None
    cloud = next((vendor for word, vendor in _CLOUDS.items() if word in name), None)
    name = cloud or _OTHER_NAMES.get(name, name)
    spellings = (name, name.removesuffix("ai"))
    return next((vendor for vendor in _vendors() if _letters(vendor.id) in spellings), None)


def _vendor_at(address: str) -> "Provider | None":
    host, path = host_of(address), address.partition("/")[2]
    if not re.search(r"\.[a-z]+$", host):  # localhost, an IP address or a name on a private network
        return None
    for pattern, name in _OTHER_HOSTS.items():
        if re.fullmatch(pattern, host):
            return _vendor_named(name)
    origin = f"https://{host}"
    for vendor in _vendors():
        match = re.match(vendor.api_pattern, f"{origin}/{path}")
        # The pattern must cover the whole host: api.openai.com.example.org is not OpenAI.
        if match and match.end() >= len(origin):
            return vendor
    return None


def _litellm_route(model: str) -> tuple[str, str]:
    """LiteLLM sends `provider/model` to that provider, and a bare name to its maker."""
    provider, slash, rest = model.partition("/")
    if slash:
        return provider, rest
    makers = (v.id for v in _vendors() if v.model_match and v.model_match.is_match(model))
    return next(makers, ""), model


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
