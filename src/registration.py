"""Tell transformers' Auto classes and `pipeline()` about everything in glyphwise."""

from typing import Any

from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from glyphwise.hub_configs import DEFAULT_READER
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
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.processing.processing_recognizer import RecognizerProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer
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

PIPELINE_REGISTRY.register_pipeline(
    TASK,
    FormulaRecognitionPipeline,
    pt_model=AutoModelForImageTextToText,
    default={"model": (str(DEFAULT_READER), "main")},
    type="image",
)
# With this attribute, a saved pipeline holds the default model's absolute path and needs `trust_remote_code`.
delattr(FormulaRecognitionPipeline, "_registered_impl")
