"""Find culled photos by words."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait

import numpy as np
from flask import Blueprint, current_app, request
from pydantic import BaseModel, Field

from bridge.daemon.http.context import API, MAX_PHOTOS, AbsolutePath, daemon, real_paths, visible
from bridge.inference import siglip, weights
from bridge.library import Session
from bridge.topics import search

blueprint = Blueprint("find", __name__, url_prefix=API)

SECONDS_TO_WAIT = 2  # then the caller is told to ask again, so that a download holds no thread of the server


class Query(BaseModel):
    text: str
    shoot: str | None = None
    folder: AbsolutePath | None = None
    count: int = Field(default=200, ge=1, le=MAX_PHOTOS)


class Loader:
    """Fetches the text model and reads photos' vectors, on a thread that does not hold up the daemon's end."""

    def __init__(self) -> None:
        self.index = search.Index()
        self._lock = threading.Lock()
        self._loading: Future[None] | None = None

    def ready(self, session: Session, ids: Sequence[str]) -> bool:
        """It raises what stopped the last attempt; the next call then tries again."""
        if not self._lacking(ids) and weights.at_hand(siglip.TEXT_WEIGHTS):
            return True
        with self._lock:
            if (loading := self._loading) is None:
                loading = self._loading = Future()
                threading.Thread(target=self._load, args=(session, ids, loading), daemon=True).start()
        if wait([loading], SECONDS_TO_WAIT).not_done:
            return False
        with self._lock:
            if self._loading is loading:
                self._loading = None
        loading.result()
        return not self._lacking(ids)

    def _lacking(self, ids: Sequence[str]) -> set[str]:
        return set(ids).difference(self.index.row_of)

    def _load(self, session: Session, ids: Sequence[str], loading: Future[None]) -> None:
        try:
            photos, found, vectors = session.store.photos, [], []
            for shoot in set(photos.shoot_ids(self._lacking(ids)).values()):
                # Whole shoots, since a frame's vector may be that of another in its stack.
                captures = photos.captures_in(shoot)
                new = [row for row, capture in enumerate(captures) if capture.id not in self.index.row_of]
                vectors.append(search.scene_vectors(session, captures)[new])
                found += [captures[row].id for row in new]
            if found:
                self.index.add(found, np.concatenate(vectors))
            weights.ensure(siglip.TEXT_WEIGHTS)
            loading.set_result(None)
        except Exception as error:
            loading.set_exception(error)


@blueprint.get("/find")
def find() -> tuple[dict, int]:
    query, photos = Query.model_validate(request.args.to_dict()), daemon().store.photos
    search.checked_text(query.text)
    if query.shoot is not None:
        ids = photos.ids_in_shoot(query.shoot)
    else:
        roots = real_paths([query.folder]) if query.folder else daemon().folders.roots()
        ids = list(dict.fromkeys(id for root in roots for id in photos.ids_under(root)))
    if not ids:
        return {"state": "ready", "photos": []}, 200
    loader = current_app.extensions.setdefault("find", Loader())
    if not loader.ready(daemon().session, ids):
        done = weights.share_downloaded("scene_text")
        return ({"state": "downloading", "done": done} if done else {"state": "reading"}) | {"photos": []}, 202
    cosines = loader.index.best(ids, search.query_vector(query.text), query.count)
    matches = search.in_order(visible(photos.each(cosines)), cosines)
    rows = [{"id": photo.id, "path": photo.capture.path, "match": cosine} for photo, cosine, _ in matches]
    return {"state": "ready", "photos": rows}, 200
