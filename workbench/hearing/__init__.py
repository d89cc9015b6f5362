"""Sound files, and the synthetic speech that hearing is scored on."""
