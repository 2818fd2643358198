"""One module for each API group but the core one (pkg/apis/GROUP/validation)."""
