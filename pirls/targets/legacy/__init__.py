"""Writes the `.pdmodel` format of Paddle 2, which Paddle Lite and OpenVINO read too."""
