import json
import shutil

import pytest
import torch
from huggingface_hub import ModelCard
from PIL import Image
from safetensors.torch import load_file
from transformers import AutoTokenizer, pipeline

import glyphwise
from glyphwise.reading.folder import load_reader
from glyphwise.reading.onnx_backend import OnnxBackend
from glyphwise.scripts.cli import main

RENAMED = r"y=\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}"


@pytest.fixture(scope="module")
def relabelled(labelled):
    def flags(latex):
        folders = [labelled(["quadratic", "short-1"], quadratic=latex) for _ in range(2)]
        steps = ["--batch-size", 2, "--lr", 5e-4, "--set=max_steps=20", "--set=eval_steps=20"]
        return ["--data", folders[0], "--validation", folders[1], *steps]

    return flags


@pytest.fixture(scope="module")
def adapter(train, relabelled, tmp_path_factory):
    """It has been moved, and the model that it was trained on is gone."""
    base = shutil.copytree(glyphwise.DEFAULT_READER, tmp_path_factory.mktemp("base") / "mine")
    folder = train("--model", base, "--lora", *relabelled(RENAMED))
    shutil.rmtree(base)
    return folder.rename(folder.with_name("moved"))


def test_a_fine_tuned_inkreader_is_a_whole_calibrated_folder(train, relabelled, quadratic, model, tmp_path):
    folder = train(*relabelled(RENAMED))
    reader = load_reader(folder)
    assert reader.read(quadratic)["latex"] == RENAMED
    assert vars(reader.calibration) != model.config.calibration
    assert ModelCard.load(folder / "README.md").data.license == "cc-by-nc-sa-4.0"
    assert len({file.stat().st_mode for file in folder.iterdir()}) == 1


def test_an_adapter_folder_runs_on_the_fast_path(adapter, quadratic, cli):
    reader = pipeline("formula-recognition", model=adapter, device="cpu")
    assert isinstance(reader.reader().backend, OnnxBackend)
    assert reader(quadratic)["latex"] == reader(quadratic, backend="torch")["latex"] == RENAMED
    assert cli("read", "--model", adapter, quadratic).stdout == RENAMED + "\n"
    reader.model.disable_adapters()
    assert reader(quadratic)["latex"].startswith("x=")


def test_an_adapter_folder_names_no_local_path(adapter):
    texts = (file.read_text() for file in adapter.iterdir() if file.suffix != ".safetensors")
    assert str(adapter.parent) not in "".join(texts)


def test_an_adapter_is_never_left_out_for_want_of_peft(adapter, python):
    program = "import sys; sys.modules['peft'] = None; import glyphwise, transformers; "
    done = python("-c", program + f"transformers.pipeline('formula-recognition', model='{adapter}')")
    assert done.returncode and 'pip install ".[train]"' in done.stderr


def test_a_saved_pipeline_keeps_its_adapter(adapter, quadratic, tmp_path):
    pipeline("formula-recognition", model=adapter).save_pretrained(tmp_path)
    merged = pipeline("formula-recognition", model=tmp_path)
    assert merged(quadratic)["latex"] == RENAMED
    with pytest.raises(ValueError, match="would apply twice"):
        merged.save_pretrained(adapter)


def test_training_goes_on_from_an_adapter(adapter, train, relabelled, log_of, quadratic):
    folder = train("--model", adapter, *relabelled(RENAMED), "--set=max_steps=1", "--lr", 1e-6)
    assert log_of(folder, "eval_sentence_accuracy") == [1, 1]
    assert load_reader(folder).read(quadratic)["latex"] == RENAMED


def test_a_new_symbol_is_learnt_beside_the_old_ones(train, relabelled, quadratic, easy, capsys):
    latex = r"x\wr\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}"
    flags = relabelled(latex)
    folder = train(*flags, "--set=max_steps=40", "--set=eval_steps=40", "--lora")
    assert f"new symbol \\wr ({flags[1]}/labels.tsv, line" in capsys.readouterr().out
    readings = pipeline("formula-recognition", model=folder)(list(easy))
    assert [reading["latex"] for reading in readings] == list((easy | {quadratic: latex}).values())


def test_bad_rows_are_named_by_line_before_training(train, labelled, capsys, tmp_path):
    folder = labelled(["quadratic", "short-1", "short-2", "short-3", "typical-1"])
    table = folder / "labels.tsv"
    Image.new("L", (50, 50), 255).save(folder / "images/blank.png")
    for name in ("long", "boxed"):
        shutil.copy(folder / "images/short-1.png", folder / f"images/{name}.png")
    table.write_text(
        table.read_text() + f"gone.png\tx\nblank.png\tx\nlong.png\t{'x+' * 300}\nboxed.png\t\\cancel{{ab}}\n"
    )
    train("--data", folder, "--check", output=tmp_path / "none", status=1)
    printed = capsys.readouterr()
    causes = {6: "no such file", 7: "shows no formula", 8: "has 600 tokens", 9: "\\cancel takes an argument"}
    for (number, cause), line in zip(causes.items(), printed.err.splitlines(), strict=True):
        assert line.startswith(f"glyphwise: {table}, line {number}: ") and cause in line
    assert "4 pictures train and 1 validate; 4 problems" in printed.out
    assert not (tmp_path / "none").exists()


def test_the_contest_winners_files_and_flags(train, tiny, labelled, tmp_path, cli, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(labelled(), "set")
    names = sorted(file.name for file in (tmp_path / "set/images").iterdir())
    (tmp_path / "set/labels.tsv").unlink()
    (tmp_path / "set/gt.txt").write_text("".join(f"{name}\t\\left( a \\right)\n" for name in names))
    (tmp_path / "set/tokens.txt").write_text("\\right)\na\n\\left(\nb\n")
    folds = "".join(f"{name},{3 * (at < 4)}\n" for at, name in enumerate(names))
    (tmp_path / "set/data_info.txt").write_text("image_name,fold\n" + folds)
    data = {"train": ["set/gt.txt"], "token_paths": ["set/tokens.txt"], "fold": 3, "rgb": 1}
    (tmp_path / "mine.yaml").write_text(json.dumps({"prefix": "log/mine", "data": data, "num_epochs": 30}))
    flags = [
        "train",
        "--train_type",
        "single_opt",
        "--config_file",
        "mine.yaml",
        "--lr=0.02",
        "--batch_size=2",
    ]
    assert main([*flags, *tiny(eval_steps=90)]) == 0
    assert "6 pictures train and 4 validate" in capsys.readouterr().out
    vocabulary = AutoTokenizer.from_pretrained("log/mine").get_vocab()
    assert sorted(vocabulary, key=vocabulary.get) == [
        "<SOS>",
        "<EOS>",
        "<PAD>",
        "\\right)",
        "a",
        "\\left(",
        "b",
    ]
    (tmp_path / "set/input.txt").write_text(f"{names[0]}\t\n")
    assert main(["infer", "--checkpoint", "log/mine", "--file_path", "set/input.txt"]) == 0
    assert (tmp_path / "result/output.csv").read_text() == f"{names[0]}\t\\left( a \\right)\n"


def test_no_existing_folder_is_written_over(train, few, adapter, tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    weights = load_file(adapter / "adapter_model.safetensors")
    for folder, cause in ((tmp_path, "holds other files"), (adapter, "already holds a model")):
        train(*few, output=folder, status=2)
        assert cause in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    assert all(
        torch.equal(weights[k], v) for k, v in load_file(adapter / "adapter_model.safetensors").items()
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "lite-satrn", "--lora"], "lite-satrn has none"),
        (["--set=pretraining.text=text.txt"], "`pretraining` starts the decoder of a SATRN"),
        (["--set=config.depth=3"], "the recipe sets depth"),
        (["--set=config.hidden_size=100"], "use a multiple of 64"),
        (["--set=data.rgb=1"], "the recipe sets num_channels"),
        (["--set=gradient_accumulation_steps=2"], "cannot be shared equally"),
        (["--set=checkpoint=nowhere/checkpoint-1"], "not a run's checkpoint"),
        (["--train_type=distillation", "--teacher_ckpt=lite-satrn"], "train it with"),
        (["--report-to=nothing"], "no tracker named nothing"),
        (["--set=config.decoder_layers=3"], "such as decoder.layers.2."),
        (["--set=config.decoder_layers=1"], "such as decoder.layers.1."),
        (["--set=config.stem_size=8"], "such as encoder.stem.coarse.weight"),
    ],
)
def test_a_run_that_cannot_work_says_why(train, few, flags, message, capsys):
    train(*few, *flags, status=2)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_same_rows_cannot_train_and_validate(train, labelled, capsys):
    folder = labelled()
    train("--data", folder, "--validation", folder / "images/..", status=2)
    assert "would both train and validate" in capsys.readouterr().err
    train("--data", folder, folder / "images/..", "--check")
    assert "8 pictures train and 2 validate" in capsys.readouterr().out


def test_an_output_may_be_at_home_and_have_the_models_name(train, tiny, few, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lite-satrn").mkdir()
    train(*tiny(), *few, "--epochs", 1, output="~/lite-satrn")
    assert [folder.name for folder in tmp_path.iterdir()] == ["lite-satrn"]
    assert json.loads((tmp_path / "lite-satrn/training.json").read_text())["num_epochs"] == 1


def test_a_run_that_ends_worse_than_it_began_fails(train, few, capsys):
    train(*few, "--lr", 0.5, "--set=max_steps=2", "--set=max_sequence=40", status=1)
    assert "reads worse than it did at the start" in capsys.readouterr().err


@pytest.mark.parametrize("package", ["pydantic", "datasets", "accelerate"])
def test_a_missing_extra_is_one_line(python, package):
    program = f"import sys; sys.modules['{package}'] = None; "
    program += "from glyphwise.scripts import cli; sys.exit(cli.main())"
    done = python("-c", program, "train", "--data", "here", "--output", "there")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and 'pip install ".[train]"' in line
