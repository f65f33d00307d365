"""The one place where photos, submodels, the store, culling and sidecars meet: file -> verdict -> sidecar."""
