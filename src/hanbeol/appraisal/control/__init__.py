"""The control score: a model that learns from fonts which a program has spoiled by known amounts."""
