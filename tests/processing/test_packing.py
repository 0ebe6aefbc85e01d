import numpy as np
import pytest
import torch

from glyphwise.ink.cells import PATCH, Cells, inked_cells
from glyphwise.ink.pictures import load_grey
from glyphwise.processing.packing import ROW_CELLS, Sample, pack


def sample(cells, tokens):
    return Sample(
        Cells(np.ones((cells, PATCH, PATCH), np.uint8), np.zeros((cells, 2), int)), [1, *[7] * tokens, 2]
    )


def test_the_largest_go_first_into_the_emptiest_row():
    rows = pack([sample(100, 1), sample(400, 2), sample(300, 1), sample(250, 1)], rows=2)
    assert [np.bincount(row, minlength=5).tolist() for row in rows["attention_mask"]] == [
        [112, 400, 0, 0, 0],
        [112, 0, 300, 0, 100],  # The third largest fits nowhere.
    ]
    assert rows["decoder_input_ids"][1, :5].tolist() == [1, 7, 1, 7, 0]
    assert rows["labels"][1, :5].tolist() == [7, 2, 7, 2, -100]
    assert rows["token_formulas"][1, :5].tolist() == [2, 2, 4, 4, 0]


def test_no_more_is_taken_once_either_side_is_full():
    supply = iter([sample(256, 1)] * 5)
    assert np.count_nonzero(pack(supply, rows=2)["labels"] == 2) == 4 and len(list(supply)) == 1


def test_an_endless_supply_fills_the_rows_and_stops():
    endless = iter(lambda: sample(64, 31), None)
    assert np.count_nonzero(pack(endless, rows=3)["attention_mask"]) == 3 * ROW_CELLS


def test_packed_formulas_have_the_loss_of_separate_ones(tiny_model, processor, easy):
    height, start = processor.image_processor.glyph_height, processor.tokenizer.bos_token_id
    samples = [
        Sample(inked_cells(load_grey(file), height), [start, *processor.tokenizer(latex)["input_ids"]])
        for file, latex in easy.items()
    ]
    packed = {name: torch.from_numpy(array) for name, array in pack(samples, rows=1).items()}
    separate = processor(list(easy), text=list(easy.values()), return_tensors="pt")
    assert packed["token_formulas"].max() == 3
    assert tiny_model(**packed).loss.item() == pytest.approx(tiny_model(**separate).loss.item(), rel=1e-5)
