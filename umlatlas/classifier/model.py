"""Running a trained network through ONNX Runtime."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from umlatlas.classifier import descriptor
from umlatlas.classifier.decision import METADATA_KEY, Decision
from umlatlas.classifier.evidence import suggested_labels
from umlatlas.classifier.runtime import CPU, SHIPPED_IN_8_BITS, SHIPPED_MODEL, session
from umlatlas.classifier.view import own_aspect, page_of, view
from umlatlas.errors import UsageError
from umlatlas.imaging.embedded import EmbeddedSource
from umlatlas.imaging.picture import Grey
from umlatlas.records import Verdict

MODEL_FILE = "model.onnx"
_WHICH_MODEL = "Give the file or folder that `umlatlas train` wrote, or leave out --model."
_CUDA = "CUDAExecutionProvider"


class Classifier:
    def __init__(self, file: Path | None = None, device: str = "auto") -> None:
        has_cuda = _CUDA in onnxruntime.get_available_providers()
        # A GPU would round bytes differently. Where there is a choice of device, it must not change a label.
        file = file or (SHIPPED_MODEL if has_cuda else SHIPPED_IN_8_BITS)
        file = file / MODEL_FILE if file.is_dir() else file
        if not file.is_file():
            raise UsageError(f"There is no model at {file}. {_WHICH_MODEL}")
        weights = file.read_bytes()
        self.version = hashlib.sha256(weights).hexdigest()[:12]
        on_gpu = device != "cpu" and has_cuda
        if on_gpu:
            onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
        # TF32 would round differently from the CPU and so change labels near a boundary.
        providers = [(_CUDA, {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}), CPU] if on_gpu else [CPU]
        try:
            self._session = session(weights, providers)
            self.decision = Decision.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UsageError(f"{file} is not a model written by `umlatlas train`. {_WHICH_MODEL}") from error
        if device == "cuda" and _CUDA not in self._session.get_providers():
            raise UsageError(
                "No CUDA runtime was found. Replace onnxruntime with onnxruntime-gpu, or use --device cpu."
            )
        self._describes = any(each.name == descriptor.OUTPUT for each in self._session.get_outputs())

    def classify(self, grey: Grey, source: Callable[[], EmbeddedSource | None]) -> tuple[Verdict, bytes | None]:
        """With the descriptor, if this network gives it.

        Only an uncertain picture costs more: first its embedded source is consulted, then it is seen larger.
        """
        page, logits, described = page_of(grey), [], None
        suggested: tuple[str, ...] = ()
        for number, look in enumerate(self.decision.looks):
            describes = self._describes and not number
            pixels = view(page, look.side, self.decision.view, own_aspect(page) if describes else None)
            outputs = self._session.run(None, {"view": pixels[None, None]})
            logits.append(outputs[0][0])
            described = descriptor.as_bytes(outputs[1][0]) if describes else described
            probabilities = self.decision.probabilities(logits, suggested)
            if not number and self.decision.certainty(probabilities) < look.enough:
                suggested = suggested_labels(source())
                probabilities = self.decision.probabilities(logits, suggested)
            if self.decision.certainty(probabilities) >= look.enough:
                break
        shares = {self.decision.labels[at]: round(float(probabilities[at]), 4) for at in np.argsort(-probabilities)}
        label = self.decision.labels[self.decision.choice(probabilities)]
        likely = {name: share for name, share in shares.items() if share}
        return Verdict(label, shares[label], likely, self.version), described
