"""The models, assembled from the layers. They are internal: use ``Extractor`` and ``train``."""
