"""From scored frames to verdicts: tiers, reasons and the gallery."""
