import torch

from glyphwise.scripts.training.muon import Muon


def test_hidden_matrices_get_orthogonal_steps_and_the_ends_get_adams(tiny_model):
    optimizer = Muon(tiny_model, lr=1, weight_decay=0)
    optimizer.param_groups[0]["lr"] = 0.1  # As a schedule does.
    for weight in tiny_model.parameters():
        weight.data.zero_()
        weight.grad = torch.randn_like(weight) * torch.linspace(0.1, 1, weight.shape[-1])
    optimizer.step()
    hidden, head = tiny_model.encoder.layers[0].feed_forward.up.weight, tiny_model.decoder.head.weight
    # The step is scaled by 0.2 times the root of its longer side, 256, and five iterations get near 1.
    singular_values = torch.linalg.svdvals(hidden) / (0.1 * 0.2 * 16)
    assert singular_values.min() > 0.65 and singular_values.max() < 1.25
    torch.testing.assert_close(head, -0.1 * head.grad.sign(), atol=0.02, rtol=0)
    assert len(optimizer.state_dict()["state"]) == len(list(tiny_model.parameters()))
