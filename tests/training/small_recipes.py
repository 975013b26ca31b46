"""Recipes that run every kind of stage in a few seconds."""

STAGED = """
name = "small"
heads = "trained"
fusion_units = 16
mean_image = true
weights = { color = "random", depth = "random" }
augmentation = { noise = 0.0, views = 0.3 }
architecture.color = { backbone = "resnet18", size = 32, canvas = 36 }
architecture.depth = { backbone = "resnet18", size = 32, canvas = 36, encoding = "jet" }

[stages.color]
trains = "color"
layers = 2
iterations = 24
batch_size = 6
accumulate = 2
learning_rate = 0.0003

[stages.depth]
trains = "depth"
layers = "all"
iterations = 24
batch_size = 6
optimizer = "adamw"
learning_rate = 0.0002
schedule = "cosine"
patience = 5

[stages.fusion]
trains = "fusion"
layers = "none"
iterations = 24
batch_size = 6
learning_rate = 0.003
schedule = "polynomial"
"""


def write_staged(folder):
    path = folder / "small.toml"
    path.write_text(STAGED)
    return path
