from itertools import islice

import numpy as np
import pytest
from datasets.distributed import split_dataset_by_node
from torch.utils.data import DataLoader

from glyphwise.processing.drawing.stream import stream_pictures


def summary(rows):
    return sorted((row["latex"], row["kind"], np.asarray(row["image"]).tobytes()) for row in rows)


def test_nodes_and_their_workers_share_out_the_studios_pictures(studio):
    pictures = [studio.picture((7, number)) for number in range(14)]
    expected = sorted((picture.latex, picture.kind, picture.grey.tobytes()) for picture in pictures)
    stream = stream_pictures(studio, count=14, seed=7, num_shards=4)
    assert stream.column_names == ["image", "latex", "kind"]
    assert summary(stream) == expected
    nodes = [split_dataset_by_node(stream, rank, 2) for rank in range(2)]
    loaders = [DataLoader(node, batch_size=None, num_workers=2, timeout=60) for node in nodes]
    assert summary(row for loader in loaders for row in loader) == expected


def test_a_stream_without_end_repeats_nothing_across_nodes(studio):
    stream = stream_pictures(studio, num_shards=2)
    rows = [row for rank in range(2) for row in islice(split_dataset_by_node(stream, rank, 2), 10)]
    assert len(set(summary(rows))) == 20
    with pytest.raises(ValueError, match="num_shards"):
        stream_pictures(studio, num_shards=0)
