"""What a preview leaves out by default. Folding changes the view alone, and counts each field that it leaves out."""

# The keys are stored in reports. The words are for one field and for several.
REASONS = {
    "version": ("version label", "version labels"),
    "checksum": ("checksum", "checksums"),
    "suffix": ("hash suffix", "hash suffixes"),
    "image": ("image named above", "images named above"),
    "sops": ("field of SOPS metadata", "fields of SOPS metadata"),
    "crd": ("field of a summarised CRD", "fields of summarised CRDs"),
    "description": ("description in a CRD", "descriptions in CRDs"),
    "timestamp": ("empty timestamp", "empty timestamps"),
    "file": ("summarised file", "summarised files"),
    "removed": ("removed resource", "removed resources"),
}
