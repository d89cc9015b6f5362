"""Fetching a model's files at installation. Nothing else in `device` uses the network."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_bridge.errors import InputError


def download(what: str, repository: str, names: Sequence[str], folder: Path, revision: str | None = None) -> None:
    """From Hugging Face. No file reaches the folder until all have arrived."""
    from huggingface_hub import hf_hub_download

    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as staging:
        try:
            files = [Path(hf_hub_download(repository, name, revision=revision, local_dir=staging)) for name in names]
        except Exception as error:  # the hub passes on its transports' own errors, which share no base class
            raise InputError(
                f"{what} could not be fetched from {repository} ({type(error).__name__}); check the network, "
                f"or put {', '.join(Path(name).name for name in names)} in {folder}"
            ) from error
        for file in files:
            file.replace(folder / file.name)
