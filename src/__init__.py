"""glyphwise reads a picture of a formula into LaTeX.

Importing it registers its models, processors and pipelines with transformers, in either import order.
It does not import transformers itself, so the command line starts without torch.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Public name -> its module, imported on first use.
_HOMES = {
    "FormulaRecognitionPipeline": "modeling.formula_recognition",
    "InkReaderConfig": "modeling.inkreader.configuration_inkreader",
    "InkReaderForConditionalGeneration": "modeling.inkreader.modeling_inkreader",
    "InkReaderImageProcessor": "processing.image_processing_inkreader",
    "InkReaderProcessor": "processing.processing_inkreader",
    "LatexTokenizer": "processing.tokenization_latex",
    "RecognizerConfig": "modeling.recognizers.configuration_recognizers",
    "SatrnConfig": "modeling.recognizers.configuration_recognizers",
    "SwinTrnConfig": "modeling.recognizers.configuration_recognizers",
    "AsterConfig": "modeling.recognizers.configuration_recognizers",
    "CnnAttentionConfig": "modeling.recognizers.configuration_recognizers",
    "RecognizerPreTrainedModel": "modeling.recognizers.base",
    "SatrnForConditionalGeneration": "modeling.recognizers.modeling_satrn",
    "SwinTrnForConditionalGeneration": "modeling.recognizers.modeling_swin_trn",
    "AsterForConditionalGeneration": "modeling.recognizers.modeling_aster",
    "CnnAttentionForConditionalGeneration": "modeling.recognizers.modeling_aster",
    "RecognizerImageProcessor": "processing.image_processing_recognizer",
    "RecognizerProcessor": "processing.processing_recognizer",
    "LiteralTokenizer": "processing.tokenization_literal",
    "LatexCorrectionPipeline": "modeling.corrector.latex_correction",
    "LatexBertConfig": "modeling.corrector.configuration_latex_bert",
    "LatexBertForCorrection": "modeling.corrector.modeling_latex_bert",
    "LatexBertProcessor": "processing.processing_latex_bert",
    "LatexBertTokenizer": "processing.tokenization_latex_bert",
    "DecodingManager": "modeling.decoding.manager",
    "derive_rules": "modeling.decoding.rules",
    "WordBeamSearch": "ctc.word_beam_search",
    "WordBeamSearchProcessor": "processing.processing_ctc",
    "load_metric": "processing.metrics",
    "PdfRegion": "ink.pdf",
    "PictureError": "ink.errors",
    "DEFAULT_READER": "hub_configs",
    "DEFAULT_CORRECTOR": "correcting.folder",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


class _RegisterAfterTransformers:
    """An import hook that runs the registration as soon as transformers has been imported."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "transformers":
            return None
        # Every other finder is asked, because an editable install of transformers brings its own.
        finders = [finder for finder in sys.meta_path if finder is not self]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_then_register(module: ModuleType) -> None:
            execute(module)
            import_module("glyphwise.registration")

        spec.loader.exec_module = execute_then_register  # type: ignore[method-assign]
        return spec


if "transformers" in sys.modules:
    import_module("glyphwise.registration")
else:
    sys.meta_path.insert(0, _RegisterAfterTransformers())
