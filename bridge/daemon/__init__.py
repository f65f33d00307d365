"""The background service: watched folders, the HTTP API and the review page."""
