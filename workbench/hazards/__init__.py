"""Hazards in recordings and single images, and pictures of them."""
