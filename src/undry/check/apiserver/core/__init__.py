"""The core API group (pkg/apis/core/validation), which is too large for one module."""
