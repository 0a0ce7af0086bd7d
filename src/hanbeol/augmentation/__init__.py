"""Many samples of a character from one, by CharGAN.

From "Generative innovations for paleography: enhancing character image synthesis through unconditional
single image models". `model.Model` is the work on one image, and `augmenting.augment` that on a folder.
"""
