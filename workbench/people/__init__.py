"""Generated people, the training of the action recogniser, and the inputs of `handrail people`."""
