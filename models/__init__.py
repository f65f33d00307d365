"""The model files that ship with Cullbridge; installed as `bridge.models`."""
