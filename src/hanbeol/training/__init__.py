"""What all models share: the font corpus, the training loop, checkpoints and weights files."""
