import numpy as np
import pytest
import torch

from glyphwise.ink.cells import PATCH, Cells, inked_cells
from glyphwise.ink.pictures import load_grey
from glyphwise.processing.packing import ROW_CELLS, Sample, pack, trays_of


def sample(cells, tokens):
    return Sample(
        Cells(np.ones((cells, PATCH, PATCH), np.uint8), np.zeros((cells, 2), int)), [1, *[7] * tokens, 2]
    )


def test_each_tray_is_split_as_finely_as_its_largest_formula_allows():
    sizes = [(100, 1), (400, 2), (200, 1), (250, 1), (120, 1), (20, 3), (129, 1)]
    batch = pack([sample(*size) for size in sizes], rows=4)
    assert batch["splits"].tolist() == [1, 2, 2, 4]
    trays = list(trays_of(batch))
    assert [np.count_nonzero(tray["attention_mask"], 1).tolist() for tray in trays] == [
        [400 + 100],
        [250, 200 + 20],
        [129, 120],
        [0, 0, 0, 0],
    ]
    assert trays[1]["pixel_values"].shape == (2, 256, PATCH, PATCH)
    assert trays[1]["decoder_input_ids"][1, :7].tolist() == [1, 7, 1, 7, 7, 7, 0]
    assert trays[1]["labels"][1, :7].tolist() == [7, 2, 7, 7, 7, 2, -100]
    assert trays[1]["token_formulas"][1, :7].tolist() == [4, 4, 5, 5, 5, 5, 0]


def test_many_tokens_need_a_long_row_too():
    assert pack([sample(10, 64)], rows=1)["splits"].tolist() == [2]


def test_no_more_is_taken_once_either_side_is_full():
    supply = iter([sample(256, 1)] * 5)
    assert np.count_nonzero(pack(supply, rows=2)["labels"] == 2) == 4 and len(list(supply)) == 1


def test_an_endless_supply_fills_the_rows_and_stops():
    endless = iter(lambda: sample(128, 63), None)
    assert np.count_nonzero(pack(endless, rows=3)["attention_mask"]) == 3 * ROW_CELLS


def test_packed_formulas_have_the_loss_of_separate_ones(tiny_model, processor, easy):
    height, start = processor.image_processor.glyph_height, processor.tokenizer.bos_token_id
    samples = [
        Sample(inked_cells(load_grey(file), height), [start, *processor.tokenizer(latex)["input_ids"]])
        for file, latex in easy.items()
    ]
    (packed,) = trays_of({name: torch.from_numpy(array) for name, array in pack(samples, rows=1).items()})
    separate = processor(list(easy), text=list(easy.values()), return_tensors="pt")
    assert packed["token_formulas"].max() == 3
    assert tiny_model(**packed).loss.item() == pytest.approx(tiny_model(**separate).loss.item(), rel=1e-5)
