"""Stock ipywidgets controls, wired to views. A function argument lets one run a student's code."""

from typing import TYPE_CHECKING

from labs._lazy import lazy_exports

if TYPE_CHECKING:
    from labs.widgets.compression_slider import CompressionSlider as CompressionSlider
    from labs.widgets.encoding_stepper import EncodingStepper as EncodingStepper
    from labs.widgets.fit_explorer import FitExplorer as FitExplorer
    from labs.widgets.layout_widgets import TileExplorer as TileExplorer
    from labs.widgets.layout_widgets import WindowExplorer as WindowExplorer
    from labs.widgets.merge_stepper import MergeStepper as MergeStepper
    from labs.widgets.model_widgets import EmbeddingExplorer as EmbeddingExplorer
    from labs.widgets.model_widgets import SurpriseMeter as SurpriseMeter
    from labs.widgets.sampler import Sampler as Sampler
    from labs.widgets.text_widgets import CharacterExplorer as CharacterExplorer
    from labs.widgets.text_widgets import TokenizerGallery as TokenizerGallery

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "compression_slider": ["CompressionSlider"],
        "encoding_stepper": ["EncodingStepper"],
        "fit_explorer": ["FitExplorer"],
        "layout_widgets": ["TileExplorer", "WindowExplorer"],
        "merge_stepper": ["MergeStepper"],
        "model_widgets": ["EmbeddingExplorer", "SurpriseMeter"],
        "sampler": ["Sampler"],
        "text_widgets": ["CharacterExplorer", "TokenizerGallery"],
    },
)
