"""The foot pod: its firmware, its protocol and the host's reader."""
