"""Fine-tuning the whole pose network on one site, with PyTorch. It needs the `train` extra."""
