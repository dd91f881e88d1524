"""Downloading and running the embedding model."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from tokenizers import Tokenizer

from edgar.base.errors import EdgarError
from edgar.base.folders import make_folder
from edgar.base.text import one_line, well_formed

NAME = "Xenova/all-MiniLM-L6-v2"
#: Pinned, because cached vectors and the gate's threshold hold for these weights only.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
MOST_CHARACTERS = 600


class Model:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "models"

    def embed(self, texts: Sequence[str]) -> Any:
        """One vector of length 1 for the start of each text."""
        vectors = numpy.empty((len(texts), DIMENSIONS), numpy.float32)
        # One at a time: in a batch, a quantised model lets each text colour the others.
        for row, text in enumerate(texts):
            ids = self._tokenizer.encode(well_formed(text[:MOST_CHARACTERS]), padding=None).ids
            tokens = numpy.array([ids], numpy.int64)
            inputs = {
                "input_ids": tokens,
                "attention_mask": numpy.ones_like(tokens),
                "token_type_ids": numpy.zeros_like(tokens),
            }
            mean = self._session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / numpy.linalg.norm(mean)
        return vectors

    @cached_property
    def _tokenizer(self) -> Any:
        """Its file cuts a text at 128 tokens."""
        return Tokenizer.from_file(self._file("tokenizer.json")).compile()

    @cached_property
    def _session(self) -> Any:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = self._file("onnx/model_quantized.onnx")
        return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def _file(self, name: str) -> str:
        """The network is used only for a file that is not here yet."""
        path = self._folder / REVISION[:12] / name
        if not path.is_file():
            self._download(name, path.parents[name.count("/")])
        return str(path)

    def _download(self, name: str, folder: Path) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars

        disable_progress_bars()
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            hf_hub_download(
                NAME, name, revision=REVISION, local_dir=make_folder(folder), token=False
            )
        except Exception as error:
            raise EdgarError(
                f"Cannot download the model {NAME} ({one_line(str(error), 120)}).",
                "Try again online, or turn `semantic` off in the settings.",
            ) from error
