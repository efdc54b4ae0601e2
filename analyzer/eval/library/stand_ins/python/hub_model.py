"""Hugging Face's downloads. Their source imports an HTTP client, and ends at the network."""

from typing import Any

from _host import may_raise, unknown


def hf_hub_download(*args: Any, **kwargs: Any) -> Any:
    may_raise()
    return unknown("`hf_hub_download` fetches this file from the network")


def snapshot_download(*args: Any, **kwargs: Any) -> Any:
    may_raise()
    return unknown("`snapshot_download` fetches this folder from the network")
