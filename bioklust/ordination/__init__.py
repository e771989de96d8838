"""Every kind of map."""

from bioklust.ordination.base import MapKind, MapOptions
from bioklust.ordination.pca import PCA
from bioklust.ordination.tsne import TSNE_2D, TSNE_3D

__all__ = ["MAPS", "PCA", "MapKind", "MapOptions"]

MAPS = {kind.name: kind for kind in (PCA, TSNE_2D, TSNE_3D)}
