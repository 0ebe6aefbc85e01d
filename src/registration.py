"""Tell transformers' Auto classes and `pipeline()` about everything in glyphwise."""

from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.modeling.formula_recognition import TASK, FormulaRecognitionPipeline
from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.processing.image_processing_inkreader import InkReaderImageProcessor
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer

AutoConfig.register(InkReaderConfig.model_type, InkReaderConfig)
AutoModelForImageTextToText.register(InkReaderConfig, InkReaderForConditionalGeneration)
AutoImageProcessor.register(InkReaderConfig, image_processor_classes={"pil": InkReaderImageProcessor})
AutoTokenizer.register(InkReaderConfig, tokenizer_class=LatexTokenizer)
AutoProcessor.register(InkReaderConfig, InkReaderProcessor)

PIPELINE_REGISTRY.register_pipeline(
    TASK,
    FormulaRecognitionPipeline,
    pt_model=AutoModelForImageTextToText,
    default={"model": (str(DEFAULT_READER), "main")},
    type="image",
)
# With this attribute, a saved pipeline holds the default model's absolute path and needs `trust_remote_code`.
delattr(FormulaRecognitionPipeline, "_registered_impl")
