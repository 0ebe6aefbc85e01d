import pytest

from glyphwise.hub_configs import find_model
from glyphwise.scripts.training.recipe import load_recipe

# In the contest winner's layout, with its ways of writing numbers and flags.
CONTEST = """
network: "{network}"
input_size: {{height: 64, width: 96}}
SATRN:
  encoder: {{hidden_dim: 48, filter_dim: 40, layer_num: 3, head_num: 2}}
  decoder: {{src_dim: 48, hidden_dim: 32, filter_dim: 24, layer_num: 1, head_num: 4}}
checkpoint: ""
prefix: ./log/mine
data:
  train: [set/gt.txt]
  test: [""]
  token_paths: [set/tokens.txt]
  dataset_proportions: [1.0]
  random_split: True
  fold: 3
  crop: False
  rgb: 1
print_epochs: 1
dropout_rate: 0.2
scheduler: {{scheduler: CustomCosine, cycle: 2}}
optimizer: {{optimizer: 'Adadelta', lr: 7e-4, is_cycle: True, dec_lr: 2e-4}}
"""


@pytest.fixture
def load(tmp_path):
    def read(text, *overrides):
        (tmp_path / "mine.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_recipe(tmp_path / "mine.yaml", overrides)

    return read


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("efficient-satrn", ("AdamW", 5e-4, 1e-6, 16, 30, 0.8, 0.3)),
        ("lite-satrn", ("AdamW", 5e-4, 1e-6, 32, 30, 0.8, 0.3)),
        ("swin-trn", ("AdamW", 1e-4, 1e-4, 16, 50, 0.8, 0.3)),
        ("efficient-aster", ("Adam", 5e-4, 1e-4, 16, 5, 0.8, 0.4)),
    ],
)
def test_bundled_recipes_are_the_contest_winners(name, expected):
    recipe = load_recipe(None, [("network", name)])
    optimizer, forcing = recipe.optimizer, recipe.teacher_forcing_ratio
    rates = optimizer.optimizer, optimizer.lr, optimizer.weight_decay
    assert (*rates, recipe.batch_size, recipe.num_epochs, forcing.tf_max, forcing.tf_min) == expected
    assert (recipe.seed, recipe.max_grad_norm, recipe.scheduler.warmup_ratio) == (21, 2, 0.1)
    assert (recipe.augmentation.zoom, recipe.augmentation.grid_distortion) == (0.3, 0.3)


def test_flags_beat_the_file_which_beats_the_models_own_recipe(load):
    recipe = load("network: swin-trn\nnum_epochs: 3\noptimizer: {lr: 0.1}", ("optimizer.lr", "0.2"))
    assert (recipe.optimizer.lr, recipe.num_epochs, recipe.optimizer.weight_decay) == (0.2, 3, 1e-4)


def test_lora_raises_the_rate_unless_one_is_given(load):
    assert load("lora: {rank: 4}", ("lora", True)).lora.rank == 4
    assert load("lora: true").optimizer.lr == load("lora: {}").optimizer.lr == 3e-4
    assert load("lora: true\noptimizer: {lr: 1e-5}").optimizer.lr == 1e-5


def test_an_empty_section_turns_the_models_own_off(load):
    assert (load("seed: 1").augmentation.stretch > 0, load("augmentation: {}").augmentation.stretch) == (
        True,
        0,
    )


def test_a_config_of_the_contest_winner_opens(load):
    recipe = load(CONTEST.format(network="LiteSATRN"))
    assert recipe.network == find_model("lite-satrn")
    assert recipe.config == {
        "encoder_hidden_size": 48, "encoder_ffn_dim": 40, "encoder_layers": 3, "encoder_attention_heads": 2,
        "decoder_hidden_size": 32, "decoder_ffn_dim": 24, "decoder_layers": 1, "decoder_attention_heads": 4,
        "dropout": 0.2,
    }  # fmt: skip
    assert (recipe.data.train, recipe.data.validation, recipe.checkpoint) == (["set/gt.txt"], [], None)
    assert (recipe.optimizer.lr, recipe.optimizer.dec_lr, recipe.data.fold) == (7e-4, 2e-4, 3)


def test_the_encoder_sizes_of_a_swin_config_have_no_effect(load):
    assert not [key for key in load(CONTEST.format(network="SWIN")).config if "encoder" in key]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_is_the_same(load, encoding):
    assert load("seed: 4\r\n\r\nnum_epochs: 2\r\n".encode(encoding)) == load("seed: 4\nnum_epochs: 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epochs: 3", "there is no setting `epochs`"),
        ("augmentation: {blur: 0.1}", "there is no setting `augmentation.blur`"),
        ("augmentation: {clahe: 2}", "`clahe` is 2"),
        ("optimizer: {lr: fast}", "`optimizer.lr` is 'fast'"),
        ("optimizer: {lr: \"__import__('os').getpid()\"}", "`optimizer.lr` is"),
        ("seed: !!python/object/apply:os.getpid []", "could not determine a constructor"),
        ("scheduler: {scheduler: Step}", "'Trapezoid' or 'Constant'"),
        ("data: {fold: 5}", "`data.fold` is 5"),
        ("train_type: distillation", "--teacher_ckpt"),
        ("network: satrn-large", "one of cnn-attention, efficient-aster"),
        ("optimizer: {lr: 1}\noptimizer: {weight_decay: 0}", "`optimizer` is given 2 times"),
        ("a: [", "line 1"),
        ("a: &a {b: *a}", "recursion"),
        ("just words", "a recipe is YAML"),
        ("#" * 100_001, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)
