import torch
from torch.testing import assert_close

from tcda_pyg.tasks import new_model, save_model
from tcda_pyg.tasks.storage import load_model, trainable_weights
from tests.tiny import THREADS, tiny_model


def test_the_average_is_the_mean_of_the_weights_and_of_the_thresholds(tmp_path, tcda, encoder):
    models = [tiny_model("default", encoder, frozen_layers=1) for _ in range(3)]
    for number, model in enumerate(models):
        for weight in trainable_weights(model).values():
            weight.data += 0.01 * number**2
        model.threshold = 0.2 + 0.1 * number
        save_model(model, tmp_path / str(number), {"data": "phones", "scores": {}})
    first, *others = (tmp_path / str(number) for number in range(3))
    outcome = tcda("export", first, "--average", *others, "--compact", "--output", tmp_path / "m")
    assert outcome.status == 0, outcome.err
    average = load_model(tmp_path / "m")
    assert_close(average.threshold, 0.3)
    for name, weight in trainable_weights(average).items():
        wanted = torch.stack([trainable_weights(model)[name] for model in models]).mean(0)
        assert_close(weight, wanted, atol=1e-3, rtol=1e-3)


def test_models_from_other_starts_or_of_other_shapes_are_refused(tmp_path, tcda, encoder):
    for seed, width in enumerate([32, 32, 64]):
        torch.manual_seed(seed)
        save_model(new_model(THREADS, encoder=encoder, width=width), tmp_path / str(seed))
    export = ["export", tmp_path / "0", "--output", tmp_path / "mean", "--average"]
    assert tcda(*export, tmp_path / "1").refused("too unlike", "--init")
    assert tcda(*export, tmp_path / "2").refused("width differs")
    assert not (tmp_path / "mean").exists()
