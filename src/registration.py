"""Tell transformers' Auto classes and `pipeline()` about everything in glyphwise."""

from pathlib import Path
from typing import Any

from transformers import (
    AutoConfig,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
    AutoProcessor,
    AutoTokenizer,
)
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from glyphwise.correcting.folder import DEFAULT_CORRECTOR
from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.modeling.corrector import latex_correction
from glyphwise.modeling.corrector.configuration_latex_bert import LatexBertConfig
from glyphwise.modeling.corrector.modeling_latex_bert import LatexBertForCorrection
from glyphwise.modeling.formula_recognition import TASK, FormulaRecognitionPipeline
from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.recognizers.configuration_recognizers import (
    AsterConfig,
    CnnAttentionConfig,
    SatrnConfig,
    SwinTrnConfig,
)
from glyphwise.modeling.recognizers.modeling_aster import (
    AsterForConditionalGeneration,
    CnnAttentionForConditionalGeneration,
)
from glyphwise.modeling.recognizers.modeling_satrn import SatrnForConditionalGeneration
from glyphwise.modeling.recognizers.modeling_swin_trn import SwinTrnForConditionalGeneration
from glyphwise.processing.image_processing_inkreader import InkReaderImageProcessor
from glyphwise.processing.image_processing_recognizer import RecognizerImageProcessor
from glyphwise.processing.processing_ctc import WordBeamSearchProcessor
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.processing.processing_latex_bert import LatexBertProcessor
from glyphwise.processing.processing_recognizer import RecognizerProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.processing.tokenization_latex_bert import LatexBertTokenizer
from glyphwise.processing.tokenization_literal import LiteralTokenizer


def _register(config: Any, model: type, image_processor: type, tokenizer: type, processor: type) -> None:
    AutoConfig.register(config.model_type, config)
    AutoModelForImageTextToText.register(config, model)
    # One class serves both back ends. Otherwise every load warns where torchvision is installed.
    backends = dict.fromkeys(("pil", "torchvision"), image_processor)
    AutoImageProcessor.register(config, image_processor_classes=backends)
    AutoTokenizer.register(config, tokenizer_class=tokenizer)
    AutoProcessor.register(config, processor)


_register(
    InkReaderConfig,
    InkReaderForConditionalGeneration,
    InkReaderImageProcessor,
    LatexTokenizer,
    InkReaderProcessor,
)
for _config, _model in (
    (SatrnConfig, SatrnForConditionalGeneration),
    (SwinTrnConfig, SwinTrnForConditionalGeneration),
    (AsterConfig, AsterForConditionalGeneration),
    (CnnAttentionConfig, CnnAttentionForConditionalGeneration),
):
    _register(_config, _model, RecognizerImageProcessor, LiteralTokenizer, RecognizerProcessor)

AutoConfig.register(LatexBertConfig.model_type, LatexBertConfig)
AutoModelForMaskedLM.register(LatexBertConfig, LatexBertForCorrection)
AutoTokenizer.register(LatexBertConfig, tokenizer_class=LatexBertTokenizer)
AutoProcessor.register(LatexBertConfig, LatexBertProcessor)
# It has no config of its own, and AutoProcessor finds it by name.
AutoProcessor.register(WordBeamSearchProcessor, WordBeamSearchProcessor)


def _register_pipeline(task: str, pipeline: type, auto_model: type, default: Path, takes: str) -> None:
    PIPELINE_REGISTRY.register_pipeline(
        task, pipeline, pt_model=auto_model, default={"model": (str(default), "main")}, type=takes
    )
    # With this attribute, a saved pipeline holds the default's absolute path and needs `trust_remote_code`.
    delattr(pipeline, "_registered_impl")


_register_pipeline(TASK, FormulaRecognitionPipeline, AutoModelForImageTextToText, DEFAULT_READER, "image")
_register_pipeline(
    latex_correction.TASK,
    latex_correction.LatexCorrectionPipeline,
    AutoModelForMaskedLM,
    DEFAULT_CORRECTOR,
    "text",
)
