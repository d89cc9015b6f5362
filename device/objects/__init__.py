"""Furniture, doors and stairs, found in occupied voxels by a sparse convolutional network."""
