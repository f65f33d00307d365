"""The scene model's cost and its likeness to the original, which needs the train extra and an 813 MB download."""

import time

import numpy as np
import torch
from transformers import SiglipVisionModel

from bridge.inference import siglip, weights
from bridge.photos.decode import decode
from models.training.sets import photo_set, pictures


def main() -> None:
    torch.set_num_threads(1)
    weights.ensure(["scene"])
    original = SiglipVisionModel.from_pretrained("google/siglip-base-patch16-224").eval()
    for name in ("wedding-stages", "temple", "match-2"):
        paths, rows = pictures(photo_set(name)), []
        for path in paths[:: len(paths) // 16]:
            picture = decode(path).resized(siglip.SIDE, siglip.SIDE)
            began = time.process_time()
            ours = siglip.picture_vector(picture)
            between = time.process_time()
            with torch.no_grad():
                theirs = original(torch.tensor(picture).permute(2, 0, 1)[None] / 127.5 - 1).pooler_output[0].numpy()
            rows.append((ours @ theirs / np.linalg.norm(theirs), between - began, time.process_time() - between))
        cosines, cost, original_cost = np.transpose(rows)
        print(
            f"{name}, {len(rows)} photos: cosine {cosines.mean():.3f} (least {cosines.min():.3f}),",
            f"{1000 * np.median(cost):.0f} ms of CPU, {np.median(cost / original_cost):.2f} of the original in torch",
        )


if __name__ == "__main__":
    main()
